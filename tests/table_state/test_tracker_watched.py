"""What the watcher, or its noisy model, made of simulated tables, in rounds that are hard to follow."""

import gzip
import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from table_state.events import Alert, RoundEnded
from table_state.felt import Felt
from table_state.observations import Observation
from table_state.rules import PROFILES
from table_state.tracker import Tracker


def tracked(name):
    kept = json.loads(gzip.decompress((Path(__file__).parent / "watched" / f"{name}.json.gz").read_bytes()))
    tracker = Tracker(PROFILES[kept["rules"]], TypeAdapter(Felt).validate_python(kept["felt"]))
    if "memory" in kept:
        tracker.recall(kept["memory"])
    observations = TypeAdapter(list[Observation]).validate_python(kept["observations"])
    events = [event for each in observations for event in tracker.observe(each)]
    return kept, events + tracker.finish(observations[-1].time)


def summary(report):
    return {
        "dealer": list(map(str, report.dealer)),
        "hands": {str(box.box): [list(map(str, hand.cards)) for hand in box.hands] for box in report.boxes},
        "findings": [finding.code for finding in report.findings],
    }


@pytest.mark.parametrize(
    "name",
    [
        "slid-away-and-back",
        "joined-to-the-round-before",
        "first-card-pushed-into-view",
        "even-money-before-a-split",
        "draw-read-before-the-second-card",
        "pile-stops-on-the-partner-hand",
        "first-card-lay-there-already",
        "hole-card-read-after-the-draw",
        "twins-at-two-boxes",
        "switched-onto-a-twin",
        "placed-twice-on-a-bust",
        "twin-aces-in-the-first-deal",
        "discard-never-seen",
        "five-read-as-a-three",
        "draws-shown-with-a-slid-row",
        "switched-after-a-glimpse",
        "face-down-double-beside-the-row",
        "nudged-in-a-deal-that-the-shoe-read",
        "two-at-once-and-one-discarded",
        "draw-is-the-up-cards-twin",
        "twins-at-neighbouring-boxes",
        "discard-against-a-blackjack",
        "double-read-after-the-draw",
        "placed-again-on-the-next-draw",
        "placed-again-in-a-slid-row",
        "placed-again-in-a-resplit",
        "split-seen-only-by-its-card",
        "phantom-on-a-bust-hand",
        "bust-card-swept-unseen",
        "second-card-read-once-nudged",
        "first-card-read-once-nudged",
        "stop-on-another-split-hand",
    ],
)
def test_a_legal_round_that_was_badly_seen_accuses_nobody(name):
    _, events = tracked(name)
    reports = [event.report for event in events if isinstance(event, RoundEnded)]
    assert reports and [report.findings for report in reports if report.findings] == []
    assert [event for event in events if isinstance(event, Alert) and not event.provisional] == []


@pytest.mark.parametrize(
    "name",
    [
        "long-play-after-a-peek",
        "switched-in-place",
        "flipped-and-slid-along",
        "discarded-in-place",
        "hole-card-face-up-and-discards",
        "hole-card-under-the-up-card",
        "hand-at-the-rows-start",
        "a-hand-never-called-gone",
        "burn-card-and-a-doubtful-hole",
        "gone-for-a-moment-in-a-slow-deal",
        "row-grows-after-three-busts",
        "resplit-aces-laid-sideways",
        "discard-seems-to-go-early",
        "row-runs-into-an-empty-box",
        "discard-then-a-flip",
        "hole-card-read-late-in-a-clear-row",
        "twin-further-down-the-row",
        "chips-where-a-card-lay",
        "chips-where-a-card-stopped",
        "split-card-buried-by-the-next",
        "part-of-the-hole-card-hidden",
        "switched-and-poorly-read",
        "spare-hole-card-comes-late",
        "burn-card-is-the-up-cards-twin",
        "burn-card-is-the-hole-cards-twin",
        "hole-card-read-after-its-draw",
    ],
)
def test_each_round_has_its_true_cards_and_findings(name):
    kept, events = tracked(name)
    reports = [event.report for event in events if isinstance(event, RoundEnded)]
    assert list(map(summary, reports)) == kept["rounds"]
    assert "unverified" not in [report.verdict for report in reports]
    accused = {event.finding.code for event in events if isinstance(event, Alert) and not event.provisional}
    assert accused == {code for truth in kept["rounds"] for code in truth["findings"]}


@pytest.mark.parametrize("name", ["slow-draw", "slow-draw-with-a-shoe"])
def test_a_slow_dealer_is_not_warned_while_the_card_is_on_its_way(name):
    _, events = tracked(name)
    assert [event for event in events if isinstance(event, Alert)] == []
