"""From a video alone to a replayed finding, and from its review to a case, through the real reader."""

import json
import signal
import subprocess
from fractions import Fraction
from itertools import islice

import av
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from pitwatch.cli import app
from pitwatch.errors import InputError
from pitwatch.labels import photos_in
from pitwatch.simulator.errors import STOOD_ON_SOFT_17
from pitwatch.simulator.simulation import Simulation
from pitwatch.video.pictures import planar
from table_state.rules import PROFILES

SEED = 5


def film(path):
    """One round, at five frames a second. Gives its truth."""
    table = Simulation(PROFILES["us-shoe"], SEED, players=4)
    _, scene = played = table.next_round(STOOD_ON_SOFT_17)
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 5, {"preset": "ultrafast"}, width=1440, height=810)
        for number, time in enumerate(islice(table.shutter(scene), 0, None, 3)):
            picture = planar(table.frame(scene, time)).reformat(1440, 810)
            picture.pts, picture.time_base = number, Fraction(1, 5)
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
    return table.truth([played])["rounds"][0]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_from_a_video_to_a_replayed_finding_and_on_to_a_case(command, new_page, tmp_path):
    truth = film(tmp_path / "cam7_20260301_210000.mp4")
    line = [*command, "import", "cam7_20260301_210000.mp4", "--no-browser", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=tmp_path, **pipes) as process:
        try:
            process.stdin.write("pontoon\nUS shoe\n")  # it asks until it knows the game
            process.stdin.close()
            page = new_page(timezone_id="UTC")
            page.goto(json.loads(process.stdout.readline())["url"])
            expect(page.get_by_role("link", name="Stood on soft 17")).to_be_visible()
            page.locator(".round a").click()
            expect(page.locator(".alert")).to_contain_text("Finding in shadow")
            expect(page.locator(".replay h2").first).to_contain_text("2026")
            page.wait_for_function("() => document.querySelector('video')?.videoWidth")
            for card in truth["dealer"]:
                expect(page.locator(f'.overlay polygon[data-card="{card}"]').first).to_be_visible()
            expect(page.locator(".overlay")).to_contain_text("Dealer")
            page.keyboard.press("o")
            expect(page.locator(".overlay")).to_be_hidden()

            page.get_by_role("link", name="Review").click()
            expect(page.locator(".entry.finding")).to_contain_text("True")
            page.keyboard.press("Enter")
            expect(page.get_by_text("is waiting for a review")).to_be_visible()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0

    cases = tmp_path / "cases"
    assert run("cases", "export", tmp_path / "pitwatch-trial/hub.toml", cases).exit_code == 0
    assert truth["dealer"] in [
        list(map(str, photo.cards)) for photo in photos_in(cases)
    ]  # which `learn` takes
    total = json.loads(run("cases", "score", cases, "--json").stdout.splitlines()[-1])
    assert (total["rounds"], total["exact"], total["worse"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["none.mp4"], "none.mp4: no such file"),
        (["none.mp4", "--start", "last night"], "give a date and time"),
        (["none.mp4", "--layout", "none.toml"], "none.toml: cannot read"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run("import", *arguments)
    assert list(tmp_path.iterdir()) == []
