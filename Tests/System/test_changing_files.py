"""A file that changes while it is sent."""

import os

import pytest
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes, trust


def start_slowly(alice, *words):
    """Starts to send `p`, and returns once its first file is under way."""
    sender = alice.start("nearsend", "--json", "--limit=4M", "--compress=off", *words, "p")
    await_bytes(sender, 1)
    return sender


@pytest.fixture
def tree(alice):
    root = alice.home / "p"
    make_file(root / "a", 4 * MIB)
    (root / "b").write_text("old")
    return root


def change(tree):
    with (tree / "a").open("r+b") as file:
        file.write(b"start")
        file.seek(0, os.SEEK_END)
        file.write(b"end")
    (tree / "new").write_text("saved by renaming")
    (tree / "new").rename(tree / "b")


@pytest.mark.parametrize("words", [[], ["--update"], ["--mirror", "--archive"]])
def test_it_is_tried_again(alice, bob, tree, words):
    trust(bob, alice)
    if words:
        make_file(bob.home / "in/p/a", 4 * MIB, seed=1)
        os.utime(bob.home / "in/p/a", (1000, 1000))
    receiver = start_receiver(bob, "--once", "--allow-mirror")
    sender = start_slowly(alice, "--to", bob.address, *words)
    change(tree)
    assert (sender.wait(), receiver.wait()) == (0, 0)
    for name in "ab":
        assert_same(tree / name, bob.home / "in/p" / name, metadata=True)
    assert sender.event("done")["bytes"] == receiver.event("done")["bytes"] == 4 * MIB + 3 + 17


def test_each_recipient_gets_the_new_version_before_the_source_goes(lab, alice, bob, tree):
    carol = lab.host("carol")
    for host in (bob, carol):
        start_receiver(host, "--yes")
    sender = start_slowly(alice, "--to", bob.address, "--to", carol.address, "--limit=8M", "--remove-source")
    change(tree)
    assert sender.wait() == 0 and not tree.exists()
    for host in (bob, carol):
        assert (host.home / "in/p/a").read_bytes()[:5] == b"start"
        assert (host.home / "in/p/b").read_text() == "saved by renaming"


@pytest.mark.parametrize(("limit", "size"), [(["--max-size=5MiB"], 2 * MIB), ([], 65 * MIB)])
def test_it_may_not_outgrow_what_was_agreed(alice, bob, tree, limit, size):
    start_receiver(bob, "--yes", *limit)
    sender = start_slowly(alice, "--to", bob.address)
    os.truncate(tree / "b", size)
    assert sender.wait() == 5
    assert "grew past" in sender.event("file", path="p/b")["reason"]
    assert os.listdir(bob.home / "in/p") == ["a"]


def test_one_that_never_rests_fails_alone(alice, bob, tree):
    start_receiver(bob, "--yes")
    make_file(tree / "a", MIB)
    alice.start("sh", "-c", "while :; do echo more >>p/a; sleep 0.01; done")
    sender = start_slowly(alice, "--to", bob.address, "--limit=4M")
    assert sender.wait() == 5
    assert "kept changing" in sender.event("file", path="p/a")["reason"]
    assert os.listdir(bob.home / "in/p") == ["b"]
