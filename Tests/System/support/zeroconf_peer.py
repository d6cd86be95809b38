"""python-zeroconf: `browse ADDRESS`, `crowd ADDRESS COUNT`, or `announce ADDRESS PORT KEY=VALUE...`."""

import json
import socket
import sys
import threading

from zeroconf import ServiceBrowser, ServiceInfo, ServiceStateChange, Zeroconf

TYPE = "_nearsend._tcp.local."


def report(zeroconf, service_type, name, state_change):
    event = {"event": state_change.name.lower(), "name": name}
    if state_change is ServiceStateChange.Added:
        info = zeroconf.get_service_info(service_type, name, timeout=20_000)
        text = {key.decode(): value.decode() for key, value in info.properties.items()}
        event.update(port=info.port, addresses=info.parsed_addresses(), text=text)
    print(json.dumps(event), flush=True)


def main(action, address, port=None, *pairs):
    zeroconf = Zeroconf(interfaces=[address])
    if action == "browse":
        ServiceBrowser(zeroconf, TYPE, handlers=[report])
    elif action == "crowd":
        for number in range(int(port)):
            text = {"nb.id": f"{number + 1:064x}"[::-1], "nb.run": "1", "nb.name": f"desk {number:03}"}
            where = {"server": "zc.local.", "addresses": [socket.inet_aton(address)]}
            # They only answer queries: announcing takes a second for each.
            info = ServiceInfo(TYPE, f"{number}.{TYPE}", 4000 + number, properties=text, **where)
            zeroconf.registry.async_add(info)
    else:
        text = dict(pair.split("=") for pair in pairs)
        addresses = [socket.inet_aton(address)]
        zeroconf.register_service(
            ServiceInfo(
                TYPE, f"other.{TYPE}", int(port), properties=text, server="zc.local.", addresses=addresses
            )
        )
    print(json.dumps({"event": "ready"}), flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
