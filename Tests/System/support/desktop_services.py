"""A notification server, a file manager and systemd's environment on the session bus.

It prints each call as a JSON event, and sends a signal for each line `[NAME, ID, VALUE]` of its input.
"""

import itertools
import json
import sys

from gi.repository import Gio, GLib

SETTINGS = json.loads(sys.argv[1])
NOTIFICATIONS = "org.freedesktop.Notifications"
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
numbers = itertools.count(1)


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def result(method, arguments):
    if method == "GetCapabilities":
        return GLib.Variant("(as)", [SETTINGS["capabilities"]])
    if method == "GetServerInformation":
        return GLib.Variant("(ssss)", (SETTINGS["name"], "", "1", "1.2"))
    if method == "Get":
        return GLib.Variant("(v)", [GLib.Variant("as", SETTINGS["environment"])])
    if method == "Notify":
        source, replaces, _, title, body, actions, hints, timeout = arguments
        number, buttons = replaces or next(numbers), dict(zip(actions[1::2], actions[::2], strict=True))
        report(
            method,
            id=number,
            replaces=replaces,
            source=source,
            title=title,
            body=body,
            buttons=buttons,
            hints=hints,
            timeout=timeout,
        )
        return GLib.Variant("(u)", [number])
    report(method, **{"id" if method == "CloseNotification" else "items": arguments[0]})
    return GLib.Variant("()", [])


def answer(connection, message, incoming):
    if not incoming or message.get_message_type() != Gio.DBusMessageType.METHOD_CALL:
        return message
    body, reply = message.get_body(), message.new_method_reply()
    reply.set_body(result(message.get_member(), body.unpack() if body else ()))
    connection.send_message(reply, Gio.DBusSendMessageFlags.NONE)
    return None


def send_signals():
    for name, *values in map(json.loads, sys.stdin):
        body = GLib.Variant("(us)" if name == "ActionInvoked" else "(uu)", values)
        bus.emit_signal(None, "/org/freedesktop/Notifications", NOTIFICATIONS, name, body)


bus.add_filter(answer)
for name in NOTIFICATIONS, "org.freedesktop.FileManager1", "org.freedesktop.systemd1":
    request = GLib.Variant("(su)", (name, 0))
    bus.call_sync("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName", request, None, 0, -1)
report("ready")
send_signals()
