"""`nearpeer status`, `accept` and `cancel` on sends, watches and shares."""

import os

from lab import wait_until
from support import make_file, start_receiver
from support.commands import device_id, read_tree, write_tree
from support.control import await_watch, listed
from support.desktop import Desktop
from support.mirrors import start_mirror_receiver
from support.sharing import start_share


def test_a_send_is_listed_while_it_runs_and_can_be_cancelled(alice, bob):
    receiver = start_receiver(bob, "--yes")
    sender = alice.start(
        "nearsend", "--to", "bob", "--limit", "100k", make_file(alice.home / "f", 20_000_000)
    )
    (send,) = wait_until(lambda: [each for each in listed(alice, "send") if each["done_bytes"]], "progress")
    assert (send["state"], send["peer"]["name"], send["names"]) == ("running", "bob", ["f"])
    assert listed(alice, "transfer") == listed(alice, "receiver") == []
    assert "to bob" in alice.run("nearpeer", "cancel", send["number"]).stdout
    assert sender.wait() == 1
    assert receiver.event("error")["code"] == "cancelled_by_peer"
    alice.run("nearpeer", "status", status=3)


def test_status_says_whether_a_copy_is_current(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    receiver = start_mirror_receiver(bob, alice)
    watch = alice.start("nearsend", "--to", "bob", "--mirror", "--watch", "p")
    current = await_watch(alice, "current")
    assert read_tree(bob.home / "in/p") == {"a": "1"}
    assert (current["peer"]["id"], current["names"], current["held_removals"]) == (device_id(bob), ["p"], 0)
    assert "current  p to bob" in alice.run("nearpeer", "status").stdout
    assert listed(alice, "send") == []
    alice.run("nearpeer", "accept", current["number"], status=1)
    alice.run("nearpeer", "visible", status=3)

    receiver.stop()
    write_tree(alice.home / "p", {"b": "2"})
    waiting = await_watch(alice, "sending", "waiting")
    assert waiting["number"] == current["number"]
    assert waiting["last_current"] >= current["last_current"]
    alice.run("nearpeer", "cancel", waiting["number"])
    assert watch.wait() == 0


def test_a_shares_question_is_answered_by_its_number(alice, bob):
    write_tree(bob.home / "p", {"a": "1"})
    desktop = Desktop(bob)
    desktop.start_bus()
    share = bob.start("nearsend", "--json", "--share", "p", env=desktop.env)
    share.event("ready")

    def ask():
        fetcher = alice.start("nearget", "--from", bob.address, "p")
        wait_until(lambda: listed(bob, "send", env=desktop.env), "the question")
        (question,) = listed(bob, "send", env=desktop.env)
        assert (question["kind"], question["state"]) == ("read", "waiting")
        return fetcher, question["number"]

    fetcher, number = ask()
    bob.run("nearpeer", "decline", number, env=desktop.env)
    assert fetcher.wait() == 4
    fetcher, number = ask()
    bob.run("nearpeer", "accept", number, "--always", status=2, env=desktop.env)
    bob.run("nearpeer", "accept", number, env=desktop.env)
    assert fetcher.wait() == 0
    assert read_tree(alice.home / "p") == {"a": "1"}


def test_a_share_is_listed_and_can_be_cancelled(bob):
    write_tree(bob.home / "p", {"a": "1"})
    share = start_share(bob, "p")
    (entry,) = wait_until(lambda: listed(bob, "share"), "the share")
    assert entry["names"] == ["p"]
    bob.run("nearpeer", "cancel", entry["number"])
    assert share.wait() == 0
    bob.run("nearpeer", "cancel", entry["number"], status=1)


def test_a_watch_that_stays_behind_says_so_on_the_desktop_until_it_is_current(alice, bob):
    os.utime(write_tree(alice.home / "p", {"a": "ours"}) / "a", (1000, 1000))
    theirs = write_tree(bob.home / "in/p", {"a": "their own work"})
    start_mirror_receiver(bob, alice)
    desktop = Desktop(alice)
    desktop.start_bus()
    server = desktop.start_stand_in("body")
    alice.start("nearsend", "--to", "bob", "--update", "--watch", "--warn-after", "0.2", "p", env=desktop.env)
    notification = server.shown("p on bob")
    (theirs / "a").unlink()
    write_tree(alice.home / "p", {"a": "ours again"})
    server.await_withdrawal(notification)
