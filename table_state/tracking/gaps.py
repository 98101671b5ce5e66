"""The time that the camera did not see, and whether it touches a round."""

from table_state.observations import Sensor
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.parameters import BRIEF
from table_state.tracking.spots import NEVER, Spot

OUT_OF_SERVICE = "The camera was out of service during the round."
JOINED_LATE = "Watching began in the middle of the round."

_HARMLESS = 0.7  # seconds without a picture in which no card can come and go
_CATCH_UP = 2 * BRIEF  # and in which the watcher reports what changed during a gap
_MOST = 100


class Gaps:
    def __init__(self) -> None:
        self._since = NEVER
        self._gaps: list[tuple[float, float]] = []

    @property
    def is_blind(self) -> bool:
        return self._since < NEVER

    def hear(self, camera: Sensor) -> None:
        if not camera.ok:
            self._since = min(self._since, camera.time)
        elif self.is_blind:
            if camera.time - self._since > _HARMLESS:
                self._gaps = [*self._gaps[-_MOST:], (self._since, camera.time)]
            self._since = NEVER

    def forget_before(self, time: float) -> None:
        self._gaps = [(start, end) for start, end in self._gaps if end > time - BRIEF]

    def during(self, round_: Interpretation) -> list[tuple[float, float]]:
        """Those in which the round's cards may have been on the felt."""
        if not self._gaps or not (spots := _first_seen(round_)):
            return []
        first = min(spots, key=lambda spot: spot.seen)
        swept = max(hand.gone for hand in (round_.dealer, *round_.players))
        return [
            (start, end)
            for start, end in self._gaps
            if start < swept and first.seen < end + _CATCH_UP * (first.since < end - _HARMLESS)
        ]

    def hid_something(self, round_: Interpretation) -> bool:
        """A gap is harmless only if the felt was the same after it as before."""
        return any(
            (spot.first.since < end and spot.seen > start) or start < spot.gone < end + _CATCH_UP
            for start, end in self.during(round_)
            for spot in round_.evidence.spots
            if spot.side == "up"
        )


def joined_late(round_: Interpretation) -> bool:
    """Whether cards lay there before their places were ever seen bare. A box's first may just have come."""
    unknown = [spot for spot in _first_seen(round_) if spot.since == -NEVER]
    return len(unknown) > 1 or any(card.shown and card.shown.first in unknown for card in round_.dealer.cards)


def _first_seen(round_: Interpretation) -> list[Spot]:
    return [
        card.shown.first for hand in (round_.dealer, *round_.players) for card in hand.cards if card.shown
    ]
