"""The example program, between hosts."""

import signal
import subprocess

from support import assert_same, make_file


def join(host, *words):
    return host.start("nearchat", *words, stdin=subprocess.PIPE)


def meet(alice, bob, *words):
    first, second = join(alice), join(bob, *words)
    first.line(r"^\* bob joined")
    second.line("joined")
    return first, second


def test_three_started_at_once_all_talk_and_two_go_on_when_the_first_is_killed(lab):
    hosts = [lab.host(name) for name in ("alice", "bob", "carol")]
    chats = {host.name: join(host) for host in hosts}
    pairs = [(name, other) for name in chats for other in chats if other != name]
    for name, other in pairs:
        chats[name].line(rf"^\* {other} joined")
    for name, chat in chats.items():
        chat.write(f"hello from {name}\n")
    for name, other in pairs:
        chats[name].line(f"^{other}: hello from {other}$")

    chats.pop("alice").kill()
    for chat in chats.values():
        chat.line(r"^\* alice left \(.*lost")
        chat.write("still here\n")
    chats["bob"].line("^carol: still here$")
    chats["carol"].line("^bob: still here$")
    assert chats["bob"].stderr.count("carol joined") == 1


def test_rooms_are_apart_and_who_and_ping_answer(lab, alice, bob):
    outsider = join(lab.host("carol"), "other")
    outsider.line("is in the room other")
    first, _ = meet(alice, bob, "LOBBY")
    first.write("/ping\n/bogus\n")
    first.line(r"^\* bob answered in [\d.]+ ms$")
    first.line("/bogus is not a command")
    # Its first line waits for company, by which time it has seen who is nearby.
    outsider.write("/WHO\r\n")
    outsider.line(r"^\* alice \(\w{8}\) is in the room lobby$")
    first.write("/who\n")
    first.line(r"^\* bob \(\w{8}\) is connected$")
    assert "joined" not in outsider.stderr


def test_a_piped_line_waits_for_the_room_and_stays_text(alice, bob):
    listener = join(bob)
    listener.line("is in the room lobby")
    alice.run("sh", "-c", r"printf 'red \033[31m\r\n' | nearchat --name=ci")
    listener.line(r"^ci: red \S+\[31m$")
    listener.line(r"^\* ci left$")
    assert "\x1b" not in listener.stdout


def test_json_keeps_any_text_and_a_signal_says_goodbye(alice, bob):
    first, second = meet(alice, bob, "--json")
    text = 'é "\\ \u202e 🙂'
    first.write(text + "\n")
    assert second.event("text", text=text)["peer"]["name"] == "alice"
    assert second.stop(signal.SIGINT) == 130
    first.line(r"^\* bob left$")


def test_a_file_is_saved_only_when_accepted(alice, bob):
    make_file(alice.home / "my notes.bin", 3_000_000)
    sender, receiver = meet(alice, bob)
    sender.write("/send ~/my notes.bin\n")
    receiver.line(r"alice offers my notes.bin \(1 file, 3.00 MB\)")
    receiver.write("/decline\n")
    sender.line("^nearchat: .*not wanted")
    assert not (bob.home / "nearchat-files").exists()

    sender.write("/send 'my notes.bin' \n")
    receiver.line("alice offers")
    receiver.write("/accept\n")
    sender.line(r"^\* bob received 1 file")
    assert_same(alice.home / "my notes.bin", bob.home / "nearchat-files/my notes.bin")


def test_wrong_usage_gets_one_line(alice):
    assert "did you mean --name?" in alice.run("nearchat", "--nmae", "x", status=2).stderr
    assert "63 bytes" in alice.run("nearchat", "--name", "x" * 64, status=2).stderr
    assert (
        alice.run("nearchat", "--version").stdout.split()[1:]
        == (alice.run("nearsend", "--version").stdout.split()[1:])
    )
