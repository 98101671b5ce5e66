"""What the pit display shows: the tables now, and the error feed."""
