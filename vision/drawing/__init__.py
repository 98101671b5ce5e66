"""Draws cards and table props from code alone, for training scenes and the simulator."""
