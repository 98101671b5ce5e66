"""Answering the hub's commands. The hub repeats one until it is answered, so each is obeyed only once."""

import json
from datetime import datetime
from time import monotonic

from pydantic import ValidationError

from pitwatch.messaging.payloads import Answer, GameChange, Hold, Order, SendClip, Shuffle
from pitwatch.records.archive import Archive
from pitwatch.records.journal import Journal
from table_state.events import Event, RoundEnded, RoundStarted
from table_state.rules import Rules

ANSWER_FOR = 6.0  # seconds in health; a hub that misses the answer repeats the command
MAX_ANSWERS = 50
_REMEMBERED = 1000  # the latest commands, among which a repeat is looked for


class Commands:
    """`next_game` is set once a change of game has been taken. The station then begins another run."""

    def __init__(self, journal: Journal, rules: Rules) -> None:
        self.next_game: Rules | None = None
        self._journal, self._has_shoes = journal, rules.dealt_from != "continuous-shuffler"
        self._answers: dict[str, tuple[float, str]] = {}
        self._obeyed = dict.fromkeys(_obeyed(journal))
        self._is_playing = False

    def follow(self, event: Event) -> None:
        if isinstance(event, RoundStarted | RoundEnded):
            self._is_playing = isinstance(event, RoundStarted)

    def admits(self, command: Order, obstacle: str = "") -> bool:
        """Whether to obey this now. Either way it is answered. An `obstacle` is a reason to refuse it."""
        is_repeat = command.id in self._obeyed
        refusal = "" if is_repeat else obstacle or self._refusal(command)
        if command.id:
            self._answers[command.id] = monotonic(), refusal
            if not refusal:
                self._obeyed = dict.fromkeys([*self._obeyed, command.id][-_REMEMBERED:])
        return not is_repeat and not refusal

    def answers(self) -> list[Answer]:
        """A command is not called done while a power cut could still undo it."""
        if self._journal.is_behind or self.next_game:
            return []
        now = monotonic()
        self._answers = {id: given for id, given in self._answers.items() if now - given[0] < ANSWER_FOR}
        return [Answer(id=id, refusal=refusal) for id, (_, refusal) in self._answers.items()][-MAX_ANSWERS:]

    def _refusal(self, command: Order) -> str:
        match command:
            case Hold() | SendClip() if command.journal != self._journal.id:
                return "That round is in a journal that this table no longer has."
            case Shuffle(table_time=datetime() as given) if self._has_dealt_since(given):
                # Taken now, it would count that round to the old shoe.
                return "It arrived after a round of the new shoe had been dealt."
            case GameChange():
                return self._change_game(command)
        return ""

    def _change_game(self, command: GameChange) -> str:
        try:
            rules = Rules.model_validate(command.rules)
        except ValidationError:
            return "This table's software does not know those rules."
        if self._is_playing:
            return "A round is in play."
        if self._has_shoes and self._is_mid_shoe():
            return "This shoe has been dealt from. Mark the shuffle first."
        self.next_game = rules
        return ""

    def _has_dealt_since(self, given: datetime) -> bool:
        ended = self._journal.latest("events", where=_is_type("round_ended"))
        first = next(self._journal.rows("events", round=ended.round), None) if ended else None
        return first is not None and first.record.utc > given

    def _is_mid_shoe(self) -> bool:
        last = self._journal.latest(
            "events", where=f"({_is_type('round_started')} OR {_is_type('shoe_shuffled')})"
        )
        return last is not None and last.round is not None


def game_in_force(archive: Archive, configured: Rules) -> Rules:
    """A game that staff have chosen outlasts a restart, until table.toml names another game."""
    if not (run := archive.latest("run")):
        return configured
    last = json.loads(run.record.body)
    if last.get("configured_game") != configured.name:
        return configured
    change = archive.latest("command", where=f"number > {run.number} AND {_is_type('game_change')}")
    chosen = json.loads(change.record.body)["rules"] if change else last["rules"]
    return configured if chosen["name"] == configured.name else Rules.model_validate(chosen)


def _is_type(type: str) -> str:
    return f'instr(body, \'"type":"{type}"\')'


def _obeyed(archive: Archive) -> list[str]:
    sql = "SELECT body FROM records WHERE kind = ? AND body IS NOT NULL ORDER BY number DESC LIMIT ?"
    bodies = [body for kind in ("command", "hold") for [body] in archive.query(sql, kind, _REMEMBERED // 2)]
    return [id for body in reversed(bodies) if (id := json.loads(body).get("id"))]
