"""From uncertain sightings and shoe reads to the round that was played. docs/tracking.md works one through.

parameters      every number, with `habits` for what is learnt at the table and `fitting` for the rest
spots           the looks at a card in one place, pooled into `faces`; `sightings` keeps a table's
laying          the grammar: a spot as a new card, with `placing` for its terms; `moving`, as a known one
search          the likeliest accounts of all the spots, each a set of `hands`
interpretation  one account's `steps` put in `order`, paired with the `shoe` and judged; and its `rivals`
verdict         the probability of each claim over all of those, and the `vetoes` that outrank it
following       a round as it goes on: what to announce, which `alerts` stand, its `sweep` and its `gaps`
between         shuffles, burns and the cut card
"""
