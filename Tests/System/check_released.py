"""The released commands, from $NEARBY_RELEASED_BIN, against the present ones. `make check-compat` runs it."""

import os
import shutil
from pathlib import Path

import pytest
from support import PROGRAMS, assert_same, make_file, start_receiver
from support.commands import (
    MIB,
    await_bytes,
    device_id,
    let_the_clock_tick,
    read_tree,
    settings,
    trust,
    write_tree,
)

VERSIONS = {"old": Path(os.environ["NEARBY_RELEASED_BIN"]).resolve(), "new": PROGRAMS}
BOTH_WAYS = [("old", "new"), ("new", "old")]


def install(host, version):
    """Has the host run that version from now on, with the settings and files that it has."""
    host.env["PATH"] = f"{VERSIONS[version]}:{host.env['PATH']}"
    for command in "nearsend", "nearrecv", "nearpeer":
        assert shutil.which(command, path=host.env["PATH"]) == str(VERSIONS[version] / command)


@pytest.fixture(params=BOTH_WAYS, ids="-to-".join)
def versions(request, alice, bob):
    """Alice has the first, and Bob the second."""
    install(alice, request.param[0])
    install(bob, request.param[1])
    return request.param


def test_files_and_a_folder_arrive(alice, bob, versions):
    film = make_file(alice.home / "film", 5 * MIB)
    tree = write_tree(alice.home / "tree", {"empty": "", "a/b/é ü.txt": "text " * 100_000, "run": "#!"})
    (tree / "run").chmod(0o755)
    (tree / "link").symlink_to("run")
    (tree / "hollow").mkdir()
    receiver = start_receiver(bob, "--yes", "--once")
    sender = alice.run("nearsend", "--json", "--to", "bob", "--compress", "zstd", film, tree)
    assert receiver.wait() == 0
    assert sender.event("offer")["code"] == receiver.event("offer")["code"]
    for source in film, tree:
        assert_same(source, bob.home / "in" / source.name, metadata=True)


def test_a_text_arrives(alice, bob, versions):
    receiver = start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "grüße")
    assert receiver.event("text")["text"] == "grüße"


def test_a_stream_arrives(alice, bob, versions):
    file = make_file(alice.home / "file", 3 * MIB)
    receiver = bob.start("sh", "-c", "nearrecv --yes --stdout --json >copy")
    receiver.event("ready")
    alice.run("sh", "-c", "cat file | nearsend --to bob -")
    assert receiver.wait() == 0
    assert_same(file, bob.home / "copy")


def test_a_check_finds_a_change_and_an_update_sends_only_that(alice, bob, versions):
    file = make_file(alice.home / "project/data", 4 * MIB)
    trust(bob, alice)
    start_receiver(bob, "--trusted-only")
    send = ["nearsend", "--json", "--to", "bob", "project"]
    alice.run(*send)
    alice.run(*send, "--check")
    with file.open("r+b") as changed:
        changed.write(b"changed")
    assert alice.run(*send, "--check", status=5).event("file", status="different")["path"] == "project/data"
    update = ["--update", "--force"] if versions[1] == "old" else ["--update"]
    assert alice.run(*send, *update).event("done")["reused_bytes"] > 3 * MIB
    assert_same(file.parent, bob.home / "in/project")


def test_a_refusal_keeps_its_status(alice, bob, versions):
    start_receiver(bob, "--trusted-only")
    alice.run("nearsend", "--to", "bob", "--text", "hello", status=4)


def test_a_receiver_is_listed_and_pinged(alice, bob, versions):
    start_receiver(bob)
    peer = alice.start("nearsend", "--list", "--json", "--protocol", "nearby", "--wait", 2).event("peer")
    assert (peer["name"], peer["id"]) == ("bob", device_id(bob))
    alice.run("nearpeer", "ping", "--count", 2, "bob")


def test_settings_that_one_wrote_are_read_by_the_other(alice, bob, versions):
    write_tree(alice.home, {"d/kept": "1", "d/left.tmp": "2"})
    (settings(alice) / "config").write_text("[nearsend]\nto = bob\nexclude = *.tmp\n")
    trust(bob, alice)
    receiver = start_receiver(bob, "--trusted-only", "--once")
    alice.run("nearsend", "--text", "remember me")
    assert receiver.wait() == 0

    def stored(host):
        devices = host.run("nearpeer", "known", "--json").events()
        return device_id(host), [(each["id"], each["name"], each["trusted"]) for each in devices]

    before = stored(alice), stored(bob)
    assert before[0][1] == [(device_id(bob), "bob", False)]
    install(alice, versions[1])
    install(bob, versions[0])
    assert (stored(alice), stored(bob)) == before
    start_receiver(bob, "--trusted-only")
    alice.run("nearsend", "d")
    assert read_tree(bob.home / "in/d") == {"kept": "1"}


@pytest.mark.parametrize("swaps", [False, True], ids=["same-ends", "swapped-ends"])
def test_an_interrupted_transfer_is_resumed(alice, bob, versions, swaps):
    film = make_file(alice.home / "film", 24 * MIB)
    receiver = start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", "bob", "--limit", "8M", "--retry", 0, film)
    await_bytes(receiver, 8 * MIB)
    receiver.kill()
    assert sender.wait() == 6
    if swaps:
        install(alice, versions[1])
        install(bob, versions[0])
    start_receiver(bob, "--yes")
    assert alice.run("nearsend", "--json", "--to", "bob", film).event("done")["reused_bytes"] >= 4 * MIB
    assert_same(film, bob.home / "in/film")
    assert [path.name for path in (bob.home / "in").iterdir()] == ["film"]


def test_a_sender_redials_a_receiver_that_comes_back_as_the_other_version(alice, bob, versions):
    film = make_file(alice.home / "film", 24 * MIB)
    receiver = start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", "bob", "--limit", "8M", film)
    await_bytes(receiver, 8 * MIB)
    receiver.kill()
    install(bob, versions[0])
    assert start_receiver(bob, "--yes").event("done")["reused_bytes"] >= 4 * MIB
    assert sender.wait() == 0
    assert_same(film, bob.home / "in/film")


def test_the_release_says_that_a_restore_needs_a_newer_version(alice, bob):
    install(bob, "old")
    trust(bob, alice)
    start_receiver(bob, "--allow-mirror")
    assert "newer version" in alice.run("nearpeer", "restore", "--from", "bob", "p", status=None).stderr


def test_a_mirror_that_the_release_received_is_restored_to_its_sender(alice, bob):
    tree = write_tree(alice.home / "p", {"a": "one", "d/b": "two"})
    let_the_clock_tick()
    for version in "old", "new":
        install(alice, version)
        install(bob, version)
        trust(bob, alice)
        receiver = start_receiver(bob, "--allow-mirror")
        alice.run("nearsend", "--to", "bob", "--mirror", "p")
        if version == "old":
            receiver.stop()
    shutil.rmtree(tree / "d")
    alice.run("nearsend", "--to", "bob", "--mirror", "p")
    alice.run("nearpeer", "restore", "--from", "bob", "p", "--dir", "was")
    assert read_tree(alice.home / "was/p") == {"a": "one", "d/b": "two"}


def test_an_old_sharer_is_not_trusted_with_exclusions_or_a_limit(alice, bob):
    install(bob, "old")
    share = write_tree(bob.home / "p", {"a": "1", "b.tmp": "2"})
    bob.start("nearsend", "--json", "--share", "--yes", share).event("ready")
    for option in "--exclude=*.tmp", "--limit=1M":
        assert "upgrade" in alice.run("nearget", "--from", "bob", option, "p", status=1).stderr
    assert not (alice.home / "p").exists()
    alice.run("nearget", "--from", "bob", "p/*.tmp")
    assert (alice.home / "b.tmp").read_text() == "2"
