"""What outlasts a restart, and what does not outlast a day."""

import shutil

import pytest
from support import REPOSITORY, require, start_receiver
from support.commands import device_id, only_line, settings, trust, write_tree


def send(sender, to, status=0):
    return sender.run("nearsend", "--to", to.address, "--text", "hello", status=status)


def visibility(host):
    return host.run("nearpeer", "visible", "--json").event("receiver")["visible"]


@pytest.mark.parametrize("setting", ["off", "trusted"])
def test_visibility_outlasts_a_restart(lab, alice, bob, setting):
    trust(bob, alice)
    receiver = start_receiver(bob, "--yes")
    bob.run("nearpeer", "visible", setting)
    receiver.kill()

    receiver = start_receiver(bob, "--yes")
    assert "nearpeer visible everyone" in receiver.event("notice")["message"]
    carol = lab.host("carol")
    send(carol, bob, status=4)
    send(alice, bob, status=4 if setting == "off" else 0)
    listed = carol.run("nearsend", "--list", "--json", status=None).events("peer")
    assert listed == []

    bob.run("nearpeer", "visible", "everyone")
    receiver.stop()
    start_receiver(bob, "--yes")
    send(carol, bob)


def test_visibility_can_be_set_before_a_receiver_runs(alice, bob):
    bob.run("nearpeer", "visible", "off")
    assert "off" in bob.run("nearpeer", "visible").stdout
    start_receiver(bob, "--yes")
    send(alice, bob, status=4)


@pytest.mark.parametrize(("lasting", "timed"), [("off", "everyone"), ("everyone", "off")])
def test_a_restart_never_opens_a_receiver(bob, lasting, timed):
    receiver = start_receiver(bob)
    bob.run("nearpeer", "visible", lasting)
    bob.run("nearpeer", "visible", timed, "--for", "1h")
    receiver.stop()
    start_receiver(bob)
    assert visibility(bob) == "off"


def test_a_time_runs_out_after_a_restart_too(bob):
    receiver = start_receiver(bob)
    bob.run("nearpeer", "visible", "off", "--for", "3s")
    receiver.stop()
    start_receiver(bob)
    bob.start("nearpeer", "status", "--watch", "--json").event("receiver", visible="everyone")


def test_the_first_format_of_the_visibility_opens(bob):
    shutil.copy(REPOSITORY / "fixtures/compatibility/visibility-1/nearby/visibility", settings(bob))
    start_receiver(bob)
    assert visibility(bob) == "trusted"


@pytest.mark.parametrize("contents", ["", "nearby-visibility 1\nalways of\n", "nearby-visibility 2\n"])
def test_a_visibility_that_cannot_be_read_opens_nothing(bob, contents):
    file = settings(bob) / "visibility"
    file.write_text(contents)
    assert str(file) in only_line(bob.run("nearrecv", "in", status=1))


@pytest.fixture
def watch(alice, bob):
    """A stranger's watch that Bob has been asked about, and a function that moves his calendar."""
    require("faketime")
    offset = bob.home / "offset"
    offset.write_text("+0")
    clock = {
        "LD_PRELOAD": bob.shell("faketime -m now printenv LD_PRELOAD").strip(),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }
    receiver = start_receiver(bob, "--ask", env=clock)
    write_tree(alice.home / "p", {"a": "first"})
    sender = alice.start("nearsend", "--json", "--to", bob.address, "--watch", "--update", "p")
    return receiver, sender, lambda hours: offset.write_text(f"{hours:+}h")


def assert_asked_again(alice, bob, receiver, sender):
    before = (bob.home / "in/p/a").read_text()
    last = receiver.events("offer")[-1]["number"]
    (alice.home / "p/a").write_text("unwanted")
    bob.run("nearpeer", "decline", receiver.event("offer", number=last + 1)["number"])
    assert sender.wait() == 4
    assert (bob.home / "in/p/a").read_text() == before


def test_a_yes_to_a_watch_lapses_after_a_day_of_silence(alice, bob, watch):
    receiver, sender, move_calendar = watch
    bob.run("nearpeer", "accept", receiver.event("offer")["number"])
    receiver.event("done")
    for hours in 23, 46:
        move_calendar(hours)
        (alice.home / "p/a").write_text(f"after {hours} hours")
        receiver.event("done")
    move_calendar(46 + 25)
    assert_asked_again(alice, bob, receiver, sender)


def test_a_yes_that_came_with_trust_ends_with_it(alice, bob, watch):
    receiver, sender, _ = watch
    bob.run("nearpeer", "accept", "--always", receiver.event("offer")["number"])
    receiver.event("done")
    bob.run("nearpeer", "forget", device_id(alice))
    assert_asked_again(alice, bob, receiver, sender)
