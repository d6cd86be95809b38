"""Status 0 only when the copy is right: after mapped writes, with names that collide, and in a check."""

import mmap
import os

import pytest
from lab.disks import KINDS, mount_disk
from support import require, require_disks
from support.commands import let_the_clock_tick, write_tree
from support.mirrors import mirror, start_mirror_receiver
from support.trash import in_place, trashed


@pytest.mark.parametrize("end", ["sender", "receiver"])
@pytest.mark.parametrize("stays_mapped", [False, True], ids=["closed", "still mapped"])
def test_a_second_write_to_a_mapped_page_is_noticed(alice, bob, end, stays_mapped):
    """Only the first write to a page moves the file's times."""
    source, copy = write_tree(alice.home, {"p/db": "1111"}) / "p/db", bob.home / "in/p/db"
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    with (source if end == "sender" else copy).open("r+b") as file:
        page = mmap.mmap(file.fileno(), 0)
    with page:
        page[:] = b"1111"
        for _ in "to settle its times", "to stamp it":
            let_the_clock_tick()
            mirror(alice, bob)
        page[:] = b"2222"
        if not stays_mapped:
            page.close()
        mirror(alice, bob)
    if end == "sender":
        assert copy.read_text() == "2222"
    else:
        assert copy.read_text() == "1111" and trashed(bob.home / "in") == {"p/db": ["2222"]}


@pytest.mark.parametrize("names", [("foo", "FOO"), ("foo/a", "FOO/b")], ids=["files", "folders"])
def test_names_that_exfat_takes_for_one_fail_each_mirror(alice, bob, names):
    require(*KINDS["exfat"][0])
    require_disks()
    inbox = mount_disk(bob, "exfat", bob.home / "in")
    write_tree(alice.home / "p", {name: name for name in names})
    start_mirror_receiver(bob, alice)
    copies = []
    for _ in range(3):
        failed = [file["path"] for file in mirror(alice, bob, status=5).events("file") if file.get("reason")]
        assert any(path.lower().startswith("p/foo") for path in failed)
        copies.append(in_place(inbox))
    assert copies[0] and copies == [copies[0]] * 3 and trashed(inbox) == {}


@pytest.mark.parametrize("end", ["sender", "receiver"])
@pytest.mark.parametrize(
    ("change", "name"),
    [
        ("acl", "p/d/a"),
        ("acl", "p/d"),
        ("default acl", "p/d"),
        ("attribute", "p/d/a"),
        ("attribute", "p/d"),
        ("mode", "p/d/a"),
        ("mode", "p/d"),
        ("hard link", "p/twin"),
    ],
)
def test_a_check_names_all_that_the_mirror_would_change(alice, bob, end, change, name):
    require("setfacl")
    write_tree(alice.home / "p", {"d/a": "1"})
    # The sender makes a hard link of a copy, or the receiver a copy of a hard link.
    alice.shell(f"cp -p {'--link' * (end == 'receiver')} p/d/a p/twin")
    start_mirror_receiver(bob, alice)
    mirror(alice, bob, "--archive")
    mirror(alice, bob, "--archive", "--check")

    path = (alice.home if end == "sender" else bob.home / "in") / name
    scripts = {
        "acl": f"setfacl -m u:root:r {path}",
        "default acl": f"setfacl -m d:u:root:r {path}",
        "mode": f"chmod 700 {path}",
        "hard link": f"cd {path.parent}; touch -r . ~/was; cp -p {'--link' * (end == 'sender')} d/a new;"
        "mv new twin; touch -r ~/was .",
    }
    os.setxattr(path, "user.tag", b"red") if change == "attribute" else alice.shell(scripts[change])
    for _ in "a check", "changes nothing":
        files = mirror(alice, bob, "--archive", "--check", status=5).events("file")
        assert name in [file["path"] for file in files if file["status"] == "different"]
    mirror(alice, bob, "--archive")
    mirror(alice, bob, "--archive", "--check")
