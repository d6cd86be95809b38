"""The cable between a host and a network, which can be pulled, slowed and given another address."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from .process import wait_until


class End(NamedTuple):
    """An interface, and the way to run commands on the machine that has it."""

    interface: str
    shell: Callable[[str], str]

    def describe(self) -> dict[str, Any]:
        return dict(json.loads(self.shell(f"ip -json -stats address show dev {self.interface}"))[0])

    def limit(self, rate: str) -> None:
        self.shell(f"tc qdisc replace dev {self.interface} root tbf rate {rate} burst 256kb latency 20ms")


class Cable:
    """Made by `Network.connect`."""

    def __init__(self, host_name: str, host: End, switch: End) -> None:
        self.interface: str = host.interface
        # Its end in the switch.
        self.port: str = switch.interface
        self.ipv4: str = ""
        self._host_name: str = host_name
        self._host: End = host
        self._switch: End = switch

    @property
    def link_local(self) -> str:
        """The IPv6 link-local address, without a zone, or "" before the cable is first plugged."""
        addresses = self._host.describe()["addr_info"]
        return next((str(each["local"]) for each in addresses if each["family"] == "inet6"), "")

    @property
    def bytes_sent(self) -> int:
        return int(self._host.describe()["stats64"]["tx"]["bytes"])

    def pull(self) -> None:
        self._switch.shell(f"ip link set {self._switch.interface} down")

    def await_loss(self) -> None:
        """Returns once the host has acted on a pull, as by forgetting its neighbours."""
        wait_until(lambda: self._host.describe()["operstate"] != "UP", f"{self._host_name} to lose its link")

    def isolate(self) -> None:
        """Takes the cable's port out of the switch, which leaves the host its carrier and so no hint."""
        self._switch.shell(f"ip link set {self._switch.interface} nomaster")

    def plug(self) -> None:
        """Returns once packets can pass, which the kernel may put off for up to a second."""
        self._switch.shell(f"ip link set {self._switch.interface} up")
        wait_until(
            lambda: all(end.describe()["operstate"] == "UP" for end in (self._switch, self._host)),
            f"the link of {self._host_name}",
        )

    def set_address(self, ipv4: str) -> None:
        """Replaces the IPv4 address."""
        self.ipv4 = ipv4
        device = f"dev {self.interface}"
        self._host.shell(f"ip -4 address flush {device}; ip address add {ipv4}/24 broadcast + {device}")

    def queue(self, rate: str, size: str) -> None:
        """Has what is sent to the host wait at the switch, in a queue of `size` that drains at `rate`."""
        device = f"dev {self._switch.interface}"
        self._switch.shell(f"tc qdisc replace {device} root tbf rate {rate} burst 2kb limit {size}")

    def limit(self, rate: str) -> None:
        """Limits what the host sends, to a rate such as `100mbit`."""
        self._host.limit(rate)

    def limit_both_ways(self, rate: str) -> None:
        self._host.limit(rate)
        self._switch.limit(rate)

    def divert(self, interface: str) -> None:
        """Has what is sent to the host pass the queue of an `ifb` interface of the switch."""
        device = f"dev {self._switch.interface}"
        self._switch.shell(
            f"tc qdisc add {device} clsact; "
            f"tc filter add {device} egress u32 match u32 0 0 action mirred egress redirect dev {interface}"
        )
