"""A user who works in a folder, also while a transfer reads or writes it."""

import os
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from .ledger import File, Files, Trash

# The first is edited most, so that it gathers versions. The last is large enough to be sent in chunks.
PATHS: list[PurePath] = [PurePath("tree", name) for name in ("thesis", "a", "d/b", "d/é", "d/e/c", "film")]
WEIGHTS: list[int] = [4, 1, 1, 1, 1, 1]
LARGE_SIZE: int = 270_000
# Times are drawn from here, so that either end's file may be the newer one.
PAST: range = range(1_600_000_000, 1_700_000_000, 10)


@dataclass(frozen=True)
class Write:
    path: PurePath
    contents: bytes
    # False if the file had lost its name by the time that the write was done.
    is_in_place: bool


def _files_below(folder: Path) -> Iterator[tuple[PurePath, File]]:
    """A receiver may still be tidying its trash."""
    for top, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError), open(f"{top}/{name}", "rb") as file:
                path = PurePath(f"{top}/{name}"[len(str(folder)) + 1 :])
                yield path, File(file.read(), os.fstat(file.fileno()).st_mtime)


class Desk:
    def __init__(self, name: str, folder: Path, generator: random.Random) -> None:
        self.name: str = name
        self.folder: Path = folder
        self._generator: random.Random = generator
        self._serial: int = 0
        # The contents that `meddle` has itself put out of the way.
        self.discarded: list[bytes] = []
        (folder / "tree").mkdir(parents=True)

    def files(self) -> Files:
        return {"tree" / path: file for path, file in _files_below(self.folder / "tree")}

    def trash(self) -> Trash:
        trash: Trash = {}
        for path, file in _files_below(self.folder / ".nearby-trash"):
            trash.setdefault(PurePath(*path.parts[1:]), []).append(file.contents)
        return trash

    def pick(self, generator: random.Random | None = None) -> PurePath:
        return (generator or self._generator).choices(PATHS, WEIGHTS)[0]

    def save(self, path: PurePath, contents: bytes | None = None) -> None:
        """Writes a file, in place or by a rename as editors do, and gives it any time in the past."""
        size = LARGE_SIZE if path == PATHS[-1] else self._generator.choice([0, 0, 3000, 20_000])
        contents = contents or self._line() + self._generator.randbytes(size)
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = self._generator.choice([target, self.folder / "draft"])
        draft.write_bytes(contents)
        time = self._generator.choice(PAST)
        os.utime(draft, (time, time))
        draft.rename(target)

    def remove(self, path: PurePath) -> None:
        (self.folder / path).unlink(missing_ok=True)

    def meddle(self, path: PurePath, saves_anew: bool) -> Write | None:
        """Appends a line, or moves the file away and makes a new one. Neither overwrites anything unseen."""
        target, line = self.folder / path, self._line()
        if saves_anew:
            with suppress(FileNotFoundError):
                self.discarded.append(target.rename(self.folder / f"discarded-{self._serial}").read_bytes())
        try:
            descriptor = os.open(
                target, os.O_WRONLY | (os.O_CREAT | os.O_EXCL if saves_anew else os.O_APPEND)
            )
        except (FileNotFoundError, FileExistsError):
            return None
        try:
            os.write(descriptor, line)
            return Write(path, line, os.path.samestat(os.fstat(descriptor), target.stat()))
        except FileNotFoundError:
            return Write(path, line, is_in_place=False)
        finally:
            os.close(descriptor)

    def _line(self) -> bytes:
        self._serial += 1
        return f"<{self.name} {self._serial}>\n".encode()
