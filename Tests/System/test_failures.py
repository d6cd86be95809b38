"""Kills, signals, lost links and disks that refuse."""

import os
import resource
import shutil
import signal
import subprocess

import pytest
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes, only_line, peak_memory, read_tree, write_tree

SIZE = 48 * MIB


@pytest.fixture
def film(alice):
    return make_file(alice.home / "film", SIZE)


def send_slowly(alice, *options):
    return alice.start("nearsend", "--json", "--to", "bob", "--limit", "16M", *options, "film")


@pytest.mark.parametrize("victim", ["sender", "receiver"])
def test_after_a_kill_at_half_only_the_rest_is_sent(alice, bob, film, victim):
    receiver = start_receiver(bob, "--yes")
    sender = send_slowly(alice, "--retry", 0)
    done = await_bytes(receiver, SIZE // 2)
    if victim == "sender":
        sender.kill()
    else:
        receiver.kill()
        assert sender.wait() == 6
        start_receiver(bob, "--yes")
    assert not (bob.home / "in/film").exists()
    before = alice.cable.bytes_sent
    alice.run("nearsend", "--to", "bob", film)
    assert alice.cable.bytes_sent - before <= SIZE - done + 8 * MIB
    assert_same(film, bob.home / "in/film")
    assert [path.name for path in (bob.home / "in").iterdir()] == ["film"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("stopped", ["sender", "receiver"])
def test_a_signal_on_one_end_stops_the_other_with_the_reason(alice, bob, film, stopped, number):
    receiver = start_receiver(bob, "--yes", "--once")
    sender = send_slowly(alice)
    await_bytes(receiver, 8 * MIB)
    first, second = (sender, receiver) if stopped == "sender" else (receiver, sender)
    assert first.stop(number) == 128 + number
    assert second.wait() == 1
    assert first.event("error")["code"] == "cancelled"
    assert "cancelled" in second.event("error", code="cancelled_by_peer")["message"]
    start_receiver(bob, "--yes")
    assert alice.run("nearsend", "--json", "--to", "bob", film).event("done")["reused_bytes"] > 0
    assert_same(film, bob.home / "in/film")


def test_a_restarted_receiver_is_found_and_applies_its_own_rule(alice, bob, film):
    receiver = start_receiver(bob, "--yes")
    sender = send_slowly(alice, "--retry", 10)
    await_bytes(receiver, 4 * MIB)
    receiver.kill()
    receiver = start_receiver(bob, "--yes", "--port", 7001)
    await_bytes(receiver, SIZE // 2)
    receiver.kill()
    start_receiver(bob, "--trusted-only")
    assert sender.wait() == 4


def test_the_transfer_goes_on_at_a_new_address_with_no_new_consent(alice, bob, film):
    sender_id = alice.run("nearpeer", "id").stdout.strip()
    bob.run("nearpeer", "trust", sender_id)
    receiver = start_receiver(bob, "--trusted-only", "--once")
    sender = send_slowly(alice)
    await_bytes(receiver, SIZE // 2)
    bob.run("nearpeer", "forget", sender_id)
    bob.cable.set_address(bob.address.rsplit(".", 1)[0] + ".99")
    assert (sender.wait(60), receiver.wait()) == (0, 0)
    assert_same(film, bob.home / "in/film")
    for end in sender, receiver:
        assert len(end.events("offer")) == 1
        assert all(0 <= event["done_bytes"] <= SIZE for event in end.events("progress"))


def test_a_frozen_receiver_shows_as_a_stall_and_then_as_a_lost_link(alice, bob, film):
    receiver = start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", "bob", "--limit", "16M", "--retry", 1, film)
    await_bytes(receiver, MIB)
    receiver.signal(signal.SIGSTOP)
    sender.line("stalled")
    assert sender.wait() == 6
    assert "same command" in sender.stderr


def test_once_gives_up_when_the_senders_retry_time_is_over(alice, bob, film):
    receiver = start_receiver(bob, "--yes", "--once")
    sender = send_slowly(alice, "--retry", 1)
    await_bytes(receiver, MIB)
    sender.kill()
    assert receiver.wait() == 6


def test_once_lets_a_killed_sender_run_the_same_command_again(alice, bob, film):
    receiver = start_receiver(bob, "--yes", "--once")
    sender = send_slowly(alice)
    await_bytes(receiver, 8 * MIB)
    sender.kill()
    alice.run("nearsend", "--to", "bob", film)
    assert receiver.wait() == 0
    assert_same(film, bob.home / "in/film")


def test_an_offer_that_cannot_fit_is_refused_and_fits_once_room_is_made(alice, bob):
    file = make_file(alice.home / "f", 20 * MIB)
    disk = bob.mount(bob.home / "in", "10m")
    receiver = start_receiver(bob, "--yes")
    assert "no space" in alice.run("nearsend", "--to", "bob", file, status=1).stderr.lower()
    assert "no space" in receiver.event("error")["message"].lower()
    bob.run("mount", "-o", "remount,size=30m", bob.home / "in")
    alice.run("nearsend", "--to", "bob", file)
    assert_same(file, disk / "f")


def test_a_disk_that_fills_midway_is_resumed(alice, bob, film):
    disk = bob.mount(bob.home / "in", "64m")
    receiver = start_receiver(bob, "--yes")
    sender = send_slowly(alice)
    await_bytes(receiver, 8 * MIB)
    bob.run("fallocate", "--length", "24M", "in/filler")
    assert sender.wait() == 1
    for end in sender, receiver:
        assert "no space" in end.event("error")["message"].lower()
    (disk / "filler").unlink()
    assert alice.run("nearsend", "--json", "--to", "bob", film).event("done")["reused_bytes"] >= 8 * MIB
    assert_same(film, disk / "film")


def test_a_read_only_folder_is_named_at_the_start(bob):
    folder = bob.home_of("nobody") / "locked"
    folder.mkdir(mode=0o555)
    assert str(folder) in only_line(bob.run("nearrecv", folder, user="nobody", status=1))


@pytest.mark.parametrize(
    "mishap", [lambda folder: folder.chmod(0o555), shutil.rmtree], ids=["locked", "removed"]
)
def test_a_folder_lost_while_listening_is_named_at_each_offer(alice, bob, mishap):
    make_file(alice.home / "f", 10)
    receiver = start_receiver(bob, "--yes", user="nobody")
    folder = bob.home_of("nobody") / "in"
    mishap(folder)
    for _ in range(2):
        alice.run("nearsend", "--to", "bob", "f", status=1)
        assert str(folder) in receiver.event("error")["message"]


def test_unreadable_files_are_named_and_the_rest_arrive(alice, bob):
    folder = write_tree(alice.home_of("nobody") / "d", {"good": "1", "secret": "2", "closed/x": "3"})
    for name in "secret", "closed":
        (folder / name).chmod(0)
    start_receiver(bob, "--yes")
    sender = alice.run("nearsend", "--quiet", "--to", "bob", folder, user="nobody", status=5)
    assert "d/secret" in sender.stderr
    assert "d/closed" in sender.stderr
    assert read_tree(bob.home / "in") == {"d/good": "1"}


def test_many_large_sparse_files_need_few_descriptors(alice, bob):
    folder = alice.home / "images"
    folder.mkdir()
    for number in range(600):
        with (folder / str(number)).open("wb") as file:
            file.seek(16 * MIB)
            file.write(b"x" * (number % 2))
            file.truncate()
    receiver = start_receiver(bob, "--yes")
    resource.prlimit(receiver.pid, resource.RLIMIT_NOFILE, (100, 100))
    assert alice.run("nearsend", "--json", "--to", bob.address, folder).event("done")["files"] == 600
    for name in "0", "599":
        assert_same(folder / name, bob.home / "in/images" / name)


def test_max_size_declines_a_file_and_stops_a_stream(alice, bob):
    file = make_file(alice.home / "f", 3 * MIB)
    start_receiver(bob, "--yes", "--max-size", "1M")
    assert "1.00 MB" in alice.run("nearsend", "--to", "bob", file, status=4).stderr
    with file.open("rb") as stream:
        alice.run("nearsend", "--to", "bob", "-", stdin=stream, status=1)
    assert list((bob.home / "in").iterdir()) == []


@pytest.mark.parametrize("victim", ["sender", "receiver"])
def test_a_stream_cut_short_fails_on_the_other_end(alice, bob, victim):
    receiver = bob.start("nearrecv", "--yes", "--stdout", "--json")
    receiver.event("ready")
    sender = alice.start("nearsend", "--to", "bob", "-", stdin=subprocess.PIPE)
    sender.write("first line\n")
    receiver.line("first line")
    dead, alive = (sender, receiver) if victim == "sender" else (receiver, sender)
    dead.kill()
    assert alive.wait() == 1


@pytest.mark.parametrize("path", ["-", "zeros"])
def test_memory_does_not_grow_with_size_or_behind_a_paused_receiver(alice, bob, path):
    with (alice.home / "zeros").open("wb") as file:
        for _ in range(256):
            file.write(bytes(MIB))
    read_end, write_end = os.pipe()
    receiver = bob.start("nearrecv", "--yes", "--stdout", "--json", stdout=write_end)
    os.close(write_end)
    receiver.event("ready")
    with open("/dev/zero", "rb") as zeros, open(read_end, "rb") as output:
        sender = alice.start("nearsend", "--to", "bob", "--compress", "off", path, stdin=zeros)
        for _ in range(128):
            assert output.read(MIB) == bytes(MIB)
        sender.line("stalled|idle")
        assert max(peak_memory(sender), peak_memory(receiver)) < 64 * MIB
    assert (sender.wait(), receiver.wait()) == (1, 1)


def test_a_frozen_sender_shows_as_a_stall_and_goes_on_when_it_wakes(alice, bob, film):
    receiver = bob.start("nearrecv", "--yes", "--once", "in")
    receiver.line("Receiving")
    sender = send_slowly(alice)
    await_bytes(sender, 8 * MIB)
    sender.signal(signal.SIGSTOP)
    receiver.line("stalled")
    receiver.line("link lost")
    sender.signal(signal.SIGCONT)
    assert (sender.wait(), receiver.wait()) == (0, 0)
    assert_same(film, bob.home / "in/film")


@pytest.mark.parametrize("options", [[], ["--json"], ["--stdout"]])
def test_a_text_that_cannot_be_printed_is_not_reported_as_sent(alice, bob, options):
    with open("/dev/full", "wb") as full:
        receiver = bob.start("nearrecv", "--yes", "--once", *options, stdout=full)
    sender = alice.run("nearsend", "--to", "bob", "--text", "hello", status=4)
    assert "standard output" in sender.stderr
    assert receiver.wait() == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_also_ends_the_producer_publishes_no_truncated_stream(alice, bob, number):
    receiver = start_receiver(bob, "--yes")
    for _ in range(8):
        sender = alice.start("nearsend", "--to", bob.address, "-", stdin=subprocess.PIPE)
        transfer = receiver.event("offer")["transfer"]
        # More than a pipe holds, so the write returns only once the stream is under way.
        sender.write("x" * MIB)
        sender.signal(number)
        sender.popen.stdin.close()
        assert sender.wait() == 128 + number
        receiver.event("error", transfer=transfer)
    assert not (bob.home / "in/stdin").exists()
