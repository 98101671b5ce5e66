"""Reaching people who are not looking at a display."""
