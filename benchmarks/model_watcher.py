"""A cheap stand-in for the camera, reader and watcher: observations straight from a scene, with stated noise.

Like the watcher, it knows places and not cards. A card that moves is a new spot, and the old one is only
`covered` until felt shows there.
"""

import cmath
import math
import random
from bisect import bisect, bisect_left
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from pitwatch.simulator.motion import ARM_LENGTH, ARMS, Pose, Scene, Track
from table_state.cards import DECK, RANKS, SUITS, UNKNOWN, Card
from table_state.felt import Felt
from table_state.observations import Clear, Covered, Face, Gone, Observation, Seen, Sensor

_STILL = 0.11  # seconds that a card must lie before it is read
_LOOK_AGAIN = (0.12, 0.5, 1.0, 2.0, 4.0)
_MOST_LOOKS = 12
_SAME_SPOT = 7  # millimetres
_HIDES, _BESIDE = 55, 115  # from a card's middle to an arm's axis
_MARGIN = 130  # watched beyond the bets and the up card
_NEXT_IN_ROW = 90  # a card is never clear if a place this far to its side is not watched
_SAMPLES = np.array([complex(x, y) for x in (-22, 0, 22) for y in (-35, -12, 12, 35)])  # on a card
_SURVEY = 2  # frames between looks for bare felt
_CHUNK = 8  # frames that an arm must rest on a card for it to be reported covered


@dataclass(frozen=True)
class Noise:
    place: float = 1.5
    angle: float = 1.5
    hard_cards: float = 0.03
    doubtful: float = 0.02
    wrong_when_doubtful: float = 0.25
    sure_and_wrong: float = 0.001
    missed: float = 0.02
    phantoms: float = 0.2
    doubled: float = 0.003
    false_gone: float = 0.005
    gaps: float = 0.005

    def scaled(self, factor: float) -> "Noise":
        scaled = {name: value * factor for name, value in vars(self).items()}
        return Noise(**scaled | {"wrong_when_doubtful": self.wrong_when_doubtful})

    def __str__(self) -> str:
        return (
            f"Places are off by {self.place:g} mm and angles by {self.angle:g} degrees (one standard "
            f"deviation). {self.doubtful:.1%} of looks are doubtful (40 to 90% sure of rank or suit), and "
            f"so are half the looks at {self.hard_cards:.1%} of cards; {self.wrong_when_doubtful:.0%} of "
            "doubtful looks put a wrong face first, always the same one for a card. "
            f"{self.sure_and_wrong:.2%} of looks are 99% sure and wrong. {self.missed:.1%} of looks miss "
            f"the card, which is looked for again 0.3 to 1.5 s later. A round has {self.phantoms:g} "
            "phantoms: a doubtful face on or beside a card, seen once or twice. "
            f"{self.doubled:.1%} of cards are also placed a second time, 20 to 45 mm off. "
            f"{self.false_gone:.1%} are reported gone for 0.3 to 3 s while they lie there, and half of "
            f"those come back as a new spot. In {self.gaps:.1%} of rounds the camera loses 1 to 6 s. "
            "Arms hide what they pass over, and cards hide those that they bury."
        )


@dataclass
class _Lie:
    """A card, or a phantom, at rest in one place."""

    card: Card
    face: Face
    pose: Pose
    start: float
    end: float
    phantom: bool = False
    ghost: bool = False  # it hides no felt: a phantom, or a card placed where it is not


class ModelWatcher:
    def __init__(self, felt: Felt, noise: Noise, rng: random.Random) -> None:
        places = np.array([felt.dealer, *felt.boxes.values()])
        self._low, self._high = complex(*places.min(axis=0) - _MARGIN), complex(*places.max(axis=0) + _MARGIN)
        self._noise, self._rng, self._numbers = noise, rng, count(1)

    def watch(self, scene: Scene, shutter: list[float]) -> list[Observation]:
        """All that is observed in a scene whose frames are taken at these times."""
        lies = [lie for track in scene.tracks for lie in _lies(track) if self._in_view(lie.pose.place)]
        lies = [lie for lie in lies if lie.end > scene.start + _STILL]
        if not lies:
            return []
        if self._rng.random() < self._noise.phantoms:
            lies.append(self._phantom(self._rng.choice(lies)))
        lies += [self._misplaced(lie) for lie in lies if self._rng.random() < self._noise.doubled]
        news: list[Observation] = []
        if self._rng.random() < self._noise.gaps:
            lost = self._rng.randrange(len(shutter) - 1)
            back = min(bisect(shutter, shutter[lost] + self._rng.uniform(1, 6)), len(shutter) - 1)
            news += [
                Sensor(shutter[lost], "camera", False, "no picture"),
                Sensor(shutter[back], "camera", True),
            ]
            shutter = shutter[:lost] + shutter[back:]
        view = _View(lies, [track for track in scene.tracks if track.thing in ARMS], np.array(shutter))
        known = np.zeros_like(view.present)
        spots = np.array([next(self._numbers) for _ in lies])
        renamed: list[tuple[float, int, int]] = []  # from when, which spot, and its new number
        for index, (lie, spot) in enumerate(zip(lies, spots.tolist(), strict=True)):
            if told := self._story(lie, spot, view, index):
                is_lost = self._rng.random() < self._noise.false_gone
                news += (
                    self._lost_for_a_while(told, view.times[view.readable[index]], renamed)
                    if is_lost
                    else told
                )
                first, last = np.searchsorted(view.times, [told[0].time, told[-1].time])
                known[index, first : last if isinstance(told[-1], Gone) else None] = True
        clear = view.clear(known) & np.array([[self._has_sides_in_view(lie.pose)] for lie in lies])
        for survey in np.flatnonzero(np.diff(clear, prepend=False).any(axis=0)).tolist():
            time, numbers = shutter[survey * _SURVEY], spots[clear[:, survey]].tolist()
            numbers += [new for since, old, new in renamed if time >= since and old in numbers]
            news.append(Clear(time, tuple(sorted(numbers))))
        return sorted(news, key=lambda observation: observation.time)

    def _in_view(self, place: complex) -> bool:
        return self._low.real < place.real < self._high.real and self._low.imag < place.imag < self._high.imag

    def _has_sides_in_view(self, pose: Pose) -> bool:
        aside = cmath.rect(_NEXT_IN_ROW, math.radians(pose.angle))
        return self._in_view(pose.place + aside) and self._in_view(pose.place - aside)

    def _phantom(self, host: _Lie) -> _Lie:
        rng = self._rng
        place = host.pose.place + cmath.rect(rng.uniform(15, 60), rng.uniform(0, math.tau))
        start, pose = rng.uniform(host.start, host.end), Pose(place, rng.uniform(0, 180), 1, math.inf)
        return _Lie(
            rng.choice(DECK), "up", pose, start, start + rng.uniform(0.2, 0.45), phantom=True, ghost=True
        )

    def _misplaced(self, lie: _Lie) -> _Lie:
        place = lie.pose.place + cmath.rect(self._rng.uniform(20, 45), self._rng.uniform(0, math.tau))
        return replace(lie, pose=lie.pose._replace(place=place, layer=math.inf), ghost=True)

    def _lost_for_a_while(
        self, told: list[Observation], readable: np.ndarray, renamed: list[tuple[float, int, int]]
    ) -> list[Observation]:
        """The story with a false `Gone`, which is taken back or followed by a new spot in the same place."""
        look, rng = told[0], self._rng
        assert isinstance(look, Seen)
        lost = rng.uniform(look.time, float(readable[-1]))
        later = readable[readable > lost + rng.uniform(0.3, 3)][:3:2].tolist()
        if len(later) < 2:
            return told
        if rng.random() < 0.5:
            renamed.append((later[0], look.spot, next(self._numbers)))
            look = replace(look, spot=renamed[-1][2], since=lost)
        return [
            *(news for news in told if news.time < lost),
            Gone(lost, told[0].spot),
            *(replace(look, time=time) for time in later),
            *(replace(news, spot=look.spot) for news in told if news.time > later[-1]),
        ]

    def _story(self, lie: _Lie, spot: int, view: "_View", index: int) -> list[Observation]:
        rng, noise, times = self._rng, self._noise, view.times
        readable = times[view.readable[index]].tolist()
        if not readable:
            return []
        place = lie.pose.place + complex(rng.gauss(0, noise.place), rng.gauss(0, noise.place))
        where = (place.real, place.imag), (lie.pose.angle + 90 + rng.gauss(0, noise.angle)) % 180
        since = view.last_bare(index, readable[0])
        doubt = 1 if lie.phantom else 0.5 if rng.random() < noise.hard_cards else noise.doubtful
        look_alike = self._other_face(lie.card)
        news: list[Observation] = []
        read_as: set[tuple[int, ...]] = set()
        due, disturbed = readable[0], times[view.disturbed[index]].tolist()
        while len(news) < _MOST_LOOKS and (frame := bisect_left(readable, due)) < len(readable):
            time = readable[frame]
            if rng.random() < noise.missed:
                news += [Covered(time, spot)] if news else []
                due = time + rng.uniform(0.3, 1.5)
                continue
            up = lie.face == "up"
            ranks, suits, doubtful = self._read(lie.card, look_alike, doubt) if up else ((), (), False)
            presence = 0.97 * max(ranks) * max(suits) if lie.phantom else rng.uniform(0.99, 1)
            news.append(Seen(time, spot, *where, lie.face, ranks, suits, presence, since))
            read_as.add((ranks.index(max(ranks)), suits.index(max(suits))) if up else ())
            again = len(news) == 1 or ((doubtful or len(read_as) > 1) and len(news) <= len(_LOOK_AGAIN))
            due = time + _LOOK_AGAIN[len(news) - 1] if again else math.inf
            due = min([due, *(moment for moment in disturbed if moment > time)])
        return self._with_ending(news, spot, view, index) if news else []

    def _with_ending(
        self, news: list[Observation], spot: int, view: "_View", index: int
    ) -> list[Observation]:
        first = news[0].time
        news += [Covered(time, spot) for time in view.times[view.smothered[index]].tolist() if time > first]
        news.sort(key=lambda observation: observation.time)
        gone = view.times[view.bare[index] & (view.times > view.ends[index])]
        gone_at = float(gone[min(self._rng.randrange(_SURVEY), len(gone) - 1)]) if len(gone) else math.inf
        told = news[:1] + [
            new
            for old, new in pairwise(news)
            if new.time < gone_at and not (isinstance(old, Covered) and isinstance(new, Covered))
        ]
        return [*told, Gone(gone_at, spot)] if len(gone) else told

    def _other_face(self, card: Card) -> Card:
        if self._rng.random() < 0.5:
            return Card(self._rng.choice(RANKS.replace(card.rank, "")), card.suit)
        return Card(card.rank, self._rng.choice(SUITS.replace(card.suit, "")))

    def _read(
        self, card: Card, other: Card, doubt: float
    ) -> tuple[tuple[float, ...], tuple[float, ...], bool]:
        rng, sure = self._rng, 1 - 10 ** self._rng.uniform(-4.5, -2)
        if doubtful := rng.random() < doubt:
            sure = rng.uniform(0.4, 0.9)
            if rng.random() < self._noise.wrong_when_doubtful:
                card, other = other, card
        elif rng.random() < self._noise.sure_and_wrong:
            card, other, sure = other, card, 0.99
        return _odds(RANKS, card.rank, other.rank, sure), _odds(SUITS, card.suit, other.suit, sure), doubtful


def _odds(names: str, best: str, second: str, sure: float) -> tuple[float, ...]:
    sure = max(sure, 0.999) if best == second else sure
    rest = 1 - sure
    odds = [rest * (0.4 if best != second else 1) / (len(names) - 1)] * len(names)
    odds[names.index(second)] += 0.6 * rest
    odds[names.index(best)] = sure
    return tuple(odds)


def _lies(track: Track) -> list[_Lie]:
    if not (isinstance(track.thing, Card) or track.thing == "cut"):
        return []
    lies: list[_Lie] = []
    for (start, pose), (end, then) in pairwise(track.keys):
        if pose != then or end - start < _STILL or 0 < pose.turned < 1:
            continue
        last = lies[-1] if lies else None
        if last and start - last.end < 0.5 and _barely_moved(last.pose, pose):
            last.end = end
            continue
        face: Face = "cut" if track.thing == "cut" else "up" if pose.turned else "down"
        card = track.thing if face == "up" and isinstance(track.thing, Card) else UNKNOWN
        lies.append(_Lie(card, face, pose, start, end))
    return lies


def _barely_moved(old: Pose, new: Pose) -> bool:
    near = abs(old.place - new.place) < _SAME_SPOT
    return near and old.turned == new.turned and abs(old.angle - new.angle) < 30


class _View:
    """What is so of each lie (rows) in each frame (columns)."""

    def __init__(self, lies: list[_Lie], arms: list[Track], times: np.ndarray) -> None:
        self.times, self.ends = times, np.array([lie.end for lie in lies])
        starts = np.array([lie.start for lie in lies])[:, None]
        places = np.array([lie.pose.place for lie in lies], np.complex64)
        real = np.array([not lie.ghost for lie in lies])
        self.present = (times >= starts) & (times < self.ends[:, None])
        self._solid = self.present & real[:, None]
        self._neighbours = (np.abs(places[:, None] - places) < 100).astype(np.float32)
        away = _from_arms(places, arms, times)
        hidden, self._beside = away < _HIDES**2, away < _BESIDE**2
        under, buried = _overlaps(lies, places, self._solid)
        self.bare = (under < 0.7) & ~hidden
        self._showed_felt = (under < 0.8) & ~hidden
        in_sight = self.present & ~hidden & (buried < 0.95)
        self.readable = in_sight & _later(in_sight, 2)
        smothered = ~in_sight & ~_later(in_sight, _CHUNK // 2) & ~hidden | (hidden & _later(hidden, _CHUNK))
        self.smothered = smothered & ~_later(smothered, 1)
        landing = self._neighbours @ (self.readable & ~_later(self.readable, 1)).astype(np.float32)
        self.disturbed = (landing > 0) & self.readable

    def last_bare(self, index: int, before: float) -> float | None:
        times = self.times[self._showed_felt[index] & (self.times < before)]
        return float(times[-1]) if len(times) else None

    def clear(self, known: np.ndarray) -> np.ndarray:
        """At each survey: no arm is beside it, nor any card that lies in sight and has not been read."""
        unread = self._solid & ~known & (self.readable.any(axis=1) | (self._solid.sum(axis=1) < 15))[:, None]
        is_alone = self._neighbours @ unread[:, ::_SURVEY].astype(np.float32) == 0
        return (known & ~self._beside)[:, ::_SURVEY] & is_alone


def _later(flags: np.ndarray, frames: int) -> np.ndarray:
    shifted = np.zeros_like(flags)
    shifted[:, frames:] = flags[:, :-frames]
    return shifted


def _overlaps(lies: list[_Lie], places: np.ndarray, solid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of each place that is under any card, and under a higher one."""
    turns = np.exp(1j * np.radians([lie.pose.angle for lie in lies]))
    local = ((places[:, None] + turns[:, None] * _SAMPLES)[..., None] - places) / turns
    inside = (np.abs(local.real) < 32) & (np.abs(local.imag) < 44)
    layers = np.array([lie.pose.layer for lie in lies])
    changes = np.diff(solid, prepend=~solid[:, :1]).any(axis=0)  # the only frames worth working out
    states, state_of = solid[:, changes].astype(np.float32), np.cumsum(changes) - 1
    under, buried = (
        (over.astype(np.float32) @ states > 0).mean(axis=1, dtype=np.float32)[:, state_of]
        for over in (inside, inside & (layers > layers[:, None, None]))
    )
    return under, buried


def _from_arms(places: np.ndarray, arms: list[Track], times: np.ndarray) -> np.ndarray:
    """The square of the distance to the nearest arm's axis."""
    away = np.full((len(places), len(times)), np.inf, np.float32)
    for arm in arms:
        keys = [time for time, _ in arm.keys]
        span = slice(*times.searchsorted([keys[0], keys[-1]]))
        tips = np.interp(times[span], keys, [pose.place for _, pose in arm.keys]).astype(np.complex64)
        angles = np.radians(np.interp(times[span], keys, [pose.angle for _, pose in arm.keys]))
        local = (places[:, None] - tips) * np.exp(-1j * angles).astype(np.complex64)
        beyond = local.imag - np.clip(local.imag, 35, ARM_LENGTH)
        np.minimum(away[:, span], local.real**2 + beyond**2, out=away[:, span])
    return away
