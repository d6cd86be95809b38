"""A cable that holds every packet back, for kernels without netem: `delay_line.py SECONDS`.

It creates the interfaces near0 and far0 and passes packets between them, so TCP itself sees the delay.
"""

import fcntl
import os
import select
import struct
import sys
import time
from collections import deque
from contextlib import suppress

TUNSETIFF: int = 0x400454CA
IFF_TUN_NO_PI: int = 0x1001


def open_interface(name: str) -> int:
    descriptor = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(descriptor, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN_NO_PI))
    return descriptor


def main(delay: float) -> None:
    near, far = open_interface("near0"), open_interface("far0")
    print("ready", flush=True)
    held: deque[tuple[float, int, bytes]] = deque()
    while True:
        timeout = max(0.0, held[0][0] - time.monotonic()) if held else None
        for entrance in select.select([near, far], [], [], timeout)[0]:
            due = time.monotonic() + delay
            with suppress(BlockingIOError):
                for _ in range(32):
                    held.append((due, far if entrance == near else near, os.read(entrance, 65536)))
        while held and held[0][0] <= time.monotonic():
            _, way_out, packet = held.popleft()
            with suppress(OSError):  # an interface that is still down drops the packet
                os.write(way_out, packet)


if __name__ == "__main__":
    main(float(sys.argv[1]))
