"""`nearsend --mirror`: what is removed, what never is, and the trash."""

import os
import shutil
import stat
import time
from contextlib import closing

import pytest
from lab.disks import KINDS, mount_disk
from support import assert_same, make_file, require, require_disks, start_receiver
from support.commands import MIB, device_id, read_tree, trust, write_tree
from support.mirrors import mirror, start_mirror_receiver, statuses, trash
from support.terminal import ENTER, Terminal

FILES = {"a": "1", "d/b": "2", "d/e/c": "3"}


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "p", FILES)


@pytest.fixture
def copy(bob):
    return bob.home / "in/p"


@pytest.fixture
def receiver(alice, bob):
    return start_mirror_receiver(bob, alice)


def test_extras_go_to_the_trash_and_the_preview_names_them_first(alice, bob, tree, copy, receiver):
    mirror(alice, bob)
    write_tree(bob.home, {"in/p/old/deep/x": "x", "in/p/d/y": "y", "in/beside": "b", "outside/z": "z"})
    (copy / "link").symlink_to(bob.home / "outside")
    write_tree(tree, {"new": "n", "a": "edited"})
    (tree / "d/b").chmod(0o600)
    extras = ["p/old", "p/old/deep", "p/old/deep/x", "p/d/y", "p/link"]
    before = read_tree(bob.home / "in")
    assert statuses(mirror(alice, bob, "--check", status=5)) == {
        **dict.fromkeys(extras, "extra"),
        **{"p/new": "missing", "p/a": "different", "p/d/b": "different"},
    }
    assert read_tree(bob.home / "in") == before

    run = mirror(alice, bob)
    assert statuses(run) == {**dict.fromkeys(extras, "removed"), "p/new": "saved", "p/a": "saved"}
    assert run.event("done").items() >= {"removed": 5, "replaced": 1}.items()
    receiver.event("done", removed=5)
    assert_same(tree, copy, metadata=True)
    assert trash(bob) == {"p/a": "1", "p/old/deep/x": "x", "p/d/y": "y"}
    assert stat.S_IMODE((bob.home / "in/.nearby-trash").stat().st_mode) == 0o700
    assert (bob.home / "in/beside").exists() and (bob.home / "outside/z").exists()
    mirror(alice, bob, "--check")

    write_tree(tree, {"newer": "n", "a": "again"})
    (tree / "new").unlink()
    said = alice.run("nearsend", "--to", bob.address, "--mirror", "p").stdout
    assert "1 new, 1 replaced, 1 removed" in said


def test_every_change_of_kind_is_followed(alice, bob, tree, copy, receiver):
    def make(path, kind):
        if kind == "link":
            return path.symlink_to("a")
        return write_tree(path.parent, {path.name + ("/in" if kind == "folder" else ""): str(path)})

    kinds = ["file", "folder", "link"]
    copy.mkdir()
    for old in kinds:
        for new in set(kinds) - {old}:
            make(copy / f"{old}-{new}", old)
            make(tree / f"{old}-{new}", new)
    os.mkfifo(copy / "a")
    held = {f"p/{name}": text for name, text in read_tree(copy).items()}
    mirror(alice, bob, "--check", status=5)
    mirror(alice, bob)
    assert_same(tree, copy, metadata=True)
    assert trash(bob) == held


def test_what_has_the_name_of_the_mirrored_folder_stays(alice, bob, tree, copy, receiver):
    copy.symlink_to(write_tree(bob.home / "outside", {"z": "z"}))
    write_tree(bob.home / "in", {"p (2)/y": "y", "f/x": "x"})
    write_tree(alice.home, {"f": "file"})
    assert set(statuses(mirror(alice, bob, "f", status=5)).values()) == {"failed"}
    assert copy.is_symlink() and read_tree(bob.home / "outside") == {"z": "z"}
    assert read_tree(bob.home / "in") == {"p (2)/y": "y", "f/x": "x"}


@pytest.mark.parametrize("by", ["patterns", "gitignore", "repository"])
def test_what_is_excluded_stays_even_deep_in_an_extra_folder(alice, bob, tree, copy, receiver, by):
    patterns = ["*.o", "/d/cache/", "build/"]
    if by != "patterns":
        (tree / ".gitignore").write_text("\n".join(patterns))
    if by == "repository":
        require("git")
        alice.shell("git init -q --template= p")
    options = [f"--exclude={pattern}" for pattern in patterns] if by == "patterns" else ["--gitignore"]
    kept = dict.fromkeys(["x.o", "d/cache/y", "old/deep/z.o", "old/build/w"], "kept")
    gone = dict.fromkeys(["cache/y", "old/deep/z.c", "old/other/v", "build"], "gone")
    write_tree(copy, kept | gone)
    mirror(alice, bob, *options)
    assert read_tree(copy).items() >= kept.items()
    assert trash(bob) == {f"p/{name}": text for name, text in gone.items()}
    mirror(alice, bob, "--check", *options)


def test_a_file_does_not_displace_a_folder_that_holds_something_excluded(alice, bob, tree, copy, receiver):
    write_tree(copy, {"a/x.o": "kept"})
    assert statuses(mirror(alice, bob, "--exclude=*.o", status=5))["p/a"] == "failed"
    assert (copy / "a/x.o").exists()


def test_an_empty_mount_point_removes_nothing(alice, bob, tree, copy, receiver):
    mirror(alice, bob)
    disk = alice.mount(tree, "1m")
    for _ in "empty", "just formatted":
        assert "mount point" in mirror(alice, bob, status=1).event("error")["message"]
        (disk / "lost+found").mkdir(exist_ok=True)
    assert read_tree(copy) == FILES


@pytest.mark.parametrize("closed", ["d", "a"])
def test_nothing_is_removed_unless_everything_could_be_read(alice, bob, copy, closed):
    tree = write_tree(alice.home_of("nobody") / "p", FILES)
    (tree / closed).chmod(0)
    bob.run("nearpeer", "trust", alice.run("nearpeer", "id", user="nobody").stdout.strip())
    start_receiver(bob, "--allow-mirror")
    held = read_tree(write_tree(copy, FILES | {"extra": "x", "d/extra": "y"}))
    run = mirror(alice, bob, status=5, user="nobody")
    assert "nothing was removed" in run.event("error")["message"]
    assert read_tree(copy) == held


def test_nothing_is_removed_when_the_transfer_fails(alice, bob, tree):
    inbox = bob.mount(bob.home / "in", "1m")
    start_mirror_receiver(bob, alice)
    write_tree(inbox, {"p/extra": "x" * 600_000})
    write_tree(tree, {"large": "y" * 600_000})
    assert mirror(alice, bob, status=1).event("error")["code"] == "no_space"
    assert (inbox / "p/extra").exists()


def test_after_a_lost_link_what_arrived_before_is_not_taken_for_extra(alice, bob, tree, copy, receiver):
    write_tree(copy, {"extra": "x"})
    make_file(tree / "film", 4 * MIB)
    sender = alice.start("nearsend", "--json", "--to", bob.address, "--mirror", "--limit=2M", "p")
    sender.event("file", path="p/a")
    bob.firewall("meta l4proto tcp reject with tcp reset")
    sender.event("notice", where=lambda notice: "link lost" in notice["message"])
    assert (copy / "extra").exists()
    bob.firewall()
    assert sender.wait() == 0 and len(receiver.events("offer")) == 1
    assert_same(tree, copy, metadata=True)
    assert trash(bob) == {"p/extra": "x"}


@pytest.mark.parametrize(
    ("is_trusted", "options"),
    [
        (True, []),
        (True, ["--trusted-only"]),
        (False, ["--yes", "--allow-mirror", "--on-conflict=overwrite"]),
        (True, ["--allow-mirror", "--on-conflict=skip"]),
    ],
)
def test_a_mirror_and_its_preview_need_their_own_permission(alice, bob, tree, copy, is_trusted, options):
    if is_trusted:
        trust(bob, alice)
    write_tree(copy, {"secret": "x"})
    start_receiver(bob, *options)
    for preview in [], ["--check"]:
        run = mirror(alice, bob, *preview, status=4)
        assert "mirror" in run.event("error")["message"] and "secret" not in run.stdout
    assert read_tree(bob.home / "in") == {"p/secret": "x"}


def test_the_prompt_says_that_a_yes_removes_files(alice, bob, tree, copy):
    write_tree(copy, {"extra": "x"})
    trust(bob, alice)
    with closing(Terminal(bob, "nearrecv", "in")) as screen:
        screen.shows("Receiving")
        sender = alice.start("nearsend", "--to", bob.address, "--mirror", "p")
        screen.shows(r"wants to mirror p(.|\n)*moved to the trash(.|\n)*Accept\?")
        screen.type("y" + ENTER)
        assert sender.wait() == 0
    assert trash(bob) == {"p/extra": "x"}


def test_the_receivers_settings_and_other_trashes_are_neither_named_nor_removed(alice, bob, tree, copy):
    bob.env |= {"XDG_CONFIG_HOME": str(copy / "conf"), "XDG_STATE_HOME": str(copy / "d/state")}
    write_tree(copy, {"conf/other": "o", ".nearby-trash/t": "t", "old/.NEARBY-TRASH/u": "u"})
    write_tree(tree, {".nearby-trash/mine": "m"})
    start_mirror_receiver(bob, alice)
    identity = device_id(bob)
    run = mirror(alice, bob)
    assert {path for path, status in statuses(run).items() if status != "saved"} == {"p/conf/other"}
    assert device_id(bob) == identity and (copy / "d/state/nearby/stamps-1.sqlite").exists()
    assert read_tree(copy / ".nearby-trash") == {"t": "t"} and read_tree(copy / "old")


def test_a_mount_point_stays_and_each_disk_has_its_own_trash(alice, bob, tree, copy):
    disks = [bob.mount(copy / name, "1m") for name in ["d", "old/disk"]]
    for folder in *disks, copy / "old":
        write_tree(folder, {"x": "x"})
    start_mirror_receiver(bob, alice)
    results = statuses(mirror(alice, bob, status=5))
    assert {path for path in results if results[path] == "failed"} == {"p/old/disk"}
    assert (disks[1] / "x").exists() and trash(bob) == {"p/old/x": "x"}
    assert [path.read_text() for path in disks[0].glob(".nearby-trash/*/x")] == ["x"]


def test_read_only_folders_are_mirrored_and_expire(alice, bob, tree):
    home = bob.home_of("nobody")
    bob.run("nearpeer", "trust", device_id(alice), user="nobody")
    receiver = start_receiver(bob, "--allow-mirror", user="nobody")
    alice.shell("echo x >p/d/x; chmod -R a-w p")
    mirror(alice, bob)
    alice.shell("rm -r p/d/e p/d/x")
    mirror(alice, bob)
    assert_same(tree, home / "in/p", metadata=True)
    receiver.stop()

    def stamp(days):
        return time.strftime("%Y-%m-%dT%H%M%SZ", time.gmtime(time.time() - days * 86400))

    hidden = home / "in/.nearby-trash"
    (made,) = hidden.glob("[0-9]*")
    assert read_tree(made) == {"p/d/e/c": "3", "p/d/x": "x\n"}
    (made / "link").symlink_to(home / "in/p")
    made.rename(hidden / f"{stamp(14.1)}-2")
    recent = stamp(13.9)
    bob.run("mkdir", hidden / recent, hidden / "2001", user="nobody")
    for options, left in (
        ([], {recent, "2001"}),
        (["--keep-trash=30"], {recent, "2001"}),
        (["--keep-trash=3m"], {recent, "2001"}),
        (["--keep-trash=13d"], {"2001"}),
    ):
        receiver = start_receiver(bob, "--allow-mirror", *options, user="nobody")
        mirror(alice, bob)
        assert set(os.listdir(hidden)) == left | {".gitignore"}
        receiver.stop()
    assert_same(tree, home / "in/p")


def test_a_backup_keeps_what_an_update_replaces(alice, bob, tree, copy, receiver):
    for text, options in ("first", []), ("second", []), ("third", ["--backup"]):
        (tree / "a").write_text(text)
        alice.run("nearsend", "--to", bob.address, "--update", *options, "p")
    assert trash(bob) == {"p/a": "second"} and (copy / "a").read_text() == "third"


def test_keep_newer_names_and_leaves_newer_files(alice, bob, tree, copy, receiver):
    write_tree(copy, {"a": "newer", "d/b": "older", "extra": "x"})
    os.utime(copy / "a", (2**31, 2**31))
    os.utime(copy / "d/b", (1, 1))
    results = statuses(mirror(alice, bob, "--keep-newer", status=5))
    assert results == {"p/a": "skipped", "p/d/b": "saved", "p/d/e/c": "saved", "p/extra": "removed"}
    assert read_tree(copy) == FILES | {"a": "newer"}


def test_a_receiver_that_would_ignore_a_feature_gets_no_contents(alice, bob, tree):
    receiver = bob.start("sh", "-c", "nearrecv --yes --stdout --json >copy")
    receiver.event("ready")
    assert "ignore --backup" in alice.run("nearsend", "--to", bob.address, "--backup", "p/a", status=1).stderr
    assert (bob.home / "copy").read_text() == ""


@pytest.mark.parametrize("kind", ["exfat", "ntfs-folding"])
def test_a_disk_that_folds_case_keeps_what_was_sent(alice, bob, tree, kind):
    require_disks()
    require(*KINDS[kind][0])
    inbox = mount_disk(bob, kind, bob.home / "in")
    start_mirror_receiver(bob, alice)
    write_tree(tree, {"Dog.PNG": "dog"})
    mirror(alice, bob)
    shutil.rmtree(tree / "d/e")
    (tree / "a").rename(tree / "A")
    mirror(alice, bob)
    held = {name.lower(): text for name, text in read_tree(inbox / "p").items()}
    assert held == {"a": "1", "d/b": "2", "dog.png": "dog"}


def test_localsend_is_sent_nothing_that_it_would_do_otherwise(alice, bob, tree):
    start_receiver(bob, "--yes", "--localsend")
    send = ["nearsend", "--protocol=localsend", "--to", bob.address, "p"]
    assert "cannot mirror" in alice.run(*send, "--mirror", status=2).stderr
    assert "ignore --keep-newer" in alice.run(*send, "--keep-newer", status=1).stderr
    assert read_tree(bob.home / "in") == {}
