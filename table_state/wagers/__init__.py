"""Following each box's wagers, and judging their settlement. docs/chips.md gives the reasoning.

`circles` keeps the looks at each bet circle, and `hands` says what the cards call for and when.
`places` finds which stacks are whose wager, `deeds` what the dealer did with them, and `touches` what
a player did. `proof` holds a deed against the cards, and `settling` puts it all together for the tracker.
"""
