"""The live status screen, pairing, and what the prompt offers beyond yes and no."""

import re

import pytest
from support import assert_same, make_file, start_receiver
from support.commands import device_id, only_line
from support.control import hold, transfers
from support.desktop import Desktop
from support.terminal import CONTROL_C, DOWN, ENTER, ESCAPE

QUESTION = r"Accept\? \[yes/no/always\] █"
CONFIRMATION = r"Code (\d{3} \d{3})\n.*\nDoes \w+ show the same code\? \[yes/no\] █"


@pytest.fixture
def files(alice):
    return [make_file(alice.home / f"file{number:02}", 10, number) for number in range(12)]


def trusted_by(host):
    return [peer["id"] for peer in host.run("nearpeer", "known", "--json").events("peer") if peer["trusted"]]


def assert_paired(alice, bob):
    assert (trusted_by(alice), trusted_by(bob)) == ([device_id(bob)], [device_id(alice)])


def test_the_prompt_looks_inside_and_takes_another_folder(terminal, alice, bob, files):
    screen = terminal(bob, "nearrecv", "in", rows=60)
    screen.shows("Receiving")
    sender = alice.start("nearsend", "--to", bob.address, *files)
    screen.shows(rf"and 4 more\n{QUESTION}\n.*'look'.*'folder'")
    screen.type("l" + ENTER)
    screen.shows(rf"file11\n(.|\n)*{QUESTION}")
    for folder in ("/proc/nowhere", "'~/my files' "):
        screen.type("f" + ENTER)
        screen.shows("into the folder: █")
        screen.type(folder + ENTER)
        screen.shows(rf"nearrecv: .*/proc/nowhere(.|\n)*({QUESTION}|Received)")
    assert sender.wait() == 0
    assert_same(files[11], bob.home / "my files/file11")


def test_an_answer_by_the_socket_takes_the_prompt_down(terminal, alice, bob, files):
    screen = terminal(bob, "nearrecv", "in")
    screen.shows("Receiving")
    sender = alice.start("nearsend", "--to", bob.address, files[0])
    screen.shows(QUESTION)
    bob.run("nearpeer", "accept", transfers(bob)[0]["number"])
    screen.drops(QUESTION)
    assert sender.wait() == 0


def test_one_transfer_is_cancelled_at_the_terminal(terminal, alice, bob):
    screen = terminal(bob, "nearrecv", "--yes", "in")
    screen.shows("Receiving")
    senders = []
    for name in ("first", "second"):
        file = make_file(alice.home / name, 20_000_000)
        senders.append(alice.start("nearsend", "--limit", "300k", "--to", bob.address, file))
        screen.shows(f"Accepting {name}")
    screen.shows("Press c to cancel")
    screen.type("c")
    screen.shows(r"❯ first.*\n.*second")
    screen.type(DOWN + ENTER)
    assert senders[1].wait() == 1
    screen.shows("Press c to cancel")
    assert [each["names"] for each in transfers(bob)] == [["first"]]
    screen.type(CONTROL_C)
    assert screen.wait() == 130


def test_the_status_screen(terminal, alice, bob, files):
    receiver = start_receiver(bob, "--ask")
    odd = make_file(alice.home / "a\x1b[2J\u202e\nb", 20_000_000)
    first, _ = hold(receiver, alice, bob, "--limit", "300k", odd)
    second, _ = hold(receiver, alice, bob, *files)
    screen = terminal(bob, "nearpeer", "status", "--watch", rows=50)
    screen.shows(r"❯ 1 +waiting +alice.*a\\.*\[2J(.|\n)*2 +waiting(.|\n)*a accept")
    screen.type("a")
    screen.shows(r"❯ 1 +running(.|\n)*c cancel")
    screen.type(DOWN + "l")
    screen.shows(r"file11\n(.|\n)*❯ 2")
    screen.type("d")
    assert second.wait() == 4
    screen.shows(r"Declined 2(.|\n)*❯ 1")
    screen.type("c")
    assert first.wait() == 1
    screen.shows("Nothing is waiting")
    screen.type(ESCAPE)
    assert screen.wait() == 0
    assert b"\x1b[2J" not in screen.output


def test_a_declined_device_is_trusted_by_name(terminal, alice, bob, files):
    start_receiver(bob, "--trusted-only")
    alice.run("nearsend", "--to", bob.address, files[0], status=4)
    screen = terminal(bob, "nearpeer", "trust", "alice")
    screen.shows(rf"{device_id(alice)}\n.*\[yes/no\]")
    screen.type("y" + ENTER)
    assert screen.wait() == 0
    alice.run("nearsend", "--to", bob.address, files[0])


@pytest.mark.parametrize("listener", ["nearrecv --yes in", "nearpeer pair"])
@pytest.mark.parametrize("answers", ["yy", "yn", "ny"])
def test_pairing_needs_both_users(terminal, alice, bob, listener, answers):
    called = terminal(bob, *listener.split())
    called.shows("Receiving|Waiting")
    caller = terminal(alice, "nearpeer", "pair", "bob")
    assert caller.shows(CONFIRMATION)[1] == called.shows(CONFIRMATION)[1]
    for answer, screen in sorted(
        zip(answers, (caller, called), strict=True), key=lambda pair: pair[0] == "n"
    ):
        assert trusted_by(alice) == trusted_by(bob) == []
        screen.type(answer + ENTER)
        screen.shows(r"\] (yes|no)$")
    assert caller.wait() == (0 if answers == "yy" else 4)
    called.shows({"yy": "Paired with alice", "yn": "said no|not confirmed", "ny": "not paired"}[answers])
    if answers == "yy":
        assert_paired(alice, bob)
    else:
        assert trusted_by(alice) == trusted_by(bob) == []


def test_pairing_by_the_socket_needs_the_code(terminal, alice, bob):
    receiver = start_receiver(bob, "--ask", "--once")
    caller = terminal(alice, "nearpeer", "pair", bob.address)
    code = caller.shows(CONFIRMATION)[1]
    caller.type("y" + ENTER)
    number = receiver.event("pairing")["number"]
    assert transfers(bob)[0]["kind"] == "pair"
    assert "--code" in only_line(bob.run("nearpeer", "accept", number, "--always", status=2))
    wrong = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), code)
    bob.run("nearpeer", "accept", number, "--code", wrong, status=1)
    assert trusted_by(bob) == []
    bob.run("nearpeer", "accept", number, "--code", code)
    assert caller.wait() == 0
    receiver.event("paired")
    assert_paired(alice, bob)
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    assert receiver.wait() == 0


def test_pairing_by_a_notification(terminal, alice, bob):
    desktop = Desktop(bob)
    desktop.start_bus()
    server = desktop.start_stand_in("actions", "body")
    start_receiver(bob, "--ask", env=desktop.env)
    caller = terminal(alice, "nearpeer", "pair", "bob")
    shown = server.shown()
    assert list(shown["buttons"]) == ["Decline", "Pair"]
    assert caller.shows(CONFIRMATION)[1] in shown["body"]
    server.press(shown, "Pair")
    caller.type("y" + ENTER)
    assert caller.wait() == 0
    assert_paired(alice, bob)
    assert bob.run("nearpeer", "history", "--json").events() == []


@pytest.mark.parametrize("option", ["--yes", "--trusted-only"])
def test_an_unattended_receiver_pairs_only_while_its_user_waits(terminal, alice, bob, option):
    start_receiver(bob, option)
    refused = terminal(alice, "nearpeer", "pair", "bob", columns=200)
    assert refused.wait() == 4
    refused.shows("run 'nearpeer pair' there")
    called = terminal(bob, "nearpeer", "pair")
    called.shows("nearpeer pair bob")
    caller = terminal(alice, "nearpeer", "pair", "bob")
    for screen in (called, caller):
        screen.shows(CONFIRMATION)
        screen.type("y" + ENTER)
    assert (caller.wait(), called.wait()) == (0, 0)
    assert_paired(alice, bob)


def test_a_waiting_pair_outlasts_a_caller_and_ends_with_an_answer_from_elsewhere(terminal, alice, bob):
    called = terminal(bob, "nearpeer", "pair")
    called.shows("Waiting")
    quitter = terminal(alice, "nearpeer", "pair", "bob")
    called.shows(CONFIRMATION)
    quitter.type(CONTROL_C)
    called.shows("not answered")
    caller = terminal(alice, "nearpeer", "pair", "bob")
    code = called.shows(CONFIRMATION)[1]
    caller.shows(CONFIRMATION)
    caller.type("y" + ENTER)
    bob.run("nearpeer", "accept", transfers(bob)[0]["number"], "--code", code)
    assert (caller.wait(), called.wait()) == (0, 0)
    assert_paired(alice, bob)


def test_a_waiting_pair_takes_no_offer_and_pairing_needs_a_terminal(terminal, alice, bob):
    terminal(bob, "nearpeer", "pair").shows("Waiting")
    assert "paired" in alice.run("nearsend", "--to", "bob", "--text", "hello", status=4).stderr
    assert "terminal" in only_line(alice.run("nearpeer", "pair", "bob", status=2))
