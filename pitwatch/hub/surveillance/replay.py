"""A stored round on one timeline. Every `at` is in seconds on the round's clip."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from pitwatch.hub.dealers import assignments
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import Json, plain
from pitwatch.hub.storage.store import Store
from pitwatch.hub.surveillance.search import attribution
from pitwatch.messaging.payloads import Alert, CardPlayed, RoundEnded, RoundStarted, Sequenced, Step
from pitwatch.messaging.topics import TOPICS
from pitwatch.records.message_builder import LEAD, felt_views
from table_state.notation import MAX_MOVES, parse_round
from table_state.public import public_view
from table_state.rules import Rules
from table_state.strategy import covers, decisions


def replay(store: Store, at: RoundId, games: Mapping[str, Rules]) -> Json | None:
    """Until the round ends it has no report, and its moves are as first seen."""
    held = store.round_messages(at)
    if not held:
        return None
    told = [TOPICS[row.topic].payload.validate_json(row.payload) for row in held]
    ended = next((message for message in told if isinstance(message, RoundEnded)), None)
    played = [Step(move=each.move, time=each.time) for each in told if isinstance(each, CardPlayed)]
    began = min(message.time for message in told)
    start, end = _clip_start(told) or began, max(message.time for message in told)
    if ended and ended.duration is not None:
        with suppress(OverflowError):
            start, end = ended.time - timedelta(seconds=ended.duration), ended.time
    steps = (ended.moves if ended else played)[:MAX_MOVES]
    game = next((row.game for row in held if row.game), None) or store.game_at(at.table_id)
    recorded = next((name for each in told if (name := getattr(each, "dealer_name", None))), None)
    dealer = assignments.name_on_round(store.engine, at, began, plain(recorded or "") or None)
    return {
        "table": at.table_id,
        "journal": at.journal,
        "round": at.round,
        "game": game,
        "dealer_name": recorded,
        "time": start,
        "duration": (end - start).total_seconds(),
        "report": ended and ended.report,
        "steps": _with_views(steps, start, ended.report.model_dump(include={"wagers"}) if ended else {}),
        "shoe_reads": ended.shoe_reads if ended else [],
        "gaps": ended.gaps if ended else [],
        "alerts": _alerts(store, at, start),
        "choices": _choices(steps, games.get(game or "")) if ended else None,
        "remarks": incidents.remarks_on(store.engine, at),
    } | attribution(recorded, dealer)


def _clip_start(told: list[Sequenced]) -> datetime | None:
    """Where the clip will begin, for a round whose end has yet to say so."""
    for message in told:
        if isinstance(message, RoundStarted):
            return message.time - timedelta(seconds=LEAD)
        if isinstance(message, Alert) and message.at is not None:
            with suppress(OverflowError):
                return message.time - timedelta(seconds=message.at)
    return None


def _with_views(steps: list[Step], start: datetime, wagers: Json) -> list[Json]:
    views = felt_views(step.move for step in steps)[1:]
    return [
        {"move": step.move, "time": step.time, "at": _at(step, start), "view": view | wagers}
        for step, view in zip(steps, views, strict=True)
    ]


def _at(step: Step, start: datetime) -> float:
    return (step.time - start).total_seconds() if step.at is None else step.at


def _alerts(store: Store, at: RoundId, start: datetime) -> list[Json]:
    found = incidents.of(store.engine, at)
    return [incidents.as_json(row) | {"at": (row.time - start).total_seconds()} for row in found]


def _choices(steps: list[Step], rules: Rules | None) -> list[Json] | None:
    """None when the hub has no guide to hold the players' choices against, or cannot follow a move."""
    if not rules or not (covers(rules) or rules.magic):
        return None
    try:
        public_view(moves := parse_round(" ".join(step.move for step in steps)))
    except ValueError:
        return None
    return [each.as_json() for each in decisions(moves, rules)] if len(moves) == len(steps) else None
