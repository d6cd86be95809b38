"""The hosts of a race, and the links between them."""

import sys
from dataclasses import dataclass
from pathlib import Path

from lab import Host, Lab
from lab.traffic import traffic


@dataclass(frozen=True)
class Link:
    """By default as fast as the processors allow."""

    rate: str | None = None
    round_trip: float = 0
    # In a room of several, each host has the rate in each direction, or else all of them share it.
    receivers: int = 1
    is_shared: bool = False


class Track:
    """`sender` reaches `receiver` at `address`. That is the first of `receivers`."""

    def __init__(self, lab: Lab, link: Link) -> None:
        self.folder: Path = lab.folder
        self.sender: Host = lab.host("sender", connected=not link.round_trip)
        self.receiver: Host = lab.host("receiver", connected=not link.round_trip)
        self.address: str = self._delay(lab, link.round_trip) if link.round_trip else self.receiver.address
        others = (lab.host(f"receiver{number}") for number in range(2, link.receivers + 1))
        self.receivers: list[Host] = [self.receiver, *others]
        cables = [cable for host in (self.sender, *self.receivers) for cable in host.cables]
        if link.rate and link.is_shared:
            lab.lan.share(link.rate, cables)
        elif link.rate and link.receivers > 1:
            for cable in cables:
                cable.limit_both_ways(link.rate)
        elif link.rate:
            self.sender.cable.limit(link.rate)

    @property
    def wire_bytes(self) -> int:
        """All that has crossed the sender's link, in both directions."""
        return sum(traffic(self.sender))

    def _delay(self, lab: Lab, round_trip: float) -> str:
        middle = lab.host("middle", connected=False)
        middle.start(sys.executable, Path(__file__).with_name("delay_line.py"), str(round_trip / 2)).line(
            "ready"
        )
        for number, (host, interface) in enumerate([(self.sender, "near0"), (self.receiver, "far0")], 1):
            middle.shell(f"ip link set {interface} netns {host.pid}")
            # Large packets keep the delay line, which is Python, from being the limit.
            host.shell(
                f"ip address add 10.99.0.{number}/24 dev {interface}; "
                f"ip link set {interface} mtu 32000 txqueuelen 10000 up"
            )
        return "10.99.0.2"
