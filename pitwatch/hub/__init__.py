"""The floor's one server: it stores what the tables publish and serves the pit display."""

from pitwatch.hub.server import Hub

__all__ = ["Hub"]
