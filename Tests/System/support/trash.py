"""Reads a trash as a user would: as plain files."""

from pathlib import Path

from .commands import read_tree


def trashed(folder: Path) -> dict[str, list[str]]:
    """By former path, the text of each version in the trash of `folder`, sorted."""
    versions: dict[str, list[str]] = {}
    for time in folder.glob(".nearby-trash/*/"):
        for name, text in read_tree(time).items():
            versions[name] = sorted([*versions.get(name, []), text])
    return versions


def in_place(folder: Path) -> dict[str, str]:
    """Every file below `folder` that is in no trash."""
    return {name: text for name, text in read_tree(folder).items() if ".nearby-trash" not in name.split("/")}
