"""A shift in the pit, in Chromium: running tables, and seeing and tapping the right thing."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.scripted import CLEAN, SOFT_17, deal, running, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.pit import commands
from pitwatch.messaging.payloads import Answer, RoundStarted
from pitwatch.station.config import HubLink
from tests.fixtures.browser import double_tap, press

PITS = {"North": ["t*"], "South": ["s*"]}


@pytest.fixture
def hub(mosquitto, tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.hub.pit.floor.SILENT_AFTER", 3600)
    monkeypatch.setitem(commands.SHOWN_FOR, "done", 3600)
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite", pits=PITS, separate_duties=True) as hub:
        yield hub


def test_a_dealer_signs_on_by_badge_and_the_tile_follows_the_command(hub, listener, page, monkeypatch):
    client(hub, "administrator").post(
        "roster", json={"badge": "0077", "name": "Ben Ortiz"}
    ).raise_for_status()
    table, tile, command = (
        Speaker.on(listener, dealer="Ann"),
        page.locator(".table"),
        page.locator(".table .command"),
    )
    table.answers = []
    table.health()
    table.show("")
    sign_in(page, hub, "pit")
    press(page, "Open t1")
    page.get_by_label("New dealer").fill("78")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("no dealer on the roster has the badge 78")
    page.get_by_label("New dealer").fill("77")
    page.keyboard.press("Enter")
    expect(command).to_have_attribute("data-status", "pending")
    expect(tile.locator(".who")).to_contain_text("Ben Ortiz")
    table.answers = [Answer(id=wait_for(lambda: listener.on("commands"))[0]["id"])]
    table.health()
    expect(command).to_have_attribute("data-status", "done")

    monkeypatch.setattr(commands, "USUAL_PATIENCE", timedelta(0))
    press(page, "Open t1")
    press(page, "Mark a shuffle")
    expect(command.last).to_contain_text("FailedShuffleThe table did not answer.")
    expect(tile).to_contain_class("trouble")


def test_the_pit_sees_the_camera_changes_the_game_and_closes_the_table(hub, mosquitto, page, tmp_path):
    (tmp_path / "password").write_text(hub.evidence.enrol("t1"))
    link, tile = HubLink(url=hub.url, password_file=tmp_path / "password"), page.locator(".table")
    sign_in(page, hub, "pit")
    with running(table_config(tmp_path, mosquitto.broker, hub=link)) as table:
        expect(tile).to_contain_text("us-shoe")
        press(page, "Open t1")
        press(page, "Camera picture")
        expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 160)
        page.keyboard.press("Escape")
        press(page, "Change game")
        page.get_by_role("combobox", name="Game").select_option("monte-carlo")
        press(page, "Change the game")
        expect(tile.locator(".who")).to_contain_text("monte-carlo")
        for label in ("Open t1", "Close table", "Close the table"):
            press(page, label)
        expect(tile).to_have_attribute("data-status", "closed")
        table.say(*deal(1, CLEAN))
        expect(tile).to_contain_text("Closed, but dealing")
    expect(tile).to_contain_text("It raises no alarm")
    expect(page.locator("#summary .good")).to_contain_text("1 closed")
    press(page, "Open t1")
    press(page, "Open table")
    expect(tile).to_have_attribute("data-status", "stopped")


def test_a_finding_at_a_closed_table_is_kept_and_calls_nobody(hub, listener, page):
    table, api = Speaker.on(listener, dealer="Ann"), client(hub, "pit")
    table.health()
    wait_for(lambda: get(api, "tables"))
    api.put("tables/t1/closed", json={"closed": True}).raise_for_status()
    table.time = datetime.now(UTC) + timedelta(minutes=1)
    table.play(SOFT_17)
    sign_in(page, hub, "pit")
    expect(page.locator(".alert.settled")).to_contain_text("Table closed")
    expect(page.locator(".alert")).to_contain_text("Dealer not named")
    assert (page.title(), get(api, "status")["waiting"]) == ("Pitwatch", 0)


def test_duties_are_separate(hub, listener, new_page):
    table = Speaker.on(listener)
    table.health()
    table.play(SOFT_17)
    table.play(SOFT_17, code="side_bet_prize", severity="notice", against_dealer=False)
    pit, eye = (sign_in(new_page(), hub, role) for role in ("pit", "surveillance"))
    expect(eye.locator(".alert")).to_have_count(2)
    for label in ("Dismiss", "A card was misread", "Dismiss the finding"):
        press(pit, label)
    expect(pit.locator(".alert.proven")).to_contain_text("It stands until surveillance agrees.")
    expect(pit.locator(".alert")).to_have_count(1)  # a notice is not for the pit
    api = client(hub, "pit")
    [alert] = get(api, "alerts")
    assert (
        api.post(f"alerts/{alert['key']}/answer", json={"answer": "dismissed", "text": "x"}).status_code
        == 409
    )

    expect(eye.locator("#for-me")).to_have_text("2")  # the dismissal and the notice
    press(eye, "Agree")
    press(eye, "Agree to dismiss it")
    expect(pit.locator(".alert.dismissed")).to_contain_text("Dismissed by surveillance")
    press(eye, "Open t1")
    expect(eye.locator("dialog .actions button")).to_have_text(["Camera picture"])
    api = client(hub, "surveillance")
    refused = [api.post(f"tables/t1/{what}") for what in ("shuffle", "dealer", "game")] + [
        api.put("tables/t1/closed")
    ]
    assert {each.status_code for each in refused} == {403}


def test_trouble_is_on_the_screen_or_signposted(hub, listener, page):
    tables = [Speaker.on(listener, f"t{n}") for n in range(1, 12)] + [Speaker.on(listener, "unplaced")]
    sign_in(page, hub, "pit")
    for table in (*tables, Speaker.on(listener, "s1")):
        table.health(**({"camera": "Dark."} if table is tables[-1] else {}))
    page.get_by_label("Pit", exact=True).select_option("North")
    expect(page.locator(".table")).to_have_count(12)
    for width, height in [(1920, 1080), (768, 1024), (1024, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator('[data-table="unplaced"]')).to_be_in_viewport(ratio=0.99)

    for table in tables[:6]:
        table.play(SOFT_17)
    expect(page.locator(".feed .beyond.below")).to_contain_text("unanswered alerts")
    api = client(hub, "pit")
    for alert in wait_for(lambda: len(alerts := get(api, "alerts")) == 6 and alerts):
        api.post(f"alerts/{alert['key']}/answer", json={"answer": "acknowledged"})
    expect(page.locator('[data-review="acknowledged"]')).to_have_count(6)
    page.evaluate("for (const list of document.querySelectorAll('#alerts, #tables')) list.scrollTop = 1e4")
    expect(page.locator(".floor .beyond.above")).to_contain_text("1 table needs attention")
    tables[7].play(SOFT_17)
    press(page, "▲ 1 unanswered alert")
    expect(page.locator('[data-review="open"] h3')).to_be_in_viewport()


def test_a_double_tap_acts_once(hub, listener, new_page):
    table, api = Speaker.on(listener), client(hub, "surveillance")
    table.health()
    for _ in range(2):
        table.play(SOFT_17)
    page = sign_in(new_page(), hub, "pit")
    expect(page.locator(".alert")).to_have_count(2)
    moved = page.locator('.alert:last-child[data-review="acknowledged"]')
    double_tap(page, page.get_by_role("button", name="Acknowledge").first, moved)
    double_tap(page, page.locator(".table"), page.get_by_role("dialog"), at=(10, 10))
    expect(page.get_by_role("dialog")).to_be_visible()

    boss = sign_in(new_page(), hub, "administrator")
    boss.get_by_role("link", name="Logins").click()
    row = boss.get_by_role("row", name="display")
    double_tap(boss, row.get_by_role("button", name="Disable"), row.get_by_role("button", name="Enable"))
    for tab in (page, boss):
        tab.evaluate("fetch('api/v1/status').then(() => null)")  # anything that a tap sent is ahead of this
    assert [len(get(api, "audit", action=action)) for action in ("acknowledged", "change login")] == [1, 1]


def test_the_dispute_sheet_says_when_its_round_is_not_the_last(hub, listener, page):
    table, notice, title = Speaker.on(listener), page.locator(".later"), page.locator(".settlement h3")
    table.play(CLEAN)
    table.show("")
    table.health()
    sign_in(page, hub, "pit")
    press(page, "Open t1")
    expect(title).to_contain_text("Last roundNo. 1")
    table.round = 2
    table.tell(RoundStarted)
    table.show("1:TS")
    expect(notice).to_contain_text("Round 2 is in play")
    table.show("")
    expect(notice).to_contain_text("its result has not reached the hub")
    table.end(CLEAN)
    expect(notice).to_contain_text("Round 2 has ended")
    expect(title).to_contain_text("Earlier roundNo. 1")
    press(page, "Show it")
    expect(title).to_contain_text("Last roundNo. 2")
    listener.publish("pitwatch/t1/availability", b"offline")
    expect(notice).to_contain_text("there may be a later round")


def test_eight_tabs_share_one_stream_and_outlive_the_one_that_holds_it(hub, listener, browser):
    with browser.new_context() as context:
        first = sign_in(context.new_page(), hub, "pit")
        table = Speaker.on(listener)
        table.play(SOFT_17)
        tabs = [context.new_page() for _ in range(7)]
        for tab in tabs:
            tab.goto(hub.url)
            expect(tab.locator(".alert")).to_have_count(1)
        wait_for(lambda: "pitwatch_displays 1.0" in client(hub, "pit").get(f"{hub.url}metrics").text)
        first.close()
        table.play(SOFT_17)
        for tab in tabs:
            expect(tab.locator(".alert")).to_have_count(2)
