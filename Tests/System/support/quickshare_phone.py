"""A strict Quick Share receiver with the habits that real devices are reported to have."""

import argparse
import json
import os
import select
import signal
import socket
import struct
import threading
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from quickshare_wire import (
    BYTES,
    CANCEL,
    DISCONNECTION,
    FILE,
    INTRODUCTION,
    KEEP_ALIVE,
    RESPONSE,
    UPGRADE,
    Link,
    Message,
    derive,
    endpoint_info,
    from_base64,
    name_in,
    to_base64,
    unframe,
)
from zeroconf import (
    DNSPointer,
    RecordUpdateListener,
    ServiceBrowser,
    ServiceInfo,
    ServiceStateChange,
    Zeroconf,
)

TYPE = "_FC9F5ED42C8A._tcp.local."
# How long a device is slow for, so that a sender that does not wait for it is found out.
SLOWNESS = 0.3


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def browse(options):
    """Reports the receivers that are announced, and those that go."""
    zeroconf = Zeroconf(interfaces=[options.address])

    def note(zeroconf, service_type, name, state_change):
        if state_change is ServiceStateChange.Removed:
            report("lost")
        elif state_change is ServiceStateChange.Added:
            label = from_base64(name.removesuffix("." + TYPE))
            assert label[0] == 0x23 and label[1:5].isalnum() and label[5:] == bytes.fromhex("fc9f5e0000")
            info = zeroconf.get_service_info(service_type, name, timeout=20_000)
            text = {key.decode(): value.decode() for key, value in info.properties.items()}
            if options.device == "samsung" and not {"IPv4", "f"} <= text.keys():
                return report("hidden")
            shown = name_in(from_base64(text["n"]))
            report("found", name=shown, port=info.port, ipv4=text.get("IPv4"), frequency=text.get("f"))

    class Overhearing(RecordUpdateListener):
        def async_update_records(self, zeroconf, now, records):
            for record in (update.new for update in records):
                if isinstance(record, DNSPointer) and record.name.lower() == TYPE.lower() and record.ttl > 1:
                    arguments = zeroconf, TYPE, record.alias, ServiceStateChange.Added
                    threading.Thread(target=note, args=arguments).start()

    if options.late:
        zeroconf.add_listener(Overhearing(), None)
    else:
        ServiceBrowser(zeroconf, TYPE, handlers=[note])


def describe(options):
    """The endpoint info, with the answer to a QR code if one was scanned."""
    name, records = None if options.hidden else options.name, b"\x02\x01\x01"
    if options.scan:
        start, _, text = options.scan.partition("#key=")
        key = from_base64(text)
        assert start == "https://quickshare.google/qrcode" and key[:3] == b"\0\0\2" and len(key) == 35
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), key[2:])
        proof, name_key = (derive(key, None, word, 16) for word in (b"advertisingContext", b"encryptionKey"))
        if options.hidden:
            iv = os.urandom(12)
            proof = iv + AESGCM(name_key).encrypt(iv, options.name.encode(), proof)
        records += bytes([1, len(proof)]) + proof
    elif options.hidden:
        records = b""
    return endpoint_info(name, 3 if options.device == "windows" else 1, records)


def announce(options, port):
    label = to_base64(b"\x23" + os.urandom(2).hex().encode() + bytes.fromhex("fc9f5e000001"))
    text = {"n": to_base64(describe(options)), "IPv4": options.address, "f": "5180"}
    # Windows may be reached only at the address in its text.
    host = "fe80::9" if options.device == "windows" else options.address
    info = ServiceInfo(
        TYPE, f"{label}.{TYPE}", port, properties=text, server=f"{label}.local.", parsed_addresses=[host]
    )
    zeroconf = Zeroconf(interfaces=[options.address])
    zeroconf.register_service(info, cooperating_responders=True)

    def withdraw(*_):
        zeroconf.unregister_service(info)
        report("withdrawn")

    signal.signal(signal.SIGUSR1, withdraw)


def check(introduction):
    """The offer's files and texts by payload ID, or None for one that Google's code refuses whole."""
    files, texts = introduction.parts(1), introduction.parts(2)
    assert (introduction[6], introduction[8]) == (1, 1)
    identities = [each[6] for each in files + texts]
    assert 0 not in identities and len(set(identities)) == len(identities)
    for file in files:
        name, folder = file[1].decode(), file.get(7, b"").decode()
        assert not set(name) & set(":/\\\0") and not set(folder) & set(":\\\0") and ".." not in folder
    if any(file[4] == 0 for file in files) or any(text[5] == 0 for text in texts):
        return None
    return {file[3]: file for file in files} | {text[4]: text for text in texts}


def take(link, due):
    """Returns the files by path, or None if the sender has cancelled."""
    files = {}
    while due:
        header, data = link.take_payload()
        assert isinstance(header, Message), "the sender left without a word"
        if header[1] not in due:
            assert unframe(data)[0] == CANCEL
            return None
        offered = due.pop(header[1])
        if header[2] == BYTES:
            assert len(data) == offered[5]
            report("text", text=data.decode(), type=offered[3], title=offered[2].decode())
        else:
            assert (header[2], len(data)) == (FILE, offered[4])
            assert (header[5], header[6]) == (offered[1], offered[7]), "Windows saves by the header"
            files[Path(header[6].decode(), header[5].decode())] = data
            report("file", name=header[5].decode(), type=offered[2], mime=offered[5].decode())
    return files


def is_open_after_a_while(link):
    while select.select([link.socket], [], [], SLOWNESS)[0]:
        if not link.socket.recv(1, socket.MSG_PEEK):
            return False
        link.take_keep_alive()
    return True


def end_well(link, device):
    if device == "windows":
        assert is_open_after_a_while(link), "Windows discards a file if the sender disconnects first"
        return link.send(DISCONNECTION, {})
    request = link.expect("disconnection")
    assert (request[1], request[2]) == (1, 0)
    if device == "samsung":
        link.send(DISCONNECTION, {1: 1, 2: 0})
        answer = link.expect("disconnection")
        assert (answer[1], answer[2]) == (1, 1)
    assert is_open_after_a_while(link), "Samsung drops a file if the connection closes before its answer"
    return link.send(DISCONNECTION, {1: 1, 2: 1})


def serve(link, options, callers, other_network):
    caller, name = link.answer_handshake()
    assert caller not in callers, "Samsung may break off with an ID that it has met"
    callers.add(caller)
    link.exchange_responses()
    for later_type in range(7, 13):
        link.send(later_type, {1: 1})
    skips_prompt = link.exchange_keys() is not None
    kind, introduction = link.hear()
    if kind != INTRODUCTION:
        return report("left")
    due = check(introduction)
    report("offer", name=name, pin=None if skips_prompt else link.pin)
    host, port = other_network.getsockname()
    link.send(UPGRADE, {1: 1, 2: {1: 5, 3: {1: socket.inet_aton(host), 2: port}}})
    link.send(UPGRADE, {1: 1, 2: {1: 3, 2: {1: "hotspot", 2: "password", 3: port, 4: host}}})
    link.send(KEEP_ALIVE, {1: 0, 2: 77})
    if options.ending == "ponder":
        link.await_keep_alives(77)
    status = 4 if due is None else options.status
    link.say(RESPONSE, {1: status})
    if status != 1:
        link.expect("disconnection")
        return report("refused")
    if options.ending == "early":
        link.send(DISCONNECTION, {})
        link.await_close()
        return None
    files = take(link, due)
    if files is None:
        return report("cancelled")
    if options.ending == "reset":
        return link.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    if options.ending == "cancel":
        link.say(CANCEL)
        link.await_close()
        return None
    end_well(link, options.device)
    for path, data in files.items():
        (options.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (options.folder / path).write_bytes(data)
    link.await_close()
    assert not select.select([other_network], [], [], 0)[0], "an offered path was followed"
    return report("done")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("role", choices=["receive", "browse"])
    parser.add_argument("--address", required=True)
    parser.add_argument("--folder", type=Path, default=Path("phone"))
    parser.add_argument("--name", default="Pixel")
    parser.add_argument("--device", choices=["pixel", "samsung", "windows"], default="pixel")
    parser.add_argument("--hidden", action="store_true", help="announce no name")
    parser.add_argument("--late", action="store_true", help="miss what was announced before it began")
    parser.add_argument("--scan", metavar="URL")
    parser.add_argument("--status", type=int, default=1, help="the answer to each offer")
    parser.add_argument("--ending", choices=["ponder", "early", "reset", "cancel"])
    options = parser.parse_args()
    if options.role == "browse":
        browse(options)
        report("ready")
        signal.pause()
    server, other_network = (socket.create_server((options.address, 0)) for _ in range(2))
    announce(options, server.getsockname()[1])
    report("ready", port=server.getsockname()[1])
    callers = set()
    while True:
        with server.accept()[0] as connection:
            if connection.recv(1, socket.MSG_PEEK):
                try:
                    serve(Link(connection, int(options.device != "windows")), options, callers, other_network)
                except ConnectionError:
                    report("left")


if __name__ == "__main__":
    main()
