"""The parts of the referee, one for each part of a round."""
