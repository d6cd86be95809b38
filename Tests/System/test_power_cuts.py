"""What a real file system holds after a power cut. A copy of a mounted image lacks what is only cached."""

from pathlib import Path

import pytest
from lab import differences
from support import assert_same, make_file, require, start_receiver


class Disk:
    """A file system in an image, mounted at the host's `~/in`."""

    def __init__(self, host, kind):
        require(f"mkfs.{kind}")
        self.host = host
        # From outside, a host's mounts are reached through one of its processes.
        self.root = Path(f"/proc/{host.pid}/root{host.home}/in")
        # A timed commit would save what the receiver had failed to flush.
        self.options = "loop" if kind == "xfs" else "loop,commit=300"
        host.shell(f"mkdir in; truncate --size=320M image; mkfs.{kind} -q image")
        if host.run("mount", "-o", self.options, "image", "in", status=None).status != 0:
            pytest.skip(f"{kind} cannot be mounted from a loop device here")

    def cut_power(self, receiver):
        receiver.kill()
        self.host.shell(f"cp --sparse=always image cut; umount in; mount -o {self.options} cut in")


def make_tree(root):
    for number in range(2500):
        make_file(root / f"{number % 5}/{number % 3}/{number}", 4000, seed=number)
    make_file(root / "large", 9_000_000)
    (root / "link").symlink_to("large")
    (root / "empty").mkdir()
    return root


@pytest.fixture(params=["ext4", "xfs", "btrfs"])
def disk(request, bob):
    return Disk(bob, request.param)


@pytest.mark.parametrize("make", [make_tree, lambda path: make_file(path, 1000)], ids=["tree", "file"])
def test_all_is_there_after_a_success(alice, bob, disk, make):
    source = make(alice.home / "sent")
    receiver = start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "--into", "a/b", source)
    disk.cut_power(receiver)
    assert_same(source, disk.root / "a/b/sent")


def test_what_was_confirmed_is_there_and_the_rest_resumes(alice, bob, disk):
    source = make_tree(alice.home / "sent")
    receiver = start_receiver(bob, "--yes")
    sender = alice.start("nearsend", "--json", "--to", bob.address, "--limit", "5M", "--retry", "0", source)
    sender.event("file")
    disk.cut_power(receiver)
    assert sender.wait() == 6
    named = {path.relative_to(disk.root) for path in disk.root.glob("sent/**/*") if not path.is_dir()}
    assert named >= {Path(event["path"]) for event in sender.events("file")}
    for path in named:
        assert_same(alice.home / path, disk.root / path)
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, source)
    assert_same(source, disk.root / "sent")


def test_without_flushes_the_cut_does_lose_files(alice, bob):
    disk, source = Disk(bob, "ext4"), make_tree(alice.home / "sent")
    receiver = start_receiver(bob, "--yes", "--no-sync")
    alice.run("nearsend", "--to", bob.address, source)
    disk.cut_power(receiver)
    assert differences(source, disk.root / "sent")
