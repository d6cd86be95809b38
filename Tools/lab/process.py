"""A child process whose output can be waited for, never without a bound."""

import json
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, TypeVar

# Seconds that any wait may take. Generous, as only a failure ever uses them up.
PATIENCE: float = float(os.environ.get("LAB_PATIENCE", 30))

Argument = str | bytes | int | os.PathLike[str] | os.PathLike[bytes]
Event = dict[str, Any]
T = TypeVar("T")


def wait_until(
    condition: Callable[[], T | None], what: str, timeout: float = PATIENCE, pause: float = 0.02
) -> T:
    """Polls until `condition` gives something true. For states that no output announces."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {timeout} s waiting for {what}")
        time.sleep(pause)
    return result


def _event(line: str) -> Event | None:
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) and "event" in value else None


class Process:
    """Runs a command and collects its lines. `stdin` and `stdout` are as for `Popen`."""

    def __init__(
        self,
        command: Sequence[Argument],
        env: Mapping[str, str] | None = None,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: int | IO[bytes] = subprocess.PIPE,
        label: str | None = None,
    ) -> None:
        words = [str(word) if isinstance(word, int) else os.fsdecode(word) for word in command]
        self.label: str = label or " ".join(words)
        self.popen: subprocess.Popen[bytes] = subprocess.Popen(
            words, env=env, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE
        )
        self._changed: threading.Condition = threading.Condition()
        self._lines: list[tuple[str, str]] = []
        self._taken: set[int] = set()
        pipes = {"stdout": self.popen.stdout, "stderr": self.popen.stderr}
        self._open: set[str] = {name for name, pipe in pipes.items() if pipe}
        for name in list(self._open):
            threading.Thread(target=self._collect, args=(name, pipes[name]), daemon=True).start()

    @property
    def pid(self) -> int:
        return self.popen.pid

    @property
    def status(self) -> int | None:
        """The exit status, minus the signal if one killed it, or None while it runs."""
        return self.popen.poll()

    @property
    def stdout(self) -> str:
        return self._text("stdout")

    @property
    def stderr(self) -> str:
        return self._text("stderr")

    def events(self, name: str | None = None) -> list[Event]:
        """Every JSON event so far, or those of one name."""
        with self._changed:
            parsed = [_event(line) for _, line in self._lines]
        return [event for event in parsed if event and name in (None, event["event"])]

    def event(
        self,
        name: str,
        /,
        where: Callable[[Event], bool] = lambda _: True,
        timeout: float = PATIENCE,
        **fields: object,
    ) -> Event:
        """Waits for a JSON event with these fields that no earlier wait has returned."""

        def match(line: str) -> Event | None:
            event = _event(line)
            wanted = {"event": name, **fields}
            fits = event and all(event.get(key) == value for key, value in wanted.items())
            return event if event and fits and where(event) else None

        return self._take(match, f"the event {name} {fields or ''}", timeout)

    def line(self, pattern: str, timeout: float = PATIENCE) -> re.Match[str]:
        """Waits for a matching line, on either stream, that no earlier wait has returned."""
        return self._take(re.compile(pattern).search, f"a line like {pattern!r}", timeout)

    def write(self, text: str) -> None:
        """Types into a process that was started with `stdin=subprocess.PIPE`."""
        assert self.popen.stdin
        self.popen.stdin.write(text.encode())
        self.popen.stdin.flush()

    def signal(self, number: int) -> None:
        self.popen.send_signal(number)

    def wait(self, timeout: float = PATIENCE) -> int:
        """Waits for the exit and the last of the output, and returns the status."""
        with self._changed:
            # Waiting on the pipes first spares the polling that `Popen.wait` would do.
            ended = self._changed.wait_for(lambda: not self._open, timeout)
        if not ended and self.status is None:
            raise TimeoutError(f"still running after {timeout} s: {self}")
        return self.popen.wait(timeout)

    def stop(self, number: int = 15) -> int:
        """Sends SIGTERM, or another signal, and returns the status."""
        self.signal(number)
        return self.wait()

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.popen.wait(PATIENCE)

    def __repr__(self) -> str:
        with self._changed:
            tail = "".join(f"  {stream}| {line}" for stream, line in self._lines[-30:])
        return f"{self.label} (status {self.status})\n{tail}"

    def _text(self, wanted: str) -> str:
        with self._changed:
            return "".join(line for stream, line in self._lines if stream == wanted)

    def _collect(self, stream: str, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                with self._changed:
                    self._lines.append((stream, line.decode(errors="surrogateescape")))
                    self._changed.notify_all()
        with self._changed:
            self._open.remove(stream)
            self._changed.notify_all()

    def _take(self, match: Callable[[str], T | None], what: str, timeout: float) -> T:
        deadline = time.monotonic() + timeout
        index = 0
        with self._changed:
            while True:
                while index < len(self._lines):
                    if index not in self._taken and (found := match(self._lines[index][1])):
                        self._taken.add(index)
                        return found
                    index += 1
                if not self._open:
                    raise EOFError(f"the output ended without {what}: {self}")
                if not self._changed.wait(deadline - time.monotonic()):
                    raise TimeoutError(f"gave up after {timeout} s waiting for {what}: {self}")
