"""A room whose members hold different things, so that each is spared other folders."""

import shutil

import pytest
from support import assert_same, make_file, require
from support.commands import MIB, let_the_clock_tick, write_tree
from support.mirrors import start_mirror_receiver, trash


@pytest.mark.parametrize("intent", ["--mirror", "--update"])
def test_each_member_ends_with_its_own_changes_and_the_senders_acls(lab, alice, intent):
    require("setfacl")
    hosts = [lab.host(f"lab-{number}") for number in range(3)]
    for host in hosts:
        start_mirror_receiver(host, alice)
    copies = [host.home / "in/p" for host in hosts]
    tree = write_tree(
        alice.home / "p", {f"{shelf}/{name}": shelf + name for shelf in "abc" for name in "123"}
    )
    make_file(tree / "films/old", 2 * MIB)
    send = ["nearsend", "--relay", intent, *(f"--to={host.address}" for host in hosts), "p"]
    let_the_clock_tick()
    alice.run(*send)

    shutil.rmtree(copies[0] / "a")
    (copies[1] / "films/old").unlink()
    write_tree(copies[2], {"b/extra": "mine"})
    make_file(tree / "new/film", 2 * MIB, 1)
    alice.run("setfacl", "-m", "u:nobody:-", tree / "c/1", tree / "new/film")
    alice.run(*send)

    if intent == "--update":
        (copies[2] / "b/extra").unlink()
    else:
        assert trash(hosts[2]) == {"p/b/extra": "mine"}
    for copy in copies:
        assert_same(tree, copy)
        assert [(copy / name).stat().st_mode & 0o777 for name in ("c/1", "c/2", "new/film")] == [
            0o600,
            0o644,
            0o600,
        ]
