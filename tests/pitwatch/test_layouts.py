from dataclasses import replace

import numpy as np
import pytest

from calibration.thumbnail import pack, shrink
from pitwatch.errors import InputError
from pitwatch.layouts import load_layout, save_layout
from tests.calibration.scenes import View

BASIC = View().layout()
FULL = replace(BASIC, distortion=-0.12, reference=pack(shrink(np.full((1080, 1920), 90, np.uint8))))
FULL = replace(FULL, ignore=(((570, 0), (1030, 0), (1030, 110.5)), ((0, 0), (90, 0), (0, 90))))
FULL = replace(FULL, tray=(800, 60), side_bets=((760, 700), (850.5, 700)))
PIXELS = np.array([(100, 100), (960, 540), (1800, 1000)])


@pytest.mark.parametrize("layout", [BASIC, FULL, replace(BASIC, boxes={3: (800, 760)})], ids=range(3))
def test_a_saved_layout_loads_as_it_was(tmp_path, layout):
    assert save_layout(tmp_path / "layout.toml", layout) is None
    loaded = load_layout(tmp_path / "layout.toml")
    assert loaded.to_mm(PIXELS) == pytest.approx(layout.to_mm(PIXELS), abs=0.5)
    assert (loaded.dealer, loaded.boxes, loaded.reference) == (layout.dealer, layout.boxes, layout.reference)
    assert (loaded.ignore, loaded.tray, loaded.side_bets) == (layout.ignore, layout.tray, layout.side_bets)


def test_a_new_calibration_carries_the_tray_and_side_bet_circles_along_with_the_boxes():
    def turned(place):
        return 1600 - place[0], 900 - place[1]

    boxes = {number: turned(place) for number, place in BASIC.boxes.items()}
    new = replace(BASIC, dealer=turned(BASIC.dealer), boxes=boxes).with_chips_of(FULL)
    assert np.allclose([new.tray, *new.side_bets], list(map(turned, [FULL.tray, *FULL.side_bets])))


@pytest.mark.parametrize("key", ["tray", "side_bets"])
def test_a_tray_or_a_side_bet_in_a_bet_circle_is_refused(tmp_path, key):
    bet = BASIC.boxes[1]
    with pytest.raises(ValueError, match=f"{key}: .* box 1"):
        save_layout(tmp_path / "layout.toml", replace(BASIC, **{key: bet if key == "tray" else (bet,)}))


def test_the_lens_holds_at_another_resolution():
    assert FULL.resized((960, 540)).to_mm(PIXELS / 2) == pytest.approx(FULL.to_mm(PIXELS))
    assert FULL.to_pixels(FULL.to_mm(PIXELS)) == pytest.approx(PIXELS)


def test_no_save_loses_an_earlier_file(tmp_path):
    path = tmp_path / "layout.toml"
    path.write_text("# by hand")
    kept = [save_layout(path, layout) for layout in (BASIC, FULL)]
    with pytest.raises(ValueError, match="outside the picture"):
        save_layout(path, replace(BASIC, boxes={1: (4000, 700)}))
    assert kept[0].read_text() == "# by hand"
    assert [load_layout(each).distortion for each in (kept[1], path)] == [0, -0.12]
    assert sorted(tmp_path.iterdir()) == [path, *kept]


@pytest.mark.parametrize(
    ("table", "cause"),
    [('[reference]\npicture = "AAAA"', "is damaged"), ("[lens]\ndistortion = 3.0", "lens.distortion")],
)
def test_a_bad_optional_part_is_named_with_its_line(tmp_path, table, cause):
    save_layout(path := tmp_path / "layout.toml", BASIC)
    path.write_text(text := path.read_text() + table)
    with pytest.raises(InputError, match=f"line {len(text.splitlines())}: .*{cause}"):
        load_layout(path)
