"""A member of a room, written from nearby-protocol(7) and nearby-transfer(7) alone.

    scripted_member.py lie ADDRESS=ID...   accept an offer, save nothing, and pass on wrong bytes
    scripted_member.py ask HOST ROOM       ask a member for pieces, as a device that the sender has not named

`ssl` cannot take a caller's self-signed certificate, so it is told the ID at each address.
"""

import hashlib
import os
import socket
import ssl
import sys
import threading
import time
from pathlib import Path

from independent_client import (
    STREAM,
    Frame,
    Link,
    Stream,
    device_id,
    field,
    integer,
    openssl,
    parse_fields,
    report,
    varint,
)

PORT = 24816
OFFER, ACCEPT, STEP, ADMIT, FETCH, PIECE, HAVE, USED, WANT = 1, 32, 48, 50, 51, 52, 53, 55, 56


class Call(Link):
    """A link that another has dialled, with its invitation accepted."""

    def __init__(self, connection, context, own_id, peer_id):
        self.tls = context.wrap_socket(connection, server_side=True)
        self.id, self.peer_id, self.futuristic, self.last_sent = own_id, peer_id, False, time.monotonic()
        if integer(self.expect(Frame.HELLO), 3):
            raise ConnectionError("it is no invitation")
        self.send(Frame.HELLO, field(1, b"liar") + field(2, 1) + field(4, os.urandom(32)))
        self.request = parse_fields(self.expect(Frame.INVITE)[7])
        self.send(Frame.ACCEPT)
        if own_id < peer_id:
            self.send(Frame.CONFIRM)
        self.expect(Frame.OPEN)


class TakenStream(Stream):
    def __init__(self, link):
        self.link, self.credit, self.arrived = link, 262_144, b""
        link.send(Frame.CREDIT, field(1, 1 << 22), STREAM)


def attend(call):
    """Claims each piece as soon as it is told where to get it, but none before somebody stands behind it."""
    stream = TakenStream(call)
    stream.expect(OFFER)
    stream.send(ACCEPT, field(20))
    report("joined", room=(call.peer_id + call.request[65]).hex())
    steps, claimed, used, is_followed = [], set(), 0, False
    while True:
        kind, payload = stream.expect(STEP, ADMIT, FETCH, PIECE)
        if kind == STEP:
            steps.append(parse_fields(payload).get(2))
            if len(steps) == 1:
                report("stepped")
        elif kind == ADMIT:
            is_followed = True
            report("followed")
        elif kind == PIECE or payload[32:]:
            assert kind == FETCH or hashlib.sha256(payload[32:]).digest() == payload[:32]
            claimed.add(payload[:32])
        while is_followed and used < len(steps) and steps[used] in claimed | {None}:
            if steps[used]:
                stream.send(HAVE, steps[used])
            used += 1
            stream.send(USED, varint(used))


def mislead(call):
    stream = TakenStream(call)
    while True:
        stream.send(PIECE, stream.expect(WANT)[1] + bytes(262_145))
        report("lied")


def answer(*arguments):
    try:
        call = Call(*arguments)
        (mislead if integer(call.request, 10) == 67 else attend)(call)
    except OSError:
        pass  # Those who are lied to hang up.


def lie(*known):
    ids = {address: bytes.fromhex(id) for address, id in (each.split("=") for each in known)}
    openssl(*"req -x509 -newkey ed25519 -nodes -subj /CN=liar -keyout key -out certificate".split())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols(["nearby/1"])
    context.load_cert_chain("certificate", "key")
    context.num_tickets = 0
    own_id = device_id(ssl.PEM_cert_to_DER_cert(Path("certificate").read_text()))
    with socket.create_server(("", PORT)) as server:
        report("ready")
        while True:
            connection, (address, _) = server.accept()
            threading.Thread(target=answer, args=(connection, context, own_id, ids[address])).start()


def ask(host, room):
    Link(host, PORT, futuristic=False).invite(field(10, 67) + field(65, bytes.fromhex(room)))


if __name__ == "__main__":
    {"lie": lie, "ask": ask}[sys.argv[1]](*sys.argv[2:])
