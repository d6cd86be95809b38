"""Adds "Send with Nearby" to the menu of files and folders in GNOME's Files. python3-nautilus loads it."""

import os

from gi.repository import Gio, GObject, Nautilus  # type: ignore[import-not-found]

WINDOW: str = "/usr/share/applications/app.nearby.Nearby.desktop"
TERMINAL: str = "/usr/share/applications/nearby.desktop"


class SendWithNearby(GObject.GObject, Nautilus.MenuProvider):  # type: ignore[misc]
    def get_file_items(self, files: list[Nautilus.FileInfo]) -> list[Nautilus.MenuItem]:
        locations = [file.get_location() for file in files]
        # What lies in the trash, for one, has no path.
        if not locations or not all(location.get_path() for location in locations):
            return []
        entry = Gio.DesktopAppInfo.new_from_filename(WINDOW if os.path.exists(WINDOW) else TERMINAL)
        item = Nautilus.MenuItem(name="Nearby::send", label="Send with Nearby")
        item.connect("activate", lambda _: entry.launch(locations, None))
        return [item]
