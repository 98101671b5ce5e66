"""Chips from pixels: in a photo, and through a recording's settlements."""

import json

import cv2
import numpy as np
import pytest

from vision.drawing.canvas import filled, paste
from vision.drawing.chips import draw_any_chip
from vision.reading.stacks import StackFinder

PLACES = [(90, 80), (250, 200), (308, 200)]  # the last two touch, as a wager and its payout do


def photo(felt):
    image, rng = filled(420, 300, felt), np.random.default_rng(1)
    for place in PLACES:
        paste(image, draw_any_chip(rng, 56, []).top, place, 0)
    return image


@pytest.mark.parametrize("felt", [(60, 110, 30), (130, 60, 20), (40, 30, 120), (130, 170, 200)])
def test_each_stack_is_found_once_on_any_felt(felt):
    stacks = StackFinder().find(photo(felt), card_width=90)
    assert [tuple(stack.top) for stack in stacks] == [pytest.approx(place, abs=8) for place in PLACES]


def test_read_reports_stacks_only_when_asked(pitwatch, tmp_path):
    cv2.imwrite(str(path := tmp_path / "chips.png"), photo((60, 110, 30)))
    assert "stacks" not in json.loads(pitwatch("read", path, "--json").stdout)
    assert pitwatch("read", path, "--chips").stdout == f"{path}: no cards; 3 stacks of chips\n"


def test_analyze_judges_settlements_only_when_asked(pitwatch, tmp_path):
    pitwatch("simulate", tmp_path, "--chips", "--rounds", 1, "--players", 1, "--error", "taken_in_error")

    def findings(*options):
        table = tmp_path / "table.mp4", "--layout", tmp_path / "layout.toml", "--rules", "us-shoe"
        reports = map(json.loads, pitwatch("analyze", *table, "--json", *options).stdout.splitlines())
        return [[finding["code"] for finding in report["findings"]] for report in reports]

    assert findings("--chips") == [["taken_in_error"]]
    assert findings() == [[]]
