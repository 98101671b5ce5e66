"""What the camera saw in a stored round, for its replay: each card's outline, and where the doubt lies."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from calibration.layout import Layout
from pitwatch.calibrate.checks import size_check
from pitwatch.hub.storage.database import Json
from pitwatch.messaging.payloads import RoundEnded
from pitwatch.records.message_builder import LEAD
from pitwatch.records.unpacked import Unpacked
from pitwatch.video.overlay import SURE, Spot, give_owners, hands_in, is_same, label_places, percent, spots_in
from table_state.cards import parse_card

Clue = tuple[float | None, str]  # when, on the run's clock, and what

_STAYED = 1.0  # seconds: a card that is there for less was on its way somewhere
_TOGETHER = 0.15  # seconds


def own_spots(export: Unpacked, ended: RoundEnded) -> list[Spot]:
    """Those of this round, with their owners."""
    span = export.span
    spots = [
        spot for spot in spots_in(export.observations()) if span.start + LEAD / 2 <= spot.since <= span.end
    ]
    give_owners(spots, ended.report.model_dump(), export.layout)
    return spots


def overlay(export: Unpacked, ended: RoundEnded) -> Json:
    """Times are on the round's clip, and places are in widths of the picture from its top left corner."""
    layout, span, spots = export.layout, export.span, own_spots(export, ended)

    def at(time: float) -> float:
        return round(min(time, span.end + 1) - span.start, 3)

    def scaled(pixels: Any) -> Any:
        return (pixels / layout.image_size[0]).round(4).tolist()

    cards = [
        {"outline": scaled(spot.outline(layout)), "since": at(spot.since), "until": at(spot.until)}
        | {"covered": [[at(since), at(until)] for since, until in spot.covered], "face": spot.face}
        | {"card": spot.read[0], "confidence": math.floor(spot.read[1] * 1000) / 1000}
        | {"box": spot.owner and spot.owner.box, "owner": spot.owner and spot.owner.name}
        for spot in spots
    ]
    clues = _clues(spots, ended, layout, span.start) if ended.report.reason else []
    return {
        "cards": cards,
        "labels": {box: scaled(place) for box, place in label_places(layout).items()},
        "sure": SURE,
        "clues": [{"at": time and at(time), "text": text} for time, text in clues],
    }


def _clues(spots: Sequence[Spot], ended: RoundEnded, layout: Layout, start: float) -> list[Clue]:
    """What in the picture may have caused the doubt. Each is a fact about what was seen."""
    last_move = start + max((step.at or 0 for step in ended.moves), default=0)
    faces = [spot for spot in spots if spot.face == "up" and spot.since <= last_move + _STAYED]
    size = size_check(layout, placed=True)
    return [
        *sorted([*_poor_reads(faces), *_simultaneous(faces)]),
        *_unseen(faces, ended),
        *([] if size.level == "good" else [(None, size.fact)]),
    ]


def _poor_reads(faces: Sequence[Spot]) -> Iterator[tuple[float, str]]:
    for spot in faces:
        card, confidence = spot.read
        if not spot.owner and spot.until > spot.since + _STAYED:
            yield (
                spot.since,
                f"The camera saw {_pretty(card)} ({percent(confidence)} sure), which is in no hand.",
            )
        elif spot.owner and confidence < SURE:
            yield (
                spot.since,
                f"The camera was only {percent(confidence)} sure of {_pretty(card)} ({spot.owner.name}).",
            )


def _simultaneous(faces: Sequence[Spot]) -> Iterator[tuple[float, str]]:
    """New cards that were first seen at once, so that the camera cannot say in which order they came."""
    firsts = {(spot.owner, spot.read[0]): spot for spot in reversed(faces) if spot.owner}
    waiting = sorted(firsts.values(), key=lambda spot: spot.since)
    while waiting:
        group = [spot for spot in waiting if spot.since <= waiting[0].since + _TOGETHER]
        waiting = waiting[len(group) :]
        if len(group) > 1:
            cards = " ".join(_pretty(spot.read[0]) for spot in group)
            yield group[-1].since, f"{cards} came into view together, so their order was not seen."


def _unseen(faces: Sequence[Spot], ended: RoundEnded) -> Iterator[Clue]:
    for owner, cards in hands_in(ended.report.model_dump()).items():
        for card in cards:
            if card == "??":
                yield None, f"One card was never seen face up ({owner.name})."
            elif not any(is_same(card, spot.read[0]) for spot in faces):
                yield None, f"The camera never read {_pretty(card)} ({owner.name})."


def _pretty(card: str) -> str:
    return parse_card(card).pretty
