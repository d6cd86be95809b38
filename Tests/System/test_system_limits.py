"""Under the system's limits and policies a command works, or ends with an error that names them."""

import pytest
from lab import wait_until
from support import assert_same, make_file, start_receiver
from support.commands import MIB, only_line


def start_limited_receiver(host, limit, user=None):
    inbox = (host.home_of(user) if user else host.home) / "in"
    receiver = host.start("prlimit", limit, "nearrecv", "--json", "--yes", inbox, user=user)
    receiver.event("ready")
    return receiver, inbox


def send_at_once(alice, bob, count):
    files = [make_file(alice.home / f"file{number}", 6 * MIB, seed=number) for number in range(count)]
    senders = [alice.start("nearsend", "--to", bob.address, "--limit", "4M", file) for file in files]
    return [(file, sender, sender.wait(90)) for file, sender in zip(files, senders, strict=True)]


def test_eight_senders_are_served_within_640_megabytes_of_address_space(alice, bob):
    _, inbox = start_limited_receiver(bob, "--as=640000000")
    for file, sender, status in send_at_once(alice, bob, 8):
        assert status == 0, sender
        assert_same(file, inbox / file.name)


# The limit on threads counts all of a user's, so no test that may run meanwhile has that user.
@pytest.mark.parametrize(
    ("limit", "advice", "user"),
    [("--data=90000000", "ulimit -v", "backup"), ("--nproc={threads}", "ulimit -u", "news")],
)
def test_a_receiver_refuses_what_it_has_no_room_for_and_lives_on(alice, bob, limit, advice, user):
    threads = 2 * int(bob.shell("getconf _NPROCESSORS_ONLN")) + 10
    receiver, inbox = start_limited_receiver(bob, limit.format(threads=threads), user=user)
    for file, sender, status in send_at_once(alice, bob, 8):
        if status == 0:
            assert_same(file, inbox / file.name)
        else:
            assert status == 1 and advice in sender.stderr, sender
    # A sender can be gone before the receiver has let go of its transfer.
    names = ["ps", "-L", "-o", "comm=", "-p", receiver.pid]
    wait_until(lambda: "nearby-receive" not in bob.run(*names).stdout, "the transfers to end")
    alice.run("nearsend", "--to", bob.address, "--text", "still there")


@pytest.mark.parametrize(
    ("option", "values", "advice"),
    [
        ("nproc", [*range(1, 14), 1000], "ulimit -u"),
        ("nofile", [5, 6, 8, 12, 32], "ulimit -n"),
        ("data", [megabytes * MIB for megabytes in (16, 32, 48, 64, 2000)], "ulimit -v"),
    ],
)
def test_a_sender_neither_hangs_nor_crashes(alice, bob, option, values, advice):
    start_receiver(bob, "--yes")
    file = make_file(alice.home_of("backup") / "file", MIB)
    statuses = []
    for value in values:
        command = ["prlimit", f"--{option}={value}", "nearsend", "--to", bob.address, file]
        sender = alice.run(*command, user="backup", status=None)
        assert sender.status == 0 or (sender.status == 1 and advice in sender.stderr), sender
        statuses.append(sender.status)
    assert (statuses[0], statuses[-1]) == (1, 0)


def policy(host, level):
    file = host.home / "openssl.cnf"
    sections = "openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n[c]\n"
    file.write_text(f"{sections}CipherString = DEFAULT:@SECLEVEL={level}\n")
    return {"OPENSSL_CONF": str(file)}


@pytest.mark.parametrize(
    ("level", "command"),
    [
        (4, ["nearrecv", "--yes"]),
        (4, ["nearsend", "--to", "bob", "--text", "hi"]),
        (3, ["nearsend", "--protocol", "localsend", "--to", "bob", "--text", "hi"]),
        (3, ["nearsend", "--protocol", "localsend", "--to", "127.0.0.1", "--text", "hi"]),
    ],
)
def test_a_policy_that_forbids_the_keys_is_named(alice, level, command):
    process = alice.run(*command, env=policy(alice, level), status=1)
    assert f"OpenSSL policy (SECLEVEL={level})" in only_line(process)


def test_our_own_protocol_works_at_security_level_3(alice, bob):
    start_receiver(bob, "--yes", env=policy(bob, 3))
    alice.run("nearsend", "--to", "bob", "--text", "hi", env=policy(alice, 3))
