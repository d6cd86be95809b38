"""`--remove-source` carries what `mv` would, or keeps the source."""

import os

import pytest
from lab.disks import KINDS, mount_disk
from support import require, require_disks, start_receiver
from support.commands import read_tree, write_tree
from support.trash import in_place

TAGS = "user.xdg.tags"


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "p", {"tagged": "1", "plain": "2"})


@pytest.fixture
def stick(bob):
    require(*KINDS["exfat"][0])
    require_disks()
    return mount_disk(bob, "exfat", bob.home / "in")


def move(alice, bob, *options, status=0):
    return alice.run(
        "nearsend", "--json", "--to", bob.address, "--remove-source", *options, "p", status=status
    )


def assert_kept(sender, name):
    sender.event("error", code="source_kept")
    told = [event["message"] for event in sender.events() if "message" in event]
    assert any(name in message for message in told)


def test_attributes_and_hard_links_arrive_with_no_further_consent(alice, bob, tree):
    os.setxattr(tree / "tagged", TAGS, b"red")
    os.setxattr(tree, TAGS, b"blue")
    (tree / "twin").hardlink_to(tree / "plain")
    start_receiver(bob, "--yes")
    move(alice, bob)
    copy = bob.home / "in/p"
    assert (os.getxattr(copy / "tagged", TAGS), os.getxattr(copy, TAGS)) == (b"red", b"blue")
    assert (copy / "twin").samefile(copy / "plain") and not tree.exists()


def test_a_copy_that_was_there_already_gets_the_attributes_or_the_source_stays(alice, bob, tree):
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "p")
    os.setxattr(tree / "tagged", TAGS, b"red")
    sender = move(alice, bob, status=None)
    holder = bob.home / "in/p" if sender.status == 0 else tree
    assert os.getxattr(holder / "tagged", TAGS) == b"red"


def test_a_source_stays_whose_attributes_the_disk_cannot_hold(alice, bob, tree, stick):
    os.setxattr(tree / "tagged", TAGS, b"red")
    start_receiver(bob, "--yes")
    for _ in "saved", "found identical":
        assert_kept(move(alice, bob, status=1), "tagged")
        assert read_tree(tree) == {"tagged": "1"}
    move(alice, bob, "--force")
    assert not tree.exists() and in_place(stick) == {"p/tagged": "1", "p/plain": "2"}


def test_so_does_such_a_folder(alice, bob, tree, stick):
    os.setxattr(tree, TAGS, b"red")
    start_receiver(bob, "--yes")
    assert_kept(move(alice, bob, status=1), "p")
    assert os.getxattr(tree, TAGS) == b"red"


def test_a_source_stays_whose_copy_would_lack_its_acl(alice, bob, tree):
    require("setfacl")
    alice.shell("setfacl -m u:root:r p/tagged")
    start_receiver(bob, "--yes")
    assert_kept(move(alice, bob, status=1), "tagged")
    assert read_tree(tree) == {"tagged": "1"}
    move(alice, bob, "--force")
    assert not tree.exists()


def test_a_source_stays_that_is_tagged_while_it_is_offered(alice, bob, tree):
    receiver = start_receiver(bob, "--ask", "--no-notify")
    sender = alice.start("nearsend", "--json", "--to", bob.address, "--remove-source", "p")
    number = receiver.event("offer")["number"]
    os.setxattr(tree / "tagged", TAGS, b"red")
    bob.run("nearpeer", "accept", number)
    holder = bob.home / "in/p" if sender.wait() == 0 else tree
    assert os.getxattr(holder / "tagged", TAGS) == b"red"
