"""What users of rsync and scp type, and arguments under a preloaded library."""

import re

import pytest
from support import require, start_receiver
from support.commands import only_line, read_tree, settings, write_tree


def advised(host, line: str) -> str:
    """The command that is given in place of a refused one."""
    return re.search("; run: (.*)", only_line(host.run("sh", "-c", line, status=2)))[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("nearget --from attic films/x .", "nearget --from attic films/x"),
        ("nearget -u -f attic a 'b c' ./", "nearget --update --from attic a 'b c'"),
        ("nearget --from attic films/x ..", "nearget --dir .. --from attic films/x"),
        ("nearget --from attic films/x /usr", "nearget --dir /usr --from attic films/x"),
        ("nearget attic:films/x", "nearget --from attic films/x"),
        ("nearget -r me@attic:a attic:b .", "nearget --from attic a b"),
        ("nearget attic:films/x saved", "nearget --from attic --dir saved films/x"),
        ("nearget --from attic attic:", "nearget --from attic"),
        ("nearget -l attic:films", "nearget --from attic --list films"),
        ("nearsend f desk:in/new", "nearsend --to desk --into in/new f"),
        ("nearsend -avzP f me@desk:", "nearsend --to desk --archive --verbose f"),
        ("nearsend -avh f desk:", "nearsend --to desk --archive --verbose f"),
        ("nearsend -rltv f desk:", "nearsend --to desk --verbose f"),
        ("nearsend f '10.0.0.2:~/a b'", "nearsend --to 10.0.0.2 --into 'a b' f"),
        ("nearsend --to desk f desk:in", "nearsend --to desk --into in f"),
        ("nearsend attic:films/x .", "nearget --from attic films/x"),
        ("nearpeer restore attic:work/a --at 2h", "nearpeer --from attic --at 2h restore work/a"),
        ("nearpeer trash attic:", "nearpeer --from attic trash"),
    ],
)
def test_a_place_among_the_operands_is_refused_with_the_whole_command(alice, typed, meant):
    write_tree(alice.home, {"f": ""})
    assert advised(alice, typed) == meant


def test_the_advised_commands_do_what_was_meant(alice, bob):
    write_tree(bob.home, {"films/x": "wanted", "films/y": "unwanted"})
    bob.start("nearsend", "--json", "--share", "--yes", "films").event("ready")
    here = write_tree(alice.home / "here", {"films/y": "mine"})
    (settings(alice) / "config").write_text("[nearget]\ndir = ~/elsewhere\n")
    alice.shell("cd here; " + advised(alice, "cd here; nearget -u --from bob films/x ."))
    assert read_tree(here) == {"films/y": "mine", "x": "wanted"}

    start_receiver(bob, "--yes")
    alice.shell(advised(alice, "nearsend -rp --progress here/x bob:back/"))
    assert read_tree(bob.home / "in") == {"back/x": "wanted"}


def test_a_tilde_that_the_shell_leaves_is_the_home_folder(alice, bob):
    here = write_tree(alice.home / "here", {"p/a": "1", "p/secret": "2"})
    write_tree(alice.home, {"rules": "secret\n"})
    bob.start("nearrecv", "--json", "--yes", "~/in", cwd="/").event("ready")
    alice.run("nearsend", "--to", "bob", "--exclude-from=~/rules", "p", cwd=here)
    assert read_tree(bob.home / "in") == {"p/a": "1"}

    bob.start("nearsend", "--json", "--share", "--yes", "in/p").event("ready")
    alice.run("nearget", "--from", "bob", "--dir=~", "p/a", cwd=here)
    assert (alice.home / "a").read_text() == "1"
    assert [path.name for path in here.iterdir()] == ["p"]


@pytest.mark.parametrize("folder", ["~", "~/in"])
def test_the_receivers_home_folder_is_no_place_for_into(alice, folder):
    write_tree(alice.home, {"f": ""})
    refusal = only_line(alice.run("nearsend", "--to", "bob", f"--into={folder}", "f", status=2))
    assert refusal.endswith("cannot start with / or ~")


def test_a_dry_run_of_a_mirror_says_what_shows_its_removals(alice):
    write_tree(alice.home, {"p/f": ""})
    assert "--check" in alice.run("nearsend", "-n", "--mirror", "p").stderr
    assert "--check" not in alice.run("nearsend", "-n", "p").stderr


def test_a_name_with_a_colon_is_still_a_name(alice, bob):
    write_tree(bob.home, {"a": "1", "at:noon": "2"})
    assert bob.run("nearsend", "-n", "a", "at:noon").stdout.split() == ["a", "at:noon"]
    bob.start("nearsend", "--json", "--share", "--yes", "at:noon").event("ready")
    alice.run("nearget", "--from", "bob", "at:noon")
    assert (alice.home / "at:noon").read_text() == "2"


@pytest.mark.parametrize(
    ("command", "theirs", "ours"),
    [
        ("nearsend", "--delete", "--mirror"),
        ("nearsend", "--remove-source-files", "--remove-source"),
        ("nearget", "-avc", "--checksum"),
        ("nearget", "--ignore-existing", "--on-conflict skip"),
    ],
)
def test_an_option_of_rsyncs_is_refused_with_our_name(alice, command, theirs, ours):
    assert only_line(alice.run(command, theirs, "x", status=2)).endswith(f" is {ours} here")


@pytest.mark.parametrize("call", ['setenv("NEW", "1", 1)', 'putenv("NEW=1")', 'unsetenv("FIRST")'])
def test_the_arguments_hold_when_a_preloaded_library_changes_the_environment(alice, bob, call):
    require("cc")
    source = f"#include <stdlib.h>\n__attribute__((constructor)) static void f(void) {{ {call}; }}\n"
    write_tree(bob.home, {"preload.c": source})
    bob.run("cc", "-shared", "-fPIC", "-o", "preload.so", "preload.c")
    env = {"FIRST": "1", "LD_PRELOAD": str(bob.home / "preload.so")}
    for command in "nearsend", "nearrecv", "nearget", "nearpeer", "nearchat":
        assert bob.run(command, "--version", env=env).stdout.startswith(f"{command} (Nearby)")
    receiver = start_receiver(bob, "--trusted-only", env=env)
    alice.run("nearsend", "--to", "bob", "--text", "hello", status=4)
    assert "--trusted-only" in receiver.event("error")["message"]
