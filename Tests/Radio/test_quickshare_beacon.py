"""A sender that looks for Quick Share devices wakes phones over Bluetooth."""

import sys
from pathlib import Path

from radio.bluetooth import await_advertisements


def test_a_second_host_hears_the_beacon_for_as_long_as_the_search_lasts(alice, bob):
    options = "--radio", "--protocol", "quickshare", "--wait", "forever"
    sender = alice.start("nearsend", *options, "--to", "Pixel", "--text", "hello")
    await_advertisements(alice, 1)
    phone = bob.start(sys.executable, Path(__file__).parent / "radio/listener.py", user="root")
    data = bytes.fromhex(phone.line(r"^0000fe2c-0000-1000-8000-00805f9b34fb (\w+)$")[1])
    assert len(data) == 23 and data[:14] == bytes.fromhex("fc128e0042") + bytes(9) and any(data[15:])
    sender.stop()
    await_advertisements(alice, 0)
