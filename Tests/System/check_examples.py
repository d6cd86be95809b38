"""The examples of the README and the reference, which `make check-dependent` builds into $NEARBY_EXAMPLES."""

import os
import re
from contextlib import closing
from pathlib import Path

from lab import wait_until
from support import REPOSITORY, assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes, device_id, trust
from support.localsend import start_app
from support.quickshare import start_phone
from support.terminal import ENTER, Terminal

EXAMPLES = Path(os.environ["NEARBY_EXAMPLES"]).resolve()


def test_the_readme_keeps_its_examples_short():
    _, receiver, sender = re.findall(r"```swift\n(.*?)```", (REPOSITORY / "README.md").read_text(), re.S)
    assert len(receiver.splitlines()) <= 25 and len(sender.splitlines()) <= 10


def test_the_receiver_asks_once_and_survives_a_pulled_cable(alice, bob):
    film = make_file(alice.home / "film", 24 * MIB)
    with closing(Terminal(bob, EXAMPLES / "receiver")) as screen:
        sender = alice.start("nearsend", "--json", "--to", "bob", "--limit", "8M", film)
        code = sender.event("offer")["code"]
        screen.shows(rf"film(.|\n)*{code[:3]} {code[3:]}(.|\n)*Accept\?")
        screen.type("y" + ENTER)
        await_bytes(sender, 4 * MIB)
        bob.cable.pull()
        sender.event("notice", where=lambda notice: "link lost" in notice["message"])
        bob.cable.plug()
        assert sender.wait() == 0
        screen.shows("1 of 1 files from alice")
        assert screen.text.count("Accept?") == 1
    assert_same(film, bob.home / "in/film")


def test_the_receiver_shares_the_commands_identity_and_trust(alice, bob):
    trust(bob, alice)
    with closing(Terminal(bob, EXAMPLES / "receiver")) as screen:
        alice.run("nearsend", "--to", device_id(bob), "--text", "hello \x1b[2J")
        screen.shows(r"alice.*: hello .*\[2J")


def test_the_sender_is_this_users_device(lab, alice):
    attic, report = lab.host("attic"), make_file(alice.home / "report.pdf", MIB)
    trust(attic, alice)
    start_receiver(attic, "--trusted-only")
    alice.run(EXAMPLES / "sender")
    assert_same(report, attic.home / "in/report.pdf")


def test_the_relay_passes_on_what_it_gets(lab, alice, bob):
    attic, note = lab.host("attic"), make_file(alice.home / "note", 100)
    start_receiver(attic, "--yes")
    relay = bob.start(EXAMPLES / "relay")
    alice.run("nearsend", "--to", "bob", note)
    assert relay.wait() == 0
    assert_same(note, attic.home / "in/in/note")


def test_one_line_reaches_a_browser(alice, bob):
    note = make_file(alice.home / "note", 100)
    with closing(Terminal(bob, EXAMPLES / "page", columns=200)) as screen:
        alice.run("curl", "-kfT", note, screen.shows(r"Open (https:\S+/)$")[1])
    assert_same(note, bob.home / "in/note")


def test_one_line_reaches_localsend(alice, bob):
    report = make_file(alice.home / "report.pdf", 100)
    start_app(bob)
    alice.run(EXAMPLES / "phone")
    assert_same(report, bob.home / "phone/report.pdf")


def test_one_line_reaches_quick_share(alice, bob):
    report = make_file(alice.home / "report.pdf", 100)
    phone = start_phone(bob)
    alice.run(EXAMPLES / "android")
    phone.event("done")
    assert_same(report, bob.home / "phone/report.pdf")


def test_two_greeters_greet_each_other(terminal, alice, bob):
    for screen in [terminal(host, EXAMPLES / "greeter") for host in (alice, bob)]:
        screen.shows('"Anna" "hello"')


def test_two_machines_swap_cards(alice, bob):
    for host in alice, bob:
        make_file(host.home / "card.png", 100, host.number)
        host.start(EXAMPLES / "cards")
    for host, other in (alice, bob), (bob, alice):
        wait_until((host.home / "in/card.png").exists, "the card")
        assert_same(other.home / "card.png", host.home / "in/card.png")


def test_the_question_waits_for_its_answer(terminal, alice):
    screen = terminal(alice, EXAMPLES / "question")
    screen.shows(r"Send the map\?")
    screen.type("y" + ENTER)
    screen.shows("The map is sent")
    assert screen.wait() == 0
