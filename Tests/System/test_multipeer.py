"""Programs written for Apple's MultipeerConnectivity, between hosts."""

import subprocess
from contextlib import closing

import pytest
from lab import wait_until
from support import PROGRAMS, REPOSITORY, assert_same, make_file
from support.terminal import ENTER, ESCAPE, Terminal

# Linked as `swift build` does it. With the commands' static runtime, NSKeyedArchiver archives nothing.
SAMPLES = REPOSITORY / ".build/debug/multipeer-samples"
NAMES = ("alice", "bob", "carol")
PAIRS = [(name, other) for name in NAMES for other in NAMES if other != name]


@pytest.fixture
def hosts(lab):
    return {name: lab.host(name) for name in NAMES}


def start(host, sample):
    (host.home / "tmp").mkdir(exist_ok=True)
    return host.start("env", f"TMPDIR={host.home}/tmp", SAMPLES, sample, stdin=subprocess.PIPE)


def start_all(hosts, sample):
    return {name: start(host, sample) for name, host in hosts.items()}


def meet(hosts, sample):
    programs = start_all(hosts, sample)
    for name, other in PAIRS:
        programs[name].line(f"^{other} is connected")
    return programs


def test_the_example_of_the_documentation_greets(alice, bob):
    first, second = (host.start("stdbuf", "-oL", SAMPLES, "greeter") for host in (alice, bob))
    first.line('^"bob" "hello"$')
    second.line('^"alice" "hello"$')


def test_a_device_list_with_invitations_and_chat(hosts):
    chats = start_all(hosts, "chat")
    alice, bob, carol = chats.values()
    hashes = {name: chat.line(rf"^I am {name} (\d+)")[1] for name, chat in chats.items()}
    for name, other in PAIRS:
        chats[name].line(f"^found {other} {hashes[other]} calm")
    alice.write("hello\n")
    alice.line("^not sent: .*recipient")

    alice.write("invite bob 0.5\n")
    bob.line(r"^alice asks: tea\?")
    alice.line("^bob is not connected")
    alice.write("invite bob 0\n")
    bob.line("^alice asks")
    bob.write("decline\n")
    alice.line("^bob is not connected")
    for name in ("bob", "carol"):
        alice.write(f"invite {name} inf\n")
        chats[name].line("^alice asks")
        chats[name].write("accept\n")
    for name, other in PAIRS:
        chats[name].line(f"^{other} is connected")

    alice.write("last words\nleave\n")
    for chat in (bob, carol):
        chat.line("^alice is not connected")
        assert chat.stdout.index("alice: last words") < chat.stdout.rindex("alice is not connected")
    bob.write("still here\n")
    carol.line("^bob: still here")


def test_new_info_and_a_dropped_advertiser_show_in_the_list(alice, bob):
    watcher, changer = start(alice, "chat"), start(bob, "chat")
    watcher.line(r"^found bob \d+ calm")
    changer.write("mood glad\n")
    watcher.line("^lost bob, leaving 0")
    watcher.line(r"^found bob \d+ glad")
    changer.write("hide\n")
    watcher.line("^lost bob, leaving 0")


def test_everyone_invites_everyone_and_sends_json(hosts):
    boards = meet(hosts, "scores")
    for name, other in PAIRS:
        boards[name].line(f"^{other} has 0 ")
    for board in boards.values():
        board.write("1 10\n2 5000\n")
    for name, other in PAIRS:
        boards[name].line(f"^{other} has 1 with a note of 10$")
        boards[name].line(f"^{other} has 2 with a note of 5000$")
        states = [line for line in boards[name].stdout.splitlines() if line.startswith(f"{other} is")]
        assert states == [f"{other} is connecting", f"{other} is connected"]


def test_an_archived_peer_is_the_same_after_a_crash_that_nobody_saw(alice, bob):
    stayer, first = start(alice, "scores"), start(bob, "scores")
    who = first.line(r"^I am bob \d+")[0]
    stayer.line("^bob has 0 ")
    first.signal(19)
    second = start(bob, "scores")
    second.line(f"^{who}$")
    second.line("^alice has 0 ")
    stayer.line("^bob has 0 ")
    first.kill()
    second.write("1 0\n")
    stayer.line("^bob has 1 ")
    states = [line[7:] for line in stayer.stdout.splitlines() if line.startswith("bob is ")]
    assert states == ["connecting", "connected", "not connected", "connected"]

    (key,) = (bob.home / ".local/share/nearby/peer-ids").iterdir()
    secret = key.read_text().split("secret ")[1].split()[0]
    archive = (bob.home / "peer-id").read_bytes()
    assert key.stat().st_mode & 0o777 == 0o600 and key.name.encode() in archive
    assert secret.encode() not in archive and bytes.fromhex(secret) not in archive


def test_ping_over_a_pair_of_streams(hosts):
    players = start_all(hosts, "ping")
    for name, other in PAIRS:
        players[name].line(f"^reached (199|200) with {other}")
        players[name].line(f"^{other} closed its stream")


def test_a_resource_of_100_mb_shows_progress_and_either_end_can_cancel(hosts):
    film = make_file(hosts["alice"].home / "film", 100_000_000)
    alice, bob, carol = meet(hosts, "files").values()
    hosts["alice"].cable.limit("40mbit")
    for name, receiver, canceller in (("bob", bob, alice), ("carol", carol, carol)):
        alice.write(f"send {name} {film.as_uri()} for-{name}\n")
        receiver.line(r"^at [1-9]\d?% of 100000000")
        alice.line(r"^at [1-9]\d?% of 100000000")
        canceller.write("cancel\n")
        alice.line(f"^sent for-{name}: cancelled")
        receiver.line(f"^received for-{name}: cancelled")

    hosts["alice"].cable.limit("10gbit")
    alice.write(f"send bob {film.as_uri()} ../any/name\n")
    alice.line("^sent ../any/name: whole")
    bob.line("^received ../any/name: whole")
    for end in (alice, bob):
        end.line("^at 100% of 100000000")
    assert_same(film, hosts["bob"].home / "received")
    for host in hosts.values():
        wait_until(lambda: not any((host.home / "tmp").iterdir()), "temporary files to go")  # noqa: B023


def test_a_resource_comes_from_an_http_url(alice, bob):
    page = make_file(alice.home / "page", 300_000)
    alice.start("python3", "-um", "http.server", "--bind", "127.0.0.1", "8000").line("Serving")
    sender, receiver = start(alice, "files"), start(bob, "files")
    sender.line("^bob is connected")
    sender.write("send bob http://127.0.0.1:8000/absent a\nsend bob http://127.0.0.1:8000/page b\n")
    sender.line("^sent a: unavailable")
    receiver.line("^received b: whole")
    assert_same(page, bob.home / "received")


def test_the_stock_picker_and_question_are_on_the_terminal(hosts):
    hosts["carol"].start(SAMPLES, "host").line("^I am")
    with (
        closing(Terminal(hosts["bob"], SAMPLES, "host")) as host,
        closing(Terminal(hosts["alice"], SAMPLES, "join")) as guest,
    ):
        guest.shows(r"Invite[\s\S]*bob")
        guest.type(ENTER)
        code = guest.shows(r"Waiting for bob, code ([\d ]+\d)")[1]
        host.shows(rf"alice .* wants to connect\s+Code {code}")
        host.type("n" + ENTER)
        host.shows("question gone")
        guest.shows(r"bob did not join[\s\S]*Invite[\s\S]*bob")
        guest.type(ENTER)
        host.shows(r"question gone[\s\S]*Accept\?")
        host.type("y" + ENTER)
        guest.shows(r'done with \["bob"\]')
        assert guest.wait() == 0 and b"carol" not in guest.output

        with closing(Terminal(hosts["alice"], SAMPLES, "join")) as doubter:
            doubter.shows("Invite")
            doubter.type(ESCAPE)
            assert doubter.wait() == 1


@pytest.mark.parametrize("command", ["nearsend", "nearrecv", "nearpeer"])
def test_the_commands_link_neither_it_nor_all_of_foundation(command):
    def marks(program):
        contents = program.read_bytes()
        # The last is a class's symbol, which a program has whichever way it links Foundation.
        return [mark in contents for mark in (b"MCSession", b"libFoundation.so", b"10Foundation8NSObjectC")]

    assert marks(SAMPLES) == [True, True, True]
    assert marks(PROGRAMS / command) == [False, False, False]
