"""nearsend, to the strict stand-in for the LocalSend app."""

import os
import signal
from pathlib import Path

import pytest
from support import assert_same, make_file, require, start_receiver
from support.capture import capture
from support.commands import MIB, await_bytes, only_line, read_tree, settings, write_tree
from support.localsend import start_app

PHONE = "Nice Orange"


@pytest.fixture
def note(alice):
    return make_file(alice.home / "note.bin", 1000)


def listed(host, *options):
    peers = host.run("nearsend", "--list", "--json", "--wait", "3", *options).events("peer")
    return sorted((peer["name"], peer["protocol"]) for peer in peers)


def test_a_tree_arrives_with_names_times_and_checksums(alice, bob):
    tree = write_tree(alice.home / "trip", {"empty": "", "a/é \U0001f600%.jpg": "x", "a/b/-c d": "y"})
    os.utime(make_file(tree / "big", 3 * MIB + 1), (0, 1_000_000_000.5))
    app = start_app(bob)
    done = alice.run("nearsend", "--json", "--to", "nice orange", "--into", "in", tree).event("done")
    assert (done["files"], done["bytes"]) == (4, 3 * MIB + 3)
    assert done["peer"] == {"name": PHONE, "id": app.fingerprint.lower()}
    assert_same(tree, bob.home / "phone/in/trip")
    assert (bob.home / "phone/in/trip/big").stat().st_mtime == 1_000_000_000.5
    files = app.event("offer")["files"]
    assert all(file["sha256"] for file in files) and "image/jpeg" in {file["fileType"] for file in files}
    assert not app.events("violation")


def test_a_search_tells_no_name_and_an_offer_does(lab, alice, bob, note):
    app = start_app(bob)
    with capture(lab.lan) as frames:
        alice.run("nearsend", "--name", "Annas Laptop", "--to", PHONE, note)
    assert b"Nearby (sending only)" in frames and b"Annas Laptop" not in frames
    assert app.event("offer")["alias"] == "Annas Laptop"


def test_what_the_protocol_lacks_is_named_and_the_rest_arrives(alice, bob):
    tree = write_tree(alice.home_of("nobody") / "d", {"a": "1", "locked": "2", "no": "3", "\udce9": "4"})
    (tree / "locked").chmod(0)
    (tree / "link").symlink_to("a")
    (tree / "hollow").mkdir()
    start_app(bob, "--skip", "d/no")
    sender = alice.run("nearsend", "--json", "--to", PHONE, tree, status=5, user="nobody")
    missed = {file["path"]: file["status"] for file in sender.events("file") if file["status"] != "saved"}
    assert missed == {"d/link": "failed", "d/locked": "failed", "d/no": "skipped"}
    assert read_tree(bob.home / "phone") == {"d/a": "1", "d/%E9": "4"}
    sender.event("notice", where=lambda notice: "empty folders" in notice["message"])


def test_standard_input_is_sent_once_its_size_is_known(alice, bob, note):
    start_app(bob)
    alice.run("sh", "-c", f"cat note.bin | nearsend --to '{PHONE}' - --as piped")
    assert_same(note, bob.home / "phone/piped")


def test_text_is_a_message(alice, bob):
    app = start_app(bob)
    alice.run("nearsend", "--to", PHONE, "--text", 'café "1"\n2')
    app.event("text", text='café "1"\n2')
    assert [request["route"] for request in app.events("request")] == ["prepare-upload"]


def test_a_text_that_is_not_on_a_screen_is_no_success(lab, alice, bob):
    start_app(bob, "--answer", "409")
    alice.run("nearsend", "--to", PHONE, "--text", "a", status=4)
    frozen = start_app(lab.host("phone"), "--alias", "frozen", "--answer", "freeze")
    alice.run("nearsend", "--timeout", "3", "--to", "frozen", "--text", "a", status=4)
    frozen.kill()


def test_sending_by_address_registers_nothing_and_repeats_no_file_id(alice, bob, note):
    app = start_app(bob)
    for _ in range(2):
        alice.run("nearsend", "--protocol", "localsend", "--to", bob.address, note)
    assert app.event("offer")["files"][0]["id"] != app.event("offer")["files"][0]["id"]
    assert not app.events("device")


def test_devices_are_listed_beside_ours_and_one_that_speaks_both_once(lab, alice, bob, note):
    start_app(lab.host("phone"))
    receiver = start_receiver(bob, "--yes", "--localsend")
    assert listed(alice) == [(PHONE, "localsend"), ("bob", "nearby")]
    assert PHONE not in alice.run("nearsend", "--list", "--protocol", "nearby").stdout
    assert listed(alice, "--protocol", "localsend") == [(PHONE, "localsend"), ("bob", "localsend")]
    assert "LocalSend" in alice.run("nearsend", "--list", "--wait", "3").line(PHONE).string
    alice.run("nearsend", "--to", "bob", note)
    assert receiver.event("offer")["peer"]["id"] is not None


def test_sending_to_our_own_loads_no_library_and_opens_no_port(alice, bob, note):
    receiver = start_receiver(bob, "--yes", "--localsend")
    # The first of these makes the name known; a slow first search could rightly turn to LocalSend.
    for peer in (bob.address, "bob"):
        sender = alice.start("nearsend", "--json", "--limit", "100k", "--to", peer, make_file(note, 9 * MIB))
        await_bytes(sender, 1)
        libraries = Path(f"/proc/{sender.pid}/maps").read_text()
        assert "libssl" in libraries and "libcurl" not in libraries and "libmicrohttpd" not in libraries
        assert alice.shell("ss -Htln; ss -Huln sport = 53317") == ""
        sender.stop()
        receiver.event("error")
    assert not (settings(alice) / "identity-localsend").exists()


def test_a_certificate_that_is_not_the_announced_one_gets_nothing(alice, bob, note):
    app = start_app(bob, "--claim", "AB" * 32)
    assert "certificate" in alice.run("nearsend", "--to", PHONE, note, status=7).stderr
    assert not app.events("request")


@pytest.mark.parametrize("disguise", [("--keys", "other"), ("--protocol", "http")])
def test_a_name_is_remembered_with_its_certificate(alice, bob, note, disguise):
    app = start_app(bob)
    alice.run("nearsend", "--to", PHONE, note)
    known = alice.run("nearpeer", "known", "--json").event("peer")
    assert (known["id"], known["protocol"]) == (app.fingerprint.lower(), "localsend")
    alice.run("nearpeer", "trust", known["id"], status=2)
    app.stop()

    impostor = start_app(bob, *disguise)
    assert "nearpeer forget" in alice.run("nearsend", "--wait", "3", "--to", PHONE, note, status=7).stderr
    assert not impostor.events("offer")
    alice.run("nearpeer", "forget", PHONE)
    sender = alice.run("nearsend", "--no-https", "--to", PHONE, note)
    assert ("encryption switched off" in sender.stderr) == ("http" in disguise)


@pytest.mark.parametrize("way", [[], ["--protocol", "localsend"]], ids=["auto", "localsend"])
def test_a_device_without_encryption_is_told_nothing_by_default(alice, bob, note, way):
    app = start_app(bob, "--protocol", "http")
    for what in [note], ["--text", "private"]:
        assert "--no-https" in only_line(alice.run("nearsend", *way, "--to", PHONE, *what, status=1))
    assert not app.events("offer")


def test_a_namesake_does_not_stand_in_for_one_of_ours(lab, alice, bob, note):
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", "bob", note)
    receiver.wait()
    app = start_app(lab.host("phone"), "--alias", "bob")
    alice.run("nearsend", "--wait", "2", "--to", "bob", note, status=3)
    assert not app.events("request")


def test_two_of_one_name_are_told_apart_by_fingerprint(lab, alice, bob, note):
    first, second = start_app(bob), start_app(lab.host("carol"))
    assert listed(alice) == [(PHONE, "localsend")] * 2
    alice.run("nearsend", "--to", second.fingerprint[:8], "--to", second.fingerprint, note)
    assert (len(first.events("offer")), len(second.events("offer"))) == (0, 1)


def test_without_multicast_a_scan_an_address_or_the_last_address_will_do(alice, bob, note):
    require("nft")
    bob.firewall("udp dport 53317 drop")
    start_app(bob)
    assert listed(alice) == []
    assert listed(alice, "--protocol", "localsend") == [(PHONE, "localsend")]
    alice.run("nearsend", "--protocol", "localsend", "--to", bob.address, note)
    alice.run("nearsend", "--to", PHONE, note)


def test_the_pin_comes_from_the_environment_and_only_when_asked_for(alice, bob, note):
    app = start_app(bob, "--pin", "1 2+3")
    assert "NEARBY_LOCALSEND_PIN" in alice.run("nearsend", "--to", PHONE, note, status=4).stderr
    assert (
        "wrong"
        in alice.run("nearsend", "--to", PHONE, note, status=4, env={"NEARBY_LOCALSEND_PIN": "9"}).stderr
    )
    alice.run("nearsend", "--to", PHONE, note, env={"NEARBY_LOCALSEND_PIN": "1 2+3\n"})
    pins = [request.get("pin") for request in app.events("request") if request["route"] == "prepare-upload"]
    assert pins == [None, None, "9", None, "1 2+3"]


@pytest.mark.parametrize(
    ("answer", "status", "word"),
    [("403", 4, "declined"), ("409", 4, "busy"), ("429", 4, "PIN"), ("500", 1, "no"), ("307", 1, "stopped")],
)
def test_each_refusal_has_its_status(alice, bob, note, answer, status, word):
    app = start_app(bob, "--answer", answer)
    line = only_line(alice.run("nearsend", "--quiet", "--to", PHONE, note, status=status))
    assert word in line and "\x1b" not in line
    assert len(app.events("request")) == 1


def test_an_unanswered_offer_is_withdrawn_in_both_ways(alice, bob, note):
    app = start_app(bob, "--answer", "never")
    alice.run("nearsend", "--timeout", "2", "--to", PHONE, note, status=4)
    app.event("hung_up")
    app.event("request", route="cancel", sessionId=None)


@pytest.mark.parametrize(("mismatches", "status"), [("2", 0), ("3", 5)])
def test_a_checksum_mismatch_is_tried_three_times(alice, bob, note, mismatches, status):
    app = start_app(bob, "--mismatches", mismatches)
    alice.run("nearsend", "--to", PHONE, note, status=status)
    assert [request["route"] for request in app.events("request")].count("upload") == 3


def test_ctrl_c_frees_the_apps_one_slot(alice, bob, note):
    start_app(bob)
    sender = alice.start(
        "nearsend", "--json", "--limit", "1M", "--to", PHONE, make_file(alice.home / "f", 60 * MIB)
    )
    await_bytes(sender, 1)
    assert sender.stop(signal.SIGINT) == 130
    alice.run("nearsend", "--to", PHONE, note)


def test_the_app_can_cancel(alice, bob):
    start_app(bob, "--cancel")
    big = make_file(alice.home / "big", 60 * MIB)
    assert "cancelled" in alice.run("nearsend", "--limit", "1M", "--to", PHONE, big, status=1).stderr


def test_an_app_that_is_closed_midway_is_a_lost_link(alice, bob):
    app, big = start_app(bob), make_file(alice.home / "big", 60 * MIB)
    sender = alice.start("nearsend", "--json", "--limit", "1M", "--to", PHONE, big)
    await_bytes(sender, MIB)
    app.kill()
    assert sender.wait() == 6 and "cannot resume" in sender.event("error")["message"]


def test_without_libcurl_ours_are_still_listed(alice, bob):
    start_receiver(bob)
    alice.shell("mount --bind /dev/null $(ldconfig -p | awk '/libcurl.so.4 /{ print $NF; exit }')")
    assert listed(alice) == [("bob", "nearby")]
    assert "libcurl4" in only_line(alice.run("nearsend", "--list", "--protocol", "localsend", status=1))
    assert "libcurl4" in only_line(alice.run("nearrecv", "--localsend", "in", status=1))


def test_a_file_that_changes_is_offered_again_and_never_arrives_mixed(alice, bob):
    app = start_app(bob)
    big = make_file(alice.home / "big", 3 * MIB)
    sender = alice.start("nearsend", "--json", "--limit", "1M", "--to", PHONE, big)
    await_bytes(sender, 1)
    sender.signal(signal.SIGSTOP)
    make_file(big, 3 * MIB, seed=1)
    sender.signal(signal.SIGCONT)
    assert sender.wait() == 0 and "changed" in sender.event("notice")["message"]
    assert (len(app.events("offer")), len(app.events("saved"))) == (2, 1)
    assert_same(big, bob.home / "phone/big")


@pytest.mark.parametrize("option", ["--check", "--remove-source"])
def test_promises_that_the_protocol_cannot_keep_are_refused(alice, bob, note, option):
    app = start_app(bob)
    assert option in only_line(alice.run("nearsend", "--quiet", "--to", PHONE, option, note, status=2))
    assert note.exists() and not app.events("offer")
