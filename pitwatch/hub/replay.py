"""A stored round as a series of views of the felt, one for each move."""

from contextlib import suppress

from pitwatch.hub.store import Json
from pitwatch.messaging.payloads import CardPlayed, RoundEnded, Step
from pitwatch.messaging.topics import TOPICS
from table_state.moves import Move
from table_state.notation import MAX_MOVES, parse_round
from table_state.public import public_view


def replay(payloads: list[str]) -> Json:
    """From a round's events. Until it ends it has no report, and its moves are as first seen."""
    events = [TOPICS["events"].payload.validate_json(payload) for payload in payloads]
    ended = next((event for event in reversed(events) if isinstance(event, RoundEnded)), None)
    played = [Step(move=event.move, time=event.time) for event in events if isinstance(event, CardPlayed)]
    return {
        "time": events[0].time,
        "report": ended and ended.report.model_dump(mode="json"),
        "steps": _with_views(ended.moves if ended else played),
    }


def _with_views(steps: list[Step]) -> list[Json]:
    shown = []
    moves: list[Move] = []
    view = public_view(moves)
    for step in steps[:MAX_MOVES]:
        # A move from a newer station, or one that rests on another still to arrive, leaves the felt as it is.
        with suppress(ValueError):
            longer = moves + parse_round(step.move)
            view, moves = public_view(longer), longer
        shown.append({"move": step.move, "time": step.time, "view": view.as_json()})
    return shown
