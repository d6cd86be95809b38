"""Prints the window's figures for docs/window.md. On an idle machine:

make desktop-test ARGS='-s -o python_files=check_window_speed.py'
"""

import sys
import threading
import time
from statistics import median

import pytest
from lab.desktop.accessibility import Box
from support import start_receiver
from support.commands import MIB
from support.discovery import start_zeroconf
from window import WIDE, Window, fill_history, processor_seconds

# Files would need minutes to select that many.
DRAG_SOURCE = """
import gi, sys
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, GLib, Gtk
GLib.set_prgname("source")
addresses = "".join(f"file://{sys.argv[1]}/{n}\\r\\n" for n in range(100_000)).encode()
window = Gtk.Window(child=Gtk.Label(label="Drag"))
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(addresses))
window.get_child().add_controller(Gtk.DragSource(content=content))
window.set_titlebar(Gtk.HeaderBar())
window.present()
GLib.MainLoop().run()
"""


class Stalls(threading.Thread):
    """The longest that the window's main loop takes to answer, meanwhile."""

    def __init__(self, window):
        super().__init__()
        self.frame, self.longest, self.ended = window.frame, 0, threading.Event()

    def run(self):
        while not self.ended.wait(0.02):
            start = time.monotonic()
            assert self.frame.name
            self.longest = max(self.longest, time.monotonic() - start)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self.join()


def test_starting_and_idling(desktop, bob):
    start_receiver(bob)
    desktop.run("systemctl", "--user", "start", "nearrecv")
    times = []
    for run in range(7):
        windows = desktop.start("xprop", "-root", "-spy", "_NET_CLIENT_LIST")
        windows.line("_NET_CLIENT_LIST")
        start = time.monotonic()
        process = desktop.start("nearby")
        windows.line("# 0x")
        times.append(time.monotonic() - start)
        window = Window(desktop)
        if run == 6:
            window.row("bob")
            time.sleep(5)
            before = processor_seconds(process.pid)
            time.sleep(20)
            print(f"\nIdle: {processor_seconds(process.pid) - before:.2f} s of processor time in 20 s")
        window.close()
        process.wait()
    print(f"Start: {median(times):.2f} s, at most {max(times):.2f} s")


@pytest.mark.parametrize("rate, size, rounds", [(None, 1024, 15), ("1gbit", 256, 5)])
def test_sending_beside_nearsend(desktop, bob, rate, size, rounds):
    inbox = bob.mount(bob.home / "in", f"{2 * size}M")
    if rate:
        bob.cable.limit_both_ways(rate)
    receiving = start_receiver(bob, "--yes")
    desktop.run("sh", "-c", f"head -c {size * MIB} /dev/urandom >film")
    window = Window.start(desktop, desktop.home / "film")
    for run in range(2 * rounds):
        window.click("Send to bob") if run % 2 else desktop.run("nearsend", "--quiet", "--to", "bob", "film")
        # Looking at the window meanwhile would take processor time from the transfer.
        while len(receiving.events("done")) <= run:
            time.sleep(0.25)
        (inbox / "film").unlink()
    seconds = [done["seconds"] for done in receiving.events("done")]
    plain, clicked = median(seconds[::2]), median(seconds[1::2])
    print(f"\n{size} MiB at {rate or 'no limit'}: nearsend {plain:.2f} s, the window {clicked:.2f} s")


def test_great_numbers(desktop, bob, neighbour):
    receiving = start_receiver(bob, "--yes", "--no-sync")
    fill_history(desktop, 100_000)
    desktop.run("sh", "-c", "mkdir many && cd many && seq 0 99999 | xargs touch")
    window = Window.start(desktop, box=WIDE)
    with Stalls(window) as stalls:
        window.turn_to("Look Back")
        window.row("file 100000")
    print(f"\nLongest stall with 100,000 entries: {stalls.longest:.2f} s")

    window.turn_to("Send")
    desktop.start(sys.executable, "-c", DRAG_SOURCE, desktop.home / "many")
    source = desktop.application("source").find("label", "Drag")
    desktop.place(source.window, Box(100, 100, 300, 300))
    with Stalls(window) as stalls:
        desktop.drag(source, window.row("bob"))
        receiving.event("done", files=100_000, timeout=200)
    print(f"Longest stall in dropping and sending 100,000 files: {stalls.longest:.2f} s")

    start_zeroconf(neighbour("crowd"), "crowd", 200)
    window.close()
    window.process.wait()
    window = Window.start(desktop, box=None)
    with Stalls(window) as stalls:
        devices = window.pages.find("list", "Devices Nearby")
        devices.until(lambda: len(devices.children) == 201, "200 more devices")
        desktop.place(window.frame, WIDE)
        desktop.click(window.frame, button=5, times=30)
    print(f"Longest stall with 200 devices: {stalls.longest:.2f} s")
