"""Steps that the tests of nearsend, nearrecv and nearpeer share."""

import os
import time
from pathlib import Path

from lab import Host, Process, wait_until

MIB = 1 << 20


def device_id(host: Host) -> str:
    return host.run("nearpeer", "id").stdout.strip()


def trust(host: Host, other: Host) -> None:
    host.run("nearpeer", "trust", device_id(other))


def settings(host: Host) -> Path:
    """The folder with the host's identity, known devices and config."""
    folder = host.home / ".config/nearby"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_tree(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def read_tree(root: Path) -> dict[str, str]:
    """Every file below `root`, hidden ones too. A receiver may be removing its staging folder meanwhile."""
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return {str(path.relative_to(root)): path.read_text() for path in paths if path.is_file()}


def let_the_clock_tick() -> None:
    """A stamp within a tick of its file's last change proves nothing."""
    due = time.time() + 0.03
    wait_until(lambda: time.time() > due, "the clock")


def only_line(process: Process) -> str:
    """What a command that failed said, which must be one line."""
    lines = process.stderr.splitlines()
    assert len(lines) == 1, process
    return lines[0]


def await_bytes(process: Process, count: int) -> int:
    """Waits until a transfer has passed `count` bytes, and returns how far it is."""
    return process.event("progress", where=lambda event: event["done_bytes"] >= count)["done_bytes"]


def peak_memory(process: Process) -> int:
    """The most bytes that a running process has had resident."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024
