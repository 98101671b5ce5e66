"""Following the felt from frame to frame, and aiming the reader at what has changed."""
