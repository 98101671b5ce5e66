"""The parts of the reader: finding indices, naming them, and grouping them into cards."""
