"""The races: what is sent, over which link, by which tools, and what Nearby aims for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import mirrors, payloads, rooms, tools
from .targets import Idle, Memory, Speed, Target, Time, WireBytes, WireExcess, WireShare
from .tools import NEARBY, NETCAT, RSYNC, RSYNC_Z, SCP, Tool
from .track import Link


@dataclass(frozen=True)
class Race:
    name: str
    title: str
    payload: payloads.Payload
    tools: Sequence[Tool]
    targets: Sequence[Target] = ()
    link: Link = Link()
    on_disk: bool = False
    # Given the source and the place of its copy, writes what the receiver holds beforehand.
    held: Callable[[Path, Path], None] | None = None
    is_charted: bool = False
    makes_copy: bool = True


GIGABIT: Link = Link(rate="1gbit")
DISTANT: Link = Link(round_trip=0.020)
EVERY_TOOL: list[Tool] = [NEARBY, NETCAT, SCP, RSYNC, RSYNC_Z, tools.CROC, tools.WORMHOLE]
DISK_TOOLS: list[Tool] = [NEARBY, tools.NEARBY_NO_SYNC, tools.RSYNC_FSYNC, RSYNC]
FETCH_TOOLS: list[Tool] = [tools.NEARGET, NEARBY]
AS_FAST_FETCHED: Target = Speed(1 / 1.1, NEARBY, tools.NEARGET)


def mirror_race(
    name: str, title: str, payload: payloads.Payload, edit: mirrors.Edit, factor: float, *others: Target
) -> Race:
    """`factor` is the aim against rsync."""
    rival = mirrors.rsync_again(edit)
    return Race(name, title, payload, [mirrors.mirror(edit), rival], [*others, Speed(factor, rival)])


def room_race(
    name: str, work: str, payload: payloads.Payload, count: int, factor: float, *others: Target
) -> Race:
    """`factor` is the aim against the time for one receiver."""
    return Race(
        name,
        f"{work} to {count} receivers, each host on its own 100 Mbit/s",
        payload,
        [rooms.RELAY, rooms.TO_ONE, rooms.UDPCAST],
        [rooms.Multiple(factor, rooms.TO_ONE), *others],
        Link(rate="100mbit", receivers=count),
    )


RACES: list[Race] = [
    Race(
        "big",
        "512 MiB of random bytes",
        payloads.big,
        EVERY_TOOL,
        [Speed(1.6, NETCAT), Speed(2, SCP), Speed(2, RSYNC), Memory(48, NEARBY)],
        is_charted=True,
    ),
    Race(
        "many",
        "20,000 files of up to 8 KiB",
        payloads.many,
        EVERY_TOOL,
        [Speed(3, RSYNC), Speed(1.2, NETCAT), Memory(48, NEARBY)],
        is_charted=True,
    ),
    Race("big-1g", "512 MiB at 1 Gbit/s", payloads.big, [NEARBY, NETCAT], [Speed(0.97, NETCAT)], GIGABIT),
    Race(
        "text-1g",
        "256 MiB of source text at 1 Gbit/s",
        payloads.text,
        [NEARBY, NETCAT, RSYNC_Z, tools.CROC],
        [Speed(2.5, RSYNC_Z)],
        GIGABIT,
        is_charted=True,
    ),
    Race(
        "text-100m",
        "256 MiB of source text at 100 Mbit/s",
        payloads.text,
        [NEARBY, RSYNC_Z],
        [Speed(1.3, RSYNC_Z)],
        Link(rate="100mbit"),
    ),
    Race(
        "text",
        "256 MiB of source text",
        payloads.text,
        [NEARBY, tools.NEARBY_PLAIN, RSYNC_Z],
        [Speed(1 / 1.1, tools.NEARBY_PLAIN)],
    ),
    Race(
        "tiny",
        "One file of 1 kB",
        payloads.tiny,
        [NEARBY, tools.NEARBY_FIRST, tools.NEARBY_KNOWN, SCP, RSYNC, tools.CROC, tools.WORMHOLE],
        [Speed(12, SCP), Speed(12, SCP, tools.NEARBY_KNOWN), Speed(4, SCP, tools.NEARBY_FIRST)],
        is_charted=True,
    ),
    Race(
        "insert",
        "1 KiB inserted into 512 MiB that the receiver holds",
        payloads.big,
        [tools.NEARBY_OVERWRITE, RSYNC],
        [WireShare(0.5), Speed(2, RSYNC)],
        held=payloads.older_copy,
    ),
    Race(
        "resume",
        "512 MiB resumed at half, at 1 Gbit/s",
        payloads.big,
        [tools.NEARBY_RESUME],
        [WireExcess(8)],
        GIGABIT,
    ),
    Race("big-20ms", "512 MiB, 20 ms round trip", payloads.big, [NEARBY, RSYNC], [Speed(1, RSYNC)], DISTANT),
    Race(
        "many-20ms",
        "20,000 files, 20 ms round trip",
        payloads.many,
        [NEARBY, RSYNC],
        [Speed(1, RSYNC)],
        DISTANT,
    ),
    Race(
        "memory",
        "2 GiB of text, compressed",
        payloads.long_text,
        [tools.NEARBY_ZSTD],
        [Memory(48, tools.NEARBY_ZSTD)],
    ),
    mirror_race(
        "unchanged",
        "No change in 100,000 files and 1 GiB",
        payloads.project,
        mirrors.no_edit,
        3,
        WireBytes(200),
    ),
    mirror_race(
        "edited",
        "One file edited among 100,000",
        payloads.project,
        mirrors.edit_one_file,
        3,
        WireBytes(200),
    ),
    mirror_race(
        "renamed",
        "A folder of 200 files and 1 GiB renamed",
        payloads.album,
        mirrors.rename_folder,
        5,
        WireBytes(1024),
    ),
    Race(
        "watch",
        "From a save to its copy, among 100,000 watched files",
        payloads.project,
        [mirrors.WATCH],
        [Time(0.5, mirrors.WATCH), Idle(mirrors.WATCH)],
    ),
    Race(
        "million",
        "No change in a million empty files",
        payloads.million,
        [mirrors.MILLION, mirrors.TENTH],
        [Memory(256, mirrors.MILLION), Speed(0.1, mirrors.TENTH)],
        makes_copy=False,
    ),
    room_race("room", "200 MiB", payloads.lecture, 8, 1.3, rooms.Copies(1.5)),
    room_race("room-24", "200 MiB", payloads.lecture, 24, 1.6),
    room_race("room-many", "2,000 files of up to 8 KiB", payloads.handouts, 8, 2),
    Race(
        "room-shared",
        "200 MiB to 8 receivers, all hosts sharing 400 Mbit/s",
        payloads.lecture,
        [rooms.RELAY, rooms.NO_RELAY],
        [rooms.Multiple(1.1, rooms.NO_RELAY)],
        Link(rate="400mbit", receivers=8, is_shared=True),
    ),
    Race("big-fetch", "512 MiB", payloads.big, FETCH_TOOLS, [AS_FAST_FETCHED]),
    Race("many-fetch", "20,000 files", payloads.many, FETCH_TOOLS, [AS_FAST_FETCHED]),
    Race(
        "list",
        "A shared folder of 100,000 entries",
        payloads.wide,
        [tools.NEARGET_LIST],
        [Time(1, tools.NEARGET_LIST)],
        makes_copy=False,
    ),
    Race("big-disk", "512 MiB to disk", payloads.big, DISK_TOOLS, on_disk=True),
    Race("many-disk", "20,000 files to disk", payloads.many, DISK_TOOLS, on_disk=True),
    Race(
        "tree-disk",
        "This machine's /usr/share to disk",
        payloads.real_tree,
        [NEARBY, tools.NEARBY_NO_SYNC, NETCAT, RSYNC],
        [Speed(2, RSYNC), Speed(1, NETCAT, tools.NEARBY_NO_SYNC)],
        on_disk=True,
    ),
]
