"""nearget's browser, and the sharer's screen, on pseudo-terminals."""

import pytest
from support import assert_same, make_file, require
from support.commands import MIB, device_id, read_tree, write_tree
from support.sharing import fetch, start_share
from support.terminal import DOWN, ENTER, ESCAPE

LEFT, END = "\x1b[D", "\x1b[F"


@pytest.fixture
def films(bob):
    return write_tree(bob.home / "films", {"Heat": "h", "Ran": "r", "old/Metropolis": "m", "\x1b[31mred": ""})


def test_pick_walk_filter_mark_and_fetch_on_one_yes(terminal, alice, bob, films):
    sharer = terminal(bob, "nearsend", "--share", "films")
    sharer.shows("To fetch: nearget --from bob")
    browser = terminal(alice, "nearget", "--dir", "in")
    browser.shows(r"Fetch from\n.*bob")
    browser.type(ENTER)
    code = sharer.shows(r"alice .* wants to read films\n +Code (\d+ \d+)")[1]
    browser.shows(f"Code {code}")
    assert "films" not in browser.text
    sharer.type("y" + ENTER)

    browser.shows(r"films/ +folder")
    browser.type(ENTER)
    browser.shows(r"bob/films/ +1 of 4\n.*old/.*\n.*red.*\n.*Heat +1 B")
    assert b"\x1b[31mred" not in browser.output
    browser.type("HEA ")
    browser.shows(r"1 of 1.*1 marked")
    browser.type("\x15" + ENTER)
    browser.shows("Metropolis")
    browser.type(" " + LEFT)
    browser.shows(r"1 of 4.*2 marked")
    browser.type(DOWN + ENTER)
    assert browser.wait() == 0
    assert read_tree(alice.home / "in") == {"Heat": "h", "Metropolis": "m"}
    sharer.shows("Sent Heat and Metropolis to alice")
    assert sharer.text.count("wants to read") == 1

    # Another run is another question.
    refused = alice.start("nearget", "--from", "bob", "films")
    sharer.shows(r"(?s)Sent .*Let it in\?")
    sharer.type("n" + ENTER)
    assert refused.wait() == 4


def test_a_redial_carries_on_unasked(terminal, alice, bob):
    require("nft")
    film = make_file(bob.home / "film", 12 * MIB)
    sharer = terminal(bob, "nearsend", "--share", "--limit", "6M", "film")
    sharer.shows("Sharing")
    fetcher = alice.start("nearget", "--json", "--from", "bob", "film")
    sharer.shows(r"Let it in\?")
    sharer.type("y" + ENTER)
    fetcher.event("progress", where=lambda event: event["done_bytes"] > MIB)
    alice.firewall("tcp dport 24818 reject with tcp reset", hook="output")
    fetcher.event("notice", where=lambda notice: "redialling" in notice["message"])
    alice.firewall()
    assert fetcher.wait() == 0
    assert len(fetcher.events("offer")) == 1
    assert_same(film, alice.home / "film")
    sharer.shows("Sent film")


def test_a_large_folder_is_walked_and_one_that_is_gone_is_left(terminal, alice, bob, films):
    (films / "big").mkdir()
    for number in range(100_000):
        (films / f"big/{number:06}").touch()
    start_share(bob, "--yes", "films")
    browser = terminal(alice, "nearget", "--from", "bob")
    browser.shows("films/")
    browser.type(ENTER)
    browser.shows("big/")
    (films / "old").rename(films / "new")
    browser.type(DOWN + ENTER)
    browser.shows(r"(?s)'films/old' is not shared.*2 of 5")
    browser.type("bi" + ENTER)
    browser.shows("1 of 100000")
    browser.type(END)
    browser.shows(r"100000 of 100000")
    browser.type("54321")
    browser.shows(r"1 of 1\n.*054321")
    browser.type(ESCAPE)
    browser.shows("1 of 100000")
    browser.type(ESCAPE)
    assert browser.wait() == 1


def test_the_sharers_screen_holds_many_fetchers(terminal, alice, bob):
    make_file(bob.home / "film", 4 * MIB)
    sharer = terminal(bob, "nearsend", "--share", "--yes", "--limit", "100k", "film", rows=8)
    sharer.shows("Sharing")
    device_id(alice)
    for number in range(12):
        alice.start("nearget", "--from", bob.address, "--dir", number, "--name", f"pupil{number}")
    sharer.shows(r"(film to pupil.*\n){4,}and \d+ more")


def test_zsh_completes_paths(terminal, alice, bob, films):
    require("zsh")
    start_share(bob, "--yes", "films")
    fetch(alice, "--list")
    write_tree(alice.home, {"functions/_nearget": alice.run("nearget", "--completions", "zsh").stdout})
    write_tree(
        alice.home, {".zshrc": "fpath=(~/functions $fpath); autoload compinit; compinit -u; PS1='ok> '"}
    )
    shell = terminal(alice, "zsh", "-d")
    shell.shows("ok>")
    shell.type("nearget --from bob f\to\t\t")
    shell.shows("nearget --from bob films/old/Metropolis")
