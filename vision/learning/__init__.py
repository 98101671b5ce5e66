"""Adapting the reader to one deck, with NumPy alone, from cards whose names are known."""
