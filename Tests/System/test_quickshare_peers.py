"""Both directions against pyquickshare, which others wrote, and between our own two ends."""

import pytest
from lab import PATIENCE
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes, peak_memory, write_tree
from support.quickshare import start_pyquickshare

SEND = "nearsend", "--json", "--protocol", "quickshare", "--wait", int(PATIENCE)


def test_sending_to_pyquickshare(alice, bob):
    peer = start_pyquickshare(bob, "receive")
    files = [make_file(alice.home / name, size) for name, size in [("é 1.jpg", 50_000_000), ("2.txt", 10)]]
    sender = alice.run(*SEND, "--to", "pyquickshare", *files, timeout=4 * PATIENCE)
    assert peer.event("offer")["pin"] == sender.event("offer", protocol="quickshare")["code"]
    peer.event("done")
    for file in files:
        assert_same(file, bob.home / "downloads" / file.name)
    alice.run(*SEND, "--to", "pyquickshare", "--text", "grüß dich")
    assert peer.event("done")["texts"] == ["grüß dich"]


@pytest.mark.parametrize("size", [0, 50_000_000])
def test_receiving_from_pyquickshare(alice, bob, size):
    receiver = start_receiver(alice, "--quickshare", "--yes", "--once")
    file = make_file(bob.home / "é.bin", size)
    peer = start_pyquickshare(bob, "send", file)
    assert receiver.wait(4 * PATIENCE) == 0
    assert peer.event("offer")["pin"] == receiver.event("offer", protocol="quickshare")["code"]
    assert_same(file, alice.home / "in" / file.name)


def test_our_two_ends_carry_a_folder_and_keep_its_history(alice, bob):
    receiver = start_receiver(bob, "--quickshare", "--yes")
    tree = write_tree(alice.home / "trip", {"a/é.txt": "x", "a/b/..c": "y"})
    make_file(tree / "big", 5 * MIB + 1)
    sender = alice.run(*SEND, "--to", "bob", "--into", "from/alice", tree)
    assert_same(tree, bob.home / "in/from/alice/trip")
    assert sender.event("offer")["code"] == receiver.event("offer")["code"]
    receiver.event("done")
    assert alice.run("nearpeer", "history", "--json").event("history")["protocol"] == "quickshare"
    assert not alice.run("nearpeer", "known", "--json").events("peer")


def test_memory_does_not_grow_with_a_file(alice, bob):
    receiver = start_receiver(bob, "--quickshare", "--yes", "--no-sync")
    alice.shell("truncate -s 256M large")
    alice.run("time", "--format=%M", "--output=peak", *SEND, "--to", bob.address, "large")
    assert (bob.home / "in/large").stat().st_size == 256 * MIB
    assert int((alice.home / "peak").read_text()) * 1024 < 64 * MIB
    assert peak_memory(receiver) < 64 * MIB


def test_a_receiver_that_dies_or_cannot_save_everything_is_no_success(alice, bob):
    receiver = start_receiver(bob, "--quickshare", "--yes", "--on-conflict", "skip")
    write_tree(bob.home / "in", {"taken": "theirs"})
    write_tree(alice.home, {"taken": "ours!!", "new": "x"})
    sender = alice.run(*SEND, "--to", bob.address, "new", "taken", status=1)
    assert "could not save all of it" in sender.event("error")["message"]
    assert not sender.events("file")

    sender = alice.start(*SEND, "--to", bob.address, "--limit", "1M", make_file(alice.home / "big", 99 * MIB))
    await_bytes(sender, 1)
    receiver.kill()
    assert sender.wait() == 6
