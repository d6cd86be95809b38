"""The library's sessions between hosts, on networks that lose packets, links and addresses."""

import signal
import subprocess

from support import require


def start(host, name=None):
    probe = host.start("session-probe", name or host.name, stdin=subprocess.PIPE)
    probe.data = probe.event("ready")["data"]
    return probe


def invite(inviter, guest, name):
    inviter.write(f"invite {guest.data}\n")
    inviter.event("connected", name=name)


def numbers(probe, delivery):
    return [event["number"] for event in probe.events(delivery)]


def test_with_a_fifth_of_packets_lost_reliable_messages_all_arrive_and_no_other_twice(alice, bob):
    require("nft")
    sender, receiver = start(alice), start(bob)
    invite(sender, receiver, "bob")
    receiver.event("connected", name="alice")
    for host in (alice, bob):
        host.firewall("meta l4proto { tcp, udp } numgen inc mod 5 == 0 drop")
    sender.write("unreliable 200\nreliable 2000\n")
    receiver.event("reliable", number=1999, timeout=90)
    assert numbers(receiver, "reliable") == list(range(2000))
    unreliable = numbers(receiver, "unreliable")
    assert 0 < len(unreliable) < 200
    assert len(set(unreliable)) == len(unreliable)
    assert set(unreliable) <= set(range(200))


def test_members_on_a_bare_cable_are_introduced(lab):
    cable = lab.network()
    hosts = [lab.host(name, connected=False) for name in ("alice", "bob", "carol")]
    for host in hosts:
        cable.connect(host, ipv4=False)
    first, second, third = map(start, hosts)
    invite(first, second, "bob")
    invite(first, third, "carol")
    second.event("connected", name="carol")


def test_a_member_linked_over_loopback_is_introduced_to_another_host(alice, bob):
    first, twin, remote = start(alice), start(alice, "twin"), start(bob)
    identity, addresses = twin.data.split("@")
    twin.data = f"{identity}@{addresses.split(',')[-1]}"
    assert "@127.0.0.1:" in twin.data
    invite(first, twin, "twin")
    # Only bob can dial, so the address that it is told must be right.
    require("nft")
    bob.firewall("tcp flags & (syn | ack) == syn drop")
    invite(remote, first, "alice")
    remote.event("connected", name="twin")


def test_a_suspended_member_returns_at_a_new_address(alice, bob):
    laptop, desktop = start(alice), start(bob)
    invite(laptop, desktop, "bob")
    desktop.event("connected", name="alice")
    laptop.write("suspend\n")
    desktop.event("notConnected", name="alice", reason="suspended")
    alice.cable.set_address(alice.address.rsplit(".", 1)[0] + ".200")
    laptop.write("resume\n")
    desktop.event("connected", name="alice")


def test_a_frozen_member_is_lost_and_rejoins_when_it_wakes(alice, bob):
    laptop, desktop = start(alice), start(bob)
    invite(laptop, desktop, "bob")
    desktop.event("connected", name="alice")
    laptop.signal(signal.SIGSTOP)
    desktop.event("notConnected", name="alice", reason="link_lost")
    laptop.signal(signal.SIGCONT)
    laptop.event("notConnected", name="bob", reason="link_lost")
    laptop.event("connected", name="bob")
    laptop.write("reliable 1\n")
    desktop.event("reliable", number=0)
