"""What a host's Bluetooth is doing, as BlueZ tells it."""

import hashlib
import re
import subprocess

from lab import wait_until

from .host import RadioHost

# The UUID of nearrecv's advertisements, by the rule in nearby-protocol(7), in the order of the air.
RECEIVER_UUID = hashlib.sha256(b"nearby-bluetooth nearsend").digest()[:16][::-1]


def _ask(host: RadioHost, path: str, method: str, *arguments: str) -> str:
    bus = f"--bus=unix:path=/proc/{host.pid}/root/run/dbus/system_bus_socket"
    command = ["dbus-send", bus, "--print-reply=literal", "--dest=org.bluez", path, method, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def advertisements(host: RadioHost) -> int:
    names = "string:org.bluez.LEAdvertisingManager1", "string:ActiveInstances"
    return int(
        _ask(host, f"/org/bluez/{host.adapter}", "org.freedesktop.DBus.Properties.Get", *names).split()[-1]
    )


def await_advertisements(host: RadioHost, count: int) -> None:
    wait_until(lambda: advertisements(host) == count, f"{count} advertisements on {host.name}")


def set_powered(host: RadioHost, is_on: bool) -> None:
    value = "string:org.bluez.Adapter1", "string:Powered", f"variant:boolean:{str(is_on).lower()}"
    _ask(host, f"/org/bluez/{host.adapter}", "org.freedesktop.DBus.Properties.Set", *value)


def connections(host: RadioHost) -> list[str]:
    """The handles of its LE connections."""
    listing = subprocess.run(
        ["hcitool", "-i", host.adapter, "con"], capture_output=True, text=True, check=True
    )
    return re.findall(r"handle (\d+)", listing.stdout)


def disconnect(host: RadioHost) -> None:
    """An emulated adapter is never told that its peer was switched off, and stalls on the connection."""
    for handle in connections(host):
        subprocess.run(["hcitool", "-i", host.adapter, "ledc", handle], capture_output=True, check=False)


def adapter_address(host: RadioHost) -> str:
    names = "string:org.bluez.Adapter1", "string:Address"
    return _ask(host, f"/org/bluez/{host.adapter}", "org.freedesktop.DBus.Properties.Get", *names).split()[-1]
