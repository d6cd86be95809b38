"""A desktop session on a host of the lab: a session bus, and as much else as a test asks for."""

import json
import subprocess
from pathlib import Path

from lab import Host, Process, wait_until

from . import require

SERVICE = "org.freedesktop.Notifications"


class Desktop:
    """Give `env` to whatever is to run in the session."""

    def __init__(self, host: Host) -> None:
        require("dbus-daemon")
        self.host = host
        self.env = {"DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/session-bus"}

    def start_bus(self) -> Process:
        address = self.env["DBUS_SESSION_BUS_ADDRESS"]
        bus = self.host.start(
            "dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}"
        )
        bus.line("^unix:")
        return bus

    def start_display(self) -> None:
        """The display has only an abstract socket, which belongs to the host's network namespace."""
        require("Xvfb", "xclip")
        server = self.host.start(
            "Xvfb", "-displayfd", 1, "-nolisten", "unix", "-noreset", "-screen", 0, "800x600x24"
        )
        self.env["DISPLAY"] = ":" + server.line(r"^(\d+)$").group(1)

    def start_dunst(self) -> Process:
        require("dunst", "dmenu", "xdotool")
        dunst = self.host.start("dunst", env=self.env)
        self.run("gdbus", "wait", "--session", SERVICE)
        return dunst

    def start_stand_in(
        self, *capabilities: str, environment: tuple[str, ...] = (), name: str = "stand-in"
    ) -> "StandIn":
        return StandIn(self, {"capabilities": capabilities, "environment": environment, "name": name})

    def run(self, *words, status: int | None = 0) -> str:
        return self.host.run(*words, env=self.env, status=status).stdout

    def await_shown(self, count: int) -> None:
        wait_until(lambda: int(self.run("dunstctl", "count", "displayed")) == count, f"{count} on the screen")

    def window(self, kind: str) -> str:
        search = ("xdotool", "search", "--onlyvisible", "--class", kind)
        return wait_until(lambda: self.run(*search, status=None).strip(), f"a window of {kind}")

    def click(self, choice: str | None = None) -> None:
        """dunst takes a middle click for the only action, or else for a menu of them."""
        self.await_shown(1)
        self.run("xdotool", "mousemove", "--window", self.window("Dunst"), 60, 15, "click", 2)
        if choice:
            self.window("dmenu")
            self.run("xdotool", "type", f"#{choice}\r")

    def copy(self, contents: bytes, kind: str = "UTF8_STRING") -> None:
        file = self.host.home / "copied"
        file.write_bytes(contents)
        self.host.start("xclip", "-quiet", "-selection", "clipboard", "-t", kind, file, env=self.env)
        wait_until(lambda: kind in self.paste("TARGETS"), "the clipboard")

    def paste(self, kind: str = "UTF8_STRING") -> str:
        return self.run("xclip", "-selection", "clipboard", "-o", "-t", kind, status=None)

    def record_opening(self) -> Path:
        """Puts an xdg-open on the PATH that notes its display and arguments, and returns where."""
        tool = self.host.home / "bin/xdg-open"
        tool.parent.mkdir()
        tool.write_text('#!/bin/sh\nprintf "%s\\n" "$DISPLAY" "$@" >opening; mv opening opened\n')
        tool.chmod(0o755)
        self.env["PATH"] = f"{tool.parent}:{self.host.env['PATH']}"
        return self.host.home / "opened"


class StandIn:
    """Services on the bus that print each call, for what a screen cannot tell."""

    def __init__(self, desktop: Desktop, settings: dict) -> None:
        script = Path(__file__).with_name("desktop_services.py")
        self.process = desktop.host.start(
            "/usr/bin/python3", script, json.dumps(settings), env=desktop.env, stdin=subprocess.PIPE
        )
        self.process.event("ready")

    def shown(self, text: str = "", **fields) -> dict:
        return self.process.event("Notify", where=lambda event: text in event["body"], **fields)

    def press(self, notification: dict, button: str) -> None:
        assert button in notification["buttons"]
        self.process.write(
            json.dumps(["ActionInvoked", notification["id"], notification["buttons"][button]]) + "\n"
        )

    def dismiss(self, notification: dict, reason: int = 2) -> None:
        self.process.write(json.dumps(["NotificationClosed", notification["id"], reason]) + "\n")

    def await_withdrawal(self, notification: dict) -> None:
        self.process.event("CloseNotification", id=notification["id"])
