"""The decisions that need a person: comparing codes, confirming an ID, and being warned of a namesake."""

from contextlib import ExitStack, closing

import pytest
from support import make_file, start_receiver
from support.commands import device_id, trust
from support.terminal import ENTER, Terminal

CODE = r"(\d{3} \d{3})"


@pytest.fixture
def terminal(lab):
    with ExitStack() as stack:
        yield lambda *command: stack.enter_context(closing(Terminal(*command, columns=120)))


@pytest.mark.parametrize(("answer", "status", "texts"), [("yes", 0, ["secret"]), ("no", 7, [])])
def test_verify_holds_back_even_a_text_until_the_code_is_confirmed(
    terminal, alice, bob, answer, status, texts
):
    receiver = start_receiver(bob, "--yes", "--once")
    screen = terminal(alice, "nearsend", "--verify", "--to", "bob", "--text", "secret")
    assert screen.shows(CODE)[1].replace(" ", "") == receiver.event("offer")["code"]
    screen.shows("same code")
    assert receiver.events("text") == []
    screen.type(answer + ENTER)
    assert (screen.wait(), receiver.wait()) == (status, 1 if status else 0)
    assert [event["text"] for event in receiver.events("text")] == texts
    assert len(alice.run("nearpeer", "known", "--json").events()) == len(texts)


def test_a_trusted_sender_that_verifies_has_a_code_to_compare_with(terminal, alice, bob):
    trust(bob, alice)
    receiver = terminal(bob, "nearrecv", "in")
    receiver.shows("Receiving")
    sender = terminal(alice, "nearsend", "--verify", "--to", "bob", "--text", "hello")
    assert sender.shows(CODE)[1] == receiver.shows(CODE)[1]


def test_a_stranger_with_a_trusted_name_is_asked_about_and_holds_up_nobody(lab, terminal, alice, bob):
    trust(bob, alice)
    receiver = terminal(bob, "nearrecv", "in")
    receiver.shows("Receiving")
    alice.run("nearsend", "--to", "bob", "--text", "first")
    stranger = lab.host("carol").start("nearsend", "--name", "Alice", "--to", "bob", "--text", "psst")
    receiver.shows("not the device that you know by that name")
    alice.run("nearsend", "--to", "bob", make_file(alice.home / "f", 10))
    assert stranger.status is None
    receiver.type("no" + ENTER)
    assert stranger.wait() == 4
    assert "psst" not in receiver.text


def test_an_unanswered_offer_times_out(terminal, alice, bob):
    receiver = terminal(bob, "nearrecv", "in")
    receiver.shows("Receiving")
    sender = alice.run("nearsend", "--to", "bob", "--timeout", 1, "--text", "hello", status=4)
    assert "--timeout" in sender.stderr
    receiver.shows("stopped waiting")


@pytest.mark.parametrize(("answer", "status"), [("yes", 0), ("no", 4)])
def test_trusting_by_name_shows_the_id_first(terminal, alice, bob, answer, status):
    start_receiver(bob)
    screen = terminal(alice, "nearpeer", "trust", "bob")
    screen.shows(rf"{device_id(bob)}\n.*\[yes/no\]")
    screen.type(answer + ENTER)
    assert screen.wait() == status
    stored = [(peer["name"], peer["trusted"]) for peer in alice.run("nearpeer", "known", "--json").events()]
    assert stored == ([] if status else [("bob", True)])


def test_picking_a_receiver_whose_key_has_changed_needs_the_code(terminal, alice, bob):
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    receiver.wait()
    bob.run("nearpeer", "id", "--renew")
    receiver = start_receiver(bob, "--yes")
    screen = terminal(alice, "nearsend", "--text", "secret")
    screen.shows("not the remembered key")
    screen.type(ENTER)
    screen.shows("same code")
    screen.type("no" + ENTER)
    assert screen.wait() == 7
    assert receiver.events("text") == []
