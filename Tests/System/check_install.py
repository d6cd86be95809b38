"""The packages and the archive in fresh Debian roots, and over the release. `make check-install` runs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import assert_same, make_file
from support.commands import MIB, await_bytes, device_id, write_tree

[PACKAGE] = [path for path in map(Path, os.environ["NEARBY_DEB"].split()) if path.match("nearby_*")]
[WINDOW] = [path for path in map(Path, os.environ["NEARBY_DEB"].split()) if path.match("nearby-gtk_*")]
ARCHIVE = Path(os.environ["NEARBY_ARCHIVE"])
RELEASED_PACKAGE = Path(os.environ["NEARBY_RELEASED_DEB"])
# Where debootstrap's results are kept between runs.
ROOTS = Path(os.environ["NEARBY_ROOTS"])
COMMANDS = ["nearsend", "nearrecv", "nearget", "nearpeer", "nearchat"]


class Root:
    """A minimal Debian system, whose commands run with a host's network."""

    def __init__(self, host, suite):
        fresh = ROOTS / suite
        if not (fresh / "etc/debian_version").exists() or (fresh / "debootstrap").exists():
            ROOTS.mkdir(parents=True, exist_ok=True)
            subprocess.run(["debootstrap", "--variant=minbase", suite, fresh], check=True)
        self.host, self.path = host, host.home / "root"
        self.home = self.path / "root"
        subprocess.run(["cp", "--archive", fresh, self.path], check=True)
        host.run("mount", "-t", "proc", "proc", self.path / "proc")

    def install(self, *packages):
        """Installs only what they depend on, and nothing that they recommend. Each is a file or a name."""
        for file in (each for each in packages if isinstance(each, Path)):
            shutil.copy(file, self.path / "tmp")
        names = [f"/tmp/{each.name}" if isinstance(each, Path) else each for each in packages]
        install = ["apt-get", "install", "--yes", "--reinstall", "--no-install-recommends", *names]
        subprocess.run(["chroot", self.path, "env", "DEBIAN_FRONTEND=noninteractive", *install], check=True)

    def start(self, *words):
        return self.host.start("chroot", self.path, "env", "-i", "-C", "/root", "HOME=/root", *words)

    def run(self, *words):
        process = self.start(*words)
        assert process.wait() == 0, process
        return process

    def start_receiver(self):
        receiver = self.start("nearrecv", "--json", "in")
        receiver.event("ready")
        return receiver


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_a_fresh_system_sends_and_receives(alice, bob, suite):
    root = Root(bob, suite)
    root.install(PACKAGE)
    assert not [path for name in ("swift", "gtk", "X11") for path in (root.path / "usr").rglob(f"lib{name}*")]
    assert len({root.run(command, "--version").stdout.split()[-1] for command in COMMANDS}) == 1
    for command in COMMANDS:
        assert (root.path / "usr/share/bash-completion/completions" / command).is_file()

    film = make_file(alice.home / "film", 5 * MIB)
    root.run("nearpeer", "trust", device_id(alice))
    root.start_receiver()
    alice.run("nearsend", "--to", "bob", film)
    assert_same(film, root.home / "in/film")

    alice.start("nearrecv", "--json", "--yes", "back").event("ready")
    root.run("nearsend", "--to", "alice", "in/film")
    assert_same(film, alice.home / "back/film")

    root.install(WINDOW)
    assert (
        root.run("nearby", "--version").stdout.split()[-1]
        == root.run("nearsend", "--version").stdout.split()[-1]
    )
    assert (root.path / "usr/share/metainfo/app.nearby.Nearby.metainfo.xml").is_file()


def test_the_archive_needs_only_what_it_says(alice, bob):
    root = Root(bob, "trixie")
    root.install("libssl3", "libxxhash0", "libzstd1", "zlib1g")
    subprocess.run(["tar", "-xf", ARCHIVE, "--strip-components=1", "-C", root.home], check=True)
    [install] = [
        line.split("sudo")[1] for line in (root.home / "README").read_text().splitlines() if "sudo" in line
    ]
    root.run("sh", "-c", install)
    root.run("/usr/local/bin/nearpeer", "trust", device_id(alice))
    root.start("/usr/local/bin/nearrecv", "--json", "in").event("ready")
    alice.run("nearsend", "--to", "bob", make_file(alice.home / "film", MIB))
    assert_same(alice.home / "film", root.home / "in/film")


def test_an_upgrade_keeps_the_settings_the_history_the_trash_and_a_partial_transfer(alice, bob):
    root = Root(bob, "bookworm")
    root.install(RELEASED_PACKAGE, "libsqlite3-0")
    program = root.path / "usr/bin/nearrecv"
    released, identity = program.read_bytes(), root.run("nearpeer", "id").stdout
    root.run("nearpeer", "trust", device_id(alice))
    (root.home / ".config/nearby/config").write_text("name = attic\n[nearrecv]\ntrusted-only\nallow-mirror\n")
    film = make_file(alice.home / "film", 24 * MIB)
    receiver = root.start_receiver()
    notes = write_tree(alice.home / "notes", {"kept": "1", "gone": "2"})
    alice.run("nearsend", "--to", "attic", "--mirror", "--force", notes)
    (notes / "gone").unlink()
    alice.run("nearsend", "--to", "attic", "--mirror", "--force", notes)
    sender = alice.start("nearsend", "--to", "attic", "--limit", "8M", "--retry", 0, film)
    await_bytes(receiver, 8 * MIB)
    receiver.kill()
    assert sender.wait() == 6

    root.install(PACKAGE, WINDOW)
    assert program.read_bytes() != released
    assert root.run("nearpeer", "id").stdout == identity
    assert root.run("nearpeer", "history").stdout.count("notes") == 2
    root.run("nearpeer", "restore", "in/notes/gone")
    assert (root.home / "in/notes/gone").read_text() == "2"
    root.start_receiver()
    assert alice.run("nearsend", "--json", "--to", "attic", film).event("done")["reused_bytes"] >= 4 * MIB
    assert_same(film, root.home / "in/film")
