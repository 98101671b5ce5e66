"""Trains the reader from drawn scenes. Needs the `train` extra."""
