"""Reading a round back from its export: what was seen, under which layout and rules, and on what video."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from calibration.layout import Layout
from pitwatch.records.archive import media
from pitwatch.records.bodies import Span
from pitwatch.records.bundle import About, read_records
from pitwatch.records.rejudge import OBSERVATIONS
from table_state.observations import Observation
from table_state.rules import Rules


class Unpacked:
    """Of an export that has been verified. It gives nothing that the shoe read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with zipfile.ZipFile(path) as bundle:
            number = About.model_validate_json(bundle.read("about.json")).round
            self._run, self._names = json.loads(bundle.read("run.json")), set(bundle.namelist())
            self._rows = [row for row in read_records(bundle) if row.body]
        own = next(row for row in self._rows if (row.kind, row.round) == ("round", number))
        self.span = Span.model_validate_json(own.record.body)

    @property
    def layout(self) -> Layout:
        return layout_of(self._run)

    @property
    def rules(self) -> Rules:
        return Rules.model_validate(self._run["rules"])

    def observations(self) -> list[Observation]:
        bodies = (row.record.body for row in self._rows if row.kind == "observations")
        return [each for body in bodies for each in OBSERVATIONS.validate_python(json.loads(body))]

    def segments(self, folder: Path) -> list[tuple[Path, float]]:
        """Put its video in this folder, and give each file with its start."""
        videos = [media(row) for row in self._rows if row.kind == "video"]
        videos = [each for each in videos if f"video/{each.file}" in self._names]
        with zipfile.ZipFile(self._path) as bundle:
            for each in videos:
                with bundle.open(f"video/{each.file}") as packed, (folder / each.file).open("wb") as file:
                    shutil.copyfileobj(packed, file)
        return [(folder / each.file, each.start) for each in videos]


def has_video(export: Path) -> bool:
    with zipfile.ZipFile(export) as bundle:
        return any(name.startswith("video/") for name in bundle.namelist())


def layout_of(run: Mapping[str, Any]) -> Layout:
    """From the body of a `run` record."""
    kept = run["layout"]
    places = {name: _tuples(kept[name]) for name in ("image_size", "dealer", "ignore") if name in kept}
    boxes = {int(number): _tuples(place) for number, place in kept["boxes"].items()}
    return Layout(**kept | places | {"boxes": boxes, "homography": np.array(kept["homography"])})


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
