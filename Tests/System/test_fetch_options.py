"""nearget's exclusions, patterns, limit, dry run and standard output."""

import time

import pytest
from support import make_file
from support.commands import read_tree, write_tree
from support.sharing import fetch, listed, start_share

FILES = {
    "a.mkv": "1",
    "b.tmp": "2",
    ".dot.mkv": "3",
    "y/c.mkv": "4",
    "y/raw/d": "5",
    "y/z/raw/e": "6",
    "[1].mkv": "7",
}


@pytest.fixture
def films(bob):
    films = write_tree(bob.home / "films", {**FILES, "y/secret": "hidden"})
    start_share(bob, "--yes", "--exclude", "secret", films, write_tree(bob.home / "bin", {"ls": "x"}))
    return films


def fetched(alice, *words):
    """The contents of what arrives in an empty folder."""
    alice.run("rm", "-rf", "in")
    fetch(alice, *words)
    return "".join(sorted(read_tree(alice.home / "in").values()))


def test_exclusions_count_from_each_fetched_folder_or_are_paths_in_the_share(alice, films):
    (alice.home / "rules").write_bytes(b"\xef\xbb\xbf*.tmp\r\n\r\nraw/\r\n")
    assert fetched(alice, "--exclude-from", "rules", "films") == "1347"
    assert fetched(alice, "--exclude", "/raw", "films/y") == "46"
    assert fetched(alice, "--exclude", "films/y/z", "films/y") == "45"
    assert fetched(alice, "--exclude", "films") == "x"
    assert fetched(alice, "--exclude", "*", "--exclude", "!*.mkv", "films") == "137"


def test_a_fetchers_patterns_show_nothing_that_the_sharer_hides(alice, films):
    assert fetched(alice, "--exclude", "!secret", "--exclude", "!*", "films/y") == "456"
    # Nor do they tell where the share lies.
    assert fetched(alice, "--exclude", f"{films}/y/raw", "--exclude", "~/films/y/z", "films/y") == "456"


def test_a_mirror_leaves_what_is_excluded(alice, films):
    copy = write_tree(alice.home / "in/y", {"own.tmp": "mine", "z/raw/own": "mine", "extra": "goes"})
    fetch(alice, "--mirror", "--exclude", "*.tmp", "--exclude", "z/raw", "films/y")
    assert read_tree(copy) == {"own.tmp": "mine", "z/raw/own": "mine", "c.mkv": "4", "raw/d": "5"}


def test_patterns_match_as_in_a_shell_unless_something_bears_that_name(alice, films):
    assert fetched(alice, "films/*.mkv") == "17"
    assert fetched(alice, "films/[1].mkv") == "7"
    assert fetched(alice, "f*/?/*.mkv", "films/.*") == "34"
    assert fetched(alice, "films/?.*", "--exclude", "*.tmp") == "1"
    assert listed(alice, "films/?.*") == ["films/a.mkv", "films/b.tmp"]
    assert fetch(alice, "films/y/sec*", status=1).event("error")["code"] == "not_shared"
    assert "films/*.avi" in alice.run("nearget", "--from", "bob", "films/*.avi", status=1).stderr


def test_a_pattern_stores_no_startup_files_in_the_home_folder(alice, films):
    for words in ["b*"], ["--exclude", "films"]:
        alice.run("nearget", "--from", "bob", *words, status=5)
        assert not (alice.home / "bin").exists()


def test_a_dry_run_names_the_changes_and_makes_none(alice, films):
    run = fetch(alice, "--dry-run", "films/y/z")
    assert [(file["path"], file["status"]) for file in run.events("file") if "folder" not in file] == [
        ("z/raw/e", "missing")
    ]
    assert run.events("error") == [] and not (alice.home / "in").exists()
    before = {"z/raw/e": "other", "z/extra": "x"}
    write_tree(alice.home / "in", before)
    lines = alice.run("nearget", "--from", "bob", "--dir", "in", "-n", "--mirror", "films/y/z").stdout
    assert sorted(line.split() for line in lines.splitlines()) == [
        ["different", "z/raw/e"],
        ["extra", "z/extra"],
    ]
    assert read_tree(alice.home / "in") == before


def test_standard_output_takes_one_file(alice, films):
    assert alice.run("nearget", "--from", "bob", "--stdout", "films/a.*").stdout.strip() == "1"
    for paths in ["films/y"], ["films/?.*"], []:
        assert alice.run("nearget", "--from", "bob", "--stdout", *paths, status=2).stdout == ""
    assert not (alice.home / "a.mkv").exists()


def test_a_limit_slows_the_fetch(alice, films):
    make_file(films / "big", 1_000_000)
    start = time.monotonic()
    fetch(alice, "--limit", "1M", "films/big")
    assert time.monotonic() - start > 0.9
