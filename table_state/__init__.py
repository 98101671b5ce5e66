"""The game itself, as pure functions: no I/O, threads or clock."""
