"""The prompt, the picker and the bars, on a real pseudo-terminal."""

import re
import signal
from pathlib import Path

import pytest
from support import assert_same, make_file, start_receiver
from support.terminal import CONTROL_C, CONTROL_D, CONTROL_Z, DOWN, ENTER, ESCAPE

QUESTION = r"Accept\? \[yes/no/always\] █"
FIGURES = r" \d+% +[\d.]+/[\d.]+ [kM]B +[\d.]+ [kM]B/s .* left$"


@pytest.fixture
def receiver(terminal, bob):
    screen = terminal(bob, "nearrecv", "in")
    screen.shows(r"\bbob\b")
    return screen


@pytest.fixture
def note(alice):
    return make_file(alice.home / "note.txt", 100)


@pytest.fixture
def album(alice):
    """A folder that takes minutes to send with `--limit 300k`."""
    for number in range(2):
        make_file(alice.home / "写真 📦" / f"{'長い名前' * 10}{number}.jpg", 20_000_000, number)
    return alice.home / "写真 📦"


def offer(host, to, *arguments):
    return host.start("nearsend", "--json", "--to", to.address, *arguments)


@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("YES", 0), ("yx\x7f", 0), ("n", 4)])
def test_the_prompt_shows_the_offer_and_takes_an_answer(receiver, alice, bob, note, answer, status):
    sender = offer(alice, bob, note)
    code = sender.event("offer")["code"]
    receiver.shows(rf"alice.*note\.txt.*100 B.*\n.*{code[:3]} {code[3:]}.*\n{QUESTION}")
    receiver.type(answer + ENTER)
    assert sender.wait() == status
    assert (bob.home / "in/note.txt").exists() == (status == 0)
    receiver.shows(r"always\] (yes|no)$")


def test_the_result_is_broken_between_words(terminal, alice, bob, note):
    start_receiver(bob, "--yes")
    sender = terminal(alice, "nearsend", "--to", bob.address, note, columns=28)
    assert sender.wait() == 0
    sender.shows(r"^✓ Sent note\.txt to bob\n\(\w{8}\): 100 B in\s")


def test_always_spares_the_next_question(receiver, alice, bob, note):
    sender = offer(alice, bob, note)
    receiver.shows(QUESTION)
    receiver.type("a" + ENTER)
    assert sender.wait() == 0
    assert offer(alice, bob, note).wait() == 0


def test_keys_typed_ahead_do_not_answer(receiver, alice, bob, note):
    receiver.type("yes" + ENTER + "y")
    receiver.shows("^yes\ny$")
    sender = offer(alice, bob, note)
    receiver.shows(QUESTION)
    receiver.type(ENTER)
    receiver.shows("then press Enter")
    receiver.type("n" + ENTER)
    assert sender.wait() == 4


def test_questions_take_turns(lab, receiver, alice, bob, note):
    first = offer(alice, bob, note)
    receiver.shows(QUESTION)
    second = offer(lab.host("carol"), bob, note)
    second.event("offer")
    assert "carol" not in receiver.text
    receiver.type("y" + ENTER + "y" + ENTER)
    receiver.shows(rf"carol.*\n.*\n{QUESTION}")
    receiver.type("n" + ENTER)
    assert (first.wait(), second.wait()) == (0, 4)


def test_the_question_goes_when_the_sender_gives_up(receiver, alice, bob, note):
    sender = offer(alice, bob, note)
    receiver.shows(QUESTION)
    sender.stop(signal.SIGINT)
    receiver.shows(r"\(not answered\)")
    receiver.drops(QUESTION)
    receiver.assert_restored()


def test_end_of_input_declines(receiver, alice, bob, note):
    sender = offer(alice, bob, note)
    receiver.shows(QUESTION)
    receiver.type(CONTROL_D)
    assert sender.wait() == 4
    receiver.assert_restored()


def test_control_c_at_the_prompt_tells_the_sender(receiver, alice, bob, note):
    sender = offer(alice, bob, note)
    receiver.shows(QUESTION)
    receiver.type(CONTROL_C)
    assert receiver.wait() == 130
    assert sender.wait() in (1, 4)


def test_a_signal_that_the_command_does_not_handle_restores_the_terminal(receiver, alice, bob, note):
    offer(alice, bob, note)
    receiver.shows(QUESTION)
    receiver.process.send_signal(signal.SIGALRM)
    assert receiver.wait() == -signal.SIGALRM


def test_the_prompt_comes_back_after_control_z(terminal, alice, bob, note):
    shell = terminal(bob, "sh", "-i", env={"PS1": "ready> "})
    shell.type("nearrecv --once in" + ENTER)
    shell.shows(r"\bbob\b")
    sender = offer(alice, bob, note)
    shell.shows(QUESTION)
    shell.type(CONTROL_Z)
    shell.shows("Stopped")
    shell.assert_restored()
    shell.type("fg" + ENTER)
    shell.shows(rf"Stopped(.|\n)*{QUESTION}")
    shell.type("y" + ENTER)
    assert sender.wait() == 0


def test_a_name_cannot_drive_the_terminal(receiver, alice, bob):
    offer(alice, bob, make_file(alice.home / "a\x1b[2J\u202e\nb", 1))
    receiver.shows(re.escape(r"a\x1B[2J\u{202E}\nb"))
    assert b"\x1b[2J" not in receiver.output


def test_a_waiting_prompt_wakes_no_thread_to_draw(receiver, alice, bob, note):
    sender = offer(alice, bob, "--timeout", "2", note)
    receiver.shows(QUESTION)
    tasks = Path(f"/proc/{receiver.process.pid}/task").iterdir()
    console = next(task for task in tasks if (task / "comm").read_text() == "console\n")
    assert sender.wait() == 4
    assert int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", (console / "status").read_text())[1]) < 15


def test_a_question_is_asked_while_standard_input_carries_data(terminal, alice, bob):
    start_receiver(bob, "--yes")
    screen = terminal(alice, "sh", "-c", f"echo data | nearsend --verify --to {bob.address} --as piped -")
    screen.shows(r"\[yes/no\] █")
    screen.type("y" + ENTER)
    assert screen.wait() == 0
    assert (bob.home / "in/piped").read_text() == "data\n"


def test_the_picker_follows_peers_as_they_come_and_go(lab, terminal, alice, bob, note):
    screen = terminal(alice, "nearsend", note)
    screen.shows("Looking for")
    leaving = start_receiver(bob, "--yes")
    screen.shows("❯ ○ bob")
    carol = lab.host("carol")
    start_receiver(carol, "--yes")
    screen.shows("❯ ○ bob.*\n  ○ carol")
    leaving.stop()
    screen.drops("bob")
    screen.type(ENTER)
    screen.shows("That one has left")
    screen.type(DOWN + ENTER)
    assert screen.wait() == 0
    assert_same(note, carol.home / "in/note.txt")


def test_the_picker_filters_and_takes_several(lab, terminal, alice, bob, note):
    hosts = [bob, lab.host("carol"), lab.host("dave")]
    screen = terminal(alice, "nearsend", note)
    for host in hosts:
        start_receiver(host, "--yes")
        screen.shows(host.name)
    screen.type(" DAV")
    screen.drops("bob|carol")
    screen.type(" " + ENTER)
    assert screen.wait() == 0
    assert [(host.home / "in/note.txt").exists() for host in hosts] == [True, False, True]


@pytest.mark.parametrize(("key", "status"), [(ESCAPE, 1), (CONTROL_C, 130)])
def test_the_picker_can_be_left(terminal, alice, note, key, status):
    screen = terminal(alice, "nearsend", note)
    screen.shows("Send to")
    screen.type(key)
    assert screen.wait() == status
    assert "Send to" not in screen.text


def test_both_ends_show_bars_and_clear_them(terminal, alice, bob, album):
    receiver = terminal(bob, "nearrecv", "--yes", "--once", "in")
    receiver.shows(r"\bbob\b")
    sender = terminal(alice, "nearsend", "--to", bob.address, "--limit", "300k", album)
    for screen in (sender, receiver):
        screen.shows(rf"写真 📦.*0 of 2 files\n[━╸─]+ +{FIGURES}\n .*….*\.jpg .*{FIGURES}")
    sender.type(CONTROL_C)
    assert (sender.wait(), receiver.wait()) == (130, 1)
    assert "─" not in sender.text + receiver.text


def test_bars_fit_the_terminal_as_it_is_resized(terminal, alice, bob, album):
    start_receiver(bob, "--yes")
    screen = terminal(alice, "nearsend", "--to", bob.address, "--limit", "300k", album)
    for columns in (80, 50, 100, 30):
        screen.resize(columns)
        screen.shows(rf"^(?=[━╸─]).{{{columns - 2}}}[ts]$")
        assert len(re.findall(r"^[━╸─]", screen.text, re.MULTILINE)) == 1


def test_bars_say_when_a_transfer_stalls(terminal, alice, bob, album):
    receiver = start_receiver(bob, "--yes")
    screen = terminal(alice, "nearsend", "--to", bob.address, "--limit", "3M", album)
    screen.shows(FIGURES)
    receiver.signal(signal.SIGSTOP)
    screen.shows("stalled")
    receiver.signal(signal.SIGCONT)
    screen.drops("stalled")


def test_a_plain_terminal_gets_no_colour_and_ascii_bars(terminal, alice, bob, album):
    start_receiver(bob, "--yes")
    arguments = ["--to", bob.address, "--limit", "300k", album]
    screen = terminal(alice, "nearsend", *arguments, env={"NO_COLOR": "1", "LANG": "C"})
    screen.shows(rf"写真 📦.*\n[=>-]+ +{FIGURES}")
    assert not re.search(rb"\x1b\[[\d;]*m", screen.output)


def test_a_pipe_gets_plain_lines(alice, bob, album):
    start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--to", bob.address, "--limit", "4M", album)
    sender.line(r": \d+%, [\d.]+/40.0 MB, . of 2 files, .* left$")
    sender.stop()
    assert not re.search("[\x1b\r]", sender.stderr + sender.stdout)
