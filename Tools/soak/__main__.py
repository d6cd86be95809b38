"""The command line of `make soak`."""

import argparse
import sys
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from lab import Lab, why_unavailable
from lab.disks import mount_disk

from .mirror_round import MirrorRound
from .round import Machines, Round
from .transfer_round import TransferRound
from .trash_round import TrashRound
from .watch_round import WatchRound

SCENARIOS: dict[str, type[Round]] = {
    "transfers": TransferRound,
    "mirrors": MirrorRound,
    "trash": TrashRound,
    "watches": WatchRound,
}


def set_up(lab: Lab, with_exfat: bool) -> Machines:
    senders, receiver = [lab.host("alice"), lab.host("carol")], lab.host("receiver")
    for sender in senders:
        # Slow enough that a blow aimed at the middle of a transfer lands there.
        sender.cable.limit("500mbit")
        receiver.run("nearpeer", "trust", sender.run("nearpeer", "id").stdout.strip())
    if with_exfat:
        mount_disk(receiver, "exfat", receiver.home / "stick")
    return Machines(senders, receiver, receiver.home / "stick")


@dataclass
class Score:
    start: float = field(default_factory=time.monotonic)
    played: int = 0
    failed: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)


def play(name: str, seeds: deque[int], arguments: argparse.Namespace, score: Score) -> None:
    """Plays rounds in a lab of its own, until no seed is left."""
    with Lab(programs=arguments.programs, scratch=arguments.scratch) as lab:
        machines = set_up(lab, with_exfat=SCENARIOS[name].USES_EXFAT)
        while True:
            try:
                seed = seeds.popleft()
            except IndexError:
                return
            current = SCENARIOS[name](seed, machines)
            try:
                current.play()
            except (AssertionError, TimeoutError, EOFError) as fault:
                with score.lock:
                    score.failed.append(f"--scenario {name} --seed {seed}")
                    print(f"Seed {seed} of {name} ({'; '.join(current.story)}): {fault}")
                    print(*(each for each in current.processes if " near" in each.label))
            finally:
                current.clean_up()
            with score.lock:
                score.tally += current.tally
                score.played += 1
                if score.played % 50 == 0:
                    seconds = time.monotonic() - score.start
                    print(f"{score.played} rounds, {len(score.failed)} failed, {seconds:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="soak", description="Disturbs transfers and checks what they leave."
    )
    parser.add_argument("--programs", type=Path, required=True, help="the folder of the built commands")
    parser.add_argument("--rounds", type=int, help="of each scenario; default 1000, and 300 of watches")
    parser.add_argument("--jobs", type=int, help="rounds side by side; default 1, and 32 of watches")
    parser.add_argument("--scenario", choices=SCENARIOS, help="default: all")
    parser.add_argument("--seed", type=int, default=1, help="of the first round; each next one adds 1")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="where the files are written")
    arguments = parser.parse_args()
    if reason := why_unavailable():
        sys.exit(f"soak: {reason}. Run it as root.")

    score = Score()
    for name, scenario in SCENARIOS.items():
        if arguments.scenario not in (None, name):
            continue
        seeds = deque(range(arguments.seed, arguments.seed + (arguments.rounds or scenario.ROUNDS)))
        jobs = min(arguments.jobs or scenario.SIDE_BY_SIDE, len(seeds))
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for player in [pool.submit(play, name, seeds, arguments, score) for _ in range(jobs)]:
                    player.result()
            finally:
                seeds.clear()

    print("What happened, counting only the blows and edits that came before the sender had ended:")
    for what, count in sorted(score.tally.items()):
        print(f"{count:6}  {what}")
    print(f"soak: {score.played - len(score.failed)} passed, {len(score.failed)} failed")
    if score.failed:
        sys.exit(f"To repeat the first: make soak ARGS='{score.failed[0]} --rounds 1'")


main()
