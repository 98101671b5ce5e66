"""The guard, on rendered tables."""

from dataclasses import replace
from itertools import count, pairwise

import av
import cv2
import numpy as np
import pytest

from calibration.freeze_check import FROZEN
from calibration.thumbnail import pack, shrink
from calibration.view_check import COVERED, DARK, MOVED
from table_state.observations import Sensor
from tests.calibration.scenes import View
from vision.camera.frames import Frame
from vision.camera.guard import GuardedWatcher
from vision.camera.sources import video_frames

VIEW = View(size=(960, 540))
HANDS = [(x, y, x / 9) for x in range(300, 1400, 170) for y in (430, 560)]
EMPTY, DEALT = VIEW.picture(), VIEW.picture(cards=HANDS)
NOISE = np.random.default_rng(0).integers(0, 4, (7, 540, 960), np.uint8)


class Table:
    """A guarded watcher at ten frames a second, which notes the frames that reach it."""

    def __init__(self, reference=None, ignore=()):
        layout = replace(VIEW.layout(), ignore=ignore)
        if reference is not None:
            layout = replace(layout, reference=pack(shrink(Frame.from_bgr(0, reference).y)))
        self.guard, self.seen, self._numbers = GuardedWatcher(lambda _: self, layout), [], count()

    def see(self, frame):
        self.seen.append(frame.time)
        return []

    def show(self, picture, seconds, noisy=True):
        frame, news = Frame.from_bgr(0, picture), []
        for _ in range(round(seconds * 10)):
            number = next(self._numbers)
            luma = frame.y + NOISE[number % 7] if noisy else frame.y
            news += self.guard.see(replace(frame, time=number / 10, y=luma))
        return news

    def play(self, before, after, seconds):
        """Cards come and go over a few frames, as in play."""
        steps = (cv2.addWeighted(before, 1 - share, after, share, 0) for share in (0.25, 0.5, 0.75))
        return [news for step in steps for news in self.show(step, 0.1)] + self.show(after, seconds - 0.3)


def bumped(picture, x=0, y=0, turn=0, zoom=1):
    matrix = cv2.getRotationMatrix2D((480, 270), turn, zoom) + np.array([[0, 0, x], [0, 0, y]])
    return cv2.warpAffine(picture, matrix, (960, 540), borderMode=cv2.BORDER_REPLICATE)


def covered(picture, share):
    picture = picture.copy()
    picture[:, : round(960 * share)] = (120, 140, 170)
    return picture


def lit(picture, gain):
    return np.clip(picture * gain, 0, 255).astype(np.uint8)


FAULTS = {
    "nudged": (bumped(DEALT, x=8), MOVED),
    "dropped": (bumped(DEALT, y=-14), MOVED),
    "swung": (bumped(DEALT, x=130, y=60), MOVED),
    "turned": (bumped(DEALT, turn=3), MOVED),
    "zoomed": (bumped(DEALT, zoom=1.06), MOVED),
    "covered": (covered(DEALT, 1), COVERED),
    "mostly covered": (covered(DEALT, 0.65), COVERED),
    "veiled": (DEALT // 12 + np.uint8([110, 130, 160]), COVERED),
    "misted": (DEALT // 4 + 130, COVERED),
    "dark": (lit(DEALT, 0.08), DARK),
}


@pytest.mark.parametrize("reference", [None, EMPTY], ids=["learned", "saved"])
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_gap_with_no_frame_let_through(name, reference):
    picture, reason = FAULTS[name]
    table = Table(reference)
    assert table.show(DEALT, 2) == []
    assert table.show(picture, 3) == [Sensor(1.9, "camera", False, reason)]
    (back,) = table.show(DEALT, 1)
    assert back.ok and 5 <= back.time <= 5.3
    assert [time for time in table.seen if 1.9 < time < back.time] == [] and table.seen[-1] == 5.9


def test_a_bump_stays_reported():
    table = Table()
    table.show(EMPTY, 1)
    assert [news.ok for news in table.show(bumped(EMPTY, x=12), 40)] == [False]


def test_a_camera_that_sags_slowly_is_noticed():
    table = Table()
    news = [each for step in range(30) for each in table.show(bumped(EMPTY, y=step / 3), 3)]
    assert [each.reason for each in news] == [MOVED]


def test_a_bump_while_switched_off_needs_the_saved_reference():
    assert Table(EMPTY).show(bumped(DEALT, x=12), 1) == [Sensor(0, "camera", False, MOVED)]
    assert Table(EMPTY).show(lit(DEALT, 0.6), 1) == []
    assert Table(bumped(EMPTY, x=12)).show(bumped(DEALT, x=12), 1) == []


def test_a_lens_that_loses_focus_is_noticed():
    table = Table(EMPTY)
    table.show(EMPTY, 1)
    assert [news.reason for news in table.show(cv2.GaussianBlur(EMPTY, (0, 0), 14), 1)] == [COVERED]


def test_a_start_under_a_cover_is_not_taken_for_the_table():
    table = Table()
    assert [news.reason for news in table.show(np.full_like(EMPTY, 140), 1)] == [COVERED]
    assert [news.ok for news in table.show(EMPTY, 1)] == [True]


@pytest.mark.parametrize("reference", [None, EMPTY], ids=["learned", "saved"])
def test_play_light_and_a_shiver_raise_nothing(reference):
    table = Table(reference)
    arms = [VIEW.picture(cards=HANDS, arms=[(x, 600), (x + 300, 500), (1400 - x, 700)]) for x in (300, 700)]
    slope = np.linspace(0.5, 1.3, 960)[:, None]
    lights = [lit(DEALT, gain) for gain in (0.45, 1.5, slope, np.array([0.7, 1, 1.3]))]
    pictures = [DEALT, DEALT, *arms, EMPTY, DEALT, *lights, bumped(DEALT, x=1.5, y=1), EMPTY]
    for before, after in pairwise(pictures):
        assert table.play(before, after, 3) == []
    assert len(table.seen) > 320


def test_a_sweep_of_a_felt_without_print_raises_nothing():
    table = Table()
    for cards in (HANDS, [], HANDS[:4], HANDS, []):
        news = table.show(VIEW.picture(cards=cards, printed=False), 6)
        assert not {MOVED, COVERED} & {each.reason for each in news}


def test_a_noisy_camera_that_repeats_itself_is_frozen_from_the_first_repeat():
    table = Table()
    table.show(DEALT, 10)
    assert table.show(DEALT, 3, noisy=False) == [Sensor(9.9, "camera", False, FROZEN)]
    assert table.show(DEALT, 1) == [Sensor(13.4, "camera", True)]


def test_a_clean_picture_was_frozen_if_it_ends_in_a_jump():
    table = Table()
    assert table.show(DEALT, 20, noisy=False) == []
    gap = [Sensor(0, "camera", False, FROZEN), Sensor(20.1, "camera", True)]
    assert table.show(EMPTY, 3, noisy=False) == gap
    assert table.show(VIEW.picture(arms=[(500, 180)]), 3, noisy=False) == []


def clocked(picture, number, at=(330, 470)):
    """With a recorder's clock, by default right on the playing area."""
    text = f"21:04:{number / 10:04.1f}"
    return cv2.putText(picture.copy(), text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2)


@pytest.mark.parametrize(
    "after", [EMPTY, VIEW.picture(cards=HANDS[:8], arms=[(1100, 600)])], ids=["bare", "arm"]
)
def test_a_clock_that_runs_on_hides_no_freeze_and_makes_none(after):
    table = Table()
    assert [news for n in range(60) for news in table.show(clocked(DEALT, n), 0.1, noisy=False)] == []
    gap = [news for n in range(60, 70) for news in table.show(clocked(after, n), 0.1, noisy=False)]
    assert gap == [Sensor(0, "camera", False, FROZEN), Sensor(6.1, "camera", True)]
    assert 6.0 not in table.seen


def test_a_noisy_camera_is_found_frozen_under_a_clock_while_it_lasts():
    table = Table()
    table.show(DEALT, 10)
    news = [each for n in range(20) for each in table.show(clocked(DEALT, n), 0.1, noisy=False)]
    assert news == [Sensor(9.9, "camera", False, FROZEN)]


def test_a_light_switched_over_a_still_felt_is_no_jump():
    table = Table()
    assert [news for gain in (1, 0.5, 1.2) for news in table.show(lit(DEALT, gain), 2, noisy=False)] == []


def test_nothing_in_an_area_to_ignore_is_a_fault():
    corner = ((0, 300), (600, 300), (600, 900), (0, 900))
    for ignore, reasons in [((), [FROZEN, ""]), ((corner,), [])]:
        table = Table(ignore=ignore)
        table.show(EMPTY, 2, noisy=False)
        assert [news.reason for news in table.show(VIEW.picture(cards=HANDS[:4]), 1, noisy=False)] == reasons


def grey(picture):
    return cv2.merge([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)] * 3)


def infrared(picture):
    """The felt's dye turns pale, so that its print is the darker of the two."""
    return 230 - grey(picture) // 2


@pytest.mark.parametrize("reference", [None, EMPTY], ids=["learned", "saved"])
@pytest.mark.parametrize("night", [grey, infrared])
def test_night_mode_is_no_fault_and_hides_none(night, reference):
    table = Table(reference)
    for after in (DEALT, night(EMPTY), night(DEALT), EMPTY, night(EMPTY)):
        assert [news for news in table.show(after, 17) if news.reason not in ("", FROZEN)] == []
    assert [news.reason for news in table.show(bumped(night(EMPTY), x=12), 1)] == [MOVED]
    assert Table(reference).show(night(DEALT), 1) == []
    assert [news.reason for news in Table(EMPTY).show(bumped(night(DEALT), x=12), 1)] == [MOVED]


def test_a_clean_picture_is_frozen_after_five_minutes():
    table = Table()
    assert table.show(EMPTY, 299, noisy=False) == []
    assert table.show(EMPTY, 2, noisy=False) == [Sensor(0, "camera", False, FROZEN)]


def test_an_encoder_repeating_an_idle_table_raises_nothing(tmp_path):
    with av.open(tmp_path / "idle.mp4", "w") as film:
        stream = film.add_stream("libx264", 10, {"preset": "veryfast", "crf": "28"}, width=960, height=540)
        for number in range(100):
            picture = cv2.add(DEALT, cv2.merge([NOISE[number % 7]] * 3))
            film.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        film.mux(stream.encode())
    table, frames = Table(), list(video_frames(tmp_path / "idle.mp4"))
    assert np.array_equal(frames[-20].y[::30, ::30], frames[-1].y[::30, ::30])
    assert [news for frame in frames for news in table.guard.see(frame)] == []
