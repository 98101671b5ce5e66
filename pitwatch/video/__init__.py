"""A table's video: recording it in segments, and making clips and stills from it."""
