"""Both directions against LocalSend programs that others wrote."""

import os

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import MIB, write_tree
from support.localsend import peer_program

needs_real_root = pytest.mark.skipif(
    os.stat("/").st_uid != 0, reason="the localsend package trusts no runtime folder in a user namespace"
)


@pytest.fixture
def peer(bob):
    """Both programs join the multicast group by way of the default route. Nothing is behind this one."""
    bob.shell(f"ip route add default via {bob.address.rpartition('.')[0]}.254")
    bob.env["XDG_RUNTIME_DIR"] = "/run"
    return bob


def start_localsendd(peer, *options):
    daemon = peer.start(peer_program("localsendd", "localsendd"), "--alias", "daemon", *options)
    wait_until(lambda: "localsendd.sock" in peer.shell("ls /run"), "the daemon's socket")
    return daemon


def test_sending_to_localsendd_with_its_pin(alice, peer):
    start_localsendd(peer, "--unattended", "--download-dir", peer.home / "got", "--pin", "1234")
    files = [make_file(alice.home / name, size) for name, size in [("é 1.jpg", 5 * MIB), ("2.txt", 10)]]
    alice.run("nearsend", "--to", "daemon", *files, status=4)
    alice.run("nearsend", "--to", "daemon", *files, env={"NEARBY_LOCALSEND_PIN": "1234"})
    for file in files:
        assert_same(file, peer.home / "got" / file.name)


def test_receiving_from_localsendd_with_our_pin(alice, peer):
    control = peer_program("localsendd", "localsendctl")
    receiver = start_receiver(alice, "--localsend", "--localsend-pin", "1234", "--yes", "--once")
    start_localsendd(peer)
    wait_until(lambda: "alice" in peer.run(control, "devices").stdout, "alice in the daemon's list")
    files = [make_file(peer.home / name, size) for name, size in [("é 1.jpg", 5 * MIB), ("2.txt", 10)]]
    peer.run(control, "send", *files, "--to", "alice", "--pin", "1234", "--wait", "--quiet")
    assert receiver.wait() == 0
    for file in files:
        assert_same(file, alice.home / "in" / file.name)


@needs_real_root
def test_sending_a_folder_to_the_localsend_package(alice, peer):
    peer.start(peer_program("localsend", "localsend"), "receive", env={"LOCALSEND_INFO__ALIAS": "python"})
    tree = write_tree(alice.home / "trip", {"empty": "", "a/é.txt": "x"})
    make_file(tree / "a/b/big", 5 * MIB)
    alice.run("nearsend", "--wait", "30", "--to", "python", tree)
    assert_same(tree, peer.home / "Downloads/trip")


@needs_real_root
def test_receiving_from_the_localsend_package(alice, peer):
    program = peer_program("localsend", "localsend")
    receiver = start_receiver(alice, "--localsend", "--yes", "--once")
    file = make_file(peer.home / "é.bin", MIB)
    peer.start(program, "send", file)
    assert receiver.wait() == 0
    assert_same(file, alice.home / "in" / file.name)
