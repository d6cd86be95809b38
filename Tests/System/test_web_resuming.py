"""Uploads that go on after a reload or a restart, in a real Chromium. Bob receives; Alice has the browser."""

import hashlib
import os

import pytest
from lab import wait_until
from support import assert_same, make_file
from support.commands import MIB
from support.web import Client, chromium, collect

SIZE = 20 * MIB


@pytest.fixture
def browser(alice):
    with chromium(alice) as browser:
        yield browser


def send_half(alice, browser, receiver, *files):
    """Returns how much the receiver has then, at least."""
    alice.cable.limit("80mbit")
    browser.choose("#files-input", *files)
    names = [file.name for file in files]
    transfer = receiver.event("offer", names=names)["transfer"]
    held = receiver.event("progress", lambda each: each["done_bytes"] >= SIZE / 2, transfer=transfer)[
        "done_bytes"
    ]
    alice.cable.limit("1mbit")
    return held


def reload(alice, browser):
    browser.driver.refresh()
    alice.cable.limit("10gbit")


@pytest.mark.parametrize("options", [[], ["--once", "--no-https"]], ids=" ".join)
def test_a_reloaded_upload_sends_only_the_rest(alice, bob, browser, options):
    receiver, url = collect(bob, "--yes", *options)
    files = [make_file(alice.home / "photo.jpg", 300_001, 1), make_file(alice.home / "film.mp4", SIZE)]
    browser.open(url)
    held = send_half(alice, browser, receiver, *files)
    reload(alice, browser)
    browser.wait_for("#unfinished", "photo.jpg and 1 more")
    browser.photograph("reloaded")
    assert not (bob.home / "in/film.mp4").exists()

    before = alice.cable.bytes_sent
    browser.choose("#files-input", *files)
    done = receiver.event("done")
    assert done["reused_bytes"] >= held
    assert done["wire_bytes"] == done["bytes"] - done["reused_bytes"] > 0
    assert alice.cable.bytes_sent - before < 1.1 * (done["bytes"] - held)
    browser.wait_for(".status", "Sent to bob")
    assert sorted(os.listdir(bob.home / "in")) == ["film.mp4", "photo.jpg"]
    assert_same(files[1], bob.home / "in/film.mp4")


def test_another_file_of_that_name_size_and_time_is_never_spliced(alice, bob, browser):
    receiver, url = collect(bob, "--yes")
    browser.open(url)
    for name, changed, reused in [("early", 0, 0), ("late", 9 * MIB, 8 * MIB)]:
        first = make_file(alice.home / "one" / name, SIZE)
        second = make_file(alice.home / "two" / name, SIZE)
        with second.open("r+b") as file:
            os.pwrite(file.fileno(), bytes([first.read_bytes()[changed] ^ 1]), changed)
        os.utime(second, ns=(0, first.stat().st_mtime_ns))
        send_half(alice, browser, receiver, first)
        reload(alice, browser)
        browser.choose("#files-input", second)
        assert receiver.event("done")["reused_bytes"] == reused
        assert_same(second, bob.home / "in" / name)
        browser.wait_for(".status", "Sent to bob")


def test_an_upload_shows_its_pace_and_goes_on_after_a_restart(alice, bob, browser):
    receiver, url = collect(bob, "--yes", "--keep-address")
    film = make_file(alice.home / "Birthday.mp4", SIZE)
    browser.open(url)
    held = send_half(alice, browser, receiver, film)
    wait_until(lambda: "B/s · " in browser.texts(".pace")[0], "the speed")
    assert browser.texts(".pace")[0].endswith(" left")
    browser.check_page()
    browser.photograph("pace")
    bob.firewall("tcp dport 24817 drop")
    browser.wait_for(".status", "Stalled")
    browser.photograph("stalled")

    receiver.kill()
    receiver, _ = collect(bob, "--yes", "--keep-address")
    alice.cable.limit("10gbit")
    bob.firewall()
    assert receiver.event("done")["reused_bytes"] >= held
    browser.wait_for(".status", "Sent to bob")
    assert_same(film, bob.home / "in" / film.name)


def test_held_bytes_are_only_for_the_browser_that_confirms_them(alice, bob):
    receiver, url = collect(bob, "--yes")
    client = Client(alice, url)
    client.announce("a", {"d/f": 10}, browser="mine", page="1")
    client.call("POST", "a/0", b"01234")
    client.announce("b", {"d/f": 10}, browser="other", page="2")
    assert client.call("POST", "b/0/check") == (200, {"held": 0})

    client.announce("c", {"d/f": 10}, browser="mine", page="3")
    assert client.call("POST", "a/0?offset=5", b"56789")[0] == 410
    assert client.call("POST", "c/0/check") == (200, {"held": 0, "check": [0, 5]})
    assert client.call("POST", "c/0?offset=5", b"56789") == (200, {"held": 0})
    digest = hashlib.sha256(b"01234").hexdigest()
    assert client.call("POST", f"c/0/check?offset=0&sha256={digest}") == (200, {"held": 5})
    assert client.call("POST", "c/0?offset=5", b"56789")[1]["status"] == "saved"
    assert (bob.home / "in/d/f").read_text() == "0123456789"
