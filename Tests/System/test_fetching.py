"""nearget and nearsend --share between hosts, without a terminal."""

import os
import re
import shlex
import zipfile
from datetime import datetime

import pytest
from lab.disks import mount_disk
from support import REPOSITORY, assert_same, make_file, require, require_disks, start_receiver
from support.commands import MIB, await_bytes, device_id, only_line, read_tree, settings, trust, write_tree
from support.sharing import fetch, listed, start_share

FILES = {"a.txt": "a", "old/b.txt": "bb", "old/deep/c.txt": "ccc"}


@pytest.fixture
def films(bob):
    return write_tree(bob.home / "films", FILES)


def test_paths_arrive_under_their_last_names_and_no_path_is_everything(alice, bob, films):
    (films / "link").symlink_to("a.txt")
    sharer = start_share(bob, "--yes", "films", make_file(bob.home / "note", 10))
    done = fetch(alice, "/films/old/", "./films/a.txt").event("done")
    assert read_tree(alice.home / "in") == {"a.txt": "a", "old/b.txt": "bb", "old/deep/c.txt": "ccc"}
    assert sharer.event("done")["transfer"] == done["transfer"]

    alice.run("nearget", "--from", bob.address)
    assert_same(films, alice.home / "films", metadata=True)
    assert_same(bob.home / "note", alice.home / "note")
    for host, direction in (alice, "in"), (bob, "out"):
        entry = host.run("nearpeer", "history", "--json").events("history")[0]
        assert (entry["direction"], entry["outcome"], entry["bytes"]) == (direction, "done", 6)


def test_listings_show_sharers_and_the_share_as_it_is_now(alice, bob, films):
    start_share(bob, "--yes", "films")
    start_receiver(alice)
    assert [peer["name"] for peer in alice.run("nearget", "--list", "--json").events("peer")] == ["bob"]
    assert listed(alice) == ["films"]
    (films / "new").symlink_to("nowhere")
    os.utime(films / "a.txt", (0, 86400))
    entries = fetch(alice, "--list", "films").events("entry")
    assert [(entry["path"], entry["kind"], entry["size"]) for entry in entries] == [
        ("films/a.txt", "file", 1),
        ("films/new", "link", None),
        ("films/old", "folder", None),
    ]
    assert datetime.fromisoformat(entries[0]["modified"]).timestamp() == 86400
    assert listed(alice, "films/old/b.txt") == ["films/old/b.txt"]
    lines = alice.run("nearget", "--list", "--from", "bob", "films/old").stdout.splitlines()
    assert [(line.split()[0], line.split()[-1]) for line in lines] == [
        ("2", "films/old/b.txt"),
        ("folder", "films/old/deep/"),
    ]


def test_neither_trust_nor_the_config_file_opens_a_share(alice, bob, films):
    trust(bob, alice)
    (settings(bob) / "config").write_text(f"yes\nto = {device_id(alice)}\n[nearsend]\nyes\n")
    sharer = start_share(bob, "films")
    for words in [], ["--list"]:
        refused = fetch(alice, *words, status=4)
        assert "films" not in refused.stdout + refused.stderr
    assert device_id(alice) in sharer.event("error")["message"]
    assert read_tree(alice.home / "in") == {}


def test_to_lets_in_that_key_and_not_its_namesake(lab, alice, bob, films):
    assert "no known device" in only_line(bob.run("nearsend", "--share", "--to", "alice", "films", status=2))
    start_receiver(alice, "--yes")
    bob.run("nearsend", "--to", "alice", "--text", "hello")
    start_share(bob, "--to", "Alice", "films")
    assert listed(alice) == ["films"]
    fetch(lab.host("carol"), "--name", "alice", status=4)


def test_a_name_is_held_to_its_key_and_still_reaches_the_receiver(lab, alice, bob, films):
    sharer = start_share(bob, "--yes", "films")
    start_receiver(bob, "--yes")
    for _ in range(2):
        assert listed(alice) == ["films"]
        alice.run("nearsend", "--to", "bob", "--text", "hello")
    sharer.stop()
    start_share(lab.host("carol"), "--yes", "--name", "bob", make_file(lab.folder / "bait", 1))
    fetch(alice, "--wait", 1, status=7)


def test_mistakes_are_named_in_one_line(alice, bob, films):
    def error(*words, status):
        return only_line(alice.run("nearget", *words, status=status))

    assert "nearsend --share" in error("--from", "bob", "--wait", "0.3", status=3)
    assert "no terminal" in error("films", status=2)
    start_share(bob, "--yes", "films")
    listed(alice)
    assert "'films/gone' is not shared" in error("-q", "--from", "bob", "films/gone", status=1)
    assert "'..'" in error("--from", "bob", "films/../x", status=2)
    assert "both arrive as 'x'" in error("--from", "bob", "a/x", "b/x", status=2)
    refused = alice.run("nearsend", "-q", "--to", f"{bob.address}:24818", "--text", "x", status=4)
    assert "takes none" in only_line(refused)
    assert "check the path" in only_line(bob.run("nearsend", "--share", "gone", status=1))


def test_a_share_of_the_home_folder_keeps_back_what_is_private(alice, bob):
    write_tree(bob.home, {"open": "", "x.tmp": "", ".nearby-partial/p": "", ".nearby-trash/t/old": ""})
    write_tree(bob.home, {"work/.gitignore": "built\n", "work/built": "", "work/keys/k": "", "work/kept": ""})
    (settings(bob) / "config").write_text("exclude = *.tmp\n")
    start_share(bob, "--yes", "--gitignore", "--exclude", "/work/keys", bob.home)
    (bob.home / "copy").write_bytes((settings(bob) / "identity").read_bytes())
    top = bob.home.name
    fetch(alice, f"{top}/work")
    fetch(alice)
    public = ["open", "work/.gitignore", "work/kept"]
    assert sorted(read_tree(alice.home / "in")) == sorted([f"{top}/{name}" for name in public] + public[1:])
    assert listed(alice, f"{top}/.config") == []
    for name in "copy", "x.tmp", "work/built", "work/keys/k", ".config/nearby/identity":
        assert fetch(alice, f"{top}/{name}", status=1).event("error")["code"] == "not_shared"
    for path in settings(bob) / "config", ".nearby-trash/t":
        assert "cannot share" in only_line(bob.run("nearsend", "--share", path, status=1))


def test_another_letter_case_does_not_get_past_an_exclusion(alice, bob):
    require("mkfs.exfat", "mount.exfat-fuse")
    require_disks()
    write_tree(mount_disk(bob, "exfat", bob.home / "stick"), {"keys/k": "", "open/o": ""})
    start_share(bob, "--yes", "--exclude", "keys", "stick")
    assert listed(alice, "stick/open") == ["stick/open/o"]
    assert fetch(alice, "stick/KEYS/k", status=1).event("error")["code"] == "not_shared"


def test_a_mirror_removes_only_in_what_was_named_and_spares_what_is_excluded(alice, bob, films):
    start_share(bob, "--yes", "--exclude", "/old/mine", "films")
    (films / "empty").mkdir()
    held = {"old/extra": "x", "old/mine": "m", "old/b.txt": "stale", "beside": "s", "empty/e": "e"}
    copy = write_tree(alice.home / "in", held)
    preview = fetch(alice, "--mirror", "--check", "films/old", status=5).events("file")
    assert [file["path"] for file in preview if file["status"] == "extra"] == ["old/extra"]
    assert "holds nothing" in fetch(alice, "--mirror", "films/empty", status=1).event("error")["message"]
    assert read_tree(copy) == held

    assert fetch(alice, "--mirror", "films/old").event("done")["removed"] == 1
    trash = read_tree(next(copy.glob(".nearby-trash/[0-9]*")))
    assert trash == {"old/extra": "x", "old/b.txt": "stale"}
    assert read_tree(copy / "old") == {"mine": "m", "b.txt": "bb", "deep/c.txt": "ccc"}
    assert (copy / "beside").exists()

    (copy / "old/b.txt").write_text("edited")
    fetch(alice, "--update", "--keep-newer", "films/old", status=5)
    fetch(alice, "--update", "--force", "--backup", "--checksum", "films/old")
    assert "edited" in read_tree(copy / ".nearby-trash").values()


def test_only_a_fetch_that_uses_the_trash_expires_it(alice, bob, films):
    start_share(bob, "--yes", "films")
    trash = write_tree(alice.home / "in/.nearby-trash", {"2020-01-01T000000Z/old": "x"})
    fetch(alice, "films")
    assert trash.exists()
    fetch(alice, "--mirror", "films")
    assert not trash.exists()


def test_an_archive_keeps_hard_links_and_attributes(alice, bob, films):
    (films / "old/twin").hardlink_to(films / "old/b.txt")
    for name in "old", "old/deep/c.txt":
        os.setxattr(films / name, "user.note", name.encode())
    start_share(bob, "--yes", "films")
    fetch(alice, "--archive", "films/old")
    copy = alice.home / "in"
    assert (copy / "old/twin").samefile(copy / "old/b.txt")
    for name in "old", "old/deep/c.txt":
        assert os.getxattr(copy / name, "user.note") == name.encode()


def test_conflicts_updates_and_checks(alice, bob, films):
    start_share(bob, "--yes", "films")
    big = make_file(films / "big", 8 * MIB)
    fetch(alice, "films")
    big.write_bytes(b"new" + big.read_bytes())
    assert alice.run(
        "nearget", "--from", "bob", "--dir", "in", "--check", "films", status=5
    ).stdout.split() == ["different", "films/big"]
    fetch(alice, "--on-conflict", "skip", "films", status=5)
    done = fetch(alice, "--update", "films").event("done")
    assert done["replaced"] == 1 and done["wire_bytes"] < MIB
    assert_same(films, alice.home / "in/films")
    (films / "a.txt").write_text("other")
    fetch(alice, "films")
    assert (alice.home / "in/films/a (2).txt").read_text() == "other"


def test_a_fetch_behind_a_closed_firewall_outlasts_a_restart_and_a_kill(alice, bob):
    require("nft")
    alice.firewall("ct state established accept", "udp dport 5353 accept", "meta l4proto { tcp, udp } drop")
    film = make_file(bob.home / "film", 24 * MIB)
    sharer = start_share(bob, "--yes", "--limit", "8M", "film")
    fetcher = alice.start("nearget", "--json", "--from", "bob", "--dir", "in", "film")
    await_bytes(fetcher, 3 * MIB)
    sharer.kill()
    sharer = start_share(bob, "--yes", "--limit", "8M", "film")
    await_bytes(fetcher, 8 * MIB)
    fetcher.kill()
    sharer.stop()
    start_share(bob, "--yes", "film")
    assert fetch(alice, "film").event("done")["reused_bytes"] >= 7 * MIB
    assert_same(film, alice.home / "in/film")


def test_32_fetchers_at_once_get_identical_copies(lab, alice, bob):
    for number in range(20):
        make_file(bob.home / f"class/{number % 3}/{number}", 50_000, seed=number)
    sharer = start_share(bob, "--yes", "--limit", "1M", "class")
    # 18 of them are one device, which is more than it is served at once.
    homes = [alice.home / f"home{max(number, 17)}" for number in range(32)]
    fetchers = [
        alice.start("nearget", "--from", bob.address, "--dir", f"in{n}", env={"XDG_CONFIG_HOME": str(home)})
        for n, home in enumerate(homes)
    ]
    assert [fetcher.wait(120) for fetcher in fetchers] == [0] * 32
    for number in range(32):
        assert_same(bob.home / "class", alice.home / f"in{number}/class")
        sharer.event("done")


COMPLETERS = {
    "bash": """source <(nearget --completions bash); COMP_LINE=$0; COMP_POINT=${#0}
        COMP_WORDS=(nearget word); COMP_CWORD=1; _nearget 2>/dev/null
        eval "printf '%s\\n' ${COMPREPLY[*]}" """,
    "fish": "nearget --completions fish | source; complete -C $argv[1]",
}


@pytest.mark.parametrize("shell", COMPLETERS)
def test_paths_complete_and_nobody_is_asked(lab, alice, bob, shell):
    require(shell)
    write_tree(bob.home / "my films", {"a $(b).mkv": "", "all/c": "", "a\nb": "", "z": ""})
    sharer = start_share(bob, "--to", device_id(alice), "my films")

    def complete(host):
        return host.run(shell, "-c", COMPLETERS[shell], r"nearget --from=bob my\ films/a").stdout

    assert sorted(complete(alice).splitlines()) == ["my films/a $(b).mkv", "my films/all/"]
    assert complete(lab.host("carol")).strip() == ""
    assert [event["event"] for event in sharer.events()] == ["ready"]


def test_the_page_keeps_back_the_same_files(bob):
    write_tree(bob.home / "films", {"shown": "", "hidden.tmp": ""})
    sharer = bob.start(
        "nearsend", "--share", "--json", "--web", "--to", "0" * 64, "--exclude", "*.tmp", "films"
    )
    archive = bob.home / "all.zip"
    bob.run("curl", "-kfsSo", archive, sharer.event("web")["url"] + "all.zip")
    assert zipfile.ZipFile(archive).namelist() == ["films/", "films/shown"]


def test_the_units_command_shares_the_public_folder(alice, bob):
    unit = (REPOSITORY / "Tools/packaging/nearshare.service").read_text()
    words = re.search(r"^ExecStart=/usr/bin/(.*)", unit, re.MULTILINE)[1]
    default = re.search(r"^Environment=SHARE=(.*)", unit, re.MULTILINE)[1]
    write_tree(bob.home / "Public", FILES)
    sharer = bob.start(*shlex.split(words.replace("$SHARE", default)))
    sharer.line("Sharing Public")
    fetch(alice, status=4)
    assert sharer.stop() == 143


def test_a_port_without_a_share_is_not_ignored(alice, bob):
    result = alice.run("nearsend", "--json", "--to", bob.address, "--port", "5000", "--text", "hi", status=2)
    assert "--to HOST:PORT" in result.events("error")[0]["message"]
