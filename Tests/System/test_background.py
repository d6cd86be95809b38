"""Background watches and the packaged units, under a real `systemd --user`."""

import os
import re
import shutil
from pathlib import Path

import pytest
from lab import Login, wait_until
from support import start_receiver
from support.commands import only_line, read_tree, settings, write_tree
from support.control import await_watch, listed
from support.desktop import Desktop
from support.mirrors import start_mirror_receiver

ROOT = Path(__file__).parents[2]


@pytest.fixture
def login(alice):
    with Login(alice) as login:
        yield login


def how(login):
    return {"user": login.user, "env": login.env}


def give_a_folder(bob, login):
    anna = login.run("nearpeer", "id").stdout.strip()
    bob.run("nearpeer", "trust", anna, "--dir", "backup", "--allow-mirror")
    return anna


def start_like_the_unit(bob):
    (settings(bob) / "config").write_text("dir = ~/in\n")
    receiver = bob.start("nearrecv", "--json", "--ask")
    receiver.event("ready")
    return receiver


def traces(login):
    """All that systemd or the home folder holds of background watches."""
    units = [
        login.run("systemctl", "--user", verb, "--all").stdout for verb in ("list-units", "list-unit-files")
    ]
    files = [name for _, _, names in os.walk(login.home) for name in names if "watch-" in name]
    return re.findall("nearby-watch-.*", "".join(units)) + files


def test_a_watch_outlasts_restarts_of_both_ends_and_cancel_leaves_nothing(login, alice, bob):
    name = os.fsdecode(b"-50% $HOME ${X} %h \"a\" 'b' \\n ;\n[Service]\xe9")
    source = write_tree(login.home / "work" / name, {"a": "1", "$x%i": "kept back", "sub/key": "kept back"})
    write_tree(source, {"by-path": "kept back"})
    (login.home / "work/link").symlink_to(source)
    (login.home / "work/rules").write_text("../work/link/by-path\n")
    give_a_folder(bob, login)
    receiver = start_like_the_unit(bob)
    command = ["nearsend", "--json", "--to", "bob", "--mirror", "--watch", "--background", "--force"]
    command += [
        "--exclude",
        "$x%i",
        "--exclude",
        ";",
        "--exclude-from",
        "rules",
        "--exclude",
        "sub/",
        "--",
        name,
    ]
    (started,) = login.run(*command, cwd=source.parent).events("watch")
    copy = bob.home / "backup" / name
    assert read_tree(copy) == {"a": "1"}
    (unit,) = login.home.glob(".config/nearby/watches/*")
    assert started["peer"]["id"] in unit.read_text() and "force" not in unit.read_text()
    assert login.run(*command, cwd=source.parent).event("watch")["number"] == started["number"]
    await_watch(alice, "current", **how(login))

    login.stop()
    receiver.stop()
    (stopped,) = listed(alice, "watch", **how(login))
    assert (stopped["state"], stopped["running"], stopped["peer"]) == ("behind", False, started["peer"])
    write_tree(source, {"b": "2"})
    login.start()
    away = await_watch(alice, "sending", "waiting", **how(login))
    assert (away["number"], away["last_current"]) == (started["number"], stopped["last_current"])
    assert away["last_current"]
    start_like_the_unit(bob)
    await_watch(alice, "current", **how(login))
    assert read_tree(copy) == {"a": "1", "b": "2"}

    assert traces(login)
    login.run("nearpeer", "cancel", started["number"])
    assert traces(login) == []
    login.run("nearpeer", "status", status=3)


def test_it_needs_a_right_that_lasts_and_stops_when_that_is_taken_back(login, alice, bob):
    source = write_tree(login.home / "p", {"a": "1"})
    start_like_the_unit(bob)
    command = ["nearsend", "--json", "--to", bob.address, "--mirror", "--watch", "--background", "p"]
    assert "nearpeer trust" in login.run(*command, status=4).event("error")["message"]
    assert traces(login) == []

    anna = give_a_folder(bob, login)
    number = login.run(*command).event("watch")["number"]
    await_watch(alice, "current", **how(login))
    bob.run("nearpeer", "forget", anna)
    write_tree(source, {"b": "2"})
    unit = f"nearby-watch-{number}"
    wait_until(
        lambda: login.run("systemctl", "--user", "is-failed", unit, status=None).status == 0, "its end"
    )
    assert "does not run" in login.run("nearpeer", "status").stdout
    login.run("nearpeer", "cancel", number)
    assert traces(login) == []


def test_a_background_watch_that_is_refused_says_so_on_the_desktop(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    start_like_the_unit(bob)
    desktop = Desktop(alice)
    desktop.start_bus()
    server = desktop.start_stand_in("body")
    as_a_unit = {**desktop.env, "NEARBY_JOB": "1"}
    alice.run("nearsend", "--to", "bob", "--update", "--watch", "p", status=4, env=as_a_unit)
    server.shown("p on bob")


def test_a_background_watch_outlasts_a_receiver_that_fails_from_the_start(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    start_mirror_receiver(bob, alice)
    (bob.home / "in").rename(bob.home / "away")
    alice.start("nearsend", "--to", "bob", "--mirror", "--watch", "p", env={"NEARBY_JOB": "1"})
    await_watch(alice, "behind")
    (bob.home / "away").rename(bob.home / "in")
    await_watch(alice, "current")
    assert read_tree(bob.home / "in/p") == {"a": "1"}


def test_without_a_users_systemd_nothing_is_sent(alice, bob):
    write_tree(alice.home / "p", {"a": "1"})
    receiver = start_receiver(bob, "--yes")
    command = ["nearsend", "--to", "bob", "--update", "--background"]
    assert "login session" in only_line(alice.run(*command, "--watch", "p", status=1))
    assert "--watch" in only_line(alice.run(*command, "p", status=2))
    assert "pipe" in only_line(alice.run(*command, "--watch", "-", status=2))
    assert receiver.events("offer") == []


def test_a_stored_watch_of_the_first_format_is_listed_and_keeps_its_number(alice):
    fixture = ROOT / "fixtures/compatibility/watches-1"
    shutil.copytree(fixture / "config", alice.home / ".config")
    shutil.copytree(fixture / "state", alice.home / ".local/state")
    alice.start("nearsend", "--share", write_tree(alice.home / "p", {"a": "1"}))
    assert wait_until(lambda: listed(alice, "share"), "the share")[0]["number"] == 8
    (watch,) = listed(alice, "watch")
    assert (watch["number"], watch["peer"]["name"], watch["names"]) == (
        7,
        "Büro PC",
        ["100% photos", "notes"],
    )
    assert watch["last_current"].startswith("2026-05-01T12:30:00")


def test_the_share_unit_finds_the_public_folder_or_fails_once(login, alice):
    unit = (ROOT / "Tools/packaging/nearshare.service").read_text().replace("/usr/bin/", "/run/programs/")
    login.run("mkdir", "-p", ".config/systemd/user")
    write_tree(login.home / ".config", {"systemd/user/nearshare.service": unit})
    login.run("systemctl", "--user", "daemon-reload")
    # A desktop switches the folder off by naming the home folder.
    for place in "$HOME/Öffentlich", "$HOME/":
        write_tree(login.home / ".config", {"user-dirs.dirs": f'XDG_PUBLICSHARE_DIR="{place}"\n'})
        login.run("systemctl", "--user", "start", "nearshare")
        wait_until(
            lambda: login.run("systemctl", "--user", "is-failed", "nearshare", status=None).status == 0,
            "its end",
        )
        assert "XDG_PUBLICSHARE_DIR" in only_line(login.run("nearsend", "--share", "--public", status=2))
    write_tree(
        login.home,
        {".config/user-dirs.dirs": 'XDG_PUBLICSHARE_DIR="$HOME/Öffentlich"\n', "Öffentlich/a": "1"},
    )
    login.run("systemctl", "--user", "start", "nearshare")
    assert wait_until(lambda: listed(alice, "share", **how(login)), "the share")[0]["names"] == ["Öffentlich"]
