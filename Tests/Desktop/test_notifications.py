"""The background receiver's notifications, as GNOME Shell shows them."""

from lab import wait_until
from support.commands import write_tree


def start_unit(desktop):
    desktop.run("systemctl", "--user", "start", "nearrecv")
    wait_until(
        lambda: desktop.run("nearpeer", "status", "--json", status=None).events("receiver"), "nearrecv"
    )


def offer(sender, desktop, name):
    write_tree(sender.home, {name: "contents"})
    return sender.start("nearsend", "--json", "--to", desktop.host.address, name)


def test_an_offer_is_accepted_on_its_banner(desktop, bob, screenshot):
    start_unit(desktop)
    desktop.rest()
    sending = offer(bob, desktop, "plan.txt")
    banner = desktop.banner("plan.txt")
    screenshot("offer-banner")
    desktop.answer(banner, "Accept")
    assert sending.wait() == 0
    assert [file.read_text() for file in desktop.home.rglob("plan.txt")] == ["contents"]
