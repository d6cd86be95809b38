"""What one round sends, what the receiver holds beforehand, and which states of its folder are right."""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path, PurePath

# A file's bytes, a link's target, or None for a folder.
Entry = bytes | str | None
Tree = dict[PurePath, Entry]

PARTIALS: str = ".nearby-partial"
TRASH: str = ".nearby-trash"


@dataclass
class Scenario:
    policy: str
    updates: bool
    removes_source: bool
    # Whether the destination ignores letter case. Such a one has no links either.
    folds_case: bool
    sent: Tree = field(default_factory=dict)
    before: Tree = field(default_factory=dict)
    after: Tree = field(default_factory=dict)

    @classmethod
    def generate(cls, generator: random.Random) -> "Scenario":
        updates, removes_source, folds_case = (generator.random() < 0.3 for _ in range(3))
        scenario = cls(
            generator.choice(["rename", "rename", "overwrite"]), updates, removes_source, folds_case
        )
        folders = [PurePath(name) for name in ("tree", "tree/a", "tree/a/deep", "tree/b", "tree/empty")]
        scenario.sent = dict.fromkeys(folders)
        if not scenario.folds_case:
            scenario.sent[PurePath("tree/link")] = "a/deep"
        scenario.after = dict(scenario.sent)
        scenario._hold(PurePath("bystander"), b"not part of the transfer")

        large = [generator.randrange(1 << 19, 1 << 22) for _ in range(generator.randint(1, 3))]
        small = [generator.randrange(8192) for _ in range(generator.choice([0, 10, 200]))]
        clash_rate = generator.choice([0, 0.4])
        for number, size in enumerate([*large, *small, 0, 1 << 18]):
            path = generator.choice([PurePath(), *folders[:-1]]) / f"file{number}.bin"
            contents = generator.randbytes(size)
            if generator.random() < 0.2:
                contents = contents[: size // 2].hex().encode()  # compresses
            scenario._send(
                path, contents, _older(contents, generator) if generator.random() < clash_rate else None
            )
        if generator.random() < 0.5:
            scenario._send_twins(generator.choice(folders[:-1]), generator)
        return scenario

    @property
    def options(self) -> list[str]:
        """The sender's."""
        return ["--update", "--force"] * self.updates + ["--remove-source"] * self.removes_source

    @property
    def replaces(self) -> bool:
        return self.updates or self.policy == "overwrite"

    @property
    def new_bytes(self) -> int:
        """About how much has to cross the link."""
        return sum(len(entry) for path, entry in self.sent.items() if entry and path not in self.before)

    def faults_in(self, folder: Path, is_complete: bool) -> list[str]:
        """Each name must hold its new state, or before a success its old one. What it loses is trashed."""
        found, trashed = read(folder), read_trash(folder)
        faults = [f"{path} is not one of the transfer's names" for path in found.keys() - self.after.keys()]
        for path, new in self.after.items():
            old = self.before.get(path, new)
            is_trashed = (path, old) in trashed
            if path not in found:
                # Without links, a name is empty between the two renames that replace its file.
                if is_complete or (path in self.before and not (self.folds_case and is_trashed)):
                    faults.append(f"{path} is {'lost' if path in self.before else 'missing after a success'}")
            elif found[path] != new and (is_complete or found[path] != old):
                faults.append(f"{path} has wrong contents")
            elif found[path] != old and not is_trashed:
                faults.append(f"{path} was replaced and is not in the trash")
        return faults

    def lost_from(self, source: Path, destination: Path) -> list[str]:
        """The files whose contents are on neither machine. They only ever move towards the destination."""
        held = {*read(source).values(), *read(destination).values()}
        return [
            f"{path} is on neither machine"
            for path, entry in self.sent.items()
            if entry and entry not in held
        ]

    def _send_twins(self, folder: PurePath, generator: random.Random) -> None:
        """Two names that differ in case alone. The receiver may hold each with the other's contents."""
        upper, lower = (generator.randbytes(generator.choice([100, 100_000])) for _ in range(2))
        first, second = folder / "TWIN.BIN", folder / "twin.bin"
        saved = second.with_stem("twin (2)") if self.folds_case else second
        self.sent |= {first: upper, second: lower}
        if self.replaces and generator.random() < 0.7:
            self._hold(first, lower)
            self._hold(saved, upper)
        self.after |= {first: upper, saved: lower}

    def _send(self, path: PurePath, contents: bytes, held: bytes | None) -> None:
        self.sent[path] = contents
        if held is not None:
            self._hold(path, held)
            if held != contents and not self.replaces:
                path = path.with_stem(f"{path.stem} (2)")
        self.after[path] = contents

    def _hold(self, path: PurePath, contents: bytes) -> None:
        held: Tree = {**dict.fromkeys(path.parents[:-1]), path: contents}
        self.before |= held
        self.after |= held


def _older(contents: bytes, generator: random.Random) -> bytes:
    """The same file, a part of it, an edited version or another file altogether."""
    middle = len(contents) // 2
    edited = contents[:middle] + b"edit" + contents[middle:]
    return generator.choice([contents, contents[:middle], edited, generator.randbytes(len(contents))])


def write(tree: Tree, folder: Path) -> None:
    folder.mkdir()
    for path, entry in sorted(tree.items()):
        if entry is None:
            (folder / path).mkdir()
        elif isinstance(entry, str):
            (folder / path).symlink_to(entry)
        else:
            (folder / path).write_bytes(entry)


def read(folder: Path) -> Tree:
    """All that stands under a final name. A folder with a default ACL has partials of its own."""
    tree: Tree = {}
    unread = [path for path in folder.iterdir() if path.name not in (PARTIALS, TRASH)]
    while unread:
        path = unread.pop()
        name = PurePath(path.relative_to(folder))
        if path.is_symlink():
            tree[name] = os.readlink(path)
        elif path.is_dir():
            tree[name] = None
            unread += (inner for inner in path.iterdir() if inner.name != PARTIALS)
        else:
            tree[name] = path.read_bytes()
    return tree


def read_trash(folder: Path) -> set[tuple[PurePath, Entry]]:
    """What the trash of `folder` holds, by its former paths."""
    times = (time for time in (folder / TRASH).glob("*") if time.is_dir())
    return {item for time in times for item in read(time).items()}
