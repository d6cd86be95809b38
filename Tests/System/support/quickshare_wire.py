"""Quick Share's frames and keys, strictly: whatever a real device would mind fails an assert."""

import base64
import hashlib
import hmac
import os
import secrets
import socket
import struct

from cryptography.hazmat.primitives import hashes, padding
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

REQUEST, CONNECTION_RESPONSE, TRANSFER, UPGRADE, KEEP_ALIVE, DISCONNECTION = range(1, 7)
INTRODUCTION, RESPONSE, KEY_ENCRYPTION, KEY_RESULT, CANCEL = 1, 2, 3, 4, 6
BYTES, FILE = 1, 2
NEXT_PROTOCOL = b"AES_256_CBC-HMAC_SHA256"
METADATA = bytes.fromhex("080d1001")


def varint(number):
    number &= (1 << 64) - 1
    out = b""
    while number > 127:
        out, number = out + bytes([number & 127 | 128]), number >> 7
    return out + bytes([number])


def encode(fields):
    """By field number. A list is a repeated field, a dictionary a nested message, None no field."""
    out = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                out += varint(number << 3) + varint(value)
            elif value is not None:
                data = encode(value) if isinstance(value, dict) else value
                data = data.encode() if isinstance(data, str) else data
                out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


class Message:
    """Asking for a field that was not written is an error, as presence matters."""

    def __init__(self, data):
        self.fields, self._data, self._place = {}, data, 0
        while self._place < len(data):
            key, value = self._varint(), self._varint()
            assert key & 7 in (0, 2)
            if key & 7 == 2:
                self._place += value
                assert self._place <= len(data)
                value = data[self._place - value : self._place]
            elif value >> 63:
                value -= 1 << 64
            self.fields.setdefault(key >> 3, []).append(value)

    def _varint(self):
        value = shift = 0
        while True:
            byte = self._data[self._place]
            value, shift, self._place = value | (byte & 127) << shift, shift + 7, self._place + 1
            if byte < 128:
                return value

    def __getitem__(self, number):
        (value,) = self.fields[number]
        return value

    def get(self, number, default=None):
        return self[number] if number in self.fields else default

    def part(self, number):
        return Message(self[number])

    def parts(self, number):
        return [Message(each) for each in self.fields.get(number, [])]


def frame(kind, body=None):
    return encode({1: 1, 2: {1: kind, kind + 1: body}})


def unframe(data):
    outer = Message(data)
    assert outer[1] == 1
    inner = outer.part(2)
    return inner[1], Message(inner.get(inner[1] + 1, b""))


def to_base64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def from_base64(text):
    assert not set(text) & set("+/="), text
    return base64.urlsafe_b64decode(text + "==")


def derive(key, salt, info, count=32):
    return HKDF(hashes.SHA256(), count, salt, info).derive(key)


def endpoint_info(name, kind=1, records=b""):
    named = bytes([len(name.encode())]) + name.encode() if name else b""
    return bytes([1 << 5 | (not name) << 4 | kind << 1]) + os.urandom(16) + named + records


def name_in(info):
    assert info[0] == 6 and len(info) == 18 + info[17] <= 131
    return info[18:].decode()


def signed(number):
    return number.to_bytes(number.bit_length() // 8 + 1, "big")


def write_key(key):
    point = key.public_key().public_numbers()
    return encode({1: 1, 2: {1: signed(point.x), 2: signed(point.y)}})


def read_key(data):
    key = Message(data)
    assert key[1] == 1
    x, y = (int.from_bytes(key.part(2)[field], "big", signed=True) for field in (1, 2))
    assert x >= 0 and y >= 0, "a coordinate is not signed"
    return ec.EllipticCurvePublicNumbers(x, y, ec.SECP256R1()).public_key()


def new_id():
    """Half of those of real devices are negative."""
    return -1 - secrets.randbelow(1 << 62)


class Link:
    """One connection. `version` is the one of safe disconnection that this end announces."""

    def __init__(self, connection, version=1):
        self.socket, self.version = connection, version
        self.socket.settimeout(60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sent = self.received = 0
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.answered, self.keep_alives = [], 0

    def write(self, data):
        self.socket.sendall(struct.pack(">I", len(data)) + data)

    def read(self):
        """None once the other end has closed the connection."""
        if not (length := self._exactly(4)):
            return None
        (length,) = struct.unpack(">I", length)
        assert length <= 1 << 20
        return self._exactly(length)

    def _exactly(self, count):
        data = b""
        while len(data) < count and (more := self.socket.recv(count - len(data))):
            data += more
        assert len(data) in (0, count), "a frame was cut"
        return data

    def await_close(self):
        """Returns the frames that come before the close or a reset, as they are."""
        frames = []
        try:
            while (data := self.read()) is not None:
                frames.append(data)
        except ConnectionError:
            pass
        return frames

    # The handshake

    def request(self, name="Pixel"):
        info = endpoint_info(name)
        self.write(frame(REQUEST, {1: "PHON", 2: info, 4: -5, 5: bytes([5, 3]), 6: info, 99: b"later"}))

    def open_handshake(self, key=None, cipher=100):
        self.finish = encode({1: 4, 2: {1: key or write_key(self.key)}})
        commitments = [{1: 200, 2: bytes(64)}, {1: cipher, 2: hashlib.sha512(self.finish).digest()}]
        self.opening = encode({1: 2, 2: {1: 1, 2: os.urandom(32), 3: commitments, 4: NEXT_PROTOCOL}})
        self.write(self.opening)

    def finish_handshake(self):
        reply = self.read()
        body = Message(reply).part(2)
        assert (Message(reply)[1], body[1], len(body[2]), body[3]) == (3, 1, 32, 100)
        self.write(self.finish)
        self._derive(read_key(body[4]), self.opening + reply, b"client", b"server")

    def answer_handshake(self):
        """Returns the caller's endpoint ID and name."""
        kind, request = unframe(self.read())
        assert kind == REQUEST and len(request[1]) == 4 and request[1].isalnum() and request[2]
        assert request.fields[5] == [5], "Android 14 needs the mediums"
        opening = self.read()
        body = Message(opening).part(2)
        assert (Message(opening)[1], body[1], len(body[2]), body[4]) == (2, 1, 32, NEXT_PROTOCOL)
        reply = encode({1: 3, 2: {1: 1, 2: os.urandom(32), 3: 100, 4: write_key(self.key)}})
        self.write(reply)
        finish = self.read()
        assert [(each[1], each[2]) for each in body.parts(3)] == [(100, hashlib.sha512(finish).digest())]
        assert Message(finish)[1] == 4
        self._derive(read_key(Message(finish).part(2)[1]), opening + reply, b"server", b"client")
        return request[1].decode(), name_in(request[6])

    def _derive(self, other, transcript, own_role, other_role):
        secret = hashlib.sha256(self.key.exchange(ec.ECDH(), other)).digest()
        auth, later = (derive(secret, b"UKEY2 v1 " + word, transcript) for word in (b"auth", b"next"))
        first, second = (hashlib.sha256(word).digest() for word in (b"D2D", b"SecureMessage"))
        self.own_keys, self.other_keys = (
            [derive(derive(later, first, role), second, use) for use in (b"ENC:2", b"SIG:1")]
            for role in (own_role, other_role)
        )
        total, factor = 0, 1
        for byte in struct.unpack("32b", auth):
            total += byte * factor
            total, factor = abs(total) % 9973 * (-1 if total < 0 else 1), factor * 31 % 9973
        self.pin = f"{abs(total):04}"

    def exchange_responses(self):
        kind, response = unframe(self.read())
        assert (kind, response[1], response[3]) == (CONNECTION_RESPONSE, 0, 1)
        assert response.part(4)[1] != 100, "Samsung breaks off with Linux"
        assert (response[5], response[7], response[9]) == (0, 1, 600000), "Samsung needs these"
        self.write(frame(CONNECTION_RESPONSE, {1: 0, 3: 1, 4: {1: 1}, 7: self.version or None}))

    def exchange_keys(self):
        """Returns what the other end sent to skip the prompt."""
        proof = self.expect(KEY_ENCRYPTION)
        assert (len(proof[1]), len(proof[2])) == (72, 6)
        self.say(KEY_ENCRYPTION, {1: os.urandom(72), 2: os.urandom(6)})
        assert self.expect(KEY_RESULT)[1] == 3
        self.say(KEY_RESULT, {1: 3})
        return proof.get(4)

    # Encrypted frames

    def seal(self, data):
        self.sent += 1
        iv, padder = os.urandom(16), padding.PKCS7(128).padder()
        plain = padder.update(encode({1: data, 2: self.sent})) + padder.finalize()
        body = Cipher(algorithms.AES(self.own_keys[0]), modes.CBC(iv)).encryptor().update(plain)
        content = encode({1: {1: 1, 2: 2, 5: iv, 6: METADATA}, 2: body})
        return encode({1: content, 2: hmac.digest(self.own_keys[1], content, "sha256")})

    def send(self, kind, body=None):
        self.write(self.seal(frame(kind, body)))

    def receive(self):
        """The next frame but keep-alives, as its type and body. The type is None at the end."""
        while (data := self.read()) is not None:
            kind, body = self._open(data)
            if kind != KEEP_ALIVE:
                return kind, body
            self._note_keep_alive(body)
        return None, None

    def take_keep_alive(self):
        kind, body = self._open(self.read())
        assert kind == KEEP_ALIVE
        self._note_keep_alive(body)

    def await_keep_alives(self, number):
        """Waits for the answer to `number`, and for one that the other end sends of its own accord."""
        while not self.keep_alives or number not in self.answered:
            self.take_keep_alive()

    def _note_keep_alive(self, body):
        if body[1]:
            self.answered.append(body[2])
        else:
            self.keep_alives += 1
            self.send(KEEP_ALIVE, {1: 1, 2: body[2]})

    def _open(self, data):
        sealed = Message(data)
        assert sealed[2] == hmac.digest(self.other_keys[1], sealed[1], "sha256")
        header = sealed.part(1).part(1)
        assert (header[1], header[2], header[6]) == (1, 2, METADATA)
        cipher = Cipher(algorithms.AES(self.other_keys[0]), modes.CBC(header[5])).decryptor()
        unpadder = padding.PKCS7(128).unpadder()
        numbered = Message(unpadder.update(cipher.update(sealed.part(1)[2])) + unpadder.finalize())
        self.received += 1
        assert numbered[2] == self.received
        return unframe(numbered[1])

    # Payloads

    def chunk(self, identity, kind, size, offset, body=None, last=False, name=None):
        header = {1: identity, 2: kind, 3: size, 5: name}
        self.send(TRANSFER, {1: 1, 2: header, 3: {1: int(last), 2: offset, 3: body}})

    def payload(self, identity, kind, data, name=None, step=64 << 10):
        for offset in range(0, len(data), step):
            self.chunk(identity, kind, len(data), offset, data[offset : offset + step], name=name)
        self.chunk(identity, kind, len(data), len(data), last=True, name=name)

    def say(self, kind, body=None):
        self.payload(new_id(), BYTES, frame(kind, body), step=1 << 20)

    def take_payload(self):
        """The header and bytes of the next payload, or the frame that came instead as (type, body)."""
        pieces, held, first = [], 0, None
        while True:
            kind, body = self.receive()
            if kind != TRANSFER:
                return kind, body
            if body[1] == 2:
                assert body.part(4)[1] == 2
                pieces, held, first = [], 0, None
                continue
            first = first or body[2]
            header, chunk = body.part(2), body.part(3)
            assert body[1] == 1 and body[2] == first and header[1] != 0 and chunk[2] == held
            if chunk[1] == 1:
                assert not chunk.get(3), "Samsung drops a file whose last chunk has data"
                assert held == header[3]
                assert header[2] == FILE or len(pieces) == 1, "Google reads only the first chunk of bytes"
                return header, b"".join(pieces)
            pieces.append(chunk[3])
            held += len(chunk[3])

    def hear(self):
        """The next sharing frame as (its type, its body), or "disconnection" or "close" for the type."""
        header, data = self.take_payload()
        if not isinstance(header, Message):
            return {DISCONNECTION: "disconnection", None: "close"}[header], data
        assert header[2] == BYTES
        return unframe(data)

    def expect(self, wanted):
        kind, body = self.hear()
        assert kind == wanted, f"expected {wanted}, not {kind}"
        return body

    # The sender's steps

    @classmethod
    def connect(cls, host, port=24821, version=1):
        return cls(socket.create_connection((host, port)), version)

    @classmethod
    def dial(cls, host, port=24821, version=1, name="Pixel"):
        """Returns when the next step is the introduction."""
        link = cls.connect(host, port, version)
        link.request(name)
        link.open_handshake()
        link.finish_handshake()
        link.exchange_responses()
        link.exchange_keys()
        return link

    def introduce(self, *files, texts=()):
        """A file is (ID, name, size) and perhaps a folder; a text is (ID, size)."""
        listed = [{1: name, 2: 0, 3: key, 4: size, 6: key, 7: list(rest)} for key, name, size, *rest in files]
        self.say(INTRODUCTION, {1: listed, 2: [{2: "title", 3: 1, 4: key, 5: size} for key, size in texts]})

    def offer(self, *files, texts=()):
        """Returns the answer's status."""
        self.introduce(*files, texts=texts)
        return self.expect(RESPONSE)[1]

    def await_success(self):
        """A receiver that has everything disconnects, and asks first if both ends know how."""
        body = self.expect("disconnection")
        assert (body[1], body[2]) == (self.version, 0)
        if self.version:
            self.send(DISCONNECTION, {1: 1, 2: 1})
        self.socket.close()
