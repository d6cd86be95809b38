"""Does on a host's BlueZ what WirePlumber's Bluetooth MIDI does, until it is stopped.

It serves a characteristic that needs encryption, and reads that of every device that connects. With
--hang-up it then ends the connection, as BlueZ 5.83 and later do when the pairing has failed.
"""

import sys

from gi.repository import Gio, GLib

SERVICE, CHARACTERISTIC = "03b80e5a-ede8-4b33-a751-6ce34ec4c700", "7772e5db-3868-4112-a1a9-f2669d106bf3"
MANAGER, GATT = "org.freedesktop.DBus.ObjectManager", "org.bluez.GattCharacteristic1"
# Debian's BlueZ keeps a device's MIDI service to itself, so the characteristic lies in a second one.
SERVICES = {"/midi/real": SERVICE, "/midi/s": SERVICE[:-1] + "1"}
OBJECTS = {
    **{
        path: {
            "org.bluez.GattService1": {"UUID": GLib.Variant("s", uuid), "Primary": GLib.Variant("b", True)}
        }
        for path, uuid in SERVICES.items()
    },
    "/midi/s/c": {
        GATT: {
            "UUID": GLib.Variant("s", CHARACTERISTIC),
            "Service": GLib.Variant("o", "/midi/s"),
            "Flags": GLib.Variant("as", ["encrypt-read"]),
        }
    },
}
LISTING = "a{oa{sa{sv}}}"
DESCRIPTION = f"""<node><interface name="{MANAGER}"><method name="GetManagedObjects">
<arg direction="out" type="{LISTING}"/></method></interface></node>"""

bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)


def call(path, interface, method, arguments, then):
    """`then` gets the error, or None."""

    def finish(_, result):
        try:
            bus.call_finish(result)
        except GLib.Error as error:
            return then(error.message)
        return then(None)

    bus.call("org.bluez", path, interface, method, arguments, None, 0, 120_000, None, finish)


def read_if_midi(*signal):
    path, interfaces = signal[-1].unpack()

    def report(error):
        print("read:", error, flush=True)
        if error and "--hang-up" in sys.argv:
            call(path.rsplit("/", 2)[0], "org.bluez.Device1", "Disconnect", None, lambda _: None)

    if interfaces.get(GATT, {}).get("UUID") == CHARACTERISTIC:
        call(path, GATT, "ReadValue", GLib.Variant("(a{sv})", [{}]), report)


bus.register_object(
    "/midi",
    Gio.DBusNodeInfo.new_for_xml(DESCRIPTION).interfaces[0],
    lambda *request: request[-1].return_value(GLib.Variant(f"({LISTING})", [OBJECTS])),
)
bus.signal_subscribe("org.bluez", MANAGER, "InterfacesAdded", None, None, 0, read_if_midi)
call(
    f"/org/bluez/{sys.argv[1]}",
    "org.bluez.GattManager1",
    "RegisterApplication",
    GLib.Variant("(oa{sv})", ["/midi", {}]),
    lambda error: print("registered:", error, flush=True),
)
GLib.MainLoop().run()
