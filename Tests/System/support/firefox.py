"""A headless Firefox with a fresh profile, driven by its Marionette protocol."""

import json
from contextlib import suppress

from lab import Host, wait_until

from . import require
from .web import connect

FIND = """
    const card = document.querySelector("net-error-card");
    return (card?.shadowRoot ?? document).querySelector(arguments[0]);
"""


class Firefox:
    """It runs until the lab ends. What it downloads goes to `downloads`."""

    def __init__(self, host: Host) -> None:
        require("firefox-esr")
        profile, self.downloads = host.home / "profile", host.home / "Downloads"
        profile.mkdir()
        self.downloads.mkdir()
        # Marionette would otherwise change many settings, some of them for downloads and security.
        (profile / "user.js").write_text('user_pref("remote.prefs.recommended", false);\n')
        host.start("firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile)

        def dial():
            with suppress(ConnectionRefusedError):
                return connect(host, "tcp://127.0.0.1:2828")

        connection = wait_until(dial, "Marionette", timeout=120)
        connection.settimeout(120)
        self.stream = connection.makefile("rwb")
        self.read()
        self.call("NewSession", capabilities={})

    def read(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **arguments) -> dict:
        """The result, or else the error."""
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.read()
        return error or result

    def element(self, selector: str) -> str | None:
        found = self.call("ExecuteScript", script=FIND, args=[selector]).get("value")
        return next(iter(found.values())) if found else None

    def click(self, selector: str, until) -> None:
        """Clicks until it has its effect: the warning's buttons ignore the first second or so."""

        def has_worked():
            if not until() and (element := self.element(selector)):
                self.call("ElementClick", id=element)
            return until()

        wait_until(has_worked, f"a click on {selector}", timeout=60)

    def is_shown(self, selector: str) -> bool:
        element = self.element(selector)
        return bool(element) and self.call("IsElementDisplayed", id=element).get("value") is True
