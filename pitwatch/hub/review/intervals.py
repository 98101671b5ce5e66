"""The share of a table's rounds that have some fault, from a sample that takes more of one kind of round."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

Z = 1.96  # for 95%


class Sample(NamedTuple):
    """Of one kind of round."""

    rounds: int
    reviewed: int
    faulty: int


class Estimate(NamedTuple):
    share: float | None  # until each kind has a review, nothing can be said
    low: float
    high: float
    status: Literal["holds", "fails", "open"]  # of the claim
    more_reviews: int | None  # that would prove it at this share; None if no number would
    more_rounds: int | None  # that must be played first


def estimate(samples: Sequence[Sample], rounds: int, claim: float) -> Estimate:
    """`claim` is that the share is no more than this. Any of the `rounds` not in `samples` is sound.

    Each kind is weighed by its number of rounds. The interval is Wilson's, for a sample as thin all over as
    this one is at its thinnest, which errs on the wide side.
    """
    samples = [sample for sample in samples if sample.rounds]
    worth = rounds * min((sample.reviewed / sample.rounds for sample in samples), default=1)
    share = sum(each.rounds * each.faulty / each.reviewed for each in samples if each.reviewed) / max(
        rounds, 1
    )
    low, high = wilson(share, worth)
    known = share if worth else None
    if high <= claim:
        return Estimate(known, low, high, "holds", 0, 0)
    if share >= claim:
        return Estimate(known, low, high, "fails" if low > claim else "open", None, None)
    needed = math.ceil(Z**2 * claim * (1 - claim) / (claim - share) ** 2)
    more = sum(max(math.ceil(needed * each.rounds / rounds) - each.reviewed, 0) for each in samples)
    return Estimate(known, low, high, "open", more if rounds else needed, max(needed - rounds, 0))


def wilson(share: float, size: float) -> tuple[float, float]:
    middle = share * size + Z**2 / 2
    reach = Z * math.sqrt(size * share * (1 - share) + Z**2 / 4)
    return max(middle - reach, 0) / (size + Z**2), min((middle + reach) / (size + Z**2), 1)
