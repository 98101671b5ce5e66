import json

import pytest

from pitwatch.errors import InputError
from pitwatch.parameters import load_parameters, write_parameters
from table_state.tracking.parameters import SHIPPED


def test_a_labelled_film_gives_parameters_that_analyze_takes(pitwatch, tmp_path):
    film, out = tmp_path / "film", tmp_path / "fitted.toml"
    assert pitwatch("simulate", film, "--rounds", "1", "--players", "1", "--error", "none").returncode == 0
    assert json.loads(pitwatch("fit", film, "--out", out, "--json").stdout)["rounds"] == 1
    assert load_parameters(out) != SHIPPED
    options = ["--layout", film / "layout.toml", "--rules", "us-shoe", "--parameters", out, "--json"]
    report = json.loads(pitwatch("analyze", film / "table.mp4", *options).stdout)
    assert (report["verdict"], report["probability"] > 0.9, 0 < report["start"] < report["end"]) == (
        "clean",
        True,
        True,
    )


@pytest.mark.parametrize(("labels", "cause"), [("{", "Invalid JSON"), ('{"rounds": [{}]}', "rounds.0.start")])
def test_bad_labels_are_named_before_any_film_is_read(pitwatch, tmp_path, labels, cause):
    (tmp_path / "truth.json").write_text(labels)
    result = pitwatch("fit", tmp_path, "--out", tmp_path / "out.toml")
    assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)


def test_a_file_holds_the_parameters_whole(tmp_path):
    (path := tmp_path / "p.toml").write_text(write_parameters(SHIPPED))
    assert load_parameters(path) == SHIPPED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "version"),
        ('"skew"', '"skews"', "'skew' is missing"),
        ("slip = ", "slip = -", "slip"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, old, new, cause):
    (path := tmp_path / "p.toml").write_text(write_parameters(SHIPPED).replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_parameters(path)


def test_a_file_from_before_a_parameter_was_added_gets_its_shipped_value(tmp_path):
    before, added, after = write_parameters(SHIPPED).partition(', "swept at once" = 0.2')
    (path := tmp_path / "p.toml").write_text(before + after)
    assert added and load_parameters(path) == SHIPPED
