"""All that is known of one round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from table_state.cards import Card
from table_state.rules import Rules
from table_state.tracking.lanes import Lane
from table_state.tracking.parameters import Model
from table_state.tracking.spots import Spot


class Draw(NamedTuple):
    """The shoe's read of a card."""

    time: float
    card: Card


@dataclass(frozen=True, slots=True)
class Evidence:
    rules: Rules
    lanes: Mapping[int, Lane]
    model: Model
    spots: Sequence[Spot]
    draws: Sequence[Draw] | None  # None unless the shoe was in service throughout
    time: float
    swept: bool
    left_over: Sequence[Spot] = ()  # cards from before this round that still lay on the felt
    wagers: Mapping[int, bool] = field(default_factory=dict)  # whether a bet circle held chips, where known
    # At each circle that did: between which times a player set a second stack beside the first.
    second_stacks: Mapping[int, Sequence[tuple[float, float]]] = field(default_factory=dict)
    last_round: Mapping[int, Sequence[str]] = field(default_factory=dict)  # its cards, by box
