"""Much to send moves from Bluetooth to a Wi-Fi link that the two ends raise, and nothing is left of it."""

import signal
import subprocess

import pytest
from lab import wait_until
from radio.wifi import (
    RAISING,
    EndlessSender,
    activation,
    await_as_before,
    home_network,
    nmcli,
    radio_state,
    without_wifi_direct,
)
from support import assert_same, make_file, start_receiver
from support.terminal import ENTER, Terminal

long = pytest.mark.long
TO_BOB = "--to", "h2", "--protocol", "nearby", "--wait", "120"


def receive(host, *options):
    return start_receiver(host, "--radio", "--yes", *options)


def test_60_mb_move_to_direct_wifi_and_nothing_is_left(alice, bob):
    receiver = bob.start("nearrecv", "--radio", "--json", "--yes", "--once", "in")
    file = make_file(alice.home / "film", 60_000_000)
    sender = alice.start("nearsend", "--radio", "--json", *TO_BOB, file)
    assert (sender.wait(2 * RAISING), receiver.wait()) == (0, 0)
    assert sender.event("offer")["code"] == receiver.event("offer")["code"] is not None
    for end in sender, receiver:
        routes = [(route["via"], route["interface"]) for route in end.events("route")]
        assert routes[0] == ("bluetooth", None) and routes[-1] == ("direct-wifi", "wlan0")
    assert_same(file, bob.home / "in/film")
    for host in alice, bob:
        await_as_before(host)


@long
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("end", ["sender", "receiver"])
def test_stopping_either_end_leaves_nothing(alice, bob, end, number):
    receiver, sender = receive(bob), EndlessSender(alice)
    sender.moves_to("direct-wifi")
    (sender.process if end == "sender" else receiver).stop(number)
    for host in alice, bob:
        await_as_before(host)


@long
def test_two_senders_share_an_access_point_on_5_ghz_that_routes_nothing(alice, bob, carol):
    subprocess.run(["iw", "reg", "set", "US"], check=True)
    try:
        receive(bob)
        senders = [EndlessSender(alice), EndlessSender(carol)]
        for sender in senders:
            sender.moves_to("direct-wifi")
        assert "type AP" in radio_state(bob) and "channel 36" in radio_state(bob)
        for host in alice, bob:
            addresses = host.run("ip", "-brief", "address", "show", "wlan0").stdout.split()[2:]
            assert [address[:6] for address in addresses] == ["fe80::"]
        senders[0].finish(bob)
        await_as_before(alice)
        assert "type AP" in radio_state(bob)
        senders[1].finish(bob)
        await_as_before(bob)
    finally:
        subprocess.run(["iw", "reg", "set", "00"], check=True)


@long
def test_a_stream_outlives_the_loss_of_wifi_and_takes_it_up_again(alice, bob):
    receive(bob)
    sender = EndlessSender(alice)
    sender.moves_to("bluetooth")
    sender.moves_to("direct-wifi")
    nmcli(bob, "connection", "down", "Nearby direct link")
    sender.moves_to("bluetooth")
    sender.moves_to("direct-wifi")
    sender.finish(bob)
    for host in alice, bob:
        await_as_before(host)


@long
def test_wifi_direct_serves_a_guest_network_that_keeps_its_clients_apart(alice, bob, carol):
    with home_network(carol, alice, bob, isolates=True):
        before = [activation(alice), activation(bob)]
        receive(bob)
        sender = EndlessSender(alice)
        assert sender.moves_to("direct-wifi")["interface"].startswith("p2p-")
        sender.finish(bob)
        for host in alice, bob:
            await_as_before(host, "home")
        assert [activation(alice), activation(bob)] == before


@long
def test_a_network_is_left_only_on_its_users_word_and_is_joined_again(alice, bob, carol):
    with home_network(carol, bob), without_wifi_direct(bob):
        before = activation(bob)
        receiver = receive(bob)
        file = make_file(alice.home / "film", 60_000_000)
        sender = alice.start("nearsend", "--radio", "--json", "--direct-wifi", "always", *TO_BOB, file)
        for end, who in (sender, "h2"), (receiver, "this machine"):
            advice = rf"take about \d+ .*a cable would be faster.* {who} would have to leave .*-wifi always"
            end.line(advice, timeout=RAISING)
        for end in sender, receiver:
            end.stop()
        assert activation(bob) == before

        for ending in "finish", "kill":
            receiver, sender = receive(bob, "--direct-wifi", "always"), EndlessSender(alice)
            assert sender.moves_to("direct-wifi")["interface"] == "wlan0"
            assert "ssid nearby-" in radio_state(bob)
            if ending == "finish":
                sender.finish(bob)
                await_as_before(bob, "home")
            receiver.kill()
            await_as_before(bob, "home")
            await_as_before(alice)


@long
def test_a_terminal_is_asked_and_its_bar_shows_the_move(alice, bob, carol):
    with home_network(carol, alice), without_wifi_direct(alice):
        receiver, file = receive(bob), make_file(alice.home / "film", 60_000_000)
        terminal = Terminal(alice, "nearsend", "--radio", *TO_BOB, file, columns=120)
        try:
            wait_until(lambda: "Leave the Wi-Fi network home" in terminal.text, "the question", RAISING)
            terminal.shows("film to h2 over Bluetooth")
            terminal.type("y" + ENTER)
            receiver.event("route", via="direct-wifi", timeout=RAISING)
            terminal.shows("film to h2 over direct Wi-Fi")
        finally:
            terminal.close()
        await_as_before(alice, "home")


@long
def test_never_raises_nothing_and_says_so(alice, bob):
    receiver, sender = receive(bob, "--direct-wifi", "never"), EndlessSender(alice)
    sender.process.line("Bluetooth carries .*/s.*h2 does not use it", timeout=RAISING)
    receiver.line("this machine does not use it")
    sender.finish(bob)
    assert [route["via"] for route in receiver.events("route")] == ["bluetooth"]


@long
def test_the_doctor_names_what_stops_direct_wifi(carol):
    def finding(*prefix, **how):
        words = *prefix, "nearpeer", "doctor", "--radio", "--json", "--wait", "0.1"
        found = carol.run(*words, status=None, **how).event("finding", subject="wifi")
        return f"{found['verdict']}: {found['message']}: {found['advice']}"

    assert finding().startswith("ok: direct Wi-Fi can use wlan0")
    for change, undo, cure in [
        ("radio wifi off", "radio wifi on", "rfkill unblock wifi"),
        ("device set wlan0 managed no", "device set wlan0 managed yes", "managed yes"),
    ]:
        nmcli(carol, *change.split())
        try:
            assert cure in finding()
        finally:
            nmcli(carol, *undo.split())
    wait_until(lambda: finding().startswith("ok"), "the radio's return")
    stranger = "setpriv", "--reuid=desktop", "--regid=users", "--clear-groups", "env", f"HOME={carol.home}"
    assert "at the machine's own screen" in finding(*stranger, user="root")
    bus = carol.start("dbus-daemon", "--session", "--nofork", "--print-address")
    assert "systemctl start NetworkManager" in finding(
        env={"DBUS_SYSTEM_BUS_ADDRESS": bus.line("^unix:.*")[0]}
    )
