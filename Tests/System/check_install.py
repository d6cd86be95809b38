"""$NEARBY_DEB in fresh Debian roots, and over $NEARBY_RELEASED_DEB. `make check-install` runs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import assert_same, make_file
from support.commands import MIB, await_bytes, device_id

[PACKAGE] = [path for path in map(Path, os.environ["NEARBY_DEB"].split()) if path.match("nearby_*")]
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

    def install(self, package):
        """Installs only what it depends on, and nothing that it recommends."""
        shutil.copy(package, self.path / "tmp/package.deb")
        install = [
            "apt-get",
            "install",
            "--yes",
            "--reinstall",
            "--no-install-recommends",
            "/tmp/package.deb",
        ]
        subprocess.run(["chroot", self.path, *install], check=True)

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
    assert not list(root.path.rglob("libswift*"))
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


def test_an_upgrade_keeps_the_settings_and_a_partial_transfer(alice, bob):
    root = Root(bob, "bookworm")
    root.install(RELEASED_PACKAGE)
    program = root.path / "usr/bin/nearrecv"
    released, identity = program.read_bytes(), root.run("nearpeer", "id").stdout
    root.run("nearpeer", "trust", device_id(alice))
    (root.home / ".config/nearby/config").write_text("name = attic\n[nearrecv]\ntrusted-only\n")
    film = make_file(alice.home / "film", 24 * MIB)
    receiver = root.start_receiver()
    sender = alice.start("nearsend", "--to", "attic", "--limit", "8M", "--retry", 0, film)
    await_bytes(receiver, 8 * MIB)
    receiver.kill()
    assert sender.wait() == 6

    root.install(PACKAGE)
    assert program.read_bytes() != released
    assert root.run("nearpeer", "id").stdout == identity
    root.start_receiver()
    assert alice.run("nearsend", "--json", "--to", "attic", film).event("done")["reused_bytes"] >= 4 * MIB
    assert_same(film, root.home / "in/film")
