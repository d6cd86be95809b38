"""One timed transfer by one tool, and what is measured of it."""

import os
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lab import Host, Process, wait_until
from lab.process import Argument

from .track import Track

# Seconds after which a tool is taken to have hung.
TIME_LIMIT: float = 180
# The states of a socket, as /proc/net/tcp writes them.
ESTABLISHED: str = "01"
LISTENING: str = "0A"


class HeatError(Exception):
    """The tool failed, or its copy differs from the source."""


@dataclass(frozen=True)
class Figures:
    seconds: float
    cpu_seconds: float
    # The resident bytes of the largest process on each end.
    sender_memory: float
    receiver_memory: float
    wire_bytes: float


class Heat:
    """Runs a tool's processes under GNU time. The tool is to copy `source` into `destination`."""

    def __init__(self, track: Track, source: Path, destination: Path) -> None:
        self.track: Track = track
        self.source: Path = source
        self.destination: Path = destination
        # Bytes that the tool put on the wire before the clock started, and that count all the same.
        self.earlier_bytes: int = 0
        # Processor time that the tool has measured itself.
        self.other_cpu_seconds: float = 0
        self._seconds: float = 0
        self._wire_bytes: int = 0
        self._started: list[tuple[Host, Process, Path]] = []

    def start(self, host: Host, *words: Argument, env: Mapping[str, str] | None = None) -> Process:
        report = self.track.folder / f"usage{len(self._started)}"
        report.write_text("")
        process = host.start("setsid", "time", "-q", "-o", report, "-f", "%U %S %M", *words, env=env)
        self._started.append((host, process, report))
        return process

    def finish(self, *processes: Process) -> None:
        for process in processes:
            if process.wait(TIME_LIMIT) != 0:
                raise HeatError(str(process))

    def kill(self, process: Process) -> None:
        if process.status is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def await_port(self, host: Host, port: int, state: str = LISTENING) -> None:
        def is_there() -> bool:
            tables = "".join(Path(f"/proc/{host.pid}/net/{name}").read_text() for name in ("tcp", "tcp6"))
            rows = (line.split() for line in tables.splitlines())
            return any(row[1].endswith(f":{port:04X}") and row[3] == state for row in rows)

        wait_until(is_there, f"port {port}")

    @contextmanager
    def clock(self) -> Iterator[None]:
        """Times from the sender's start until the copy is whole."""
        wire_bytes, start = self.track.wire_bytes, time.perf_counter()
        yield
        self._seconds = time.perf_counter() - start
        self._wire_bytes = self.track.wire_bytes - wire_bytes

    def close(self) -> Figures:
        """Ends whatever still runs, and adds up the rest."""
        cpu_seconds, memory = self.other_cpu_seconds, {True: 0, False: 0}
        for host, process, report in self._started:
            self.kill(process)
            user, system, kibibytes = report.read_text().split() or ("0", "0", "0")
            cpu_seconds += float(user) + float(system)
            is_sender = host is self.track.sender
            memory[is_sender] = max(memory[is_sender], int(kibibytes) * 1024)
        sender, receiver = memory.values()
        return Figures(self._seconds, cpu_seconds, sender, receiver, self.earlier_bytes + self._wire_bytes)
