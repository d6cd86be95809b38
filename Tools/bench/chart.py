"""Draws the main races as an SVG of horizontal bars, for a light or a dark page."""

from collections.abc import Mapping
from html import escape

from .races import RACES, Race
from .report import duration
from .results import Result

PANEL_WIDTH: int = 440
PANEL_HEIGHT: int = 215
LABEL_WIDTH: int = 165
LONGEST_BAR: int = 195
ROW_HEIGHT: int = 23
# A tool this many times slower than the median one is cut short, or it would flatten the others.
OUTLIER: float = 3

STYLE: str = """
text { font: 13px system-ui, sans-serif; fill: #57606a }
.title { font-size: 15px } .title, text.ours { font-weight: 600; fill: #1f2328 }
rect { fill: #afb8c1 } rect.ours { fill: #0a7ea4 } .page { fill: #fff }
@media (prefers-color-scheme: dark) {
  text { fill: #9da7b3 } .title, text.ours { fill: #e6edf3 }
  rect { fill: #484f58 } rect.ours { fill: #39b8e0 } .page { fill: #0d1117 }
}
"""


def draw(results: Mapping[str, Result]) -> str:
    races = [race for race in RACES if race.is_charted and race.name in results]
    width, height = 2 * PANEL_WIDTH, (len(races) + 1) // 2 * PANEL_HEIGHT + 20
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
        "<title>Median time of each tool; shorter is better</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="page" width="{width}" height="{height}" rx="8"/>',
    ]
    for index, race in enumerate(races):
        place = f"translate({index % 2 * PANEL_WIDTH + 16} {index // 2 * PANEL_HEIGHT + 28})"
        lines += [f'<g transform="{place}">', *_panel(race, results[race.name]), "</g>"]
    note = "Median time; shorter is better. tar | nc is not encrypted."
    return "\n".join([*lines, f'<text x="16" y="{height - 12}">{note}</text>', "</svg>\n"])


def _panel(race: Race, result: Result) -> list[str]:
    times = sorted((figures.seconds, name) for name, figures in result.medians.items())
    ours = {tool.name for tool in race.tools if tool.is_ours}
    longest = min(times[-1][0], OUTLIER * times[len(times) // 2][0]) if times else 1
    lines = [f'<text class="title">{escape(race.title)}</text>']
    for row, (seconds, name) in enumerate(times):
        top, length = 14 + row * ROW_HEIGHT, max(2, round(LONGEST_BAR * min(1, seconds / longest)))
        kind = ' class="ours"' if name in ours else ""
        lines += [
            f'<text{kind} x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{escape(name)}</text>',
            f'<rect{kind} x="{LABEL_WIDTH}" y="{top}" width="{length}" height="17" rx="2"/>',
            f'<text{kind} x="{LABEL_WIDTH + length + 6}" y="{top + 13}">{duration(seconds)}</text>',
        ]
        if seconds > longest:
            lines.append(
                f'<rect class="page" x="{LABEL_WIDTH + length - 16}" y="{top}" width="4" height="17"/>'
            )
    return lines
