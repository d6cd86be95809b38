"""Steps for the tests of programs that are run through their control sockets."""

import json
import os
import socket
from pathlib import Path

from lab import PATIENCE, Host, Process, wait_until


def hold(receiver: Process, sender: Host, to: Host, *arguments) -> tuple[Process, int]:
    """Starts nearsend, and returns it with the number that its offer gets."""
    process = sender.start("nearsend", "--json", "--to", to.address, *arguments)
    return process, receiver.event("offer")["number"]


def transfers(host: Host) -> list[dict]:
    return host.run("nearpeer", "status", "--json").events("transfer")


def listed(host: Host, event: str, **how) -> list[dict]:
    return host.run("nearpeer", "status", "--json", status=None, **how).events(event)


def await_watch(host: Host, *states: str, **how) -> dict:
    """The one watch of this host's user, once it is in one of these states."""
    (watch,) = wait_until(
        lambda: [w for w in listed(host, "watch", **how) if w["state"] in states], str(states)
    )
    return watch


def sockets(host: Host) -> list[Path]:
    return sorted((host.home / ".local/state/nearby").glob("*.sock"))


def connect(path: Path) -> socket.socket:
    """Connects by way of the folder's descriptor, as the path may be too long for an address."""
    folder = os.open(path.parent, os.O_PATH)
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    client.connect(f"/proc/self/fd/{folder}/{path.name}")
    os.close(folder)
    return client


def exchange(path: Path, request: bytes) -> dict:
    with connect(path) as client:
        client.sendall(request + b"\n")
        return json.loads(client.makefile("rb").readline())
