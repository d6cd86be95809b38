"""`nearsend --contents` and `--files-from`."""

import os

import pytest
from support import start_receiver
from support.commands import read_tree, write_tree

FILES = {"a": "1", "d/b": "2", "d/c": "3", "d/e/f": "4", "g/h": "5"}


@pytest.fixture
def tree(alice):
    return write_tree(alice.home / "p", FILES)


def offered(host, *words, **how):
    return set(host.run("nearsend", "--dry-run", *words, **how).stdout.split())


def test_contents_arrive_without_their_folder(alice, bob, tree):
    (tree / "link").symlink_to("d")
    write_tree(alice.home / "q", {"a": "other", "x.tmp": ""})
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "--contents", "--exclude=/g", "--exclude=*.tmp", "p", "q")
    assert os.readlink(bob.home / "in/link") == "d"
    assert read_tree(bob.home / "in") == {"a": "1", "a (2)": "other", "d/b": "2", "d/c": "3", "d/e/f": "4"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda root: b"d/b\nd/e\n",
        lambda root: b"\xef\xbb\xbfd/b\r\n\r\n  \r\n./d//e/\r\nd/b\r\nd/e/f",
        lambda root: "d/b\r\nd/e\r\n".encode("utf-16"),
        lambda root: f"{root}/d/b\n{root.parent}/via/d/e\n".encode(),
    ],
)
def test_a_list_is_read_as_people_save_it(alice, tree, saved):
    (alice.home / "via").symlink_to(tree)
    (alice.home / "list").write_bytes(saved(tree))
    assert offered(alice, "--files-from", "../list", cwd=tree) == {"d/", "d/b", "d/e/", "d/e/f"}


def test_listed_paths_keep_their_folders_and_a_missing_one_fails_alone(alice, bob, tree):
    odd = os.fsdecode(b"d/new\nline\xff")
    (tree / odd).write_text("6")
    (alice.home / "list").write_bytes(b"d/b\0d/gone\0a/under\0g\0" + os.fsencode(odd) + b"\0")
    start_receiver(bob, "--yes")
    run = alice.run("nearsend", "--to", bob.address, "--json", "-0", "--files-from=list", "p", status=None)
    assert run.status == 5
    assert {file["path"] for file in run.events("file") if file["status"] == "failed"} == {"a", "d/gone"}
    assert read_tree(bob.home / "in") == {"d/b": "2", "g/h": "5", odd: "6"}


def test_a_list_from_standard_input_obeys_the_exclusions(alice, tree):
    script = "cd p && find . -type f | nearsend --dry-run --exclude=e --exclude=/g --files-from -"
    assert set(alice.shell(script).split()) == {"a", "d/", "d/b", "d/c"}


@pytest.mark.parametrize(
    ("saved", "words"),
    [(b"../x\n", "has '..'"), (b"/etc/passwd\n", "lies outside"), (b"a\0d\0", "add -0"), (b"\n", "no path")],
)
def test_a_list_that_will_not_do_is_explained(alice, tree, saved, words):
    (alice.home / "list").write_bytes(saved)
    run = alice.run("nearsend", "--dry-run", "--files-from=list", "p", status=None)
    assert run.status == 1 and words in run.stderr
