"""`pitwatch run` and `pitwatch analyze`."""

import json
import shutil
import signal
import subprocess

import av
import numpy as np
import pytest

from benchmarks.harness.broker import free_port
from benchmarks.harness.scripted import CLEAN, DEPLOY, PICTURE, RULES, Script, sweep
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.layouts import load_layout
from pitwatch.records.archive import Archive
from pitwatch.records.signing import file_digest
from pitwatch.station.analysis import analyze
from table_state.events import RoundEnded
from table_state.observations import Drawn, Sensor
from vision.reading.deck_file import save_deck
from vision.reading.models_folder import SHIPPED

ANALYZE = "analyze film.mkv --layout layout.toml --rules us-shoe"


@pytest.fixture
def folder(tmp_path):
    """A layout, a shoe log, and 200 seconds of bare table."""
    shutil.copy(DEPLOY / "layout.toml", tmp_path)
    (tmp_path / "shoe.log").write_text(f"1.5 {b'<Card:4S>'.hex()}\n999 {b'<Card:5S>'.hex()}\n")
    with av.open(tmp_path / "film.mkv", "w") as file:
        stream = file.add_stream("ffv1", rate=2, width=160, height=90)
        for _ in range(400):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(PICTURE)))
        file.mux(stream.encode())
    return tmp_path


def write_config(folder, port, source="film.mkv", more=""):
    lines = ["version = 1", 'table = "t1"', 'rules = "us-shoe"', 'layout = "layout.toml"', more]
    lines += ["[camera]", f'source = "{source}"', "[broker]", f"port = {port}"]
    (folder / "table.toml").write_text("\n".join(lines))
    return folder / "table.toml"


def scripted(folder, script, shoe=None, **options):
    layout = load_layout(folder / "layout.toml")
    return analyze(folder / "film.mkv", layout, RULES, shoe, **script.parts(), **options)


def test_a_recording_merges_its_shoe_log_and_closes_the_last_round(folder):
    script = Script()
    script.at_finish = sweep(1, CLEAN)
    [end] = scripted(folder, script, (folder / "shoe.log", "bee-tek"))
    assert (type(end), end.time) == (RoundEnded, 199.5)
    assert script.observed[0] == Sensor(0, "shoe", True)
    assert [each for each in script.observed if isinstance(each, Drawn)] == [Drawn(1.5, "4S")]


def test_a_recording_reads_its_shoe_log_through_a_code_table(folder):
    (folder / "codes.txt").write_text("1010 4S")
    (folder / "shoe.log").write_text(f"1.5 {b'1010'.hex()}0d")
    script = Script()
    list(scripted(folder, script, (folder / "shoe.log", "lines"), codes=folder / "codes.txt"))
    assert [each for each in script.observed if isinstance(each, Drawn)] == [Drawn(1.5, "4S")]


def test_a_recording_cut_short_gives_its_rounds_and_then_says_so(folder):
    film, script = folder / "film.mkv", Script()
    film.write_bytes(film.read_bytes()[: film.stat().st_size // 2])
    script.at_finish = sweep(1, CLEAN)
    events = scripted(folder, script)
    assert isinstance(next(events), RoundEnded)
    with pytest.raises(InputError, match="cut short"):
        next(events)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (ANALYZE.replace("film.mkv", "none.mp4"), "none.mp4: no such file"),
        (ANALYZE.replace("film.mkv", "shoe.log"), "shoe.log: "),
        (f"{ANALYZE} --shoe-log shoe.log", "go together"),
        (f"{ANALYZE} --shoe-log layout.toml --shoe-protocol bee-tek", "layout.toml, line 2: "),
        (f"{ANALYZE} --shoe-log shoe.log --shoe-protocol star", "no card in the star protocol"),
        (f"{ANALYZE} --models nowhere", "nowhere: no such model"),
        (f"{ANALYZE} --shoe-codes codes.txt", "needs --shoe-log"),
        ("calibrate none.toml", "none.toml: cannot read"),
        ("run none.toml", "none.toml: cannot read"),
    ],
)
def test_bad_input_gets_one_message(pitwatch, folder, line, message):
    result = pitwatch(*line.split(), cwd=folder)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": "none.mp4"}, "none.mp4: no such file"),
        ({"more": 'shoe = { port = "none", protocol = "bee-tek" }'}, "none: no such port"),
        ({"more": 'journal = "film.mkv/journal"'}, "cannot open the journal"),
    ],
)
def test_a_station_that_cannot_start_says_why(pitwatch, folder, settings, message):
    result = pitwatch("run", write_config(folder, free_port(), **settings))
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("number", "status", "last_word"),
    [(signal.SIGINT, 0, "stopped"), (signal.SIGTERM, 0, "stopped"), (signal.SIGKILL, -9, "offline")],
)
def test_the_floor_learns_how_a_station_ended(
    command, folder, mosquitto, listener, number, status, last_word
):
    files = [
        SHIPPED / "felt.onnx",
        SHIPPED / "detector.onnx",
        SHIPPED / "classifier.onnx",
        folder / "deck.npz",
    ]
    save_deck(files[3], np.zeros((1, 1)), files[2])
    line = [*command, "run", write_config(folder, mosquitto.port, more='models = "."')]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as station:
        try:
            wait_for(lambda: listener.on("availability") or station.poll() is not None)
            station.send_signal(number)
            assert "Traceback" not in station.communicate(timeout=60)[1]
        finally:
            station.kill()
    assert station.returncode == status
    wait_for(lambda: listener.on("availability") == ["online", last_word])
    with Archive(folder / "t1.journal") as archive:
        models = json.loads(archive.latest("run").body)["models"]
    assert models == {path.name: file_digest(path) for path in files}
