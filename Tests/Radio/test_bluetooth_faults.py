"""Bluetooth that does not work is named, with the cure, and is used once it does."""

from pathlib import Path

import pytest
from lab import wait_until
from radio.bluetooth import await_advertisements, set_powered
from radio.commands import send
from support import assert_same, make_file, start_receiver

pytestmark = pytest.mark.long


def finding(host, **how):
    doctor = host.run("nearpeer", "doctor", "--radio", "--json", "--wait", "0.1", status=None, **how)
    found = doctor.event("finding", subject="bluetooth")
    assert doctor.status == (1 if found["verdict"] == "problem" else 0)
    return f"{found['message']}: {found['advice']}"


def test_a_receiver_says_that_the_adapter_is_off_and_is_found_once_it_is_on(alice, bob):
    set_powered(bob, False)
    try:
        assert finding(bob) == "the Bluetooth adapter is switched off: Run: bluetoothctl power on"
        sender = send(bob, "--to", "h1", "--text", "hi")
        sender.line("bluetoothctl power on")
        sender.kill()
        receiver = start_receiver(bob, "--radio", "--yes")
        receiver.line("bluetoothctl power on")
    finally:
        set_powered(bob, True)
    await_advertisements(bob, 1)
    assert send(alice, "--to", "h2", "--text", "hi").wait() == 0
    assert finding(alice).startswith("Bluetooth works")


def start_midi(host, *options):
    midi = host.start(
        "/usr/bin/python3", Path(__file__).parent / "radio/midi.py", host.adapter, *options, user="root"
    )
    midi.line("registered: None")
    return midi


@pytest.mark.parametrize("options", [[], ["--hang-up"]], ids=["older-bluez", "newer-bluez"])
def test_a_transfer_outlasts_the_pairing_that_a_midi_client_starts(alice, bob, options):
    clients = [start_midi(host, *options) for host in (alice, bob)]
    start_receiver(bob, "--radio", "--yes")
    file = make_file(alice.home / "photo", 400_000)
    sender = send(alice, "--to", "h2", "--limit", "20k", file)
    assert sender.wait(300) == 0
    assert_same(file, bob.home / "in/photo")
    assert any("read: " in client.stdout for client in clients)
    assert "monitor.bluez-midi" in finding(bob)


def test_the_doctor_names_rfkill(carol):
    (switch,) = Path("/sys/class/bluetooth", carol.adapter).glob("rfkill*/soft")
    switch.write_text("1")
    try:
        wait_until(lambda: "rfkill unblock bluetooth" in finding(carol), "the finding")
    finally:
        switch.write_text("0")
        # bluetoothd refuses until it has heard of that.
        wait_until(lambda: carol.run("bluetoothctl", "power", "on", status=None).status == 0, "the power")


def test_the_doctor_names_a_stopped_daemon(carol):
    bus = carol.start("dbus-daemon", "--session", "--nofork", "--print-address")
    address = bus.line("^unix:.*")[0]
    assert "systemctl enable --now bluetooth" in finding(carol, env={"DBUS_SYSTEM_BUS_ADDRESS": address})


def test_the_doctor_names_a_lacking_permission(carol):
    policy = Path("/etc/dbus-1/system.d/no-bluetooth.conf")
    rule = '<policy user="desktop"><deny send_destination="org.bluez"/></policy>'
    policy.parent.mkdir(parents=True, exist_ok=True)
    policy.write_text(f"<busconfig>{rule}</busconfig>")
    try:
        wait_until(lambda: "usermod -aG bluetooth" in finding(carol), "the finding")
    finally:
        policy.unlink()


def test_a_search_that_finds_nobody_mentions_the_radio(alice):
    for words in ["--to", "h2", "--text", "hi"], ["--list"]:
        assert (
            "--radio"
            in alice.run("nearsend", "--protocol", "nearby", "--wait", 1, *words, status=None).stderr
        )
