"""The command line of `make bench`."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from lab import why_unavailable

from . import chart, report, results
from .races import RACES
from .runner import Runner

REPOSITORY: Path = Path(__file__).resolve().parents[2]
STORED: Path = REPOSITORY / ".build/bench.json"
PAGE: Path = REPOSITORY / "docs/performance.md"
CHART: Path = PAGE.with_suffix(".svg")


def parse_arguments() -> argparse.Namespace:
    names = [race.name for race in RACES]
    parser = argparse.ArgumentParser(
        prog="bench",
        description="Races Nearby against other tools. Once every race has been run at full size with "
        "all its tools, each such run updates docs/performance.md.",
    )
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"any of {', '.join(names)}; default all")
    parser.add_argument("--programs", type=Path, required=True, help="the folder of the built commands")
    parser.add_argument("--tool", action="append", help="run only the tools whose names start so; repeatable")
    parser.add_argument("--rounds", type=int, default=5, help="the most rounds for a tool (default 5)")
    parser.add_argument(
        "--budget", type=float, default=300, help="seconds for a tool in a race (default 300)"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies all sizes, for a quick trial")
    parser.add_argument("--disk", type=Path, default=Path("/var/tmp"), help="where the disk races write")
    arguments = parser.parse_args()
    if unknown := set(arguments.races) - set(names):
        parser.error(f"no race is called {', '.join(sorted(unknown))}; there are {', '.join(names)}")
    return arguments


def run_races(arguments: argparse.Namespace, runner: Runner) -> dict[str, results.Result]:
    measured = {}
    for race in RACES:
        tools = [tool for tool in race.tools if tool.name.startswith(tuple(arguments.tool or [""]))]
        tools = [tool for tool in tools if tool.is_installed]
        if tools and race.name in (arguments.races or [race.name]):
            measured[race.name] = runner.run(race, tools)
            print(report.race_table(race, measured[race.name]), end="\n\n", flush=True)
    return measured


def publish(measured: dict[str, results.Result]) -> None:
    known = results.load(STORED) | measured
    results.save(known, STORED)
    if all(race.name in known for race in RACES):
        CHART.write_text(chart.draw(known))
        report.update_page(PAGE, known, CHART.name)
        print(f"\nUpdated {PAGE.relative_to(REPOSITORY)}.")


def main() -> None:
    arguments = parse_arguments()
    if reason := why_unavailable():
        sys.exit(f"bench: {reason}. Run it as root.")
    if os.getpid() != 1:
        # In namespaces of its own, no server and no mount can outlive the run.
        os.execvp("unshare", ["unshare", "--pid", "--mount-proc", "--kill-child", *sys.orig_argv])

    with tempfile.TemporaryDirectory() as memory, tempfile.TemporaryDirectory(dir=arguments.disk) as disk:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80%", "tmpfs", memory], check=True)
        try:
            options = (arguments.scale, arguments.rounds, arguments.budget)
            measured = run_races(arguments, Runner(arguments.programs, Path(memory), Path(disk), *options))
        finally:
            subprocess.run(["umount", "--lazy", memory], check=True)

    print(report.target_table(measured))
    ours = {tool.name for race in RACES for tool in race.tools if tool.is_ours}
    if any(
        not rounds for result in measured.values() for name, rounds in result.rounds.items() if name in ours
    ):
        sys.exit("bench: a transfer by Nearby failed.")
    if arguments.scale == 1 and not arguments.tool:
        publish(measured)


main()
