"""A strict stand-in for the LocalSend app 1.18, written from what is documented of it.

    localsend_app.py receive FOLDER [OPTION]...   is found, takes offers, and prints what happens as JSON
    localsend_app.py find [OPTION]...             announces itself, and prints who answers

Like the app, it refuses a handshake without a client certificate, pins whoever it calls, never answers by
UDP, has one slot, and rejects JSON that lacks a required key. Its calls are also a library, for scripts.
"""

import argparse
import ctypes
import hashlib
import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import threading
import uuid
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

GROUP, PORT, API = "224.0.0.167", 53317, "/api/localsend/v2/"
DEVICE = {"alias": str, "version": str, "fingerprint": str, "port": int, "protocol": str}
FILE = {"id": str, "fileName": str, "size": int, "fileType": str}
TRUST_ALL = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 1)
OUTPUT = threading.Lock()


def say(event, **fields):
    with OUTPUT:
        print(json.dumps({"event": event, **fields}), flush=True)


def fingerprint(der):
    return hashlib.sha256(der).hexdigest().upper()


def check(value, required):
    assert all(type(value.get(key)) is kind for key, kind in required.items()), value
    assert value.get("download", False) in (True, False)
    assert value.get("protocol", "https") in ("http", "https")
    return value


class Identity:
    """A self-signed certificate, kept in `folder`."""

    def __init__(self, folder, alias="Nice Orange", port=PORT, protocol="https", **claims):
        self.file = Path(folder) / "localsend.pem"
        if not self.file.exists():
            self.file.parent.mkdir(parents=True, exist_ok=True)
            key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", self.file]
            command = ["openssl", "req", "-x509", *key, "-subj", "/CN=LocalSend User", "-out", self.file]
            subprocess.run(command, check=True, capture_output=True)
        pem = self.file.read_text()
        der = ssl.PEM_cert_to_DER_cert(pem[pem.index(ssl.PEM_HEADER) :])
        self.info = {
            **{"alias": alias, "version": "2.2", "deviceModel": None, "deviceType": "mobile"},
            **{"fingerprint": fingerprint(der), "port": port, "protocol": protocol, **claims},
        }

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.file)
        context.load_verify_locations(self.file)
        context.verify_mode = ssl.CERT_REQUIRED
        # The ssl module cannot demand a certificate and take any issuer, so this goes to OpenSSL itself.
        # Its SSL_CTX is the first field of the Python object.
        native = ctypes.c_void_p.from_address(id(context) + object.__basicsize__)
        ctypes.CDLL("libssl.so.3").SSL_CTX_set_cert_verify_callback(native, TRUST_ALL, None)
        return context

    def connect(self, host, port=PORT, expected=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.set_alpn_protocols(["http/1.1"])
        context.load_cert_chain(self.file)
        connection = http.client.HTTPSConnection(host, port, context=context)
        connection.connect()
        shown = fingerprint(connection.sock.getpeercert(binary_form=True))
        assert expected in (None, shown), "the certificate is not the announced one"
        return connection

    def call(self, host, route, body=b"", port=PORT, expected=None):
        """Returns the status and the parsed answer. A body that is an iterator goes in chunks."""
        connection = self.connect(host, port, expected)
        connection.request("POST", API + route, json.dumps(body) if isinstance(body, dict) else body)
        response = connection.getresponse()
        answer = response.read()
        connection.close()
        return response.status, json.loads(answer) if answer else None

    def offer(self, host, files, query=""):
        """Offers files, given as the fields that differ from a default. Their IDs are "0", "1"..."""
        default = {"size": 0, "fileType": "application/octet-stream", "sha256": None, "preview": None}
        listed = {str(n): {"id": str(n), **default, **file} for n, file in enumerate(files)}
        return self.call(host, "prepare-upload" + query, {"info": self.info, "files": listed})

    def upload(self, host, permit, file, chunks):
        return self.call(host, upload_route(permit, file), iter(chunks))[0]


def upload_route(permit, file):
    return f"upload?sessionId={permit['sessionId']}&fileId={file}&token={permit['files'][str(file)]}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        if self.server.context:
            self.request = self.server.context.wrap_socket(self.request, server_side=True)
        super().setup()

    def log_message(self, *_):
        pass

    def reply(self, status, body=None, headers=()):
        data = json.dumps(body).encode() if body is not None else b""
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def pieces(self):
        left = int(self.headers["Content-Length"])
        while left and (piece := self.rfile.read(min(left, 1 << 18))):
            left -= len(piece)
            yield piece

    def describe(self):
        self.reply(200, {k: v for k, v in self.server.me.info.items() if k not in ("port", "protocol")})

    def do_GET(self):
        if self.path != API + "info":
            return self.reply(404)
        self.describe()

    def do_POST(self):
        url = urlsplit(self.path)
        route, query = url.path.removeprefix(API), dict(parse_qsl(url.query))
        say("request", route=route, **query)
        if route == "upload":
            return self.upload(**query)
        body = b"".join(self.pieces())
        try:
            getattr(self, route.replace("-", "_"))(json.loads(body or "null"), **query)
        except (AssertionError, ValueError) as error:
            say("violation", error=repr(error))
            self.reply(400)

    def caller(self, info):
        check(info, DEVICE)
        if self.server.context:
            assert info["fingerprint"] == fingerprint(self.request.getpeercert(binary_form=True))
        return info

    def register(self, body):
        say("device", host=self.client_address[0], **self.caller(body))
        self.describe()

    def prepare_upload(self, body, pin=None):
        app, options = self.server, self.server.options
        if options.pin and app.misses >= 3:
            return self.reply(429)
        if options.pin and pin != options.pin:
            app.misses += pin is not None
            return self.reply(401)
        files = body["files"]
        assert files and all(check(file, FILE)["id"] == key for key, file in files.items())
        sender = self.caller(body["info"])
        if app.waiting:
            return self.reply(409)
        say("offer", files=list(files.values()), alias=sender["alias"])
        first = next(iter(files.values()))
        if options.answer == "freeze":
            # Sent to the process, the signal would let this thread run on for a moment.
            signal.raise_signal(signal.SIGSTOP)
        if options.answer == "never":
            self.rfile.read(1)
            return say("hung_up")
        if options.answer:
            return self.reply(int(options.answer), {"message": "no \x1b[31m"}, [("Location", "/elsewhere")])
        if len(files) == 1 and first["fileType"].startswith("text/") and first.get("preview") is not None:
            assert first["size"] == len(first["preview"].encode())
            say("text", text=first["preview"])
            # The answer would wait for a user to close the message.
            self.close_connection = True
            return self.rfile.read(1)
        app.session, app.sender = str(uuid.uuid4()), (self.client_address[0], sender)
        app.waiting = {k: (str(uuid.uuid4()), f) for k, f in files.items() if f["fileName"] != options.skip}
        self.reply(200, {"sessionId": app.session, "files": {k: v[0] for k, v in app.waiting.items()}})

    def cancel(self, _, sessionId=None):  # noqa: N803
        if sessionId == self.server.session:
            self.server.waiting = {}
        self.reply(200)

    def upload(self, sessionId, fileId, token):  # noqa: N803
        app = self.server
        expected, file = app.waiting.get(fileId, (None, None))
        if (sessionId, token, self.client_address[0]) != (app.session, expected, app.sender[0]):
            self.close_connection = True
            return self.reply(403)
        path, digest = app.options.folder / file["fileName"], hashlib.sha256()
        path.parent.mkdir(parents=True, exist_ok=True)
        size = 0
        with open(os.devnull if app.options.discard else path, "wb") as output:
            for piece in self.pieces():
                if app.options.cancel and size == 0:
                    host, info = app.sender
                    app.me.call(
                        host, f"cancel?sessionId={app.session}", b"", info["port"], info["fingerprint"]
                    )
                size += output.write(piece)
                digest.update(piece)
        if size == file["size"] and file.get("sha256"):
            assert file["sha256"] == digest.hexdigest()
            if app.options.mismatches > 0:
                app.options.mismatches -= 1
                return self.reply(422)
        app.waiting.pop(fileId, None)
        if size != file["size"]:
            path.unlink(missing_ok=True)
            return self.reply(500)
        if (modified := (file.get("metadata") or {}).get("modified")) and not app.options.discard:
            os.utime(path, (0, datetime.fromisoformat(modified).timestamp()))
        say("saved", name=file["fileName"], size=size, sha256=digest.hexdigest())
        self.reply(200)


def answer_datagrams(listener, me):
    """Registers with the sender of every datagram, and lists it only if its certificate is as announced."""
    while True:
        datagram, (host, _) = listener.recvfrom(65536)
        info = check(json.loads(datagram), DEVICE)
        if info["fingerprint"] == me.info["fingerprint"] or info["protocol"] != "https":
            continue
        try:
            status, answer = me.call(host, "register", me.info, info["port"], info["fingerprint"])
        except (OSError, AssertionError, http.client.HTTPException):
            continue
        if status == 200:
            check(answer, {"alias": str, "version": str})
            say("device", host=host, **info)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["receive", "find"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--address", required=True, help="this host's, for multicast")
    parser.add_argument("--keys", default="keys", help="the folder of the certificate")
    parser.add_argument("--alias", default="Nice Orange")
    parser.add_argument("--protocol", default="https")
    parser.add_argument("--claim", help="announce this fingerprint instead of the certificate's")
    parser.add_argument("--pin")
    parser.add_argument("--answer", help="answer every offer with this status, `never`, or `freeze`")
    parser.add_argument("--skip", help="leave out the file of this name")
    parser.add_argument("--cancel", action="store_true", help="cancel when an upload begins")
    parser.add_argument("--mismatches", type=int, default=0, help="answer 422 this many times")
    parser.add_argument("--discard", action="store_true", help="check files but do not keep them")
    options = parser.parse_args()

    claims = {"fingerprint": options.claim} if options.claim else {}
    me = Identity(options.keys, options.alias, protocol=options.protocol, **claims)
    app = ThreadingHTTPServer(("", PORT), Handler, bind_and_activate=False)
    # The usual binding looks up the host's name, which a lab has no server for.
    app.socket = socket.create_server(("", PORT))
    app.context = me.server_context() if options.protocol == "https" else None
    app.me, app.options, app.waiting, app.session, app.misses = me, options, {}, None, 0

    udp, own = socket.socket(socket.AF_INET, socket.SOCK_DGRAM), socket.inet_aton(options.address)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    udp.bind(("", PORT))
    udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(GROUP) + own)
    udp.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, own)
    threading.Thread(target=answer_datagrams, args=(udp, me), daemon=True).start()
    if options.role == "find":
        udp.sendto(json.dumps({**me.info, "announce": True}).encode(), (GROUP, PORT))
    say("ready", fingerprint=me.info["fingerprint"])
    app.serve_forever()


if __name__ == "__main__":
    main()
