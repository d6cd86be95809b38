"""How the commands help a user who has made a mistake, or looks for an option."""

import shutil

import pytest
from support import require, start_receiver
from support.commands import device_id, only_line, settings
from support.terminal import Terminal


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("nearpeer untrust desk", "did you mean 'forget'?"),
        ("nearpeer unknown", "choose from"),
        ("nearrecv --min-size 1", "see 'nearrecv --help-all'"),
        ("nearrecv --untrusted-only", "see 'nearrecv --help-all'"),
    ],
)
def test_no_suggestion_is_the_opposite(alice, words, advice):
    assert advice in only_line(alice.run(*words.split(), status=2))


def test_the_whole_help_has_groups(alice):
    assert "\n\nChoosing what to send:\n      --text" in alice.run("nearsend", "--help-all").stdout


@pytest.mark.parametrize("command", ["nearsend", "nearrecv", "nearget", "nearpeer", "nearchat"])
def test_help_fits_a_screen_with_the_next_prompt(alice, command):
    lines = alice.run(command, "--help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80


def test_a_variable_in_the_config_is_named_by_the_command_that_needs_it(alice):
    config = settings(alice) / "config"
    config.write_text("\ndir = $HOME/in\n")
    said = only_line(alice.run("nearrecv", "--yes", status=2))
    assert f"{config}:2:" in said and "~/" in said
    alice.run("nearpeer", "id")
    start_receiver(alice, "--yes")


def test_an_error_breaks_between_words_and_keeps_a_command_whole(alice):
    link = "https://example.org/" + "long/" * 15 + " end"
    said = only_line(alice.run("nearsend", "--dry-run", link, status=1))
    screen = Terminal(alice, "nearsend", "--dry-run", link)
    try:
        screen.shows(r"(?s)--text.*end'")
        written = screen.output.decode()
    finally:
        screen.close()
    assert written.count(f"'{link}'") == 2 and f"--text '{link}'" in written
    lines = written.splitlines()[1:]
    assert len(lines) > 2 and all(len(line) <= 80 for line in lines if link not in line)
    assert said.endswith(" ".join(line.strip() for line in lines))


def test_nearchat_completes_its_options(alice):
    require("fish")
    script = "nearchat --completions fish | source; complete -C 'nearchat --int'"
    assert alice.run("fish", "-c", script).stdout.split() == ["--interface"]
    script = ". <(nearchat --completions bash); complete -p nearchat"
    assert "--interface" in alice.run("bash", "-c", script).stdout


def test_the_doctor_names_a_second_host_with_this_id(alice, bob):
    device_id(alice)
    start_receiver(alice)
    assert "this device's ID" not in alice.run("nearpeer", "doctor").stdout
    shutil.copy(settings(alice) / "identity", settings(bob))
    start_receiver(bob)
    report = alice.run("nearpeer", "doctor", "--wait", "3", status=1).stdout
    assert f"at {bob.address}:24816 is another host with this device's ID" in report
