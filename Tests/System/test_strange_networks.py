"""A receiver that goes by networks, as the unit does, and paired devices beyond a router."""

import hashlib
import json
import re
import shutil
import signal

import pytest
from lab import wait_until
from support import REPOSITORY, make_file, start_receiver
from support.capture import capture
from support.commands import device_id, settings, trust
from support.terminal import ENTER, Terminal

NAME = "AnnasLaptop"


def route(host, router):
    host.run("ip", "route", "replace", "default", "via", router)


def place(lab, name):
    """A network like any other: its router is 192.168.1.1."""
    network = lab.network()
    network.connect(lab.host(name, connected=False), ipv4=False).set_address("192.168.1.1")
    return network


def guest(lab, name, network, **options):
    host = lab.host(name, connected=False, **options)
    network.connect(host, ipv4=False).set_address(f"192.168.1.{100 + host.number}")
    route(host, "192.168.1.1")
    return host


@pytest.fixture
def home(lab):
    return place(lab, "home")


@pytest.fixture
def cafe(lab):
    return place(lab, "cafe")


@pytest.fixture
def laptop(lab, home):
    return guest(lab, "laptop", home, avahi=True)


def start_unit(laptop, *options):
    return start_receiver(laptop, "--yes", "--known-networks", "--name", NAME, *options)


def await_status(host, **fields):
    watcher = host.start("nearpeer", "status", "--watch", "--json")
    watcher.event("receiver", **fields)
    watcher.stop()


def names(host, *options):
    return [
        peer["name"]
        for peer in host.run("nearsend", "--list", "--json", *options, status=None).events("peer")
    ]


def await_names(host, *expected):
    wait_until(
        lambda: names(host, "--protocol", "nearby") == list(expected), f"{host.name} to list {expected}"
    )


def send(sender, to, status=0):
    return sender.run("nearsend", "--to", to, "--text", "hello", status=status)


def tokens(frames):
    return set(re.findall(rb"nb\.token=(\w{32})", frames))


def test_no_name_and_no_id_leaves_on_a_strange_network(lab, home, cafe, laptop):
    friend, stranger = guest(lab, "friend", home), guest(lab, "stranger", cafe)
    trust(laptop, friend)
    own = device_id(laptop)
    with capture(home) as at_home:
        receiver = start_unit(laptop, "--localsend", "--quickshare", "--web")
        await_status(laptop, visible="everyone")
        send(friend, NAME)
        friend.run("nearsend", "--protocol", "quickshare", "--to", NAME, "--text", "hello", status=None)
    assert NAME.encode() in at_home and own.encode() in at_home and b"IPv4=" in at_home
    info = ["curl", "-ks", f"https://{laptop.address}:53317/api/localsend/v2/info"]
    fingerprint = json.loads(friend.run(*info).stdout)["fingerprint"].encode()
    wait_until(lambda: names(friend, "--protocol", "quickshare") == [NAME], "Quick Share")
    note = make_file(friend.home / "note", 10)
    upload = ["curl", "--insecure", "--fail", "--silent", "-T", note, receiver.event("web")["url"]]
    friend.run(*upload)
    cafe.take(friend.cable)

    # It sleeps through the move, and keeps its address. Nothing of its home may wait to be sent.
    receiver.signal(signal.SIGSTOP)
    laptop.cable.pull()
    with capture(cafe, only=True) as frames:
        cafe.take(laptop.cable)
        assert names(stranger) == []
        receiver.signal(signal.SIGCONT)
        await_status(laptop, visible="trusted", open_on=[], closed_on=["eth0"])
        await_names(friend, NAME)
        send(friend, NAME)
        assert names(stranger) == names(stranger, "--protocol", "quickshare") == []
        said = [
            send(stranger, laptop.address, status=4),
            stranger.run("nearpeer", "ping", "-c1", laptop.address),
        ]
        said.append(stranger.run(*info))
        assert "nearpeer visible" in said[0].stderr and "no offers" in said[2].stdout
        assert not any(NAME in each.stdout + each.stderr for each in said)
        stranger.run(*upload, status=22)
        receiver.stop()
    assert tokens(frames)
    for secret in NAME.encode(), own[:8].encode(), bytes.fromhex(own)[:8], fingerprint, b"nb.run", b"IPv4=":
        assert secret not in frames


def test_a_network_is_open_once_its_user_says_so_and_until_they_say_otherwise(lab, home, cafe, laptop):
    stranger = guest(lab, "stranger", cafe)
    receiver = start_unit(laptop)
    await_status(laptop, visible="everyone")
    assert "visible to everyone on this network" in laptop.run("nearpeer", "status").stdout
    receiver.stop()

    cafe.take(laptop.cable)
    receiver = start_unit(laptop)
    assert "nearpeer visible everyone" in receiver.event("notice")["message"]
    assert "visible to trusted devices on this network" in laptop.run("nearpeer", "status").stdout
    findings = laptop.run("nearpeer", "doctor", "--json", "--wait", "0.2s", status=None)
    assert (
        "nearpeer visible everyone"
        in findings.event("finding", subject="visibility", verdict="warning")["advice"]
    )
    laptop.run("nearpeer", "visible", "everyone", "--for", "1h")
    send(stranger, NAME)
    receiver.stop()
    receiver = start_unit(laptop)
    send(stranger, laptop.address, status=4)

    laptop.run("nearpeer", "visible", "everyone")
    receiver.stop()
    start_unit(laptop)
    await_status(laptop, visible="everyone")
    send(stranger, NAME)

    laptop.run("nearpeer", "visible", "trusted")
    home.take(laptop.cable)
    laptop.run("nearpeer", "visible", "everyone")
    await_status(laptop, visible="everyone")
    cafe.take(laptop.cable)
    await_status(laptop, visible="trusted")
    home.take(laptop.cable)
    await_status(laptop, visible="everyone")


def test_each_of_two_networks_gets_what_is_meant_for_it(lab, home, laptop, bob):
    neighbour = guest(lab, "neighbour", home)
    start_unit(laptop)
    await_status(laptop, visible="everyone")
    with capture(lab.lan, only=True) as frames:
        second = lab.lan.connect(laptop)
        await_status(laptop, visible="everyone", open_on=["eth0"], closed_on=["eth1"])
        send(neighbour, NAME)
        send(bob, second.ipv4, status=4)
        # Nor by the address that it has on the open one.
        route(bob, second.ipv4)
        send(bob, laptop.address, status=4)
        assert names(bob) == []
    assert tokens(frames) and NAME.encode() not in frames


def test_a_receiver_that_starts_offline_takes_the_first_network_that_it_joins(lab, bob):
    laptop = lab.host("laptop", connected=False)
    start_unit(laptop)
    lab.lan.connect(laptop)
    await_status(laptop, visible="everyone", open_on=["eth0"])
    send(bob, NAME)


def test_a_stored_network_is_open(lab, alice, bob):
    shutil.copy(REPOSITORY / "fixtures/compatibility/visibility-1/nearby/visibility", settings(bob))
    file = settings(bob) / "visibility"
    file.write_text(file.read_text().replace("always trusted", "always everyone"))
    lab.network().connect(bob)
    start_unit(bob)
    await_status(bob, open_on=["eth0"], closed_on=["eth1"])


def test_under_trusted_the_token_changes_and_is_found_by_the_id_alone(lab, alice, bob):
    trust(bob, alice)
    bob.run("nearpeer", "visible", "trusted")
    with capture(lab.lan) as frames:
        start_receiver(bob, "--name", NAME)
        assert names(alice) == []
        send(alice, device_id(bob))
    bob.cable.pull()
    with capture(lab.lan) as later:
        bob.cable.plug()
        await_names(alice, NAME)
    assert tokens(frames) and tokens(later) - tokens(frames)
    assert NAME.encode() not in frames + later
    token, own = bytes.fromhex(tokens(frames).pop().decode()), bytes.fromhex(device_id(bob))
    assert token[8:] == hashlib.sha256(b"nearby-token" + token[:8] + own).digest()[:8]


def pair(caller, host, name):
    waiting = Terminal(host, "nearpeer", "pair")
    waiting.shows("nearpeer pair")
    calling = Terminal(caller, "nearpeer", "pair", name)
    try:
        for screen in calling, waiting:
            screen.shows(r"\d{3} \d{3}")
            screen.shows(r"\?")
            screen.type("y" + ENTER)
        assert (calling.wait(), waiting.wait()) == (0, 0)
    finally:
        calling.close()
        waiting.close()


def test_a_receiver_that_waits_to_be_paired_is_found_by_name_meanwhile(lab, alice, bob):
    bob.run("nearpeer", "visible", "trusted")
    start_receiver(bob, "--ask")
    pair(alice, bob, "bob")
    await_names(lab.host("carol"))
    await_names(alice, "bob")


def test_paired_devices_beyond_a_router_are_listed_and_reached_by_name_both_ways(lab, alice):
    far, router, bob = lab.network(), lab.host("router"), lab.host("bob", connected=False)
    far.connect(bob)
    route(bob, far.connect(router).ipv4)
    route(alice, router.address)
    router.shell("echo 1 >/proc/sys/net/ipv4/ip_forward")
    start_receiver(bob, "--ask")
    pair(alice, bob, bob.address)
    start_receiver(alice)
    await_names(alice, "bob", "alice")
    await_names(bob, "alice", "bob")
    send(bob, "alice")
    send(alice, "bob")

    bob.run("nearpeer", "visible", "trusted")
    await_names(alice, "bob", "alice")
    bob.run("nearpeer", "visible", "off")
    assert "bob" not in names(alice)
