"""GNOME Shell in a login: its search, its banners and its list of notifications."""

import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from typing import Self

from ..host import PROGRAMS, Host
from ..login import Login
from ..needs import lacking
from ..process import PATIENCE, Argument, Process, wait_until
from .accessibility import Bus, Element, read_each, unless_gone
from .screen import HEIGHT, WIDTH, Screen

# GNOME hides a banner after four seconds, unless its user had been idle for one when it came.
IDLE_MILLISECONDS: int = 1100
# Settings that differ from a new user's.
SETTINGS: list[tuple[str, str, str]] = [
    ("org.gnome.desktop.interface", "toolkit-accessibility", "true"),
    ("org.gnome.desktop.interface", "enable-animations", "false"),
    ("org.gnome.desktop.interface", "enable-hot-corners", "false"),
    ("org.gnome.desktop.interface", "cursor-blink", "false"),
    ("org.gnome.desktop.interface", "color-scheme", "default"),
    ("org.gnome.desktop.notifications", "show-banners", "true"),
    ("org.gnome.desktop.background", "picture-options", "none"),
    ("org.gnome.desktop.search-providers", "disable-external", "true"),
]


class Gnome(Screen):
    """Logged in from `__enter__` to `__exit__`. Install launchers and units below `home` before that."""

    def __init__(self, host: Host) -> None:
        for program in ("gnome-shell", "gjs", "Xvfb", "xdotool", "xprop", "import", "gsettings"):
            if not shutil.which(program):
                raise lacking(f"{program} is not installed")
        super().__init__(host)
        self.login: Login = Login(host)
        self.home: Path = self.login.home
        self.login.env |= {
            "DISPLAY": self.display,
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.login.env['XDG_RUNTIME_DIR']}/bus",
            "XDG_SESSION_TYPE": "x11",
            "XDG_CURRENT_DESKTOP": "GNOME",
            "LIBGL_ALWAYS_SOFTWARE": "1",
        }
        self._bus: Bus | None = None
        # What ran when the login was complete, which `reset` spares.
        self._own_processes: int = 0
        self._own_units: set[str] = set()
        self._own_ids: set[int] = set()

    def run(self, *words: Argument, status: int | None = 0) -> Process:
        """Runs a command in the session, to its end."""
        return self.login.run(*words, status=status)

    def start(self, *words: Argument) -> Process:
        return self.host.start(*words, user=self.login.user, env=self.login.env)

    def application(self, name: str) -> Element:
        """Waits for a program to have a window, and returns the root of its tree."""
        assert self._bus
        root = self._bus.root

        def look() -> Element | None:
            return next(
                read_each(root.children, lambda a: a if a.name == name and a.children else None), None
            )

        return wait_until(lambda: unless_gone(look), f"the application {name}", pause=0.1)

    @property
    def shell(self) -> Element:
        return self.application("gnome-shell")

    def search(self, name: str) -> None:
        """Opens an application as its user would: by Activities, its name, and a click on the result."""
        self._show_overview(True)
        self.type(name)
        shell = self.shell
        self.click(shell.find("label", name, "showing"))
        wait_until(lambda: not self._overview_shows(), "the search to end", pause=0.1)

    def set_dark(self, is_dark: bool) -> None:
        scheme = "prefer-dark" if is_dark else "default"
        self._ask("gsettings", "set", "org.gnome.desktop.interface", "color-scheme", scheme)

    def set_do_not_disturb(self, is_on: bool) -> None:
        shows = "false" if is_on else "true"
        self._ask("gsettings", "set", "org.gnome.desktop.notifications", "show-banners", shows)

    def rest(self) -> None:
        """Takes the hands off, so that the next banner stays until the pointer or a key is touched."""
        self.point_at((WIDTH - 2, HEIGHT - 2))
        monitor = ("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core")
        call = ("busctl", "--user", "call", *monitor, monitor[0], "GetIdletime")
        wait_until(lambda: int(self._ask(*call).split()[1]) > IDLE_MILLISECONDS, "idleness", pause=0.2)

    def banners(self) -> list[Element]:
        """The banner that shows now, if any. The list of notifications must be closed."""
        return self.shell.all("notification", state="showing")

    def banner(self, words: str) -> Element:
        """Waits for a banner whose title or body holds `words`. Call `rest` before it is due."""
        return self._notification(words)

    def answer(self, banner: Element, button: str) -> None:
        """Points at a banner, which unfolds it, and clicks one of its buttons."""
        self.point_at(banner)
        self.click(banner.find("push button", button, "showing"))

    def miss_banners(self) -> None:
        """Works elsewhere on the screen until no banner shows."""
        moves = iter(range(1 << 30))

        def is_clear() -> bool:
            self.point_at((WIDTH - 2 - next(moves) % 2 * 20, HEIGHT - 2))
            return not self.banners()

        wait_until(is_clear, "the banners to go", pause=0.2)

    def open_list(self) -> list[Element]:
        """Opens the list of notifications below the clock, and returns them."""
        self.click((WIDTH // 2, 16))
        shell = self.shell
        shell.find("label", "Do Not Disturb", "showing")
        return shell.all("notification")

    def close_list(self) -> None:
        self.press("Escape")
        shell = self.shell
        shell.until(lambda: not shell.all("label", "Do Not Disturb", "showing"), "the list to close")

    def listed(self, words: str) -> Element:
        """Waits for a notification in the open list whose title or body holds `words`."""
        return self._notification(words)

    def reset(self) -> None:
        """Ends what was started since the login, and clears notifications and settings. Files stay."""
        for process in self.host.processes[self._own_processes :]:
            process.kill()
        del self.host.processes[self._own_processes :]
        if units := self._services() - self._own_units:
            self._ask("systemctl", "--user", "stop", *units)
        self._ask("systemctl", "--user", "reset-failed")
        for number in self.login.process_ids() - self._own_ids:
            with suppress(ProcessLookupError):
                os.kill(number, signal.SIGKILL)
        self._apply_settings()
        self.press("Escape")
        self._show_overview(False)
        if self.open_list():
            shell = self.shell
            self.click(shell.find("push button", "Clear", "showing"))
            shell.await_none("notification")
        self.press("Escape")

    def __enter__(self) -> Self:
        try:
            self._log_in()
        except BaseException as error:
            error.add_note("\n".join(map(repr, self.host.processes)))
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._bus:
            self._bus.close()
        self.login.close()

    def _log_in(self) -> None:
        # The shell needs a system bus, but must not have this machine's services started on it.
        self.host.shell("mount -t tmpfs tmpfs /usr/share/dbus-1/system-services")
        self.host.start_bus()
        # Otherwise the shell greets its user with a banner about the screen lock.
        self._ask("install", "-D", "/dev/null", self.home / ".local/share/gnome-shell/lock-warning-shown")
        self.login.start()
        self._ask("systemctl", "--user", "set-environment", f"PATH={PROGRAMS}:/usr/bin:/bin")
        self._apply_settings()
        self._ask("systemctl", "--user", "start", "at-spi-dbus-bus")
        unit = ("systemd-run", "--user", "--quiet", "--unit")
        wants = "--property=Wants=graphical-session.target"
        self._ask(*unit, "gnome-shell", wants, "gnome-shell", "--x11", "--sm-disable")
        self.login.manager.line("GNOME Shell started", timeout=4 * PATIENCE)
        self._ask(*unit, "xsettings", "/usr/libexec/gsd-xsettings")
        for name in ("org.gtk.Settings", "org.freedesktop.Notifications"):
            self._ask("gdbus", "wait", "--session", name)
        address = self._ask(
            "busctl", "--user", "call", "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress"
        )
        self._bus = Bus(Path(f"/proc/{self.host.pid}/root" + re.findall(r"path=([^,\"]+)", address)[0]))
        self._show_overview(False)
        self._bus.exact_owners.add(self.shell.owner)
        self._own_processes = len(self.host.processes)
        self._own_units, self._own_ids = self._services(), self.login.process_ids()

    def _apply_settings(self) -> None:
        self._ask("sh", "-ec", "\n".join(f"gsettings set {' '.join(setting)}" for setting in SETTINGS))

    def _services(self) -> set[str]:
        listed = self._ask("systemctl", "--user", "list-units", "--type=service", "--plain", "--no-legend")
        return {line.split()[0] for line in listed.splitlines()}

    def _notification(self, words: str) -> Element:
        shell = self.shell

        def look() -> Element | None:
            shown = shell.all("notification", state="showing")
            return next((each for each in shown if words in "\n".join(each.labels())), None)

        return shell.until(look, f"a notification with {words!r}")

    def _overview(self, verb: str, *value: str) -> str:
        name = "org.gnome.Shell"
        return self._ask("busctl", "--user", verb, name, "/org/gnome/Shell", name, "OverviewActive", *value)

    def _overview_shows(self) -> bool:
        return "true" in self._overview("get-property")

    def _show_overview(self, shows: bool) -> None:
        self._overview("set-property", "b", "true" if shows else "false")
        wait_until(lambda: self._overview_shows() == shows, "Activities", pause=0.1)

    def _ask(self, *words: Argument) -> str:
        """Runs a step of the lab's own, which the report of a failed test leaves out."""
        process = self.run(*words)
        self.host.processes.remove(process)
        return process.stdout
