"""A host's Wi-Fi as NetworkManager tells it, a home network, and a sender that never runs dry."""

import contextlib
import os
import subprocess
import threading

from lab import PATIENCE, Process, wait_until

from .commands import send
from .host import RadioHost

# Seconds for a direct link to come up, with Wi-Fi Direct's search failing first.
RAISING = 2 * PATIENCE


def nmcli(host: RadioHost, *words: str) -> str:
    return host.run("nmcli", "--terse", *words, user="root").stdout.strip()


def profiles(host: RadioHost) -> dict[str, str]:
    """Each profile's name, and its state if it is active."""
    lines = nmcli(host, "--fields", "NAME,STATE", "connection").splitlines()
    return {name: state for name, _, state in (line.partition(":") for line in lines) if name != "lo"}


def interfaces(host: RadioHost) -> list[str]:
    return sorted(os.listdir(f"/proc/{host.pid}/root/sys/class/net"))


def radio_state(host: RadioHost) -> str:
    """As the kernel has it."""
    return host.run("iw", "dev", user="root").stdout


def await_as_before(host: RadioHost, *networks: str) -> None:
    """Waits until the host has only these profiles, all active, and no interface of ours."""
    wanted = dict.fromkeys(networks, "activated")
    wait_until(
        lambda: interfaces(host) == ["lo", "wlan0"] and profiles(host) == wanted,
        f"{host.name} to be as before",
    )
    assert "nearby-" not in radio_state(host)


@contextlib.contextmanager
def home_network(router: RadioHost, *members: RadioHost, isolates: bool = False):
    def add(host: RadioHost, *settings: str) -> None:
        profile = "connection add type wifi ifname wlan0 con-name home ssid home wifi-sec.key-mgmt wpa-psk"
        rest = f"wifi-sec.psk at-home-1 ipv4.method manual ipv4.addresses 10.8.0.{host.number}/24"
        nmcli(host, *profile.split(), *rest.split(), *settings)
        wait_until(lambda: profiles(host) == {"home": "activated"}, f"the home network on {host.name}")

    try:
        add(router, *f"mode ap wifi.band bg wifi.channel 6 wifi.ap-isolation {int(isolates)}".split())
        for member in members:
            add(member)
        yield
    finally:
        for host in *members, router:
            host.run("nmcli", "connection", "delete", "home", user="root", status=None)


def activation(host: RadioHost) -> str:
    """Names the present activation of wlan0, which changes whenever its network is left."""
    return nmcli(host, "--get-values", "GENERAL.CON-PATH", "device", "show", "wlan0")


@contextlib.contextmanager
def without_wifi_direct(host: RadioHost):
    nmcli(host, "device", "set", "p2p-dev-wlan0", "managed", "no")
    try:
        yield
    finally:
        nmcli(host, "device", "set", "p2p-dev-wlan0", "managed", "yes")


class EndlessSender:
    """Sends noise to h2, as a file named after its host, until `finish`."""

    def __init__(self, host: RadioHost) -> None:
        self.process: Process = send(host, "--to", "h2", "--as", host.name, "-", stdin=subprocess.PIPE)
        self._name, self._sent, self._is_over = host.name, bytearray(), threading.Event()
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()

    def moves_to(self, via: str) -> dict:
        return self.process.event("route", via=via, timeout=RAISING)

    def finish(self, receiving: RadioHost) -> None:
        """Ends the input, and checks the copy."""
        self._is_over.set()
        assert self.process.wait(RAISING) == 0
        assert (receiving.home / "in" / self._name).read_bytes() == self._sent

    def _feed(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.process.popen.stdin as pipe:
            # Enough to call for Wi-Fi, and then a trickle, which leaves the one processor to the daemons.
            while not self._is_over.wait(0.5):
                block = os.urandom(4000 if self._sent else 540_000)
                pipe.write(block)
                pipe.flush()
                self._sent += block
