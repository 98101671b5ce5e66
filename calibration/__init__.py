"""Pixels to millimetres on the felt."""
