"""A case is a folder with a recording, its layout.toml and its truth.json. `simulate` writes them too."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from pitwatch.cases.label import Label
from pitwatch.errors import InputError
from pitwatch.files import file_errors, read_text
from pitwatch.layouts import load_layout
from pitwatch.profiles import load_rules
from table_state.rules import Rules

TRUTH, LAYOUT, VIDEO = "truth.json", "layout.toml", "table.mp4"
_MOST_CHARACTERS = 20_000_000  # of labels: weeks of play


class _Stretch(BaseModel):
    start: float
    end: float


class LabelledRound(Label, _Stretch):
    was_exact: bool | None = None  # as its table judged it


class Truth(BaseModel):
    version: Literal[1] = 1
    rules: str | dict[str, Any] | None = None  # a name, a file, or every setting
    video: str = VIDEO
    chips: bool = False
    source: dict[str, Any] | None = None
    rounds: Annotated[list[LabelledRound], Field(min_length=1)]


class Case:
    """Raises InputError."""

    def __init__(self, folder: Path, rules: str | None = None) -> None:
        self.folder, path = folder, folder / TRUTH
        try:
            truth = Truth.model_validate_json(read_text(path, _MOST_CHARACTERS))
            if rules:
                self.rules = load_rules(rules)
            elif isinstance(truth.rules, dict):
                self.rules = Rules.model_validate(truth.rules)
            elif truth.rules:
                self.rules = load_rules(truth.rules, folder if (folder / truth.rules).is_file() else Path())
            else:
                raise InputError(f"{path}: it names no rules, so give --rules")
        except ValidationError as error:
            problem = error.errors()[0]
            words = [str(path), ".".join(map(str, problem["loc"])), problem["msg"]]
            raise InputError(": ".join(filter(None, words))) from None
        self.rounds, self.chips = truth.rounds, truth.chips
        self.video, self.layout = folder / truth.video, load_layout(folder / LAYOUT)


def cases_in(folders: Iterable[Path], rules: str | None = None) -> list[Case]:
    """Each folder is a case, or holds some."""
    found: list[Path] = []
    for folder in folders:
        with file_errors(folder):
            inside = [] if (folder / TRUTH).exists() else sorted(folder.glob(f"[!.]*/{TRUTH}"))
        found += [truth.parent for truth in inside] or [folder]
    return [Case(folder, rules) for folder in found]
