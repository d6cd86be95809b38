"""Plain transfers between two hosts, and what the commands say about them."""

import os
import re
from pathlib import Path

import pytest
from support import REPOSITORY, assert_same, make_file, start_receiver
from support.commands import MIB, device_id, only_line, write_tree
from support.trash import in_place, trashed


def test_a_folder_arrives_by_name_and_both_ends_report_it(alice, bob):
    folder = write_tree(alice.home / "notes", {"a": "one", "sub/b": "three"})
    receiver = start_receiver(bob, "--yes", "--once")
    sender = alice.run("nearsend", "--json", "--to", "BOB", "notes/")
    assert receiver.wait() == 0
    assert_same(folder, bob.home / "in/notes", metadata=True)

    ours, theirs = sender.event("offer"), receiver.event("offer")
    assert re.fullmatch(r"\d{6}", ours["code"])
    assert (ours["code"], ours["transfer"]) == (theirs["code"], theirs["transfer"])
    assert ours["peer"] == {"name": "bob", "id": device_id(bob)}
    assert theirs["peer"] == {"name": "alice", "id": device_id(alice)}
    for end, offer in (sender, ours), (receiver, theirs):
        assert (offer["names"], offer["files"], offer["bytes"]) == (["notes"], 2, 8)
        assert (offer["other_names"], offer["intent"], offer["protocol"]) == (0, "save", "nearby")
        files = {event["path"]: (event["status"], event["saved_as"]) for event in end.events("file")}
        assert files == {name: ("saved", name) for name in ("notes/a", "notes/sub/b")}
        done = end.event("done")
        assert (done["files"], done["bytes"], done["reused_bytes"]) == (2, 8, 0)
    assert len(sender.events()) == len(sender.stdout.splitlines())


def test_a_real_tree_arrives_and_is_not_sent_twice(alice, bob):
    tree = Path("/usr/include/linux")
    if not tree.is_dir():
        pytest.skip(f"{tree} does not exist")
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, tree, REPOSITORY / "fixtures")
    assert_same(tree, bob.home / "in/linux")
    assert_same(REPOSITORY / "fixtures", bob.home / "in/fixtures")
    again = alice.run("nearsend", "--json", "--to", bob.address, tree)
    assert {event["status"] for event in again.events("file")} == {"identical"}
    assert again.event("done")["reused_bytes"] == again.event("offer")["bytes"]


def test_two_terminals_on_one_machine(alice):
    file = make_file(alice.home / "f", 1000)
    receiver = start_receiver(alice, "--yes", "--once")
    alice.run("nearsend", "--to", "alice", file)
    assert receiver.wait() == 0
    assert_same(file, alice.home / "in/f")


def test_every_way_to_name_a_peer(alice, bob):
    make_file(alice.home / "f", 10)
    receiver = start_receiver(bob, "--yes", "--name", "Büro", "--port", 7001)
    whole = device_id(bob)
    forms = [
        whole[:8],
        whole.upper(),
        "BU\u0308RO",
        f"{bob.address}:7001",
        f"[{bob.cable.link_local}%eth0]:7001",
    ]
    for form in forms:
        alice.run("nearsend", "--to", form, "f")
        receiver.event("done")
        alice.run("nearpeer", "forget", whole)
    bob.run("nearsend", "--to", "localhost:7001", alice.home / "f")


def test_the_list_shows_receivers_but_not_hidden_ones(lab, alice, bob):
    carol = lab.host("carol")
    start_receiver(bob)
    start_receiver(carol, "--hidden", "--yes")
    (peer,) = alice.run("nearsend", "--list", "--json", "--wait", 2).events("peer")
    assert (peer["name"], peer["id"], peer["trusted"], peer["protocol"]) == (
        "bob",
        device_id(bob),
        False,
        "nearby",
    )
    assert f"{bob.address}:24816" in peer["addresses"]
    alice.run("nearsend", "--to", carol.address, "--text", "found you")


def test_a_pipe_gets_one_plain_line_for_a_transfer_and_quiet_none(alice, bob):
    make_file(alice.home / "f", 1000)
    receiver = bob.start("nearrecv", "--yes", "in")
    receiver.line("Receiving")
    assert alice.run("nearsend", "--quiet", "--to", bob.address, "f").stderr == ""
    receiver.line(r"Received f from alice \([0-9a-f]{8}\).*1\.00 kB.*code \d{3} \d{3}")
    assert receiver.stop() == 143
    assert len(receiver.stdout.splitlines()) == len(receiver.stderr.splitlines()) == 1
    assert "\x1b" not in receiver.stdout + receiver.stderr


def test_awkward_names_arrive_as_they_are_and_are_shown_escaped(alice, bob):
    names = [b"caf\xe9", b"two\nlines", b"\x1b[2J", b"-rf", b"end "]
    for name in names:
        (alice.home / os.fsdecode(name)).write_bytes(name)
    receiver = bob.start("nearrecv", "--yes", "--once", "--verbose", "in", env={"LANG": "C"})
    receiver.line("Receiving")
    sender = alice.run("nearsend", "--json", "--to", bob.address, "--", *names, env={"LANG": "C"})
    assert receiver.wait() == 0
    assert sorted(os.listdir(os.fsencode(bob.home / "in"))) == sorted(names)
    assert "\x1b" not in receiver.stdout + receiver.stderr + sender.stdout + sender.stderr
    assert sender.event("file", path="caf\ufffd")["path_hex"] == b"caf\xe9".hex()


@pytest.mark.parametrize(
    ("policy", "status", "kept", "hint"),
    [
        ("rename", 0, {"a.txt": "old", "a (2).txt": "new"}, "both versions are kept"),
        ("overwrite", 0, {"a.txt": "new"}, "a.txt"),
        ("skip", 5, {"a.txt": "old"}, "a.txt"),
    ],
)
def test_conflict_policies(alice, bob, policy, status, kept, hint):
    write_tree(alice.home, {"a.txt": "new"})
    write_tree(bob.home / "in", {"a.txt": "old"})
    receiver = bob.start("nearrecv", "--yes", "--once", "--on-conflict", policy, "in")
    receiver.line("Receiving")
    sender = alice.run("nearsend", "--to", bob.address, "a.txt", status=status)
    assert receiver.wait() == status
    assert in_place(bob.home / "in") == kept
    assert trashed(bob.home / "in") == ({"a.txt": ["old"]} if policy == "overwrite" else {})
    for end in sender, receiver:
        assert hint in end.stdout + end.stderr


def test_several_recipients_do_not_wait_for_each_other(lab, alice, bob):
    carol, dave = lab.host("carol"), lab.host("dave")
    file = make_file(alice.home / "f", 3 * MIB)
    frozen = start_receiver(bob, "--yes")
    start_receiver(carol, "--yes")
    start_receiver(dave, "--trusted-only")
    frozen.signal(19)
    sender = alice.start("nearsend", "--json", "-t", bob.address, "-t", "carol", "-t", "dave", file)
    assert sender.event("done")["peer"]["name"] == "carol"
    assert sender.event("error", code="declined")["peer"]["name"] == "dave"
    frozen.signal(18)
    assert sender.wait() == 4
    for host in bob, carol:
        assert_same(file, host.home / "in/f")


def test_one_receiver_named_twice_gets_it_once(alice, bob):
    receiver = start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--to", bob.address, "--text", "hello")
    receiver.stop()
    assert len(receiver.events("text")) == 1


def test_sixty_four_senders_at_once(alice, bob):
    files = [make_file(alice.home / f"f{number}", 100_000, seed=number) for number in range(64)]
    start_receiver(bob, "--yes")
    senders = [alice.start("nearsend", "--to", bob.address, file) for file in files]
    assert [sender.wait(120) for sender in senders] == [0] * 64
    for file in files:
        assert_same(file, bob.home / "in" / file.name)


def test_a_device_given_as_the_only_path_is_an_error(alice):
    assert "it is a device" in alice.run("nearsend", "--to", "bob", "/dev/null", status=5).stderr


def test_a_mistyped_name_gets_a_suggestion(alice, bob):
    start_receiver(bob, "--name", "laptop")
    sender = alice.run("nearsend", "--to", "latpop", "--wait", 2, "--text", "hello", status=3)
    assert "did you mean 'laptop'" in only_line(sender)


def test_the_default_folder_and_port(bob):
    write_tree(bob.home, {".config/user-dirs.dirs": 'XDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n'})
    first = bob.start("nearrecv", "--json")
    assert first.event("ready")["port"] == 24816
    assert (bob.home / "Téléchargements/Nearby").is_dir()
    assert bob.start("nearrecv", "--json").event("ready")["port"] != 24816
    assert "24816" in only_line(bob.run("nearrecv", "--port", 24816, status=1))


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("nearsend --to bob missing.txt", 1, "missing.txt"),
        ("nearsend --to nobody --wait 0.3 f", 3, "nobody"),
        ("nearsend --to 127.0.0.1:9 f", 3, "127.0.0.1:9"),
        ("nearsend --too bob f", 2, "did you mean '--to'"),
        ("nearsend f", 2, "--to"),
        ("nearsend --to bob", 2, "nothing to send"),
        ("nearsend --to bob --text hi f", 2, "--text"),
        ("nearsend --to bob --as x f", 2, "--as"),
        ("nearsend --to bob --limit 0 f", 2, "--limit"),
        ("nearsend --to bob --into ../up f", 2, "../up"),
        ("nearsend --to bob --interface nope0 f", 2, "nope0"),
        ("nearrecv no/such/parent", 1, "no/such"),
        ("nearrecv f", 1, "f"),
        ("nearrecv a b", 2, "one DIR"),
        ("nearrecv --from bob", 2, "whole ID"),
        ("nearpeer knwon", 2, "did you mean 'known'"),
        ("nearpeer forget nobody", 3, "nobody"),
    ],
)
def test_a_mistake_gets_one_line_and_its_status(alice, command, status, words):
    make_file(alice.home / "f", 1)
    assert words in only_line(alice.run(*command.split(), status=status))
    assert words in alice.run(*command.split(), "--json", status=status).event("error")["message"]
