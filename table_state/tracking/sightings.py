"""The spots on one table's felt: those of the present round, and those that stay out of it."""

from collections.abc import Iterable

from table_state.observations import Clear, Covered, Gone, Seen
from table_state.tracking.parameters import BRIEF, OVERLAPPING, SHORT, TOGETHER
from table_state.tracking.spots import NEVER, Spot, ribbon, was_swept

_SECOND_LOOK = 0.5  # seconds to wait for one
_PARKED = 12.0  # seconds with no other card, after which one that lies there is no part of a deal
_SLOWEST_DEAL = 40.0  # seconds from the first card to the up card
_SPREADING = 30.0  # seconds in which a deck is spread and gathered
_BESIDE = 100.0  # millimetres within which an unread card keeps another from being clear
_LEAST_SPREAD = 4  # cards; fewer are just cards left lying
_MOST_KEPT = 1000  # spots outside any round


class Sightings:
    def __init__(self, marks: list[complex]) -> None:
        """`marks` are the bet circles and the dealer's place."""
        self._marks = marks
        self.spots: list[Spot] = []  # of this round, or of what may become one
        self.passed_over = 0  # faces that came and went in no round
        self._known: dict[int, Spot] = {}  # those, and the stops that they made on their way
        self._left_over: dict[int, Spot] = {}
        self._spread: dict[int, Spot] = {}

    @property
    def left_over(self) -> list[Spot]:
        return [spot for spot in self._left_over.values() if spot.side != "down"]

    def see(self, look: Seen) -> float:
        """Take in a look, and say in how many seconds the round should be followed again for it."""
        if look.spot in self._left_over or look.spot in self._spread:
            return NEVER
        if spot := self._known.get(look.spot):
            is_news = spot.add(look)
            if spot.went_on:  # it was reported gone, but never left
                self._part(spot)
            # The second look is the first that can prove anything.
            return 0 if spot.looks == 2 and spot.side == "up" else _SECOND_LOOK if is_news else NEVER
        spot = Spot(look, self._marks)
        spot.add(look)
        if self._joins_spread(spot):
            return NEVER
        spot.since = min(spot.since, self._hidden_since(spot))
        spot.none_until = self._clear_beside(spot)
        self._known[spot.number] = spot
        self.spots.append(spot)
        self._link(self.spots[-6:-1], [spot])
        return 0 if spot.looks > 1 and spot.side == "up" else _SECOND_LOOK

    def lose(self, news: Covered | Gone | Clear) -> None:
        if isinstance(news, Clear):
            clear = set(news.spots)
            for spot in self.spots:
                if spot.clear != (spot.number in clear):
                    spot.set_clear(news.time, not spot.clear)
        elif isinstance(news, Covered):
            if lost := self._known.get(news.spot):
                lost.covered = min(lost.covered, news.time)
                if lost.covered < lost.seen + BRIEF and not lost.went_on:
                    self._link([lost], self.spots[-6:])
        elif lost := self._known.get(news.spot):
            lost.gone = min(lost.gone, news.time)
            lost.set_clear(news.time, False)
            if lost.passing and not lost.went_on:
                self._link([lost], self.spots[-6:])
        else:
            if left := self._left_over.get(news.spot):
                left.gone = news.time
            self._spread.pop(news.spot, None)

    def may_be_spreading(self, time: float) -> bool:
        """Whether cards are coming faster than anyone deals them."""
        return (
            len(self.spots) > 3
            and self.spots[-4].seen > time - BRIEF
            and self.spots[-1].seen > time - BRIEF / 2
        )

    def set_spread_aside(self, time: float) -> bool:
        """Say whether a deck is being spread for inspection. Its cards belong to no round."""
        recent = [spot for spot in self.spots if spot.seen > time - 3]
        if len(recent) < 8 or not (packed := ribbon(recent)):
            return False
        lying = [spot for spot in self.spots if spot.gone == NEVER and spot.seen > packed[0].seen - 2]
        self._spread |= {spot.number: spot for spot in lying}
        self._keep([spot for spot in self.spots if spot not in lying])
        return True

    def forget_preliminaries(self, time: float, *, backs_stay: bool) -> None:
        """With no round begun, cards that have gone were burnt or washed, and one that stays is parked."""
        is_bare = all(spot.gone < time - BRIEF / 2 for spot in self.spots)
        is_idle = self.spots[-1].seen < time - _PARKED
        # One that came after a card which still lies there is part of the same slow deal.
        began = min([spot.seen for spot in self.spots if spot.gone == NEVER], default=NEVER)
        stale = [
            spot
            for spot in self.spots
            if is_idle
            or (spot.gone < time - _PARKED and spot.seen < max(began, time - _SLOWEST_DEAL))
            or (is_bare and not (backs_stay and spot.side == "down"))
        ]
        if stale:
            self.passed_over += sum(spot.side == "up" and not spot.passing for spot in stale)
            self.carry_over([spot for spot in self.spots if spot not in stale])

    def carry_over(self, spots: list[Spot]) -> None:
        """Begin afresh with these. Any other that still lies there is left over until it goes."""
        self._left_over = {number: spot for number, spot in self._left_over.items() if spot.gone == NEVER}
        self.leave_over(spot for spot in self.spots if spot.gone == NEVER and spot not in spots)
        self._keep(spots)

    def leave_over(self, spots: Iterable[Spot]) -> None:
        self._left_over |= {spot.number: spot for spot in spots}
        self._left_over = dict(list(self._left_over.items())[-_MOST_KEPT:])

    def _keep(self, spots: list[Spot]) -> None:
        self.spots = spots
        self._known = {each.number: each for spot in spots for each in (spot.first, spot)}

    def _hidden_since(self, spot: Spot) -> float:
        """Beside a hand that has long been unclear, the card may have lain unread until it was nudged."""
        beside = [it for it in self.spots if it.gone == NEVER and abs(it.place - spot.place) < OVERLAPPING]
        if not beside or any(it.clear for it in beside):
            return NEVER
        cleared = max(it.last_clear for it in beside)
        return cleared if -NEVER < cleared < spot.since - 2 * BRIEF else NEVER

    def _clear_beside(self, spot: Spot) -> float:
        beside = [it for it in self.spots if it.gone == NEVER and abs(it.place - spot.place) < _BESIDE]
        return max([spot.seen if it.clear else it.last_clear for it in beside], default=-NEVER)

    def _joins_spread(self, spot: Spot) -> bool:
        spread = self._spread
        if not _LEAST_SPREAD <= len(spread) < _MOST_KEPT:
            return False
        is_fresh = spot.seen < next(iter(spread.values())).seen + _SPREADING
        reach = (
            NEVER if is_fresh and spot.seen < next(reversed(spread.values())).seen + BRIEF else OVERLAPPING
        )
        if not any(abs(spot.place - other.place) < reach for other in spread.values()):
            return False
        spread[spot.number] = spot
        self.passed_over += not is_fresh
        return True

    def _link(self, stops: list[Spot], places: list[Spot]) -> None:
        for stop in reversed(stops):
            alike = (it for it in self.spots if it.seen > stop.seen and it.looks_like(stop))
            spot = next((it for it in alike if abs(it.place - stop.place) < SHORT), None)
            if not (spot and spot in places and spot.first is spot):
                continue
            if stop.went_on_to(spot) and not (was_swept(stop, self.spots) or self._was_buried(stop, spot)):
                spot.follow(stop)
                self.spots.remove(stop)
                return

    def _was_buried(self, stop: Spot, twin: Spot) -> bool:
        """Whether another card came between the two, and may be what hides the first."""
        between = (it for it in self.spots if stop.seen + TOGETHER < it.seen < twin.seen - TOGETHER)
        return stop.gone == NEVER and any(
            it.side == "up" and abs(it.place - stop.place) < SHORT for it in between
        )

    def _part(self, stop: Spot) -> None:
        for spot in self.spots:
            if spot.first is stop.first:
                spot.first = spot
        stop.went_on = False
        self.spots.append(stop)
