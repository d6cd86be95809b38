"""Links that move: to a faster cable, off a dead one, and to a new address."""

import subprocess
from pathlib import Path

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes

SIZE = 64 * MIB


def second_cables(lab, *hosts, plugged=True):
    network = lab.network()
    return [network.connect(host, plugged=plugged) for host in hosts]


def pipe_film(alice, bob, *options, size=SIZE):
    """Sends standard input, which no redial could resume, to bob's first address."""
    film = make_file(alice.home / "film", size)
    with film.open("rb") as file:
        return alice.start(
            "nearsend", "--json", "--to", bob.address, "--as", "film", *options, "-", stdin=file
        )


def assert_unbroken(alice, bob, sender, receiver):
    assert (sender.wait(60), receiver.wait()) == (0, 0)
    assert_same(alice.home / "film", bob.home / "in/film")
    for end in sender, receiver:
        assert len(end.events("offer")) == 1
        assert not end.events("notice")


def interfaces(process):
    return [event["interface"] for event in process.events("route")]


def test_a_long_transfer_moves_to_the_faster_cable(lab, alice, bob):
    fast, _ = second_cables(lab, alice, bob)
    alice.cable.limit("40mbit")
    receiver = start_receiver(bob, "--yes", "--once")
    sender = pipe_film(alice, bob)
    assert_unbroken(alice, bob, sender, receiver)
    assert interfaces(sender) == interfaces(receiver) == ["eth0", "eth1"]
    assert sender.events("route")[0]["via"] == "network"
    assert alice.cable.bytes_sent < SIZE // 4
    assert alice.cable.bytes_sent + fast.bytes_sent < SIZE * 1.1 + 16 * MIB


def test_a_slower_cable_is_measured_and_left_alone(lab, alice, bob):
    slow, _ = second_cables(lab, alice, bob)
    alice.cable.limit("100mbit")
    slow.limit("20mbit")
    receiver = start_receiver(bob, "--yes", "--once")
    sender = pipe_film(alice, bob, size=SIZE // 2)
    assert_unbroken(alice, bob, sender, receiver)
    assert interfaces(sender) == ["eth0"]
    assert MIB // 8 < slow.bytes_sent < 4 * MIB


def test_a_cable_that_is_plugged_in_midway_is_used(lab, alice, bob):
    cables = second_cables(lab, alice, bob, plugged=False)
    alice.cable.limit("40mbit")
    receiver = start_receiver(bob, "--yes", "--once")
    sender = pipe_film(alice, bob)
    await_bytes(receiver, 4 * MIB)
    for cable in cables:
        cable.plug()
    before = alice.cable.bytes_sent
    assert_unbroken(alice, bob, sender, receiver)
    # What the slow cable carries in three seconds.
    assert alice.cable.bytes_sent - before < 15_000_000


@pytest.mark.parametrize("death", ["sender's end", "receiver's end", "switch"])
def test_it_falls_back_when_the_faster_cable_dies(lab, alice, bob, death):
    near, far = second_cables(lab, alice, bob)
    alice.cable.limit("40mbit")
    near.limit("200mbit")
    receiver = start_receiver(bob, "--yes", "--once")
    sender = pipe_film(alice, bob, size=SIZE // 2)
    sender.event("route", interface="eth1")
    wait_until(lambda: near.bytes_sent > 12 * MIB, "bytes on the fast cable")
    {"sender's end": near.pull, "receiver's end": far.pull, "switch": far.isolate}[death]()
    assert_unbroken(alice, bob, sender, receiver)
    assert interfaces(sender)[:3] == ["eth0", "eth1", "eth0"]


@pytest.mark.parametrize("mover", ["sender", "receiver"])
def test_standard_input_survives_a_new_address(alice, bob, mover):
    for host in alice, bob:
        host.shell("echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6")
    alice.cable.limit("100mbit")
    receiver = start_receiver(bob, "--yes", "--once")
    sender = pipe_film(alice, bob, size=SIZE // 2)
    await_bytes(receiver, 8 * MIB)
    (alice if mover == "sender" else bob).cable.set_address("10.1.0.99")
    assert_unbroken(alice, bob, sender, receiver)
    assert interfaces(sender)[:2] == ["eth0", "eth0"]
    assert alice.cable.bytes_sent < SIZE // 2 * 1.1 + 4 * MIB


@pytest.mark.parametrize("strict", ["sender", "receiver"])
def test_an_interface_that_was_not_named_is_not_used(lab, alice, bob, strict):
    fast, _ = second_cables(lab, alice, bob)
    alice.cable.limit("80mbit")
    only = {strict: ["--interface", "eth0"]}
    receiver = start_receiver(bob, "--yes", "--once", *only.get("receiver", []))
    sender = pipe_film(alice, bob, *only.get("sender", []), size=16 * MIB)
    assert_unbroken(alice, bob, sender, receiver)
    assert fast.bytes_sent < MIB // 16


def interface_monitors(host):
    rows = Path(f"/proc/{host.pid}/net/netlink").read_text().splitlines()[1:]
    return sum(row.split()[3] == "00000111" for row in rows)


def test_a_session_keeps_its_messages_in_order_across_moves(lab, alice, bob):
    second_cables(lab, alice, bob)
    talker, hearer = (host.start("session-probe", host.name, stdin=subprocess.PIPE) for host in (alice, bob))
    talker.event("ready")
    data = hearer.event("ready")["data"]
    before = {host: interface_monitors(host) for host in (alice, bob)}
    talker.write(f"invite {data}\n")
    # An end tells its addresses when it starts to follow them, which is once its link has lasted.
    wait_until(lambda: all(interface_monitors(host) > before[host] for host in before), "a lasting link")
    for speaker, listener in (hearer, talker), (talker, hearer):
        speaker.write("reliable 1\n")
        listener.event("reliable")
    for cable in bob.cables:
        cable.pull()
        talker.write("reliable 500\n")
        hearer.event("reliable", number=499)
        cable.plug()
    assert [event["number"] for event in hearer.events("reliable")] == [0, *range(500), *range(500)]
    assert not talker.events("notConnected") + hearer.events("notConnected")
