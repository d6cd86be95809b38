"""nearpeer status, accept, decline, cancel and visible, and the socket beneath them."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import await_bytes, device_id, only_line, settings, trust
from support.control import connect, exchange, hold, sockets, transfers


@pytest.fixture
def note(alice):
    return make_file(alice.home / "note.txt", 100)


@pytest.fixture
def receiver(bob):
    return start_receiver(bob, "--ask")


def send(sender, to, *arguments, status=0):
    return sender.run("nearsend", "--to", to.address, *arguments, status=status)


def test_with_no_receiver(bob):
    for words in (["status"], ["status", "--watch"], ["visible"], ["visible", "everyone", "--for", "1h"]):
        assert "nearrecv" in only_line(bob.run("nearpeer", *words, status=3))
    bob.run("nearpeer", "accept", "1", status=1)


@pytest.mark.parametrize(
    "words",
    ["accept", "accept one", "decline 1 --always", "visible all", "visible --for 5m", "known --watch"],
)
def test_wrong_usage(bob, words):
    only_line(bob.run("nearpeer", *words.split(), status=2))


def test_an_offer_is_shown_and_accepted(receiver, alice, bob, note):
    sender, number = hold(receiver, alice, bob, note)
    code = sender.event("offer")["code"]
    assert transfers(bob) == [
        {
            "event": "transfer",
            "number": number,
            "state": "waiting",
            "kind": "files",
            "peer": {"name": "alice", "id": device_id(alice)},
            "names": ["note.txt"],
            "other_names": 0,
            "intent": "save",
            "replaces_files": False,
            "code": code,
            "done_bytes": 0,
            "total_bytes": 100,
        }
    ]
    assert f"{code[:3]} {code[3:]}" in bob.run("nearpeer", "status").stdout
    bob.run("nearpeer", "accept", number)
    assert sender.wait() == 0
    assert_same(note, bob.home / "in/note.txt")
    receiver.event("done")
    assert transfers(bob) == []
    for verb in ("accept", "decline", "cancel"):
        bob.run("nearpeer", verb, number, status=1)


def test_a_script_sees_that_a_yes_would_cover_a_watch_and_an_archive(receiver, alice, bob, note):
    hold(receiver, alice, bob, "--update", "--watch", "--archive", note)
    (waiting,) = transfers(bob)
    assert (waiting["watch"], waiting["features"]) == (True, ["archive"])


@pytest.mark.parametrize("verb", ["decline", "cancel"])
def test_an_offer_is_declined(receiver, alice, bob, verb):
    sender, number = hold(receiver, alice, bob, "--text", "secret")
    assert transfers(bob)[0]["kind"] == "text"
    bob.run("nearpeer", verb, number)
    assert sender.wait() == 4


def test_without_ask_a_stranger_is_declined_at_once_and_can_be_trusted_by_name(alice, bob, note):
    start_receiver(bob)
    send(alice, bob, note, status=4)
    assert f"nearpeer trust {device_id(alice)}" in only_line(bob.run("nearpeer", "trust", "ALICE", status=2))


def test_accept_into_another_folder_and_always(receiver, alice, bob, note):
    sender, number = hold(receiver, alice, bob, note)
    bob.run("nearpeer", "accept", number, "--dir", "/proc/nowhere", status=1)
    (bob.home / "here").mkdir()
    bob.run("nearpeer", "accept", number, "--always", "--dir", b"caf\xe9", cwd=bob.home / "here")
    assert sender.wait() == 0
    assert_same(note, bob.home / "here" / os.fsdecode(b"caf\xe9") / "note.txt")
    send(alice, bob, note)


def test_a_top_level_dir_in_config_is_not_where_accept_saves(receiver, alice, bob, note):
    (settings(bob) / "config").write_text("dir = ~/old\n")
    sender, number = hold(receiver, alice, bob, note)
    bob.run("nearpeer", "accept", number)
    assert sender.wait() == 0
    assert_same(note, bob.home / "in/note.txt")


def test_status_says_what_a_yes_covers(receiver, alice, bob, note):
    os.utime(make_file(bob.home / "in/note.txt", 5, seed=1), (0, 0))
    for option, words in [("--update", "will be replaced"), ("--check", "wants to check")]:
        sender, number = hold(receiver, alice, bob, option, note)
        assert words in bob.run("nearpeer", "status").stdout
        bob.run("nearpeer", "accept", number)
        assert sender.wait() == 0
    assert_same(note, bob.home / "in/note.txt")


def test_one_running_transfer_is_cancelled(receiver, alice, bob, note):
    trust(bob, alice)
    files = [make_file(alice.home / name, 20_000_000) for name in "ab"]
    (first, number), (second, other) = (hold(receiver, alice, bob, "--limit", "1M", file) for file in files)
    wait_until(lambda: all(each["done_bytes"] for each in transfers(bob)), "progress")
    assert [each["state"] for each in transfers(bob)] == ["running", "running"]
    assert "nearpeer cancel" in only_line(bob.run("nearpeer", "decline", number, status=1))
    bob.run("nearpeer", "cancel", number)
    assert first.wait() == 1
    assert [each["number"] for each in transfers(bob)] == [other]
    await_bytes(second, 1)
    send(alice, bob, note)


@pytest.mark.parametrize("verb", ["accept", "cancel"])
def test_a_receiver_that_ends_with_the_transfer_still_replies(alice, bob, verb):
    receiver = start_receiver(bob, "--ask", "--once")
    what = (
        ["--text", "hi"] if verb == "accept" else ["--limit", "1M", make_file(alice.home / "f", 20_000_000)]
    )
    _, number = hold(receiver, alice, bob, *what)
    bob.run("nearpeer", "accept", number)
    if verb == "cancel":
        bob.run("nearpeer", "cancel", number)
    assert receiver.wait() == (0 if verb == "accept" else 1)


def test_watching_without_a_terminal(receiver, alice, bob, note):
    watcher = bob.start("nearpeer", "status", "--watch", "--json")
    watcher.event("receiver", name="bob")
    _, number = hold(receiver, alice, bob, note)
    watcher.event("transfer", number=number)
    receiver.stop()
    assert watcher.wait() == 3
    assert sockets(bob) == []


def test_a_name_stays_text(receiver, alice, bob):
    hold(receiver, alice, bob, make_file(alice.home / "a\x1b[2J\u202e\n  9  running", 1))
    for options in ([], ["-v"], ["--json"]):
        output = bob.run("nearpeer", "status", *options).stdout
        assert "9  running" in output
        assert not any(text in output for text in ("\x1b", "\u202e", "\n  9"))


def test_a_second_receiver_of_one_name_says_so(receiver, alice, bob, note):
    second = start_receiver(bob, "--ask", "--port", "4000")
    assert "nearpeer status --watch" in second.event("notice")["message"]
    sender = alice.start("nearsend", "--to", f"{bob.address}:4000", note)
    bob.run("nearpeer", "accept", second.event("offer")["number"])
    assert sender.wait() == 0
    assert [each["port"] for each in bob.run("nearpeer", "status", "--json").events()[:2]] == [4000, 24816]


def test_visibility(receiver, alice, bob, lab, note):
    carol = lab.host("carol")
    trust(bob, alice)
    stranger, _ = hold(receiver, carol, bob, note)
    bob.run("nearpeer", "visible", "Trusted")
    assert stranger.wait() == 4
    send(carol, bob, note, status=4)
    send(alice, bob, note)
    bob.run("nearpeer", "visible", "off")
    assert "nearpeer visible" in send(alice, bob, note, status=4).stderr
    assert alice.run("nearsend", "--list", "--json", status=None).events("peer") == []
    assert (
        bob.run("nearpeer", "visible", "everyone", "--for", "1h", "--json").events()[0]["seconds_left"] > 3500
    )
    carol.run("nearpeer", "ping", "-c1", "bob")
    watcher = bob.start("nearpeer", "status", "--watch", "--json")
    watcher.event("receiver", visible="everyone")
    bob.run("nearpeer", "visible", "trusted", "--for", "0.2s")
    watcher.event("receiver", visible="off")


def test_off_holds_for_localsend_and_the_page(alice, bob, note):
    receiver = start_receiver(bob, "--yes", "--localsend", "--web")
    upload = ["curl", "--insecure", "--fail", "--silent", "-T", note, receiver.event("web")["url"]]
    search = ["nearsend", "--list", "--json", "--protocol", "localsend"]
    bob.run("nearpeer", "visible", "off")
    alice.run(*upload, status=22)
    assert alice.run(*search, status=None).events("peer") == []
    bob.run("nearpeer", "visible", "everyone")
    alice.run(*upload)
    alice.run("nearsend", "--protocol", "localsend", "--to", "bob", note)


@pytest.mark.parametrize("options", [["--trusted-only"], ["--from", "ab" * 32]])
def test_visible_widens_nothing(alice, bob, note, options):
    start_receiver(bob, "--ask", *options)
    assert options[0] in bob.run("nearpeer", "visible", "everyone").stdout
    send(alice, bob, note, status=4)


def test_another_user_can_neither_see_nor_answer(alice, bob, note):
    runtime = {"XDG_RUNTIME_DIR": "/run/session"}
    receiver = start_receiver(bob, "--ask", env=runtime)
    _, number = hold(receiver, alice, bob, note)
    assert bob.shell("stat -c %a /run/session/nearby /run/session/nearby/*").split() == ["700", "600"]
    # Even with the permissions opened, the receiver goes by who has connected.
    bob.shell("chmod -R a+rwx /run/session")
    bob.run("nearpeer", "status", user="nobody", env=runtime, status=3)
    bob.run("nearpeer", "accept", number, user="nobody", env=runtime, status=1)
    client = """
import contextlib, glob, socket
client = socket.socket(socket.AF_UNIX)
client.connect(*glob.glob("/run/session/nearby/*.sock"))
with contextlib.suppress(ConnectionError):
    client.sendall(b'{"version": 1, "request": "status"}\\n')
    print(client.recv(9999).decode(), end="")
"""
    assert bob.run("/usr/bin/python3", "-c", client, user="nobody").stdout == ""
    assert "waiting" in bob.run("/usr/bin/python3", "-c", client).stdout


def test_junk_and_clients_that_never_read_hold_up_nothing(receiver, alice, bob):
    [path] = sockets(bob)
    for junk, code in [
        (b"\xff\x00{", "protocol_violation"),
        (b"[" * 20_000, "protocol_violation"),
        (b"x" * 40_000, "limit_exceeded"),
        (b'{"version": 2, "request": "dance"}', "unsupported"),
        (b'{"version": 1, "request": "accept"}', "invalid_argument"),
        (b'{"version": 1, "request": "visible", "visible": "off", "seconds": 1e300}', "invalid_argument"),
    ]:
        assert exchange(path, junk)["error"]["code"] == code
    files = [make_file(alice.home / f"{index:0200}", 1) for index in range(1000)]
    sender, number = hold(receiver, alice, bob, *files)
    silent = [connect(path) for _ in range(100)]
    # Its answer is more than a socket holds.
    silent[-1].sendall(json.dumps({"version": 1, "request": "watch", "full": True}).encode() + b"\n")
    assert len(transfers(bob)[0]["names"]) == 1000
    bob.run("nearpeer", "accept", number)
    assert sender.wait() == 0
    assert receiver.stop() == 143
    for client in silent:
        client.close()


def test_a_killed_or_suspended_receiver_is_no_obstacle(receiver, bob):
    receiver.kill()
    [left] = sockets(bob)
    suspended = start_receiver(bob, "--name", "asleep")
    wait_until(lambda: not left.exists(), "the removal of the leftover")
    suspended.signal(signal.SIGSTOP)
    start_receiver(bob)
    status = bob.run("nearpeer", "status", "--json")
    assert [each["name"] for each in status.events("receiver")] == ["bob"]
    assert "suspended" in status.event("notice")["message"]


def test_a_receiver_without_a_socket_still_runs(alice, bob, note):
    receiver = start_receiver(bob, "--yes", env={"XDG_STATE_HOME": "/proc/nowhere"})
    assert "control socket" in receiver.event("notice")["message"]
    send(alice, bob, note)


def test_an_idle_receiver_sleeps_while_it_is_watched(bob):
    receiver = start_receiver(bob, "--ask", "--hidden")
    bob.start("nearpeer", "status", "--watch", "--json").event("receiver")

    def wake_ups():
        threads = [(task / "status").read_text() for task in Path(f"/proc/{receiver.pid}/task").iterdir()]
        # The manager thread of libdispatch looks at its pool once a second, in any Swift program.
        return [
            re.search(r"\nvoluntary_ctxt.*", thread)[0] for thread in threads if "overcommit" not in thread
        ]

    def sleeps_for_a_second():
        before = wake_ups()
        time.sleep(1.1)
        return wake_ups() == before

    wait_until(sleeps_for_a_second, "a second with no wake-up")
