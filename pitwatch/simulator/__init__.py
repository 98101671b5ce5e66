"""A simulated table. A `dealer` plays rounds, the `choreography` moves them, a `renderer` draws them."""
