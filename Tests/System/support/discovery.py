"""Hosts with either discovery back end, and the probe that drives the library on them."""

import subprocess
import sys
from pathlib import Path

import pytest
from lab import Host, Lab, Process, wait_until

from . import require

BACK_ENDS = ["builtin", "avahi"]
# Seconds. Less than a record has left at any time, so only a goodbye explains a loss within it.
GOODBYE = 5
each_back_end = pytest.mark.parametrize("back_end", BACK_ENDS)


def host_with(lab: Lab, name: str, back_end: str, connected: bool = True) -> Host:
    """A host on which the back end is forced, so that falling back cannot hide its faults."""
    if back_end == "avahi":
        require("avahi-daemon", "dbus-daemon")
    host = lab.host(name, avahi=back_end == "avahi", connected=connected)
    host.env["NEARBY_DISCOVERY"] = back_end
    return host


def start_probe(host: Host, *orders: str, name=None, service="probe", interfaces=()) -> Process:
    """Starts Tests/DiscoveryProbe, which browses, and has it carry out `orders`."""
    probe = host.start("discovery-probe", service, name or host.name, *interfaces, stdin=subprocess.PIPE)
    for each in orders:
        order(probe, each)
    return probe


def order(probe: Process, line: str) -> None:
    probe.write(f"{line}\n")
    assert probe.event("done") == {"event": "done"}


def leave(probe: Process) -> None:
    probe.popen.stdin.close()
    assert probe.wait() == 0


def await_hosts(probe: Process, name: str, fits) -> list[str]:
    """Waits until the probe lists the peer with addresses that `fits` accepts."""

    def current():
        events = [event for event in probe.events() if event.get("name") == name]
        listed = events and events[-1]["event"] != "lost"
        return listed and fits(events[-1]["hosts"]) and events[-1]["hosts"]

    return wait_until(current, f"the right addresses of {name}")


def responder_sockets(host: Host, process: Process) -> int:
    """How many sockets the process has on port 5353: none while it relies on Avahi."""
    return host.shell("ss -Hunap 'sport = :5353'").count(f"pid={process.pid},")


def start_zeroconf(host: Host, action: str, *arguments) -> Process:
    """Starts zeroconf_peer.py, which holds port 5353 as any other responder would."""
    pytest.importorskip("zeroconf")
    script = Path(__file__).with_name("zeroconf_peer.py")
    process = host.start(sys.executable, script, action, host.address, *arguments)
    process.event("ready")
    return process


def listed(host: Host, *options) -> list[dict]:
    """The receivers that `nearsend --list` shows."""
    return host.run("nearsend", "--list", "--json", *options, status=None).events("peer")
