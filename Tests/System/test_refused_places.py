"""Where nothing is stored: below a bare mount point, among a home folder's dot names, and behind a link."""

import os
from pathlib import Path

import pytest
from support import start_receiver
from support.commands import device_id, read_tree, trust, write_tree
from support.localsend import run_script
from support.sharing import start_share
from support.terminal import ENTER
from support.trash import in_place

PLANTED = {
    ".bash_profile": "1",
    ".config/autostart/x.desktop": "2",
    ".ssh/authorized_keys": "3",
    "bin/ls": "4",
}
HARMLESS = {"notes/.hidden": "5", "notes/bin/tool": "6", "binder": "7"}


def send(alice, bob, *words, **how):
    return alice.run("nearsend", "--to", bob.address, *words, **how)


class Disk:
    """One that keeps its files while it is away."""

    def __init__(self, host, at):
        self.host, self.at = host, at
        self.files = host.mount(host.home / "device", "4m")
        at.mkdir(parents=True, exist_ok=True)
        self.plug()

    def plug(self):
        self.host.run("mount", "--bind", self.host.home / "device", self.at)

    def unplug(self):
        self.host.run("umount", "--lazy", self.at)


@pytest.fixture(params=["in", "."], ids=["the folder", "above the folder"])
def disk(request, alice, bob):
    """Holds bob's `mnt/in`, where the receiver saves."""
    trust(bob, alice)
    write_tree(alice.home, {"first": "1", "only": "2"})
    return Disk(bob, bob.home / "mnt" / request.param)


def start_on_the_disk(bob):
    receiver = bob.start("nearrecv", "--json", "mnt/in")
    receiver.event("ready")
    return receiver


def assert_refused(alice, bob):
    assert send(alice, bob, "--remove-source", "only", status=None).status not in (0, 3)
    assert (alice.home / "only").exists() and read_tree(bob.home / "mnt") == {}


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_a_receiver_whose_disk_is_away_takes_nothing_until_it_is_back(alice, bob, disk, restarts):
    receiver = start_on_the_disk(bob)
    send(alice, bob, "first")
    if restarts:
        receiver.stop()
    disk.unplug()
    if restarts:
        start_on_the_disk(bob)
    assert_refused(alice, bob)
    disk.plug()
    send(alice, bob, "--remove-source", "only")
    assert sorted(in_place(disk.files).values()) == ["1", "2"]


def test_force_accepts_a_folder_that_is_no_longer_on_a_disk_of_its_own(alice, bob, disk):
    receiver = start_on_the_disk(bob)
    send(alice, bob, "first")
    receiver.stop()
    disk.unplug()
    for options, name in (["--force"], "first"), ([], "only"):
        receiver = bob.start("nearrecv", "--json", *options, "mnt/in")
        receiver.event("ready")
        send(alice, bob, name)
        receiver.stop()
    assert in_place(bob.home / "mnt/in") == {"first": "1", "only": "2"}


def test_nearget_does_not_fill_a_bare_mount_point(alice, bob):
    disk = Disk(bob, bob.home / "mnt")
    start_share(alice, "--yes", write_tree(alice.home / "p", {"a": "1"}))
    words = "nearget", "--from", "alice", "--dir", "mnt", "--update", "p"
    bob.run(*words)
    disk.unplug()
    assert bob.run(*words, status=None).status != 0 and read_tree(bob.home / "mnt") == {}
    bob.run(*words, "--force")
    assert in_place(bob.home / "mnt") == {"p/a": "1"}


@pytest.fixture
def stuff(alice):
    return write_tree(alice.home / "stuff", PLANTED | HARMLESS)


def arrived(host):
    return {name: text for name, text in (PLANTED | HARMLESS).items() if (host.home / name).exists()}


def receive_at_home(bob, *options, folder=None):
    receiver = bob.start("nearrecv", "--json", *options, folder or bob.home)
    receiver.event("ready")
    return receiver


@pytest.mark.parametrize("folder", [".", "link", "notes/.."])
def test_a_stranger_stores_no_dot_name_and_no_bin_in_the_home_folder(alice, bob, stuff, folder):
    (bob.home / "link").symlink_to(bob.home)
    (bob.home / "notes").mkdir()
    receive_at_home(bob, "--yes", folder=folder)
    said = send(alice, bob, "--contents", "stuff", status=5).stderr
    assert arrived(bob) == HARMLESS
    assert all(name in said for name in (".bash_profile", ".ssh", "bin"))


def test_nor_from_the_folder_above_it(alice, bob, stuff):
    receive_at_home(bob, "--yes", folder=bob.home.parent)
    send(alice, bob, "--into", bob.home.name, "--contents", "stuff", status=5)
    assert arrived(bob) == HARMLESS


@pytest.mark.parametrize("into", [".ssh", "bin", ".config/autostart"])
def test_nor_by_into(alice, bob, into):
    receive_at_home(bob, "--yes")
    assert send(alice, bob, "--into", into, write_tree(alice.home, {"x": "1"}) / "x", status=None).status != 0
    assert not (bob.home / into).exists()


def test_nor_by_another_protocol(alice, bob):
    url = receive_at_home(bob, "--yes", "--web", "--localsend").event("web")["url"]
    file = write_tree(alice.home, {"f": "1"}) / "f"
    alice.run("curl", "-ksf", "-T", file, url + ".ssh/authorized_keys", status=22)
    code = """
        status, permit = app.offer(host, [{"fileName": ".bash_profile", "size": 1}])
        assert status != 200 or app.upload(host, permit, 0, [b"1"]) != 200
    """
    run_script(alice, bob, code)
    assert arrived(bob) == {}


def test_any_other_folder_takes_them(alice, bob, stuff):
    start_receiver(bob, "--yes")
    send(alice, bob, "--contents", "stuff")
    assert read_tree(bob.home / "in") == PLANTED | HARMLESS


@pytest.mark.parametrize("right", ["trusted", "named"])
def test_a_sender_that_is_trusted_or_named_may_store_them(alice, bob, stuff, right):
    if right == "trusted":
        trust(bob, alice)
    receive_at_home(bob, *(["--from", device_id(alice)] if right == "named" else []))
    send(alice, bob, "--contents", "stuff")
    assert arrived(bob) == PLANTED | HARMLESS


def test_so_may_one_of_whose_names_the_prompt_has_warned(terminal, alice, bob, stuff):
    screen = terminal(bob, "nearrecv", ".", columns=120)
    screen.shows(r"\bbob\b")
    sender = alice.start("nearsend", "--to", bob.address, "--contents", "stuff")
    screen.shows(r"Accept\?.*█")
    assert ".bash_profile" in screen.text and "home folder" in screen.text
    screen.type("y" + ENTER)
    assert sender.wait() == 0
    assert arrived(bob) == PLANTED | HARMLESS


def test_nearget_stores_them_in_the_home_folder_only_when_it_names_them(alice, bob, stuff):
    start_share(alice, "--yes", *(stuff / name for name in os.listdir(stuff)))
    assert ".bash_profile" in bob.run("nearget", "--from", "alice", status=5).stderr
    assert arrived(bob) == HARMLESS
    bob.run("nearget", "--from", "alice", ".bash_profile", "bin")
    assert arrived(bob) == HARMLESS | {".bash_profile": "1", "bin/ls": "4"}


@pytest.mark.parametrize("into", ["films", "films/new", "shelf/films"])
def test_into_a_link_is_refused_before_anything_is_sent(alice, bob, into):
    inbox, elsewhere = bob.home / "in", bob.home / "elsewhere"
    for folder in inbox / "shelf", elsewhere:
        folder.mkdir(parents=True)
    for link in "films", "shelf/films":
        (inbox / link).symlink_to(elsewhere)
    start_receiver(bob, "--yes")
    sender = send(alice, bob, "--into", into, write_tree(alice.home, {"heat": "1"}) / "heat", status=None)
    assert sender.status != 0 and "films" in sender.stderr and "link" in sender.stderr
    assert {path.relative_to(inbox) for path in inbox.rglob("*")} == set(
        map(Path, ["films", "shelf", "shelf/films"])
    )
    assert os.listdir(elsewhere) == []
