"""Runs the tools of a race in turn, round after round, and checks every copy."""

import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from lab import Lab, differences

from .heat import Figures, Heat, HeatError
from .payloads import size_of
from .races import Race
from .results import Result
from .tools import Tool
from .track import Track


@dataclass(frozen=True)
class Runner:
    programs: Path
    memory: Path
    disk: Path
    scale: float
    rounds: int
    # Seconds after which a tool that a target names gets no further round. Others get a twentieth of it.
    budget: float

    def run(self, race: Race, tools: list[Tool]) -> Result:
        source = self.memory / race.payload.__name__
        if not source.exists():
            race.payload(source, self.scale)
        named = {tool.name for target in race.targets for tool in target.tools}
        time_left = {tool.name: self.budget / (1 if tool.name in named else 20) for tool in tools}
        rounds: dict[str, list[Figures]] = {tool.name: [] for tool in tools}

        with Lab(programs=self.programs, scratch=self.memory) as lab:
            track = Track(lab, race.link)
            if any(tool.is_ours for tool in tools):
                # An identity is made once in a device's life, so it is made off the clock.
                for host in track.sender, *track.receivers:
                    host.run("nearpeer", "id")
            self._warm_up(source)
            for tool in tools * self.rounds:
                if time_left[tool.name] <= 0:
                    continue
                start = time.monotonic()
                try:
                    rounds[tool.name].append(self._heat(race, tool, track, source))
                    time_left[tool.name] -= time.monotonic() - start
                except (HeatError, TimeoutError) as error:
                    print(f"{tool.name} failed: {error}", file=sys.stderr)
                    rounds[tool.name], time_left[tool.name] = [], 0
        return Result(size_of(source), rounds)

    def _warm_up(self, source: Path) -> None:
        """A virtual machine is slow to hand out fresh memory, which would count against the first tool."""
        with (self.memory / "warm-up").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, max(1, size_of(source) * 3 // 2))
            os.unlink(file.name)

    def _heat(self, race: Race, tool: Tool, track: Track, source: Path) -> Figures:
        destination = (self.disk if race.on_disk else self.memory) / "received"
        copy = destination / source.name
        destination.mkdir()
        if race.held:
            race.held(source, copy)
        if race.on_disk:
            os.sync()
        heat = Heat(track, source, destination)
        try:
            tool.run(heat)
            if race.makes_copy and (found := differences(source, copy)):
                raise HeatError(found[0])
        finally:
            figures = heat.close()
            shutil.rmtree(destination)
        return figures
