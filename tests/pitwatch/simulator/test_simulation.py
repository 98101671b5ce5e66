import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import serial

from pitwatch.layouts import load_layout
from pitwatch.shoes import read_shoe_log
from pitwatch.simulator.faces import load_faces
from pitwatch.simulator.live import LiveTable
from pitwatch.simulator.renderer import Renderer
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import FPS, Simulation
from pitwatch.simulator.style import ALL, Mess
from shoe_driver import decoder
from table_state.cards import DECK
from table_state.rules import PROFILES
from vision.camera.sources import video_frames


def test_redrawing_what_moved_leaves_no_trace():
    simulation = Simulation(PROFILES["us-shoe"], seed=5)
    _, scene = simulation.next_round()
    running = Renderer(simulation.layout, np.random.default_rng(0))
    times = np.arange(scene.start, scene.end - 4, 0.19)
    frames = [running.frame(time, scene.at(time)) for time in times]
    fresh = Renderer(simulation.layout, np.random.default_rng(0)).frame(0, scene.at(times[-1]))
    differences = [np.abs(frame.y.astype(int) - fresh.y).max() for frame in (frames[0], frames[-1])]
    assert differences[0] > 100
    assert differences[1] <= 8  # the sensor's noise, and rounding
    assert 70 < simulation.layout.card_width((960, 540)) < 80


def test_a_live_table_sends_its_shoe_bytes_through_a_serial_port():
    simulation = Simulation(PROFILES["us-shoe"])
    _, whole = simulation.next_round()
    scene = replace(whole, end=1.5, draws=whole.draws[:2])
    with LiveTable(simulation) as table, serial.serial_for_url(table.shoe_port, timeout=5) as port:
        times = [frame.time for frame in table.frames([scene])]
        sent = b"".join(read.data for read in shoe_reads(scene))
        assert port.read(len(sent)) == sent
        assert not port.in_waiting  # as it would be if the shoe had hung up
        assert times == sorted(times)
        assert table.clock() >= times[FPS - 1] + 1.5


def test_simulate_writes_a_film_with_its_layout_shoe_log_and_truth(pitwatch, tmp_path):
    done = pitwatch(
        "simulate", tmp_path, "--rounds", 1, "--rules", "monte-carlo", "--error", "dealer_overdrew"
    )
    assert done.returncode == 0, done.stderr
    truth = json.loads((tmp_path / "truth.json").read_text())
    (round_,) = truth["rounds"]
    assert (truth["rules"], round_["findings"]) == ("monte-carlo", [{"code": "dealer_overdrew"}])

    shoe = decoder("bee-tek")
    _burn, *drawn = (
        str(each.card) for read in read_shoe_log(tmp_path / "shoe.log") for each in shoe.feed(read.data)
    )
    held = [card for box in round_["boxes"] for hand in box["hands"] for card in hand["cards"]]
    assert sorted(drawn) == sorted(round_["dealer"] + held)

    layout = load_layout(tmp_path / "layout.toml")
    x, y = layout.to_pixels([layout.dealer])[0].astype(int)
    frames = video_frames(tmp_path / "table.mp4")
    brightness = [frame.y[y - 30 : y + 30, x - 30 : x + 30].mean() for frame in frames]
    assert len(brightness) / FPS == pytest.approx(truth["seconds"], abs=0.2)
    assert brightness[len(brightness) // 2] > 40 + max(
        brightness[0], brightness[-1]
    )  # the up card came and went


def test_simulate_overwrites_nothing(pitwatch, tmp_path):
    (tmp_path / "shoe.log").write_text("1.0 3c\n")
    done = pitwatch("simulate", tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (2, ["shoe.log"])
    assert "shoe.log already exists" in done.stderr


@pytest.mark.parametrize("game", PROFILES)
def test_a_messy_table_keeps_time_and_ends_each_round_bare(game):
    for seed in range(4):
        simulation = Simulation(PROFILES[game], seed, 9, ALL)
        assert len(simulation.layout.boxes) == PROFILES[game].boxes
        for number in range(15):
            _, scene = simulation.next_round()
            for times in (
                [time for time, _ in keys] for keys in (scene.draws, *(t.keys for t in scene.tracks))
            ):
                assert times == sorted(times)
            first, last = (
                [t for t, _ in scene.at(time) if t in DECK] for time in (scene.start, scene.end - 2)
            )
            assert (bool(first), last) == (number == 0, [])
            assert scene.joined_late == (number == 0)
            assert not (scene.draws and game == "us-double-deck")


def test_the_truth_names_every_round_that_the_shoe_got_wrong():
    simulation, faults = Simulation(PROFILES["us-shoe"], 0, 2, Mess.SHOE_FAULTS), set()
    for _ in range(400):
        round_, scene = simulation.next_round()
        dealt = [move.card for move in round_.moves if move.action in ("deal", "down", "double", "burn")]
        assert ([card for _, card in scene.draws] != dealt) == bool(scene.shoe_fault)
        faults.add(scene.shoe_fault)
    assert faults == {None, "misread", "unread", "lost"}


def test_faces_come_from_a_folder_however_their_names_are_spelled(tmp_path):
    (tmp_path / "notes.txt").write_text("a deck")
    for number, card in enumerate(DECK):
        name = str(card).replace("T", "10").lower()
        cv2.imwrite(str(tmp_path / f"{name}.PNG"), np.full((14, 10, 3), number, np.uint8))
    faces = load_faces(tmp_path)
    assert [faces[card][50, 50, 0] for card in DECK] == list(range(52))
    (tmp_path / "as.PNG").write_text("no picture")
    with pytest.raises(ValueError, match=r"as\.PNG: not a whole"):
        load_faces(tmp_path)


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--mess", "fog", "no mess is called 'fog'"),
        ("--faces", ".", "no picture of AS"),
        ("--faces", "x", "x"),
    ],
)
def test_simulate_refuses_what_it_cannot_use(pitwatch, tmp_path, option, value, cause):
    done = pitwatch("simulate", tmp_path / "out", option, tmp_path / value if option == "--faces" else value)
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
