"""A network that hosts can be connected to."""

from .cable import Cable, End
from .host import Host


class Network:
    """A switch. Host N has the address 10.NUMBER.0.N/24 on it."""

    def __init__(self, switch: Host, number: int) -> None:
        self.switch: Host = switch
        self.number: int = number
        self.bridge: str = f"net{number}"
        switch.shell(f"ip link add {self.bridge} up type bridge mcast_snooping 0")

    def take(self, cable: Cable) -> None:
        """Plugs a cable of another network into this one. Its host keeps its addresses and routes."""
        cable.pull()
        cable.await_loss()
        self.switch.shell(f"ip link set {cable.port} master {self.bridge}")
        cable.plug()

    def share(self, rate: str, cables: list[Cable]) -> None:
        """Has all that is sent to these cables' hosts share one rate, as on a hub or in the air."""
        medium = End(f"air{self.number}", self.switch.shell)
        self.switch.shell(f"ip link add {medium.interface} up type ifb")
        medium.limit(rate)
        for cable in cables:
            cable.divert(medium.interface)

    def connect(self, host: Host, ipv4: bool = True, plugged: bool = True) -> Cable:
        """Gives `host` its next interface (eth0, eth1...), with a link-local IPv6 address."""
        interface = f"eth{len(host.cables)}"
        port = f"h{host.number}{interface}"
        self.switch.shell(
            f"ip link add {port} master {self.bridge} type veth peer name {interface} netns {host.pid}"
        )
        host.shell(f"ip link set {interface} up")
        cable = Cable(host.name, End(interface, host.shell), End(port, self.switch.shell))
        host.cables.append(cable)
        if ipv4:
            cable.set_address(f"10.{self.number}.0.{host.number}")
        if plugged:
            cable.plug()
        return cable
