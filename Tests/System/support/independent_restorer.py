"""Asks a receiver for earlier copies, as nearby-transfer(7) describes it, and reports all that it is told.

    independent_restorer.py IDENTITY HOST PORT send FOLDER | list PATH | fetch PATH [MILLISECONDS]

IDENTITY is a folder that keeps its key. PATH goes out as it is given.
"""

import os
import sys
from pathlib import Path

from independent_client import STREAM, Frame, Link, field, integer, parse_fields, report, send_folder

RESTORE: bytes = bytes([10, 1, 66])
OFFER, FINISH, VERSION = 1, 11, 26


def ask(link: Link, request: bytes) -> None:
    link.invite(RESTORE)
    link.send(Frame.OPEN, field(2, b"nearby.share"), STREAM)
    link.send(Frame.DATA, field(1, os.urandom(8).hex().encode()) + field(6, 0) + request, STREAM)
    link.send(Frame.FINISH, b"", STREAM)
    arrived = b""
    while True:
        kind, _, body = link.receive()
        arrived += body if kind == Frame.DATA else b""
        while len(arrived) >= 4 and len(arrived) >= (end := 4 + int.from_bytes(arrived[1:4], "big")):
            message, fields, arrived = arrived[0], parse_fields(arrived[4:end]), arrived[end:]
            if message == VERSION:
                report("version", path=os.fsdecode(fields[1]), size=integer(fields, 3))
            elif message == OFFER:
                return report("offer", files=integer(fields, 4), bytes=integer(fields, 6))
            elif message == FINISH:
                return None


def main(identity: str, host: str, port: str, action: str, path: str, time: str | None = None) -> None:
    link = Link(host, int(port), futuristic=False, identity=Path(identity))
    if action == "send":
        return send_folder(link, Path(path))
    request = field(25, os.fsencode(path)) if path else b""
    request += field(26) if action == "list" else field(28, int(time)) if time else b""
    try:
        ask(link, request)
    except ConnectionError as refusal:
        report("refused", reason=str(refusal))
    return link.leave()


if __name__ == "__main__":
    main(*sys.argv[1:])
