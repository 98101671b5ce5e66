"""What a table's finished rounds say about its shoes, its decks and its players. For surveillance only."""
