"""Compares what was sent with what arrived."""

import filecmp
import os
import stat
from pathlib import Path


def differences(source: Path, copy: Path, metadata: bool = False) -> list[str]:
    """How two files or trees differ in names, kinds, contents and link targets; empty if not at all.

    With `metadata`, permission bits and modification times count too, except those of links.
    """
    if not os.path.lexists(copy):
        return [f"{copy}: missing"]
    if not os.path.lexists(source):
        return [f"{copy}: unexpected"]
    ours, theirs = source.lstat(), copy.lstat()
    if stat.S_IFMT(ours.st_mode) != stat.S_IFMT(theirs.st_mode):
        return [f"{copy}: another kind of file"]
    if stat.S_ISLNK(ours.st_mode):
        return [] if os.readlink(source) == os.readlink(copy) else [f"{copy}: another target"]

    found: list[str] = []
    if metadata and ours.st_mode != theirs.st_mode:
        found.append(f"{copy}: mode {theirs.st_mode:o}, not {ours.st_mode:o}")
    if metadata and ours.st_mtime_ns != theirs.st_mtime_ns:
        found.append(f"{copy}: modified at {theirs.st_mtime_ns}, not {ours.st_mtime_ns}")
    if stat.S_ISDIR(ours.st_mode):
        for name in sorted({*os.listdir(source), *os.listdir(copy)}):
            found += differences(source / name, copy / name, metadata)
    elif stat.S_ISREG(ours.st_mode):
        # filecmp remembers verdicts by size and time, which a wrong copy may share with a right one.
        filecmp.clear_cache()
        if not filecmp.cmp(source, copy, shallow=False):
            found.append(f"{copy}: other contents")
    return found
