"""`nearpeer trust --dir` and `--allow-mirror`: one receiver for a backup and for everyday drops."""

import os

from support import start_receiver
from support.commands import device_id, only_line, read_tree, settings, write_tree
from support.control import await_watch
from support.mirrors import mirror


def start_without_a_folder(host, *options):
    (settings(host) / "config").write_text("dir = ~/in\n")
    receiver = host.start("nearrecv", "--json", *options)
    receiver.event("ready")
    return receiver


def test_a_device_mirrors_in_its_own_folder_and_others_drop_into_the_common_one(lab, alice, bob):
    carol, own = lab.host("carol"), os.fsdecode(b"100% caf\xe9\n")
    for host in alice, carol:
        write_tree(host.home / "p", {"a": host.name})
    start_without_a_folder(bob, "--by-sender")
    bob.run("nearpeer", "trust", device_id(carol))
    bob.run("nearpeer", "trust", device_id(alice), "--dir", own)
    assert "nearpeer trust" in mirror(alice, bob, status=4).event("error")["message"]
    bob.run("nearpeer", "trust", device_id(alice), "--allow-mirror")
    bob.run("nearpeer", "trust", device_id(alice))
    mirror(alice, bob)
    mirror(carol, bob, status=4)
    carol.run("nearsend", "--to", bob.address, "p")
    assert read_tree(bob.home / own / "p") == {"a": "alice"}
    assert list(read_tree(bob.home / "in").values()) == ["carol"]
    write_tree(alice.home / "p", {"a": "a later one"})
    mirror(alice, bob)
    alice.run("nearpeer", "restore", "--from", bob.address, "p/a", "--dir", "back")
    assert read_tree(alice.home / "back") == {"a": "alice"}
    known = bob.run("nearpeer", "known", "--json").events("peer")
    assert [each.get("allow_mirror") for each in known if each["name"] == "alice"] == [True]

    bob.run("nearpeer", "trust", device_id(alice), "--dir", "elsewhere")
    mirror(alice, bob, status=4)


def test_a_folder_on_the_command_line_wins_and_carries_no_right_to_mirror(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    bob.run("nearpeer", "trust", device_id(alice), "--dir", "own", "--allow-mirror")
    start_receiver(bob)
    mirror(alice, bob, status=4)
    alice.run("nearsend", "--to", bob.address, "p")
    assert (read_tree(bob.home / "in"), read_tree(bob.home / "own")) == ({"p/a": "1"}, {})


def test_a_running_watch_follows_its_right_to_another_folder(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    bob.run("nearpeer", "trust", device_id(alice), "--dir", "old", "--allow-mirror")
    receiver = start_without_a_folder(bob)
    alice.start("nearsend", "--to", bob.address, "--mirror", "--watch", "p")
    await_watch(alice, "current")
    bob.run("nearpeer", "trust", device_id(alice), "--dir", "new", "--allow-mirror")
    write_tree(alice.home / "p", {"b": "2"})
    while read_tree(bob.home / "new/p") != {"a": "1", "b": "2"}:
        receiver.event("done")
    assert read_tree(bob.home / "old/p") == {"a": "1"}


def test_what_cannot_be_a_devices_own_folder_changes_nothing(lab, alice, bob):
    anna, carol = device_id(alice), device_id(lab.host("carol"))
    bob.run("nearpeer", "trust", carol, "--dir", "taken")
    (bob.home / "link").symlink_to("taken")
    assert "--dir" in only_line(bob.run("nearpeer", "trust", anna, "--allow-mirror", status=2))
    for folder in "taken", "link/below", ".":
        assert carol[:8] in only_line(bob.run("nearpeer", "trust", anna, "--dir", folder, status=2))
    bob.run("nearpeer", "trust", anna, "--dir", "no/such", status=1)
    assert [each["id"] for each in bob.run("nearpeer", "known", "--json").events("peer")] == [carol]
    assert list((bob.home / "taken").iterdir()) == []
