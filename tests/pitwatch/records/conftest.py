import shutil

import pytest

from benchmarks.harness.played import Game, play
from pitwatch.export import export
from pitwatch.records.archive import Archive, beside
from pitwatch.records.signing import Key


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """Four rounds: clean, a stand on soft 17, and each side of a shuffle a hole card never shown."""
    game = Game().clean().rest().soft_17().rest().never_shown("QH").shuffle().rest().never_shown("4C")
    return play(game, tmp_path_factory.mktemp("recorded")).journal


@pytest.fixture
def journal(recorded, tmp_path):
    """A copy to do harm to."""
    return shutil.copytree(recorded.parent, tmp_path / "copy") / recorded.name


@pytest.fixture(scope="session")
def exported(recorded, tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "round-2.zip"
    with Archive(recorded) as archive:
        export(archive, Key(beside(recorded, "key")), 2, path)
    return path
