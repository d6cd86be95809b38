"""A slow link that makes progress is never cut off."""

from lab import wait_until
from lab.traffic import traffic
from support import assert_same, make_file, start_receiver
from support.commands import MIB, await_bytes, write_tree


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
    bob.cable.queue("64kbit", "16kb")
    sender = alice.start("nearsend", "--to", bob.address, "--timeout", 8, *names, cwd=folder)
    receiver.event("offer")
    bob.cable.queue("100mbit", "1mb")
    assert (sender.wait(), receiver.wait()) == (0, 0)
    assert_same(folder, bob.home / "in")


def test_a_link_is_not_lost_behind_its_own_long_queue(alice, bob):
    file = make_file(alice.home / "file", 3 * MIB)
    receiver = start_receiver(bob, "--yes")
    # Reno fills whatever queue there is, which at the lower rate then takes a minute to drain.
    alice.shell(f"ip route add {bob.address} dev {alice.cable.interface} congctl reno")
    bob.cable.queue("16mbit", "512kb")
    sender = alice.start("nearsend", "--to", bob.address, "--retry", 0, file)
    await_bytes(receiver, MIB)
    bob.cable.queue("64kbit", "512kb")
    goal = traffic(bob).received + 8000 * 18
    wait_until(lambda: traffic(bob).received > goal, "18 seconds of the slow link", timeout=60)
    bob.cable.queue("100mbit", "512kb")
    assert sender.wait(60) == 0
    assert_same(file, bob.home / "in/file")
