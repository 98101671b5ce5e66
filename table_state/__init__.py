"""The game itself, as pure functions: no I/O, threads or clock.

docs/rounds.md lists what the modules named here offer to other programs.
"""

__all__ = ["cards", "integrity", "moves", "notation", "public", "referee", "report", "rules"]
