"""Importing a recording: it is judged as a table in shadow mode would judge it, and stored at a hub."""
