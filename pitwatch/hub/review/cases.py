"""A hub's reviewed rounds as cases, with photos of their hands for `learn`.

A case holds only what lay face up: the video, and the label that a person gave it. No shoe read is in it.
"""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import sqlalchemy as sa

from calibration.layout import Layout
from pitwatch.cases.case import LAYOUT, TRUTH, VIDEO, LabelledRound, Truth
from pitwatch.cases.label import Label
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.storage.database import rows
from pitwatch.hub.storage.schema import messages, round_reviews, rounds
from pitwatch.hub.surveillance.seen import own_spots
from pitwatch.labels import LABELS
from pitwatch.layouts import layout_text
from pitwatch.messaging.payloads import RoundEnded
from pitwatch.records.message_builder import LEAD
from pitwatch.records.unpacked import Unpacked
from pitwatch.video.overlay import Spot, hands_in
from pitwatch.video.splicing import splice
from table_state.moves import DEALER
from table_state.observations import Stacks
from table_state.rules import PROFILES
from vision.camera.frames import Frame, Pixels
from vision.camera.sources import video_frames
from vision.images import write_image

_AFTER = 2.0  # seconds of video past the round's end, where there are any
_SETTLED = 0.2  # seconds after a hand's last card was first seen, when its photo is taken


def reviewed(engine: sa.Engine, table: str | None) -> list[Any]:
    query = (
        sa.select(messages.c.payload, *round_reviews.c["label", "is_exact"])
        .join_from(rounds, messages)
        .join(round_reviews, round_reviews.c.message == rounds.c.message)
        .where(round_reviews.c.label.is_not(None), *([rounds.c.table_id == table] if table else []))
    )
    return rows(engine, query.order_by(rounds.c.table_id, rounds.c.time))


def write_case(evidence: Evidence, review: Any, folder: Path) -> Path | None:
    """In place of any earlier case of that round. None if the hub does not have the round's video."""
    ended, label = RoundEnded.model_validate_json(review.payload), Label.model_validate_json(review.label)
    if not (path := evidence.export(ended.table, ended.journal, ended.round)):
        return None
    export, case = Unpacked(path), folder / f"{ended.table}-{ended.journal[:8]}-{ended.round}"
    span = export.span
    with TemporaryDirectory(prefix=".export-", dir=folder) as work:
        (draft := Path(work, "case")).mkdir()
        segments = export.segments(Path(work))
        zero = max([span.start, *(start for _, start in segments[:1])])
        if not splice(segments, zero, span.end + _AFTER, draft / VIDEO):
            return None
        stretch = {"start": round(max(span.start + LEAD / 2 - zero, 0), 2), "end": round(span.end - zero, 2)}
        rules = export.rules
        truth = Truth(
            rules=rules.name if PROFILES.get(rules.name) == rules else rules.model_dump(mode="json"),
            chips=any(isinstance(each, Stacks) for each in export.observations()),
            source=ended.model_dump(mode="json", include={"table", "journal", "round", "time"}),
            rounds=[LabelledRound.model_validate(dict(label) | stretch | {"was_exact": review.is_exact})],
        )
        (draft / TRUTH).write_text(truth.model_dump_json(indent=1) + "\n", encoding="utf-8")
        (draft / LAYOUT).write_text(layout_text(export.layout), encoding="utf-8")
        lines = _photograph(draft, zero, export, ended, label)
        (draft / LABELS).write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
        if case.exists():
            case.rename(Path(work, "old"))
        return draft.rename(case)


def _photograph(
    case: Path, zero: float, export: Unpacked, ended: RoundEnded, label: Label
) -> Iterator[dict[str, Any]]:
    """Each box when its last card had come, if as many faces lay there as the label has."""
    spots, layout, faces = own_spots(export, ended), export.layout, dict[int, list[str]]()
    for owner, cards in hands_in(label.model_dump()).items():
        faces.setdefault(owner.box, []).extend(card for card in cards if card != "??")
    shots = []
    for box, cards in faces.items():
        own = [spot for spot in spots if spot.face == "up" and spot.owner and spot.owner.box == box]
        for time in sorted(spot.since + _SETTLED for spot in own):
            lying = [spot for spot in own if spot.since <= time < spot.until and not spot.is_covered(time)]
            if len(lying) == len(cards):
                shots.append((time - zero, box, lying))
                break
    with closing(video_frames(case / VIDEO)) as frames:
        for time, box, lying in sorted(shots, key=lambda shot: shot[0]):
            if frame := next((frame for frame in frames if frame.time >= time), None):
                name = "dealer.png" if box == DEALER else f"box-{box}.png"
                fitted = layout.resized(frame.size, frame.stretch)
                write_image(case / name, _alone(frame, lying, fitted))
                width = fitted.card_width(lying[0].outline(fitted).mean(axis=0))
                yield {"image": name, "cards": faces[box], "card_width": max(round(width), 20)}


def _alone(frame: Frame, spots: list[Spot], layout: Layout) -> Pixels:
    """These cards on plain felt, so that a neighbour's cannot be taken for one of them."""
    outlines = np.array([spot.outline(layout) for spot in spots])
    width = layout.card_width(outlines[0].mean(axis=0))
    corner = np.maximum(outlines.min(axis=(0, 1)) - width, 0).astype(int)
    image = frame.region(*corner.tolist(), *(outlines.max(axis=(0, 1)) + width).astype(int).tolist())
    near = np.zeros(image.shape[:2], np.uint8)
    for outline in np.rint(outlines - corner).astype(np.int32):
        cv2.fillPoly(near, [outline], 1)
        cv2.polylines(near, [outline], True, 1, max(round(width / 3), 1))
    image[near == 0] = np.median(image[near == 0], axis=0)
    return image
