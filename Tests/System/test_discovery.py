"""The library's browser and announcement, between hosts, under both back ends."""

import signal
import time

import pytest
from lab import wait_until
from support import require
from support.discovery import (
    BACK_ENDS,
    GOODBYE,
    await_hosts,
    each_back_end,
    host_with,
    leave,
    order,
    responder_sockets,
    start_probe,
)


@pytest.fixture
def avahi_host(lab):
    """A host that runs Avahi, where the library is left to choose."""
    require("avahi-daemon", "dbus-daemon")
    return lab.host("carol", avahi=True)


@pytest.mark.parametrize("browsing", BACK_ENDS)
@pytest.mark.parametrize("announcing", BACK_ENDS)
def test_a_peer_is_found_changed_hidden_shown_and_lost(lab, announcing, browsing):
    alice, bob = host_with(lab, "alice", browsing), host_with(lab, "bob", announcing)
    watcher = start_probe(alice, "show")
    peer = start_probe(bob, "info state=idle", "show")
    assert watcher.event("found", name="bob")["info"] == {"state": "idle"}
    await_hosts(watcher, "bob", lambda hosts: hosts == [bob.address, f"{bob.cable.link_local}%eth0"])
    peer.event("found", name="alice")

    for state in ["busy", "idle"]:
        order(peer, f"info state={state} Seen={state}")
        watcher.event("changed", info={"state": state, "Seen": state})
    order(peer, "hide")
    watcher.event("lost", name="bob", timeout=GOODBYE)
    order(peer, "show")
    watcher.event("found", name="bob")
    leave(peer)
    watcher.event("lost", name="bob", timeout=GOODBYE)
    assert [event["name"] for event in watcher.events("found")] == ["bob", "bob"]


@each_back_end
@pytest.mark.parametrize("name", ["a.b\\c (2) é😀", "é" * 31 + "x", "\x1b\t\uffff"])
def test_awkward_names_and_the_shortest_service_type_arrive_intact(lab, back_end, name):
    alice, bob = host_with(lab, "alice", back_end), host_with(lab, "bob", back_end)
    start_probe(bob, "show", name=name, service="x")
    watcher = start_probe(alice, service="x")
    assert watcher.event("found")["name"] == name


@each_back_end
def test_the_largest_info_arrives(lab, back_end):
    info = {f"k{number}": "v" * 246 for number in range(4)}
    alice, bob = host_with(lab, "alice", back_end), host_with(lab, "bob", back_end)
    start_probe(bob, "info " + " ".join(f"{key}={value}" for key, value in info.items()), "show")
    assert start_probe(alice).event("found")["info"] == info


@each_back_end
def test_programs_on_a_host_without_a_network_find_each_other(lab, back_end):
    alone = host_with(lab, "alone", back_end, connected=False)
    start_probe(alone, "show", name="first")
    await_hosts(start_probe(alone), "first", lambda hosts: hosts[0] == "127.0.0.1")


def test_a_crowd_is_listed_whole_and_once(lab):
    hosts = [host_with(lab, back_end, back_end) for back_end in BACK_ENDS]
    names = {f"{host.name}-{number}": host for host in hosts for number in range(8)}
    probes = {name: start_probe(host, "show", name=name) for name, host in names.items()}
    for name, probe in probes.items():
        for other in set(names) - {name}:
            probe.event("found", name=other)
        assert len(probe.events("found")) == len(names) - 1


def test_peers_that_vanish_are_dropped_while_the_others_stay(lab):
    """Every pair of back ends shares one wait, which is as long as a record's life."""
    hosts = {
        f"{role}-{back_end}": host_with(lab, f"{role}-{back_end}", back_end)
        for role in ["stays", "killed", "unplugged"]
        for back_end in BACK_ENDS
    }
    probes = {name: start_probe(host, "show") for name, host in hosts.items()}
    watchers = [name for name in hosts if name.startswith("stays")]
    vanishing = sorted(set(hosts) - set(watchers))
    for watcher in watchers:
        for name in set(hosts) - {watcher}:
            probes[watcher].event("found", name=name)

    for back_end in BACK_ENDS:
        probes[f"killed-{back_end}"].kill()
        hosts[f"unplugged-{back_end}"].cable.pull()
    for watcher in watchers:
        for name in vanishing:
            probes[watcher].event("lost", name=name)
    for watcher in watchers:
        assert sorted(event["name"] for event in probes[watcher].events("lost")) == vanishing


@each_back_end
def test_a_peer_is_found_when_a_link_comes_and_again_at_a_new_address(lab, back_end):
    alice, bob = host_with(lab, "alice", back_end), host_with(lab, "bob", back_end, connected=False)
    watcher, peer = start_probe(alice, "show"), start_probe(bob, "show")
    cable = lab.lan.connect(bob)
    await_hosts(watcher, "bob", lambda hosts: hosts[0] == cable.ipv4)
    peer.event("found", name="alice")

    cable.pull()
    peer.event("lost", name="alice", timeout=GOODBYE)
    old = cable.ipv4
    cable.set_address("10.1.0.99")
    cable.plug()
    await_hosts(watcher, "bob", lambda hosts: hosts[0] == "10.1.0.99" and old not in hosts)
    peer.event("found", name="alice")


def test_a_link_local_address_is_used_once_it_has_passed_duplicate_detection(lab):
    alice, bob = lab.host("alice"), lab.host("bob", connected=False)
    bob.shell("echo 1 >/proc/sys/net/ipv6/conf/default/accept_dad")
    watcher = start_probe(alice)
    start_probe(bob, "show")
    cable = lab.lan.connect(bob, ipv4=False)
    assert watcher.event("found")["hosts"] == [f"{cable.link_local}%eth0"]


def test_more_interfaces_than_one_socket_may_join(lab, alice):
    bob = lab.host("bob", connected=False)
    for number in range(25):
        bob.shell(
            f"ip link add a{number} up type veth peer name b{number}; ip link set b{number} up; "
            f"ip address add 172.16.{number}.1/24 dev a{number}"
        )
    lab.lan.connect(bob)
    bob.shell("echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6")
    start_probe(alice, "show")
    assert start_probe(bob).event("found")["hosts"][0] == alice.address


def test_avahi_is_used_where_it_runs_and_the_built_in_responder_elsewhere(alice, avahi_host):
    with_avahi, without = start_probe(avahi_host, "show"), start_probe(alice, "show")
    # Avahi is on trial for its first three seconds.
    time.sleep(4)
    assert responder_sockets(avahi_host, with_avahi) == 0
    assert responder_sockets(alice, without) > 0


@pytest.mark.parametrize("stopped", ["avahi", "bus"])
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_discovery_goes_on_when_avahi_ends(alice, avahi_host, stopped, how):
    other, peer = start_probe(alice, "show"), start_probe(avahi_host, "show")
    peer.event("found", name="alice")
    getattr(avahi_host, stopped).stop(how)
    wait_until(lambda: responder_sockets(avahi_host, peer), "the built-in back end")

    order(other, "info after=yes")
    peer.event("changed", info={"after": "yes"})
    assert not peer.events("lost")
    order(peer, "info after=yes")
    assert start_probe(alice, name="late").event("found", name="carol", info={"after": "yes"})


def test_forced_avahi_reconnects_after_a_restart(lab, alice):
    bob = host_with(lab, "bob", "avahi")
    other, peer = start_probe(alice), start_probe(bob, "show")
    other.event("found", name="bob")
    bob.avahi.stop()
    other.event("lost", name="bob")
    bob.start_avahi()
    other.event("found", name="bob")
    order(other, "show")
    peer.event("found", name="alice")
    assert responder_sockets(bob, peer) == 0


def test_a_frozen_avahi_is_given_up(alice, avahi_host):
    early = start_probe(avahi_host, "show", name="early")
    avahi_host.avahi.signal(signal.SIGSTOP)
    early.write("info after=yes\n")
    late = start_probe(avahi_host, "show", name="late")
    watcher = start_probe(alice)
    watcher.event("found", name="early", info={"after": "yes"})
    watcher.event("found", name="late")
    leave(early)
    leave(late)


def test_an_announcement_follows_a_change_of_avahis_host_name(lab, alice):
    require("avahi-set-host-name", "avahi-browse")
    bob = host_with(lab, "bob", "avahi")
    start_probe(bob, "show")
    bob.run("avahi-set-host-name", "robert")
    wait_until(lambda: ";robert.local;" in bob.shell("avahi-browse -rpt _probe._tcp"), "the new host name")
    await_hosts(start_probe(alice), "bob", lambda hosts: bob.address in hosts)


def test_a_service_name_that_another_host_claims_is_replaced(lab):
    require("avahi-browse", "avahi-publish")
    alice, bob = host_with(lab, "alice", "avahi"), host_with(lab, "bob", "avahi")
    peer = start_probe(bob, "show")
    label = bob.start("avahi-browse", "-p", "_probe._tcp").line(r"bob\\032\\040(\w+)\\041")[1]
    # The rival takes the name while the two are apart, and announces it when they meet.
    alice.cable.pull()
    alice.start("avahi-publish", "-s", f"bob ({label})", "_probe._tcp", 65000, "z=1").line("Established")
    bob.cable.pull()
    alice.cable.plug()
    bob.cable.plug()
    order(peer, "info after=yes")
    start_probe(alice).event("found", name="bob", info={"after": "yes"})


def test_forced_avahi_without_the_daemon_is_an_error(alice):
    alice.env["NEARBY_DISCOVERY"] = "Avahi"
    assert "cannot reach avahi-daemon" in start_probe(alice).event("error")["problem"]


def test_a_port_that_is_not_shared_is_reported(alice):
    holder = (
        "import socket, time; s = socket.socket(type=2); s.bind(('', 5353)); print('bound'); time.sleep(99)"
    )
    alice.shell("echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6")
    alice.start("python3", "-uc", holder).line("bound")
    peer = start_probe(alice)
    peer.write("show\n")
    assert "cannot use UDP port 5353 on eth0" in peer.event("done")["problem"]
