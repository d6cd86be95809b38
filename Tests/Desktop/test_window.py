"""The window on a real GNOME Shell, by the accessibility tree and real clicks."""

import re
import subprocess
import time
from contextlib import suppress

import pytest
from lab import wait_until
from lab.desktop.accessibility import Box
from support import assert_same, make_file, start_receiver
from support.commands import MIB, device_id, write_tree
from support.discovery import start_zeroconf
from support.quickshare import start_phone
from support.web import Client
from window import NARROW, WIDE, Window, fill_history, processor_seconds, receiver, write

INBOX = "Downloads/Nearby"


@pytest.fixture
def photograph(desktop, screenshot):
    return lambda window, name: screenshot(f"window-{name}", window.frame)


def repeat(gesture, until):
    """On a busy machine, a drop or a paste can come before the two programs have agreed on what it holds."""
    for _ in range(3):
        gesture()
        with suppress(TimeoutError):
            return wait_until(until, "its effect", timeout=10)
    gesture()
    return wait_until(until, "its effect")


def trust(desktop, host, *options):
    desktop.run("nearpeer", "trust", device_id(host), *options)


def test_a_newcomer_turns_receiving_on_and_accepts_an_offer_whose_banner_she_missed(desktop, bob, photograph):
    desktop.search("Nearby")
    window = Window(desktop)
    window.shows("Nobody is nearby")
    photograph(window, "nobody")
    window.start_receiving()
    photograph(window, "receive")
    assert desktop.run("systemctl", "--user", "is-enabled", "nearrecv").stdout == "enabled\n"
    window.close()

    write_tree(bob.home, {"plan.txt": "contents"})
    desktop.rest()
    sending = bob.start("nearsend", "--json", "--to", "anna", "plan.txt")
    desktop.banner("plan.txt")
    desktop.miss_banners()
    desktop.open_list()
    desktop.click(desktop.listed("plan.txt"))
    window = Window(desktop)
    window.shows(r"Offers plan.txt \(8 B\)")
    code = sending.event("offer")["code"]
    window.shows(f"Code {code[:3]} {code[3:]}")
    window.button("Accept from bob")
    photograph(window, "offer")
    window.click("Accept from bob")
    assert sending.wait() == 0
    assert (desktop.home / INBOX / "plan.txt").read_text() == "contents"

    desktop.click(window.switch("Receive from nearby devices"))
    window.shows("Off. Nobody can send")
    wait_until(
        lambda: desktop.run("systemctl", "--user", "is-enabled", "nearrecv", status=None).status, "off"
    )


def test_two_files_are_dragged_from_files_onto_a_device(desktop, bob, photograph):
    receiving = start_receiver(bob, "--yes")
    paths = write(desktop, {"out/a b.txt": "one", "out/$HOME.txt": "two"})
    window = Window.start(desktop)
    desktop.start("nautilus", "out")
    files = desktop.application("org.gnome.Nautilus")
    first = files.find("label", "a b.txt")
    desktop.place(first.window, Box(20, 60, 800, 500))
    desktop.click(first)
    desktop.press("ctrl+a")
    files.find("label", re.compile("2 items selected"))
    repeat(lambda: desktop.drag(first, window.row("bob")), until=lambda: receiving.events("offer"))
    window.shows(r"Sent .*\(2 files")
    photograph(window, "sent")
    for path in paths:
        assert_same(path, bob.home / "in" / path.name)


def test_a_send_is_cancelled_and_another_outlasts_the_window(desktop, bob, photograph):
    receiving = start_receiver(bob, "--yes")
    film = make_file(desktop.home / "film.mkv", 32 * MIB)
    [config] = write(desktop, {".config/nearby/config": "[nearsend]\nlimit = 50k\n"})
    window = Window.start(desktop, film)
    window.click("Send to bob")
    window.row("bob").find("label", re.compile(" of 33.6 MB"))
    photograph(window, "sending")
    window.click("Cancel for bob")
    window.shows("Cancelled")
    assert receiving.event("error")["code"] == "cancelled_by_peer"

    config.write_text("")
    desktop.host.cable.limit("1mbit")
    try:
        window.click("Send to bob")
        window.shows(" of 33.6 MB")
        window.close()
        window.application.await_none("frame")
        assert window.process.status is None
    finally:
        desktop.host.cable.limit("10gbit")
    assert window.process.wait() == 0
    assert_same(film, bob.home / "in/film.mkv")
    assert "CRITICAL" not in window.process.stderr


def test_a_failure_brings_the_window_back_and_says_what_to_do(desktop, bob, photograph):
    receiving = start_receiver(bob, "--ask")
    window = Window.start(desktop, *write(desktop, {"a.txt": "one"}))
    window.click("Send to bob")
    offer = receiving.event("offer")
    window.shows(f"Code {offer['code'][:3]} {offer['code'][3:]}")
    photograph(window, "waiting")
    window.close()
    window.application.await_none("frame")
    bob.run("nearpeer", "decline", offer["number"])
    window = Window(desktop)
    window.shows("declined")
    window.shows("Ask its owner")
    photograph(window, "failed")
    window.click("Try bob again")
    [again] = wait_until(lambda: receiving.events("offer")[1:], "a second offer")
    bob.run("nearpeer", "accept", again["number"])
    window.shows("Sent a.txt")


def test_pairing_takes_two_clicks_from_either_side(desktop, bob, neighbour, photograph, screenshot):
    receiving = start_receiver(bob, "--ask")
    window = Window.start(desktop)
    window.click("Pair with bob")
    code = window.dialog("Does bob show the same code").find("label", re.compile("^Code ")).name[5:]
    screenshot("window-pairing")
    window.answer("Does bob", "Pair")
    [question] = wait_until(
        lambda: bob.run("nearpeer", "status", "--json").events("transfer"), "the question"
    )
    bob.run("nearpeer", "accept", question["number"], "--code", code)
    window.shows("Paired")
    window.shows("trusted")
    receiving.stop()

    window.start_receiving()
    window.turn_to("Send")
    carol = neighbour("carol")
    calling = carol.start("script", "-qec", "nearpeer pair anna", "/dev/null", stdin=subprocess.PIPE)
    code = calling.line(r"Code \D*(?:\d+m)?(\d{3} \d{3})").group(1)
    window.frame.find("push button", "Review")
    photograph(window, "reminder")
    window.review()
    window.shows(f"Code {code}")
    window.click("Confirm pairing with carol")
    window.shows("Waiting for it to confirm")
    calling.write("yes\n")
    assert calling.wait() == 0
    window.button("Forget carol")
    known = desktop.run("nearpeer", "known", "--json").events()
    assert {each["name"] for each in known if each["trusted"]} == {"bob", "carol"}


def test_looking_back_restores_copies_and_shows_mirrors(desktop, bob, photograph):
    trust(desktop, bob)
    desktop.run("systemctl", "--user", "start", "nearrecv")
    receiver(desktop)
    for text in "first", "the second", "and the third":
        write_tree(bob.home, {"plan.txt": text})
        bob.run("nearsend", "--to", "anna", "--update", "plan.txt")
    start_receiver(bob, "--allow-mirror")
    bob.run("nearpeer", "trust", desktop.run("nearpeer", "id").stdout.strip())
    write(desktop, {"project/main.c": "int"})
    watch = desktop.start("nearsend", "--to", "bob", "--mirror", "--watch", "project")
    desktop.set_do_not_disturb(True)

    window = Window.start(desktop)
    window.turn_to("Look Back")
    window.row("project").find("label", "Current")
    oldest = window.frame.until(
        lambda: window.pages.all("push button", "Restore plan.txt")[1:], "two versions"
    )
    photograph(window, "past")
    window.scroll_to(oldest[0])
    desktop.click(oldest[0])
    window.answer("Restored plan.txt", "Close")
    assert (desktop.home / INBOX / "plan.txt").read_text() == "first"

    bob.run("nearsend", "--to", "anna", "--text", "a <b>word</b> & more")
    window.shows("a <b>word</b> & more")
    window.scroll_to(window.button("Copy the message"))
    window.click("Copy the message")
    paste = ["xclip", "-selection", "clipboard", "-out"]
    wait_until(
        lambda: desktop.run(*paste, status=None).stdout == "a <b>word</b> & more", "the copy", pause=0.2
    )

    window.scroll_to(window.button("End the mirror of project"))
    window.click("End the mirror of project")
    window.answer("End this mirror", "End")
    assert watch.wait() == 0
    window.pages.await_none("list", "Mirrors")
    window.click("Show plan.txt in its folder")
    desktop.application("org.gnome.Nautilus").find("label", re.compile("plan.txt.* selected"))


def test_settings_reach_the_receiver_by_keyboard_and_keep_the_users_lines(desktop):
    text = "# Mine.\r\nname = old  # short\r\n\r\n[nearsend]\r\nlimit = 5M\r\n"
    [config, _] = write(desktop, {".config/nearby/config": text, "Inbox/keep": ""})
    window = Window.start(desktop)
    desktop.press("alt+2")
    window.tab_to(window.switch("Receive from nearby devices"))
    desktop.press("space")
    receiver(desktop, name="old")

    window.tab_to(window.button("Rename"))
    desktop.press("Return")
    window.dialog("Name of this computer").find("text", state="focused")
    desktop.type("Anna's #1")
    desktop.press("Return")
    receiver(desktop, name="Anna's #1")

    window.tab_to(window.button("Nobody"))
    desktop.press("space")
    receiver(desktop, visible="off")
    window.tab_to(window.switch("LocalSend"))
    desktop.press("space")
    wanted = text.replace("old", '"Anna\'s #1"') + "\r\n[nearrecv]\r\nlocalsend = yes\r\n"
    wait_until(lambda: config.read_bytes() == wanted.encode(), "the setting")

    config.write_text("nmae = x\n")
    window.shows("config:1: unknown key 'nmae'")


def test_a_phone_scans_the_code_in_either_direction(desktop, neighbour, screenshot, photograph, tmp_path):
    def scan(start):
        def read():
            desktop.screenshot(tmp_path / "code.png", window.pages.find("image", "QR code"))
            command = ["zbarimg", "--quiet", "--raw", tmp_path / "code.png"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()

        return wait_until(lambda: (url := read()).startswith(start) and url, "a code", pause=0.2)

    phone = neighbour("phone")
    desktop.set_dark(True)
    window = Window.start(desktop, *write(desktop, {"ticket.txt": "seat 12"}))
    window.click("Send to a phone")
    page = f"https://{desktop.host.address}"
    assert b"ticket.txt" in Client(phone, scan(page)).get().body
    photograph(window, "phone")

    window.click("Quick Share")
    android = start_phone(phone, "--scan", scan("https://quickshare.google"))
    window.dialog("Does Pixel show the same code").find("label", f"Code {android.event('offer')['pin']}")
    window.answer("Does Pixel", "Yes")
    window.shows("Sent ticket.txt")
    android.event("done")
    assert (phone.home / "phone/ticket.txt").read_text() == "seat 12"

    window.click("Receive from a phone")
    upload = Client(phone, scan(page)).begin("PUT", "photo.jpg", b"jpeg")
    window.review()
    window.shows("cannot be verified")
    window.click(re.compile("^Accept from"))
    assert upload.getresponse().status in (200, 201)
    assert (desktop.home / INBOX / "photo.jpg").read_text() == "jpeg"
    window.close()
    assert window.process.wait() == 0


def test_a_strangers_words_stay_text_and_hide_nothing(desktop, bob, photograph):
    name = "<b>a</b> & \u202e" + "W" * 49
    desktop.run("nearpeer", "trust", "ab" * 32)
    desktop.set_do_not_disturb(True)
    desktop.run("systemctl", "--user", "start", "nearrecv")
    receiver(desktop, visible="everyone")
    names = [f"{n}<i>&amp;\u202e".ljust(253, "W") for n in range(12)]
    write_tree(bob.home, {f"{each}/f": "x" for each in names})
    options = ["--name", name, "--mirror", "--archive", "--into", "W" * 255]
    sending = bob.start("nearsend", "--to", desktop.host.address, *options, *names)
    start_receiver(bob, "--name", name)
    # The window opens at an offer only if that is waiting already.
    wait_until(lambda: desktop.run("nearpeer", "status", "--json").events("transfer"), "the offer")

    window = Window.start(desktop, box=NARROW._replace(height=600))
    accept = window.button(re.compile("^Accept from <b>a</b> & "))
    photograph(window, "hostile")
    warnings = [window.shows(words) for words in ("will be replaced", "moved to the trash", "sets modes")]
    decline = window.button(re.compile("^Decline"))
    assert all(window.is_in_view(each) for each in [*warnings, window.shows("^Code "), accept, decline])
    assert not any("\u202e" in label for label in window.frame.labels())
    assert window.frame.find(state="focused").role == "list item"
    desktop.press("Return", "space")
    desktop.click(decline)
    assert sending.wait() == 4
    window.turn_to("Send")
    send = window.button(re.compile("^Send to <b>a</b> & "))
    window.frame.until(lambda: window.is_in_view(send), "the button to be in view")
    photograph(window, "hostile-device")


def test_it_idles_and_copes_with_great_numbers(desktop, bob, neighbour, photograph):
    start_receiver(bob, "--ask")
    fill_history(desktop, 100_000)
    window = Window.start(desktop, box=WIDE)
    window.row("bob")

    def rests():
        before = processor_seconds(window.process.pid)
        time.sleep(2)
        return processor_seconds(window.process.pid) - before <= 0.01

    wait_until(rests, "two seconds without work")
    window.turn_to("Look Back")
    window.row("file 100000")
    window.click("Show more of the history")
    window.row("file 99950")
    window.close()
    assert window.process.wait() == 0

    start_zeroconf(neighbour("crowd"), "crowd", 200)
    window = Window.start(desktop, box=WIDE)
    devices = window.frame.find("list", "Devices Nearby")
    devices.until(lambda: len(devices.children) == 201, "200 more devices")
    addresses = "".join(f"file://{desktop.home}/many/{n}\r\n" for n in range(100_000))
    (desktop.home / "list").write_text(addresses)
    desktop.start("xclip", "-quiet", "-selection", "clipboard", "-target", "text/uri-list", "list").line(
        "Waiting"
    )
    ready = window.row("What would you like to send?")
    repeat(lambda: window.click("Paste"), until=lambda: ready.name == "0 and 99,999 more")
    photograph(window, "crowd")
