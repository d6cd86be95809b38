"""The everyday jobs that the manual gives as examples, and the options that they rest on."""

import os
import subprocess

import pytest
from support import assert_same, make_file, require, start_receiver
from support.commands import MIB, device_id, only_line, read_tree, settings, trust, write_tree
from support.desktop import Desktop


def test_move_a_photo_library_and_free_the_space(alice, bob):
    photos = {"a.jpg": "a", "trip/b.jpg": "b"}
    library = write_tree(alice.home / "Photos", {**photos, "cache.tmp": "c"})
    start_receiver(bob, "--yes")
    send = ("nearsend", "--to", "bob", "--into", "2026", "--exclude", "*.tmp", "Photos")
    assert "Photos/trip/b.jpg" in alice.run(*send, "--check", status=5).stdout
    assert list((bob.home / "in").iterdir()) == []
    alice.run(*send)
    alice.run(*send, "--check")
    (library / "a.jpg").write_text("retouched")
    assert (
        alice.run(*send, "--check", "--json", status=5).event("file", status="different")["path"]
        == "Photos/a.jpg"
    )
    alice.run(*send, "--remove-source")
    assert read_tree(library) == {"cache.tmp": "c"}
    assert read_tree(bob.home / "in/2026/Photos") == {**photos, "a (2).jpg": "retouched"}


@pytest.mark.parametrize(
    ("options", "status"), [(["--yes", "--no-sync"], 1), (["--yes", "--on-conflict=skip"], 5), ([], 4)]
)
def test_a_source_stays_unless_every_recipient_has_it_on_disk(lab, alice, bob, options, status):
    carol = lab.host("carol")
    write_tree(alice.home, {"f": "mine"})
    write_tree(carol.home / "in", {"f": "theirs"})
    start_receiver(bob, "--yes")
    start_receiver(carol, *options)
    alice.run("nearsend", "--remove-source", "--to", "bob", "--to", "carol", "f", status=status)
    assert (alice.home / "f").read_text() == "mine"


def test_the_receivers_own_copy_is_never_removed(alice):
    write_tree(alice.home / "in", {"f": "only copy"})
    start_receiver(alice, "--yes")
    alice.run("nearsend", "--remove-source", "--to", "127.0.0.1", "in/f", status=None)
    assert read_tree(alice.home / "in") == {"f": "only copy"}


def test_keep_a_working_folder_current(alice, bob):
    kept = {".gitignore": "build/\n", "main.c": "1", "old.c": "1"}
    project = write_tree(alice.home / "project", {**kept, "build/main.o": "o", ".git/HEAD": "h"})
    trust(bob, alice)
    start_receiver(bob, "--trusted-only")
    send = ("nearsend", "--to", "bob", "--update", "--gitignore", "--exclude", ".git", "project")
    alice.run(*send)
    (project / "main.c").write_text("2")
    (project / "old.c").unlink()
    alice.run(*send)
    assert read_tree(bob.home / "in/project") == {**kept, "main.c": "2"}


def test_collect_one_file_from_each_of_twenty_people(alice, bob):
    start_receiver(bob, "--yes", "--by-sender", "--max-size", "50M")
    expected, senders = {}, []
    for number, name in enumerate(["Sam"] * 18 + ["../up", ".nearby"]):
        home = write_tree(alice.home / str(number), {"essay.txt": f"essay {number}"})
        how = {"env": {"HOME": str(home)}, "cwd": home}
        expected[alice.run("nearpeer", "id", **how).stdout[:8]] = f"essay {number}"
        senders.append(alice.start("nearsend", "--name", name, "--to", bob.address, "essay.txt", **how))
    assert {sender.wait() for sender in senders} == {0}
    saved = read_tree(bob.home / "in")
    assert {path.removesuffix(")/essay.txt")[-8:]: text for path, text in saved.items()} == expected
    assert all(path.count("/") == 1 and not path.startswith(".") for path in saved)


@pytest.mark.parametrize("by", ["name", "address"])
def test_wait_for_a_colleague(alice, bob, by):
    file = make_file(alice.home / "report.pdf", 1000)
    peer = bob.name if by == "name" else bob.address
    sender = alice.start("nearsend", "--to", peer, "--wait", "8h", "--timeout", "forever", file)
    sender.line("Looking for")
    start_receiver(bob, "--yes")
    assert sender.wait() == 0
    assert_same(file, bob.home / "in/report.pdf")


def test_text_is_printed_and_cannot_drive_the_terminal(alice, bob):
    receiver = bob.start("nearrecv", "--yes", "in")
    receiver.line("Receiving")
    alice.run("nearsend", "--to", "bob", "--text", r"C:\dir")
    alice.run("sh", "-c", r"printf 'two\nlines\033[2J\n' | nearsend --to bob --text -")
    receiver.stop()
    assert receiver.stdout.startswith("C:\\dir\ntwo\nlines")
    assert "\x1b" not in receiver.stdout
    assert list((bob.home / "in").iterdir()) == []


def test_a_tar_stream_needs_no_temporary_file(alice, bob):
    make_file(alice.home / "dir/f", 5 * MIB)
    receiver = bob.start("bash", "-o", "pipefail", "-c", "nearrecv --yes --stdout --json | tar x")
    receiver.event("ready")
    alice.run("nearsend", "--to", "bob", "dir", status=4)
    alice.run("sh", "-c", "tar c dir | nearsend --to bob -")
    assert receiver.wait() == 0
    assert_same(alice.home / "dir", bob.home / "dir")
    assert not (bob.home / "Downloads").exists()


def test_standard_input_reaches_several_recipients(lab, alice, bob):
    carol = lab.host("carol")
    file = make_file(alice.home / "f", 9 * MIB)
    for host in bob, carol:
        start_receiver(host, "--yes")
    alice.run("sh", "-c", "cat f | nearsend --to bob --to carol --as copy -")
    for host in bob, carol:
        assert_same(file, host.home / "in/copy")


def test_a_dry_run_lists_what_exclusions_leave(alice):
    write_tree(alice.home / "d", {"a.c": "1", "a.o": "2", "keep.o": "3", "log/x": "4"})
    (alice.home / "skip").write_bytes("# built\r\n\r\n*.o\r\nlog/\r\n".encode("utf-16"))
    run = alice.run("nearsend", "--dry-run", "--exclude-from", "skip", "--exclude", "!keep.o", "d")
    assert sorted(run.stdout.splitlines()) == ["d/", "d/a.c", "d/keep.o"]


def test_a_dry_run_describes_the_offer_that_its_options_make(alice):
    write_tree(alice.home, {f"f{number}": "x" for number in range(1002)})
    run = alice.run("sh", "-c", "nearsend --dry-run --json --update --into a/b f*")
    offer = run.event("offer")
    assert (len(offer["names"]), offer["other_names"], offer["files"]) == (1000, 2, 1002)
    assert (offer["intent"], offer["into"]) == ("update", "a/b")


@pytest.mark.parametrize("command", ["nearsend --dry-run f", "nearsend --dry-run --json f", "nearpeer id"])
def test_a_listing_that_cannot_be_written_is_a_failure(alice, command):
    write_tree(alice.home, {"f": "x"})
    assert (
        "cannot write to standard output" in alice.run("sh", "-c", f"{command} >/dev/full", status=1).stderr
    )


def test_a_folder_that_the_receiver_lacks_is_marked_as_one(alice, bob):
    (alice.home / "empty").mkdir()
    start_receiver(bob, "--yes")
    run = alice.run("nearsend", "--json", "--check", "--to", bob.address, "empty", status=5)
    assert run.event("file", path="empty", status="missing")["folder"] is True


def test_exec_gets_paths_and_the_sender_as_plain_words(alice, bob):
    name, sender = "$(touch pwned); *", "`touch pwned`"
    write_tree(alice.home, {name: "new", "d/f": "2"})
    write_tree(bob.home / "in", {name: "old"})
    command = r'printf "%s\n" "$NEARBY_PEER_NAME" "$NEARBY_PEER_ID" "$@" >log; echo chatter'
    receiver = start_receiver(bob, "--yes", "--once", "--exec", command)
    alice.run("nearsend", "--name", sender, "--to", "bob", name, "d")
    assert receiver.wait() == 0
    paths = [str(bob.home / "in" / each) for each in (f"{name} (2)", "d")]
    assert (bob.home / "log").read_text().splitlines() == [sender, device_id(alice), *paths]
    assert not list(bob.home.rglob("pwned"))
    assert "chatter" not in receiver.stdout


def test_a_failed_exec_undoes_nothing(alice, bob):
    write_tree(alice.home, {"f": "1"})
    receiver = start_receiver(bob, "--yes", "--once", "--exec", "exit 9")
    alice.run("nearsend", "--to", "bob", "f")
    assert receiver.wait() == 1
    assert "9" in receiver.event("error", code="exec_failed")["message"]
    assert read_tree(bob.home / "in") == {"f": "1"}


def test_an_arrival_is_announced_on_the_desktop(alice, bob):
    write_tree(alice.home, {"<b>.txt": "1"})
    desktop = Desktop(bob)
    desktop.start_bus()
    server = desktop.start_stand_in("body", "body-markup")
    start_receiver(bob, "--yes", env=desktop.env)
    alice.run("nearsend", "--to", "bob", "<b>.txt")
    assert "&lt;b&gt;.txt" in server.shown()["body"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_config_reads_the_same_however_it_was_saved(bob, encoding):
    text = '# mine\r\n\r\nName = "Büro"\r\n[NearRecv]\r\n  PORT=7001  # fixed\r\ndir = ~/drop\r\n'
    (settings(bob) / "config").write_bytes(text.encode(encoding))
    ready = bob.start("nearrecv", "--json").event("ready")
    assert (ready["name"], ready["port"]) == ("Büro", 7001)
    assert (bob.home / "drop").is_dir()


def test_a_bad_config_names_the_file_and_line(bob):
    (settings(bob) / "config").write_text("name = x\nprot = 1\n")
    assert f"{settings(bob)}/config:2" in only_line(bob.run("nearrecv", status=2))
    bob.run("nearrecv", "--help")
    bob.run("nearpeer", "--no-config", "id")


def test_a_receiver_outlives_the_reader_of_its_log(alice, bob):
    read_end, write_end = os.pipe()
    receiver = bob.start("nearrecv", "--yes", "in", stdout=write_end)
    os.close(read_end)
    os.close(write_end)
    receiver.line("Receiving")
    for name in "ab":
        alice.run("nearsend", "--to", "bob", make_file(alice.home / name, 10))
    assert receiver.stop() == 143


def test_bash_completes_options_values_and_peers(alice, bob):
    start_receiver(bob, "--name", "Bob's $(desk)")
    script = """
        source <(nearsend --completions bash)
        try() { COMP_WORDS=(nearsend "$@"); COMP_CWORD=$#; _nearsend; eval "echo ${COMPREPLY[*]}"; }
        try --dry; try --compress = z; try --to b
    """
    run = alice.run("bash", "-c", script, stdin=subprocess.DEVNULL)
    assert run.stdout.splitlines() == ["--dry-run", "zstd", "Bob's $(desk)"]


def test_fish_completes_options_values_and_peers(alice, bob):
    require("fish")
    start_receiver(bob)
    lines = ["nearsend --dry", "nearsend --compress=z", "nearsend --to b", "nearpeer kn", "nearpeer ping b"]
    script = "nearsend --completions fish | source; nearpeer --completions fish | source; "
    run = alice.run(
        "fish", "--no-config", "-c", script + "; ".join(f"complete -C '{line}'" for line in lines)
    )
    words = [line.split("\t")[0] for line in run.stdout.splitlines()]
    assert words == ["--dry-run", "--compress=zstd", "bob", "known", "bob"]
