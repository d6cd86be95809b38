"""Who may carry on a transfer, and what waiting for a sender costs."""

import os
import signal
from pathlib import Path

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes


@pytest.fixture
def film(alice):
    return make_file(alice.home / "film", 24 * MIB)


def send_slowly(alice, to, *options):
    return alice.start("nearsend", "--json", "--to", to, "--limit", "8M", *options, "film")


def threads(process):
    return len(list(Path(f"/proc/{process.pid}/task").iterdir()))


def test_only_a_receiver_of_the_same_folder_carries_on(alice, bob, film):
    first = start_receiver(bob, "--yes")
    other = bob.start("nearrecv", "--json", "--yes", "--once", "--name=bob", "other")
    other.event("ready")
    sender = send_slowly(alice, bob.address, "--retry", "2m")
    await_bytes(first, 4 * MIB)
    first.kill()
    sender.event("notice", where=lambda notice: "another folder" in notice["message"])
    start_receiver(bob, "--yes", "--name=bob", "--port", 7001)
    assert sender.wait() == 0
    assert sender.event("done")["reused_bytes"] >= 4 * MIB
    assert_same(film, bob.home / "in/film")
    assert other.events("offer") == [] and other.status is None
    assert list((bob.home / "other").iterdir()) == []


def test_with_only_another_folder_there_the_link_stays_lost(alice, bob, film):
    first = start_receiver(bob, "--yes")
    sender = send_slowly(alice, "bob", "--retry", 3)
    await_bytes(first, 4 * MIB)
    first.kill()
    bob.start("nearrecv", "--yes", "--name=bob", "other")
    assert sender.wait() == 6
    assert list((bob.home / "other").iterdir()) == []


@pytest.mark.parametrize("visibility", [[], ["--hidden"]])
def test_a_sender_with_retry_outlasts_a_restart(alice, bob, film, visibility):
    receiver = start_receiver(bob, "--yes", *visibility)
    sender = send_slowly(alice, bob.address, "--retry", "5m")
    await_bytes(receiver, 4 * MIB)
    assert receiver.stop(signal.SIGTERM) == 143
    start_receiver(bob, "--yes", *visibility)
    assert sender.wait() == 0
    assert sender.event("done")["reused_bytes"] > 0
    assert_same(film, bob.home / "in/film")


def test_ctrl_c_on_the_receiver_stops_even_a_sender_with_retry(alice, bob, film):
    receiver = start_receiver(bob, "--yes")
    sender = send_slowly(alice, "bob", "--retry", "5m")
    await_bytes(receiver, 4 * MIB)
    receiver.stop(signal.SIGINT)
    assert sender.wait() == 1
    sender.event("error", code="cancelled_by_peer")


def test_senders_that_never_return_keep_nobody_out(alice, bob, film):
    receiver = start_receiver(bob, "--yes", "--no-sync")
    alice.run("nearsend", "--to", bob.address, "--text", "first")
    idle = threads(receiver)
    for batch in range(17):
        senders = [
            send_slowly(alice, bob.address, "--retry", "forever", "--limit", "1k", "--into", f"{batch}-{n}")
            for n in range(32)
        ]
        for sender in senders:
            sender.event("progress")
            sender.kill()
    wait_until(lambda: len(receiver.events("notice")) >= 17 * 32, "every link to be missed")
    alice.run("nearsend", "--to", bob.address, film)
    assert_same(film, bob.home / "in/film")
    wait_until(lambda: threads(receiver) <= idle + 4, "the transfers' threads to end")


def test_a_stopped_transfer_promises_a_resume_only_where_there_is_one(alice, bob, film):
    receiver = bob.start("sh", "-c", "exec nearrecv --json --yes --stdout >/dev/null")
    receiver.event("ready")
    sender = send_slowly(alice, "bob")
    await_bytes(receiver, MIB)
    sender.stop(signal.SIGINT)
    assert "resume" not in sender.event("error")["message"]
    receiver.wait()

    receiver = start_receiver(bob, "--yes", "--localsend")
    for protocol, resumes in ("localsend", False), ("nearby", True):
        sender = send_slowly(alice, bob.address, "--protocol", protocol)
        await_bytes(sender, MIB)
        sender.stop(signal.SIGINT)
        assert ("resumes" in sender.event("error")["message"]) == resumes


def test_a_broken_move_keeps_its_folders_until_they_have_their_times(alice, bob):
    folder = alice.home / "d"
    (folder / "empty").mkdir(parents=True)
    os.utime(folder / "empty", (0, 1_000_000_000))
    make_file(alice.home / "film", 24 * MIB)
    receiver = start_receiver(bob, "--yes")
    sender = send_slowly(alice, "bob", "--remove-source", "d")
    await_bytes(receiver, 8 * MIB)
    receiver.stop(signal.SIGINT)
    assert sender.wait() == 1
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--remove-source", "d", "film")
    assert not folder.exists()
    assert (bob.home / "in/d/empty").stat().st_mtime == 1_000_000_000
    assert sorted(path.name for path in (bob.home / "in").iterdir()) == ["d", "film"]
