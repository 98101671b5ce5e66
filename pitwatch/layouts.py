"""Layout files on disk."""

import shutil
import tempfile
import tomllib
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from calibration.layout import VERSION, Layout, parse_layout
from pitwatch.files import file_errors, load_toml, sync


def load_layout(path: Path) -> Layout:
    """Read a layout file. Raises InputError with the line and the cause."""
    return load_toml(path, parse_layout)


def layout_text(layout: Layout) -> str:
    """The layout as a file. Raises ValueError for one that would be refused on loading."""
    places = np.array([layout.dealer, *layout.boxes.values()])
    seen = np.clip(layout.to_pixels(places), 0, layout.image_size)
    # Points around the playing area, since the picture's corners may show the floor or the horizon.
    low, high = seen.min(axis=0), seen.max(axis=0)
    margin = 0.05 * max(layout.image_size)
    (left, top), (right, bottom) = low - margin, high + margin
    pixels = np.rint([(x, y) for y in (top, bottom) for x in np.linspace(left, right, 3)])
    ties = zip(pixels, layout.to_mm(pixels), strict=True)
    lines = [f"version = {VERSION}", f"image_size = {list(layout.image_size)}", "points = ["]
    lines += [f"    {{ pixel = {_pair(pixel)}, mm = {_pair(mm, 2)} }}," for pixel, mm in ties]
    lines += ["]", "", "[dealer]", f"center = {_pair(layout.dealer)}"]
    for number, center in layout.boxes.items():
        lines += ["", "[[boxes]]", f"number = {number}", f"center = {_pair(center)}"]
    for polygon in layout.ignore:
        lines += ["", "[[ignore]]", f"polygon = {[_pair(corner) for corner in polygon]}"]
    if layout.tray:
        lines += ["", "[tray]", f"center = {_pair(layout.tray)}"]
    for center in layout.side_bets:
        lines += ["", "[[side_bets]]", f"center = {_pair(center)}"]
    if layout.distortion:
        lines += ["", "[lens]", f"distortion = {layout.distortion:.5f}"]
    if layout.reference:
        lines += ["", "[reference]", f'picture = """\n{layout.reference}"""']
    text = "\n".join(lines) + "\n"
    parse_layout(tomllib.loads(text))
    return text


def save_layout(path: Path, layout: Layout) -> Path | None:
    """Replace the file in one step, and give the name under which the old one is kept."""
    text, target = layout_text(layout), path.resolve()
    with file_errors(path, "write"), tempfile.TemporaryDirectory(dir=target.parent) as folder:
        new, kept = Path(folder, target.name), None
        new.write_text(text, encoding="utf-8")
        if target.exists():
            names = (target.with_name(f"{target.name}.{number}.bak") for number in count(1))
            kept = next(name for name in names if not name.exists())
            shutil.copy2(target, kept)
            shutil.copymode(target, new)
            sync(kept)
        sync(new)
        new.replace(target)
        sync(target.parent)
    return kept


def _pair(point: ArrayLike, digits: int = 1) -> list[float]:
    return [round(float(value), digits) for value in np.ravel(point)]
