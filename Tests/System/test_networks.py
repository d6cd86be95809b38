"""Sending by name on the kinds of network that people really have."""

import itertools
import re
import time
from pathlib import Path

import pytest
from lab import wait_until
from support import assert_same, make_file, require, start_receiver
from support.discovery import BACK_ENDS, each_back_end, host_with, listed, responder_sockets, start_zeroconf

SERIAL = itertools.count()
SWITCHES = re.compile(r"ctxt_switches:\s*(\d+)")


def send(sender, receiver, *options, to=None, folder="in", **how):
    """Sends a new file by name, and checks that it arrived."""
    number = next(SERIAL)
    file = make_file(sender.home / f"file-{number}", 1000, seed=number)
    sender.run("nearsend", "--to", to or receiver.name, *options, file, **how)
    assert_same(file, receiver.home / folder / file.name)


def pair(lab, back_end, connected=True):
    return [host_with(lab, name, back_end, connected) for name in ["alice", "bob"]]


def hosts_of(peer):
    return {address.rpartition(":")[0].strip("[]") for address in peer["addresses"]}


@pytest.mark.parametrize("sending", BACK_ENDS)
@pytest.mark.parametrize("receiving", BACK_ENDS)
def test_the_back_ends_find_each_other(lab, sending, receiving):
    alice, bob = host_with(lab, "alice", sending), host_with(lab, "bob", receiving)
    start_receiver(bob, "--yes")
    send(alice, bob)


@each_back_end
def test_a_bridge_beside_a_dead_tunnel_and_a_container_network(lab, back_end):
    alice, bob = pair(lab, back_end)
    for host in alice, bob:
        host.shell(f"""
            ip address flush dev eth0
            ip link add br0 up type bridge mcast_snooping 0
            ip link set eth0 master br0
            ip address add {host.address}/24 dev br0
            ip link add docker0 up type bridge
            ip link add container up master docker0 type veth peer name inside
            ip link set inside up
            ip address add 172.17.0.1/16 dev docker0
            ip link add vpn0 up type veth peer name vpn-end
            ip link set vpn-end up
            ip address add 100.64.0.{host.number}/32 dev vpn0
            ip route add default dev vpn0
        """)
    start_receiver(bob, "--yes")
    start_receiver(alice, "--yes")
    send(alice, bob)
    (peer,) = [peer for peer in listed(alice) if peer["name"] == "bob"]
    assert "172.17.0.1" not in hosts_of(peer)


@each_back_end
def test_a_receiver_on_two_links_is_one_entry_and_a_dead_address_is_passed_over(lab, back_end):
    alice, bob = pair(lab, back_end)
    second = lab.network()
    for host in alice, bob:
        second.connect(host)
        host.shell(f"ip address add fd00::{host.number}/64 dev eth1")
    start_receiver(bob, "--yes")
    expected = {bob.address, bob.cables[1].ipv4, "fd00::2"}
    peers = wait_until(
        lambda: (peers := listed(alice)) and expected <= hosts_of(peers[0]) and peers, "both links"
    )
    assert len(peers) == 1

    # Only the IPv6 address still answers. Dialled in turn, the others would use up the second.
    bob.firewall("tcp dport 24816 ip6 daddr fd00::2 accept", "tcp dport 24816 drop")
    send(alice, bob, "--wait", "1")


@each_back_end
def test_a_bare_cable_with_only_link_local_addresses(lab, back_end):
    alice, bob = pair(lab, back_end, connected=False)
    for host in alice, bob:
        lab.lan.connect(host, ipv4=False)
    start_receiver(bob, "--yes")
    send(alice, bob)
    assert [hosts_of(peer) for peer in listed(alice)] == [{f"{bob.cable.link_local}%eth0"}]


@each_back_end
def test_a_receiver_that_starts_without_a_link_and_later_changes_its_address(lab, back_end):
    alice, bob = host_with(lab, "alice", back_end), host_with(lab, "bob", back_end, connected=False)
    alice.shell("echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6")
    start_receiver(bob, "--yes")
    cable = lab.lan.connect(bob)
    send(alice, bob)
    cable.pull()
    cable.set_address("10.1.0.99")
    cable.plug()
    send(alice, bob)


@each_back_end
def test_a_sender_that_starts_without_a_link(lab, back_end):
    alice, bob = host_with(lab, "alice", back_end, connected=False), host_with(lab, "bob", back_end)
    start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", "bob", "--wait", "30", make_file(alice.home / "file", 10))
    sender.line("bob")
    lab.lan.connect(alice)
    assert sender.wait() == 0
    assert_same(alice.home / "file", bob.home / "in/file")


def test_avahi_is_restarted_under_a_receiver(lab, alice):
    require("avahi-daemon", "dbus-daemon")
    bob = lab.host("bob", avahi=True)
    start_receiver(bob, "--yes")
    bob.avahi.stop()
    bob.start_avahi()
    send(alice, bob)
    assert [peer["name"] for peer in listed(alice)] == ["bob"]


@pytest.mark.parametrize(
    "setting", ["disable-publishing=yes", "disable-user-service-publishing=yes", "publish-addresses=no"]
)
def test_avahi_forbids_publishing(alice, bob, setting):
    require("avahi-daemon", "dbus-daemon")
    bob.start_avahi(f"[publish]\n{setting}")
    receiver = start_receiver(bob, "--yes")
    send(alice, bob)
    send(bob, bob)
    assert responder_sockets(bob, receiver) > 0


@each_back_end
def test_two_receivers_on_one_host(lab, back_end):
    alice, bob = pair(lab, back_end)
    for name in ["left", "right"]:
        bob.start("nearrecv", "--json", "--yes", "--name", name, name).event("ready")
    for sender, name in itertools.product([alice, bob], ["left", "right"]):
        send(sender, bob, to=name, folder=name)
    assert sorted(peer["name"] for peer in listed(alice)) == ["left", "right"]


@pytest.mark.parametrize("other", ["avahi", "zeroconf"])
def test_the_built_in_back_end_shares_its_port_without_privileges(lab, other):
    alice, bob = pair(lab, "builtin")
    for host in alice, bob:
        if other == "avahi":
            require("avahi-daemon", "dbus-daemon")
            host.start_avahi()
        else:
            start_zeroconf(host, "browse")
    start_receiver(bob, "--yes", user="nobody")
    file = make_file(alice.home / "file", 10)
    alice.run("nearsend", "--to", "bob", file, user="nobody")
    assert_same(file, bob.home_of("nobody") / "in/file")


@each_back_end
def test_a_restart_straight_after_a_kill(lab, back_end):
    # Avahi on the sender's side still holds the records of the receiver that was killed.
    alice, bob = host_with(lab, "alice", "avahi"), host_with(lab, "bob", back_end)
    killed = start_receiver(bob, "--yes")
    assert len(listed(alice)) == 1
    killed.kill()
    start_receiver(bob, "--yes")
    assert len(listed(alice)) == 1
    send(alice, bob)


@each_back_end
def test_blocked_multicast(lab, back_end):
    alice, bob = pair(lab, back_end)
    bob.firewall("udp dport 5353 drop")
    alice.firewall("udp sport 5353 drop")
    start_receiver(bob, "--yes")
    failed = alice.run("nearsend", "--to", "bob", "--wait", "0.5", "--text", "hello", status=3)
    assert "multicast" in failed.stderr
    assert "--to ADDRESS" in failed.stderr
    send(alice, bob, to=bob.address)


def test_a_known_peer_is_reached_at_its_last_address_without_multicast(alice, bob):
    start_receiver(bob, "--yes")
    send(alice, bob)
    bob.firewall("udp dport 5353 drop")
    alice.firewall("udp sport 5353 drop")
    assert listed(alice, "--wait", "0.3") == []
    send(alice, bob)


@each_back_end
def test_a_firewall_that_lets_in_only_the_mdns_port(lab, back_end):
    alice, bob = pair(lab, back_end)
    alice.firewall("udp dport != 5353 drop")
    start_receiver(bob, "--yes")
    send(alice, bob)


@each_back_end
def test_interface_limits_where_a_receiver_is_announced_and_where_a_sender_looks(lab, back_end):
    alice, bob = pair(lab, back_end)
    second = lab.network()
    for host in alice, bob:
        second.connect(host)
    start_receiver(bob, "--yes", "--interface", "eth1")
    send(alice, bob, "--interface", "eth0", "--interface", "eth1")
    (peer,) = listed(alice)
    assert hosts_of(peer) == {bob.cables[1].ipv4, f"{bob.cables[1].link_local}%eth1"}
    assert listed(alice, "--interface", "eth0") == []


@pytest.mark.parametrize("command", [["nearrecv"], ["nearsend", "--list"], ["nearpeer", "doctor"]])
def test_an_unknown_interface_is_wrong_usage(alice, command):
    failed = alice.run(*command, "--interface", "wlan9", status=2)
    assert "no interface 'wlan9': choose from lo, eth0" in failed.stderr


@each_back_end
def test_an_idle_receiver_sleeps(lab, back_end):
    receiver = start_receiver(host_with(lab, "bob", back_end))

    def wake_ups():
        statuses = Path(f"/proc/{receiver.pid}/task").glob("*/status")
        return sum(int(count) for each in statuses for count in SWITCHES.findall(each.read_text()))

    def sleeps():
        try:
            before = wake_ups()
            time.sleep(2)
            # Swift's runtime looks at its thread pool once a second.
            return 0 <= wake_ups() - before <= 2
        except (FileNotFoundError, ProcessLookupError):
            # A thread ended while it was counted, so it was not asleep.
            return False

    wait_until(sleeps, "two seconds in which none of our code runs")
