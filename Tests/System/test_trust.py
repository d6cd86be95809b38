"""Consent, trust and remembered keys."""

import stat

import pytest
from support import make_file, start_receiver
from support.commands import device_id, only_line, read_tree, settings, trust, write_tree


@pytest.mark.parametrize("redirection", ["</dev/null", "<&-"])
def test_with_no_terminal_a_stranger_is_declined(alice, bob, redirection):
    make_file(alice.home / "f", 10)
    receiver = bob.start("sh", "-c", f"exec nearrecv --once in {redirection}")
    receiver.line("Receiving")
    sender = alice.run("nearsend", "--quiet", "--to", "bob", "f", status=4)
    assert "bob" in only_line(sender)
    receiver.line("Declined.*--yes")
    assert receiver.status is None
    assert list((bob.home / "in").iterdir()) == []


def test_trust_and_forget_reach_a_running_receiver(alice, bob):
    start_receiver(bob, "--trusted-only")
    send = ("nearsend", "--to", bob.address, "--text", "hello")
    alice.run(*send, status=4)
    trust(bob, alice)
    alice.run(*send)
    bob.run("nearpeer", "forget", "alice")
    alice.run(*send, status=4)


def test_a_stranger_with_a_trusted_name_stays_a_stranger(lab, alice, bob):
    trust(bob, alice)
    start_receiver(bob)
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    lab.host("carol").run("nearsend", "--name", "alice", "--to", "bob", "--text", "hello", status=4)


def test_from_accepts_one_sender_and_stores_nothing(lab, alice, bob):
    carol = lab.host("carol")
    trust(bob, carol)
    start_receiver(bob, "--from", device_id(alice))
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    carol.run("nearsend", "--to", "bob", "--text", "hello", status=4)
    assert [peer["id"] for peer in bob.run("nearpeer", "known", "--json").events()] == [device_id(carol)]


def test_a_remembered_receiver_is_not_a_trusted_sender(alice, bob):
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    peer = alice.run("nearpeer", "known", "--json").event("peer")
    assert (peer["name"], peer["trusted"]) == ("bob", False)
    start_receiver(alice)
    bob.run("nearsend", "--to", "alice", "--text", "hello", status=4)


def test_a_changed_key_stops_the_sender_until_it_is_forgotten(alice, bob):
    send = ("nearsend", "--to", "bob", "--wait", 2, "--text", "secret")
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run(*send)
    receiver.wait()
    old = device_id(bob)
    assert bob.run("nearpeer", "id", "--renew").stdout.strip() == device_id(bob) != old
    receiver = start_receiver(bob, "--yes")
    assert "nearpeer forget bob" in only_line(alice.run(*send, status=7))
    assert receiver.events("offer") == []
    alice.run("nearpeer", "forget", "bob")
    alice.run(*send)


def test_two_of_one_name_are_ambiguous_until_one_is_remembered(lab, alice, bob):
    real, twin = start_receiver(bob, "--yes"), start_receiver(lab.host("carol"), "--yes", "--name", "Bob")
    refusal = alice.run("nearsend", "--to", "bob", "--text", "1", status=3)
    assert device_id(bob)[:8] in only_line(refusal)
    alice.run("nearsend", "--to", device_id(bob), "--text", "2")
    alice.run("nearsend", "--to", "bob", "--text", "3")
    real.event("text", text="3")
    assert twin.events("offer") == []


def test_another_key_at_the_last_address_is_ignored(lab, alice, bob):
    carol = lab.host("carol")
    real = start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "1")
    old = bob.address
    bob.cable.set_address(old.rsplit(".", 1)[0] + ".99")
    carol.cable.set_address(old)
    alice.shell("ip neighbour flush all")
    other = start_receiver(carol, "--yes", "--name", "bob")
    alice.run("nearsend", "--to", "bob", "--text", "2")
    real.event("text", text="2")
    assert other.events("offer") == []


def test_a_known_peer_is_reached_without_discovery_and_the_store_is_left_alone(alice, bob):
    start_receiver(bob, "--yes", "--hidden")
    alice.run("nearsend", "--to", bob.address, "--text", "1")
    before = (settings(alice) / "known-devices").stat()
    alice.run("nearsend", "--to", "bob", "--text", "2")
    after = (settings(alice) / "known-devices").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_what_needs_a_person_fails_without_a_terminal(alice, bob):
    receiver = start_receiver(bob, "--yes")
    alice.run("nearsend", "--verify", "--to", "bob", "--text", "secret", status=2)
    assert device_id(bob) in only_line(alice.run("nearpeer", "trust", "bob", status=2))
    assert receiver.events("text") == alice.run("nearpeer", "known", "--json").events() == []


def test_a_strangers_update_is_declined_in_spite_of_yes(alice, bob):
    write_tree(alice.home, {"f": "new"})
    write_tree(bob.home / "in", {"f": "old"})
    start_receiver(bob, "--yes")
    assert "--update" in alice.run("nearsend", "--to", "bob", "--update", "f", status=4).stderr
    assert read_tree(bob.home / "in") == {"f": "old"}


def test_concurrent_changes_are_all_kept_and_private(alice):
    ids = {f"{number:064x}" for number in range(16)}
    assert {process.wait() for process in [alice.start("nearpeer", "trust", id) for id in ids]} == {0}
    assert {peer["id"] for peer in alice.run("nearpeer", "known", "--json").events()} == ids
    device_id(alice)
    for path in [settings(alice), *settings(alice).iterdir()]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.parametrize("name", ["known-devices", "identity"])
@pytest.mark.parametrize("contents", [b"", b"\0\0\0garbage"])
def test_a_damaged_file_is_named_and_kept(alice, name, contents):
    file = settings(alice) / name
    file.write_bytes(contents)
    for command in ["nearsend", "--to", "bob", "--text", "x"], ["nearrecv", "in"]:
        assert str(file) in only_line(alice.run(*command, status=1))
    assert file.read_bytes() == contents


def test_ping_needs_no_consent_and_does_not_end_once(alice, bob):
    receiver = start_receiver(bob, "--once")
    ping = alice.run("nearpeer", "ping", "bob", "--json", "--count", 3)
    times = [event["seconds"] for event in ping.events("ping")]
    assert len(times) == 3
    assert min(times) <= ping.event("average")["seconds"] <= max(times)
    assert receiver.status is None
    assert receiver.events("offer") == []
