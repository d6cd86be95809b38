"""The command line of `make soak`."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from lab import Lab, why_unavailable
from lab.disks import mount_disk

from .mirror_round import MirrorRound
from .round import Interruption, Round

SCENARIOS: list[str] = ["transfers", "mirrors"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="soak", description="Interrupts transfers and checks what arrives.")
    parser.add_argument("--programs", type=Path, required=True, help="the folder of the built commands")
    parser.add_argument("--rounds", type=int, default=1000, help="of each scenario; default 1000")
    parser.add_argument("--scenario", choices=SCENARIOS, help="default: both")
    parser.add_argument("--seed", type=int, default=1, help="of the first round; each next one adds 1")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="where the files are written")
    arguments = parser.parse_args()
    if reason := why_unavailable():
        sys.exit(f"soak: {reason}. Run it as root.")

    start = time.monotonic()
    hits: Counter[Interruption] = Counter()
    seeds = range(arguments.seed, arguments.seed + arguments.rounds)
    rounds = [(name, seed) for name in SCENARIOS if arguments.scenario in (None, name) for seed in seeds]
    failed = []
    with Lab(programs=arguments.programs, scratch=arguments.scratch) as lab:
        sender, receiver = lab.host("sender"), lab.host("receiver")
        # Slow enough that a blow aimed at the middle of a transfer lands there.
        sender.cable.limit("500mbit")
        receiver.run("nearpeer", "trust", sender.run("nearpeer", "id").stdout.strip())
        stick = receiver.home / "stick"
        if arguments.scenario != "mirrors":
            mount_disk(receiver, "exfat", stick)
        for number, (name, seed) in enumerate(rounds, 1):
            current = (
                MirrorRound(seed, sender, receiver)
                if name == "mirrors"
                else Round(seed, sender, receiver, stick)
            )
            try:
                current.play()
            except (AssertionError, TimeoutError, EOFError) as fault:
                failed.append(f"--scenario {name} --seed {seed}")
                print(f"Seed {seed} of {name} ({'; '.join(current.story)}): {fault}")
                print(*(each for each in sender.processes + receiver.processes if "$ near" in each.label))
            finally:
                current.clean_up()
            hits += current.hits
            if number % 50 == 0:
                print(f"{number} rounds, {len(failed)} failed, {time.monotonic() - start:.0f} s", flush=True)

    print("Interruptions that came before the sender had ended:")
    for interruption in Interruption:
        print(f"{hits[interruption]:6}  {interruption.value}")
    print(f"soak: {len(rounds) - len(failed)} passed, {len(failed)} failed")
    if failed:
        sys.exit(f"To repeat the first: make soak ARGS='{failed[0]} --rounds 1'")


main()
