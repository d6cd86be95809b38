"""A sender written from nearby-protocol(7) and nearby-transfer(7) alone, to keep those pages honest.

    independent_client.py [--from-the-future] HOST PORT FOLDER

It shares no code with Nearby: change it only to follow the pages. It prints JSON events.
"""

import argparse
import ctypes
import hashlib
import hmac
import json
import os
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

Frame = IntEnum(
    "Frame",
    {"HELLO": 1, "INVITE": 2, "ACCEPT": 3, "CONFIRM": 4, "GOODBYE": 5, "KEEP_ALIVE": 6, "PING": 7, "PONG": 8}
    | {"OPEN": 16, "DATA": 17, "FINISH": 18, "CANCEL": 19, "CREDIT": 20},
)
Message = IntEnum(
    "Message",
    {"OFFER": 1, "START": 2, "ENTRY": 3, "LIST": 4, "FILE": 6, "DATA": 7, "END": 10, "FINISH": 11}
    | {"ACCEPT": 32, "SEND": 33, "WANT_LIST": 34, "SETTLED": 35, "RESULT": 36, "DONE": 37},
)
STATUSES: dict[int, str] = {1: "saved", 2: "identical", 3: "skipped", 5: "missing", 6: "different"}
FIRST_WINDOW: int = 262_144
KEEP_ALIVE_SECONDS: int = 2
SILENCE_SECONDS: int = 12
STREAM: int = 1
# No version defines this frame kind, message type or field tag.
UNKNOWN: int = 222


def report(event: str, **details: object) -> None:
    print(json.dumps({"event": event, **details}) + "\n", end="", flush=True)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def split_varint(data: bytes) -> tuple[int, bytes]:
    length = next(index for index, byte in enumerate(data) if byte < 128) + 1
    return sum((byte & 127) << 7 * index for index, byte in enumerate(data[:length])), data[length:]


def field(tag: int, value: bytes | int = b"") -> bytes:
    data = varint(value) if isinstance(value, int) else value
    return varint(tag) + varint(len(data)) + data


def parse_fields(data: bytes) -> dict[int, bytes]:
    fields = {}
    while data:
        tag, data = split_varint(data)
        length, data = split_varint(data)
        fields[tag], data = data[:length], data[length:]
    return fields


def integer(fields: dict[int, bytes], tag: int) -> int:
    return split_varint(fields.get(tag) or b"\0")[0]


class Hash128(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


def digest(data: bytes, secret: bytes) -> bytes:
    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits_withSecret
    function.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    function.restype = Hash128
    value = function(data, len(data), secret, len(secret))
    return value.high.to_bytes(8, "big") + value.low.to_bytes(8, "big")


def openssl(*words: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(["openssl", *words], input=stdin, capture_output=True, check=True).stdout


def device_id(certificate: bytes) -> bytes:
    """The ID in a DER certificate. An Ed25519 SubjectPublicKeyInfo ends with the raw key."""
    key = openssl("x509", "-inform", "DER", "-pubkey", "-noout", stdin=certificate)
    return hashlib.sha256(openssl("pkey", "-pubin", "-outform", "DER", stdin=key)[-32:]).digest()


def export(exporter_secret: bytes, label: bytes, context: bytes, length: int) -> bytes:
    """The exporter of RFC 8446, section 7.5, which `ssl` lacks. For SHA-256 and up to 32 bytes."""

    def expand(secret: bytes, label: bytes, context: bytes, length: int) -> bytes:
        parts = b"tls13 " + label, hashlib.sha256(context).digest()
        info = length.to_bytes(2, "big") + b"".join(bytes([len(part)]) + part for part in parts)
        return hmac.digest(secret, info + b"\1", "sha256")[:length]

    return expand(expand(exporter_secret, label, b"", 32), b"exporter", context, length)


class Link:
    """Frames over TLS, under a new identity or that in a folder.

    A `futuristic` link adds what no version knows.
    """

    def __init__(self, host: str, port: int, futuristic: bool, identity: Path | None = None) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            key, certificate = (Path(identity or scratch, name) for name in ("key", "certificate"))
            key_log = Path(scratch, "log")
            request = "req -x509 -newkey ed25519 -nodes -subj /CN=anyone".split()
            if not key.exists():
                openssl(*request, "-keyout", key, "-out", certificate)
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.minimum_version = ssl.TLSVersion.TLSv1_3
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
            context.set_alpn_protocols(["nearby/1"])
            context.load_cert_chain(certificate, key)
            context.keylog_filename = str(key_log)
            self.id: bytes = device_id(ssl.PEM_cert_to_DER_cert(certificate.read_text()))
            connection = socket.create_connection((host, port), SILENCE_SECONDS)
            self.tls: ssl.SSLSocket = context.wrap_socket(connection)
            secret = key_log.read_text().split("EXPORTER_SECRET")[1].split()[1]
        self.exporter_secret: bytes = bytes.fromhex(secret)
        self.peer_id: bytes = device_id(self.tls.getpeercert(binary_form=True))
        self.futuristic: bool = futuristic
        self.last_sent: float = time.monotonic()

    def fields(self, *fields: bytes) -> bytes:
        extra = field(UNKNOWN, b"\xff" * 20) if self.futuristic else b""
        return extra + b"".join(fields) + extra

    def send(self, kind: int, body: bytes = b"", number: int = 0) -> None:
        if self.futuristic and kind != UNKNOWN:
            self.send(UNKNOWN, b"\xff" * 20_000, number)
        self.tls.settimeout(SILENCE_SECONDS)
        self.tls.sendall(bytes([kind]) + len(body).to_bytes(3, "big") + number.to_bytes(4, "big") + body)
        self.last_sent = time.monotonic()

    def receive(self) -> tuple[int, int, bytes]:
        """The next frame's kind, number and body."""
        header = self._read(8)
        kind, number = header[0], int.from_bytes(header[4:], "big")
        body = self._read(int.from_bytes(header[1:4], "big"))
        if kind == Frame.PING:
            self.send(Frame.PONG, self.fields(), number)
        if kind in (Frame.GOODBYE, Frame.CANCEL):
            raise ConnectionError(f"{Frame(kind).name}: {parse_fields(body)}")
        return kind, number, body

    def expect(self, wanted: Frame) -> dict[int, bytes]:
        while True:
            kind, _, body = self.receive()
            if kind == wanted:
                return parse_fields(body)

    def invite(self, context: bytes) -> None:
        instance, nonce = int.from_bytes(os.urandom(8), "big"), os.urandom(32)
        share = hashlib.sha256(nonce).digest()
        features = field(15, 2**64 - 1) if self.futuristic else b""
        self.send(
            Frame.HELLO, self.fields(field(1, b"python"), field(2, instance), field(4, share), features)
        )
        hello = self.expect(Frame.HELLO)
        exported = export(self.exporter_secret, b"EXPORTER-nearby-code", nonce + hello[4], 8)
        code = int.from_bytes(exported, "big") % 1_000_000
        report("contact", code=f"{code:06}", id=self.id.hex(), peer_id=self.peer_id.hex())
        self.send(Frame.INVITE, self.fields(field(5, nonce), field(7, context)))
        self.expect(Frame.ACCEPT)
        if (self.id, instance) < (self.peer_id, integer(hello, 2)):
            self.send(Frame.CONFIRM, self.fields())
        else:
            self.expect(Frame.CONFIRM)

    def leave(self) -> None:
        with self.tls:
            try:
                self.send(Frame.GOODBYE, self.fields())
                self.tls.settimeout(2)
                while self.tls.recv(65_536):
                    pass
            except OSError:
                pass  # The listener may have left first.

    def _read(self, count: int) -> bytes:
        data = b""
        last_heard = time.monotonic()
        while len(data) < count:
            if time.monotonic() - self.last_sent >= KEEP_ALIVE_SECONDS:
                self.send(Frame.KEEP_ALIVE, self.fields())
            self.tls.settimeout(0.5)
            try:
                more = self.tls.recv(count - len(data))
            except TimeoutError:
                if time.monotonic() - last_heard > SILENCE_SECONDS:
                    raise
                continue
            if not more:
                raise ConnectionError("the link was lost")
            data, last_heard = data + more, time.monotonic()
        return data


class Stream:
    """The messages of a transfer, on the link's only stream."""

    def __init__(self, link: Link) -> None:
        self.link: Link = link
        self.credit: int = FIRST_WINDOW
        self.arrived: bytes = b""
        link.send(Frame.OPEN, link.fields(field(2, b"nearby.transfer")), STREAM)

    def send(self, kind: int, payload: bytes = b"") -> None:
        if self.link.futuristic and kind not in (UNKNOWN, Message.OFFER):
            self.send(UNKNOWN, b"\xff" * 300)
        data = bytes([kind]) + len(payload).to_bytes(3, "big") + payload
        while data:
            while not self.credit:
                self._take_frame()
            part, data = data[: self.credit], data[self.credit :]
            self.credit -= len(part)
            self.link.send(Frame.DATA, part, STREAM)

    def expect(self, *wanted: Message) -> tuple[int, bytes]:
        """The next message of one of these types. Reports the results that come before it."""
        while True:
            header = self._read(4)
            payload = self._read(int.from_bytes(header[1:], "big"))
            if header[0] in wanted:
                return header[0], payload
            if header[0] == Message.RESULT:
                result = parse_fields(payload)
                report("result", index=integer(result, 1), status=STATUSES.get(integer(result, 2), "failed"))

    def _read(self, count: int) -> bytes:
        while len(self.arrived) < count:
            self._take_frame()
        data, self.arrived = self.arrived[:count], self.arrived[count:]
        return data

    def _take_frame(self) -> None:
        kind, number, body = self.link.receive()
        if (kind, number) == (Frame.CREDIT, STREAM):
            self.credit += integer(parse_fields(body), 1)
        elif (kind, number) == (Frame.DATA, STREAM) and body:
            self.arrived += body
            self.link.send(Frame.CREDIT, self.link.fields(field(1, len(body))), STREAM)


def walk(path: Path, depth: int = 0) -> Iterator[tuple[Path, int]]:
    yield path, depth
    if path.is_dir():
        for child in sorted(path.iterdir()):
            yield from walk(child, depth + 1)


def offer_fields(folder: Path, paths: list[Path]) -> list[bytes]:
    sizes = [path.stat().st_size for path in paths if not path.is_dir()]
    return [
        field(1, os.urandom(8).hex().encode()),
        field(2, os.fsencode(folder.name)),
        field(4, len(sizes)),
        field(5, len(paths) - len(sizes)),
        field(6, sum(sizes)),
        field(7, sum(sizes)),
    ]


def entry_fields(index: int, depth: int, path: Path) -> list[bytes]:
    status = path.stat()
    seconds, nanoseconds = divmod(status.st_mtime_ns, 10**9)
    return [
        field(1, index),
        field(2, depth),
        field(3, os.fsencode(path.name)),
        field(6) if path.is_dir() else field(4, status.st_size),
        field(9, status.st_mode & 0o777),
        field(10, seconds % 2**64),
        field(11, nanoseconds),
    ]


def is_wanted(stream: Stream, index: int) -> bool:
    """Waits for the answer to a file's entry. Offers no chunks for reuse."""
    answer, _ = stream.expect(Message.SEND, Message.WANT_LIST, Message.SETTLED)
    if answer == Message.WANT_LIST:
        stream.send(Message.LIST, varint(index))
        stream.send(Message.END)
        report("empty_list", index=index)
        answer, _ = stream.expect(Message.SEND, Message.SETTLED)
    return answer == Message.SEND


def send_contents(stream: Stream, index: int, path: Path, secret: bytes) -> None:
    stream.send(Message.FILE, varint(index))
    with path.open("rb") as file:
        while data := file.read(100_000):
            stream.send(Message.DATA, digest(data, secret) + data)
    stream.send(Message.END)


def send_folder(link: Link, folder: Path) -> None:
    entries = list(walk(folder))
    offer = link.fields(*offer_fields(folder, [path for path, _ in entries]))
    link.invite(offer)
    stream = Stream(link)
    stream.send(Message.OFFER, offer)
    answers_first = 1 in parse_fields(stream.expect(Message.ACCEPT)[1])
    secret = os.urandom(192)
    stream.send(Message.START, link.fields(field(1, secret)))
    for index, (path, depth) in enumerate(entries):
        stream.send(Message.ENTRY, link.fields(*entry_fields(index, depth, path)))
        if not path.is_dir() and (not answers_first or is_wanted(stream, index)):
            send_contents(stream, index, path, secret)
    stream.send(Message.FINISH)
    stream.expect(Message.DONE)
    link.send(Frame.FINISH, link.fields(), STREAM)
    link.leave()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--from-the-future", action="store_true", help="add what no version knows")
    parser.add_argument("host")
    parser.add_argument("port", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    send_folder(Link(arguments.host, arguments.port, arguments.from_the_future), arguments.folder)
