"""The trash as a place: who can look into it, who ignores it, where it lies and when it expires."""

import shutil
import stat

import pytest
from support import make_file, require, start_receiver
from support.commands import MIB, trust, write_tree
from support.mirrors import mirror, start_mirror_receiver
from support.trash import in_place, trashed


@pytest.fixture(autouse=True)
def tree(alice):
    return write_tree(alice.home / "p", {"a": "sent", "private/b": "sent"})


@pytest.mark.parametrize("name", ["b", "extra"], ids=["replaced", "removed"])
def test_the_folders_on_the_way_keep_their_modes_and_acls(alice, bob, name):
    require("setfacl")
    copy = write_tree(bob.home / "in/p", {f"private/{name}": "secret"})
    bob.shell("chmod 710 in/p; chmod 750 in/p/private; setfacl -m u:root:rx,g::-,d:u:root:r in/p/private")
    bob.shell("cp -a in/p was")
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    assert in_place(copy) == {"a": "sent", "private/b": "sent"}
    (kept,) = bob.home.glob("in/.nearby-trash/*/p")
    assert (kept / "private" / name).read_text() == "secret"
    assert stat.S_IMODE(kept.stat().st_mode) == 0o710
    assert bob.shell(f"getfacl -c {kept}/private") == bob.shell("getfacl -c was/private")


def test_git_ignores_the_trash(alice, bob):
    require("git")
    write_tree(bob.home / "in/p", {"a": "old", "extra": "old"})
    bob.shell("git init -q in")
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    assert trashed(bob.home / "in") == {"p/a": ["old"], "p/extra": ["old"]}
    assert bob.shell("git -C in ls-files -o --exclude-standard").split() == ["p/a", "p/private/b"]


def test_a_disk_below_the_folder_has_its_own_trash(alice, bob):
    disk = write_tree(bob.mount(bob.home / "in/p/private", "4m"), {"b": "old"})
    start_mirror_receiver(bob, alice)
    mirror(alice, bob)
    assert (in_place(disk), trashed(disk)) == ({"b": "sent"}, {"b": ["old"]})
    mirror(alice, bob)
    assert trashed(disk) == {"b": ["old"]}


def test_a_deleted_trash_is_begun_anew(alice, bob):
    start_mirror_receiver(bob, alice)
    for text in "one", "two":
        write_tree(bob.home / "in/p", {"extra": text})
        mirror(alice, bob)
        assert trashed(bob.home / "in") == {"p/extra": [text]}
        shutil.rmtree(bob.home / "in/.nearby-trash")


def test_a_file_trashed_while_the_clock_was_slow_gets_its_days(alice, bob):
    require("faketime")
    trust(bob, alice)
    write_tree(bob.home / "in/p", {"extra": "the work"})
    library = bob.shell("faketime now printenv LD_PRELOAD").strip()

    def mirror_with_the_clock_off_by(days):
        clock = {"LD_PRELOAD": library, "FAKETIME": f"{days:+}d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        receiver = start_receiver(bob, "--allow-mirror", "--once", env=clock)
        mirror(alice, bob)
        assert receiver.wait() == 0
        return trashed(bob.home / "in")

    for days in -30, 0, 13:
        assert mirror_with_the_clock_off_by(days) == {"p/extra": ["the work"]}
    assert mirror_with_the_clock_off_by(15) == {}


def test_an_image_of_two_fifths_of_the_disk_is_updated_again_and_again(alice, bob):
    disk, image = bob.mount(bob.home / "in", "20m"), alice.home / "p/image"
    start_mirror_receiver(bob, alice)
    for seed in range(4):
        before = image.read_bytes() if seed else None
        make_file(image, 8 * MIB, seed)
        mirror(alice, bob)
        assert (disk / "p/image").read_bytes() == image.read_bytes()
        assert [path.read_bytes() for path in disk.glob(".nearby-trash/*/p/image")] == [before][:seed]


@pytest.fixture
def small_disk(bob):
    return bob.mount(bob.home / "in", "22m")


@pytest.fixture
def mirror_a_new_dump(alice, bob, small_disk):
    """Mirrors 5 MiB in place of the last, to a receiver whose clock is ahead."""
    require("faketime")
    trust(bob, alice)
    library = bob.shell("faketime now printenv LD_PRELOAD").strip()

    def run_at(number, hours, status):
        for old in alice.home.glob("p/dump*"):
            old.unlink()
        make_file(alice.home / f"p/dump{number}", 5 * MIB, number)
        clock = {"LD_PRELOAD": library, "FAKETIME": f"+{hours}h", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        receiver = start_receiver(bob, "--allow-mirror", "--once", env=clock | {"NO_FAKE_STAT": "1"})
        run = mirror(alice, bob, status=status)
        receiver.wait()
        return run

    return run_at


def test_a_nightly_dump_never_runs_out_of_room(mirror_a_new_dump):
    for night in range(7):
        mirror_a_new_dump(night, 25 * night, 0)


def test_removed_files_give_way_after_their_first_day_and_not_before(mirror_a_new_dump, small_disk):
    for number in range(4):
        mirror_a_new_dump(number, number, 0)
    assert "nearpeer trash --empty" in mirror_a_new_dump(4, 4, None).stderr
    assert len(list(small_disk.glob(".nearby-trash/*/p/dump*"))) == 3
    for night in 1, 2, 3:
        run = mirror_a_new_dump(4 + night, 4 + 22 * night, 0)
        assert "trash" in run.event("notice")["message"]
    assert {path.name for path in small_disk.glob(".nearby-trash/*/p/dump*")} == {"dump5", "dump6"}
