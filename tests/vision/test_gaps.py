"""Time that a film lacks, and time in which it merely stored nothing."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from calibration.freeze_check import FROZEN
from table_state.observations import Sensor
from tests.vision.test_guard import DEALT, EMPTY, HANDS, VIEW, Table
from vision.camera.frames import Frame
from vision.camera.guard import MISSING
from vision.camera.held_pictures import with_held_pictures
from vision.camera.read_ahead import read_ahead
from vision.camera.sources import SourceError, _timely

REACHING = [VIEW.picture(cards=HANDS, arms=[(800, y)]) for y in (40, 120, 200)]


def watch(*shots):
    """Each shot is a picture and the tenths of a second at which it is stored."""
    table = Table()
    frames = (
        replace(Frame.from_bgr(0, image), time=tenth / 10) for image, tenths in shots for tenth in tenths
    )
    return [news for frame in with_held_pictures(frames) for news in table.guard.see(frame)], table.seen


def test_a_hole_in_a_film_that_stores_still_pictures_is_a_gap_whatever_follows():
    news, seen = watch((DEALT, [*range(10), *range(70, 75)]))
    assert news == [Sensor(0.9, "camera", False, MISSING), Sensor(7, "camera", True)]
    assert len(seen) == 15


def test_a_slow_but_steady_film_is_not_taken_for_a_sparse_one():
    news, seen = watch((DEALT, [*range(0, 20, 2), 70]))
    assert [each.reason for each in news] == [MISSING, ""] and len(seen) == 11


def test_a_few_dropped_frames_are_neither_a_gap_nor_a_card_at_rest():
    news, seen = watch((DEALT, [*range(10), 14, 15]))
    assert (news, seen[-3:]) == ([], [0.9, 1.4, 1.5])


def test_a_still_felt_stored_sparsely_is_no_gap_and_time_passes_over_it():
    news, seen = watch((DEALT, [0]), *((image, [60 + n]) for n, image in enumerate(REACHING)))
    assert news == []
    assert seen[:60] == pytest.approx([tenth / 10 for tenth in range(60)]) and seen[-1] > 7


def test_a_hand_that_comes_and_goes_does_not_make_a_sparse_film_a_steady_one():
    wave = [DEALT, *REACHING, REACHING[1], DEALT]
    news, _ = watch(*((image, [start + n]) for start in (0, 60) for n, image in enumerate(wave)))
    assert news == []


def test_a_hole_in_a_sparse_film_is_a_gap_if_the_cards_are_then_gone():
    news, _ = watch((DEALT, [0]), (EMPTY, [60]))
    assert news == [Sensor(0, "camera", False, FROZEN), Sensor(pytest.approx(6.1), "camera", True)]


def test_an_hour_without_a_picture_is_a_gap():
    news, seen = watch((DEALT, [0, 36_000]))
    assert [each.reason for each in news] == [MISSING, ""] and len(seen) == 2


@pytest.mark.parametrize(("after", "reasons"), [(DEALT, []), (EMPTY, [FROZEN, ""])], ids=["seamless", "cut"])
def test_recordings_joined_end_to_end_have_a_gap_only_if_the_cards_differ(after, reasons):
    table = Table()
    table.show(DEALT, 0.3)
    table.guard.see(replace(Frame.from_bgr(0.25, after), follows_break=True))
    assert [news.reason for news in table.show(after, 0.3)] == reasons


def test_the_backlog_after_a_stall_is_not_taken_for_the_present():
    """Ten pictures a second. The link stalls for 4.5 s, and then delivers them ten times as fast."""
    filmed = [tenth / 10 for tenth in range(80)]
    arrived = [time if time <= 1 else max(time, 5.5 + (time - 1) / 10) for time in filmed]
    pictures = ((SimpleNamespace(pts=0, time=time, key_frame=False), True) for time in filmed)
    given = list(_timely(pictures, iter(arrived).__next__))
    assert max(now - picture.time for now, picture in given) < 0.31
    assert [picture.time for _, picture in given if not 1 < picture.time < 6] == filmed[:11] + filmed[60:]


def test_frames_that_are_read_ahead_keep_their_order_and_the_error_that_follows_them():
    def cut_short():
        yield from (Frame.from_bgr(time, EMPTY) for time in range(50))
        raise SourceError("cut short")

    times = []
    with pytest.raises(SourceError, match="cut short"):
        for frame in read_ahead(cut_short(), (1920, 1080)):
            times.append(frame.time)
    assert times == list(range(50))
