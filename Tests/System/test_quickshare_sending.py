"""nearsend against a strict stand-in for Android and Windows."""

import os
import signal
import subprocess

import pytest
from lab import PATIENCE, wait_until
from support import assert_same, make_file, start_receiver
from support.capture import capture
from support.commands import MIB, await_bytes, only_line, read_tree, write_tree
from support.quickshare import start_phone
from support.terminal import ENTER

SEND = "nearsend", "--json", "--protocol", "quickshare", "--wait", int(PATIENCE)


@pytest.mark.parametrize("device", ["pixel", "samsung", "windows"])
def test_a_folder_arrives_and_no_offered_network_is_joined(alice, bob, device):
    phone = start_phone(bob, "--device", device)
    tree = write_tree(alice.home / "trip", {"a/é.txt": "x"})
    make_file(tree / "photo.JPG", MIB + 1)
    sender = alice.run(*SEND, "--to", "pixel", tree)
    assert phone.event("offer") == {"event": "offer", "name": "alice", "pin": sender.event("offer")["code"]}
    phone.event("file", name="photo.JPG", type=1, mime="image/jpeg")
    phone.event("done")
    assert_same(tree, bob.home / "phone/trip")
    assert [each["status"] for each in sender.events("file")] == ["saved", "saved"]


def test_texts_addresses_and_a_stream(alice, bob):
    phone = start_phone(bob)
    for text, kind in ("see https://example.org", 1), ("https://example.org/a?b", 2):
        alice.run(*SEND, "--to", "Pixel", "--text", text)
        assert "example" not in phone.event("text", text=text, type=kind)["title"]
        phone.event("done")
    with make_file(alice.home / "data", MIB).open("rb") as data:
        cat = subprocess.Popen("cat", stdin=data, stdout=subprocess.PIPE)
        alice.run(*SEND, "--to", "Pixel", "-", "--as", "piped", stdin=cat.stdout)
        cat.communicate()
    phone.event("done")
    assert_same(alice.home / "data", bob.home / "phone/piped")


def test_what_cannot_be_carried_fails_alone_and_is_named(alice, bob):
    phone = start_phone(bob)
    bad = ["empty", "12:30.txt", "a\\b", "x..y/z", "c:/d"]
    tree = write_tree(alice.home / "t", {"good": "x"} | {name: "x" * (name != "empty") for name in bad})
    (tree / "hollow").mkdir()
    (tree / "link").symlink_to("good")
    (tree / os.fsdecode(b"\xe9")).write_text("x")
    sender = alice.run(*SEND, "--to", "Pixel", tree, status=5)
    failed = {each["path"]: each["reason"] for each in sender.events("file") if each["status"] == "failed"}
    assert len(failed) == 8 and {f"t/{name}" for name in [*bad, "hollow", "link"]} < set(failed)
    assert all("Quick Share" in reason for reason in failed.values())
    phone.event("done")
    assert read_tree(bob.home / "phone") == {"t/good": "x"}
    alone = alice.run(*SEND, "--to", "Pixel", tree / "empty", status=5)
    assert "an empty file" in alone.event("file")["reason"]
    assert len(phone.events("offer")) == 1


def test_what_it_cannot_promise_is_refused(alice, bob):
    phone = start_phone(bob)
    tree = write_tree(alice.home / "t", {"a": "x"})
    for option in "--remove-source", "--check", "--mirror":
        sender = alice.run("nearsend", *SEND[2:], "--to", "Pixel", option, tree, status=2)
        assert f"send without {option}" in sender.stderr
        phone.event("left")
        assert "cannot be used together" in only_line(alice.run("nearsend", "--qr", option, tree, status=2))
    assert read_tree(tree) == {"a": "x"} and not phone.events("offer")


@pytest.mark.parametrize(
    "options, status, code",
    [
        ("--status 2", 4, "declined"),
        ("--status 3", 1, "no_space"),
        ("--status 5", 4, "timed_out"),
        ("--ending cancel", 1, "cancelled_by_peer"),
        ("--ending reset", 6, "link_lost"),
        ("--ending reset --device windows", 6, "link_lost"),
        ("--ending early", 6, "link_lost"),
    ],
)
def test_any_other_ending_is_no_success(alice, bob, options, status, code):
    start_phone(bob, *options.split())
    file = make_file(alice.home / "a", 100 * MIB if "early" in options else 10)
    sender = alice.run(*SEND, "--to", "Pixel", "--limit", "1M", file, status=status)
    assert sender.event("error")["code"] == code
    assert not sender.events("file")


def test_the_link_is_kept_alive_while_the_other_user_decides(alice, bob):
    phone = start_phone(bob, "--ending", "ponder")
    alice.run(*SEND, "--to", "Pixel", "--text", "hello")
    phone.event("done")


def test_an_interrupt_or_a_changed_file_cancels_there(alice, bob):
    phone = start_phone(bob)
    file = make_file(alice.home / "big", 100 * MIB)
    sender = alice.start(*SEND, "--to", "Pixel", "--limit", "1M", file)
    await_bytes(sender, 1)
    assert sender.stop(signal.SIGINT) == 130
    phone.event("cancelled")
    sender = alice.start(*SEND, "--to", "Pixel", "--limit", "1M", file)
    await_bytes(sender, 1)
    os.truncate(file, 0)
    assert sender.wait() == 5
    assert "changed" in sender.event("file", status="failed")["reason"]
    phone.event("cancelled")


def test_by_default_a_phone_is_listed_and_picked_but_no_name_or_group_reaches_it(alice, bob, terminal):
    phone = start_phone(bob)
    file = make_file(alice.home / "a", 10)
    screen = terminal(alice, "nearsend", file)
    screen.shows(r"Pixel .* Quick Share$")
    for wanted in ["--to", "Pixel"], ["--to", "P*"], ["--all"]:
        alice.run("nearsend", "--yes", "--wait", "1", *wanted, file, status=3)
    assert not phone.events("offer")
    # Android withdraws its record now and then.
    phone.signal(signal.SIGUSR1)
    phone.event("withdrawn")
    screen.type(ENTER)
    assert screen.wait() == 0
    phone.event("done")
    assert_same(file, bob.home / "phone/a")


def test_a_send_by_name_does_not_look_for_it(lab, alice):
    with capture(lab.lan) as frames:
        alice.run("nearsend", "--wait", "1", "--to", "nobody", "--text", "x", status=3)
    assert b"_FC9F5ED42C8A" not in frames
    with capture(lab.lan) as frames:
        alice.start(*SEND, "--to", "nobody", "--text", "x")
        wait_until(lambda: b"_FC9F5ED42C8A" in frames, "its question")


def test_a_nameless_phone_is_listed_and_one_of_ours_only_once(lab, alice, bob, terminal):
    start_phone(bob, "--hidden")
    start_receiver(lab.host("carol"), "--quickshare")
    file = make_file(alice.home / "a", 10)
    only = terminal(alice, "nearsend", "--protocol", "quickshare", file)
    both = terminal(alice, "nearsend", file)
    only.shows(r"carol .* Quick Share$")
    both.shows(rf"Unnamed phone .*{bob.address} +Quick Share$")
    both.shows(r"carol +[0-9a-f]{8} ")
    wait_until(lambda: both.text.count("carol") == 1, "carol to be listed once")


def test_an_address_reaches_a_phone_where_multicast_does_not_pass(alice, bob):
    bob.firewall("udp sport 5353 drop", hook="output")
    phone = start_phone(bob)
    lost = alice.run(
        "nearsend", "--protocol", "quickshare", "--wait", "0.3", "-t", "Pixel", "--text=x", status=3
    )
    assert "--qr" in only_line(lost)
    sender = alice.run(*SEND, "--to", f"{bob.address}:{phone.port}", "--text", "hello")
    assert sender.event("offer")["peer"]["name"] == bob.address
    phone.event("text", text="hello")


def show_code(terminal, host, *words):
    screen = terminal(host, "nearsend", "--qr", *words, columns=120, rows=60)
    return screen, screen.shows(r"^https://quickshare\.google/\S{58}$")[0]


@pytest.mark.parametrize("options", [[], ["--hidden"]])
def test_the_phone_that_scans_the_code_gets_it_once_the_pin_is_confirmed(lab, alice, bob, terminal, options):
    file = make_file(alice.home / "a", 10)
    _, other_url = show_code(terminal, lab.host("dave"), "--text", "for another phone")
    bystander = start_phone(lab.host("carol"), "--name", "Galaxy", "--scan", other_url, *options)
    screen, url = show_code(terminal, alice, file)
    assert "▀" in screen.text or "▄" in screen.text
    phone = start_phone(bob, "--name", "Galaxy", "--device", "samsung", "--scan", url, *options)
    screen.shows(f"Code {phone.event('offer')['pin']}")
    screen.shows("Does Galaxy show the same code")
    assert not phone.events("file")
    screen.type("y" + ENTER)
    assert screen.wait() == 0
    phone.event("done")
    assert_same(file, bob.home / "phone/a")
    assert "alice" not in [each["name"] for each in bystander.events("offer")]


def test_whoever_repeats_the_codes_token_gets_nothing_without_the_pin(alice, bob, terminal):
    screen, url = show_code(terminal, alice, "--text", "secret")
    impostor = start_phone(bob, "--scan", url)
    screen.shows("show the same code")
    screen.type("n" + ENTER)
    assert screen.wait() == 7
    impostor.event("cancelled")
    assert "secret" not in impostor.stdout


def test_a_code_needs_a_terminal_and_does_not_wait_for_ever(alice, terminal):
    assert "needs a terminal" in only_line(alice.run("nearsend", "--qr", "--text", "x", status=2))
    screen = terminal(
        alice, "nearsend", "--qr", "--json", "--wait", "0.2", "--text", "x", columns=200, rows=60
    )
    screen.shows(r'"event": ?"qr".*"url": ?"https://quickshare')
    screen.shows("no phone has answered")
    assert screen.wait() == 3
