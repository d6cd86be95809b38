"""Quick Share's rate and memory between our own two ends. See `make check-quickshare`."""

import filecmp
import os
import time

from support import make_file, start_receiver
from support.commands import MIB, peak_memory

SIZE = int(os.environ.get("NEARBY_QUICKSHARE_MIB", 4096)) * MIB
LINK = 1e9 / 8


def test_a_large_file_fills_a_gigabit_link_each_way_in_little_memory(alice, bob):
    file = make_file(alice.home / "large", SIZE)
    figures = []
    for source, target in (alice, bob), (bob, alice):
        source.cable.limit("1gbit")
        receiver = start_receiver(target, "--quickshare", "--yes")
        os.sync()
        start = time.monotonic()
        send = "nearsend", "--protocol", "quickshare", "--to", target.address, file
        source.run("time", "--format=%M", "--output=peak", *send, timeout=600)
        share = SIZE / (time.monotonic() - start) / LINK
        peaks = int((source.home / "peak").read_text()) * 1024, peak_memory(receiver)
        print(
            f"\n{share:.1%} of the link; sender {peaks[0] / MIB:.0f} MiB, receiver {peaks[1] / MIB:.0f} MiB"
        )
        figures.append((share, max(peaks)))
        copy = target.home / "in/large"
        assert filecmp.cmp(file, copy, shallow=False)
        file.unlink()
        file = copy
    assert all(share >= 0.9 and peak <= 64 * MIB for share, peak in figures)
