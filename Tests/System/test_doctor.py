"""`nearpeer doctor` on networks with known faults."""

from support import require, start_receiver


def examine(host, *options, status=0):
    """The findings, as (subject, verdict) mapped to their text."""
    checks = host.run("nearpeer", "doctor", "--json", *options, status=status).events("finding")
    return {(each["subject"], each["verdict"]): f"{each['message']} {each['advice']}" for each in checks}


def test_a_healthy_network(alice, bob):
    start_receiver(bob)
    findings = examine(alice, "--wait", "3")
    subjects = ["interfaces", "multicast", "avahi", "port", "peers", "quickshare"]
    assert set(findings) == {(each, "ok") for each in subjects}
    assert "Pixel" in findings["quickshare", "ok"] and "nearrecv --web" in findings["quickshare", "ok"]
    assert f"answers at {bob.address}:24816" in findings["peers", "ok"]
    assert not (alice.home / ".config").exists()


def test_a_pulled_cable(alice):
    alice.cable.pull()
    report = alice.run("nearpeer", "doctor", "--wait", "0.2", status=1).stdout
    assert "problem  no interface leads to other machines" in report
    assert "warning  eth0 has no link" in report


def test_a_firewall_here_that_blocks_multicast(alice):
    alice.firewall("udp dport 5353 drop")
    assert "Allow UDP port 5353" in examine(alice, "--wait", "0.5", status=1)["multicast", "problem"]


def test_a_firewall_there_that_blocks_the_port(alice, bob):
    bob.firewall("tcp dport 24816 drop")
    start_receiver(bob)
    problem = examine(alice, status=1)["peers", "problem"]
    assert "is seen, but cannot be reached" in problem
    assert "Allow TCP port 24816" in problem


def test_a_network_that_blocks_multicast_to_a_known_peer(alice, bob):
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    bob.firewall("udp sport 5353 drop", hook="output")
    findings = examine(alice, "--wait", "0.5")
    assert "no other machine was heard" in findings["multicast", "warning"]
    assert "is not seen, but answers at its last address" in findings["peers", "warning"]


def test_who_holds_the_configured_port(bob):
    config = bob.home / ".config/nearby/config"
    config.parent.mkdir(parents=True)
    config.write_text("[nearrecv]\nport = 4000\n")
    receiver = start_receiver(bob)
    assert "port 4000 is served by bob" in examine(bob)["port", "ok"]
    receiver.stop()
    start_receiver(bob, "--hidden")
    assert "port 4000 is held" in examine(bob, "--wait", "0.2")["port", "warning"]


def test_avahi_is_really_asked_to_publish(alice):
    require("avahi-daemon", "dbus-daemon")
    alice.start_avahi()
    assert "runs and publishes" in examine(alice, "--wait", "0.2")["avahi", "ok"]
    alice.avahi.stop()
    alice.start_avahi("[publish]\ndisable-publishing=yes")
    assert "Not permitted" in examine(alice, "--wait", "0.2")["avahi", "ok"]
    alice.env["NEARBY_DISCOVERY"] = "avahi"
    assert "Unset NEARBY_DISCOVERY" in examine(alice, "--wait", "0.2", status=1)["avahi", "problem"]
