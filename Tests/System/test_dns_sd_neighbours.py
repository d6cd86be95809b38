"""Receivers as other implementations of DNS-SD see them, and the reverse."""

from lab import wait_until
from support import require, start_receiver
from support.discovery import GOODBYE, each_back_end, host_with, listed, start_zeroconf


@each_back_end
def test_avahi_browse_resolves_a_receiver_and_sees_it_leave(lab, back_end):
    require("avahi-browse")
    alice, bob = host_with(lab, "alice", "avahi"), host_with(lab, "bob", back_end)
    receiver = start_receiver(bob)
    ready = receiver.events("ready")[0]
    browser = alice.start("avahi-browse", "--resolve", "--parsable", "_nearsend._tcp")
    resolved = browser.line(rf"^=;eth0;IPv4;bob\\032.*;{ready['port']};(.*)")
    assert f'"nb.id={ready["id"]}"' in resolved[1]
    assert '"nb.name=bob"' in resolved[1]
    assert "_nearsend._tcp" in alice.shell("avahi-browse --all --terminate --parsable")
    receiver.stop()
    browser.line("^-;eth0;IPv4;bob", timeout=GOODBYE)


@each_back_end
def test_python_zeroconf_resolves_a_receiver_and_sees_it_leave(lab, alice, back_end):
    bob = host_with(lab, "bob", back_end)
    receiver = start_receiver(bob)
    ready = receiver.events("ready")[0]
    browser = start_zeroconf(alice, "browse")
    added = browser.event("added", port=ready["port"])
    assert bob.address in added["addresses"]
    assert (added["text"]["nb.name"], added["text"]["nb.id"]) == ("bob", ready["id"])
    receiver.stop()
    browser.event("removed", name=added["name"], timeout=GOODBYE)


@each_back_end
def test_a_record_from_another_implementation_is_listed(lab, bob, back_end):
    alice = host_with(lab, "alice", back_end)
    start_zeroconf(bob, "announce", 4000, f"nb.id={'ab' * 32}", "nb.run=1", "nb.name=Other")
    peers = wait_until(lambda: listed(alice), "a listed receiver")
    assert [(peer["name"], peer["id"], peer["addresses"]) for peer in peers] == [
        ("Other", "ab" * 32, [f"{bob.address}:4000"])
    ]


@each_back_end
def test_a_foreign_service_is_announced_and_found_under_its_own_type_name_and_record(lab, back_end):
    require("avahi-browse", "avahi-publish")
    alice, bob = host_with(lab, "alice", "avahi"), host_with(lab, "bob", back_end)
    probe = bob.start("discovery-probe", "--foreign", "FC9F5ED42C8A", "I1BFRVL8n14AAA", "n=BgAB", "f=5180")
    browser = alice.start("avahi-browse", "--resolve", "--parsable", "_FC9F5ED42C8A._tcp")
    resolved = browser.line(r"^=;eth0;IPv4;I1BFRVL8n14AAA;_FC9F5ED42C8A._tcp;.*;9;(.*)")
    assert sorted(resolved[1].split()) == ['"f=5180"', '"n=BgAB"']

    alice.start("avahi-publish", "-s", "I1BIT078n14AAA", "_FC9F5ED42C8A._tcp", 4000, "N=phone")
    found = probe.event("found", name="I1BIT078n14AAA", where=lambda event: alice.address in event["hosts"])
    assert found["info"] == {"n": "phone"}
