"""Scans as a phone does, and prints each service data that BlueZ reports: the UUID, then the bytes in hex."""

from gi.repository import Gio, GLib

bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)


def call(path, interface, method, arguments=None):
    return bus.call_sync("org.bluez", path, interface, method, arguments, None, 0, 120_000).unpack()


def objects():
    return call("/", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects")[0]


def report():
    for interfaces in objects().values():
        for uuid, data in interfaces.get("org.bluez.Device1", {}).get("ServiceData", {}).items():
            print(uuid, bytes(data).hex(), flush=True)
    return True


adapter = next(path for path, interfaces in objects().items() if "org.bluez.Adapter1" in interfaces)
only_le = GLib.Variant("(a{sv})", [{"Transport": GLib.Variant("s", "le")}])
call(adapter, "org.bluez.Adapter1", "SetDiscoveryFilter", only_le)
call(adapter, "org.bluez.Adapter1", "StartDiscovery")
GLib.timeout_add(500, report)
GLib.MainLoop().run()
