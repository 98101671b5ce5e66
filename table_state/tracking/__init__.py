"""From uncertain sightings and shoe reads to the round that was played. docs/tracking.md works one through.

parameters  every number, with `habits` for what is learnt at the table and `fitting` for the rest
spots       the looks at a card in one place, pooled into `faces`; `sightings` keeps a table's
laying      the grammar: what one more spot may be, as a change to some `hands`
search      the likeliest accounts of all the spots
reading     one account put in `order`, paired with the `shoe` and judged; `rivals` are its variants
verdict     the probability of each claim, over all the readings
following   a round as it goes on: what to announce, which `alerts` stand, and when it is over
between     shuffles, burns and the cut card
"""
