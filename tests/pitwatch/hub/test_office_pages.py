"""Surveillance's and the manager's pages, in Chromium."""

import csv
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import PASSWORD, Speaker, client, get, sign_in, staffed_hub, verdict_on
from benchmarks.harness.scripted import CLEAN, SOFT_17
from pitwatch.hub.storage.store import Store
from pitwatch.messaging import payloads
from tests.fixtures.browser import press

HOUSE = {
    "time_zone": "America/Los_Angeles",
    "gaming_day_starts": "06:00",
    "shifts": {"Day": "06:00", "Night": "18:00"},
}


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite", **HOUSE) as hub:
        yield hub


@pytest.fixture
def table(hub):
    return Speaker.into(Store(hub.evidence.engine), dealer="Ann")


def sign_in_again(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").first.click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_search_and_reports_keep_the_houses_time_wherever_the_browser_is(hub, table, new_page):
    # The night on which the clocks go forward, and the next morning.
    for table.time in (datetime(2026, 3, 8, 12, 59, 2, tzinfo=UTC), datetime(2026, 3, 8, 13, 30, tzinfo=UTC)):
        table.play(CLEAN)
    page = sign_in(new_page(timezone_id="Asia/Tokyo"), hub, "surveillance")
    expect(page.locator("#shift")).to_contain_text(" shift, ")
    page.get_by_role("link", name="Search").click()
    expect(page.locator(".round")).to_have_count(2)
    for end in ("From", "To"):
        page.get_by_label(end, exact=True).fill("2026-03-08T05:58")  # in which its first cards were dealt
    press(page, "Search")
    expect(page.locator(".round a")).to_contain_text(["05:59:02"])
    expect(page.locator(".round")).to_have_count(1)

    page.get_by_role("link", name="Reports").click()
    expect(page.get_by_role("heading", name="Shift report")).to_be_visible()
    page.get_by_label("Gaming day").fill("2026-03-07")
    page.get_by_role("combobox", name="Shift").select_option("Night")
    press(page, "Show")
    expect(page.locator(".column")).to_have_count(11)
    expect(page.locator(".figure strong").first).to_have_text("1")
    table.time -= timedelta(hours=2)
    table.play(CLEAN)
    press(page, "Show")
    expect(page.locator(".figure strong").first).to_have_text("2")
    [row] = exported(page)
    assert (row["since"], row["before"]) == ("2026-03-07 18:00:00-08:00", "2026-03-08 06:00:00-07:00")

    page.route("**/report.csv*", lambda route: route.fulfill(status=503, json={"detail": "No database."}))
    page.wait_for_timeout(500)  # or it would be half of a double tap
    page.get_by_role("link", name="Export CSV").first.click()
    expect(page.locator("#toast")).to_contain_text("The export failed. No database.")


def test_a_roster_is_imported_names_are_put_right_and_the_log_tells_of_it(hub, table, listener, page):
    for table.dealer in ("ann", "Ben", "Ben"):
        table.play(CLEAN)
    Speaker.on(listener).health()
    sign_in(page, hub, "surveillance")
    page.get_by_role("link", name="Dealers").click()
    for text, outcome in [
        ("Badge;Name\n1;Ann\n;Ben", "staff.csv, row 3"),
        ("Badge;Name\n1;Ann Lee", "1 dealer added"),
    ]:
        file = {"name": "staff.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator("#page .notice")).to_contain_text(outcome)
    page.get_by_role("row", name="ann Merge", exact=True).get_by_role("button").click()
    page.get_by_label("Is the same dealer as").select_option("Ann Lee")
    press(page.get_by_role("dialog"), "Merge")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    page.goto(f"{hub.url}#round/t1/j/2")
    press(page, "Reassign")
    for label, text in {"To round": "3", "Dealer": "ann lee", "Reason": "Seen on video."}.items():
        page.get_by_role("dialog").get_by_label(label).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".heading")).to_contain_text("(the table had \u2068Ben\u2069)")
    assert get(client(hub, "pit"), "dealers") == ["Ann Lee"]

    page.get_by_role("link", name="Audit log").click()
    page.get_by_role("combobox", name="Table").select_option("t1")
    press(page, "Filter")
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(
        ["view replay", "reassign rounds", "view replay"]
    )
    page.get_by_role("combobox", name="Action").select_option("reassign rounds")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert [line["detail"] for line in exported(page)] == ["From Ben to Ann Lee: Seen on video."]
    page.get_by_label("Gaming day").fill("2020-01-01")
    press(page, "Filter")
    expect(page.get_by_text("Nothing is logged.")).to_be_visible()


def test_a_note_outlasts_its_session_and_the_next_login_is_not_stranded(hub, table, page, tmp_path):
    def end_sessions():
        with closing(sqlite3.connect(tmp_path / "hub.sqlite", 30)) as db, db:
            db.execute("DELETE FROM sessions")
        expect(page.locator("#refusal")).to_contain_text("Your session has ended")

    table.play(CLEAN)
    sign_in(page, hub, "surveillance").goto(f"{hub.url}#round/t1/j/1")
    note = page.get_by_label("Note", exact=True)
    note.fill("Box 1 capped his bet.")
    end_sessions()
    sign_in_again(page, "surveillance")
    expect(note).to_have_value("Box 1 capped his bet.")
    press(page, "Add note")
    expect(page.locator(".remarks p")).to_have_text("Box 1 capped his bet.")
    page.reload()
    expect(note).to_have_value("")

    end_sessions()
    sign_in_again(page, "pit")
    expect(page.locator("#toast")).to_contain_text("The pit role may not see that page.")
    expect(page.get_by_role("heading", name="Error feed")).to_be_visible()


def test_a_replay_opened_in_play_is_on_the_clips_clock_and_plays_on_from_its_card(hub, table, page):
    start, table.round = datetime.now(UTC), 1
    table.time = start
    table.tell(payloads.RoundStarted)
    moves = [
        payloads.Step(move=move, at=3 + n, time=start + timedelta(seconds=n))
        for n, move in enumerate(SOFT_17.split())
    ]
    for step in moves:
        table.time = step.time
        table.tell(payloads.CardPlayed, move=step.move)
    sign_in(page, hub, "surveillance").goto(f"{hub.url}#round/t1/j/1")
    clock, caption = page.get_by_label("Time in the round"), page.locator(".caption")
    expect(caption).to_contain_text("5 of 5")
    page.keyboard.press("Home")
    assert float(clock.input_value()) == pytest.approx(3, abs=0.01)

    table.time = start + timedelta(seconds=597)
    report = verdict_on(SOFT_17, "us-shoe").as_json(1)
    table.tell(payloads.RoundEnded, report=report, moves=moves, duration=600)
    expect(page.locator(".heading .badge")).to_contain_text("Error")
    expect(caption).to_contain_text("1 of 5")
    page.keyboard.press("End")
    press(page, "Play")
    assert float(clock.input_value()) >= 7 and "5 of 5" in caption.text_content()
