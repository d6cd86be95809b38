"""run_example.py EXAMPLE PROGRAMS: has the README's example, once built, send its file to nearrecv."""

import sys
from pathlib import Path

from lab import Lab, differences, why_unavailable


def main(example: Path, programs: Path) -> None:
    if reason := why_unavailable():
        print(f"The example was built, but running it is skipped: {reason}")
        return
    with Lab(programs=programs) as lab:
        desk, attic = lab.host("desk"), lab.host("attic")
        report = desk.home / "report.pdf"
        report.write_bytes(bytes(range(256)) * 4096)
        receiver = attic.start("nearrecv", "--yes", "--once", "in")
        desk.run(example)
        if receiver.wait() != 0 or differences(report, attic.home / "in/report.pdf"):
            sys.exit(f"The example's file did not arrive: {receiver}")
    print("The example sent its file.")


main(Path(sys.argv[1]), Path(sys.argv[2]))
