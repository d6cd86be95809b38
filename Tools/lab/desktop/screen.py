"""An X11 screen that nobody sees, with its pointer and keyboard."""

import re
from pathlib import Path

from ..host import Host
from ..process import Argument, wait_until
from .accessibility import Box, Element, unless_gone

Point = tuple[int, int]
WIDTH: int = 1280
HEIGHT: int = 800


class Screen:
    """Its input is real: programs cannot tell it from a person's."""

    def __init__(self, host: Host) -> None:
        self.host: Host = host
        # It has only an abstract socket, which belongs to the host's network namespace.
        server = host.start(
            "Xvfb", "-displayfd", 1, "-nolisten", "unix", "-noreset", "-screen", 0, f"{WIDTH}x{HEIGHT}x24"
        )
        self.display: str = ":" + server.line(r"^(\d+)$").group(1)

    def point_at(self, target: Element | Point) -> None:
        self._tool("xdotool", "mousemove", *self._point(target))

    def click(self, target: Element | Point, button: int = 1, times: int = 1) -> None:
        """Clicks in the middle of an element, once that has a size and has stopped moving."""
        self._tool("xdotool", "mousemove", *self._point(target), "click", "--repeat", times, button)

    def press(self, *keys: str) -> None:
        """Presses keys in turn, such as `Return` or `ctrl+a`."""
        self._tool("xdotool", "key", *keys)

    def type(self, text: str) -> None:
        self._tool("xdotool", "type", "--", text)

    def drag(self, source: Element | Point, target: Element | Point) -> None:
        """Drags in steps, as toolkits take a single jump for no drag at all."""
        (x, y), (to_x, to_y) = self._point(source), self._point(target)
        words: list[Argument] = ["mousemove", x, y, "sleep", "0.2", "mousedown", 1, "sleep", "0.2"]
        for step in range(1, 11):
            words += ["mousemove", x + (to_x - x) * step // 10, y + (to_y - y) * step // 10, "sleep", "0.1"]
        # The target answers each movement, and a drop counts only after one of its answers.
        for offset in (1, 2, 1, 0):
            words += ["mousemove", to_x + offset, to_y, "sleep", "0.25"]
        self._tool("xdotool", *words, "mouseup", 1)

    def place(self, window: Element, box: Box) -> None:
        """Moves and sizes a window, not counting its shadow, and raises it."""
        number, _, (left, right, top, bottom) = self._frame(window)
        size = (box.width + left + right, box.height + top + bottom)
        self._tool("xdotool", "windowsize", number, *size, "windowmove", number, box.x - left, box.y - top)
        self._tool("xdotool", "windowactivate", "--sync", number)
        wait_until(lambda: self._frame(window)[1] == box, f"the window to be at {box}", pause=0.1)

    def box_of(self, element: Element) -> Box:
        """An element's place on the screen. GTK does not tell that of what is in a popover: use `act`."""
        window, box = element.window, element.box
        if window.parent.name == "gnome-shell":
            return box
        origin = self._frame(window)[1]
        return box._replace(x=box.x + origin.x, y=box.y + origin.y)

    def screenshot(self, file: Path, of: Element | None = None) -> None:
        """Saves the screen, or one element of it, as a PNG."""
        box = self.box_of(of) if of else Box(0, 0, WIDTH, HEIGHT)
        file.parent.mkdir(parents=True, exist_ok=True)
        crop = f"{box.width}x{box.height}+{box.x}+{box.y}"
        self._tool("import", "-silent", "-window", "root", "-crop", crop, "+repage", file.resolve())

    def _point(self, target: Element | Point) -> Point:
        if not isinstance(target, Element):
            return target
        seen: list[Box] = []

        def settled() -> Point | None:
            seen.append(self.box_of(target))
            return seen[-1].centre if seen[-1].width > 0 and seen[-2:-1] == seen[-1:] else None

        return wait_until(settled, "an element to stand still", pause=0.05)

    def _frame(self, window: Element) -> tuple[str, Box, list[int]]:
        """The X11 window that shows `window`: its number, its place, and its shadow on four sides."""

        def look() -> tuple[str, Box, list[int]] | None:
            frames = []
            listed = self._tool("xprop", "-root", "_NET_CLIENT_LIST_STACKING")
            for number in reversed(re.findall(r"0x\w+", listed)):
                facts = self._tool("xprop", "-id", number, "_NET_WM_PID", "_GTK_FRAME_EXTENTS", may_fail=True)
                sizes = self._tool("xwininfo", "-id", number, may_fail=True)
                place = re.findall(r"(?:Absolute upper-left .|Width|Height): +(-?\d+)", sizes)
                if f"= {window.process_id}\n" not in facts or len(place) != 4:
                    continue
                extents = re.search(r"= (\d+), (\d+), (\d+), (\d+)", facts)
                left, right, top, bottom = shadow = [int(n) for n in extents.groups()] if extents else [0] * 4
                x, y, width, height = map(int, place)
                box = Box(x + left, y + top, width - left - right, height - top - bottom)
                frames.append((number, box, shadow))
            # Until the shell has mapped a dialog, its parent would pass for it.
            if window.role == "dialog" and len(frames) < 2:
                return None
            # Nothing else ties the two together, and a dialog may have no title.
            own = window.box
            return min(
                frames,
                key=lambda f: abs(f[1].width - own.width) + abs(f[1].height - own.height),
                default=None,
            )

        return wait_until(lambda: unless_gone(look), "a window to be on the screen", pause=0.1)

    def _tool(self, *words: Argument, may_fail: bool = False) -> str:
        process = self.host.run(*words, env={"DISPLAY": self.display}, status=None if may_fail else 0)
        self.host.processes.remove(process)
        return process.stdout
