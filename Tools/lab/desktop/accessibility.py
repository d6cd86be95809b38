"""What a screen reader would find on the screen. Nothing is cached: each property asks the program."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import gi  # type: ignore[import-not-found]

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, Gio, GLib  # type: ignore[import-not-found]  # noqa: E402

from ..process import PATIENCE, wait_until  # noqa: E402

T = TypeVar("T")
Item = TypeVar("Item")
# A whole name, or a pattern to search it for.
Name = str | re.Pattern[str] | None


STATES: list[str] = [Atspi.StateType(n).value_nick for n in range(Atspi.StateType.LAST_DEFINED)]


class Gone(Exception):
    """The element has been removed, or its program has ended."""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


class Bus:
    """A connection to a session's accessibility bus, which admits root."""

    def __init__(self, socket: Path) -> None:
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self._connection: Any = Gio.DBusConnection.new_for_address_sync(f"unix:path={socket}", flags)
        # The programs that tell what is showing. GTK 4.8 tells only what is visible.
        self.exact_owners: set[str] = set()
        self.root: Element = Element(self, "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")

    def call(self, owner: str, path: str, method: str, signature: str = "", *values: object) -> Any:
        interface, _, member = method.rpartition(".")
        arguments = GLib.Variant(f"({signature})", values)
        try:
            reply = self._connection.call_sync(
                owner, path, interface, member, arguments, None, 0, int(PATIENCE * 1000)
            )
        except GLib.Error as error:
            raise Gone(f"{method}: {error.message}") from error
        return next(iter(reply.unpack()), None)

    def close(self) -> None:
        self._connection.close_sync()


class Element(NamedTuple):
    """A program, a window or a widget. Roles and states have AT-SPI's names: `push button`, `checked`."""

    bus: Bus
    owner: str
    path: str

    @property
    def role(self) -> str:
        return str(Atspi.role_get_name(self._call("Accessible.GetRole")))

    @property
    def name(self) -> str:
        return str(self._property("Accessible", "Name"))

    @property
    def description(self) -> str:
        return str(self._property("Accessible", "Description"))

    @property
    def text(self) -> str:
        """The contents of an entry or a label."""
        return str(self._call("Text.GetText", "ii", 0, self._property("Text", "CharacterCount")))

    @property
    def value(self) -> float:
        """How far a progress bar is."""
        return float(self._property("Value", "CurrentValue"))

    @property
    def states(self) -> set[str]:
        low, high = self._call("Accessible.GetState")
        bits = low | high << 32
        return {state for n, state in enumerate(STATES) if bits >> n & 1}

    @property
    def box(self) -> Box:
        """Its place in its window."""
        return Box(*self._call("Component.GetExtents", "u", Atspi.CoordType.WINDOW))

    @property
    def parent(self) -> "Element":
        return Element(self.bus, *self._property("Accessible", "Parent"))

    @property
    def children(self) -> list["Element"]:
        return [Element(self.bus, *child) for child in self._call("Accessible.GetChildren")]

    @property
    def window(self) -> "Element":
        parent = self.parent
        return self if parent.role == "application" else parent.window

    @property
    def process_id(self) -> int:
        method = "org.freedesktop.DBus.GetConnectionUnixProcessID"
        return int(self.bus.call("org.freedesktop.DBus", "/", method, "s", self.owner))

    def act(self) -> None:
        """Does the default action, as a screen reader would."""
        self._call("Action.DoAction", "i", 0)

    def set_text(self, text: str) -> None:
        self._call("EditableText.SetTextContents", "s", text)

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Element"]]:
        """Everything visible below this, with its depth. What goes meanwhile is left out."""
        for child in self.children:
            try:
                if ("showing" if self.owner in self.bus.exact_owners else "visible") in child.states:
                    yield depth, child
                    yield from child.walk(depth + 1)
            except Gone:
                continue

    def all(self, role: str | None = None, name: Name = None, state: str | None = None) -> list["Element"]:
        """What is below this now."""
        return list(self._matches(role, name, state))

    def find(self, role: str | None = None, name: Name = None, state: str | None = None) -> "Element":
        """Waits for an element below this."""
        return self.until(lambda: next(self._matches(role, name, state), None), f"{role} {name!r} {state}")

    def await_none(self, role: str | None = None, name: Name = None) -> None:
        self.until(lambda: not self.all(role, name), f"the end of {role} {name!r}")

    def until(self, condition: Callable[[], T | None], what: str) -> T:
        """Waits as `wait_until` does, through elements that go. A failure shows what was there."""
        try:
            return wait_until(lambda: unless_gone(condition), what, pause=0.1)
        except TimeoutError as error:
            raise TimeoutError(f"{error} in:\n{unless_gone(self.outline)}") from None

    def labels(self) -> list[str]:
        """All the words below this, in order."""
        return list(read_each(self.all("label"), lambda label: label.name))

    def outline(self) -> str:
        lines = read_each(self.walk(), lambda row: f"{'  ' * row[0]}{row[1].role} {row[1].name!r}")
        return "\n".join(lines)

    def _matches(self, role: str | None, name: Name, state: str | None = None) -> Iterator["Element"]:
        def match(each: Element) -> Element | None:
            if role and each.role != role or state and state not in each.states:
                return None
            fits = name is None or (name == each.name if isinstance(name, str) else name.search(each.name))
            return each if fits else None

        return read_each((each for _, each in self.walk()), match)

    def _call(self, method: str, signature: str = "", *values: object) -> Any:
        return self.bus.call(self.owner, self.path, f"org.a11y.atspi.{method}", signature, *values)

    def _property(self, interface: str, name: str) -> Any:
        method = "org.freedesktop.DBus.Properties.Get"
        return self.bus.call(self.owner, self.path, method, "ss", f"org.a11y.atspi.{interface}", name)


def unless_gone(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except Gone:
        return None


def read_each(items: Iterable[Item], read: Callable[[Item], T | None]) -> Iterator[T]:
    """What `read` gives for each item, leaving out nothings and what has gone."""
    return filter(None, (unless_gone(partial(read, item)) for item in items))
