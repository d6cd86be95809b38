"""One send to a roomful of receivers, and its aims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab import differences

from .heat import Figures, Heat, HeatError
from .targets import Verdict
from .tools import NEARBY, Tool


def _folders(heat: Heat) -> list[Path]:
    """One for each receiver. The runner checks the first."""
    others = [heat.destination / host.name for host in heat.track.receivers[1:]]
    for folder in others:
        folder.mkdir()
    return [heat.destination, *others]


def _checked(name: str, send: Callable[[Heat, list[Path]], None], needs: Sequence[str] = ()) -> Tool:
    def run(heat: Heat) -> None:
        folders = _folders(heat)
        send(heat, folders)
        for folder in folders[1:]:
            if found := differences(heat.source, folder / heat.source.name):
                raise HeatError(found[0])

    return Tool(name, run, needs)


def _nearby(name: str, option: str) -> Tool:
    def send(heat: Heat, folders: list[Path]) -> None:
        hosts = heat.track.receivers
        receivers = [
            heat.start(host, "nearrecv", "--yes", "--once", folder)
            for host, folder in zip(hosts, folders, strict=True)
        ]
        for host in hosts:
            heat.await_port(host, 24816)
        recipients = [f"--to={host.address}" for host in hosts]
        with heat.clock():
            heat.finish(
                heat.start(heat.track.sender, "nearsend", option, *recipients, heat.source), *receivers
            )

    return _checked(name, send)


def _udpcast(heat: Heat, folders: list[Path]) -> None:
    """It carries one stream, unencrypted, so tar packs the files."""
    hosts, source = heat.track.receivers, heat.source
    options = "--nokbd --interface eth0"
    receive = f'udp-receiver {options} | tar -x -C "$0"'
    receivers = [
        heat.start(host, "sh", "-c", receive, folder) for host, folder in zip(hosts, folders, strict=True)
    ]
    for receiver in receivers:
        receiver.line("UDP receiver for")
    send = f'tar -c -C "$0" "$1" | udp-sender {options} --full-duplex --min-receivers {len(hosts)}'
    with heat.clock():
        heat.finish(heat.start(heat.track.sender, "sh", "-c", send, source.parent, source.name), *receivers)


RELAY: Tool = _nearby("Nearby --relay", "--relay")
NO_RELAY: Tool = _nearby("Nearby --no-relay", "--no-relay")
TO_ONE: Tool = Tool("Nearby, to one of them", NEARBY.run)
UDPCAST: Tool = _checked("udpcast", _udpcast, ["udp-sender"])


@dataclass(frozen=True)
class Multiple:
    """How many times as long as `base` the room may take."""

    factor: float
    base: Tool

    @property
    def tools(self) -> list[Tool]:
        return [RELAY, self.base]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        ratio = medians[RELAY.name].seconds / medians[self.base.name].seconds
        aim = f"at most {self.factor:g}× the time of {self.base.name}"
        return Verdict(aim, f"{ratio:.2f}×", ratio <= self.factor)


@dataclass(frozen=True)
class Copies:
    count: float

    @property
    def tools(self) -> list[Tool]:
        return [RELAY]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        copies = medians[RELAY.name].wire_bytes / size
        return Verdict(
            f"under {self.count:g} copies on the sender's link", f"{copies:.2f}", copies < self.count
        )
