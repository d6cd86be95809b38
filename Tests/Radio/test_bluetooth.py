"""Desktop users who share no network meet and send over Bluetooth."""

import random
import signal
import subprocess

import pytest
from lab import PATIENCE, Process, wait_until
from radio import junk
from radio.bluetooth import RECEIVER_UUID, advertisements, await_advertisements, connections
from radio.commands import await_listing, send
from support import assert_same, make_file, start_receiver
from support.sharing import start_share
from support.terminal import ENTER, Terminal

FIRST_PSM = 0x80


def test_a_text_and_then_a_file_arrive_and_the_air_shows_no_name_or_id(alice, bob):
    capture = alice.home / "air"
    monitor = Process(["btmon", "--write", capture], stdout=subprocess.DEVNULL)
    alice.processes.append(monitor)
    wait_until(capture.exists, "the capture")
    receiver = bob.start("nearrecv", "--radio", "--json", "--yes", "--name", "Zebedee", "in")
    identity = receiver.event("ready")["id"]
    sender = send(alice, "--to", "Zebedee", "--text", "hello on a train")
    assert sender.wait() == 0
    assert receiver.event("text")["text"] == "hello on a train"
    assert receiver.event("offer")["code"] == sender.event("offer")["code"] is not None
    assert monitor.stop() == 0
    air = capture.read_bytes()
    assert RECEIVER_UUID in air
    for secret in b"Zebedee", b"on a train", identity[:8].encode(), bytes.fromhex(identity[:8]):
        assert secret not in air and secret[::-1] not in air

    file = make_file(alice.home / "photo", 100_000)
    assert send(alice, "--to", "Zebedee", file).wait() == 0
    assert_same(file, bob.home / "in/photo")
    assert identity in (alice.home / ".config/nearby/known-devices").read_text()

    assert advertisements(bob) == 1
    assert receiver.stop(signal.SIGINT) == 130
    await_advertisements(bob, 0)
    wait_until(lambda: not connections(bob), "the end of the connection")


def test_two_senders_are_served_at_once_and_a_killed_receiver_leaves_nothing(alice, bob, carol):
    receiver = start_receiver(bob, "--radio", "--yes")
    # Neither input ends until both are accepted.
    senders = {
        host.name: send(host, "--to", "h2", "--as", host.name, "-", stdin=subprocess.PIPE)
        for host in (alice, carol)
    }
    for name, sender in senders.items():
        sender.write(name * 10_000)
    for sender in senders.values():
        sender.event("route")
    for sender in senders.values():
        sender.popen.stdin.close()
    for name, sender in senders.items():
        assert sender.wait() == 0
        assert (bob.home / "in" / name).read_text() == name * 10_000
    assert advertisements(bob) == 1
    receiver.kill()
    await_advertisements(bob, 0)


def test_junk_is_refused_and_a_receiver_that_ends_leaves_nothing(alice, bob, carol):
    noise = random.Random(0).randbytes(600)
    with junk.listen(carol, 0xF0) as listener:
        junk.advertise(carol, b"\x01\xf0junk")
        try:
            sender = send(alice, "--to", "h2", "--as", "real", "-", stdin=subprocess.PIPE)
            with listener.accept()[0] as channel:
                channel.send(noise)
                assert junk.is_hung_up_on(channel)
        finally:
            junk.stop_advertising(carol)

    receiver = start_receiver(bob, "--radio", "--yes", "--once")
    with junk.dial(carol, bob, FIRST_PSM) as channel:
        channel.send(noise)
        assert junk.is_hung_up_on(channel)
    sender.write("no junk")
    sender.popen.stdin.close()
    assert (sender.wait(), receiver.wait()) == (0, 0)
    assert (bob.home / "in/real").read_text() == "no junk"
    assert len(receiver.events("offer")) == 1
    await_advertisements(bob, 0)


def test_nearchat_joins_those_of_its_room(alice, bob):
    chats = [host.start("nearchat", "--radio", "train", stdin=subprocess.PIPE) for host in (alice, bob)]
    for chat, other in zip(chats, ("h2", "h1"), strict=True):
        chat.line(rf"^\* {other} joined")
        chat.write(f"hello, {other}\n")
    chats[0].line("^h2: hello, h1$")
    chats[1].line("^h1: hello, h2$")


@pytest.mark.long
def test_the_picker_says_how_a_peer_is_reached(alice, bob):
    receiver = start_receiver(bob, "--radio", "--yes")
    terminal = Terminal(alice, "nearsend", "--radio", "--protocol", "nearby", "--text", "picked")
    try:
        terminal.shows("h2 .*via bluetooth")
        terminal.type(ENTER)
        assert terminal.wait() == 0
    finally:
        terminal.close()
    assert receiver.event("text")["text"] == "picked"


@pytest.mark.long
def test_a_share_is_found_and_fetched_from(alice, bob):
    file = make_file(bob.home / "notes", 50_000)
    start_share(bob, "--radio", "--yes", file)
    fetcher = alice.run("nearget", "--radio", "--json", "--from", "h2", "--wait", int(PATIENCE), "notes")
    assert fetcher.event("route")["via"] == "bluetooth"
    assert_same(file, alice.home / "notes")


@pytest.mark.long
def test_visible_off_stops_the_advertisement(alice, bob):
    start_receiver(bob, "--radio", "--yes")
    bob.run("nearpeer", "visible", "off")
    await_advertisements(bob, 0)
    bob.run("nearpeer", "visible", "everyone")
    await_listing(alice, "via bluetooth")
    assert await_listing(alice, "h2", "--json").event("peer")["via"] == "bluetooth"


@pytest.mark.long
def test_an_idle_connection_is_ended_unless_another_program_has_a_channel_on_it(alice, bob):
    start_receiver(bob, "--radio", "--yes")
    other = start_receiver(alice, "--radio", "--yes", "--once")
    stream = send(bob, "--to", "h1", "--as", "slow", "-", stdin=subprocess.PIPE)
    stream.write("begun ")
    stream.event("route")
    assert send(alice, "--to", "h2", "--text", "brief").wait() == 0
    # Longer than an idle connection is kept.
    with pytest.raises(TimeoutError):
        stream.wait(10)
    stream.write("and ended")
    stream.popen.stdin.close()
    assert (stream.wait(), other.wait()) == (0, 0)
    assert (alice.home / "in/slow").read_text() == "begun and ended"
    wait_until(lambda: not connections(bob), "the end of the connection")


@pytest.mark.long
def test_the_network_is_used_where_it_reaches_the_peer_too(alice, bob):
    alice.run("ip", "link", "add", "cable", "type", "veth", "peer", "cable", "netns", bob.pid, user="root")
    try:
        for host in alice, bob:
            setting = f"ip address add 10.9.0.{host.number}/24 dev cable && ip link set cable up"
            host.run("sh", "-c", setting, user="root")
        start_receiver(bob, "--radio", "--yes")
        (peer,) = await_listing(alice, "(bluetooth)", "--json").events("peer")
        assert peer["via"] == "network" and peer["addresses"][-1].endswith("(bluetooth)")
        sender = send(alice, "--to", "h2", make_file(alice.home / "file", 1000))
        assert sender.wait() == 0
        assert sender.event("route")["interface"] == "cable"
    finally:
        alice.run("ip", "link", "delete", "cable", user="root")
