"""What a race measured, and the file that keeps it so that races can be rerun one at a time."""

import json
import statistics
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from .heat import Figures
from .races import Race
from .targets import Verdict


@dataclass(frozen=True)
class Result:
    size: int
    # By the tool's name. A tool that failed has no rounds.
    rounds: dict[str, list[Figures]]

    @property
    def medians(self) -> dict[str, Figures]:
        return {
            name: Figures(*map(statistics.median, zip(*map(astuple, rounds), strict=True)))
            for name, rounds in self.rounds.items()
            if rounds
        }

    def verdicts(self, race: Race) -> list[Verdict]:
        medians = self.medians
        ready = [target for target in race.targets if all(tool.name in medians for tool in target.tools)]
        return [target.judge(medians, self.size) for target in ready]


def load(path: Path) -> dict[str, Result]:
    stored = json.loads(path.read_text()) if path.exists() else {}
    return {
        race: Result(
            result["size"],
            {tool: [Figures(**figures) for figures in rounds] for tool, rounds in result["rounds"].items()},
        )
        for race, result in stored.items()
    }


def save(results: dict[str, Result], path: Path) -> None:
    path.write_text(json.dumps({race: asdict(result) for race, result in results.items()}))
