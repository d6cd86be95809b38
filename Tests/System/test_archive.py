"""`nearsend --archive`, with rsync as the judge."""

import os
import subprocess
from pathlib import Path

import pytest
from lab.disks import mount_disk
from support import make_file, require, require_disks, start_receiver
from support.commands import MIB, await_bytes, read_tree, trust, write_tree


def rsync_differences(source, copy):
    words = ["rsync", "-naHAXci", "--no-owner", "--no-group", f"{source}/", copy]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.fixture
def tree(alice):
    require("rsync", "setfacl")
    root = write_tree(alice.home / "p", {"a": "one", "d/b": "two", "d/open": "three", "z": "four"})
    (root / "d/again").hardlink_to(root / "a")
    (root / "third").hardlink_to(root / "a")
    os.setxattr(root / "d/b", "user.note", b"\0binary")
    os.setxattr(root / "d", "user.note", b"")
    alice.shell("cd p; setfacl -m u:root:rw,g:root:r z; setfacl -m d:g:root:rx d")
    alice.shell("cd p; chmod 444 d/b; chmod 666 d/open; chmod 3777 d")
    return root


def archive(alice, bob, *words, **how):
    return alice.run("nearsend", "--to", bob.address, "--json", "-a", *words, "p", **how)


def test_an_archive_is_faithful_and_follows_changes_that_leave_the_contents(alice, bob, tree):
    trust(bob, alice)
    start_receiver(bob)
    copy = bob.home / "in/p"
    assert archive(alice, bob).events("notice") == []
    assert rsync_differences(tree, copy) == []

    snapshot = bob.home / "snapshot"
    snapshot.hardlink_to(copy / "d/open")
    for path in ("a", "d/open", "z"):
        os.setxattr(tree / path, "user.later", b"1")
    os.removexattr(tree / "d", "user.note")
    alice.shell("cd p; setfacl -b z d; chmod 750 d; cp -a d/b d/b2; ln -f d/b2 d/b")
    assert rsync_differences(tree, copy) != []
    archive(alice, bob, "--update")
    assert rsync_differences(tree, copy) == []
    assert os.listxattr(snapshot) == []


def test_an_archive_needs_the_consent_of_an_update_and_sets_no_id_bits_on_files(alice, bob, tree):
    (tree / "z").chmod(0o6755)
    start_receiver(bob, "--yes")
    archive(alice, bob, status=4)
    trust(bob, alice)
    archive(alice, bob)
    assert (bob.home / "in/p/z").stat().st_mode & 0o7777 == 0o755


def test_an_ordinary_user_gets_attributes_on_read_only_files(alice, bob, tree):
    start_receiver(bob, "--yes", "--on-conflict=overwrite", user="nobody")
    archive(alice, bob)
    os.setxattr(tree / "d/b", "user.note", b"changed")
    assert archive(alice, bob, "--update").events("notice") == []
    assert rsync_differences(tree, bob.home_of("nobody") / "in/p") == []


def test_acl_entries_go_by_name_and_unknown_ones_get_one_notice(alice, bob, tree):
    (alice.home / "group").write_text("root:x:0:\nstrangers:x:54321:\n")
    alice.shell("setfacl -m g:54321:r p/z p/a; mount --bind group /etc/group")
    trust(bob, alice)
    start_receiver(bob)
    (notice,) = archive(alice, bob).events("notice")
    assert "unknown" in notice["message"] and "'strangers'" in notice["message"]
    assert "54321" not in bob.shell("getfacl -n in/p/z") and "user:0:rw-" in bob.shell("getfacl -n in/p/z")


def test_what_a_killed_receiver_has_staged_does_not_keep_a_folder_in_a_mirror(alice, bob, tree):
    trust(bob, alice)
    start_receiver(bob, "--allow-mirror")
    write_tree(bob.home / "in/p/old", {".nearby-partial/v1-0123-4567/89ab": "unfinished"})
    archive(alice, bob, "--mirror")
    assert not (bob.home / "in/p/old").exists()


def test_a_mirror_clears_its_senders_partials_out_of_the_tree_and_leaves_those_of_others(alice, bob):
    require("setfacl")
    film = make_file(alice.home / "p/team/film", 24 * MIB)
    write_tree(alice.home / "p/team", {"stays": "1"})
    # A folder with a default ACL of its own stages its own files.
    (bob.home / "in/p/team").mkdir(parents=True)
    bob.shell("setfacl -d -m u:root:rwx in/p/team")
    trust(bob, alice)
    receiver = start_receiver(bob, "--allow-mirror")
    sender = alice.start("nearsend", "--to", "bob", "--mirror", "--limit", "8M", "--retry", 0, "p")
    await_bytes(receiver, 2 * MIB)
    receiver.kill()
    assert sender.wait() == 6
    staging = bob.home / "in/p/team/.nearby-partial"
    assert len(list(staging.iterdir())) == 1
    write_tree(staging, {"v1-0123-4567/89ab": "another sender's"})
    film.unlink()
    start_receiver(bob, "--allow-mirror")
    alice.run("nearsend", "--to", "bob", "--mirror", "p")
    assert [path.name for path in staging.iterdir()] == ["v1-0123-4567"]


def test_what_a_disk_cannot_hold_gets_one_notice_of_each_kind(alice, bob, tree):
    require_disks()
    mount_disk(bob, "exfat", bob.home / "in")
    trust(bob, alice)
    start_receiver(bob)
    notices = [notice["message"] for notice in archive(alice, bob).events("notice")]
    for kind in ("hard links", "user.* attributes", "ACLs"):
        assert sum(f"{kind} cannot be kept" in notice for notice in notices) == 1, notices
    assert read_tree(Path(f"/proc/{bob.pid}/root{bob.home}/in/p")) == read_tree(tree)
