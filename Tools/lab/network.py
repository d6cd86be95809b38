"""The lab itself, its networks, and the cables that join hosts to them."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from .host import Host
from .process import wait_until


def why_unavailable() -> str | None:
    """The reason why no lab can be built here, if there is one."""
    script = "mount -t tmpfs tmpfs /run && PATH=$PATH:/usr/sbin:/sbin ip link add type veth"
    try:
        trial = subprocess.run(
            ["unshare", "--net", "--mount", "--uts", "sh", "-c", script],
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        return f"cannot run unshare: {error}"
    return f"network namespaces are not allowed here: {trial.stderr.strip()}" if trial.returncode else None


class Network:
    """A switch. Host N has the address 10.NUMBER.0.N/24 on it."""

    def __init__(self, switch: Host, number: int) -> None:
        self.switch: Host = switch
        self.number: int = number
        self.bridge: str = f"net{number}"
        switch.shell(f"ip link add {self.bridge} up type bridge mcast_snooping 0")

    def connect(self, host: Host, ipv4: bool = True, plugged: bool = True) -> "Cable":
        """Gives `host` its next interface (eth0, eth1...), with a link-local IPv6 address."""
        cable = Cable(self, host)
        host.cables.append(cable)
        if ipv4:
            cable.set_address(f"10.{self.number}.0.{host.number}")
        if plugged:
            cable.plug()
        return cable


class Cable:
    """Joins one interface of a host to a network."""

    def __init__(self, network: Network, host: Host) -> None:
        self.host: Host = host
        self.interface: str = f"eth{len(host.cables)}"
        self.ipv4: str = ""
        self._switch: Host = network.switch
        self._port: str = f"h{host.number}{self.interface}"
        self._switch.shell(
            f"ip link add {self._port} master {network.bridge} "
            f"type veth peer name {self.interface} netns {host.pid}"
        )
        host.shell(f"ip link set {self.interface} up")

    @property
    def link_local(self) -> str:
        """The IPv6 link-local address, without a zone, or "" before the cable is first plugged."""
        addresses = _describe(self.host, self.interface)["addr_info"]
        return next((str(each["local"]) for each in addresses if each["family"] == "inet6"), "")

    @property
    def bytes_sent(self) -> int:
        return int(_describe(self.host, self.interface)["stats64"]["tx"]["bytes"])

    def pull(self) -> None:
        self._switch.shell(f"ip link set {self._port} down")

    def plug(self) -> None:
        """Returns once packets can pass, which the kernel may put off for up to a second."""
        self._switch.shell(f"ip link set {self._port} up")
        ends = [(self._switch, self._port), (self.host, self.interface)]
        wait_until(
            lambda: all(_describe(*end)["operstate"] == "UP" for end in ends),
            f"the link of {self.host.name}",
        )

    def set_address(self, ipv4: str) -> None:
        """Replaces the IPv4 address."""
        self.ipv4 = ipv4
        device = f"dev {self.interface}"
        self.host.shell(f"ip -4 address flush {device}; ip address add {ipv4}/24 broadcast + {device}")

    def limit(self, rate: str) -> None:
        """Limits what the host sends, to a rate such as `100mbit`."""
        self.host.shell(
            f"tc qdisc replace dev {self.interface} root tbf rate {rate} burst 256kb latency 20ms"
        )


def _describe(host: Host, interface: str) -> dict[str, Any]:
    return dict(json.loads(host.shell(f"ip -json -stats address show dev {interface}"))[0])


class Lab:
    """Hosts and networks that last until `close`. Commands are looked up in `programs` first."""

    def __init__(self, programs: Path | None = None, scratch: Path | None = None) -> None:
        # Holds the hosts' homes, and whatever else should go when the lab does.
        self.folder: Path = Path(tempfile.mkdtemp(prefix="nearby-lab-", dir=scratch))
        self.folder.chmod(0o755)
        self.hosts: list[Host] = []
        self._programs: Path | None = programs.resolve() if programs else None
        self._networks: int = 0
        self._switch: Host = Host("switch", 0, self.folder / "switch", None)
        self.lan: Network = self.network()

    def network(self) -> Network:
        """Adds a network that is not joined to the others."""
        self._networks += 1
        return Network(self._switch, self._networks)

    def host(self, name: str, avahi: bool = False, connected: bool = True) -> Host:
        """Adds a host, by default with one cable to `lan`."""
        host = Host(name, len(self.hosts) + 1, self.folder / name, self._programs)
        self.hosts.append(host)
        if connected:
            self.lan.connect(host)
        if avahi:
            host.start_avahi()
        return host

    def close(self) -> None:
        for host in [*self.hosts, self._switch]:
            host.close()
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
