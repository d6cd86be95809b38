"""A user of the lab who is logged in to a real GNOME Shell, on a screen of 1280 by 800 that nobody sees.

    with Gnome(lab.host("anna")) as desktop:
        desktop.search("Files")
        files = desktop.application("org.gnome.Nautilus")
        desktop.click(files.find("label", "Home"))
        desktop.screenshot(Path("files.png"))

It needs root, and the group `desktop` of Tools/debian-packages.txt.
"""

from .accessibility import Element
from .gnome import Gnome

__all__ = ["Element", "Gnome"]
