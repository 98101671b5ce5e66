"""The calibration page in a real browser, served by the real command."""

import json
import re
import subprocess
from contextlib import contextmanager

import av
import cv2
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.sheet import SIDE_MM
from calibration.view_check import MOVED, ViewCheck
from pitwatch.layouts import load_layout, save_layout
from tests.calibration.scenes import BOXES, DEALER, SPREAD, View
from vision.camera.frames import Frame

VIEW = View()


@pytest.fixture
def calibrate(command, tmp_path):
    @contextmanager
    def serve(picture, name="table.png"):
        if picture is not None:
            cv2.imwrite(tmp_path / name, picture)
        line = [*command, "calibrate", name, "--no-browser", "--json"]
        with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
            try:
                yield json.loads(process.stdout.readline())["url"]
            finally:
                process.terminate()
        assert process.returncode == 0

    return serve


def on_screen(page, pixel, size=VIEW.size):
    box = page.locator("#overlay").bounding_box()
    return box["x"] + pixel[0] / size[0] * box["width"], box["y"] + pixel[1] / size[1] * box["height"]


def click(page, *pixels):
    for pixel in pixels:
        page.mouse.click(*on_screen(page, pixel))


def mark(page, says):
    page.get_by_role("button", name="Mark").click()
    expect(page.locator("#marked")).to_contain_text(says)


def save(page):
    page.locator("#save").click()
    expect(page.locator("#saved")).to_contain_text("Saved layout.toml")


def fault(layout, picture):
    frame = Frame.from_bgr(0, picture)
    return ViewCheck(layout).fault(0, (frame.y, frame.u, frame.v))


def test_from_cards_to_a_layout_that_notices_a_bump(page, calibrate, tmp_path):
    with calibrate(VIEW.picture(cards=SPREAD)) as url:
        page.goto(url)
        expect(page.locator("#saved")).to_have_text("Mark the table first.")
        page.screenshot(path=tmp_path / "opened.png")
        mark(page, "Marked from 6 cards")
        expect(page.locator("#checks .good")).to_have_count(3)
        expect(page.locator(".read")).to_have_count(6)
        click(page, *VIEW.to_pixels([DEALER, *(BOXES[number] for number in (3, 5, 1, 2, 4)), (1050, 700)]))
        expect(page.locator("#saved")).to_contain_text("less than a card apart")
        page.get_by_role("button", name="Remove box").click()
        save(page)
        page.screenshot(path=tmp_path / "saved.png")
    layout = load_layout(tmp_path / "layout.toml")
    assert list(layout.boxes) == list(BOXES)
    for number, center in BOXES.items():
        assert np.hypot(*(VIEW.to_mm(layout.to_pixels([layout.boxes[number]]))[0] - center)) < 4
    assert np.hypot(*np.subtract(layout.boxes[1], layout.boxes[5])) == pytest.approx(1060, rel=0.015)
    assert fault(layout, VIEW.picture()) == ""
    assert fault(layout, np.roll(VIEW.picture(), 20, axis=1)) == MOVED

    with calibrate(np.roll(VIEW.picture(), 20, axis=1)) as url:
        page.goto(url)
        expect(page.locator("#marked")).to_contain_text("the camera has moved")
        expect(page.locator("#save")).to_be_disabled()


def test_sheets_and_a_wide_lens(page, calibrate, tmp_path):
    view = View(barrel=0.2)
    with calibrate(view.picture(sheets=SPREAD)) as url:
        page.goto(url)
        mark(page, "Marker sheets lie on the felt")
        page.get_by_label("From").select_option("sheets")
        page.get_by_label("Correct the lens").check()
        mark(page, "The lens is corrected")
        click(page, (960, 300), (1550, 620), (380, 620))
        save(page)
        page.screenshot(path=tmp_path / "lens.png")
    layout = load_layout(tmp_path / "layout.toml")
    for ends in ([(200, 200), (1700, 900)], [(900, 500), (1100, 500)]):
        ours, true = (np.hypot(*np.diff(each.to_mm(ends), axis=0)[0]) for each in (layout, view))
        assert ours == pytest.approx(true, rel=0.01)
    assert fault(layout, view.picture()) == ""


def test_a_reopened_layout_is_mended_on_a_video_and_the_old_file_kept(page, calibrate, tmp_path):
    save_layout(tmp_path / "layout.toml", VIEW.layout())
    before = (tmp_path / "layout.toml").read_bytes()
    with av.open(tmp_path / "table.mp4", "w") as film:
        stream = film.add_stream("libx264", 1, {"preset": "ultrafast"}, width=1920, height=1080)
        for cards in ([], SPREAD[:1]):
            film.mux(stream.encode(av.VideoFrame.from_ndarray(VIEW.picture(cards=cards), "bgr24")))
        film.mux(stream.encode())
    with calibrate(None, "table.mp4") as url:
        page.goto(url)
        expect(page.locator("#checks")).to_contain_text("No card is read")
        page.get_by_role("button", name="Play").click()
        expect(page.locator(".read")).to_have_text(["A♠"])
        page.get_by_label("Box 2").hover()
        page.mouse.down()
        page.mouse.move(*on_screen(page, VIEW.to_pixels([(1150, 640)])[0]), steps=3)
        page.mouse.up()
        save(page)
    layout = load_layout(tmp_path / "layout.toml")
    assert np.array(list(layout.boxes.values())) == pytest.approx(
        np.array(list((BOXES | {2: (1150, 640)}).values())), abs=3
    )
    assert (tmp_path / "layout.toml.1.bak").read_bytes() == before


def test_small_blurred_cards_are_called_so(page, calibrate, tmp_path):
    picture = cv2.GaussianBlur(View(size=(1120, 630)).picture(cards=SPREAD), (0, 0), 1.7)
    with calibrate(picture) as url:
        page.goto(url)
        mark(page, "Marked from")
        expect(page.locator("#checks")).to_contain_text("too small to read")
        expect(page.locator("#checks")).to_contain_text("too blurred to read")
        page.screenshot(path=tmp_path / "poor.png")


def test_the_sheet_is_true_to_size_and_other_origins_are_refused(page, calibrate, tmp_path):
    with calibrate(VIEW.picture()) as url:
        page.goto(url + "sheet.html")
        expect(page.locator("body")).to_contain_text(f"{SIDE_MM} mm")
        page.screenshot(path=tmp_path / "sheet.png", full_page=True)
        page.emulate_media(media="print")
        box = page.locator("img").bounding_box()
        assert [box[side] * 25.4 / 96 for side in ("width", "height")] == pytest.approx(
            [SIDE_MM] * 2, abs=0.1
        )
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1

        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            for header in (
                {"Origin": "http://a.example"},
                {"Host": "a.example"},
                {"Sec-Fetch-Site": "same-site"},
            ):
                assert client.get("picture.jpg", headers=header).status_code == 403
                assert client.post("api/save", json={}, headers=header).status_code == 403
            assert client.post("api/save", json={}).json() == {"error": "Mark the table first."}
            assert "Too few cards" in client.post("api/mark", json={"using": "poker"}).json()["error"]
            assert client.post("api/mark", json={"using": "sheets", "side": 0}).status_code == 400
            assert client.post("api/view", content=" " * 20_000).status_code == 413
    assert not (tmp_path / "layout.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.png"], "missing.png: No such file"),
        (["missing.png", "--layout", "nowhere/layout.toml"], "its folder is missing"),
        (["missing.png", "--size", "big"], "--size big"),
    ],
)
def test_bad_input_is_named(pitwatch, tmp_path, arguments, cause):
    done = pitwatch("calibrate", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
