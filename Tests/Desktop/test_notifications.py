"""The background receiver's notifications, as GNOME Shell shows them."""

import pytest
from lab import wait_until
from support import make_file
from support.commands import MIB, device_id, write_tree
from support.control import listed


@pytest.fixture
def receiver(desktop):
    """One that finds no launcher of the window, so that notifications are the only way to answer."""
    nowhere = ["XDG_DATA_HOME=/nonexistent", "XDG_DATA_DIRS=/nonexistent"]
    receiver = desktop.start("env", *nowhere, "nearrecv", "--json", "--ask", "in")
    receiver.event("ready")
    return receiver


def offer(sender, desktop, name, *options):
    if not (sender.home / name).exists():
        write_tree(sender.home, {name: "contents"})
    return sender.start("nearsend", "--json", "--to", desktop.host.address, *options, name)


def recall(desktop, words):
    """Brings a notification's buttons back from the list."""
    desktop.open_list()
    desktop.click(desktop.listed(words))
    desktop.close_list()
    return desktop.banner(words)


def test_the_units_offer_is_accepted_on_its_banner(desktop, bob, screenshot):
    desktop.run("systemctl", "--user", "start", "nearrecv")
    how = {"user": desktop.login.user, "env": desktop.login.env}
    wait_until(lambda: [r for r in listed(desktop.host, "receiver", **how) if r["port"]], "the unit")
    desktop.rest()
    sending = offer(bob, desktop, "plan.txt")
    banner = desktop.banner("bob offers plan.txt")
    desktop.point_at(banner)
    banner.find("push button", "Accept", "showing")
    screenshot("offer")
    desktop.answer(banner, "Accept")
    assert sending.wait() == 0
    assert [file.read_text() for file in desktop.home.rglob("plan.txt")] == ["contents"]


def test_a_stray_enter_declines(desktop, receiver, bob):
    desktop.rest()
    sending = offer(bob, desktop, "a <b> & c.txt")
    banner = desktop.banner("bob offers a <b> & c.txt")
    desktop.point_at(banner)
    banner.find("push button", "Decline", "focused")
    desktop.press("Return")
    assert sending.wait() == 4


def test_a_missed_offer_outlasts_arrivals_and_clearing_the_list(
    desktop, receiver, bob, neighbour, screenshot
):
    friend = neighbour("friend")
    desktop.run("nearpeer", "trust", device_id(friend))
    desktop.rest()
    sending = offer(bob, desktop, "plan.txt")
    desktop.banner("plan.txt")
    desktop.miss_banners()
    desktop.open_list()
    for number in range(4):
        assert offer(friend, desktop, f"{number}.txt").wait() == 0
        desktop.listed(f"Received {number}.txt from friend")
    first = desktop.listed("bob offers plan.txt")
    screenshot("list")
    desktop.click(desktop.shell.find("push button", "Clear", "showing"))
    shell = desktop.shell
    shell.until(lambda: len(left := shell.all("notification")) == 1 and left != [first], "the offer's return")
    desktop.close_list()
    desktop.answer(recall(desktop, "bob offers plan.txt"), "Accept")
    assert sending.wait() == 0


def test_a_stranger_does_not_disturb_but_can_be_answered(desktop, receiver, bob, screenshot):
    desktop.set_do_not_disturb(True)
    desktop.open_list()
    desktop.shell.find("check box", state="checked")
    desktop.close_list()
    desktop.rest()
    sending = offer(bob, desktop, "plan.txt")
    receiver.event("offer")
    # A banner would outlast this second.
    desktop.point_at((10, 700))
    desktop.rest()
    assert desktop.banners() == []
    banner = recall(desktop, "bob offers plan.txt")
    screenshot("recalled")
    desktop.answer(banner, "Accept")
    assert sending.wait() == 0


def test_a_long_transfer_holds_back_no_offer_and_can_be_cancelled(desktop, receiver, bob, neighbour):
    friend = neighbour("friend")
    desktop.run("nearpeer", "trust", device_id(friend))
    make_file(friend.home / "film", 8 * MIB)
    long = offer(friend, desktop, "film", "--limit", "20k")
    desktop.open_list()
    desktop.listed("Receiving film from friend")
    desktop.close_list()
    desktop.rest()
    sending = offer(bob, desktop, "plan.txt")
    desktop.answer(desktop.banner("bob offers plan.txt"), "Decline")
    assert sending.wait() == 4
    desktop.answer(recall(desktop, "Receiving film"), "Cancel")
    assert long.event("error")["code"] == "cancelled_by_peer"


def test_a_watch_that_is_behind_says_so_until_it_is_not(desktop, bob, screenshot):
    desktop.run("sh", "-ec", "mkdir photos; echo 1 >photos/a; echo 2 >photos/b; chmod 0 photos/b")
    bob.run("nearpeer", "trust", desktop.run("nearpeer", "id").stdout.strip())
    bob.start("nearrecv", "--json", "--allow-mirror", "in").event("ready")
    desktop.rest()
    desktop.start("nearsend", "--to", bob.address, "--mirror", "--watch", "--warn-after", "0.1s", "photos")
    banner = desktop.banner("photos on bob is behind")
    desktop.point_at(banner)
    screenshot("behind")
    desktop.run("chmod", "644", "photos/b")
    desktop.shell.await_none("notification")
