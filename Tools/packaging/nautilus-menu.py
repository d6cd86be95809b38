"""Adds "Send with Nearby" to the menu of files and folders in GNOME's Files. python3-nautilus loads it."""

from gi.repository import Gio, GObject, Nautilus  # type: ignore[import-not-found]


class SendWithNearby(GObject.GObject, Nautilus.MenuProvider):  # type: ignore[misc]
    def get_file_items(self, files: list[Nautilus.FileInfo]) -> list[Nautilus.MenuItem]:
        locations = [file.get_location() for file in files]
        # What lies in the trash, for one, has no path.
        if not locations or not all(location.get_path() for location in locations):
            return []
        entry = Gio.DesktopAppInfo.new_from_filename("/usr/share/applications/nearby.desktop")
        item = Nautilus.MenuItem(name="Nearby::send", label=entry.get_name())
        item.connect("activate", lambda _: entry.launch(locations, None))
        return [item]
