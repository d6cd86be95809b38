"""What `nearsend` leaves out or cannot carry, and what it says of that."""

import os
import signal
import socket

import pytest
from support import require, start_receiver
from support.commands import device_id, read_tree, settings, trust, write_tree
from support.localsend import start_app
from support.sharing import fetch, start_share


def dry_run(host, *words, **how):
    """The files that would be offered, and the notices."""
    run = host.run("nearsend", "--dry-run", "--json", *words, **how)
    files = {file["path"] for file in run.events("file") if file["status"] == "offered"}
    return files, [notice["message"] for notice in run.events("notice")]


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "w/p", {"secret/key": "", "a[1].txt": "", "sub/secret/kept": ""})


@pytest.mark.parametrize(
    "pattern",
    [
        "p/secret",
        "./p/secret/",
        "w/p/secret",
        "./w//p/secret/",
        "{}/secret",
        "~/w/p/s*t/key",
        "via/secret",
        "$HOME/w/p/secret",
    ],
)
def test_a_pattern_may_be_a_path(alice, tree, pattern):
    (alice.home / "via").symlink_to(tree)
    offered = dry_run(alice, "--exclude", pattern.format(tree), "--exclude", "p/a[1].txt", "w/p")
    assert offered == ({"p/sub/secret/kept"}, [])


def test_a_pattern_that_matches_the_folders_above_leaves_a_path_alone(alice, tree):
    assert len(dry_run(alice, "--exclude", f"/{tree.parts[1]}/*", "--exclude", "w/*", "w/p")[0]) == 3


def test_a_typed_pattern_that_matches_nothing_gets_a_notice(alice, tree):
    (settings(alice) / "config").write_text("exclude = *.tmp\nexclude = *,v\n")
    _, notices = dry_run(alice, "--exclude", "secrets", "--exclude", "*.txt", "--exclude", "a*", tree)
    assert notices == ["--exclude 'secrets' matches nothing; --dry-run shows the paths"]


def test_other_programs_forms_get_a_notice(alice, tree):
    (settings(alice) / "config").write_text("exclude = one, two\n")
    (alice.home / "list").write_text("# one, two\n- one\n- two\n*.tmp\n")
    _, (rsync, comma) = dry_run(alice, "--exclude-from", "list", tree)
    assert rsync.startswith("list:2: '- one' matches nothing; that is rsync's form")
    assert "'exclude = one, two' in the config file" in comma and "not a list" in comma


@pytest.mark.parametrize(
    "line",
    [
        "- key",
        "exclude secret/",
        "key, kept",
        "x;key",
        "*.o .*y *.txt",
        "{key,x}",
        '"key"',
        '["x", "key"]',
        " key",
        "key # mine",
        "./secret",
    ],
)
def test_nothing_goes_that_a_miswritten_pattern_was_meant_to_keep_back(alice, tree, line):
    (alice.home / "list").write_text(line + "\n")
    for words in ["--exclude-from", "list"], ["--exclude", line]:
        run = alice.run("nearsend", "--dry-run", *words, tree, status=2)
        assert run.stdout == "" and line in run.stderr


@pytest.mark.parametrize("pattern", ["*.key", "p/*.key", ".env*"])
def test_a_pattern_that_the_shell_has_expanded_sends_nothing(alice, pattern):
    names = ["a.key", "b.key", "p/a.key", "p/b.key", ".env", ".env.local", "p/notes.txt"]
    write_tree(alice.home, dict.fromkeys(names, ""))
    run = alice.run("sh", "-c", f"nearsend --dry-run --exclude {pattern} p", status=2)
    assert run.stdout == "" and "put quotes around" in run.stderr
    assert dry_run(alice, "--exclude=a.key", "b.key")[0] == {"b.key"}
    assert dry_run(alice, "--exclude", "a.key", "b.key", "a.key")[0] == {"b.key"}


@pytest.mark.parametrize("pattern", ["Secret", "*.TXT", "p/SECRET", "/Secret/", "ÜBER"])
def test_a_pattern_in_the_wrong_letter_case_sends_and_shares_nothing(alice, tree, pattern):
    write_tree(tree, {"über": ""})
    for words in ["--dry-run"], ["--share"], ["--to", "bob", "--mirror", "--watch"]:
        run = alice.run("nearsend", *words, "--exclude", pattern, tree, status=2)
        assert run.stdout == "" and "letter case counts" in run.stderr


def test_a_pattern_that_matches_is_taken_in_its_letter_case(alice):
    write_tree(alice.home / "d", {"BUILD": "", "build/out": "", "z/BUILD": ""})
    assert dry_run(alice, "--exclude", "build", "d") == ({"d/BUILD", "d/z/BUILD"}, [])
    assert dry_run(alice, "--exclude", "[O]ut", "d")[0] == {"d/BUILD", "d/build/out", "d/z/BUILD"}


def test_a_name_with_brackets_is_kept_back_as_it_is_written(alice, tree):
    write_tree(tree, {"a1.txt": ""})
    assert dry_run(alice, "--exclude", "a[1].txt", tree) == ({"p/secret/key", "p/sub/secret/kept"}, [])


def test_a_backslash_shows_that_a_comma_is_meant(alice):
    write_tree(alice.home / "d", {"Smith, John": "", "John": ""})
    assert dry_run(alice, "--exclude", "Smith\\, John", "d") == ({"d/John"}, [])


@pytest.fixture
def tool(alice):
    write_tree(alice.home, {"lib/docs/b": "", "lib/c": ""})
    return write_tree(alice.home / "tool", {"docs/a": "", "main.c": "", "tool": "", ".env": ""})


@pytest.mark.parametrize("path", ["tool", "tool/", "./tool", "."])
@pytest.mark.parametrize(
    "lines", [["/*", "!/docs"], ["/tool"], ["tool"], ["*", "!*.c"], ["**", "!docs", "!a"], ["/t*"], ["*/"]]
)
def test_patterns_for_a_folders_contents_leave_what_git_would(alice, tool, path, lines):
    require("git")
    (alice.home / "list").write_text("\n".join(lines))
    listed = alice.shell("git init -q --bare g; git --git-dir=g --work-tree=tool ls-files -o -X ~/list")
    expected = {f"tool/{name}" for name in listed.split()}
    for words in ["--exclude-from", alice.home / "list"], [f"--exclude={line}" for line in lines]:
        assert dry_run(alice, *words, path, cwd=tool if path == "." else None)[0] == expected


def test_so_they_do_among_several_paths_and_for_contents(alice, tool):
    only_docs = ["--exclude", "/*", "--exclude", "!/docs"]
    assert dry_run(alice, *only_docs, "tool", "lib") == ({"tool/docs/a", "lib/docs/b"}, [])
    assert dry_run(alice, *only_docs, "--contents", "tool") == ({"docs/a"}, [])
    files, _ = dry_run(alice, "--exclude", "/tool", "--exclude", "/lib", "tool", "lib")
    assert files == {"tool/docs/a", "tool/main.c", "tool/.env"}


def test_so_they_do_in_a_share(alice, bob, tool):
    start_share(bob, "--yes", "--exclude", "/*", "--exclude", "!/docs", tool)
    fetch(alice)
    assert read_tree(alice.home / "in") == {"tool/docs/a": ""}


@pytest.mark.parametrize("words", [[], ["--dry-run"], ["--update", "--watch"], ["--quiet"]])
def test_a_send_of_which_every_path_is_left_out_fails(alice, bob, tool, words):
    start_receiver(bob, "--yes", "--on-conflict", "overwrite")
    assert (
        "'lib'"
        in alice.run("nearsend", "--to", bob.address, *words, "--exclude", "lib", "lib", status=1).stderr
    )


@pytest.mark.parametrize("setting", ["exclude = .env", "exclude-from = ~/list", "gitignore = true"])
@pytest.mark.parametrize("words", [[".env", "main.c"], ["--files-from", "../names"]])
def test_a_named_path_that_the_config_leaves_out_gives_status_5(alice, bob, tool, setting, words):
    require("git")
    write_tree(alice.home, {"list": ".env", "tool/.gitignore": ".env", "names": ".env\nmain.c"})
    alice.shell("git init -q tool")
    (settings(alice) / "config").write_text(setting)
    start_receiver(bob, "--yes")
    assert ".env" in alice.run("nearsend", "-q", "--to", bob.address, *words, cwd=tool, status=5).stderr
    assert read_tree(bob.home / "in") == {"main.c": ""}
    for typed in ["--exclude", ".env"], ["--exclude", "!.env"]:
        alice.run("nearsend", "--to", bob.address, *typed, *words, cwd=tool)
    assert read_tree(bob.home / "in") == {"main.c": "", ".env": ""}


def test_the_summary_says_how_much_was_left_out_and_by_what(alice, bob, tool):
    write_tree(tool, {".gitignore": ".env\n*.o\nout/\n", "a.o": "", "out/x": "", "out/y": "", "a.tmp": ""})
    (settings(alice) / "config").write_text("gitignore = true\nexclude = *.tmp\n")
    start_receiver(bob, "--yes")
    words = "nearsend", "--to", bob.address, "--exclude", "docs", "tool"
    said = alice.run(*words).stderr
    assert "2 files and 1 folder that git ignores ('tool/.env', 'tool/a.o', 'tool/out')" in said
    assert "1 file by 'exclude' in the config file ('tool/a.tmp')" in said
    assert "1 folder by --exclude ('tool/docs')" in said
    events = alice.run(*words, "--json").events("left_out")
    assert {(e["cause"], e["default"], e["files"], e["folders"], e["paths"][0]) for e in events} == {
        ("git", True, 2, 1, "tool/.env"),
        ("pattern", True, 1, 0, "tool/a.tmp"),
        ("pattern", False, 0, 1, "tool/docs"),
    }
    watch = alice.start(*words[:2], "nobody", "--wait", "60", "--update", "--watch", "tool")
    watch.line("2 files and 1 folder that git ignores")


@pytest.mark.parametrize("pattern", ["*.tmp", "./r.tmp"])
def test_a_path_that_is_excluded_gets_a_notice(alice, pattern):
    write_tree(alice.home, {"r.tmp": "", "a.txt": ""})
    offered = dry_run(alice, "--exclude", pattern, "r.tmp", "a.txt")
    assert offered == ({"a.txt"}, ["'r.tmp' is left out: a pattern excludes it"])


def test_the_keys_are_left_out_unless_named(alice):
    device_id(alice)
    key = settings(alice) / "identity"
    write_tree(alice.home, {".config/nearby/identity-localsend": "key", "d/of-that-size": "yek"})
    os.link(key, alice.home / "d/hard")
    (alice.home / "d/soft").symlink_to(key)
    files, notices = dry_run(alice, "--follow-links", alice.home)
    assert files == {"home/d/of-that-size"}
    assert len(notices) == 4 and all("holds this device's key" in notice for notice in notices)
    assert dry_run(alice, key) == ({"identity"}, [])


@pytest.mark.parametrize(
    ("mode", "entry", "expected"),
    [
        (0o600, "u:nobody:rw", 0o600),
        (0o640, "u:nobody:rw", 0o640),
        (0o664, "u:nobody:-", 0o600),
        (0o644, "u:nobody:-", 0o600),
    ],
)
def test_an_acls_mask_is_not_taken_for_the_groups_bits(alice, bob, mode, entry, expected):
    require("setfacl")
    folder = write_tree(alice.home / "d", {"f": "x"})
    folder.chmod(0o700)
    (folder / "f").chmod(mode)
    alice.shell(f"setfacl -m {entry} d/f; setfacl -m u:nobody:rx d")
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "d")
    assert [(bob.home / "in" / path).stat().st_mode & 0o777 for path in ("d", "d/f")] == [0o700, expected]


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_an_acl_is_found_anywhere_in_a_large_tree(alice, bob, options):
    require("setfacl")
    write_tree(alice.home / "d", {f"{number:04}": "" for number in range(3000)})
    denied = ["0000", "1500", "2999"]
    alice.run("setfacl", "-m", "u:nobody:-", *denied, cwd=alice.home / "d")
    trust(bob, alice)
    start_receiver(bob)
    alice.run("nearsend", "--to", bob.address, *options, "d")
    assert (
        sorted(path.name for path in (bob.home / "in/d").iterdir() if not path.stat().st_mode & 4) == denied
    )


def test_pipes_are_streamed_to_every_recipient(lab, alice, bob):
    carol, phone = lab.host("carol"), lab.host("phone")
    start_receiver(bob, "--yes")
    start_receiver(carol, "--yes")
    start_app(phone)
    write_tree(alice.home, {"notes": "n"})
    os.mkfifo(alice.home / "named")
    alice.start("sh", "-c", "seq 100000 >named")
    send = f"nearsend --to {bob.address} --to {carol.address} --to 'Nice Orange' notes named /dev/fd/7"
    alice.run("bash", "-c", f"{send} 7< <(echo hi)")
    expected = {"notes": "n", "7": "hi\n", "named": "".join(f"{n + 1}\n" for n in range(100000))}
    for folder in (bob.home / "in", carol.home / "in", phone.home / "phone"):
        assert read_tree(folder) == expected
    alice.run("bash", "-c", f"nearsend --to {bob.address} <(echo hi) --as greeting")
    assert (bob.home / "in/greeting").read_text() == "hi\n"


def test_an_interrupted_pipe_is_not_published(alice, bob):
    receiver = start_receiver(bob, "--yes", "--once")
    os.mkfifo(alice.home / "named")
    pipe = os.open(alice.home / "named", os.O_RDWR)
    os.write(pipe, b"half")
    sender = alice.start("nearsend", "--to", bob.address, "named")
    receiver.event("offer")
    sender.signal(signal.SIGINT)
    os.close(pipe)
    assert sender.wait() == 130 and receiver.wait() != 0
    assert not (bob.home / "in/named").exists()


def test_a_path_that_cannot_be_sent_gives_status_5(alice, bob, monkeypatch):
    start_receiver(bob, "--yes")
    monkeypatch.chdir(write_tree(alice.home, {"notes": "n"}))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("plug")
    said = alice.run("nearsend", "--to", bob.address, "notes", "plug", "/dev/null", status=5).stderr
    assert "it is a socket" in said and "it is a device" in said
    assert read_tree(bob.home / "in") == {"notes": "n"}


def test_a_dry_run_names_what_is_unreadable(alice):
    folder = write_tree(alice.home_of("nobody") / "d", {"open": "", "locked": ""})
    (folder / "locked").chmod(0)
    run = alice.run("nearsend", "--dry-run", "d", user="nobody", status=5)
    assert run.stdout == "d/\nd/open\n"
    assert "d/locked: the sender cannot read it: Permission denied" in run.stderr


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        (["a.txt", "desk"], 2, "--to desk"),
        (["-n", "a.txt", "me@desk:in"], 2, "nearsend --to desk --into in --dry-run a.txt"),
        (["-n", "a.txt", "10.0.0.2"], 1, "--to 10.0.0.2"),
        (["--to", "desk", "https://example.org/?a"], 1, "--text 'https://example.org/?a'"),
        (["-n", "a.txt", "b.txt"], 1, "check the path"),
    ],
)
def test_a_path_that_is_something_else_gets_a_hint(alice, words, status, hint):
    write_tree(alice.home, {"a.txt": ""})
    assert alice.run("nearsend", *words, status=status).stderr.endswith(hint + "\n")
