"""The files that are sent. Each is made once, and is the same in every run on one machine."""

import itertools
import random
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

MIB: int = 1 << 20
TEXT_SUFFIXES: frozenset[str] = frozenset({".h", ".hpp", ".c", ".py", ".pm", ".pl", ".swiftinterface"})

# Writes a payload at the path, with its size multiplied by the scale.
Payload = Callable[[Path, float], None]


def big(path: Path, scale: float) -> None:
    generator = random.Random(1)
    _write(path, (generator.randbytes(MIB) for _ in itertools.count()), int(512 * MIB * scale))


def many(path: Path, scale: float) -> None:
    generator = random.Random(2)
    for number in range(int(20_000 * scale)):
        file = path / f"folder{number // 100}" / f"file{number}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(generator.randbytes(generator.randint(1, 8192)))


def lecture(path: Path, scale: float) -> None:
    """200 MiB."""
    big(path, scale * 200 / 512)


def handouts(path: Path, scale: float) -> None:
    """2,000 files."""
    many(path, scale / 10)


def wide(path: Path, scale: float) -> None:
    path.mkdir()
    for number in range(int(100_000 * scale)):
        (path / f"file{number}").touch()


def project(path: Path, scale: float) -> None:
    """100,000 files and 1 GiB."""
    generator = random.Random(4)
    for number in range(int(100_000 * scale)):
        file = path / f"folder{number // 100}" / f"file{number}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(generator.randbytes(generator.randint(1, 21_474)))


def album(path: Path, scale: float) -> None:
    """One folder of 200 files and 1 GiB."""
    generator = random.Random(5)
    (path / "before").mkdir(parents=True)
    for number in range(200):
        (path / f"before/file{number}").write_bytes(generator.randbytes(int(1024 * MIB * scale / 200)))


def million(path: Path, scale: float) -> None:
    """Ten equal parts. The files are empty, as each would take a page of memory on both ends."""
    for number in range(int(1_000_000 * scale)):
        file = path / f"part{number % 10}" / f"folder{number // 1000}" / f"file{number}"
        if number % 1000 < 10:
            file.parent.mkdir(parents=True)
        file.touch()


def real_tree(path: Path, scale: float) -> None:
    """Real names, sizes, depths and links. A smaller scale takes fewer of its top folders."""
    folders = sorted(entry for entry in Path("/usr/share").iterdir() if entry.is_dir())
    for folder in folders[: max(1, int(len(folders) * scale))]:
        shutil.copytree(folder, path / folder.name, symlinks=True)


def tiny(path: Path, _: float) -> None:
    path.write_bytes(random.Random(3).randbytes(1000))


def text(path: Path, scale: float) -> None:
    _write(path, itertools.cycle(_source_code()), int(256 * MIB * scale))


def long_text(path: Path, scale: float) -> None:
    _write(path, itertools.cycle(_source_code()), int(2048 * MIB * scale))


def older_copy(source: Path, copy: Path) -> None:
    """Writes `source` as it was before 1 KiB was inserted a third of the way in."""
    with source.open("rb") as new, copy.open("wb") as old:
        old.write(new.read(source.stat().st_size // 3))
        new.read(1024)
        shutil.copyfileobj(new, old)


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def _source_code() -> Iterator[bytes]:
    """This machine's headers and scripts. Where they fall short they repeat, too far apart to compress."""
    roots = [Path("/usr/include"), *sorted(Path("/usr/lib").glob("python3*")), Path("/usr/share/perl")]
    if swift := shutil.which("swift"):
        roots.append(Path(swift).resolve().parents[1])
    for root in roots:
        for file in sorted(root.rglob("*")):
            if file.suffix in TEXT_SUFFIXES and file.is_file() and not file.is_symlink():
                yield file.read_bytes()


def _write(path: Path, pieces: Iterable[bytes], size: int) -> None:
    with path.open("wb") as file:
        for piece in pieces:
            size -= file.write(piece[:size])
            if size == 0:
                return
