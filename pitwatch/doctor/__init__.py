"""Checks of all that a table needs, each with the way to mend it. None of them shows a card."""
