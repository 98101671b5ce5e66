"""A stored round as a series of views of the felt, one for each move."""

from pitwatch.hub.store import Json
from pitwatch.messaging.payloads import CardPlayed, RoundEnded, Sequenced, Step
from pitwatch.messaging.topics import TOPICS
from table_state.notation import parse_round
from table_state.public import public_view


def check_moves(message: Sequenced) -> None:
    """Raise ValueError for a message whose moves could not be replayed."""
    if isinstance(message, RoundEnded):
        public_view(parse_round(" ".join(step.move for step in message.moves)))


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
    shown, line = [], ""
    for step in steps:
        line += " " + step.move
        try:
            view = public_view(parse_round(line))
        except ValueError:
            break  # in an unfinished round, a move may rest on one that has not reached us
        shown.append({"move": step.move, "time": step.time, "view": view.as_json()})
    return shown
