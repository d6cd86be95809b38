"""The results as Markdown tables, and their place in the documentation."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .payloads import MIB
from .races import RACES, Race
from .results import Result

START: str = "<!-- `make bench` writes from here -->"
END: str = "<!-- to here -->"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.2 else f"{seconds:.2f} s"


def race_table(race: Race, result: Result) -> str:
    rows = []
    medians = result.medians
    for name, rounds in result.rounds.items():
        if not (median := medians.get(name)):
            rows.append([name, "failed", "", "", "", "", ""])
            continue
        times = [figures.seconds for figures in rounds]
        rows.append(
            [
                name,
                duration(median.seconds),
                f"{duration(min(times))} to {duration(max(times))}" if len(times) > 1 else "",
                str(len(times)),
                f"{median.cpu_seconds:.2f} s",
                f"{median.sender_memory / MIB:.0f} / {median.receiver_memory / MIB:.0f} MiB",
                _size(median.wire_bytes),
            ]
        )
    header = ["Tool", "Time", "Range", "Rounds", "CPU", "Memory, out / in", "On the wire"]
    return f"### {race.title} (`{race.name}`)\n\n{_table(header, rows)}"


def summary_table(results: Mapping[str, Result]) -> str:
    """A row for each way in which Nearby ran a race, with its speed beside that of each other tool."""
    rows = []
    for race in RACES:
        result = results[race.name]
        medians = result.medians
        tools = [tool for tool in race.tools if tool.name in medians]
        rivals = [tool.name for tool in tools if not tool.is_ours]
        for name in (tool.name for tool in tools if tool.is_ours):
            ours, way = medians[name], name.removeprefix("Nearby").lstrip(", ")
            # It is not measured where the commands outlast the clock.
            memory = max(ours.sender_memory, ours.receiver_memory)
            rows.append(
                [
                    ", ".join(filter(None, [race.title, way])) + f" (`{race.name}`)",
                    duration(ours.seconds),
                    str(len(result.rounds[name])),
                    ", ".join(f"{rival} **{medians[rival].seconds / ours.seconds:.3g}**" for rival in rivals),
                    f"{memory / MIB:.0f}" if memory else "",
                    _size(ours.wire_bytes),
                ]
            )
    return _table(["Work", "Time", "Rounds", "Times as fast as", "Memory, MiB", "On the wire"], rows)


def target_table(results: Mapping[str, Result]) -> str:
    rows = [
        [race.title, verdict.aim, verdict.measured, "met" if verdict.is_met else "missed"]
        for race in RACES
        if race.name in results
        for verdict in results[race.name].verdicts(race)
    ]
    return _table(["Work", "Aim", "Measured", "Result"], rows)


def update_page(page: Path, results: Mapping[str, Result], chart: str) -> None:
    parts = [
        f"Measured on {_machine()}.",
        f"![Median time of each tool for four kinds of work]({chart})",
        summary_table(results),
    ]
    text = page.read_text()
    before, after = text[: text.index(START)], text[text.index(END) :]
    page.write_text("\n\n".join([before + START, *parts, after]))


def _size(count: float) -> str:
    return f"{count / MIB:.1f} MiB" if count >= MIB else f"{count / 1024:.0f} KiB"


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else os.uname().machine
    version = ".".join(os.uname().release.split(".")[:2])
    return f"{len(os.sched_getaffinity(0))} cores ({processor}) that both ends share, under Linux {version}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [header, ["---"] * len(header), *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
