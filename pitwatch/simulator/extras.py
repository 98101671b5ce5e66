"""What lies beside the cards and takes no part in the play: the dealer's idle hand, and side bets."""

import random
from dataclasses import replace

from pitwatch.simulator.look import Look
from pitwatch.simulator.motion import Pose, Scene, Track, angle_of, unit
from pitwatch.simulator.stage import ABOVE_CARDS
from table_state.cards import Card
from table_state.felt import Felt

_UNDER_CARDS = -1  # a layer
_MOVE = 0.5  # seconds


def with_extras(scene: Scene, felt: Felt, look: Look, rng: random.Random) -> Scene:
    tracks = list(scene.tracks)
    if "idle-hand" in look.details:
        tracks.append(_idle_hand(scene, felt, rng))
    if "side-bets" in look.details:
        tracks += _side_bets(scene, felt, rng)
    return replace(scene, tracks=tuple(tracks))


def _idle_hand(scene: Scene, felt: Felt, rng: random.Random) -> Track:
    """It rests beside the up card for most of the round, on the side that the row leaves free."""
    dealer = complex(*felt.dealer)
    out = unit(sum(complex(*bet) for bet in felt.boxes.values()) / len(felt.boxes) - dealer)
    rests = [(place - dealer) / out for place in _resting_places(scene)]
    row = [place.imag for place in rests if abs(place.real) < 50 and abs(place.imag) < 400] or [0]
    aside = min(row) - 105 if sum(row) > 0 else max(row) + 105
    away = Pose(dealer + out * complex(-420, aside), angle_of(out), layer=1.5 * ABOVE_CARDS)
    arrives = scene.start + rng.uniform(0.1, 0.3) * (scene.end - scene.start)
    hand = Track("dealer", [(arrives, away)])
    hand.move(arrives, _MOVE, away._replace(place=dealer + out * complex(rng.uniform(0, 45), aside)))
    hand.move(scene.end - rng.uniform(1, 6), _MOVE, away)
    return hand


def _side_bets(scene: Scene, felt: Felt, rng: random.Random) -> list[Track]:
    """Two chips that touch the first card of each box in play."""
    tracks, rests = [], _resting_places(scene)
    for bet in (complex(*place) for place in felt.boxes.values()):
        first, up = min(rests, key=lambda place: abs(place - bet)), unit(complex(*felt.dealer) - bet)
        if abs(first - bet) < 150:
            side = rng.choice((52j, -52j))
            for along in (-22, 19):
                pose = Pose(first + up * (along + side), rng.uniform(0, 360), layer=_UNDER_CARDS)
                laid, taken = scene.start + rng.uniform(0, 1), scene.end - rng.uniform(0.1, 1.5)
                tracks.append(Track("chip", [(laid, pose), (taken, pose)]))
    return tracks


def _resting_places(scene: Scene) -> list[complex]:
    return [
        pose.place
        for track in scene.tracks
        if isinstance(track.thing, Card)
        for (start, pose), (end, then) in zip(track.keys, track.keys[1:], strict=False)
        if pose == then and end - start > 0.5
    ]
