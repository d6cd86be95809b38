"""A Bluetooth peer that speaks no Nearby. It uses the kernel's sockets, and so runs outside the hosts."""

import ctypes
import os
import socket
import struct
import subprocess

from lab import PATIENCE

from .bluetooth import RECEIVER_UUID, adapter_address
from .host import RadioHost

_libc = ctypes.CDLL(None, use_errno=True)


def _attach(call, channel: socket.socket, host: RadioHost, psm: int) -> None:
    """Python's own addresses cannot say LE."""
    device = bytes.fromhex(adapter_address(host).replace(":", ""))[::-1]
    address = struct.pack("<HH6sHBx", socket.AF_BLUETOOTH, psm, device, 0, 1)
    if call(channel.fileno(), address, len(address)):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _channel(host: RadioHost, psm: int) -> socket.socket:
    channel = socket.socket(socket.AF_BLUETOOTH, socket.SOCK_STREAM, socket.BTPROTO_L2CAP)
    _attach(_libc.bind, channel, host, psm)
    return channel


def dial(host: RadioHost, other: RadioHost, psm: int) -> socket.socket:
    channel = _channel(host, 0)
    _attach(_libc.connect, channel, other, psm)
    channel.settimeout(PATIENCE)
    return channel


def listen(host: RadioHost, psm: int) -> socket.socket:
    listener = _channel(host, psm)
    listener.listen()
    listener.settimeout(PATIENCE)
    return listener


def is_hung_up_on(channel: socket.socket) -> bool:
    try:
        while channel.recv(4096):
            pass
    except ConnectionError:
        pass
    except TimeoutError:
        return False
    return True


def _manage(host: RadioHost, *words: str) -> None:
    command = ["btmgmt", "--index", host.adapter.removeprefix("hci"), *words]
    # It stops early if its input has ended.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.wait(PATIENCE) == 0


def advertise(host: RadioHost, data: bytes) -> None:
    """Broadcasts `data` as a receiver's, until `stop_advertising`."""
    field = b"\x21" + RECEIVER_UUID + data
    _manage(
        host, "add-adv", "--connectable", "--general-discov", "-d", (bytes([len(field)]) + field).hex(), "1"
    )


def stop_advertising(host: RadioHost) -> None:
    _manage(host, "rm-adv", "1")
