"""Finding this machine, doing without a home folder, and what follows an arrival."""

import subprocess

import pytest
from support import assert_same, make_file, start_receiver
from support.commands import only_line, write_tree
from support.desktop import Desktop
from support.terminal import ENTER, Terminal


def test_localhost_needs_no_port(bob):
    start_receiver(bob, "--yes", "--hidden")
    bob.run("nearsend", "--to", "localhost", "--text", "hello")


def test_a_device_named_localhost_wins_over_the_host(alice, bob):
    here, there = start_receiver(alice, "--yes"), start_receiver(bob, "--yes", "--name", "localhost")
    alice.run("nearsend", "--to", "localhost", "--text", "hello")
    there.event("text")
    assert here.events("offer") == []


def test_this_machine_is_marked_and_listed_last(alice, bob):
    start_receiver(alice)
    start_receiver(bob)
    listing = alice.run("nearsend", "--list", "--protocol", "nearby", "--wait", 2).stdout.splitlines()
    assert [(line.split()[0], "this machine" in line) for line in listing] == [
        ("bob", False),
        ("alice", True),
    ]


def test_the_picker_keeps_this_machine_last_though_it_answers_first(alice, bob):
    start_receiver(alice)
    screen = Terminal(alice, "nearsend", "--text", "hello")
    try:
        screen.shows("alice.*this machine")
        screen.type(ENTER)
        screen.shows("Choose one with the arrow keys")
        receiver = start_receiver(bob, "--yes")
        screen.shows(r"bob.*\n.*alice.*this machine")
        screen.type(ENTER)
        assert receiver.event("text")["text"] == "hello"
    finally:
        screen.close()


def test_with_no_home_a_sender_uses_a_one_off_key_and_a_receiver_names_the_cure(alice, bob):
    note = make_file(alice.home_of("nobody") / "note", 100)
    start_receiver(bob, "--yes")
    homeless = {"user": "nobody", "env": {"HOME": "/nonexistent"}}
    sender = alice.run("nearsend", "--json", "--to", "bob", note, **homeless)
    assert ["one-off key" in notice["message"] for notice in sender.events("notice")] == [True]
    assert_same(note, bob.home / "in/note")
    assert "XDG_CONFIG_HOME" in only_line(alice.run("nearrecv", "in", status=1, **homeless))


def test_a_device_known_by_our_protocol_is_no_impostor_by_localsend(alice, bob):
    start_receiver(bob, "--yes", "--localsend")
    alice.run("nearsend", "--to", "bob", "--text", "1")
    for peer in "bob", bob.address:
        sender = alice.run("nearsend", "--protocol", "localsend", "--to", peer, "--text", "2")
        assert "remembered" not in sender.stderr


def test_nothing_new_gets_no_notification_and_exec_can_tell(alice, bob):
    write_tree(alice.home, {"d/a": "1", "d/b": "2", "last": "3"})
    desktop = Desktop(bob)
    desktop.start_bus()
    server = desktop.start_stand_in("body")
    receiver = start_receiver(bob, "--yes", "--exec", 'echo "new: $NEARBY_NEW_FILES"', env=desktop.env)
    for path, new in ("d", 2), ("d", 0), ("last", 1):
        alice.run("nearsend", "--to", "bob", path)
        receiver.line(f"^new: {new}$")
    server.shown("last")
    assert len(server.process.events("Notify")) == 2


def test_a_quiet_receiver_writes_a_message_as_it_was_sent(alice, bob):
    text = "a\r\n\tb \x1b[1m\\"
    with (bob.home / "out").open("wb") as file:
        bob.start("nearrecv", "--yes", "--quiet", "in", stdout=file)
    alice.run("nearsend", "--to", "bob", "--text", text)
    assert (bob.home / "out").read_bytes() == text.encode()
    alice.run("nearsend", "--to", "bob", "--text", "next")
    assert (bob.home / "out").read_bytes() == text.encode() + b"\nnext"


def test_a_quiet_receiver_ends_each_message_in_a_pipe_with_a_line_break(alice, bob):
    receiver = bob.start("nearrecv", "--yes", "--quiet", "in", stdout=subprocess.PIPE)
    alice.run("nearsend", "--to", "bob", "--text", "a\tb")
    assert receiver.line("a\tb").string == "a\tb\n"


@pytest.mark.parametrize(
    ("policy", "option", "replaces"),
    [("rename", "--update", True), ("overwrite", "--no-update", True), ("skip", "--update", False)],
)
def test_the_prompt_says_whether_a_yes_replaces_files(alice, bob, policy, option, replaces):
    write_tree(alice.home, {"d/e/f": "1"})
    screen = Terminal(bob, "nearrecv", "--on-conflict", policy, "in")
    try:
        screen.shows("Receiving")
        sender = alice.start("nearsend", "--to", "bob", option, "d")
        screen.shows(r"With 2 folders(.|\n)*Accept\?")
        assert ("will be replaced" in screen.text) == replaces
        screen.type("y" + ENTER)
        assert sender.wait() == 0
    finally:
        screen.close()
