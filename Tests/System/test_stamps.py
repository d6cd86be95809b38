"""Stamps: unchanged files are not read, moved ones are not sent, and the record is only a cache."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import assert_same, make_file
from support.commands import MIB, let_the_clock_tick, write_tree
from support.mirrors import mirror, start_mirror_receiver, statuses, trash


def edit_unseen(path, text):
    """Keeps the size and the mtime."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def bytes_read(process):
    with open(f"/proc/{process.pid}/io") as counts:
        return int(counts.readline().split()[1])


@pytest.fixture
def tree(alice):
    tree = write_tree(alice.home / "p", {"a": "1", "d/b": "2", "d/e/c": "3"})
    make_file(tree / "d/film", 4 * MIB)
    let_the_clock_tick()
    return tree


@pytest.fixture
def copy(bob):
    return bob.home / "in/p"


@pytest.fixture
def record(bob):
    return bob.home / ".local/state/nearby/stamps-1.sqlite"


@pytest.fixture
def receiver(alice, bob, tree):
    """It has mirrored the tree once."""
    receiver = start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    return receiver


def reads_film(alice, bob, receiver, *options):
    before = bytes_read(receiver)
    assert alice.run("nearsend", "--json", "--to", bob.address, *options, "p").event("done")["files"] == 4
    return bytes_read(receiver) - before >= 4 * MIB


def test_only_updates_and_mirrors_go_by_stamps(alice, bob, receiver):
    for options in ["--mirror"], ["--update"]:
        assert not reads_film(alice, bob, receiver, *options)
    for options in [], ["--check"], ["--check", "--mirror"], ["--mirror", "--checksum"]:
        assert reads_film(alice, bob, receiver, *options)
    assert reads_film(alice, bob, receiver, "--update", "--remove-source")
    assert not (alice.home / "p").exists()


def test_nothing_is_stamped_without_a_flush(alice, bob, tree):
    receiver = start_mirror_receiver(bob, alice, "--no-sync")
    mirror(alice, bob)
    assert reads_film(alice, bob, receiver, "--mirror")


def test_an_edit_that_keeps_size_and_time_is_noticed_on_either_end(alice, bob, tree, copy, receiver):
    edit_unseen(tree / "a", "8")
    edit_unseen(copy / "d/b", "9")
    assert statuses(mirror(alice, bob)) == {"p/a": "saved", "p/d/b": "saved"}
    assert_same(tree, copy, metadata=True)
    assert trash(bob) == {"p/a": "1", "p/d/b": "9"}


def test_a_renamed_folder_is_linked_and_a_moved_file_reused(alice, bob, tree, copy, receiver):
    inode = (copy / "d/film").stat().st_ino
    (tree / "d").rename(tree / "renamed")
    assert mirror(alice, bob).event("done")["wire_bytes"] < 2000
    assert (copy / "renamed/film").stat().st_ino == inode
    assert_same(tree, copy, metadata=True)
    assert not reads_film(alice, bob, receiver, "--mirror")

    (tree / "renamed/film").rename(tree / "movie")
    (tree / "renamed/b").chmod(0o600)
    assert mirror(alice, bob).event("done")["wire_bytes"] < 5000
    assert_same(tree, copy, metadata=True)
    (linked,) = bob.home.glob("in/.nearby-trash/*/p/d/b")
    assert linked.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("fate", ["deleted", "cut short", "scrambled", "stale", "locked"])
def test_the_mirror_comes_out_the_same_whatever_became_of_the_record(
    alice, bob, tree, copy, record, receiver, fate
):
    first = record.read_bytes()
    edit_unseen(tree / "a", "7")
    let_the_clock_tick()
    mirror(alice, bob)
    edit_unseen(tree / "a", "1")
    edit_unseen(copy / "d/b", "9")
    (tree / "d").rename(tree / "renamed")
    let_the_clock_tick()
    held = record.read_bytes()
    damaged = {
        "cut short": held[: len(held) // 2 + 100],
        "scrambled": held[:4096] + held[4096:].replace(b"film", b"b\0\0\0")[:-2000] + bytes(2000),
        "stale": first,
    }
    record.write_bytes(damaged.get(fate, held))
    if fate == "deleted":
        shutil.rmtree(record.parent)
    with closing(sqlite3.connect(record if fate == "locked" else ":memory:")) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        mirror(alice, bob)
    assert_same(tree, copy, metadata=True)
    assert [path.read_text() for path in bob.home.glob("in/.nearby-trash/*/p/d/b")] == ["9"]
    for _ in "to start afresh", "to fill it":
        let_the_clock_tick()
        mirror(alice, bob)
    assert not reads_film(alice, bob, receiver, "--mirror")


def test_the_record_does_not_grow_with_the_number_of_runs(alice, bob, tree, record, receiver):
    for number in range(20):
        (tree / "d/b").write_text(str(number))
        mirror(alice, bob)
    with closing(sqlite3.connect(record)) as database:
        assert database.execute("SELECT count(*) FROM stamps").fetchone()[0] < 12
        assert database.execute("SELECT count(*) FROM files").fetchone()[0] == len([tree, *tree.rglob("*")])
    assert len(list(bob.home.glob("in/.nearby-trash/*/p/d/b"))) <= 5
    assert not reads_film(alice, bob, receiver, "--mirror")
