"""Nearby's window, as a user with a mouse finds it."""

import re
import sqlite3
from pathlib import Path

from lab import wait_until
from lab.desktop.accessibility import Box

APPLICATION = "app.nearby.Nearby"
# Clear of the banners in the middle of the screen, and tall enough that little has to be scrolled to.
NARROW = Box(910, 40, 360, 750)
WIDE = Box(750, 40, 520, 750)


class Window:
    def __init__(self, desktop, box=NARROW):
        """Waits for the window, and puts it in its place."""
        self.desktop = desktop
        self.application = desktop.application(APPLICATION)
        self.frame = self.application.find("frame", "Nearby")
        # Searching only the part that matters halves a test's time.
        self.header, self.pages, *_, self.footer = self.frame.children[0].children[0].children
        if box:
            desktop.place(self.frame, box)
            self.frame.until(lambda: self.frame.box.width == box.width, "the layout for its size")

    @classmethod
    def start(cls, desktop, *paths, box=NARROW):
        process = desktop.start("nearby", *paths)
        window = cls(desktop, box)
        window.process = process
        return window

    def turn_to(self, page):
        """Clicks the one of the two switchers that the window's width leaves."""
        tab = (self.footer if self.frame.box.width == NARROW.width else self.header).find("page tab", page)
        self.desktop.click(tab)
        self.frame.until(lambda: "selected" in tab.states, f"the page {page}")

    def button(self, name):
        return self.pages.find("push button", name, "sensitive")

    def click(self, name):
        self.desktop.click(self.button(name))

    def review(self):
        """Follows the bar that tells of a waiting offer."""
        self.desktop.click(self.frame.find("push button", "Review"))

    def row(self, title):
        return self.pages.find("list item", title)

    def shows(self, pattern):
        return self.pages.find("label", re.compile(pattern))

    def dialog(self, pattern):
        return self.application.find("dialog", re.compile(pattern))

    def answer(self, pattern, button):
        dialog = self.dialog(pattern)
        # It has its buttons twice: side by side, and stacked for when they do not fit.
        self.desktop.click(dialog.find("push button", re.compile(f"{button}$")))
        self.application.await_none("dialog", re.compile(pattern))

    def switch(self, name):
        return self.pages.find("check box", name, "sensitive")

    def start_receiving(self):
        self.turn_to("Receive")
        self.desktop.click(self.switch("Receive from nearby devices"))
        self.shows("On, now and at each login")
        self.shows("^Visible to everyone")

    def is_in_view(self, element):
        box, whole = element.box, self.frame.box
        return (
            box.width > 0
            and 0 <= box.x <= whole.width - box.width
            and 0 <= box.y <= whole.height - box.height
        )

    def scroll_to(self, element):
        """Turns the wheel until the element is clear of the bars."""

        def is_clear():
            box, height = element.box, self.frame.box.height
            if box.height > 0 and 60 <= box.y <= height - 60 - box.height:
                return True
            self.desktop.click(self.frame, button=4 if box.y < 60 else 5, times=2)

        self.frame.until(is_clear, "an element to come into view")

    def tab_to(self, element):
        def has_focus():
            focused = self.pages.find(state="focused")
            if focused == element:
                return True
            self.desktop.press("Tab")
            self.frame.until(lambda: "focused" not in focused.states, "the focus to move")

        self.frame.until(has_focus, "the focus")

    def close(self):
        self.desktop.click(self.frame.find("push button", "Close"))


def receiver(desktop, **fields):
    """Waits until `nearpeer status` lists the background receiver, with these fields."""

    def look():
        found = desktop.run("nearpeer", "status", "--json", status=None).events("receiver")
        return next((each for each in found if each["port"] and fields.items() <= each.items()), None)

    return wait_until(look, f"a receiver with {fields}", pause=0.1)


def write(desktop, files):
    """Makes files of the user's own below her home folder."""
    for name, text in files.items():
        script = 'mkdir -p "$(dirname "$1")" && printf %s "$2" >"$1"'
        desktop.run("sh", "-c", script, "sh", desktop.home / name, text)
    return [desktop.home / name for name in files]


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def fill_history(desktop, count):
    """Adds sends of `file 1` and so on. A real one to bob, who must be receiving, makes the database."""
    desktop.run("sh", "-c", "nearsend --to bob --timeout 0.1 --text hello; true")
    with sqlite3.connect(desktop.home / ".local/state/nearby/history.sqlite") as history:
        history.execute(f"""
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
            INSERT INTO transfers
            (milliseconds, direction, outcome, accepted, protocol, peer_name, bytes, other_paths, paths)
            SELECT 1700000000000 + i, 'out', 'done', 1, 'nearby', 'bob', i, 0,
            CAST('file ' || i AS BLOB) FROM n""")
    history.close()
