"""Mirrors to folders that are short of room, fold names, or are busy."""

import os
import signal

import pytest
from lab.disks import KINDS, mount_disk
from support import assert_same, make_file, require, require_disks
from support.commands import MIB, await_bytes, read_tree, trust, write_tree
from support.mirrors import mirror, start_mirror_receiver
from support.trash import in_place, trashed


def inbox_on(host, kind):
    require(*KINDS[kind][0])
    require_disks()
    return mount_disk(host, kind, host.home / "in")


def test_a_rename_that_changes_only_letter_case_follows_to_exfat(alice, bob):
    inbox = inbox_on(bob, "exfat")
    tree = write_tree(alice.home / "p", {"Album/a": "a", "Album/b": "b", "Note": "n", "old": "o"})
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    alice.shell("mv p/Album p/album; mv p/Note p/note; rm p/old")
    for _ in "to follow", "to find nothing left":
        mirror(alice, bob)
        assert in_place(inbox / "p") == read_tree(tree)
    assert {name.lower() for name in trashed(inbox)} == {"p/note", "p/old"}


def test_an_rclone_mount_takes_files_and_changes(alice, bob):
    inbox = inbox_on(bob, "rclone")
    tree = write_tree(alice.home / "p", {"a": "one", "d/b": "bee", "keep": "k", "old": "o"})
    make_file(tree / "d/large", 3 * MIB)
    start_mirror_receiver(bob, alice)
    alice.run("nearsend", "--to", bob.address, "p")
    assert_same(tree, inbox / "p")
    alice.shell("echo two >p/a; rm p/old")
    mirror(alice, bob)
    assert_same(tree, inbox / "p")
    assert trashed(inbox) == {"p/a": ["one"], "p/old": ["o"]}


def test_an_attribute_that_is_too_large_is_named_with_its_file(alice, bob):
    source = alice.mount(alice.home / "p", "1m")
    probe = write_tree(bob.home, {"probe": ""}) / "probe"
    try:
        os.setxattr(write_tree(source, {"a": ""}) / "a", "user.large", b"x" * 10_000)
    except OSError:
        pytest.skip("this kernel's tmpfs has no user attributes")
    try:
        os.setxattr(probe, "user.large", b"x" * 10_000)
        pytest.skip("this file system takes large attributes")
    except OSError:
        start_mirror_receiver(bob, alice)
    (notice,) = (event["message"] for event in mirror(alice, bob, "--archive").events("notice"))
    assert "'p/a'" in notice and "no room for one of 10.0 kB on a file" in notice


def test_of_two_mirrors_at_once_the_later_is_told_to_send_again(lab, alice, bob):
    carol = lab.host("carol")
    write_tree(alice.home / "p", {"a": "alice's"})
    make_file(alice.home / "p/z", 20 * MIB)
    write_tree(carol.home / "p", {"a": "carol's"})
    trust(bob, carol)
    receiver = start_mirror_receiver(bob, alice)
    first = alice.start("nearsend", "--json", "--to", bob.address, "--mirror", "--limit", "4M", "p")
    receiver.event("file", path="p/a")
    await_bytes(first, 1)
    first.signal(signal.SIGSTOP)
    assert "send it again" in mirror(carol, bob, status=5).event("file", path="p/a")["reason"]
    first.kill()
    receiver.event("notice")
    mirror(carol, bob)
    assert in_place(bob.home / "in/p")["a"] == "carol's"


def test_on_exfat_a_folder_that_another_program_has_locked_still_takes_files(alice, bob):
    inbox = inbox_on(bob, "exfat")
    bob.start("flock", "in", "sh", "-c", "echo locked; exec sleep 60").line("locked")
    start_mirror_receiver(bob, alice)
    alice.run("nearsend", "--to", bob.address, write_tree(alice.home, {"a": "one"}) / "a")
    assert in_place(inbox) == {"a": "one"}
