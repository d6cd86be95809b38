"""The protocol's man pages are enough to write a sender that nearrecv understands."""

import sys

import pytest
from support import assert_same, independent_client, make_file, require, start_receiver
from support.commands import device_id, write_tree

PORT = 7001
SIZE = 12 * independent_client.FIRST_WINDOW + 1


@pytest.fixture
def folder(alice):
    require("openssl")
    folder = write_tree(alice.home / "album", {"empty": "", "notes/a": "one"})
    make_file(folder / "film", SIZE)
    return folder


def send(alice, bob, folder, *options):
    return alice.run(sys.executable, independent_client.__file__, *options, bob.address, PORT, folder)


def statuses(client):
    """Those of album, album/empty, album/film, album/notes and album/notes/a."""
    return [event["status"] for event in sorted(client.events("result"), key=lambda event: event["index"])]


@pytest.mark.parametrize("options", [[], ["--from-the-future"]], ids=["plain", "with_unknown_parts"])
def test_a_folder_arrives_and_both_ends_have_the_same_code(alice, bob, folder, options):
    receiver = start_receiver(bob, "--yes", "--once", "--port", PORT)
    client = send(alice, bob, folder, *options)
    assert receiver.wait() == 0
    assert_same(folder, bob.home / "in/album", metadata=True)
    assert statuses(client) == ["saved"] * 5

    contact, offer = client.event("contact"), receiver.event("offer")
    assert contact["code"] == offer["code"]
    assert contact["peer_id"] == device_id(bob)
    assert offer["peer"] == {"name": "python", "id": contact["id"]}
    assert (offer["names"], offer["files"], offer["bytes"]) == (["album"], 3, SIZE + 3)


@pytest.mark.parametrize("options", [[], ["--from-the-future"]], ids=["plain", "with_unknown_parts"])
def test_sending_again_with_empty_chunk_lists_stores_no_second_copy(alice, bob, folder, options):
    start_receiver(bob, "--yes", "--port", PORT)
    send(alice, bob, folder)
    inode = (bob.home / "in/album/film").stat().st_ino
    again = send(alice, bob, folder, *options)
    again.event("empty_list", index=2)
    assert statuses(again) == ["identical"] * 5
    assert_same(folder, bob.home / "in/album")
    assert (bob.home / "in/album/film").stat().st_ino == inode
    assert [path.name for path in (bob.home / "in").iterdir()] == ["album"]
