"""The pit display in Chromium, fed by real stations through Mosquitto."""

from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from pitwatch.hub import Hub
from table_state.events import Alert, Withdrawal
from table_state.findings import Finding
from table_state.observations import Sensor
from tests.fixtures.scripted import CLEAN, SOFT_17, deal, running, sweep, table_config, warning, whole_round


@pytest.fixture
def display(page, mosquitto, tmp_path):
    with Hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        page.goto(hub.url)
        yield page


@pytest.fixture
def table(display, mosquitto, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker, name="Blackjack <b>7</b>")) as script:
        yield script


def cards(place):
    return place.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.card)")


def test_a_warning_withdraws_itself_and_another_is_confirmed(display, table, monkeypatch):
    alerts, tile = display.locator(".alert"), display.locator(".table")
    table.say(*deal(1, SOFT_17), warning(1, SOFT_17))
    expect(alerts).to_have_class("alert provisional")
    expect(tile).to_contain_text("Provisional")
    assert cards(tile) == ["6D", "AS", "TS", "8H"]

    monkeypatch.setattr("pitwatch.hub.feed.LINGER", timedelta(hours=1))
    table.say(Withdrawal(0, 1, 1, "The dealer drew."), *sweep(1, SOFT_17 + " D:2C"))
    expect(alerts).to_have_class("alert withdrawn")
    monkeypatch.setattr("pitwatch.hub.feed.LINGER", timedelta(0))
    expect(alerts).to_have_count(0)

    table.say(*deal(2, SOFT_17), warning(2, SOFT_17))
    table.say(*sweep(2, SOFT_17, replaces=1))
    expect(alerts).to_have_class("alert proven")
    display.reload()
    expect(alerts).to_contain_text("soft 17")
    assert cards(alerts) == ["6D", "AS"]


def test_text_stays_text_and_doubt_blames_no_dealer(display, table):
    alert = Alert(0, 1, 1, Finding("shoe_mismatch", "<img src=x>", "discrepancy"), False, None)
    table.say(alert, replace(alert, number=2, finding=Finding("too_many_copies", "Seven aces.", "critical")))
    expect(display.locator(".alert .message")).to_have_text(["Seven aces.", "<img src=x>"])
    expect(display.locator(".table h3")).to_have_text("Blackjack <b>7</b>")
    expect(display.locator("main")).not_to_contain_text("Dealer error")


def test_a_stored_round_is_stepped_through_by_keyboard(display, table):
    table.say(*whole_round(1, CLEAN), *whole_round(2, SOFT_17))
    expect(display.locator(".round")).to_have_count(2)
    display.get_by_label("Verdict").select_option("error")
    expect(display.locator(".round")).to_have_count(1)
    display.locator(".round a").press("Enter")
    replay = display.get_by_role("dialog")
    expect(replay).to_contain_text("Box 1 gets the 10 of spades")
    for key, shown in [
        ("ArrowLeft", ["TS"]),
        ("ArrowRight", ["6D", "TS"]),
        ("End", ["6D", "AS", "TS", "8H"]),
        ("ArrowLeft", ["6D", "??", "TS", "8H"]),
        ("Home", ["TS"]),
    ]:
        display.keyboard.press(key)
        assert cards(replay) == shown
    display.reload()
    expect(replay).to_contain_text("this table hits soft 17")
    display.keyboard.press("Escape")
    expect(replay).to_be_hidden()


def test_a_table_that_is_not_watched_never_looks_clean(display, table, mosquitto, monkeypatch):
    tile = display.locator(".table")
    table.say(*deal(1, SOFT_17), warning(1, SOFT_17))
    expect(tile.locator(".card")).to_have_count(4)

    table.sights.append(Sensor(0, "camera", False, "The lens is covered."))
    expect(tile).to_contain_text("The lens is covered.")
    assert cards(tile) == []
    table.sights.append(Sensor(0, "camera", True))
    expect(tile).to_have_attribute("data-status", "watching")

    with monkeypatch.context() as patch:
        patch.setattr("pitwatch.hub.floor.SILENT_AFTER", 0)
        expect(tile).to_contain_text("Not being watched")
        expect(display.locator(".alert")).to_have_class("alert lapsed")

    mosquitto.stop()
    expect(display.get_by_role("alert")).to_contain_text("broker")
    expect(tile).to_have_attribute("data-status", "unknown")


def test_a_display_that_loses_the_hub_says_so_and_recovers(page, mosquitto, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker)) as table:
        with Hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
            page.goto(hub.url)
            expect(page.locator(".table")).to_have_attribute("data-status", "watching")
        expect(page.get_by_role("alert")).to_contain_text("lost the hub")
        expect(page.locator(".table")).to_have_attribute("data-status", "unknown")
        table.say(*whole_round(1, SOFT_17))
        with Hub(mosquitto.broker, tmp_path / "hub.sqlite", port=int(hub.url.split(":")[-1].strip("/"))):
            expect(page.locator(".alert.proven")).to_have_count(1)
            expect(page.locator(".round")).to_have_count(1)
            expect(page.get_by_role("alert")).to_be_hidden()
