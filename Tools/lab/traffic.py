"""A host's byte counters, read quickly enough to follow a transfer as it runs."""

from pathlib import Path
from typing import NamedTuple

from .host import Host


class Traffic(NamedTuple):
    received: int
    sent: int


def traffic(host: Host) -> Traffic:
    """The totals of all interfaces but loopback."""
    lines = Path(f"/proc/{host.pid}/net/dev").read_text().splitlines()[2:]
    rows = [line.split(":")[1].split() for line in lines if line.split(":")[0].strip() != "lo"]
    return Traffic(sum(int(row[0]) for row in rows), sum(int(row[8]) for row in rows))
