"""Random edits to a tree that is being mirrored, and to its copy."""

import os
import random
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

# Few enough that a name which was removed soon comes back as something else.
NAMES: list[str] = ["a", "b", "c", "d.txt", "d (2).txt", "é", ".hidden", "B"]
SIZES: list[int] = [0, 40, 40, 3000, 3000, 70_000, 400_000]


def entries(root: Path) -> list[Path]:
    """All that is a user's below `root`, in a fixed order and through no link."""
    found = (Path(top, name) for top, folders, files in os.walk(root) for name in folders + files)
    return sorted(path for path in found if ".nearby-partial" not in path.parts)


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


class Editor:
    """Each edit does nothing if the tree holds nothing that it applies to."""

    def __init__(self, root: Path, generator: random.Random) -> None:
        self._root: Path = root
        self._generator: random.Random = generator

    def fill(self) -> None:
        for edit in [self.make_folder] * 5 + [self.create] * 16 + [self.make_link, self.hard_link] * 2:
            edit()
        for edit in [self.set_attribute, self.set_acl, self.chmod] * 2:
            edit()

    def edit(self, count: int) -> list[str]:
        """Returns the names of the edits."""
        edits: list[Callable[[], None]] = [
            *(self.create, self.write, self.truncate, self.chmod, self.rename, self.rename, self.swap),
            *(self.remove, self.change_kind, self.keep_size_and_time, self.make_folder, self.make_link),
            *(self.hard_link, self.set_attribute, self.set_acl),
        ]
        chosen = self._generator.choices(edits, k=count)
        for edit in chosen:
            edit()
        return [edit.__name__ for edit in chosen]

    def create(self, path: Path | None = None) -> None:
        if path := path or self._free_name():
            path.write_bytes(self._generator.randbytes(self._generator.choice(SIZES)))

    def make_folder(self) -> None:
        if path := self._free_name():
            path.mkdir()

    def make_link(self, path: Path | None = None) -> None:
        if path := path or self._free_name():
            path.symlink_to(self._generator.choice([*NAMES, "..", "/nowhere"]))

    def hard_link(self) -> None:
        if (file := self._pick(is_file)) and (path := self._free_name()):
            path.hardlink_to(file)

    def write(self) -> None:
        if file := self._pick(is_file):
            old = file.read_bytes()
            place = self._generator.randint(0, len(old))
            file.write_bytes(old[:place] + self._generator.randbytes(20) + old[place:])

    def truncate(self) -> None:
        if file := self._pick(is_file):
            file.write_bytes(file.read_bytes()[: self._generator.randint(0, file.stat().st_size)])

    def keep_size_and_time(self) -> None:
        if file := self._pick(is_file):
            before = file.stat()
            file.write_bytes(self._generator.randbytes(before.st_size))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def chmod(self) -> None:
        if path := self._pick(lambda path: not path.is_symlink()):
            modes = [0o700, 0o777, 0o555, 0o2775, 0o1777] if path.is_dir() else [0o600, 0o666, 0o444, 0o755]
            path.chmod(self._generator.choice(modes))

    def set_attribute(self) -> None:
        if path := self._pick(lambda path: not path.is_symlink()):
            name = self._generator.choice(["user.one", "user.two"])
            if name in os.listxattr(path):
                os.removexattr(path, name)
            else:
                os.setxattr(path, name, self._generator.randbytes(self._generator.choice([0, 8])))

    def set_acl(self) -> None:
        if path := self._pick(lambda path: not path.is_symlink()):
            changes = ["-b", "-mu:root:r", "-mg:root:rw", *["-md:g:root:rx"] * path.is_dir()]
            subprocess.run(["setfacl", self._generator.choice(changes), path], check=True)

    def rename(self) -> None:
        if (old := self._pick()) and (new := self._free_name()) and not new.is_relative_to(old):
            old.rename(new)

    def swap(self) -> None:
        first, second = self._pick(), self._pick()
        if first and second and not first.is_relative_to(second) and not second.is_relative_to(first):
            aside = first.rename(self._root / "aside")
            second.rename(first)
            aside.rename(second)

    def remove(self, path: Path | None = None) -> None:
        if path := path or self._pick():
            shutil.rmtree(path) if is_folder(path) else path.unlink()

    def change_kind(self) -> None:
        if path := self._pick():
            was_folder, was_file = is_folder(path), is_file(path)
            self.remove(path)
            if not was_folder and self._generator.random() < 0.6:
                path.mkdir()
                self.create(path / "a")
            elif was_file or (was_folder and self._generator.random() < 0.4):
                self.make_link(path)
            else:
                self.create(path)

    def _pick(self, fits: Callable[[Path], bool] = lambda _: True) -> Path | None:
        found = [path for path in entries(self._root) if fits(path)]
        return self._generator.choice(found) if found else None

    def _free_name(self) -> Path | None:
        folder = self._generator.choice([self._root, *filter(is_folder, entries(self._root))])
        free = [folder / name for name in NAMES if not os.path.lexists(folder / name)]
        return self._generator.choice(free) if free else None
