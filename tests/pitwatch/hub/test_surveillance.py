"""From a real station's frames and shoe bytes to surveillance's screen, and on to a regulator."""

import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.played import Game, play
from pitwatch.station.config import HubLink
from table_state.cards import RANKS, SUITS

MARKUP = "<img src=x onerror=fail()>"

# What is on the screen: the grey of the video's picture, its clock, and the cards on the rebuilt felt.
SCREEN = """() => {
  const video = document.querySelector("video");
  if (video.seeking || video.readyState < 2 || !video.currentTime) return null;
  const canvas = new OffscreenCanvas(8, 8).getContext("2d");
  canvas.drawImage(video, 0, 0, 8, 8);
  const cards = [...document.querySelectorAll(".rebuilt .card")].map((card) => card.dataset.card);
  return { grey: canvas.getImageData(4, 4, 1, 1).data[1], time: video.currentTime, cards };
}"""


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


def filmed_at(screen):
    """The game's pictures tell their time by their grey, which a browser stretches from 16-235 to 0-255."""
    return (screen["grey"] * 219 / 255 + 16 - 20) / 10


def test_a_search_leads_to_video_in_step_and_an_export_that_verifies(
    hub, mosquitto, page, pitwatch, tmp_path
):
    (tmp_path / "password").write_text(hub.evidence.enrol("t1"))
    game = Game().soft_17().never_shown("QH").shuffle().rest()
    play(game, tmp_path, mosquitto.broker, hub=HubLink(url=hub.url, password_file=tmp_path / "password"))
    api = client(hub, "surveillance")

    sign_in(page, hub, "surveillance")
    expect(page.locator(".alert .still")).to_be_enabled()
    page.get_by_role("link", name="Search").click()
    expect(page.locator(".round")).to_have_count(2)
    page.get_by_role("textbox", name="Cards").fill("6d a")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".round")).to_have_count(1)
    page.locator(".round a").click()
    page.locator("video").wait_for()

    [found] = get(api, "rounds", verdict="error")
    path = f"rounds/t1/{found['journal']}/1"
    steps = get(api, f"{path}/replay")["steps"]
    looks = [each for each in reversed(game.said) if each.type == "seen" and each.face == "up"]
    landed = {RANKS[np.argmax(look.ranks)] + SUITS[np.argmax(look.suits)]: look.time for look in looks}
    for keys, shown, newest in [
        ([], ["6D", "AS", "TS", "8H"], "AS"),
        (["Home"], ["TS"], "TS"),
        (["ArrowRight"], ["6D", "TS"], "6D"),
        (["End"], ["6D", "AS", "TS", "8H"], "AS"),
        (["ArrowLeft", "ArrowLeft"], ["6D", "TS", "8H"], "8H"),
    ]:
        for key in keys:
            page.keyboard.press(key)
        screen = page.wait_for_function(SCREEN).json_value()
        assert screen["cards"] == shown
        assert filmed_at(screen) == pytest.approx(landed[newest], abs=0.35)

    page.keyboard.press("Home")
    page.keyboard.press("Space")
    expect(page.locator('.rebuilt [data-card="AS"]')).to_be_visible()
    screen = page.wait_for_function(SCREEN).json_value()
    assert screen["time"] >= steps[-1]["at"] - 0.01 and filmed_at(screen) > landed["AS"] - 0.35

    [alert] = get(api, "alerts")
    api.post(f"alerts/{alert['key']}/answer", json={"answer": "dismissed", "text": "Misread."})
    api.post(f"{path}/remarks", json={"kind": "correction", "text": "It was\nan 8.\x1b"})
    with page.expect_download() as download:
        page.get_by_role("link", name="Export evidence").click()
    download.value.save_as(tmp_path / "export.zip")
    (tmp_path / "checkpoints").write_text(api.get("tables/t1/checkpoints").text)
    keys = ["--checkpoints", tmp_path / "checkpoints", "--hub-key", page.text_content(".signature code")]
    checked = pitwatch("verify", tmp_path / "export.zip", *keys)
    assert (checked.returncode, "intact" in checked.stdout) == (0, True), checked
    with zipfile.ZipFile(tmp_path / "export.zip") as bundle:
        notes = bundle.read("notes.txt").decode()
    assert f"surveillance, dismissed: {alert['finding']['message']}\n  > Misread.\n" in notes
    assert "surveillance, correction\n  > It was\n  > an 8. \n" in notes

    page.get_by_role("link", name="Next round").click()
    expect(page.get_by_role("heading", name="round 2")).to_be_visible()
    expect(page.locator('[data-card="QH"]')).to_have_count(0)
    page.get_by_role("button", name="Show shoe reads").click()
    expect(page.locator('.read [data-card="QH"]')).to_be_visible()
    pit = client(hub, "pit")
    assert not any('"QH"' in pit.get(each).text for each in ("tables", "alerts", "tables/t1/last-round"))

    logged = {"view still", "view replay", "view clip", "export evidence", "view sealed cards"}
    assert logged <= {line["action"] for line in get(api, "audit", user="surveillance")}


def test_a_decision_reaches_the_scorecard_and_markup_stays_text(hub, listener, page):
    table = Speaker.on(listener, name=MARKUP, dealer=MARKUP)
    table.health()
    table.play("1:TS D:6D 1:2H D:?? 1:5C D:show:AS")
    sign_in(page, hub, "surveillance")
    expect(page.locator(".alert h3")).to_contain_text(MARKUP)
    expect(page.locator("#pit-page")).not_to_contain_text("basic strategy")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".choice")).to_contain_text("Box 1 chose to hitBy basic strategy: stand")

    page.get_by_label("Note", exact=True).fill(MARKUP)
    page.get_by_role("button", name="Add correction").click()
    expect(page.locator(".remarks p")).to_have_text(MARKUP)
    page.get_by_role("button", name="Place a hold").click()
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Held by surveillance")).to_be_visible()
    expect(page.get_by_text("The table does not have this hold yet.")).to_be_visible()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Confirm the finding").click()
    expect(page.locator(".replay .answer")).to_contain_text("Confirmed by surveillance")

    page.get_by_role("link", name="Reports").click()
    page.get_by_role("button", name=MARKUP).first.click()
    expect(page.get_by_role("dialog").locator(".bars").first).to_have_text("Stood on soft 171")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("cell", name=MARKUP)).to_have_count(2)
    expect(page.locator('img[src="x"]')).to_have_count(0)


def test_an_administrator_adds_a_login_and_signs_out(hub, page):
    sign_in(page, hub, "administrator")
    page.get_by_role("link", name="Logins").click()
    page.get_by_role("button", name="Add a login").click()
    form = page.get_by_role("dialog")
    form.get_by_label("Name").fill("Ann")
    form.get_by_label("Password").fill("battery staple")
    form.get_by_role("button", name="Add").click()
    expect(page.get_by_role("cell", name="ann", exact=True)).to_be_visible()
    assert get(client(hub, "ann", "battery staple"), "session")["role"] == "pit"
    page.get_by_role("button", name="administrator").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
