"""From uncertain sightings and shoe reads to the round that was played.

The round is rebuilt from all its evidence whenever there is more, so hindsight needs no code of its own:

    spots    looks at a card lying in one place, pooled
    pieces   spots joined where a card was moved
    laying   pieces given to `hands`, with `dealers_row` and `rearranging` for what is done there
    draws    the shoe's reads matched with the cards
    order    the hands' steps merged into moves
    reading  one such account, judged; and the search for a kinder one
    proof    which findings survive what the camera could not see

Wherever a stage has to guess it asks `Choices`, which remembers the other answers and what they cost.
"""
