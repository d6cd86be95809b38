"""The page is encrypted unless it is told otherwise."""

from urllib.parse import urlsplit

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.capture import capture
from support.commands import read_tree, settings, write_tree
from support.firefox import Firefox
from support.web import Client, chromium, collect, offer


def plain(url: str) -> str:
    return url.replace("https:", "http:")


@pytest.mark.parametrize("options", [[], ["--no-https"]], ids=["default", "no-https"])
def test_the_network_sees_no_secret_name_or_contents_unless_https_is_off(lab, alice, bob, options):
    write_tree(bob.home, {"outgoing-name": "contents that go down\n" * 500})
    write_tree(alice.home, {"incoming-name": "contents that go up\n" * 500})
    with capture(lab.lan) as frames:
        sender, down = offer(bob, *options, "--once", "outgoing-name")
        assert b"outgoing-name" in Client(alice, down).get().body
        alice.run("curl", "-kfO", down + "files/outgoing-name")
        receiver, up = collect(bob, *options, "--once", "--yes")
        alice.run("curl", "-kfT", "incoming-name", up)
        assert (sender.wait(), receiver.wait()) == (0, 0)
    assert_same(bob.home / "outgoing-name", alice.home / "outgoing-name")
    assert_same(alice.home / "incoming-name", bob.home / "in/incoming-name")
    assert len(frames) > 20_000
    secrets = [urlsplit(url).path.strip("/") for url in (down, up)]
    secrets += ["outgoing-name", "incoming-name", "contents that go down", "contents that go up"]
    assert [each for each in secrets if each.encode() in frames] == (secrets if options else [])


def test_curl_can_hold_the_page_to_its_pin(alice, bob):
    sender, url = offer(bob, "--text", "hi")
    pin = sender.events("web")[0]["pin"]
    assert alice.run("curl", "-ksf", "--pinnedpubkey", pin, url + "text").stdout == "hi"
    other = offer(alice, "--text", "hi")[1]
    alice.run("curl", "-ksf", "--pinnedpubkey", pin, other + "text", status=90)
    assert "pin" not in offer(bob, "--no-https", "--text", "hi")[0].events("web")[0]


@pytest.mark.parametrize(
    "words", [["nearsend", "--text", "a"], ["nearsend", "--share", "d"], ["nearrecv", "in"]]
)
def test_the_terminal_says_to_expect_a_warning(bob, words):
    write_tree(bob.home, {"d/a": ""})
    command = bob.start(*words, "--web")
    command.line("^https://")
    command.line("Expect the browser to warn of the certificate")


def test_a_script_that_uses_http_fails_and_moves_nothing(alice, bob):
    write_tree(alice.home, {"a": "1"})
    receiver, url = collect(bob, "--yes", "--keep-address")
    wrong = Client(alice, plain(url)).get("/", Accept="text/html")
    assert wrong.headers["Location"] == f"https://{urlsplit(url).netloc}/"
    assert receiver.events("notice") == []
    for words in ["-T", "a"], []:
        assert "https://" in alice.run("curl", "-s", "--fail-with-body", *words, plain(url), status=22).stdout
    assert "renew the address" in receiver.event("notice")["message"]
    assert (receiver.events("offer"), read_tree(bob.home / "in")) == ([], {})


def test_a_stored_config_that_turned_https_off_still_does(bob):
    (settings(bob) / "config").write_text("https = false\n")
    assert start_receiver(bob, "--web").event("web")["url"].startswith("http://")
    assert offer(bob, "--https", "--text", "hi")[1].startswith("https://")


def test_chromium_follows_an_old_bookmark_past_the_warning_and_saves_a_file(alice, bob):
    paper = make_file(bob.home / "paper.pdf", 412_000)
    sender, url = offer(bob, "--share", "--keep-address", paper)
    with chromium(alice) as browser:
        browser.open(plain(url))
        assert browser.driver.current_url == url
        assert_same(paper, browser.download(browser.find("#all")))
    assert "used http://" in sender.event("notice")["message"]


def test_firefox_gets_past_the_warning_and_saves_a_file(alice, bob):
    archive = make_file(bob.home / "photos.tar", 412_000)
    sender, url = offer(bob, "--once", archive)
    browser = Firefox(alice)
    assert browser.call("Navigate", url=url)["error"] == "insecure certificate"
    browser.click("#advanced-button", until=lambda: browser.is_shown("#exception-button"))
    browser.click("#exception-button", until=lambda: browser.element("#all"))
    browser.call("ElementClick", id=browser.element("#all"))
    saved = browser.downloads / archive.name
    wait_until(lambda: saved.exists() and saved.read_bytes() == archive.read_bytes(), "the download")
    assert sender.wait() == 0
