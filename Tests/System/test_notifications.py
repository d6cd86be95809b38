"""Notifications: with dunst and real clicks, and with a server that reports its calls."""

import json
import re
import signal
import textwrap

import pytest
from lab import wait_until
from support import make_file, start_receiver
from support.commands import MIB, device_id, read_tree, write_tree
from support.control import transfers
from support.desktop import Desktop
from support.terminal import ENTER, Terminal

FULL = ("actions", "body", "body-markup")
NASTY = "<b>a&amp;b</b> \x1b[31m $(touch x) `y` %s \uffff"


@pytest.fixture
def desktop(bob):
    desktop = Desktop(bob)
    desktop.start_bus()
    return desktop


@pytest.fixture
def server(desktop):
    return desktop.start_stand_in(*FULL)


def offer(alice, *words):
    return alice.start("nearsend", "--json", "--to", "bob", *words)


def test_clicks_on_dunst_accept_decline_cancel_and_copy(alice, bob, desktop):
    desktop.start_display()
    desktop.start_dunst()
    write_tree(alice.home, {"wanted": "1", "unwanted": "2"})
    make_file(alice.home / "long", 8 * MIB)
    receiver = start_receiver(bob, "--ask", env=desktop.env)

    sender = offer(alice, "unwanted")
    desktop.click("Decline")
    assert sender.wait() == 4
    desktop.await_shown(0)

    def accept(*words):
        sender = offer(alice, *words)
        desktop.click("Accept")
        return sender

    sender = accept("--limit", "100k", "long")
    receiver.event("progress")
    wait_until(lambda: json.loads(desktop.run("dunstctl", "history"))["data"][0][1:], "the offer to go")
    desktop.click()
    assert sender.event("error")["code"] == "cancelled_by_peer"
    desktop.await_shown(0)

    assert accept("--text", NASTY).wait() == 0
    desktop.click()
    wait_until(lambda: desktop.paste() == NASTY, "the message on the clipboard")
    desktop.await_shown(0)
    drawn = json.loads(desktop.run("dunstctl", "history"))["data"][0][0]["message"]["data"]
    assert "&lt;b&gt;a&amp;amp;b&lt;/b&gt;" in drawn and "\x1b" not in drawn

    assert accept("wanted").wait() == 0
    assert (bob.home / "in/wanted").read_text() == "1"
    assert not (bob.home / "in/unwanted").exists() and not (bob.home / "in/long").exists()


def test_an_offer_says_all_that_a_yes_allows_and_always_trusts(alice, bob, desktop, server):
    write_tree(alice.home, {"d/e/f": "12345"})
    start_receiver(bob, "--ask", env=desktop.env)
    sender = offer(alice, "--update", "--into", "deep", "d")
    shown = server.shown()
    assert (list(shown["buttons"]), shown["timeout"]) == (["Decline", "Accept", "Always"], 0)
    assert "default" not in shown["buttons"].values()
    for words in "alice (", "offers d (1 file, 5 B)", "will be replaced", "In the folder deep":
        assert words in shown["body"]
    assert sender.event("offer")["code"] in shown["body"].replace(" ", "")
    server.press(shown, "Always")
    assert sender.wait() == 0
    assert offer(alice, "--text", "unasked").wait() == 0


def six_lines(notification):
    """What GNOME shows of it, taking its lines to be shorter than they are."""
    lines = [part for line in notification["body"].splitlines() for part in textwrap.wrap(line, 44)]
    return " ".join(lines[:6])


def test_who_the_code_and_every_warning_come_first_and_fit(lab, alice, bob, desktop, server):
    name = "a long name " * 5 + "end"
    known = start_receiver(lab.host("carol"), "--yes", "--once", "--name", name)
    bob.run("nearsend", "--to", name, "--text", "remember me")
    known.wait()
    write_tree(alice.home, {"x" * 190 + "/a": "1", "y" * 190 + "/b": "2"})
    bob.start("nearrecv", "--json", "--ask", bob.home, env=desktop.env).event("ready")
    options = ["--name", name, "--mirror", "--watch", "--archive", "--into", "." + "z" * 200]
    sender = offer(alice, *options, "x" * 190, "y" * 190)
    seen, code = six_lines(server.shown()), sender.event("offer")["code"]
    assert re.match(
        rf"a long nam…\S* ?name end \({device_id(alice)[:8]}\), code {code[:3]} {code[3:]} ", seen
    )
    for warning in (
        "Not the one",
        "run programs",
        "will be replaced",
        "to the trash",
        "ACLs",
        "follow unasked",
    ):
        assert warning in seen


def test_where_open_leads_is_shown_however_long_the_message(alice, bob, desktop, server):
    start_receiver(bob, "--yes", env=desktop.env)
    offer(alice, "--text", "1\n2\n3\n4\n5\nhttps://last.invalid/")
    shown = server.shown()
    assert "Open" in shown["buttons"] and "https://last.invalid/" in six_lines(shown)


def test_an_offer_is_withdrawn_with_its_sender_or_its_receiver(alice, bob, desktop, server):
    receiver = start_receiver(bob, "--ask", env=desktop.env)
    for leaver in None, receiver:
        sender = offer(alice, "--text", "secret")
        shown = server.shown()
        assert "secret" not in shown["body"]
        (leaver or sender).signal(signal.SIGTERM)
        server.await_withdrawal(shown)


def test_the_terminal_and_the_notification_withdraw_each_other(alice, bob, desktop, server):
    bob.env.update(desktop.env)
    screen = Terminal(bob, "nearrecv", "in")
    try:
        screen.shows("Receiving")
        sender = offer(alice, "--text", "1")
        shown = server.shown(title="alice offers a message")
        screen.shows(r"Accept\?")
        screen.type("n" + ENTER)
        assert sender.wait() == 4
        server.await_withdrawal(shown)
        sender = offer(alice, "--text", "clicked")
        server.press(server.shown(title="alice offers a message"), "Accept")
        screen.shows("clicked")
    finally:
        screen.close()


def test_a_pairing_shows_its_code_and_is_confirmed_by_a_click(alice, bob, desktop, server):
    start_receiver(bob, "--ask", env=desktop.env)
    screen = Terminal(alice, "nearpeer", "pair", "bob")
    try:
        shown = server.shown(title="alice wants to pair")
        assert list(shown["buttons"]) == ["Decline", "Pair"]
        screen.shows(re.search(r"\d{3} \d{3}", shown["body"]).group())
        server.press(shown, "Pair")
        screen.type("y" + ENTER)
        server.shown("alice", title="Paired with alice")
    finally:
        screen.close()
    assert offer(alice, "--text", "unasked").wait() == 0


def test_without_ask_or_a_terminal_a_stranger_is_declined_unseen(alice, bob, desktop, server):
    start_receiver(bob, env=desktop.env)
    assert offer(alice, "--text", "1").wait() == 4
    assert server.process.events("Notify") == []


def test_without_buttons_or_markup_the_text_is_plain_and_names_a_command_that_works(alice, bob, desktop):
    server = desktop.start_stand_in("body")
    start_receiver(bob, "--ask", env=desktop.env)
    write_tree(alice.home, {"<i>&": "1"})
    sender = offer(alice, "<i>&")
    shown = server.shown("offers <i>&")
    assert shown["buttons"] == {}
    desktop.run(*re.search(r"nearpeer accept \d+", shown["body"]).group().split())
    assert sender.wait() == 0
    server.await_withdrawal(shown)


def test_a_peers_words_stay_text(alice, bob, desktop, server):
    name = NASTY.replace("/", "") + "\nCode 000 000"
    write_tree(alice.home, {name: "1"})
    start_receiver(bob, "--ask", env=desktop.env)
    offer(alice, "--name", "<a href='x'>me", name)
    asked = server.shown()
    server.press(asked, "Accept")
    for shown in asked, server.shown("Saved as"):
        assert not set(shown["title"]) & set("<>&\x1b\n")
        assert not set(shown["body"]) & set("<>\x1b") and "\nCode 000" not in shown["body"]
        assert "&lt;a href='x'&gt;me" in shown["body"] and "&lt;b&gt;a&amp;amp;b" in shown["body"]


def test_progress_is_refreshed_in_place_until_it_is_dismissed(alice, bob, desktop, server):
    make_file(alice.home / "long", MIB)
    start_receiver(bob, "--yes", env=desktop.env)
    sender = offer(alice, "--limit", "200k", "long")
    first = server.shown(title="Receiving long from alice", replaces=0)
    second = server.shown(replaces=first["id"])
    assert 0 < first["hints"]["value"] < second["hints"]["value"] <= 100
    server.dismiss(second)
    assert sender.wait() == 0
    server.shown(title="Received long from alice")
    assert [each["replaces"] for each in server.process.events("Notify")].count(0) == 2


def test_a_click_opens_a_document_or_an_address_on_the_display_that_systemd_knows(alice, bob, desktop):
    server = desktop.start_stand_in(*FULL, environment=("DISPLAY=:42",))
    opened = desktop.record_opening()
    write_tree(alice.home, {"-$(a) b.txt": "1"})
    start_receiver(bob, "--yes", env={**desktop.env, "INVOCATION_ID": "1"})
    address = "https://example.invalid/?a=${HOME}&b=`c`"
    for words, target in (
        (["./-$(a) b.txt"], f"{bob.home}/in/-$(a) b.txt"),
        (["--text", f"See {address}"], address),
    ):
        offer(alice, *words)
        shown = server.shown(target.replace("&", "&amp;"))
        assert not opened.exists()
        server.press(shown, "Open")
        wait_until(opened.exists, "xdg-open")
        assert opened.read_text().splitlines() == [":42", target]
        opened.unlink()
    for text in "file:///etc/passwd", "x" * 400 + " https://unseen.invalid":
        offer(alice, "--text", text)
        assert list(server.shown(text[:10])["buttons"]) == ["Copy"]


def test_a_program_a_launcher_or_a_link_is_only_shown_in_its_folder(alice, bob, desktop, server):
    files = {"run me": "1", "a.Desktop": "1", "script": "#!/bin/sh", "plain": "# x\n[Desktop Entry]\n"}
    write_tree(alice.home, files | {"d/target": "1"})
    (alice.home / "run me").chmod(0o755)
    opened = desktop.record_opening()
    start_receiver(bob, "--yes", env=desktop.env)
    for name in files:
        offer(alice, name)
        shown = server.shown(name)
        assert list(shown["buttons"]) == ["Show in folder"]
        server.press(shown, "Show in folder")
        server.process.event("ShowItems", items=[(bob.home / "in" / name).as_uri()])

    offer(alice, "d/target")
    shown = server.shown("target")
    (bob.home / "in/target").unlink()
    (bob.home / "in/target").symlink_to("plain")
    server.press(shown, "Open")
    server.process.event("ShowItems", items=[(bob.home / "in/target").as_uri()])
    assert not opened.exists()


def test_one_stranger_cannot_fill_the_screen_or_keep_another_off_it(lab, alice, bob, desktop, server):
    receiver = start_receiver(bob, "--ask", env=desktop.env)
    for _ in range(5):
        offer(alice, "--text", "spam")
        receiver.event("offer")
    shown = server.shown("alice"), server.shown("alice")
    offer(lab.host("carol"), "--text", "hello")
    server.shown("carol")
    assert len(server.process.events("Notify")) == 3
    for each in shown:
        server.press(each, "Decline")
        server.await_withdrawal(each)
    offer(lab.host("dave"), "--text", "hello")
    server.shown("dave")
    assert len(server.process.events("Notify")) == 4


def test_a_stranger_interrupts_twice_under_any_key_until_a_yes(alice, bob, desktop):
    server = desktop.start_stand_in(*FULL, name="gnome-shell")
    start_receiver(bob, "--ask", env=desktop.env)
    urgencies = []
    for number, answer in enumerate(["Decline", "Decline", "Accept", "Decline"]):
        key = {"XDG_CONFIG_HOME": str(alice.home / f"key-{number}")}
        sender = alice.start("nearsend", "--to", bob.address, "--text", "again", env=key)
        shown = server.shown(title="alice offers a message")
        urgencies.append(shown["hints"]["urgency"])
        server.press(shown, answer)
        sender.wait()
    assert urgencies == [1, 1, 0, 1]


@pytest.mark.parametrize(("name", "quiet"), [("gnome-shell", (0, 0)), ("Plasma", (1, 1))])
def test_an_offer_that_is_evicted_or_dismissed_returns_to_the_list(alice, bob, desktop, name, quiet):
    server = desktop.start_stand_in(*FULL, name=name)
    start_receiver(bob, "--ask", env=desktop.env)
    sender = offer(alice, "--text", "hello")
    shown = server.shown()
    for reason in 1, 2:
        server.dismiss(shown, reason)
        shown = server.shown(replaces=0)
        assert (shown["hints"]["urgency"], shown["timeout"]) == quiet
        assert shown["hints"]["resident"] and shown["hints"]["desktop-entry"] == "app.nearby.Nearby"
    server.press(shown, "Accept")
    assert sender.wait() == 0


def test_on_mako_the_first_line_leads_to_the_whole_question(alice, bob, desktop):
    server = desktop.start_stand_in(*FULL, name="mako")
    start_receiver(bob, "--ask", env=desktop.env | {"XDG_DATA_DIRS": str(bob.home)})
    offer(alice, "--text", "1")
    assert server.shown()["body"].startswith("To answer: nearpeer status\n")

    write_tree(
        bob.home, {"applications/app.nearby.Nearby.desktop": f"[Desktop Entry]\nExec={bob.home}/window %F\n"}
    )
    write_tree(bob.home, {"window": "#!/bin/sh\ntouch opened\n"})
    (bob.home / "window").chmod(0o755)
    offer(alice, "--text", "2")
    server.press(server.shown("Click to answer"), "Show")
    wait_until((bob.home / "opened").exists, "the window")
    assert [each["state"] for each in transfers(bob)] == ["waiting", "waiting"]


def test_a_receiver_that_starts_before_the_desktop_and_outlasts_it_notifies(alice, bob):
    desktop = Desktop(bob)
    start_receiver(bob, "--yes", env=desktop.env)
    assert offer(alice, "--text", "unseen").wait() == 0
    for text in "first login", "second login":
        bus = desktop.start_bus()
        server = desktop.start_stand_in(*FULL)
        offer(alice, "--text", text)
        server.shown(text)
        bus.signal(signal.SIGTERM)
        bus.wait()


def test_a_stalled_desktop_holds_up_no_transfer_and_no_exit(alice, bob, desktop, server):
    write_tree(alice.home, {"f": "1", "g": "2"})
    start_receiver(bob, "--yes", "--once", env=desktop.env)
    assert offer(alice, "f").wait() == 0
    assert server.shown(title="Received f from alice")["buttons"] == {}

    server.process.signal(signal.SIGSTOP)
    receiver = start_receiver(bob, "--yes", "--once", "--name", "stalled", env=desktop.env)
    alice.run("nearsend", "--to", "stalled", "g")
    assert receiver.wait(timeout=5) == 0
    assert read_tree(bob.home / "in") == {"f": "1", "g": "2"}
