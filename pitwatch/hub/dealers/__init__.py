"""Who the dealers are, and who dealt each round. None of this alters what a table recorded."""
