"""Receiving where the destination is unusual: other file systems, mount points, shared and closed folders."""

import grp
import os
import subprocess
from pathlib import Path

import pytest
from lab import wait_until
from lab.accounts import account_of
from lab.disks import KINDS, mount_disk
from support import assert_same, make_file, require, require_disks, start_receiver
from support.commands import MIB, read_tree, trust, write_tree


@pytest.fixture(autouse=True)
def bob_trusts_alice(alice, bob):
    trust(bob, alice)


def mount(host, kind, folder="in", store=None):
    require(*KINDS[kind][0])
    require_disks()
    return mount_disk(host, kind, host.home / folder, store)


def send(alice, bob, *words, **how):
    return alice.run("nearsend", "--json", "--to", bob.address, *words, **how)


def results(sender):
    return {event["path"]: event for event in sender.events("file")}


def wire_bytes(sender):
    return sender.event("done")["wire_bytes"]


@pytest.mark.parametrize("kind", KINDS)
def test_twins_are_kept_apart_and_current(alice, bob, kind):
    inbox = mount(bob, kind)
    start_receiver(bob, "--yes")
    names = ["DOG.PNG", "Dog.png", "dog.png", "A/x", "a/x", "a/X"]

    def write(contents):
        write_tree(alice.home / "p", dict(zip(names, contents, strict=True)))
        return sorted(contents)

    first = write(["1", "2", "3", "4", "5", "6"])
    for _ in range(2):
        send(alice, bob, "p")
        assert sorted(read_tree(inbox).values()) == first
    # Each now has what the receiver holds for its twin.
    second = write(["2", "3", "7", "5", "6", "8"])
    send(alice, bob, "--update", "p")
    assert sorted(read_tree(inbox / "p").values()) == second
    third = write(["a", "b", "c", "d", "e", "f"])
    sender = send(alice, bob, "--update", "--remove-source", "p")
    assert sorted(read_tree(inbox / "p").values()) == third
    assert [(inbox / results(sender)[f"p/{name}"]["saved_as"]).read_text() for name in names] == third
    assert not (alice.home / "p").exists()
    assert sorted(os.listdir(inbox)) == [".nearby-trash", "p"]
    assert sorted(read_tree(inbox / ".nearby-trash").values()) == sorted(["*\n", *first, *second])


@pytest.mark.parametrize("kind", KINDS)
def test_a_tree_with_holes_arrives_and_is_updated(alice, bob, kind):
    inbox, source = mount(bob, kind), alice.home / "tree"
    for number in range(20):
        make_file(source / f"d{number % 3}/f{number}", 500 * number, seed=number)
    with make_file(source / "holes", 300_000).open("r+b") as file:
        file.seek(MIB)
        file.write(b"middle")
        file.truncate(2 * MIB)
    os.utime(source / "holes", (1_600_000_000, 1_600_000_000))
    start_receiver(bob, "--yes")
    send(alice, bob, source)
    assert_same(source, inbox / "tree")
    assert (inbox / "tree/holes").stat().st_mtime == 1_600_000_000
    with (source / "holes").open("r+b") as file:
        file.write(b"edit")
    updated = results(send(alice, bob, "--update", source))
    assert [path for path, event in updated.items() if event["replaced"]] == ["tree/holes"]
    assert_same(source, inbox / "tree")
    send(alice, bob, "--check", source)


def test_a_later_transfer_does_not_replace_another_spelling(alice, bob):
    inbox = mount(bob, "exfat")
    start_receiver(bob, "--yes")
    for name, folder in [("NOTE", "box"), ("note", "BOX")]:
        (alice.home / name).write_text(name)
        send(alice, bob, "--update", "--remove-source", "--into", folder, name)
    assert read_tree(inbox) == {"box/NOTE": "NOTE", "box/note (2)": "note"}


@pytest.mark.parametrize(("kind", "way"), [("exfat", "in/BOX/f"), ("sshfs", "behind/box/f")])
def test_a_file_sent_to_itself_by_another_way_is_not_removed(bob, kind, way):
    inbox = mount(bob, kind, store=bob.home / "behind")
    write_tree(inbox, {"box/f": "only copy"})
    start_receiver(bob, "--yes")
    other = {"XDG_CONFIG_HOME": str(bob.home / "other")}
    sender = send(bob, bob, "--into", "box", "--remove-source", way, env=other, status=None)
    assert results(sender)["f"]["status"] == "identical"
    assert read_tree(bob.home / "behind" if kind == "sshfs" else inbox) == {"box/f": "only copy"}


@pytest.mark.parametrize(
    ("kind", "name"),
    [("exfat", "a:b"), ("fat", "a?"), ("ntfs-folding", "con"), ("fuse-overlayfs", "x" * 255)],
)
def test_a_refused_name_costs_no_bytes(alice, bob, kind, name):
    inbox = mount(bob, kind)
    make_file(alice.home / "d" / name, 2 * MIB)
    make_file(alice.home / "d/sub" / name / "inner", 2 * MIB)
    write_tree(alice.home, {"d/fine": "fine"})
    start_receiver(bob, "--yes")
    sender = send(alice, bob, "d", status=5)
    for path in (f"d/{name}", f"d/sub/{name}/inner"):
        assert results(sender)[path]["reason"].endswith("does not allow that name")
    assert wire_bytes(sender) < 10_000
    assert read_tree(inbox) == {"d/fine": "fine"}


def test_a_link_fails_for_its_true_reason(alice, bob):
    mount(bob, "exfat")
    (write_tree(alice.home / "d", {"f": "f"}) / "link").symlink_to("f")
    start_receiver(bob, "--yes")
    assert "no symbolic links" in results(send(alice, bob, "d", status=5))["d/link"]["reason"]


def test_a_file_too_large_for_its_file_system_costs_no_bytes(alice, bob):
    require("mkfs.ext2")
    require_disks()
    # With blocks of 1 KiB, a file ends at 16 GiB.
    bob.shell("mkdir in; truncate --size=16M image; mkfs.ext2 -q -b 1024 image; mount -o loop image in")
    os.truncate(make_file(alice.home / "big", 2 * MIB), 20 << 30)
    start_receiver(bob, "--yes")
    sender = send(alice, bob, "big", status=5)
    assert "a file that large" in results(sender)["big"]["reason"]
    assert wire_bytes(sender) < 10_000


def test_a_file_past_the_receivers_own_limit_costs_no_bytes(alice, bob):
    make_file(alice.home / "big", 2 * MIB)
    bob.start("prlimit", f"--fsize={MIB}", "nearrecv", "--json", "--yes", "in").event("ready")
    sender = send(alice, bob, "big", status=5)
    assert "limit on a file's size" in results(sender)["big"]["reason"]
    assert wire_bytes(sender) < 10_000


def test_a_closed_folder_costs_no_bytes_and_a_drop_box_works(alice, bob):
    start_receiver(bob, "--yes", user="nobody")
    inbox, source = bob.home_of("nobody") / "in", make_file(alice.home / "f", 2 * MIB)
    for name, mode in [("closed", 0o755), ("drop", 0o733)]:
        (inbox / name).mkdir()
        (inbox / name).chmod(mode)
    sender = send(alice, bob, "--into", "closed", source, status=5)
    assert "cannot be written to" in results(sender)["f"]["reason"]
    assert wire_bytes(sender) < 10_000
    send(alice, bob, "--into", "drop", source)
    assert_same(source, inbox / "drop/f")
    assert os.listdir(inbox / "drop") == ["f"]


def test_a_shared_folder_gives_its_group_and_acl(alice, bob):
    require("setfacl", "getfacl")
    account_of("nobody")
    team = bob.home / "in/team"
    team.mkdir(parents=True)
    os.chown(team, -1, grp.getgrnam("users").gr_gid)
    bob.shell("chmod 2775 in/team; setfacl -d -m u:nobody:rwx,o::- in/team")
    source = write_tree(alice.home / "d", {"f": "1", "sub/deep/g": "2", "fixed/h": "3"})
    alice.shell("chmod -R g+w d; chmod 555 d/fixed")
    start_receiver(bob, "--yes")
    for path in [source, *sorted(source.rglob("*"))]:
        model = team / "model" / path.relative_to(source)
        (model.mkdir if path.is_dir() else model.touch)(path.stat().st_mode & 0o777)

    def rules(name):
        return bob.shell(f"cd in/team/{name}; find . | sort | xargs getfacl")

    for options in [(), ("--update",)]:
        send(alice, bob, *options, "--into", "team", source)
        assert rules("d") == rules("model")
    assert sorted(os.listdir(team)) == ["d", "model"]


@pytest.mark.parametrize("words", [("--into", "films", "films/f"), ("films",)], ids=["into", "merged"])
@pytest.mark.parametrize("how", ["-t tmpfs tmpfs", "--bind in/elsewhere"], ids=["disk", "bind"])
def test_a_mount_point_below_the_inbox_takes_files(alice, bob, words, how):
    inbox = bob.mount(bob.home / "in", "1M" if "tmpfs" in how else "8M")
    bob.shell(f"mkdir in/films in/elsewhere; mount {how} in/films")
    source = make_file(alice.home / "films/f", 2 * MIB)
    start_receiver(bob, "--yes")
    send(alice, bob, *words)
    assert_same(source.parent, inbox / "films")


def test_a_transfer_into_a_mount_point_resumes(alice, bob):
    films = bob.mount(bob.home / "in/films", "16M")
    source = make_file(alice.home / "f", 8 * MIB)
    start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", bob.address, "--limit", "2M", "--into", "films/new", source)
    wait_until(lambda: any(path.stat().st_size > MIB for path in films.glob(".nearby*/*/*")), "a partial", 20)
    sender.kill()
    assert send(alice, bob, "--into", "films/new", source).event("done")["reused_bytes"] > 0
    assert_same(source, films / "new/f")


def test_the_sender_does_not_learn_the_folders_path(alice, bob):
    bob.mount(bob.home / "in", "1M")
    receiver = start_receiver(bob, "--yes")
    sender = send(alice, bob, make_file(alice.home / "f", 2 * MIB), status=None)
    assert sender.event("error")["code"] == "no_space"
    assert str(bob.home) not in sender.stdout + sender.stderr
    assert str(bob.home) in receiver.event("error")["message"]


def test_a_file_is_published_while_standard_input_is_idle(alice, bob):
    receiver = start_receiver(bob, "--yes")
    make_file(alice.home / "f", 1000)
    alice.start("nearsend", "--to", bob.address, "f", "-", stdin=subprocess.PIPE)
    receiver.event("file", path="f")
    assert_same(alice.home / "f", bob.home / "in/f")


def test_a_check_is_not_held_to_the_size_limit(alice, bob):
    for folder in (alice.home, bob.home / "in"):
        make_file(folder / "f", 2 * MIB)
    start_receiver(bob, "--yes", "--max-size", "1M")
    assert results(send(alice, bob, "--check", "f"))["f"]["status"] == "identical"


def test_a_sender_cannot_touch_the_receivers_settings(alice, bob):
    bob.shell("mkdir -p .config/nearby view; mount --bind .config/nearby view")
    bob.start("nearrecv", "--json", "--yes", bob.home).event("ready")
    # The first transfer teaches the receiver its sender's name.
    send(alice, bob, "--text", "hello")
    before = read_tree(bob.home / ".config/nearby")
    forged = {"identity": "mine", "config": "yes = true"}
    write_tree(alice.home / "out/.config/nearby", forged)
    write_tree(alice.home / "out/view", forged)
    write_tree(alice.home / "out/.config", {"other": "fine"})
    sender = send(alice, bob, "--update", "out/.config", "out/view", status=5)
    assert {path for path, event in results(sender).items() if event["status"] != "failed"} == {
        ".config/other"
    }
    assert read_tree(bob.home / ".config/nearby") == before
    (alice.home / "identity").write_text(before["identity"])
    guess = send(alice, bob, "--check", "--into", ".config/nearby", "identity", status=5)
    assert results(guess)["identity"]["status"] == "failed"


def test_settings_on_a_folding_disk_are_safe_under_other_spellings(alice, bob):
    inbox = mount(bob, "exfat")
    (inbox / "conf/nearby").mkdir(parents=True)
    start_receiver(
        bob, "--yes", "--on-conflict", "overwrite", env={"XDG_CONFIG_HOME": str(bob.home / "in/conf")}
    )
    before = read_tree(inbox / "conf/nearby")
    write_tree(alice.home, {"NEARBY/IDENTITY": "mine", "NEARBY/config": "yes = true"})
    send(alice, bob, "--update", "--into", "CONF", "NEARBY", status=5)
    assert read_tree(inbox / "conf/nearby") == before


def test_both_ends_name_a_newer_copy_that_is_replaced(alice, bob):
    write_tree(alice.home / "d", {"stale": "1", "fresh": "1", "new": "1"})
    write_tree(bob.home / "in/d", {"stale": "2", "fresh": "2"})
    os.utime(alice.home / "d/stale", (1000, 1000))
    os.utime(bob.home / "in/d/fresh", (1000, 1000))
    receiver = start_receiver(bob, "--yes")
    for end in (send(alice, bob, "--update", "--force", "d"), receiver):
        assert end.event("done")["replaced"] == 2
        assert {Path(path).name: event["replaced"] for path, event in results(end).items()} == {
            "stale": True,
            "fresh": True,
            "new": False,
        }
        assert [event["message"] for event in end.events("notice")] == [
            "replaced 'd/stale', although the receiver's copy was newer or its own work; that is in its trash"
        ]
