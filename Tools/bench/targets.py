"""What Nearby aims for in a race, as ratios and bounds that hold on any machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from .heat import Figures
from .payloads import MIB
from .tools import NEARBY, Tool


@dataclass(frozen=True)
class Verdict:
    aim: str
    measured: str
    is_met: bool


class Target(Protocol):
    @property
    def tools(self) -> list[Tool]:
        """The tools whose figures it needs."""

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict: ...


@dataclass(frozen=True)
class Speed:
    factor: float
    rival: Tool
    ours: Tool = NEARBY

    @property
    def tools(self) -> list[Tool]:
        return [self.ours, self.rival]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        ratio = medians[self.rival.name].seconds / medians[self.ours.name].seconds
        subject = "" if self.ours.name == NEARBY.name else f"{self.ours.name}: "
        aim = f"{subject}{self.factor:.2g}× the speed of {self.rival.name}"
        return Verdict(aim, f"{ratio:.2f}×", ratio >= self.factor)


@dataclass(frozen=True)
class WireShare:
    percent: float

    @property
    def tools(self) -> list[Tool]:
        return [NEARBY]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        percent = 100 * medians[NEARBY.name].wire_bytes / size
        aim = f"at most {self.percent}% of the file on the wire"
        return Verdict(aim, f"{percent:.2f}%", percent <= self.percent)


@dataclass(frozen=True)
class WireExcess:
    mebibytes: int

    @property
    def tools(self) -> list[Tool]:
        return [NEARBY]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        excess = (medians[NEARBY.name].wire_bytes - size) / MIB
        aim = f"at most {self.mebibytes} MiB beyond the file on the wire, over both attempts"
        return Verdict(aim, f"{excess:.1f} MiB", excess <= self.mebibytes)


@dataclass(frozen=True)
class Time:
    seconds: float
    ours: Tool

    @property
    def tools(self) -> list[Tool]:
        return [self.ours]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        seconds = medians[self.ours.name].seconds
        return Verdict(f"under {self.seconds:g} s", f"{seconds:.2f} s", seconds < self.seconds)


@dataclass(frozen=True)
class WireBytes:
    kibibytes: int

    @property
    def tools(self) -> list[Tool]:
        return [NEARBY]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        wire = medians[NEARBY.name].wire_bytes / 1024
        return Verdict(f"under {self.kibibytes} KiB on the wire", f"{wire:.0f} KiB", wire < self.kibibytes)


@dataclass(frozen=True)
class Idle:
    ours: Tool

    @property
    def tools(self) -> list[Tool]:
        return [self.ours]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        seconds = medians[self.ours.name].cpu_seconds
        return Verdict("no processor time while idle", f"{seconds:.2f} s", seconds == 0)


@dataclass(frozen=True)
class Memory:
    mebibytes: int
    ours: Tool

    @property
    def tools(self) -> list[Tool]:
        return [self.ours]

    def judge(self, medians: Mapping[str, Figures], size: int) -> Verdict:
        figures = medians[self.ours.name]
        peak = max(figures.sender_memory, figures.receiver_memory) / MIB
        return Verdict(f"at most {self.mebibytes} MiB on each end", f"{peak:.0f} MiB", peak <= self.mebibytes)
