"""Takes the manual's pictures again. From the repository's root: python -m docs.images.take"""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness.console import Speaker, sign_in, staffed_hub
from benchmarks.harness.shoe_play import Player, Table, speak
from pitwatch.demo import simulated_floor
from pitwatch.hub.storage.store import Store
from pitwatch.messaging.embedded import embedded_broker
from pitwatch.messaging.settings import Broker

HERE = Path(__file__).parent


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1280, "height": height})
    page.wait_for_timeout(500)  # for the page to lay itself out again
    page.screenshot(path=HERE / name)


def feed_and_replay(page: Page, broker: Broker) -> None:
    """The demo's first finding: in the feed while the second round is dealt, and then in the replay."""
    with simulated_floor(broker, lambda _: None, rounds=2) as (hub, station), ThreadPoolExecutor() as pool:
        page.goto(hub.url)
        pool.submit(station.run)
        try:
            page.locator("#alerts .proven .still:enabled").wait_for()
            page.locator("#tables").get_by_text("Round 2").wait_for()
            page.locator("#tables .card").nth(3).wait_for()
            save(page, "feed.png", 680)
            page.get_by_role("link", name="Replay").first.click()
            page.wait_for_function("() => document.querySelector('video')?.readyState > 1")
            save(page, "replay.png", 900)
        finally:
            station.stop()


def whole_shoe(page: Page, broker: Broker) -> None:
    with TemporaryDirectory() as folder, staffed_hub(broker, Path(folder, "hub.sqlite")) as hub:
        table = Table(random.Random(2), {box: Player() for box in range(1, 5)})
        store = Store(hub.evidence.engine, lambda _: "us-shoe")
        speak(Speaker.into(store, "bj-07"), [played for _ in range(3) for played in table.shoe()])
        sign_in(page, hub, "surveillance").get_by_role("link", name="Shoes").press("Enter")
        page.locator(".results tbody a").nth(1).press("Enter")
        page.locator("svg.count").wait_for()
        save(page, "shoe.png", 735)


def main() -> None:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for take in (feed_and_replay, whole_shoe):
            with embedded_broker() as broker, chromium.new_page() as page:
                page.set_default_timeout(120_000)
                take(page, broker)


if __name__ == "__main__":
    main()
