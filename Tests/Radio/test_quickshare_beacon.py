"""A sender that looks for Quick Share devices wakes phones over Bluetooth, and a receiver answers theirs."""

import sys
from pathlib import Path

from radio.bluetooth import await_advertisements
from radio.wifi import home_network
from support.quickshare import ENVIRONMENT, SUPPORT


def test_a_second_host_hears_the_beacon_for_as_long_as_the_search_lasts(alice, bob):
    options = "--radio", "--protocol", "quickshare", "--wait", "forever"
    sender = alice.start("nearsend", *options, "--to", "Pixel", "--text", "hello")
    await_advertisements(alice, 1)
    phone = bob.start(sys.executable, Path(__file__).parent / "radio/listener.py", user="root")
    data = bytes.fromhex(phone.line(r"^0000fe2c-0000-1000-8000-00805f9b34fb (\w+)$")[1])
    assert len(data) == 23 and data[:14] == bytes.fromhex("fc128e0042") + bytes(9) and any(data[15:])
    sender.stop()
    await_advertisements(alice, 0)


def test_a_galaxy_that_begins_to_look_later_finds_a_receiver_by_its_beacon(alice, bob):
    with home_network(alice, bob):
        receiver = bob.start("nearrecv", "--radio", "--quickshare", "in")
        receiver.line("Visible to Quick Share")
        words = "browse", "--address", "10.8.0.1", "--device", "samsung", "--late"
        phone = alice.start(
            sys.executable, SUPPORT / "quickshare_phone.py", *words, env=ENVIRONMENT, user="root"
        )
        phone.event("ready")
        assert phone.events("found") == []
        # With no network of its own to ask on, this is only a beacon.
        options = "--radio", "--interface", "lo", "--protocol", "quickshare", "--wait", "forever"
        alice.start("nearsend", *options, "--to", "Pixel", "--text", "hello")
        phone.event("found", name="h2", ipv4="10.8.0.2", frequency="2437")
