"""One send to many receivers. Alice sends; they all run on Bob, each with a key of its own."""

import re
import shlex

import pytest
from support import assert_same, make_file
from support.commands import MIB, peak_memory, settings
from support.localsend import start_app
from support.sharing import start_share
from support.terminal import ENTER


def start_room(host, options_by_name):
    """Starts a receiver of each name. The one in place N saves in `~/N`."""
    room = {
        name: host.start(
            *["nearrecv", "--json", "--no-sync", "--no-history", "--name", name, *options, str(place)],
            env={"XDG_CONFIG_HOME": str(host.home / f"settings-{place}")},
        )
        for place, (name, options) in enumerate(options_by_name.items())
    }
    for receiver in room.values():
        receiver.event("ready")
    return room


def test_a_class_of_24_fits_the_screen_and_the_memory(alice, bob, terminal):
    options = {f"lab-{number}": ["--yes"] for number in range(24)}
    options |= {"lab-3": ["--trusted-only"], "lab-7": ["--ask"]}
    room = start_room(bob, options)
    # Half of it compresses, so that compressors fill as well as windows.
    course = make_file(alice.home / "course/video", 6 * MIB).parent
    (course / "notes").write_text(make_file(alice.home / "noise", 6 * MIB, 1).read_bytes().hex())
    alice.cable.limit("400mbit")
    arguments = ["--to", "LAB-*", "--protocol", "nearby", "--wait", "4", "--retry", "1", "--compress", "zstd"]
    sender = terminal(alice, "nearsend", *arguments, "course")
    sender.shows(r"Send to 24 receivers\?")
    sender.type("y" + ENTER)
    room["lab-20"].event("progress", where=lambda event: event["done_bytes"] > 0)
    room["lab-20"].kill()

    sender.shows(r"^course to 24 receivers: 21 done, 2 failed")
    board = sender.text[sender.text.index("course to 24") :]
    assert sorted(re.findall(r"lab-\d+", board)) == sorted(options), board
    assert re.search(r"lab-3 +declined", board), board
    assert re.search(r"lab-7 +waiting, code \d", board), board
    assert peak_memory(sender.process) < 128 * MIB

    room["lab-7"].stop()
    assert sender.wait() == 4
    tally = sender.text[sender.text.index("21 of 24 have it:") :]
    holders = [name for name in options if name not in ("lab-3", "lab-7", "lab-20")]
    assert re.findall(r"lab-\d+", re.split(r"^\S lab-3:", tally, flags=re.M)[0]) == holders
    assert re.search(r"^\S lab-3: .*declined", tally, re.M), tally
    assert re.search(r"^\S lab-7: ", tally, re.M), tally
    assert re.search(r"^\S lab-20: lost the link", tally, re.M), tally
    assert "  nearsend --to lab-3 --to lab-7 --to lab-20 --protocol" in tally
    for name in holders:
        assert_same(course, bob.home / name.removeprefix("lab-") / "course")


def test_the_command_of_the_tally_reaches_just_those_that_failed(alice, bob):
    names = ["fine", "it's $(touch x) `y`!", "*", "-n", "10.9.8.7", "deadbeef", "a\u202eb", "silent"]
    options = {name: ["--trusted-only"] for name in names} | {"fine": ["--yes"], "silent": ["--ask"]}
    room = start_room(bob, options)
    file = make_file(alice.home / "-a b\n\udcff", 10)
    arguments = ["--all", "--yes", "--protocol", "nearby", "--timeout", "2", "--", file.name]
    sender = alice.run("nearsend", *arguments, status=4)
    assert "1 of 8 has it: fine" in sender.stderr
    assert re.search(r"^\S silent: .*--timeout waits longer", sender.stderr, re.M)

    for name in names[1:]:
        room[name].stop()
    start_room(bob, {"other": ["--yes"]} | {name: ["--yes"] for name in names[1:]})
    alice.run("bash", "-c", sender.stderr.splitlines()[-1])
    for place in range(8):
        assert_same(file, bob.home / str(place) / file.name)
    assert len(room["fine"].events("offer")) == 1
    assert not (alice.home / "x").exists()


def test_without_a_terminal_only_known_devices_are_taken(alice, bob):
    room = start_room(bob, {name: ["--yes"] for name in ["lab-1", "lab-2", "lab-?", "desk"]})
    alice.start("nearrecv", "--json", "--yes", "in").event("ready")
    (settings(alice) / "config").write_text("yes\nprotocol = nearby\n")

    def send(*arguments, status=0):
        return alice.run("nearsend", "--json", "--text", "hi", *arguments, status=status)

    assert "--yes takes the others" in send("--all", status=3).event("error")["message"]
    assert not any(receiver.events("offer") for receiver in room.values())
    send("--to", "lab-1", "--to", room["lab-?"].events("ready")[0]["id"])
    assert [done["peer"]["name"] for done in send("--to", "lab-?").events("done")] == ["lab-?"]

    sender = send("--to", "l*", "--to", "hall-*", status=3)
    assert "leaving out lab-2 (" in sender.event("notice")["message"]
    tally = sender.event("tally")
    assert (tally["complete"], tally["incomplete"]) == (["lab-1", "lab-?"], ["hall-*"])
    assert shlex.split(tally["retry"]) == ["nearsend", "--to", "hall-*", "--json", "--text", "hi"]
    assert send("--all", "--yes").event("tally")["complete"] == ["desk", "lab-1", "lab-2", "lab-?"]


def test_a_list_that_is_not_confirmed_gets_nothing(alice, bob, terminal):
    room = start_room(bob, {"lab-1": ["--yes"]})
    sender = terminal(alice, "nearsend", "--all", "--protocol", "nearby", "--text", "hi")
    sender.shows(r"New: lab-1 \(\w+\)\nSend to 1 receiver\?")
    sender.type("n" + ENTER)
    assert sender.wait() == 1
    assert room["lab-1"].events("offer") == []


def test_a_group_spans_protocols_and_has_each_device_once(lab, alice, bob):
    start_app(lab.host("phone"))
    start_room(bob, {"both": ["--yes", "--localsend"]})
    sender = alice.run(
        "nearsend", "--json", "--all", "--yes", "--wait", "3", make_file(alice.home / "note", 10)
    )
    offers = {(offer["peer"]["name"], offer["protocol"]) for offer in sender.events("offer")}
    assert offers == {("both", "nearby"), ("Nice Orange", "localsend")}
    assert sender.event("tally")["complete"] == ["both", "Nice Orange"]


@pytest.mark.parametrize("group", [["--to", "lab-*"], ["--all"]])
def test_a_known_device_that_is_off_is_named_and_is_no_success(alice, bob, group):
    room = start_room(bob, {name: ["--yes"] for name in ["lab-1", "lab-8"]})
    file = make_file(alice.home / "f", 10)
    send = ("nearsend", "--json", "--protocol", "nearby", *group, file)
    alice.run(*send, "--yes")
    # Neither a device that is only trusted nor one that only shares is a receiver.
    alice.run("nearpeer", "trust", "ab" * 32)
    start_share(bob, "--yes", make_file(bob.home / "shared", 1))
    alice.run("nearget", "--list", "--from", "bob")
    room["lab-8"].stop()

    tally = alice.run(*send, "--remove-source", status=3).event("tally")
    assert (tally["complete"], tally["incomplete"]) == (["lab-1"], ["lab-8"])
    assert shlex.split(tally["retry"])[:3] == ["nearsend", "--to", "lab-8"]
    assert file.exists()
    alice.run("nearpeer", "forget", "lab-8")
    alice.run(*send)


def test_a_renamed_device_is_not_missed_and_a_new_name_joins_no_group(alice, bob):
    room = start_room(
        bob, {name: ["--yes", "--port", port] for name, port in [("lab-1", 7001), ("cafe", 7002)]}
    )
    send = ("nearsend", "--json", "--protocol", "nearby", "--text", "hi")
    alice.run(*send, "--all", "--yes")
    for receiver in room.values():
        receiver.stop()
    room = start_room(
        bob, {name: ["--yes", "--port", port] for name, port in [("lab-2", 7001), ("lab-3", 7002)]}
    )
    assert [done["peer"]["name"] for done in alice.run(*send, "--to", "lab-*").events("done")] == ["lab-2"]
    assert room["lab-3"].events("offer") == []
