"""An address, or a host's name, is held to the key that last answered there."""

import shlex
import shutil

import pytest
from support import REPOSITORY, make_file, start_receiver
from support.commands import device_id, only_line, settings
from support.localsend import start_app
from support.sharing import start_share
from support.terminal import ENTER


@pytest.fixture
def note(alice):
    return make_file(alice.home / "secret-plans", 10)


def other_key(host):
    """The environment of a second device on that host."""
    return {"XDG_CONFIG_HOME": str(host.home / "other-settings")}


def name_host(host, name, address):
    """Makes `name` mean `address` on that host alone."""
    file = host.home / "hosts"
    is_mounted = file.exists()
    file.write_text(f"{address} {name}\n")
    if not is_mounted:
        host.run("mount", "--bind", file, "/etc/hosts")


def known(host):
    return [peer["name"] for peer in host.run("nearpeer", "known", "--json").events()]


def follow_advice(host, refusal):
    host.run("sh", "-ec", only_line(refusal).split("run: ")[1])


@pytest.mark.parametrize("form", ["{ip}", "{ip}:7001", "[{ip6}%eth0]:7001", "nas.lan", "nas.lan:7001"])
def test_another_key_at_an_address_hears_nothing_until_the_address_is_forgotten(alice, bob, note, form):
    name_host(alice, "nas.lan", bob.address)
    address = form.format(ip=bob.address, ip6=bob.cable.link_local)
    options = ["--yes", "--port", 7001 if form.endswith("7001") else 24816]
    receiver = start_receiver(bob, *options)
    alice.run("nearsend", "--to", address, note)
    alice.run("nearpeer", "trust", device_id(bob))
    receiver.stop()

    stranger = start_receiver(bob, *options, "--name", "carol", env=other_key(bob))
    for words in [note], ["--text", "psst"], ["--watch", "--update", note], ["--yes", note]:
        refusal = alice.run("nearsend", "--to", address, *words, status=7)
        assert "nearpeer forget" in only_line(refusal)
    alice.run("nearpeer", "ping", "-c1", address, status=7)
    assert stranger.events("offer") == []

    alice.run("nearpeer", "forget", address)
    assert alice.run("nearpeer", "known", "--json").event("peer")["trusted"]
    alice.run("nearsend", "--to", address, note)
    assert known(alice) == ["bob", "carol"]


def test_a_remembered_name_under_another_key_is_refused_at_any_address(lab, alice, bob, note):
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", note)
    carol = lab.host("carol")
    namesake = start_receiver(carol, "--yes", "--name", "BOB")
    refusal = alice.run("nearsend", "--to", carol.address, note, status=7)
    assert namesake.events("offer") == []
    follow_advice(alice, refusal)
    alice.run("nearsend", "--to", carol.address, note)


@pytest.mark.parametrize("length", [8, 64])
def test_an_id_chooses_its_key_whatever_name_that_bears(lab, alice, bob, note, length):
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", note)
    carol = lab.host("carol")
    start_receiver(carol, "--yes", "--name", "bob")
    alice.run("nearsend", "--to", device_id(carol)[:length], note)
    assert (carol.home / "in" / note.name).exists()


def test_an_address_stays_held_when_its_device_has_been_met_elsewhere(lab, alice, bob, note):
    carol, old = lab.host("carol"), bob.address
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", note)
    bob.cable.set_address(old.rsplit(".", 1)[0] + ".99")
    carol.cable.set_address(old)
    alice.shell("ip neighbour flush all")
    alice.run("nearsend", "--to", bob.address, note)
    start_receiver(carol, "--yes")
    for spelling in old, f"{old}:24816", f"[::ffff:{old}]":
        alice.run("nearsend", "--to", spelling, note, status=7)
    # Her name proves her key, and the address is hers from then on.
    alice.run("nearsend", "--to", "carol", note)
    alice.run("nearsend", "--to", old, note)


def test_a_host_name_is_held_to_its_key_wherever_it_leads(lab, alice, bob, note):
    carol = lab.host("carol")
    real, other = (
        start_receiver(bob, "--yes"),
        start_receiver(carol, "--yes", "--name", "nas.lan", "--hidden"),
    )
    name_host(alice, "nas.lan", bob.address)
    alice.run("nearsend", "--to", "nas.lan", note)
    other.stop()
    other = start_receiver(carol, "--yes", "--name", "nas.lan")
    alice.run("nearsend", "--to", "nas.lan", "--text", "for the host")
    real.event("text", text="for the host")
    name_host(alice, "nas.lan", carol.address)
    alice.run("nearsend", "--to", "NAS.lan:24816", note, status=7)
    assert other.events("offer") == []


def test_another_port_is_another_address(alice, bob, note):
    start_receiver(bob, "--yes")
    start_receiver(bob, "--yes", "--name", "guest", "--port", 7001, env=other_key(bob))
    for address in [bob.address, f"{bob.address}:7001"] * 2:
        alice.run("nearsend", "--to", address, note)


@pytest.mark.parametrize("first", ["nearsend", "nearget"])
def test_a_share_is_held_to_the_key_of_its_address(alice, bob, note, first):
    make_file(bob.home / "film", 10)
    program = start_receiver(bob, "--yes") if first == "nearsend" else start_share(bob, "--yes", "film")
    alice.run(first, *(["--to", bob.address, note] if first == "nearsend" else ["--from", bob.address]))
    program.stop()
    sharer = bob.start(
        "nearsend", "--share", "--json", "--yes", "--name", "carol", "film", env=other_key(bob)
    )
    sharer.event("ready")
    for words in ["--list"], ["--dir", "in", "film"]:
        refusal = alice.run("nearget", "--from", bob.address, *words, status=7)
    assert sharer.events("request") == []
    follow_advice(alice, refusal)
    alice.run("nearget", "--from", bob.address, "--dir", "in", "film")


@pytest.mark.parametrize("disguise", [("--keys", "other"), ("--protocol", "http")])
def test_a_localsend_address_is_held_to_its_certificate(alice, bob, note, disguise):
    send = ("nearsend", "--protocol", "localsend", "--to", bob.address, note)
    app = start_app(bob)
    alice.run(*send)
    app.stop()
    impostor = start_app(bob, *disguise)
    alice.run(*send, status=7)
    assert not impostor.events("offer")


@pytest.mark.parametrize(("answer", "status"), [("yes", 0), ("no", 7)])
def test_a_terminal_asks_before_any_name_is_sent(terminal, alice, bob, note, answer, status):
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", bob.address, note)
    receiver.wait()
    bob.run("nearpeer", "id", "--renew")
    receiver = start_receiver(bob, "--yes")
    screen = terminal(alice, "nearsend", "--to", bob.address, note, columns=120)
    screen.shows(rf"{device_id(bob)}[\s\S]*all the same\?")
    assert receiver.events("offer") == []
    screen.type(answer + ENTER)
    assert screen.wait() == status
    alice.run("nearsend", "--to", bob.address, note, status=status)
    assert bool(receiver.events("offer")) == (status == 0)


def test_a_pairing_warns_of_another_key_at_the_address(terminal, alice, bob, note):
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", bob.address, note)
    receiver.wait()
    start_receiver(bob, "--ask", "--name", "carol", env=other_key(bob))
    screen = terminal(alice, "nearpeer", "pair", bob.address, columns=120)
    screen.shows(r"not the device that last answered at that address[\s\S]*same code")


def test_a_group_tells_a_namesake_nothing(lab, alice, bob, note):
    receiver = start_receiver(bob, "--yes", "--once")
    alice.run("nearsend", "--to", "bob", note)
    receiver.wait()
    namesake = start_receiver(lab.host("carol"), "--yes", "--name", "bob")
    alice.run("nearsend", "--to", "b*", "--yes", "--protocol", "nearby", note, status=7)
    assert namesake.events("offer") == []


@pytest.mark.parametrize("fixture", ["settings-1", "places-1"])
def test_stored_addresses_hold(alice, bob, note, fixture):
    shutil.copy(REPOSITORY / "fixtures/compatibility" / fixture / "nearby/known-devices", settings(alice))
    alice.shell("ip address add 10.0.0.1/24 dev eth0")
    bob.shell("ip address add 10.0.0.7/24 dev eth0")
    start_receiver(bob, "--yes")
    refusal = alice.run("nearsend", "--to", "10.0.0.7", note, status=7)
    assert shlex.split(only_line(refusal))[-1] == "10.0.0.7:24816"
