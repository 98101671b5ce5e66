"""Finding stored rounds."""

import json
import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pitwatch.hub.dealers import spellings
from pitwatch.hub.pit.incidents import Review
from pitwatch.hub.storage.database import Json, Key, Query, Text, plain, rows
from pitwatch.hub.storage.schema import incidents, messages, rounds
from pitwatch.messaging.payloads import Identifier, Report, Time, Verdict
from table_state.cards import UNKNOWN, Card, parse_card

LONGEST_ROUND = timedelta(hours=1)  # the index is of ends, so a search looks this far past its period


def faces(report: Report) -> str:
    """A round's cards, sorted, so that one pattern finds any cards among them."""
    hands = (hand.cards for box in report.boxes for hand in box.hands)
    return "".join(sorted(card for cards in (report.dealer, *hands) for card in cards if card[0] != "?"))[
        :400
    ]


def _cards(text: str) -> list[Card]:
    return sorted(card for word in re.findall(r"[^\s,;]+", text) if (card := parse_card(word)) != UNKNOWN)


def _readable(text: str) -> str:
    _cards(text)
    return text


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not pass for a match

    table: Identifier | None = None
    journal: Identifier | None = None
    dealer: Annotated[Text, Field(max_length=200)] | None = None
    since: Time | None = Field(default=None, description="Any part of the round lies from here to `before`.")
    before: Time | None = None
    finding: Identifier | None = Field(default=None, description="A finding's code.")
    status: Literal[Review, "withdrawn"] | None = Field(default=None, description="That of a finding.")
    verdict: Verdict | None = None
    cards: Annotated[str, Field(max_length=100), AfterValidator(_readable)] = Field(
        default="", description="All of these were in the round, as in `AS 10h 8 8`."
    )
    after: Key | None = Field(default=None, description="The `key` of the last round on the page before.")
    limit: int = Field(default=50, ge=1, le=500)


def find(engine: sa.Engine, search: Search) -> list[Json]:
    """The rounds that match, newest first. Each table's are in sequence, whatever its clock has done."""
    newest = (rounds.c.place.desc(), rounds.c.message.desc())
    query = (
        sa.select(rounds.c.message).where(*_conditions(engine, search)).order_by(*newest).limit(search.limit)
    )
    return ended(engine, [row.message for row in rows(engine, query)])


def ended(engine: sa.Engine, keys: list[int]) -> list[Json]:
    """These `round_ended` messages, each with its `key`, when it was `received`, and its `reviews`.

    One that has been given to another dealer bears that name, and has the table's as `recorded_dealer`.
    """
    columns = *messages.c["key", "payload", "received"], spellings.name_for(rounds.c.dealer).label("dealer")
    stored = {
        row.key: row for row in rows(engine, sa.select(*columns).join(rounds).where(messages.c.key.in_(keys)))
    }
    found: dict[int, Json] = {key: _with_dealer(stored[key]) | {"key": key, "reviews": []} for key in keys}
    query = _findings(*incidents.c["ended", "code", "review", "withdrawal"])
    for row in rows(engine, query.where(incidents.c.ended.in_(keys))):
        review = "withdrawn" if row.withdrawal else row.review
        found[row.ended]["reviews"].append({"code": row.code, "review": review})
    return list(found.values())


def dealers(engine: sa.Engine) -> list[str]:
    names, written = spellings.merged(engine), rows(engine, sa.select(rounds.c.dealer).distinct())
    return sorted({names.get(row.dealer, row.dealer) for row in written if row.dealer})


def _with_dealer(row: Any) -> Json:
    message: Json = json.loads(row.payload)
    message["received"] = row.received.isoformat()
    return message | attribution(message.get("dealer_name"), row.dealer)


def attribution(recorded: str | None, dealer: str | None) -> Json:
    is_same = (plain(recorded or "") or None) == dealer
    return {} if is_same else {"dealer_name": dealer, "recorded_dealer": recorded}


def _conditions(engine: sa.Engine, search: Search) -> Iterable[sa.ColumnElement[bool]]:
    equal = {"table_id": search.table, "journal": search.journal, "verdict": search.verdict}
    yield from (rounds.c[column] == value for column, value in equal.items() if value)
    if search.dealer:
        yield rounds.c.dealer.in_(spellings.all_of(engine, search.dealer))
    if search.since:
        yield rounds.c.time >= search.since
    if search.before:
        yield rounds.c.time < search.before + LONGEST_ROUND
        yield rounds.c.began < search.before
    if search.after:
        place = sa.select(rounds.c.place).filter_by(message=search.after).correlate(None).scalar_subquery()
        yield sa.tuple_(rounds.c.place, rounds.c.message) < sa.tuple_(place, sa.literal(search.after))
    if cards := _cards(search.cards):
        # No letter is both a rank and a suit. The ranks are counted apart, so that `8 8H` needs two eights.
        for wanted in ([str(card) for card in cards if card.suit != "?"], [card.rank for card in cards]):
            if wanted:
                yield rounds.c.faces.like(f"%{'%'.join(wanted)}%")
    if search.finding or search.status:
        yield rounds.c.message.in_(_flagged(search))


def _flagged(search: Search) -> Query:
    is_withdrawn = incidents.c.withdrawal.is_not(None)
    query = _findings(incidents.c.ended).where(
        is_withdrawn if search.status == "withdrawn" else ~is_withdrawn
    )
    if search.finding:
        query = query.where(incidents.c.code == search.finding)
    if search.status and search.status != "withdrawn":
        query = query.where(incidents.c.review == search.status)
    return query


def _findings(*columns: Any) -> Query:
    return sa.select(*columns).where(incidents.c.type == "finding")
