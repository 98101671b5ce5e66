"""Getting frames from a camera or a file, and knowing when they cannot be trusted."""
