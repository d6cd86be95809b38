"""The brake on mass removal, folders that are away, and a watch that makes up for what went wrong."""

import os
import shutil
import signal
import threading

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import read_tree, trust, write_tree
from support.mirrors import becomes_same, mirror, start_mirror_receiver, statuses
from support.sharing import fetch, start_share


def photos(host, count=300):
    return write_tree(host.home / "p", {f"{number // 100}/{number}": str(number) for number in range(count)})


def remove(tree, numbers):
    for number in numbers:
        (tree / f"{number // 100}/{number}").unlink()


def watch(sender, receiver, *words):
    process = sender.start("nearsend", "--to", receiver.address, "--json", "--watch", "--mirror", *words)
    process.event("done")
    return process


def standing(host, **fields):
    """Waits for the host's one watch to have these fields."""

    def look():
        watches = host.run("nearpeer", "status", "--json").events("watch")
        return next((each for each in watches if fields.items() <= each.items()), None)

    return wait_until(look, f"a watch with {fields}", pause=0.1)


def test_a_mirror_holds_back_more_than_half_until_it_is_told(alice, bob):
    tree, copy = photos(alice), bob.home / "in/p"
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    remove(tree, range(202))
    # Neither a second run nor new files let it through.
    write_tree(tree, {f"new/{number}": "new" for number in range(200)})
    for options in [[], [], ["--force"], ["--max-delete=201"]]:
        assert "--max-delete 202" in mirror(alice, bob, *options, status=5).event("error")["message"]
        assert len(read_tree(copy)) == 500
    assert "the removal of 202 files was held back" in bob.run("nearpeer", "history").stdout
    mirror(alice, bob, "--max-delete=202")
    assert_same(tree, copy)
    assert "needs --mirror" in alice.run("nearsend", "--max-delete=1", "p", status=2).stderr
    assert "or all" in alice.run("nearsend", "--mirror", "--max-delete=-1", "p", status=2).stderr


def test_moves_and_git_do_not_count_but_bytes_do(alice, bob):
    tree = photos(alice, 150)
    write_tree(tree, {f".git/objects/{number}": "x" for number in range(200)})
    with (tree / "film").open("wb") as film:
        film.truncate(1_100_000_000)
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    (tree / "all").mkdir()
    for name in ["0", "1", "film"]:
        (tree / name).rename(tree / "all" / name)
    shutil.rmtree(tree / ".git/objects")
    mirror(alice, bob, "--max-delete=0")
    (tree / "all/film").unlink()
    assert statuses(mirror(alice, bob, status=5)) == {"p/all/film": "extra"}


def test_a_terminal_is_asked_about_held_removals(terminal, alice, bob):
    tree = photos(alice)
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    remove(tree, range(202))
    screen = terminal(alice, "nearsend", "--to", bob.address, "--mirror", "p", columns=120, rows=40)
    screen.shows("Remove 202 files on bob")
    screen.type("y\r")
    becomes_same(tree, bob.home / "in/p")


def test_a_fetch_has_the_brake_and_leaves_the_copy_of_a_disk_that_is_away(alice, bob):
    tree, copy = photos(bob), alice.home / "in/p"
    write_tree(bob.mount(tree / "disk", "1m"), {"on it": "1"})
    sharer = start_share(bob, "--yes", "p")
    fetch(alice, "--mirror", "p")
    remove(tree, range(202))
    fetch(alice, "--mirror", "p", status=5)
    assert len(read_tree(copy)) == 301
    sharer.stop()
    bob.shell("umount p/disk")
    start_share(bob, "--yes", "p")
    for path in ["p", "p/disk"]:
        assert "no longer mounted" in fetch(alice, "--mirror", "--max-delete=all", path, status=5).stdout
    assert read_tree(copy) == {**read_tree(tree), "disk/on it": "1"}
    fetch(alice, "--mirror", "--force", "p")
    assert_same(tree, copy)


def test_a_watch_counts_over_its_passes_and_holds_across_a_restart(alice, bob):
    tree, copy = photos(alice), bob.home / "in/p"
    receiver = start_mirror_receiver(bob, alice)
    sender = watch(alice, bob, "--max-delete=all", "p")
    remove(tree, range(120))
    becomes_same(tree, copy)
    sender.signal(signal.SIGSTOP)
    remove(tree, range(120, 160))
    sender.signal(signal.SIGCONT)
    standing(alice, state="behind", held_removals=40)
    sender.stop()
    receiver.stop()
    start_receiver(bob, "--allow-mirror")
    watch(alice, bob, "p")
    (tree / "new").write_text("goes on")
    becomes_same(tree / "new", copy / "new")
    number = standing(alice, state="behind", held_removals=40)["number"]
    assert len(read_tree(copy)) == 181
    alice.run("nearpeer", "accept", number)
    standing(alice, state="current", held_removals=0)
    assert_same(tree, copy)
    remove(tree, [299])
    becomes_same(tree, copy)


@pytest.mark.parametrize(
    ("there", "away"),
    [
        ("mkdir p/d; mount -t tmpfs tmpfs p/d", "umount p/d"),
        ("mkdir p/d; mount -t tmpfs tmpfs p/d", "umount p/d; rmdir p/d"),
        ("mkdir p/d store; mount --bind store p/d", "umount p/d"),
        ("mkdir store; ln -s ../store p/d", "mv store elsewhere"),
        ("mkdir store; mount -t tmpfs tmpfs store; ln -s ../store p/d", "umount store"),
    ],
    ids=["disk", "mount point", "bind mount", "link target", "disk behind a link"],
)
def test_a_folder_that_is_away_keeps_its_copy_and_the_rest_goes_on(alice, bob, there, away):
    tree, copy = write_tree(alice.home / "p", {"a": "1", "b": "2"}), bob.home / "in/p"
    alice.shell(f"{there}; printf 3 >p/d/c")
    start_mirror_receiver(bob, alice)
    mirror(alice, bob, "-L")
    alice.shell(f"{away}; rm p/b")
    (tree / "a").write_text("new")
    assert statuses(mirror(alice, bob, "-L", status=5)) == {"p/a": "saved", "p/b": "removed", "p/d": "failed"}
    assert read_tree(copy) == {"a": "new", "d/c": "3"}
    mirror(alice, bob, "-L", "--force")
    mirror(alice, bob, "-L")
    assert read_tree(copy) == {"a": "new"}


def test_a_named_folder_whose_disk_is_away_fails_alone(alice, bob):
    write_tree(alice.mount(alice.home / "disk", "1m"), {"q/a": "1"})
    write_tree(alice.home, {"p/b": "2"})
    start_mirror_receiver(bob, alice)
    mirror(alice, bob, "disk/q")
    alice.shell("umount disk; printf new >p/b")
    assert statuses(mirror(alice, bob, "disk/q", status=5)) == {"q": "failed", "p/b": "saved"}
    assert read_tree(bob.home / "in/q") == {"a": "1"}


def test_a_watch_goes_on_without_a_disk_and_sends_one_that_comes(alice, bob):
    tree, copy = write_tree(alice.home / "p", {"a": "1", "b": "2"}), bob.home / "in/p"
    alice.shell("mkdir p/d p/e one two; printf 3 >one/c; printf 4 >two/f; mount --bind one p/d")
    start_mirror_receiver(bob, alice)
    watch(alice, bob, "p")
    alice.shell("umount p/d; rm p/b; mount --bind two p/e")
    (tree / "a").write_text("new")
    wait_until(lambda: (copy / "e/f").exists() and not (copy / "b").exists(), "the rest to follow")
    becomes_same(tree / "a", copy / "a")
    standing(alice, state="behind")
    assert read_tree(copy) == {"a": "new", "d/c": "3", "e/f": "4"}
    alice.shell("mount --bind one p/d")
    standing(alice, state="current")


def test_a_watch_makes_a_wiped_copy_whole_with_or_without_a_change(alice, bob):
    tree, copy = photos(alice, 200), bob.home / "in/p"
    start_mirror_receiver(bob, alice)
    sender = watch(alice, bob, "p")
    shutil.rmtree(copy / "1")
    becomes_same(tree, copy)
    standing(alice, state="current")
    shutil.rmtree(copy)
    (tree / "0/0").write_text("new")
    becomes_same(tree, copy)
    assert all(offer["files"] for offer in sender.events("offer"))


def test_a_failing_file_is_tried_again_and_holds_up_only_its_own_removal(alice, bob):
    tree, copy = write_tree(alice.home / "p", {"d/a": "1", "b": "22", "c": "333"}), bob.home / "in/p"
    trust(bob, alice)
    bob.start("setpriv", "--bounding-set=-dac_override", "nearrecv", "--json", "--allow-mirror", "in").event(
        "ready"
    )
    sender = watch(alice, bob, "p")
    os.chown(copy / "d", 1, 1)
    sender.signal(signal.SIGSTOP)
    (tree / "b").rename(tree / "d/b")
    (tree / "c").unlink()
    sender.signal(signal.SIGCONT)
    standing(alice, state="behind")
    assert read_tree(copy) == {"d/a": "1", "b": "22"}
    os.chown(copy / "d", 0, 0)
    becomes_same(tree, copy)
    standing(alice, state="current")


def test_a_file_that_does_not_fit_holds_up_no_smaller_one(alice, bob):
    tree, copy = write_tree(alice.home / "p", {"a": "1", "old": "2"}), bob.mount(bob.home / "in", "2m") / "p"
    start_mirror_receiver(bob, alice)
    sender = watch(alice, bob, "p")
    sender.signal(signal.SIGSTOP)
    make_file(tree / "huge", 4 << 20)
    (tree / "a").write_text("with the huge one")
    sender.signal(signal.SIGCONT)
    becomes_same(tree / "a", copy / "a")
    standing(alice, state="behind")
    (tree / "old").unlink()
    wait_until(lambda: not (copy / "old").exists(), "the removal")
    bob.shell("mount -o remount,size=16m in")
    becomes_same(tree, copy)


def test_a_log_that_never_rests_advances_and_removals_follow(alice, bob):
    tree, copy = write_tree(alice.home / "p", {"other": "1"}), bob.home / "in/p"
    log, rest = make_file(tree / "log", 16 << 20), threading.Event()
    start_mirror_receiver(bob, alice)
    watch(alice, bob, "p")

    def write():
        with log.open("ab", buffering=0) as file:
            while not rest.wait(0.002):
                file.write(b"a line\n")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        (tree / "other").unlink()
        wait_until(lambda: (copy / "log").stat().st_size > 16 << 20, "the log to advance")
        wait_until(lambda: not (copy / "other").exists(), "the removal")
        held = (copy / "log").read_bytes()
        assert log.read_bytes().startswith(held)
    finally:
        rest.set()
        writer.join()
    becomes_same(tree, copy)


def test_a_removal_under_a_watch_sends_no_other_file(alice, bob):
    tree = photos(alice, 100)
    start_mirror_receiver(bob, alice)
    sender = watch(alice, bob, "p")
    remove(tree, [7])
    sender.event("file", path="p/0/7", status="removed")
    assert [offer["files"] for offer in sender.events("offer")] == [100, 0]


@pytest.mark.parametrize(("inbox", "copy"), [("p/in", "p/in/p"), ("p", "p/p")])
def test_a_watch_leaves_out_the_folder_that_it_is_sent_to(alice, bob, inbox, copy):
    tree = write_tree(alice.home / "p", {"a": "1"})
    trust(bob, alice)
    bob.start("nearrecv", "--json", "--allow-mirror", alice.home / inbox).event("ready")
    sender = watch(alice, bob, "p")
    assert "the receiver saves there" in sender.event("notice")["message"]
    (tree / "b").write_text("2")
    becomes_same(tree / "b", alice.home / copy / "b")
    standing(alice, state="current")
    assert sorted(os.listdir(alice.home / copy)) == ["a", "b"]


def test_a_mirror_goes_one_way(alice, bob):
    tree = write_tree(alice.home / "in/p", {"a": "1"})
    start_mirror_receiver(bob, alice)
    start_mirror_receiver(alice, bob)
    first = watch(alice, bob, "in/p")
    words = ["nearsend", "--to", alice.address, "--mirror", "--watch", "in/p"]
    assert "a mirror goes one way" in bob.run(*words, status=4).stderr
    (tree / "a").write_text("2")
    becomes_same(tree, bob.home / "in/p")
    first.stop()
    watch(bob, alice, "in/p")


def test_the_contents_of_two_cards_are_merged(alice, bob):
    write_tree(alice.home / "card1", {"DCIM/100/a": "1", "DCIM/100/b": "same", "DCIM/c": "one", "top": "t"})
    write_tree(alice.home / "card2", {"DCIM/100/b": "same", "DCIM/101/d": "4", "DCIM/c": "two", "top": "t"})
    write_tree(alice.home / "card2", {"DCIM/100/e": "5", "DCIM/x.tmp": ""})
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "--exclude=*.tmp", "--contents", "card1", "card2")
    assert read_tree(bob.home / "in") == {
        **{"DCIM/100/a": "1", "DCIM/100/b": "same", "DCIM/100/e": "5", "DCIM/101/d": "4"},
        **{"DCIM/c": "one", "DCIM/c (2)": "two", "top": "t"},
    }
