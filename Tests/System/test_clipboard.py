"""nearsend --clipboard and nearrecv --copy, with real display servers."""

import pytest
from lab import wait_until
from support import require, start_receiver
from support.commands import device_id, only_line, read_tree, settings, trust, write_tree
from support.desktop import Desktop


def display_on(host):
    desktop = Desktop(host)
    desktop.start_display()
    return desktop


def send_clipboard(desktop, status=0):
    return desktop.host.run("nearsend", "--to", "bob", "--clipboard", env=desktop.env, status=status)


@pytest.mark.parametrize("text", ["-", "é\r\n\t$(a) \\ \n"])
def test_text_goes_as_a_message(alice, bob, text):
    desktop, receiver = display_on(alice), start_receiver(bob, "--yes")
    desktop.copy(text.encode())
    send_clipboard(desktop)
    assert receiver.event("text")["text"] == text


@pytest.mark.parametrize(
    ("kind", "contents", "ending"),
    [("image/png", b"\x89PNG\0" * 300_000, ".png"), ("UTF8_STRING", b"long " * 30_000, ".txt")],
    ids=["image", "long text"],
)
def test_what_is_no_message_goes_as_a_file(alice, bob, kind, contents, ending):
    desktop = display_on(alice)
    start_receiver(bob, "--yes")
    desktop.copy(contents, kind)
    send_clipboard(desktop)
    [file] = (bob.home / "in").iterdir()
    assert (file.suffix, file.read_bytes()) == (ending, contents)


def test_copied_files_go_as_files_and_need_no_libcurl(alice, bob):
    files = {"é 100%.txt": "1", "d/e": "2"}
    write_tree(alice.home, files)
    desktop = display_on(alice)
    start_receiver(bob, "--yes")
    addresses = "".join(f"{(alice.home / name).as_uri()}\r\n" for name in ("é 100%.txt", "d"))
    alice.shell("mount --bind /dev/null $(ldconfig -p | awk '/libcurl.so.4 /{ print $NF; exit }')")
    desktop.copy(f"# copied\r\n{addresses}".encode(), "text/uri-list")
    send_clipboard(desktop)
    assert read_tree(bob.home / "in") == files


def test_what_is_missing_is_named(alice):
    desktop = Desktop(alice)
    assert "DISPLAY" in only_line(send_clipboard(desktop, status=1))
    desktop.start_display()
    assert "copy something first" in only_line(send_clipboard(desktop, status=1))
    desktop.env["PATH"] = "/run/programs"
    bare = alice.run(
        "env", *(f"{k}={v}" for k, v in desktop.env.items()), "nearsend", "--clipboard", status=1
    )
    assert "xclip" in only_line(bare)


def test_the_clipboard_is_never_a_default_and_takes_no_paths(alice):
    assert "not both" in only_line(alice.run("nearsend", "--clipboard", "f", status=2))
    (settings(alice) / "config").write_text("clipboard = yes\n")
    assert "only on the command line" in only_line(alice.run("nearsend", "--text", "1", status=2))


def test_only_a_trusted_senders_message_is_copied(lab, alice, bob):
    desktop = display_on(bob)
    trust(bob, alice)
    receiver = start_receiver(bob, "--yes", "--copy", env=desktop.env)
    text = "-n é $(a)\n" * 10_000
    alice.run("nearsend", "--to", "bob", "--text", text)
    wait_until(lambda: desktop.paste() == text, "the message on the clipboard")
    lab.host("carol").run("nearsend", "--to", "bob", "--text", "from a stranger")
    receiver.signal(15)
    receiver.wait()
    assert desktop.paste() == text


def test_the_clipboard_goes_both_ways_under_wayland(alice, bob):
    require("sway", "wl-copy")
    home = write_tree(alice.home_of("nobody"), {"sway.conf": "xwayland disable\n"})
    env = {"XDG_RUNTIME_DIR": str(home), "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
    alice.start("sway", "--config", "sway.conf", user="nobody", env=env)
    wait_until((home / "wayland-1").exists, "the compositor")
    session = {"user": "nobody", "env": env | {"WAYLAND_DISPLAY": "wayland-1"}}

    receiver = start_receiver(bob, "--yes")
    alice.run("nearpeer", "trust", device_id(bob), **session)
    start_receiver(alice, "--copy", **session)
    bob.run("nearsend", "--to", "alice", "--text", "é\n")
    wait_until(lambda: alice.run("wl-paste", "-n", status=None, **session).stdout == "é\n", "the message")
    alice.run("nearsend", "--to", "bob", "--clipboard", **session)
    assert receiver.event("text")["text"] == "é\n"


def test_gnome_gets_its_copy_through_x_where_wayland_would_want_the_focus(alice, bob):
    desktop = display_on(bob)
    trust(bob, alice)
    session = {"XDG_CURRENT_DESKTOP": "ubuntu:GNOME", "WAYLAND_DISPLAY": "wayland-0"}
    start_receiver(bob, "--copy", env=desktop.env | session)
    alice.run("nearsend", "--to", "bob", "--text", "hello")
    wait_until(lambda: desktop.paste() == "hello", "the message on the clipboard")
