"""Whole shoes for surveillance: their cards, their count, and the decks that they were dealt from."""
