"""Frames in, card observations out.

docs/reader.md lists what the modules named here offer to other programs.
"""

__all__ = ["reader"]
