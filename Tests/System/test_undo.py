"""`nearpeer trash` and `restore`, on the receiver and from the sender."""

import os
import random
import shutil
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from lab import wait_until
from support import REPOSITORY, independent_client, require, start_receiver
from support.commands import let_the_clock_tick, read_tree, settings, trust, write_tree
from support.mirrors import mirror, start_mirror_receiver
from support.trash import trashed

PORT = 7001


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "p", {"a": "first", "d/b": "bee", "d/e/c": "sea", "keep": "k", "too": "t"})


@pytest.fixture
def changed(alice, bob, tree):
    """Two mirrors, of which the second replaces `a` and removes `d`."""
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    write_tree(tree, {"a": "second"})
    shutil.rmtree(tree / "d")
    mirror(alice, bob)
    return bob.home / "in"


def versions(host, *words):
    events = host.run("nearpeer", "trash", "--json", *words).events("version")
    return [
        (event["path"].removeprefix(f"{host.home}/in/"), event["reason"], event["size"]) for event in events
    ]


def moment():
    let_the_clock_tick()
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    let_the_clock_tick()
    return now


def shape(root):
    """Every name below `root`, with a file's text, mode and time, or a link's target."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return None if path.is_dir() else (path.read_text(), path.stat().st_mode, path.stat().st_mtime_ns)

    return {str(path.relative_to(root)): describe(path) for path in root.rglob("*")}


def test_the_trash_is_listed_on_both_ends(alice, bob, changed):
    held = [("p/a", "replaced", 5), ("p/d/b", "removed", 3), ("p/d/e/c", "removed", 3)]
    assert versions(bob, "in") == held
    assert versions(alice, "--from", bob.address) == held
    assert versions(bob, "in/p/d/e/") == versions(alice, "--from", bob.address, "./p/d/e") == held[2:]
    assert versions(bob, "in/p/keep") == []
    assert bob.run("nearpeer", "trash", "--json", "in").event("version")["peer"]["name"] == "alice"
    listing = bob.run("nearpeer", "trash")
    assert len(listing.stdout.splitlines()) == 3
    assert "3 versions (11 B) in all" in listing.stderr


def test_with_no_receiver_running_the_trash_is_that_of_the_folder_in_the_config(alice, bob, tree):
    write_tree(bob.home / "in/p", {"a": "old"})
    receiver = start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    receiver.stop()
    assert "nothing of " + str(bob.home / "Downloads/Nearby") in bob.run("nearpeer", "trash").stderr
    (settings(bob) / "config").write_text("[nearrecv]\ndir = ~/in\n")
    assert versions(bob) == [("p/a", "replaced", 3)]


def test_a_file_goes_back_in_place_and_that_can_be_undone_too(alice, bob, changed):
    restore = bob.run("nearpeer", "restore", "in/p/a")
    assert (changed / "p/a").read_text() == "first"
    assert trashed(changed)["p/a"] == ["first", "second"]
    assert "nearpeer restore --from bob p/a" in restore.stderr
    assert "own work" not in restore.stderr
    bob.run("nearpeer", "restore", "a", cwd=changed / "p")
    assert (changed / "p/a").read_text() == "second"


@pytest.mark.parametrize("path, back", [("d", {"b": "bee", "e/c": "sea"}), ("d/e/c", {"e/c": "sea"})])
def test_what_was_removed_goes_back_in_place(bob, changed, path, back):
    bob.run("nearpeer", "restore", f"in/p/{path}")
    assert read_tree(changed / "p/d") == back


def test_a_folder_that_still_stands_needs_a_place_to_go(bob, changed):
    assert "--dir" in bob.run("nearpeer", "restore", "in/p", status=2).stderr
    bob.run("nearpeer", "restore", "in/p", "--dir", "was")
    assert read_tree(bob.home / "was/p") == {
        "a": "first",
        "d/b": "bee",
        "d/e/c": "sea",
        "keep": "k",
        "too": "t",
    }
    assert (changed / "p/a").read_text() == "second"


def test_the_sender_restores_beside_what_it_has(alice, bob, tree, changed):
    alice.run("nearpeer", "restore", "--from", bob.address, "p/a", cwd=tree)
    alice.run("nearpeer", "restore", "--from", bob.address, "p/d", "--dir", "p")
    assert read_tree(tree) == {
        "a": "second",
        "a (2)": "first",
        "d/b": "bee",
        "d/e/c": "sea",
        "keep": "k",
        "too": "t",
    }


def test_a_path_of_the_senders_machine_is_not_taken_for_one_that_was_sent(alice, tree):
    assert "as it was sent" in alice.run("nearpeer", "restore", "--from", "bob", tree, status=2).stderr


def test_the_trash_of_a_disk_that_is_away_does_not_pass_for_empty(alice, bob, tree):
    write_tree(bob.mount(bob.home / "in", "4m"), {"p/a": "old"})
    receiver = start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    receiver.stop()
    bob.shell("mkdir aside; mount --bind in aside; umount in")
    for words in ["trash", "in"], ["trash", "--empty", "--yes", "in"], ["restore", "in/p/a"]:
        assert "mount it" in bob.run("nearpeer", *words, status=1).stderr
    bob.shell("mount --bind aside in")
    assert versions(bob, "in") == [("p/a", "replaced", 3)]


def test_a_sender_is_told_of_a_disk_that_is_away_below_the_receivers_folder(alice, bob, tree):
    write_tree(bob.mount(bob.home / "in/p", "4m"), {"a": "old"})
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    bob.shell("mkdir aside; mount --bind in/p aside; umount in/p")
    for words in ["trash"], ["trash", "p"], ["restore", "p/a"]:
        result = alice.run("nearpeer", *words, "--from", bob.address, status=1)
        assert "mount it" in result.stderr
        assert str(bob.home) not in result.stderr
    assert alice.run("nearpeer", "trash", "other", "--from", bob.address).stdout == ""


def test_what_never_changed_is_an_error_that_names_the_listing(alice, bob, changed):
    for host, words in (bob, ["in/p/keep"]), (alice, ["--from", bob.address, "p/keep"]):
        error = host.run("nearpeer", "restore", "--json", *words, status=1).event("error")
        assert error["code"] == "not_in_trash"
        assert "nearpeer trash" in error["message"]


@pytest.mark.parametrize("how", ["emptied", "deleted by hand"])
def test_a_file_whose_version_is_gone_is_named(alice, bob, changed, how):
    if how == "emptied":
        bob.run("nearpeer", "trash", "--empty", "--yes", "in/p/a")
    else:
        next(changed.glob(".nearby-trash/*/p/a")).unlink()
    for host, words in (bob, ["in/p"]), (alice, ["--from", bob.address, "p"]):
        run = host.run("nearpeer", "restore", "--dir", "was", *words, status=5)
        assert "p/a" in run.stderr and "no longer kept" in run.stderr
        assert read_tree(host.home / "was/p") == {"d/b": "bee", "d/e/c": "sea", "keep": "k", "too": "t"}


def test_emptying_asks_and_takes_only_what_is_named(alice, bob, changed, terminal):
    assert "--yes" in bob.run("nearpeer", "trash", "--empty", "in", status=2).stderr
    alice.run("nearpeer", "trash", "--empty", "--yes", "--from", bob.address, status=2)
    for answer, status, left in ("n", 1, 3), ("y", 0, 2):
        screen = terminal(bob, "nearpeer", "trash", "--empty", "in/p/d/e")
        screen.shows(r"Delete 1 version \(3 B\) for good\?")
        screen.type(answer + "\r")
        assert (screen.wait(), len(trashed(changed))) == (status, left)
    bob.run("nearpeer", "trash", "--empty", "--yes", "in")
    assert os.listdir(changed) == ["p"]


def test_the_first_releases_trash_is_listed_and_restored(bob):
    inbox = bob.home / "in"
    shutil.copytree(REPOSITORY / "fixtures/compatibility/trash-1", inbox / ".nearby-trash")
    held = trashed(inbox)
    assert {path for path, _, _ in versions(bob, "in")} == set(held) != set()
    for path, texts in held.items():
        bob.run("nearpeer", "restore", inbox / path)
        assert (inbox / path).read_text() in texts


def edit(tree, dice):
    paths = sorted(tree.rglob("*"))
    folders = [tree] + [path for path in paths if path.is_dir() and not path.is_symlink()]
    path = (
        dice.choice(paths) if paths and dice.random() < 0.6 else dice.choice(folders) / dice.choice("abcde")
    )
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    kind = dice.choice(["file", "file", "file", "folder", "folder", "link", "nothing"])
    if kind == "file":
        path.write_text(str(dice.random()))
    elif kind == "link":
        path.symlink_to(str(dice.random()))
    elif kind == "folder":
        path.mkdir()
        write_tree(
            path, {name: str(dice.random()) for name in dice.sample(["a", "b", "f/g"], dice.randrange(3))}
        )


def test_the_tree_comes_back_as_it_was_after_each_of_20_mirrors(alice, bob):
    tree, dice, past = write_tree(alice.home / "p", {"anchor": ""}), random.Random(26), []
    start_mirror_receiver(bob, alice)
    for _ in range(20):
        for _ in range(4):
            edit(tree, dice)
        mirror(alice, bob, "--backup", "--force")
        past.append((moment(), shape(tree)))
    for number, (at, then) in enumerate(past):
        bob.run("nearpeer", "restore", "in/p", "--at", at, "--dir", f"was{number}")
        alice.run("nearpeer", "restore", "--from", bob.address, "p", "--at", at, "--dir", f"was{number}")
        assert shape(bob.home / f"was{number}/p") == then, number
        assert shape(alice.home / f"was{number}/p") == then, number


def test_a_file_that_only_got_a_new_time_was_there_before(alice, bob, tree):
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    then = moment()
    os.utime(tree / "a", (5, 5))
    mirror(alice, bob)
    alice.run("nearpeer", "restore", "--from", bob.address, "p", "--at", then, "--dir", "was")
    assert read_tree(alice.home / "was/p") == read_tree(tree)


def test_a_restore_needs_the_consent_of_a_mirror(alice, bob, tree, terminal):
    receiver = start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    receiver.stop()
    words = ["nearpeer", "restore", "--from", bob.address, "p", "--at", "now", "--dir", "was"]
    receiver = start_receiver(bob, "--yes")
    assert "--allow-mirror" in alice.run(*words, status=4).stderr
    receiver.stop()
    screen = terminal(bob, "nearrecv", "in")
    screen.shows("Receiving")
    restore = alice.start(*words)
    screen.shows(r"wants to get back files that it has sent here[\s\S]*Accept\?")
    screen.type("y\r")
    assert restore.wait() == 0
    assert read_tree(alice.home / "was/p") == read_tree(tree)


def test_a_sender_gets_nothing_of_the_receivers_own_from_a_removed_folder(alice, bob, tree):
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    write_tree(bob.home / "in/p", {"a": "bob's edit", "d/b": "bob's edit", "d/his": "bob's"})
    (bob.home / "in/p/d/private").mkdir()
    then = moment()
    shutil.rmtree(tree / "d")
    mirror(alice, bob, "--force")
    assert len(versions(bob, "in")) == 4
    assert versions(alice, "--from", bob.address) == [("p/d/e/c", "removed", 3)]
    alice.run("nearpeer", "restore", "--from", bob.address, "p", "--at", then, "--dir", "was")
    assert set(shape(alice.home / "was/p")) == {"a", "d", "d/e", "d/e/c", "keep", "too"}
    assert (alice.home / "was/p/a").read_text() == "first"
    assert "--from" not in bob.run("nearpeer", "restore", "in/p/a").stderr


def test_a_scripted_sender_reaches_only_its_own_copies(lab, alice, bob, tree):
    require("openssl")
    trust(bob, alice)
    start_receiver(bob, "--yes", "--allow-mirror", "--on-conflict", "overwrite", "--port", PORT)
    script = Path(independent_client.__file__).with_name("independent_restorer.py")

    def ask(*words):
        return alice.run(sys.executable, script, alice.home, bob.address, PORT, *words)

    for text in "one", "three":
        own = ask("send", write_tree(alice.home / "own", {"x": text})).event("contact")["id"]
        write_tree(tree, {"a": text})
        alice.run("nearsend", "--to", f"{bob.address}:{PORT}", "--mirror", "p")
    assert "mirror_not_allowed" in ask("list", "").event("refused")["reason"]

    bob.run("nearpeer", "trust", own)
    write_tree(bob.home, {"secret/x": "three", "in/own/his": "bob's"})
    (bob.home / "in/link").symlink_to(bob.home / "secret")
    (bob.home / "in/alias").symlink_to("own")
    (time_folder,) = (path.parent.parent.name for path in bob.home.glob("in/.nearby-trash/*/p/a"))
    now = str(time.time_ns() // 1_000_000 + 1000)
    assert [(event["path"], event["size"]) for event in ask("list", "").events("version")] == [("own/x", 3)]
    for words, size in (["own"], 3), (["own", now], 5), (["", now], 5):
        assert ask("fetch", *words).events("offer") == [{"event": "offer", "files": 1, "bytes": size}]
    others = ["p", "p/a", "own/his", "link", "link/x", "alias/x", "../secret/x", str(bob.home / "secret/x")]
    for path in [*others, ".nearby-trash", f".nearby-trash/{time_folder}/p/a"]:
        assert ask("list", path).events("version") == []
        assert ask("fetch", path, now).events("offer") == ask("fetch", path).events("offer") == []


def test_the_history_counts_what_each_transfer_and_each_stretch_of_a_watch_took_away(
    alice, bob, tree, changed
):
    def counts(host):
        entries = host.run("nearpeer", "history", "--json").events("history")
        return [(entry["replaced"], entry["removed"]) for entry in entries]

    wait_until(lambda: counts(bob) == counts(alice) == [(0, 0), (1, 4)], "both histories")
    assert "1 replaced, 4 removed" in bob.run("nearpeer", "history").stdout
    alice.start("nearsend", "--to", bob.address, "--mirror", "--watch", "p").line("Watching for changes")
    for text in "x", "y":
        write_tree(alice.home, {"new": text})
        (alice.home / "new").rename(tree / "a")
        wait_until(lambda text=text: (changed / "p/a").read_text() == text, "the change")
    (tree / "too").unlink()
    for host in alice, bob:
        wait_until(
            lambda host=host: [*map(sum, zip(*counts(host)[3:], strict=True))] == [2, 1], "the stretch"
        )
        # A stretch ends on the hour.
        assert len(counts(host)) <= 5
