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


@pytest.fixture
def library(alice, bob):
    """Mirrored once. Each of its folders has files on both sides of a folder, and a link."""
    names = [f"{shelf}/{name}" for shelf in "abc" for name in [*map(str, range(300)), "m/inner", "z"]]
    library = write_tree(alice.home / "p", {name: name for name in names})
    for shelf in "abc":
        (library / shelf / "link").symlink_to("z")
    let_the_clock_tick()
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    return library


@pytest.mark.parametrize("options", [[], ["--archive"]])
def test_an_unchanged_folder_costs_a_few_bytes_and_all_its_files_count(alice, bob, library, options):
    first = mirror(alice, bob, *options).event("done")
    let_the_clock_tick()
    mirror(alice, bob, *options)
    again = mirror(alice, bob, *options)
    done = again.event("done")
    assert done["wire_bytes"] < 2000
    assert (done["files"], done["bytes"], done["reused_bytes"]) == (909, first["bytes"], first["bytes"])
    paths = {str(path.relative_to(alice.home)) for path in library.rglob("*") if not path.is_dir()}
    assert sorted((file["path"], file["status"]) for file in again.events("file")) == [
        (path, "identical") for path in sorted(paths)
    ]


def test_whatever_differs_in_or_beside_unchanged_folders_is_found(alice, bob, library, copy):
    (library / "a/1").rename(library / "a/swap")
    (library / "a/2").rename(library / "a/1")
    (library / "a/swap").rename(library / "a/2")
    (copy / "a/m/inner").unlink()
    edit_unseen(copy / "c/m/inner", "x" * 9)
    (library / "c/7").unlink()
    write_tree(copy, {"b/extra": "e", "b/m/more/extra": "e"})
    (copy / "b/link").unlink()
    assert statuses(mirror(alice, bob)) == {
        **dict.fromkeys(["p/a/1", "p/a/2", "p/a/m/inner", "p/c/m/inner", "p/b/link"], "saved"),
        **dict.fromkeys(["p/c/7", "p/b/extra", "p/b/m/more", "p/b/m/more/extra"], "removed"),
    }
    assert_same(library, copy, metadata=True)


def test_unchanged_folders_weigh_against_removals_in_the_brake(alice, bob, library, copy):
    shutil.rmtree(library / "a")
    assert mirror(alice, bob).event("done")["removed"] >= 303
    shutil.rmtree(library / "b")
    for number in range(100):
        (library / f"c/{number}").unlink()
    alice.run("nearsend", "--to", bob.address, "--mirror", "p", status=5)
    assert (copy / "b/0").exists()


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
