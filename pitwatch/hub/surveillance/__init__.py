"""Looking back at stored rounds: search, replay, notes and reports."""
