"""The judge of a destination: what must still be there or in the trash, and what a send may replace.

It is the table of docs/trash.md, written apart from the engine, and does no I/O.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import PurePath

# Thinning never takes this many of a file's latest versions while the disk has room.
KEPT_VERSIONS: int = 3
# The coarsest that a file system stores times, in seconds.
TIME_GRAIN: float = 2


@dataclass(frozen=True)
class File:
    """Each write has contents of its own, and an edit in place only appends, so none hides another's loss."""

    contents: bytes
    modified: float


Files = dict[PurePath, File]
# The contents of all that the trash holds of each path.
Trash = dict[PurePath, list[bytes]]


@dataclass(frozen=True)
class Send:
    sender: str
    files: Files
    # Whether the receiver's policy is `overwrite`.
    overwrites: bool = False
    options: tuple[str, ...] = ()

    @property
    def replaces(self) -> bool:
        return self.overwrites or "--update" in self.options or "--mirror" in self.options

    @property
    def spares_work(self) -> bool:
        return "--update" in self.options and "--force" not in self.options

    @property
    def moves(self) -> bool:
        return "--remove-source" in self.options


@dataclass(frozen=True)
class Record:
    """What the receiver has noted of a name."""

    sender: str
    file: File
    was_moved: bool


class Standing(Enum):
    SENDERS = "the sender's own copy"
    RECEIVERS = "the receiver's work"
    OTHER = "an older file of another's"


@dataclass(frozen=True)
class _Version:
    contents: bytes
    may_be_thinned: bool


class Ledger:
    def __init__(self) -> None:
        # A kill or a race leaves it open what was recorded, so each name has all that it may be.
        self._records: defaultdict[PurePath, set[Record | None]] = defaultdict(lambda: {None})
        # What has left each name, oldest first.
        self._displaced: defaultdict[PurePath, list[_Version]] = defaultdict(list)
        self.thinned: int = 0

    def forget_records(self) -> None:
        self._records.clear()

    def note_absence(self, path: PurePath) -> None:
        """A record need not outlast its name."""
        self._records[path].add(None)

    def standings(self, path: PurePath, found: File, send: Send) -> set[Standing]:
        """All that `found` may be to a send that has another file of its name."""
        lead = found.modified - send.files[path].modified
        standings: set[Standing] = set()
        for record in self._records[path]:
            if record and (record.file != found or record.was_moved):
                standings.add(Standing.RECEIVERS)
            elif record and record.sender == send.sender:
                standings.add(Standing.SENDERS)
            else:
                standings |= {Standing.RECEIVERS} if lead > -TIME_GRAIN else set()
                standings |= {Standing.OTHER} if lead < TIME_GRAIN else set()
        return standings

    def wrong_fates(self, send: Send, before: Files, after: Files) -> list[str]:
        """How a send that ran to its end has dealt otherwise than it must with the names in `send.files`."""
        faults = []
        for path, sent in send.files.items():
            old, new = before.get(path), after.get(path)
            if not old or old.contents == sent.contents:
                if not new or new.contents != sent.contents:
                    faults.append(f"{path} has not arrived")
                continue
            standings = self.standings(path, old, send)
            may_stay = not send.replaces or (send.spares_work and Standing.RECEIVERS in standings)
            may_go = send.replaces and not (send.spares_work and standings == {Standing.RECEIVERS})
            if not ((may_stay and new == old) or (may_go and new and new.contents == sent.contents)):
                kinds = " or ".join(sorted(standing.value for standing in standings))
                faults.append(f"{path}, {kinds}, was {'kept' if new == old else 'not kept'}")
        return faults

    def owe(self, path: PurePath, contents: bytes, may_be_thinned: bool = False) -> None:
        """Notes contents that have left their name through no act of the user's."""
        self._displaced[path].append(_Version(contents, may_be_thinned))

    def may_thin(self, path: PurePath, found: File, sends: Iterable[Send]) -> bool:
        """Whether one of `sends` may have replaced `found` as its own earlier copy."""
        return any(
            path in send.files
            and "--backup" not in send.options
            and Standing.SENDERS in self.standings(path, found, send)
            for send in sends
        )

    def note_arrival(self, send: Send, path: PurePath, old: File | None, new: File, is_sure: bool) -> None:
        """`new` is the copy that `send` saved or found identical; unless `is_sure`, it only may have."""
        if not send.replaces and not send.moves:
            return
        records: set[Record | None] = {Record(send.sender, new, send.moves)}
        if old and old.contents == new.contents:
            # Two have a claim to it now, and either may win.
            rivals = (each for each in self._records[path] if each and each.file == old)
            records |= {replace(each, file=new) for each in rivals}
        self._records[path] = records if is_sure else records | self._records[path]

    def losses(self, trash: Trash) -> list[str]:
        """What has left the destination so far, is not in the trash, and was not to be thinned."""
        faults, self.thinned = [], 0
        for path, versions in self._displaced.items():
            later = 0
            for version in reversed(versions):
                if any(version.contents in held for held in trash.get(path, [])):
                    later += 1
                elif version.may_be_thinned and later >= KEPT_VERSIONS:
                    self.thinned += 1
                else:
                    faults.append(f"{path} has lost {version.contents[:24]!r}, which is not in the trash")
        return faults
