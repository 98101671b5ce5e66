"""The calibration page in a real browser, served by the real command."""

import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import av
import cv2
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.sheet import SIDE_MM
from calibration.thumbnail import pack, shrink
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
    page.get_by_role("button", name="Mark", exact=True).click()
    expect(page.locator("#marked")).to_contain_text(says)


def save(page):
    page.locator("#save").click()
    expect(page.locator("#saved")).to_contain_text("Saved layout.toml")


def film(folder, pictures, rate=1):
    with av.open(folder / "table.mp4", "w") as file:
        stream = file.add_stream("libx264", rate, {"preset": "ultrafast"}, width=1920, height=1080)
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        file.mux(stream.encode())


def seek(page, seconds):
    page.get_by_label("Place in the video").fill(str(seconds))
    expect(page.locator("#time")).to_have_text(f"0:{seconds:02}")


def drag(page, name, pixel):
    page.get_by_label(name, exact=True).hover()
    page.mouse.down()
    page.mouse.move(*on_screen(page, pixel), steps=3)
    page.mouse.up()


def with_reference(layout):
    return replace(layout, reference=pack(shrink(Frame.from_bgr(0, VIEW.picture()).y)))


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
        page.locator("#using").select_option("sheets")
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
    film(tmp_path, [VIEW.picture(), VIEW.picture(cards=SPREAD[:1])])
    with calibrate(None, "table.mp4") as url:
        page.goto(url)
        expect(page.locator("#checks")).to_contain_text("No card is read")
        page.get_by_role("button", name="Play", exact=True).click()
        expect(page.locator(".read")).to_have_text(["A♠"])
        expect(page.locator("#marked")).to_contain_text("no reference picture")
        expect(page.locator("#step-mark")).not_to_have_class("done")
        drag(page, "Box 2", VIEW.to_pixels([(1150, 640)])[0])
        save(page)
    layout = load_layout(tmp_path / "layout.toml")
    assert np.array(list(layout.boxes.values())) == pytest.approx(
        np.array(list((BOXES | {2: (1150, 640)}).values())), abs=3
    )
    assert (tmp_path / "layout.toml.1.bak").read_bytes() == before


def test_a_zoom_between_mark_and_save_is_noticed_and_the_pins_are_then_in_doubt(page, calibrate, tmp_path):
    picture, zoom = VIEW.picture(cards=SPREAD), cv2.getRotationMatrix2D((960, 540), 0, 1.12)
    film(tmp_path, [picture, cv2.warpAffine(picture, zoom, VIEW.size)])
    pins = VIEW.to_pixels([DEALER, BOXES[1], BOXES[5]])
    with calibrate(None, "table.mp4") as url:
        page.goto(url)
        mark(page, "Marked from 6 cards")
        click(page, *pins)
        expect(page.locator("#save")).to_be_enabled()
        seek(page, 1)
        expect(page.locator("#marked")).to_contain_text("moved or zoomed")
        expect(page.locator("#save")).to_be_disabled()
        expect(page.locator("#step-mark")).not_to_have_class("done")
        places = {"dealer": pins[0].tolist(), "boxes": {1: pins[1].tolist()}}
        assert httpx.post(url + "api/save", json=places, trust_env=False).status_code == 400

        mark(page, "Marked from 6 cards")
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(page.locator("#prompt")).to_contain_text("may have moved since these pins")
        expect(page.locator("#save")).to_be_disabled()
        for name, pixel in zip(("Dealer", "Box 1", "Box 2"), cv2.transform(pins[None], zoom)[0], strict=True):
            drag(page, name, pixel)
        page.get_by_role("button", name="The pins are right").click()
        save(page)
    boxes = load_layout(tmp_path / "layout.toml").boxes
    assert np.hypot(*np.subtract(boxes[1], boxes[2])) == pytest.approx(1060, rel=0.015)


def test_a_reopened_layout_keeps_its_numbers_and_areas_through_mishaps(page, calibrate, tmp_path):
    boxes = {number: BOXES[place] for number, place in zip((2, 3, 4, 6), (1, 2, 3, 5), strict=True)}
    tray = ((570, 10), (1030, 10), (1030, 110), (570, 110))
    save_layout(tmp_path / "layout.toml", with_reference(replace(VIEW.layout(), boxes=boxes, ignore=(tray,))))
    film(tmp_path, [VIEW.picture() // 12, VIEW.picture()])
    with calibrate(None, "table.mp4") as url:
        page.goto(url)
        expect(page.locator("#marked")).to_contain_text("too dark")
        seek(page, 1)
        expect(page.locator("#marked")).to_have_text("Marked as in the saved layout.")

        page.get_by_label("Correct the lens").check()
        expect(page.locator("#marked")).to_contain_text("Too few cards: found 0")
        expect(page.locator("#save")).to_be_disabled()
        expect(page.locator("#step-mark")).not_to_have_class("done")
        page.get_by_role("button", name="Keep the earlier result").click()
        expect(page.get_by_label("Correct the lens")).not_to_be_checked()

        drag(page, "Box 3", VIEW.to_pixels([(1120, 680)])[0])
        page.get_by_label("Box 4").focus()
        page.keyboard.press("Delete")
        page.get_by_role("button", name="Add a pin").press("Enter")
        for _ in range(12):
            page.keyboard.press("Shift+ArrowDown")
        page.get_by_label("Number").fill("5")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Ignore an area").click()
        click(page, (40, 900), (240, 900), (40, 1040))
        page.get_by_role("button", name="Finish the area").click()
        save(page)
        page.screenshot(path=tmp_path / "mended.png")
    layout = load_layout(tmp_path / "layout.toml")
    assert list(layout.boxes) == [2, 3, 5, 6]
    assert layout.to_pixels([layout.boxes[5]])[0] == pytest.approx([960, 780], abs=2)
    assert np.array(layout.ignore[0]) == pytest.approx(np.array(tray), abs=0.5)
    assert layout.to_pixels(layout.ignore[1])[1] == pytest.approx([240, 900], abs=4)


def test_a_length_in_inches_is_named_and_a_rectangle_is_clicked_by_hand(page, calibrate, tmp_path):
    with calibrate(VIEW.picture(cards=SPREAD)) as url:
        page.goto(url)
        page.locator("#using").select_option("sheets")
        page.get_by_label("The square measures").fill("6.4")
        mark(page, "If 6.4 is in inches, type 163")
        page.locator("#using").select_option("bridge")
        mark(page, "These are poker cards")
        page.locator("#using").select_option("points")
        click(page, *VIEW.to_pixels([(100, 100), (100, 800), (1500, 800), (1500, 100)]))
        page.get_by_label("From A to B").fill("700")
        page.get_by_label("From B to C").fill("1400")
        mark(page, "a measured rectangle")
        click(page, *VIEW.to_pixels([DEALER, BOXES[5], BOXES[1]]))
        save(page)
    layout = load_layout(tmp_path / "layout.toml")
    assert layout.card_width((960, 540)) == pytest.approx(VIEW.layout().card_width((960, 540)), rel=0.01)
    assert np.linalg.det(layout.to_mm([(1000, 500), (900, 600)]) - layout.to_mm([(900, 500)])) > 0


def test_the_page_and_the_command_work_a_layout_out_from_play(page, calibrate, pitwatch, tmp_path):
    """Boxes 1, 2 and 4 are played. The others are known by their print."""
    firsts = [(1235, 455, 120), (1040, 605, 153), (560, 605, 27), (*DEALER, 0)]
    rounds = [VIEW.picture(cards=firsts[:count]) for count in range(5)] + [VIEW.picture()] * 2
    film(tmp_path, [picture for picture in rounds * 2 for _ in range(2)], rate=3)
    with calibrate(None, "table.mp4") as url:
        page.goto(url)
        page.get_by_role("button", name="Watch the rounds").click()
        expect(page.locator("#marked")).to_contain_text("cards in play")
        save(page)
        page.screenshot(path=tmp_path / "play.png")
    done = pitwatch("calibrate", "table.mp4", "--from-play", "--layout", "alone.toml", cwd=tmp_path)
    assert "with 5 boxes" in done.stdout
    for layout in (load_layout(tmp_path / name) for name in ("layout.toml", "alone.toml")):
        places = VIEW.to_mm(layout.to_pixels([layout.dealer, *layout.boxes.values()]))
        assert places == pytest.approx(np.array([DEALER, *BOXES.values()]), abs=8)
        assert fault(layout, VIEW.picture()) == ""


@pytest.mark.parametrize("button", ["Watch the rounds", "Mark"])
def test_a_button_works_before_the_first_view_has_come(page, calibrate, tmp_path, button):
    film(tmp_path, [VIEW.picture(cards=SPREAD)] * 3, rate=3)
    page.route("**/api/view*", lambda route: None, times=1)  # never answered
    with calibrate(None, "table.mp4") as url:
        with page.expect_request("**/api/view*"):
            page.goto(url)
        with page.expect_response("**/api/mark*"):
            page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("#checks")).not_to_be_empty()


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
            assert client.post("api/mark", json={"using": "tarot"}).status_code == 400
            assert client.post("api/view", content=" " * 300_000).status_code == 413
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
