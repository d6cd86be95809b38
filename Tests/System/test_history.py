"""nearpeer history: what is kept, how it is found, and that no trouble with it touches a transfer."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from lab import wait_until
from support import REPOSITORY, make_file, start_receiver
from support.commands import MIB, device_id, only_line, settings, write_tree

# Written by the version that introduced format 1. Never regenerate it.
FIXTURE = REPOSITORY / "fixtures/compatibility/history-1/history.sqlite"


def file_of(host):
    return host.home / ".local/state/nearby/history.sqlite"


def history(host, *options, **how):
    return host.run("nearpeer", "history", "--json", *options, **how).events("history")


def await_history(host, count):
    return wait_until(lambda: len(entries := history(host)) >= count and entries, f"{count} entries")


def brief(entries):
    return [(e["direction"], e["peer"]["name"], e["outcome"], e["paths"], e["text"]) for e in entries]


def restore(host, fixture=FIXTURE):
    file_of(host).parent.mkdir(parents=True)
    return shutil.copyfile(fixture, file_of(host))


def test_both_ends_keep_each_outcome(alice, bob):
    write_tree(alice.home, {"f": "123"})
    make_file(alice.home / "long", 2 * MIB)
    make_file(alice.home / "large", 4 * MIB)
    receiver = start_receiver(bob, "--yes", "--max-size", "3M", "--localsend")
    alice.run("nearsend", "--to", "bob", "f")
    alice.run("nearsend", "--to", "bob", "--check", "f")
    alice.run("nearsend", "--to", "bob", "--protocol", "localsend", "--text", "hello")
    alice.run("nearsend", "--to", "bob", "large", status=4)
    sender = alice.start("nearsend", "--to", "bob", "--limit", "100k", "long")
    receiver.event("progress", total_bytes=2 * MIB)
    sender.signal(signal.SIGINT)
    sender.wait()
    alice.run("nearsend", "--to", "nobody", "--wait", "0.1", "f", status=3)

    rest = [("done", [], "hello"), ("declined", ["large"], None), ("cancelled", ["long"], None)]
    received, sent = await_history(bob, 4), history(alice)
    assert brief(received) == [("in", "alice", *e) for e in [("done", [f"{bob.home}/in/f"], None), *rest]]
    assert brief(sent[:4]) == [("out", "bob", *e) for e in [("done", ["f"], None), *rest]]
    assert brief(sent[4:]) == [("out", "nobody", "failed", ["f"], None)]
    assert (received[0]["bytes"], received[0]["peer"]["id"]) == (3, device_id(alice))
    assert abs((datetime.now(UTC) - datetime.fromisoformat(sent[0]["time"])).total_seconds()) < 300
    assert [path.stat().st_mode & 0o777 for path in (file_of(alice), file_of(alice).parent)] == [0o600, 0o700]


def test_a_peers_words_stay_text(alice, bob):
    name, text = b"\x1b[2J\n\xff", "'); DROP TABLE transfers; --\x1b]0;x\x07\r\n2030-01-01 Received"
    (alice.home / os.fsdecode(name)).write_text("1")
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", name)
    alice.run("nearsend", "--to", "bob", "--name", "a\u202eb", "--text", text)
    file, message = await_history(bob, 2)
    assert (bytes.fromhex(file["paths_hex"][0]).endswith(name), message["text"]) == (True, text)
    listing = bob.run("nearpeer", "history").stdout
    assert not set(listing) & set("\x1b\x07\r\u202e")
    assert [line.startswith("  ") for line in listing.splitlines()] == [False, True, False, True, True]


def test_format_1_is_read_and_added_to(alice, bob):
    restore(bob)
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "new")
    assert brief(await_history(bob, 4)) == [
        ("in", "Zoë", "done", ["/srv/in/a.txt", "/srv/in/photos"], None),
        ("in", "stranger", "declined", ["a.txt"], None),
        ("out", "Zoë", "done", [], "two\nlines"),
        ("in", "alice", "done", [], "new"),
    ]


def test_entries_are_chosen_by_time_and_peer_and_cleared(bob):
    with closing(sqlite3.connect(restore(bob))) as database, database:
        noon = int(datetime(2025, 7, 1, 12, tzinfo=UTC).timestamp())
        database.execute("UPDATE transfers SET milliseconds = (? + (id - 2) * 86400) * 1000", [noon])
    zoe = history(bob)[0]["peer"]["id"]
    for peer in "ZOË", "Zoe\u0308", zoe, zoe[:8].upper():
        assert len(history(bob, "--peer", peer)) == 2
    counts = {"2025-07-01": 2, "2025-07-01 14:00": 2, "2025-07-01T14:00:01": 1, "2025-07-01T12:00:01Z": 1}
    for since, count in (counts | {"2025-07-01T12:30:00+01:00": 2, "2h": 0, "forever": 3}).items():
        assert len(history(bob, "--since", since, env={"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"})) == count, since
    assert "2025-01-31" in only_line(bob.run("nearpeer", "history", "--since", "1/7/25", status=2))
    bob.run("nearpeer", "history", "--clear", "--peer", "stranger")
    assert len(history(bob)) == 2
    bob.run("nearpeer", "history", "--clear")
    assert history(bob) == [] and b"lines" not in file_of(bob).read_bytes()


def test_history_off_keeps_none(alice, bob):
    for host in alice, bob:
        (settings(host) / "config").write_text("history = off\n")
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", "bob", "--text", "1")
    assert receiver.wait() == 0
    assert history(alice) == [] and not file_of(alice).exists() and not file_of(bob).exists()


@pytest.mark.parametrize("trouble", ["locked", "full disk", "later format"])
def test_a_history_that_cannot_be_written_troubles_no_transfer(alice, bob, trouble):
    start_receiver(bob, "--yes")
    with closing(sqlite3.connect(restore(alice), isolation_level=None)) as database:
        database.execute(
            {"locked": "BEGIN EXCLUSIVE", "later format": "PRAGMA user_version = 3"}.get(trouble, "")
        )
        if trouble == "full disk":
            (alice.mount(file_of(alice).parent, "4k") / "filler").write_bytes(bytes(4096))
        sender = alice.run("nearsend", "--quiet", "--to", bob.address, "--text", "1")
        assert sender.stderr == ""
        assert database.execute("SELECT count(*) FROM transfers").fetchone() == (3,)
    if trouble == "later format":
        assert "later version" in only_line(alice.run("nearpeer", "history", status=1))


def test_a_damaged_history_is_named_and_then_set_aside(alice, bob):
    restore(bob).write_bytes(b"junk" * 1000)
    assert "--clear" in only_line(bob.run("nearpeer", "history", status=1))
    receiver = start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "1")
    wait_until(lambda: history(bob, status=None), "a new history")
    assert file_of(bob).with_suffix(".damaged").read_bytes() == b"junk" * 1000
    receiver.kill()
    file_of(bob).write_bytes(b"junk" * 1000)
    bob.run("nearpeer", "history", "--clear")
    assert history(bob) == [] and list(file_of(bob).parent.glob("history*")) == []


def test_a_full_history_drops_declined_offers_first_and_lists_the_newest(alice, bob):
    with closing(sqlite3.connect(restore(bob))) as database, database:
        database.execute(
            "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 17000) INSERT INTO transfers"
            " SELECT NULL, 1,"
            " 'in', 'declined', 0, 'nearby', 'spam', NULL, NULL, 0, 0, zeroblob(1900), NULL FROM n"
        )
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "last")

    def is_within_bounds():
        with closing(sqlite3.connect(file_of(bob))) as database:
            query = "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"
            return database.execute(query).fetchone()[0] * 4096 <= 32 * MIB

    wait_until(is_within_bounds, "old entries to be dropped")
    assert len(history(bob, "--peer", "Zoë")) == 2
    listing = bob.run("nearpeer", "history", "--json")
    assert (len(listing.events("history")), listing.events("history")[-1]["text"]) == (1000, "last")
    assert "--since" in listing.event("notice")["message"]


def test_no_sender_can_replace_the_history(alice, bob):
    restore(bob)
    write_tree(alice.home, {"forged/.local/state/nearby/history.sqlite": "forged"})
    bob.start("nearrecv", "--json", "--yes", "--on-conflict", "overwrite", bob.home).event("ready")
    alice.run("nearsend", "--to", "bob", "forged/.local", status=5)
    assert [entry["outcome"] for entry in await_history(bob, 4)[3:]] == ["failed"]


def test_a_history_of_version_2_is_read(bob):
    restore(bob, REPOSITORY / "fixtures/compatibility/history-2/history.sqlite")
    entries = [(entry["paths"], entry["replaced"], entry["removed"]) for entry in history(bob)]
    assert entries == [(["/srv/in/p"], 0, 0), (["/srv/in/p"], 1, 3)]
