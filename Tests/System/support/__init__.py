"""What the system tests share, beside the fixtures in conftest.py and the lab in Tools/lab."""

import os
import random
import shutil
from pathlib import Path

import pytest
from lab import Host, Process, differences, lacking

REPOSITORY = Path(__file__).resolve().parents[3]
PROGRAMS = Path(os.environ.get("NEARBY_BIN", REPOSITORY / ".build/debug")).resolve()


def require(*tools: str) -> None:
    """The test cannot run unless these commands are installed."""
    for tool in tools:
        if not shutil.which(tool, path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
            raise lacking(f"{tool} is not installed")


def require_disks() -> None:
    if not (os.access("/dev/fuse", os.W_OK) and os.access("/dev/loop-control", os.W_OK)):
        pytest.skip("mounting other file systems needs root, FUSE and loop devices")


def make_file(path: Path, size: int, seed: int = 0) -> Path:
    """Writes `size` bytes that do not compress, the same ones for the same seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    generator = random.Random(seed)
    with path.open("wb") as file:
        for offset in range(0, size, 1 << 20):
            file.write(generator.randbytes(min(1 << 20, size - offset)))
    return path


def assert_same(source: Path, copy: Path, metadata: bool = False) -> None:
    found = differences(source, copy, metadata)
    assert not found, "\n".join(found[:20])


def start_receiver(host: Host, *options, **how) -> Process:
    """Starts `nearrecv --json OPTIONS ~/in` and waits until it can be found."""
    home = host.home_of(how["user"]) if how.get("user") else host.home
    receiver = host.start("nearrecv", "--json", *options, home / "in", **how)
    receiver.event("ready")
    return receiver
