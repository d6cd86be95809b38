"""The command line of `make soak`."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from lab import Lab, why_unavailable
from lab.disks import mount_disk

from .mirror_round import MirrorRound
from .round import Machines, Round
from .transfer_round import TransferRound
from .trash_round import TrashRound

SCENARIOS: dict[str, type[Round]] = {"transfers": TransferRound, "mirrors": MirrorRound, "trash": TrashRound}


def set_up(lab: Lab, with_exfat: bool) -> Machines:
    senders, receiver = [lab.host("alice"), lab.host("carol")], lab.host("receiver")
    for sender in senders:
        # Slow enough that a blow aimed at the middle of a transfer lands there.
        sender.cable.limit("500mbit")
        receiver.run("nearpeer", "trust", sender.run("nearpeer", "id").stdout.strip())
    if with_exfat:
        mount_disk(receiver, "exfat", receiver.home / "stick")
    return Machines(senders, receiver, receiver.home / "stick")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="soak", description="Disturbs transfers and checks what they leave."
    )
    parser.add_argument("--programs", type=Path, required=True, help="the folder of the built commands")
    parser.add_argument("--rounds", type=int, default=1000, help="of each scenario; default 1000")
    parser.add_argument("--scenario", choices=SCENARIOS, help="default: all")
    parser.add_argument("--seed", type=int, default=1, help="of the first round; each next one adds 1")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="where the files are written")
    arguments = parser.parse_args()
    if reason := why_unavailable():
        sys.exit(f"soak: {reason}. Run it as root.")

    start = time.monotonic()
    tally: Counter[str] = Counter()
    names = [name for name in SCENARIOS if arguments.scenario in (None, name)]
    rounds = [(name, arguments.seed + number) for name in names for number in range(arguments.rounds)]
    failed = []
    with Lab(programs=arguments.programs, scratch=arguments.scratch) as lab:
        machines = set_up(lab, with_exfat=any(SCENARIOS[name].USES_EXFAT for name in names))
        for number, (name, seed) in enumerate(rounds, 1):
            current = SCENARIOS[name](seed, machines)
            try:
                current.play()
            except (AssertionError, TimeoutError, EOFError) as fault:
                failed.append(f"--scenario {name} --seed {seed}")
                print(f"Seed {seed} of {name} ({'; '.join(current.story)}): {fault}")
                print(*(each for each in current.processes if "$ near" in each.label))
            finally:
                current.clean_up()
            tally += current.tally
            if number % 50 == 0:
                print(f"{number} rounds, {len(failed)} failed, {time.monotonic() - start:.0f} s", flush=True)

    print("What happened, counting only the blows and edits that came before the sender had ended:")
    for what, count in sorted(tally.items()):
        print(f"{count:6}  {what}")
    print(f"soak: {len(rounds) - len(failed)} passed, {len(failed)} failed")
    if failed:
        sys.exit(f"To repeat the first: make soak ARGS='{failed[0]} --rounds 1'")


main()
