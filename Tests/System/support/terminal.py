"""A command on a real pseudo-terminal, and the screen that a user would see."""

import os
import re
import subprocess
import termios
import threading
from contextlib import suppress

import pyte
from lab import PATIENCE, Host

UP, DOWN, ENTER, ESCAPE = "\x1b[A", "\x1b[B", "\r", "\x1b"
CONTROL_C, CONTROL_D, CONTROL_Z = "\x03", "\x04", "\x1a"


class Terminal:
    def __init__(self, host: Host, *words, columns: int = 80, rows: int = 24, env=None, user=None):
        home = host.home_of(user) if user else host.home
        self.screen = pyte.Screen(columns, rows)
        self.output = b""
        self._changed = threading.Condition()
        self._keyboard, self._device = os.openpty()
        termios.tcsetwinsize(self._device, (rows, columns))
        self._original_mode = termios.tcgetattr(self._device)
        self.process = subprocess.Popen(
            host.command("setsid", "--ctty", *words, user=user, cwd=home),
            env={**host.env, "HOME": str(home), "TERM": "xterm-256color", **(env or {})},
            stdin=self._device,
            stdout=self._device,
            stderr=self._device,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def text(self) -> str:
        with self._changed:
            rows = (self.screen.buffer[row] for row in range(self.screen.lines))
            lines = ("".join(row[column].data for column in range(self.screen.columns)) for row in rows)
            return "\n".join(line.rstrip() for line in lines).rstrip()

    def type(self, keys: str) -> None:
        os.write(self._keyboard, keys.encode())

    def resize(self, columns: int, rows: int = 24) -> None:
        with self._changed:
            self.screen.resize(rows, columns)
            termios.tcsetwinsize(self._device, (rows, columns))

    def shows(self, pattern: str) -> re.Match:
        """Waits until the screen matches."""
        return self._wait(lambda: re.search(pattern, self.text, re.MULTILINE), f"to show {pattern!r}")

    def drops(self, pattern: str) -> None:
        """Waits until the screen no longer matches."""
        self._wait(lambda: not re.search(pattern, self.text, re.MULTILINE), f"to drop {pattern!r}")

    def assert_restored(self) -> None:
        self._wait(lambda: not self.screen.cursor.hidden, "to show its cursor")
        assert pyte.modes.DECAWM in self.screen.mode
        assert termios.tcgetattr(self._device) == self._original_mode

    def wait(self) -> int:
        """Returns the command's status, once it has ended and left the terminal as it found it."""
        status = self.process.wait(PATIENCE)
        self.assert_restored()
        self._hang_up()
        return status

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._hang_up()
        os.close(self._keyboard)

    def _hang_up(self) -> None:
        """Lets the reader reach the end of the output."""
        if self._device is not None:
            os.close(self._device)
            self._device = None
            self._reader.join(PATIENCE)

    def _wait(self, condition, what: str):
        with self._changed:
            result = self._changed.wait_for(condition, PATIENCE)
        assert result, f"gave up waiting for the terminal {what}:\n{self.text}"
        return result

    def _read(self) -> None:
        stream = pyte.ByteStream(self.screen)
        with suppress(OSError):
            while data := os.read(self._keyboard, 65536):
                with self._changed:
                    self.output += data
                    stream.feed(data)
                    self._changed.notify_all()
