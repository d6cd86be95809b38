"""A running watch or share goes by its exclusions as they are now."""

import os
import subprocess

import pytest
from lab import wait_until
from support import require, start_receiver
from support.commands import trust, write_tree
from support.sharing import fetch, listed, start_share
from support.trash import in_place

# For each file of rules: its path in the home folder, and the options that make it count.
RULES = {
    "--exclude-from": ("list", ["--exclude-from", "list"]),
    ".gitignore": ("repo/p/.gitignore", ["--gitignore"]),
    "outer .gitignore": ("repo/.gitignore", ["--gitignore"]),
    "info/exclude": ("repo/.git/info/exclude", ["--gitignore"]),
    "global": (".config/git/ignore", ["--gitignore"]),
    "core.excludesFile": ("ignored", ["--gitignore"]),
}


class Project:
    """bob's `repo/p`, in which `old.key` is excluded from the start."""

    def __init__(self, host, kind):
        require("git")
        name, options = RULES[kind]
        self.options = [*options, "--exclude", ".gitignore"]
        self.rules, self.folder = host.home / name, host.home / "repo/p"
        host.shell("git init -q repo")
        write_tree(host.home, {name: "*.key\n", "repo/p/a": "1", "repo/p/old.key": "secret"})
        if kind == "core.excludesFile":
            host.shell("git config --global core.excludesFile '~/ignored'")

    def exclude(self, pattern):
        with self.rules.open("a") as rules:
            rules.write(pattern + "\n")


@pytest.fixture(params=RULES)
def project(request, bob):
    return Project(bob, request.param)


@pytest.fixture
def listed_project(bob):
    return Project(bob, "--exclude-from")


def start_watch(alice, bob, project, *receiving):
    if not receiving:
        trust(alice, bob)
    receiver = start_receiver(alice, *receiving)
    words = ["--json", "--to", alice.address, "--update", "--watch", *project.options, "repo/p"]
    return bob.start("nearsend", *words), receiver


def await_file(alice, name):
    wait_until((alice.home / "in/p" / name).exists, f"{name} to arrive")


def test_a_watch_follows_a_rule_that_is_added_and_one_that_is_dropped(alice, bob, project):
    watch, _ = start_watch(alice, bob, project)
    watch.event("done")
    project.exclude(".env")
    write_tree(project.folder, {".env": "secret", "later": "2"})
    await_file(alice, "later")
    assert in_place(alice.home / "in") == {"p/a": "1", "p/later": "2"}
    project.rules.write_text(".env\n")
    await_file(alice, "old.key")
    assert not (alice.home / "in/p/.env").exists()


def test_a_pass_that_was_listed_before_the_change_holds_to_it(alice, bob, project):
    write_tree(project.folder, {".env": "secret"})
    watch, receiver = start_watch(alice, bob, project, "--ask", "--no-notify")
    number = receiver.event("offer")["number"]
    project.exclude(".env")
    alice.run("nearpeer", "accept", number)
    watch.event("done")
    assert in_place(alice.home / "in") == {"p/a": "1"}


def test_a_share_follows_a_rule_that_is_added_and_one_that_is_dropped(alice, bob, project):
    start_share(bob, "--yes", *project.options, "repo/p")
    assert listed(alice, "p") == ["p/a"]
    project.rules.write_text(".env\n")
    write_tree(project.folder, {".env": "secret"})
    assert sorted(listed(alice, "p")) == ["p/a", "p/old.key"]
    fetch(alice, "p/.env", status=1)
    fetch(alice)
    assert in_place(alice.home / "in") == {"p/a": "1", "p/old.key": "secret"}


@pytest.mark.parametrize("kind", ["--exclude-from", ".gitignore", "info/exclude"])
def test_rules_that_are_empty_while_they_are_written_anew_let_nothing_through(alice, bob, kind):
    project = Project(bob, kind)
    start_share(bob, "--yes", *project.options, "repo/p")
    watch, _ = start_watch(alice, bob, project)
    watch.event("done")
    with project.rules.open("w") as rules:
        slow_command = subprocess.Popen(["sh", "-c", "sleep 0.5; echo '*.key'"], stdout=rules)
    write_tree(project.folder, {"old.key": "changed", "later": "2"})
    assert sorted(listed(alice, "p")) == ["p/a", "p/later"]
    slow_command.wait()
    await_file(alice, "later")
    assert in_place(alice.home / "in") == {"p/a": "1", "p/later": "2"}


def test_without_its_file_a_watch_waits_and_a_share_serves_nothing(alice, bob, listed_project):
    project = listed_project
    start_share(bob, "--yes", *project.options, "repo/p")
    watch, _ = start_watch(alice, bob, project)
    watch.event("done")
    away = project.rules.rename(bob.home / "away")
    write_tree(project.folder, {"later": "2"})
    watch.event("notice", where=lambda notice: "does not exist: list" in notice["message"])
    for words in ["--list", "p"], ["p/old.key"], []:
        assert not fetch(alice, *words, status=1).events("entry")
    assert in_place(alice.home / "in") == {"p/a": "1"}
    away.rename(project.rules)
    await_file(alice, "later")
    assert sorted(listed(alice, "p")) == ["p/a", "p/later"]


@pytest.mark.parametrize("kind", RULES)
def test_nothing_is_offered_past_rules_that_cannot_be_read(bob, kind):
    project = Project(bob, kind)
    bob.shell("chown -R nobody .")
    os.chmod(project.rules, 0)
    how = {"user": "nobody", "cwd": bob.home, "env": {"HOME": str(bob.home)}}
    run = bob.run("nearsend", "--dry-run", *project.options, "repo/p", status=None, **how)
    assert run.status != 0 and "old.key" not in run.stdout and "Permission denied" in run.stderr


def test_patterns_from_a_pipe_hold_for_the_whole_watch(alice, bob, listed_project):
    trust(alice, bob)
    start_receiver(alice)
    line = f"exec nearsend --json --to {alice.address} -u --watch --exclude-from <(cat list) repo/p"
    bob.start("bash", "-c", line).event("done")
    write_tree(listed_project.folder, {"new.key": "secret", "later": "2"})
    await_file(alice, "later")
    assert in_place(alice.home / "in") == {"p/a": "1", "p/later": "2"}
