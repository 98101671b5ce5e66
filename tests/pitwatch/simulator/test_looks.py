"""How a simulated table looks, and what its recorder does, as the camera guard finds it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.camera_guard import Asleep
from calibration.freeze_check import FROZEN
from pitwatch.simulator.look import DETAILS, PLAIN, Look
from pitwatch.simulator.motion import Pose, Sprite
from pitwatch.simulator.recording import record
from pitwatch.simulator.renderer import Renderer
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import Mess
from pitwatch.simulator.troubles import Trouble
from pitwatch.station.camera import fit
from table_state.cards import UNKNOWN
from table_state.rules import PROFILES
from vision.camera.guard import MISSING, GuardedWatcher
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import video_frames

RULES = PROFILES["monte-carlo"]
LAYOUT = Simulation(RULES).layout


def shade_at(place, sprites=(), **look):
    frame = Renderer(LAYOUT, np.random.default_rng(0), look=Look(**look)).frame(12, sprites)
    x, y = LAYOUT.to_pixels([place])[0].astype(int)
    return frame.region(x - 3, y - 3, x + 3, y + 3).mean(axis=(0, 1))


def test_a_sleeve_can_be_the_felts_colour_and_its_shadow_takes_its_share():
    arm = [Sprite("dealer", Pose(800 + 700j, 180))]
    assert shade_at((800, 400), arm, sleeves="felt") == pytest.approx(shade_at((800, 400)), abs=9)
    assert shade_at((870, 400), arm, shadows=0.4) == pytest.approx(0.6 * shade_at((870, 400)), abs=4)


def test_a_pale_back_is_nearly_white():
    back = [Sprite(UNKNOWN, Pose(800 + 400j))]
    assert shade_at((800, 400), back, details=frozenset(["pale-backs"])).min() > 165


def test_a_tilt_foreshortens_the_felt_by_its_cosine():
    layout = Simulation(RULES, look=Look(tilt=55)).layout
    middle, right, below = layout.to_pixels([(800, 460), (801, 460), (800, 461)])
    assert np.linalg.norm(below - middle) / np.linalg.norm(right - middle) == pytest.approx(0.574, abs=0.005)


def test_details_change_nothing_in_the_play():
    plain, detailed = (
        Simulation(RULES, 3, look=look).next_round() for look in (PLAIN, Look(details=frozenset(DETAILS)))
    )
    assert plain[0] == detailed[0] and plain[1].draws == detailed[1].draws
    extras = [track.thing for track in detailed[1].tracks[len(plain[1].tracks) :]]
    assert extras[:3] == ["dealer", "chip", "chip"]


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("missing-seconds wide-pixels", MISSING),
        ("frozen clock raw-h264", FROZEN),
        ("damage", MISSING),
        ("variable-rate nightfall sparse-keys", None),
        ("raw-h265 night-mode", None),
    ],
)
def test_the_guard_reports_the_gaps_in_a_troubled_film_and_nothing_else(tmp_path, names, reason):
    simulation = Simulation(RULES, 1, 2, Mess.ARMS, look=replace(Look.varied(1), tilt=30))
    simulation.layout = simulation.layout.resized((640, 360))  # which is quick to encode
    record(simulation, [simulation.next_round()], tmp_path, Trouble.named(names.split()))
    truth = json.loads((tmp_path / "truth.json").read_text())
    frames = list(with_held_pictures(video_frames(tmp_path / truth["video"])))
    guard = GuardedWatcher(lambda _: Asleep(), fit(simulation.layout, frames[0], "film"))
    news = [each for frame in frames for each in guard.see(frame)]
    assert frames[0].size == (640, 360) and -4 < frames[-1].time - truth["seconds"] < 0.1
    assert [each.reason for each in news] == ([reason, ""] if reason else [])
    for start, end in truth["gaps"]:
        assert start - 2 < news[0].time <= start and end - 0.1 <= news[1].time < end + 1.1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tilt 70", "tilt must be from 0 to 55"),
        ("--felt plaid", "no colour is called 'plaid'"),
        ("--look fog", "no look is called 'fog'"),
        ("--trouble raw-h264 --trouble variable-rate", "no timestamps"),
    ],
)
def test_simulate_names_what_it_cannot_film(pitwatch, tmp_path, options, cause):
    done = pitwatch("simulate", tmp_path / "out", *options.split())
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert cause in done.stderr
