"""Frames and serial bytes in, an alert on the pit display, with no part stood in for."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from pitwatch.demo import PLAYERS, RULES, SEED, simulated_floor
from pitwatch.simulator.errors import STOOD_ON_SOFT_17
from pitwatch.simulator.simulation import Simulation
from table_state.events import RoundEnded

ERRORS = STOOD_ON_SOFT_17, "paid_in_error"


def cards_of(report):
    hands = {box["box"]: [hand["cards"] for hand in box["hands"]] for box in report["boxes"]}
    return report["dealer"], hands


def test_a_stand_on_soft_17_and_a_loser_paid_reach_the_pit_display(mosquitto, listener, page):
    events = []
    with (
        simulated_floor(mosquitto.broker, events.append, rounds=2) as (hub, station),
        ThreadPoolExecutor() as pool,
    ):
        page.goto(hub.url)
        expect(page.get_by_text("No errors reported.")).to_be_visible()
        try:
            pool.submit(station.run).result(timeout=120)
        finally:
            station.stop()
        reports = [event.report.as_json(event.round) for event in events if isinstance(event, RoundEnded)]
        assert [(report["verdict"], report["reason"]) for report in reports] == [("error", None)] * 2
        expect(page.locator("#alerts .proven")).to_have_count(2)
        for code in ERRORS:
            alert = page.locator(f"#alerts .proven[data-code={code}]")
            expect(alert).to_contain_text("Simulated table")
            expect(alert.locator(".still")).to_be_enabled()
        alert.get_by_role("link", name="Replay").click()
        page.wait_for_function("() => document.querySelector('video')?.videoWidth")

    twin = Simulation(RULES, SEED, PLAYERS, chips=True)  # the same seed deals the same rounds
    truth = twin.truth([twin.next_round(code) for code in ERRORS])["rounds"]
    assert list(map(cards_of, reports)) == list(map(cards_of, truth))
    assert listener.on("availability") == ["online", "stopped"]
