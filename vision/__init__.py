"""Frames in, card observations out."""
