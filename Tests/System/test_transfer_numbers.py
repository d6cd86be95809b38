"""Each incoming transfer has a number, which no other of that user's has had."""

import fcntl

from support import start_receiver


def number_of_next(alice, bob, receiver, port=24816):
    seen = {event["number"] for event in receiver.events("offer")}
    alice.run("nearsend", "--to", f"{bob.address}:{port}", "--text", "hello")
    return receiver.event("offer", where=lambda event: event["number"] not in seen)["number"]


def test_numbers_run_on_across_receivers_and_restarts(alice, bob):
    first = start_receiver(bob, "--yes")
    second = start_receiver(bob, "--yes", "--port", "4000")
    assert number_of_next(alice, bob, first) == 1
    assert number_of_next(alice, bob, second, 4000) == 2
    first.kill()
    first.wait()
    assert number_of_next(alice, bob, start_receiver(bob, "--yes")) == 3


def test_a_counter_that_is_locked_or_damaged_stops_no_transfer(alice, bob):
    receiver = start_receiver(bob, "--yes")
    assert number_of_next(alice, bob, receiver) == 1
    counter = bob.home / ".local/state/nearby/transfer-number"
    with counter.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert number_of_next(alice, bob, receiver) >= 10**9
    counter.write_text("junk")
    assert number_of_next(alice, bob, receiver) >= 10**9
