"""`nearsend --watch`."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from lab import wait_until
from support import start_receiver
from support.commands import read_tree, trust, write_tree
from support.mirrors import becomes_same


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "p", {"a": "1", "d/b": "2", "d/e/c": "3", "other/x": "4"})


@pytest.fixture
def receiver(alice, bob):
    trust(bob, alice)
    return start_receiver(bob, "--allow-mirror")


def watch(alice, bob, *words, before=()):
    sender = alice.start(*before, "nearsend", "--to", bob.address, "--json", "--watch", *words)
    sender.event("done")
    return sender


def save(path, text):
    """As an editor does."""
    path.with_name(".swap").write_text(text)
    path.with_name(".swap").rename(path)


def test_a_mirror_follows_each_kind_of_change_and_sends_only_that(alice, bob, tree, receiver):
    sender = watch(alice, bob, "--mirror", "--archive", "p")
    steps = [
        lambda: (tree / "d/b").write_text("written in place"),
        lambda: save(tree / "d/e/c", "saved"),
        lambda: write_tree(tree, {"new/deep/er/f": "5"}),
        lambda: (tree / "d").rename(tree / "new/moved"),
        lambda: save(tree / "new/moved/e/c", "saved in a folder that has moved"),
        lambda: shutil.rmtree(tree / "new/deep"),
        lambda: shutil.rmtree(tree / "new/moved/e") or (tree / "new/moved/e").write_text("now a file"),
        lambda: (tree / "a").unlink() or (tree / "a").mkdir(),
    ]
    for step in steps:
        step()
        becomes_same(tree, bob.home / "in/p")
    assert sender.stop(signal.SIGINT) in (130, -signal.SIGINT)
    assert [file["path"] for file in sender.events("file")].count("p/other/x") == 1


def test_every_name_of_a_linked_file_follows(alice, bob, tree, receiver):
    (tree / "other/again").hardlink_to(tree / "a")
    watch(alice, bob, "--update", "--archive", "p")
    (tree / "a").write_text("new")
    becomes_same(tree, bob.home / "in/p")
    assert (bob.home / "in/p/a").samefile(bob.home / "in/p/other/again")


def test_an_update_follows_a_single_file_and_obeys_the_exclusions(alice, bob, tree, receiver):
    note = write_tree(alice.home, {"note": "old"}) / "note"
    sender = watch(alice, bob, "--update", "--exclude=*.tmp", "--exclude=build", "p", "note")
    write_tree(tree, {"d/x.tmp": "", "build/y": ""})
    save(note, "new")
    becomes_same(note, bob.home / "in/note")
    assert read_tree(bob.home / "in/p") == {"a": "1", "d/b": "2", "d/e/c": "3", "other/x": "4"}
    assert {file["path"] for file in sender.events("file")[5:]} <= {"note"}


def test_it_catches_up_after_the_receiver_was_away(alice, bob, tree, receiver):
    sender = watch(alice, bob, "--mirror", "--contents", "--into=copies/q", "--wait=0.1", "--retry=0.1", "p")
    receiver.stop(signal.SIGKILL)
    (tree / "a").write_text("while it was away")
    bob.firewall("meta l4proto tcp counter accept")
    wait_until(lambda: "packets 0 " not in bob.shell("nft list ruleset"), "a call that nobody answers")
    (tree / "d/b").unlink()
    start_receiver(bob, "--allow-mirror")
    becomes_same(tree, bob.home / "in/copies/q")
    assert sender.status is None


def test_it_rescans_after_the_queue_has_overflowed(alice, bob, tree, receiver):
    sender = watch(alice, bob, "--mirror", "p")
    sender.signal(signal.SIGSTOP)
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        (tree / "a").touch()
        (tree / "d/b").touch()
    (tree / "other/x").write_text("after the last event")
    sender.signal(signal.SIGCONT)
    becomes_same(tree, bob.home / "in/p")


def test_it_rescans_when_watches_run_out(alice, bob, tree, receiver):
    # The limit is that of a user namespace of its own.
    script = 'echo 2 >/proc/sys/user/max_inotify_watches && exec "$@"'
    sender = watch(alice, bob, "--mirror", "p", before=["unshare", "-r", "sh", "-c", script, "sh"])
    assert "max_user_watches" in sender.event("notice")["message"]
    (tree / "d/e/c").write_text("in a folder without a watch")
    becomes_same(tree, bob.home / "in/p")


def test_an_emptied_source_removes_nothing_until_it_is_filled(alice, bob, tree, receiver):
    sender, before = watch(alice, bob, "--mirror", "p"), read_tree(tree)
    sender.signal(signal.SIGSTOP)
    alice.shell("rm -r p/*")
    sender.signal(signal.SIGCONT)
    assert "is empty" in sender.event("notice")["message"]
    assert read_tree(bob.home / "in/p") == before
    write_tree(tree, {"fresh": ""})
    becomes_same(tree, bob.home / "in/p")


@pytest.mark.parametrize("point", ["p", "p/d"])
def test_an_unmounted_disk_removes_nothing(alice, bob, tree, receiver, point):
    write_tree(alice.mount(alice.home / point, "1m"), {"on the disk": "6"})
    sender = watch(alice, bob, "--mirror", "p")
    alice.shell(f"umount {point}")
    assert "no longer mounted" in sender.event("notice")["message"]
    assert read_tree(bob.home / "in" / point) == {"on the disk": "6"}


def test_one_yes_covers_the_passes_of_one_watch(terminal, alice, bob, tree):
    prompt = terminal(bob, "nearrecv", "in", columns=120, rows=40)
    prompt.shows("Receiving as")
    words = ["nearsend", "--to", bob.address, "--watch", "--update", "--contents", "p"]
    sender = alice.start(*words)
    prompt.shows(r"Later changes to these will follow unasked[\s\S]*Accept\?")
    prompt.type("y\r")
    sender.line("Watching for changes")
    for number in range(5):
        save(tree / "d/b", str(number))
        for name in os.listdir(tree):
            becomes_same(tree / name, bob.home / "in" / name)
    assert len(sender.stdout.splitlines()) < 5
    # The first pass, and a stretch of the others, which ends on the hour.
    assert len(bob.run("nearpeer", "history", "--json").events()) <= 3

    (tree / "unheard-of").write_text("")
    prompt.shows(r"offers unheard-of[\s\S]*Accept\?")
    prompt.type("n\r")
    assert sender.wait() == 4
    assert not (bob.home / "in/unheard-of").exists()

    other = alice.start(*words[:-2], "p/d")
    prompt.shows(r"offers d [\s\S]*Accept\?")
    prompt.type("n\r")
    assert other.wait() == 4


def test_a_refused_pass_ends_the_watch_and_is_in_the_receivers_history(alice, bob, tree):
    trust(bob, alice)
    start_receiver(bob, "--max-size", "1k")
    sender = watch(alice, bob, "--update", "p")
    save(tree / "a", "x" * 2000)
    assert sender.event("error")["code"] == "declined"

    def outcomes():
        return [entry["outcome"] for entry in bob.run("nearpeer", "history", "--json").events("history")]

    wait_until(lambda: outcomes() == ["done", "declined"], "the refusal to be recorded")


def test_a_watch_that_finds_nobody_at_first_fails(alice, bob, tree):
    alice.run("nearsend", "--to", bob.address, "--watch", "--update", "p", status=3)
    assert "--update or --mirror" in alice.run("nearsend", "--watch", "p", status=2).stderr
