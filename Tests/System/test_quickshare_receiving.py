"""nearrecv --quickshare against a strict stand-in for real senders, and senders that break the rules."""

import signal
import subprocess

import pytest
from lab import PATIENCE
from support import require, start_receiver
from support.commands import read_tree
from support.quickshare import run_script, start_phone, start_script
from support.terminal import ENTER


def receiver_on(host, *options):
    return start_receiver(host, "--quickshare", *options)


@pytest.mark.parametrize("has_avahi", [False, True])
def test_a_phone_that_starts_to_look_later_finds_it_while_it_is_visible(alice, bob, has_avahi):
    if has_avahi:
        require("avahi-daemon", "dbus-daemon")
        alice.start_avahi()
    receiver_on(alice, "--name", "Küche")
    phone = start_phone(bob, role="browse")
    phone.event("found", name="Küche", port=24821, ipv4=alice.address)
    alice.run("nearpeer", "visible", "off")
    phone.event("lost")
    run_script(bob, alice, "assert Link.connect(host).await_close() == []")
    alice.run("nearpeer", "visible", "everyone")
    phone.event("found", name="Küche")


@pytest.mark.parametrize("version", [0, 1])
def test_files_folders_apps_and_texts_arrive_with_the_habits_of_real_senders(alice, bob, version):
    receiver = receiver_on(alice, "--yes", "--once")
    script = f"""
        link = Link.dial(host, version={version})
        print(link.pin)
        link.say(RESPONSE, {{1: 1}})
        files = [{{1: "a.jpg", 3: -1, 4: 70000}}, {{1: "a.jpg", 3: 2, 4: 3}}]
        files.append({{1: "b", 3: 3, 4: 2, 7: "d\\\\e"}})
        app = {{1: "app", 3: bytes([4, 5]), 5: ["base.apk", "split.apk"], 6: [1, 1]}}
        link.say(INTRODUCTION, {{1: files, 2: {{3: 2, 4: 6, 5: 19}}, 5: app}})
        link.say(RESPONSE, {{1: 1}})
        link.say(7, {{1: 1}})
        link.send(12, {{1: 1}})
        assert link.expect(RESPONSE)[1] == 1
        link.chunk(3, FILE, 2, 0, b"b", name="../elsewhere")
        link.payload(6, BYTES, b"https://example.org")
        link.chunk(2, FILE, 3, 0, b"two", last=True)
        link.chunk(3, FILE, 2, 1, b"b")
        link.chunk(3, FILE, 2, 0, last=True)
        for key, data in (5, b"s"), (4, b"b"), (-1, b"1" * 70000):
            link.payload(key, FILE, data)
        link.await_success()
    """
    pin = run_script(bob, alice, script).stdout.strip()
    assert receiver.wait() == 0
    offer = receiver.event("offer", protocol="quickshare", code=pin)
    assert (offer["peer"]["name"], offer["peer"]["id"]) == ("Pixel", None)
    assert receiver.event("text")["text"] == "https://example.org"
    saved = {"a.jpg": "1" * 70000, "a (2).jpg": "two", "d/e/b": "bb", "base.apk": "b", "split.apk": "s"}
    assert read_tree(alice.home / "in") == saved


def test_several_texts_make_one_message(alice, bob):
    receiver = receiver_on(alice, "--yes", "--once")
    script = """
        link = Link.dial(host)
        assert link.offer(texts=[(1, 3), (2, 3)]) == 1
        link.payload(2, BYTES, b"two")
        link.payload(1, BYTES, b"one")
        link.await_success()
    """
    run_script(bob, alice, script)
    assert receiver.wait() == 0
    assert [event["text"] for event in receiver.events("text")] == ["one\ntwo"]


def test_the_prompt_shows_the_pin_and_the_link_is_kept_alive_meanwhile(alice, bob, terminal):
    screen = terminal(alice, "nearrecv", "--quickshare", "--once", "in")
    screen.shows("Visible to Quick Share")
    script = """
        link = Link.dial(host, name="Pi\\x1b[2Jxel")
        link.introduce((1, "a", 2))
        link.send(KEEP_ALIVE, {1: 0, 2: 9})
        link.await_keep_alives(9)
        print("pin", link.pin, flush=True)
        assert link.expect(RESPONSE)[1] == 1
        link.payload(1, FILE, b"hi")
        link.await_success()
    """
    phone = start_script(bob, alice, script)
    screen.shows("Code " + phone.line(r"pin (\d{4})$")[1])
    screen.shows("name cannot be verified")
    assert "always" not in screen.text
    screen.type("y" + ENTER)
    assert screen.wait() == 0 and phone.wait() == 0
    assert read_tree(alice.home / "in") == {"a": "hi"}


@pytest.mark.parametrize("options", [[], ["--trusted-only"], ["--yes", "--max-size", "1"]])
def test_its_sender_is_a_stranger_within_the_usual_limits(alice, bob, options):
    receiver = receiver_on(alice, *options)
    run_script(bob, alice, "assert Link.dial(host).offer((1, 'a', 2)) == 2")
    receiver.line("Declined")


def test_offers_that_cannot_be_taken_are_told_why(alice, bob):
    alice.mount(alice.home / "in", "1M")
    receiver_on(alice, "--yes")
    script = """
        assert Link.dial(host).offer((1, "a", 1 << 40)) == 3
        assert Link.dial(host).offer(texts=[(1, 1 << 20)]) == 4
        assert Link.dial(host).offer((1, "a", 1 << 62), (2, "b", 1 << 62)) == 4
        assert Link.dial(host).offer((1, "..", 1), (2, "a", 1, "/etc")) == 4
        assert Link.dial(host).offer() == 4
        link = Link.dial(host)
        link.say(INTRODUCTION, {4: {2: "network", 4: 1}})
        assert link.expect(RESPONSE)[1] == 4
    """
    run_script(bob, alice, script)


def test_a_name_that_leads_elsewhere_fails_alone_and_the_sender_hears_of_no_success(alice, bob):
    receiver = receiver_on(alice, "--yes", "--once")
    script = """
        link = Link.dial(host)
        assert link.offer((1, "good", 1), (2, "bad", 1, "../up")) == 1
        link.payload(1, FILE, b"1")
        link.payload(2, FILE, b"2")
        link.expect(CANCEL)
    """
    run_script(bob, alice, script)
    assert receiver.wait() == 5
    assert read_tree(alice.home / "in") == {"good": "1"} and not (alice.home / "up").exists()


@pytest.mark.parametrize(
    "step, status",
    [
        ("link.say(CANCEL); link.expect('disconnection')", 1),
        ("link.say(RESPONSE, {1: 2}); link.expect('disconnection')", 1),
        ("link.send(TRANSFER, {1: 2, 2: {1: 1}, 4: {1: 1}}); link.expect('disconnection')", 1),
        ("link.send(DISCONNECTION, {1: 1}); link.expect(CANCEL); assert link.expect('disconnection')[2]", 6),
        ("link.socket.close()", 6),
    ],
)
def test_a_sender_that_stops_leaves_nothing(alice, bob, step, status):
    receiver = receiver_on(alice, "--yes", "--once")
    start = "link = Link.dial(host); link.offer((1, 'a', 9)); link.chunk(1, FILE, 9, 0, b'part'); "
    run_script(bob, alice, start + step)
    assert receiver.wait() == status
    assert read_tree(alice.home / "in") == {}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_receiver_that_is_stopped_never_ends_as_one_that_has_everything(alice, bob, number):
    receiver = receiver_on(alice, "--yes")
    script = """
        link = Link.dial(host)
        print("accepted", link.offer((1, "a", 9)), flush=True)
        try:
            link.expect(CANCEL)
            print("cancelled")
        except ConnectionResetError:
            print("reset")
    """
    phone = start_script(bob, alice, script)
    phone.line("accepted 1")
    receiver.stop(number)
    phone.line("cancelled" if number == signal.SIGINT else "reset")


def test_nothing_is_stored_before_consent(alice, bob):
    """CVE-2024-38272."""
    receiver = receiver_on(alice, "--ask")
    script = """
        for files, texts, kind in ([], [], FILE), ([(1, "a", 2)], [], FILE), ([], [(1, 2)], BYTES):
            link = Link.dial(host)
            if files or texts:
                link.introduce(*files, texts=texts)
            link.chunk(1, kind, 2, 0, b"hi", last=True, name="a")
            if files or texts:
                assert link.expect(RESPONSE)[1] == 2
            else:
                link.await_close()
    """
    run_script(bob, alice, script)
    for _ in range(2):
        receiver.line("sent contents before it had an answer")
    assert not receiver.events("text") and not list((alice.home / "in").iterdir())


def test_nothing_is_stored_twice_under_one_id_or_beyond_the_offer(alice, bob):
    """CVE-2024-10668."""
    receiver = receiver_on(alice, "--yes")
    script = """
        assert Link.dial(host).offer((1, "a", 2), (1, "b", 2)) == 4
        assert Link.dial(host).offer((1, "a", 2), texts=[(1, 2)]) == 4
        assert Link.dial(host).offer((0, "a", 2)) == 4
        for misdeed in [
            lambda: link.chunk(1, FILE, 2, 0, b"no", name="second"),
            lambda: link.chunk(3, FILE, 2, 0, b"no", name="unoffered"),
            lambda: link.chunk(2, FILE, 2, 0, b"long"),
            lambda: link.chunk(2, FILE, 4, 0, b"no"),
            lambda: link.chunk(2, FILE, 2, 1, b"n"),
            lambda: link.chunk(2, FILE, 2, 0, b"n", last=True),
            lambda: link.chunk(2, 3, 2, 0, b"no"),
            lambda: link.introduce((3, "more", 2)),
        ]:
            link = Link.dial(host)
            assert link.offer((1, "a", 2), (2, "b", 2)) == 1
            link.payload(1, FILE, b"ok")
            misdeed()
            link.expect(CANCEL)
            link.socket.close()
    """
    run_script(bob, alice, script)
    for _ in range(8):
        receiver.event("error", code="protocol_violation")
    assert read_tree(alice.home / "in") == {"a": "ok"}


def test_no_frame_is_obeyed_out_of_its_turn_or_in_the_clear(alice, bob):
    """arXiv 2606.26967."""
    receiver = receiver_on(alice, "--yes")
    script = """
        offer = frame(INTRODUCTION, {1: {1: "a", 3: 1, 4: 2}})
        early = frame(TRANSFER, {1: 1, 2: {1: 9, 2: BYTES, 3: len(offer)}, 3: {1: 1, 2: 0, 3: offer}})
        steps = [Link.request, Link.open_handshake, Link.finish_handshake, Link.exchange_responses]
        for count in range(5):
            link = Link.connect(host)
            for step in steps[:count]:
                step(link)
            link.write(early)
            link.await_close()
        link = Link.connect(host)
        for step in steps:
            step(link)
        link.write(link.seal(early))
        link.await_close()

        whole = frame(TRANSFER, {1: 1, 2: {1: 1, 2: FILE, 3: 2}, 3: {1: 1, 2: 0, 3: b"no"}})
        for forge in [
            lambda: whole,
            lambda: link.seal(whole)[:-4] + b"oops",
            lambda: link.seal(whole) and link.seal(whole),
            lambda: setattr(link, "sent", link.sent - 1) or link.seal(whole),
        ]:
            link = Link.dial(host)
            assert link.offer((1, "a", 2)) == 1
            link.write(forge())
            link.expect(CANCEL)
            link.socket.close()
    """
    run_script(bob, alice, script)
    for _ in range(4):
        receiver.event("error", code="protocol_violation")
    assert len(receiver.events("offer")) == 4 and read_tree(alice.home / "in") == {}


def test_no_offered_network_is_joined(alice, bob):
    """CVE-2024-38271."""
    receiver = receiver_on(alice, "--yes", "--once")
    script = f"""
        import select
        here = "{bob.address}"
        other = socket.create_server((here, 4000))
        link = Link.dial(host)
        def tempt():
            link.send(UPGRADE, {{1: 1, 2: {{1: 5, 3: {{1: socket.inet_aton(here), 2: 4000}}}}}})
            link.send(UPGRADE, {{1: 1, 2: {{1: 3, 2: {{1: "hotspot", 2: "secret", 3: 4000, 4: here}}}}}})
        tempt()
        assert link.offer((1, "a", 2)) == 1
        tempt()
        link.payload(1, FILE, b"hi")
        link.await_success()
        print("sent", flush=True)
        input()
        assert not select.select([other], [], [], 0)[0]
    """
    phone = start_script(bob, alice, script, stdin=subprocess.PIPE)
    phone.line("sent")
    assert receiver.wait() == 0
    phone.write("\n")
    assert phone.wait() == 0


def test_bad_handshakes_and_idle_connections_keep_nobody_out(alice, bob):
    receiver = receiver_on(alice, "--yes")
    script = """
        link = Link.connect(host)
        link.socket.sendall(b"\\xff" * 4)
        assert link.await_close() == []

        link = Link.connect(host)
        link.request()
        link.open_handshake(cipher=200)
        assert [(Message(each)[1], Message(each).part(2)[1]) for each in link.await_close()] == [(1, 102)]

        for key, finish in (encode({1: 1, 2: {1: b"\\1", 2: b"\\1"}}), None), (None, b"another"):
            link = Link.connect(host)
            link.request()
            link.open_handshake(key)
            link.read()
            link.write(finish or link.finish)
            assert link.await_close() == []

        idle = [Link.connect(host) for _ in range(40)]
        assert idle[0].await_close() == []
        link = Link.dial(host)
        assert link.offer(texts=[(1, 2)]) == 1
        link.payload(1, BYTES, b"hi")
        link.await_success()
    """
    run_script(bob, alice, script)
    receiver.event("text", text="hi")


def test_guesses_at_the_pin_are_slowed(alice, bob):
    receiver_on(alice, "--yes")
    script = """
        import time
        start = time.monotonic()
        for _ in range(16 + 3):
            Link.dial(host).socket.close()
        assert time.monotonic() - start > 2.9
    """
    run_script(bob, alice, script)


def test_a_sender_that_never_gets_to_its_offer_or_falls_silent_is_dropped(alice, bob):
    receiver = receiver_on(alice, "--yes")
    script = """
        mute, chatty, accepted = Link.connect(host), Link.dial(host), Link.dial(host)
        assert accepted.offer((1, "a", 2)) == 1
        # This answers every keep-alive.
        try:
            assert chatty.hear()[0] == "close"
        except ConnectionError:
            pass
        assert mute.await_close() == []
        accepted.await_close()
    """
    phone = start_script(bob, alice, script)
    assert "silent for 30 seconds" in receiver.event("error", timeout=30 + PATIENCE)["message"]
    assert phone.wait() == 0
