"""Images for the page's thumbnails."""

import random
from pathlib import Path

from PIL import Image


def make_photo(path: Path, size: tuple[int, int], **options) -> Path:
    """Noise, which is as large on the disk as a camera's photo."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGB", size, random.Random(1).randbytes(3 * size[0] * size[1])).save(path, **options)
    return path
