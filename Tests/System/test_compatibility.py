"""What a released version left on disk, every later version must carry on from.

fixtures/compatibility/partials-1 is the `.nearby-partial` of a receiver that was killed a third of the
way through `send_album`. Never regenerate it: a new layout gets a new fixture beside it.
"""

import os
import shutil
import stat

from support import REPOSITORY, assert_same, make_file, start_receiver
from support.commands import settings

FIXTURES = REPOSITORY / "fixtures/compatibility"
FOLDER_MODE = 0o550
FOLDER_TIME = 1_234_567_890_123_456_789


def make_album(host):
    album = make_file(host.home / "album/photo", 100_000, seed=1).parent
    album.chmod(FOLDER_MODE)
    os.utime(album, ns=(FOLDER_TIME, FOLDER_TIME))
    return album


def send_album(host, *options):
    """Sends as the identity that owns the stored partials."""
    identity = shutil.copy(FIXTURES / "settings-1/nearby/identity", settings(host))
    os.chmod(identity, 0o600)
    return host.start("nearsend", "--json", "--to", "bob", *options, "album")


def restore(fixture, partials):
    """Copies without the checkout's times, by which the partials would expire after 14 days."""
    partials.mkdir(mode=0o700)
    for transfer in fixture.iterdir():
        (partials / transfer.name).mkdir(mode=0o700)
        for file in transfer.iterdir():
            shutil.copyfile(file, partials / transfer.name / file.name)


def test_a_transfer_that_version_1_left_half_done_is_finished(alice, bob):
    album = make_album(alice)
    inbox = bob.home / "in"
    # The interrupted run had made the folder, still writable. Git cannot store an empty one.
    (inbox / "album").mkdir(parents=True)
    (inbox / "album").chmod(0o750)
    restore(FIXTURES / "partials-1", inbox / ".nearby-partial")
    mark_size, partial_size = sorted(file.stat().st_size for file in FIXTURES.glob("partials-1/*/*"))
    assert mark_size == 0 < partial_size

    receiver = start_receiver(bob, "--yes", "--once")
    sender = send_album(alice)
    assert (sender.wait(), receiver.wait()) == (0, 0)

    assert_same(album, inbox / "album", metadata=True)
    for end in sender, receiver:
        assert end.event("done")["reused_bytes"] == partial_size
    folder = (inbox / "album").stat()
    assert (stat.S_IMODE(folder.st_mode), folder.st_mtime_ns) == (FOLDER_MODE, FOLDER_TIME)
    assert sorted(inbox.rglob("*")) == [inbox / "album", inbox / "album/photo"]
