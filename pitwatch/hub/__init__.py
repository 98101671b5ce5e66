"""The floor's one server: it stores what the tables publish and serves the pit display."""
