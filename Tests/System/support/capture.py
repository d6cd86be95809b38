"""Records what crosses the lab's bridge."""

import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lab import Network

from .web import inside

ALL_PROTOCOLS = 3


@contextmanager
def capture(network: Network, only: bool = False) -> Iterator[bytearray]:
    """Gives every frame that passes the switch meanwhile, one after another, once the block has ended.

    With `only`, it leaves out the other networks.
    """
    # With a protocol, it would gather every network's frames until it is bound.
    protocol = 0 if only else socket.htons(ALL_PROTOCOLS)
    tap = inside(network.switch, lambda: socket.socket(socket.AF_PACKET, socket.SOCK_RAW, protocol))
    if only:
        network.switch.shell(f"ip link set {network.bridge} promisc on")
        inside(network.switch, lambda: tap.bind((network.bridge, ALL_PROTOCOLS)))
    tap.settimeout(0.2)
    frames, is_over = bytearray(), False

    def record() -> None:
        while True:
            try:
                frames.extend(tap.recv(1 << 17))
            except TimeoutError:
                if is_over:
                    return

    with tap, ThreadPoolExecutor(1) as thread:
        recording = thread.submit(record)
        try:
            yield frames
        finally:
            is_over = True
            recording.result()
