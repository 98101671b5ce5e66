"""A recorder's files as one recording, and the copies that `analyze` makes of it."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from benchmarks.harness.played import LAYOUT, Game
from benchmarks.harness.scripted import RULES
from pitwatch.errors import InputError
from pitwatch.inspection import Inspection
from pitwatch.station.analysis import analyze
from pitwatch.video.recording import Recording
from table_state.events import RoundEnded
from table_state.timing import finding_time, start_of
from tests.fixtures.recordings import film, time_shown, watcher_of
from vision.camera.sources import video_frames


def breaks_in(recording):
    """Having checked that every picture is at its own time, and comes once."""
    frames = [frame for frame in recording.frames() if not frame.is_repeat]
    assert [time_shown(frame.y) for frame in frames] == pytest.approx(
        [frame.time for frame in frames], abs=0.11
    )
    assert len({round(frame.time, 1) for frame in frames}) == len(frames)
    return [round(frame.time, 1) for frame in frames if frame.follows_break]


def test_files_are_joined_in_the_order_of_their_numbers(tmp_path):
    for name, start in (("part10.MP4", 4), ("part9.mp4", 2), ("Part1.mkv", 0)):
        film(tmp_path / name, start, start + 2, creation_time="2026-03-02T09:00:00Z")
    for junk in ("._part1.mp4", "player.exe"):
        (tmp_path / junk).write_text("junk")
    recording = Recording(tmp_path)
    assert (breaks_in(recording), recording.seconds) == ([], pytest.approx(6))
    assert recording.began(None) == datetime(2026, 3, 2, 9, tzinfo=UTC)
    assert [round(packet.time + packet.delay, 1) for packet in recording.packets(3) if packet.is_key] == [
        2,
        4,
    ]


def test_times_in_the_names_place_a_gap_and_an_overlap(tmp_path):
    for name, start, end in (
        ("b_20260301_210000", 0, 3),
        ("a_2026-03-01 21-00-06", 6, 13),
        ("c20260301210010", 10, 18),
    ):
        film(tmp_path / f"{name}.mp4", start, end, creation_time="2026-06-01T00:00:00Z")
    recording = Recording(tmp_path)
    assert breaks_in(recording) == [6, 13]
    assert recording.began(ZoneInfo("America/Los_Angeles")) == datetime(2026, 3, 2, 5, tzinfo=UTC)


def test_a_folder_of_two_cameras_or_of_none_is_refused(tmp_path):
    with pytest.raises(InputError, match="no video file"):
        Recording(tmp_path)
    for camera in (1, 2):
        film(tmp_path / f"ch{camera}_20260301210000.mp4", 0, 3)
    with pytest.raises(InputError, match="each camera in its own folder"):
        list(Recording(tmp_path).frames())


def inspected(path, game):
    inspection = Inspection(recording := Recording(path), watcher_of(game))
    events = analyze(recording, LAYOUT, RULES, make_watcher=inspection.watcher, record=inspection.hear)
    inspection.rounds = [event for event in events if isinstance(event, RoundEnded)]
    return inspection


def test_a_finding_has_its_moment_and_its_clip_and_small_cards_a_warning(tmp_path, caplog):
    game = Game().rest().soft_17()
    inspection = inspected(film(tmp_path / "table.mp4", 0, game.time), game)
    assert "Cards are too small to read well: 6 px wide" in caplog.text
    [ended] = inspection.rounds
    ace = next(look for look in game.said if look.type == "seen" and look.ranks and look.ranks[0] > 0.5)
    assert finding_time(ended, *ended.report.findings) == ace.time
    [clip] = inspection.write_clips(tmp_path)
    assert clip.name == "round-1-1-dealer_stood_on_soft_17.mp4"
    assert time_shown(next(video_frames(clip)).y) == pytest.approx(start_of(ended) - 3, abs=0.35)


def test_the_annotated_copy_does_not_depend_on_a_card_that_stayed_face_down(tmp_path):
    games = [Game().never_shown("QH"), Game().never_shown("4C")]
    path = film(tmp_path / "table.mp4", 6, games[0].time)  # its first seconds are enough, and quick
    for number, game in enumerate(games):
        inspected(path, game).write_annotated(tmp_path / f"{number}.mp4", lambda time: None)
    assert (tmp_path / "0.mp4").read_bytes() == (tmp_path / "1.mp4").read_bytes()
    *_, last = video_frames(tmp_path / "0.mp4")
    assert last.v.min() < 115  # the recording is grey, and the outlines are green
