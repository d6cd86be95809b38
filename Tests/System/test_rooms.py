"""The recipients of one send pass it on to each other. Each is a host of its own."""

import shutil
import signal
import sys
import time
from pathlib import Path

import pytest
from support import assert_same, make_file, require, start_receiver
from support.commands import MIB, await_bytes, device_id, settings, trust

SCRIPT = Path(__file__).parent / "support/scripted_member.py"


def start_room(lab, count, *options):
    hosts = [lab.host(f"lab-{number}") for number in range(count)]
    return hosts, [start_receiver(host, "--yes", "--no-sync", *options) for host in hosts]


def to(hosts):
    return [f"--to={host.address}" for host in hosts]


def start_liar(host, others):
    require("openssl")
    liar = host.start(
        sys.executable, SCRIPT, "lie", *(f"{each.address}={device_id(each)}" for each in others)
    )
    liar.event("ready")
    return liar


def troubled_room(lab, alice, size, megabits):
    """Returns the seconds that the three sound receivers took."""
    require("nft")
    film = make_file(alice.home / "film", size)
    names = ["one", "slow", "two", "killed", "walled", "half", "three"]
    hosts, liars = {name: lab.host(name) for name in names}, lab.host("liar")
    for host in alice, liars, *hosts.values():
        host.cable.limit_both_ways(f"{megabits // 5 if host.name == 'slow' else megabits}mbit")
    hosts["walled"].firewall(f"ip saddr {alice.address} accept", "tcp flags syn / syn,ack drop")
    (hosts["half"].home / "in").mkdir()
    (hosts["half"].home / "in/film").write_bytes(film.read_bytes()[: size // 2])
    receivers = {
        name: start_receiver(host, "--yes", "--on-conflict", "overwrite") for name, host in hosts.items()
    }
    liar = start_liar(liars, [alice, *hosts.values()])

    # The liar is the first to be sent anything, and so heads the line.
    for receiver in receivers.values():
        receiver.signal(signal.SIGSTOP)
    sender = alice.start("nearsend", "--json", "--relay", "--retry", "0", *to([liars, *hosts.values()]), film)
    liar.event("stepped")
    start = time.monotonic()
    for receiver in receivers.values():
        receiver.signal(signal.SIGCONT)
    liar.event("followed")
    await_bytes(receivers["killed"], size // 3)
    hosts.pop("killed").cable.limit_both_ways("8kbit")
    receivers["killed"].kill()
    for name in "one", "two", "three":
        receivers[name].event("done", timeout=120)
    seconds = time.monotonic() - start
    hosts["slow"].cable.limit_both_ways(f"{megabits}mbit")
    liar.kill()

    tally = sender.event("tally", timeout=120)
    assert (tally["complete"], tally["incomplete"]) == (list(hosts), ["liar", "killed"])
    assert sender.wait() != 0
    for host in hosts.values():
        assert_same(film, host.home / "in/film")
    assert receivers["half"].event("done")["reused_bytes"] > size * 0.4
    return seconds


def test_the_slow_the_dead_the_walled_and_the_lying_are_passed_by(lab, alice):
    troubled_room(lab, alice, 24 * MIB, megabits=50)


def test_a_group_passes_on_a_tree_and_then_its_changes(lab, alice):
    hosts, _ = start_room(lab, 5, "--on-conflict", "overwrite")
    course = make_file(alice.home / "course/video", 6 * MIB).parent
    (course / "text").write_text(make_file(alice.home / "noise", 2 * MIB, 1).read_bytes().hex())
    for number in range(300):
        make_file(course / f"small/{number}", number * 20, seed=number)
    with (course / "sparse").open("wb") as sparse:
        sparse.seek(3 * MIB)
        sparse.write(b"end")
    (course / "link").symlink_to("text")
    alice.cable.limit("30mbit")

    alice.run("nearsend", "--to", "lab-*", "--yes", "--wait", "3", "--protocol", "nearby", course)
    for host in hosts:
        assert_same(course, host.home / "in/course")
    # A copy is 9 MiB, compressed.
    assert alice.cable.bytes_sent < 36 * MIB

    shutil.rmtree(hosts[0].home / "in/course/small")
    (hosts[1].home / "in/course/video").unlink()
    (course / "video").write_bytes(
        make_file(alice.home / "new", MIB, 2).read_bytes() + (course / "video").read_bytes()
    )
    original = shutil.copytree(course, alice.home / "original", symlinks=True)
    alice.run("nearsend", "--relay", "--update", *to(hosts), course)
    for host in hosts:
        assert_same(original, host.home / "in/course")


def test_a_member_whose_link_to_the_sender_breaks_comes_back(lab, alice):
    hosts, receivers = start_room(lab, 3)
    film = make_file(alice.home / "film", 12 * MIB)
    alice.cable.limit("8mbit")
    sender = alice.start("nearsend", "--relay", *to(hosts), film)
    await_bytes(receivers[1], MIB)
    receivers[1].kill()
    start_receiver(hosts[1], "--yes")
    alice.cable.limit("1gbit")
    assert sender.wait(60) == 0
    for host in hosts:
        assert_same(film, host.home / "in/film")


def test_cancelling_the_send_stops_every_member_with_the_reason(lab, alice):
    hosts, receivers = start_room(lab, 3, "--once")
    alice.cable.limit("8mbit")
    sender = alice.start("nearsend", "--relay", *to(hosts), make_file(alice.home / "film", 64 * MIB))
    for receiver in receivers:
        await_bytes(receiver, 1)
    alice.cable.limit("20mbit")
    sender.stop(signal.SIGINT)
    for host, receiver in zip(hosts, receivers, strict=True):
        assert receiver.wait() != 0
        assert not (host.home / "in/film").exists()


@pytest.mark.parametrize(
    "case", ["named one by one", "--no-relay", "config", "receivers' --no-relay", "--trusted-only", "--from"]
)
def test_recipients_do_not_meet(lab, alice, case):
    require("nft")
    hosts = [lab.host(f"lab-{number}") for number in range(2)]
    receive = {
        "receivers' --no-relay": ["--yes", "--no-relay"],
        "--trusted-only": ["--trusted-only"],
        "--from": ["--from", device_id(alice)],
    }
    group = ["--to", "lab-*", "--yes", "--protocol", "nearby"]
    send = {"named one by one": to(hosts), "--no-relay": [*group, "--no-relay"], "config": group}
    if case == "config":
        (settings(alice) / "config").write_text("no-relay\n")
    for host in hosts:
        trust(host, alice)
        start_receiver(host, *receive.get(case, ["--yes"]))
        host.firewall("tcp dport 24816 counter", hook="output")
    film = make_file(alice.home / "film", 2 * MIB)
    alice.cable.limit("100mbit")
    alice.run(
        "nearsend", *send.get(case, ["--relay", *to(hosts)]), *(["--wait", "2"] if case in send else []), film
    )
    for host in hosts:
        assert_same(film, host.home / "in/film")
        assert "counter packets 0 " in host.shell("nft list ruleset")


def test_a_device_that_the_sender_has_not_named_gets_nothing_though_it_knows_the_room(lab, alice, bob):
    (host,), (receiver,) = start_room(lab, 1)
    liar = start_liar(bob, [alice, host])
    alice.cable.limit("4mbit")
    alice.start("nearsend", "--relay", *to([host, bob]), make_file(alice.home / "film", 64 * MIB))
    room = liar.event("joined")["room"]
    await_bytes(receiver, 1)
    asker = bob.run(sys.executable, SCRIPT, "ask", host.address, room, status=1)
    assert "it has nothing to pass on" in asker.stderr
    assert len(receiver.events("offer")) == 1


def test_a_file_that_changes_under_a_move_reaches_all_as_it_ends(lab, alice):
    hosts = [lab.host(f"lab-{number}") for number in range(3)]
    receivers = [start_receiver(host, "--yes") for host in hosts]
    film = make_file(alice.home / "course/film", 24 * MIB)
    make_file(alice.home / "course/notes", MIB, 1)
    alice.cable.limit("4mbit")
    sender = alice.start("nearsend", "--relay", "--remove-source", *to(hosts), film.parent)
    await_bytes(receivers[0], 1)
    sender.signal(signal.SIGSTOP)
    make_file(film, 3 * MIB, 2)
    expected = shutil.copytree(film.parent, alice.home / "expected")
    alice.cable.limit("1gbit")
    sender.signal(signal.SIGCONT)
    assert sender.wait(60) == 0
    for host in hosts:
        assert_same(expected, host.home / "in/course")
    assert not (alice.home / "course/notes").exists()
