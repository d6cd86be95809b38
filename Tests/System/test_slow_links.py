"""A slow link that makes progress is never cut off."""

from support import assert_same, make_file, start_receiver
from support.commands import write_tree


def throttle(host, rate, queue):
    """Unlike `Cable.limit`, this lets no burst through, and queues `queue` bytes as a modem would."""
    device = f"dev {host.cable.interface}"
    host.shell(f"tc qdisc replace {device} root tbf rate {rate} burst 2kb limit {queue}")


def test_a_long_text_arrives_under_a_low_limit(alice, bob):
    text = "0123456789" * 3500
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", "bob", "--limit", "5k", "--text", text)
    assert receiver.wait() == 0
    assert text in receiver.stdout


def test_an_offer_of_many_long_names_arrives_however_long_it_takes(alice, bob):
    names = [f"{number:04}{'n' * 240}" for number in range(400)]
    folder = write_tree(alice.home / "many", dict.fromkeys(names, ""))
    receiver = start_receiver(bob, "--yes", "--once")
    throttle(alice, "64kbit", "16kb")
    sender = alice.start("nearsend", "--to", bob.address, "--timeout", 8, *names, cwd=folder)
    receiver.event("offer")
    throttle(alice, "100mbit", "1mb")
    assert (sender.wait(), receiver.wait()) == (0, 0)
    assert_same(folder, bob.home / "in")


def test_a_link_is_not_lost_behind_its_own_long_queue(alice, bob):
    file = make_file(alice.home / "file", 200_000)
    start_receiver(bob, "--yes")
    throttle(alice, "64kbit", "1mb")
    # Let the whole file into the queue at once, as a router's deep buffer comes to hold it.
    alice.shell(
        "echo 4096 4194304 4194304 >/proc/sys/net/ipv4/tcp_wmem; "
        f"ip route add {bob.address} dev {alice.cable.interface} initcwnd 200 congctl reno"
    )
    alice.run("nearsend", "--to", bob.address, "--retry", 0, file, timeout=90)
    assert_same(file, bob.home / "in/file")
