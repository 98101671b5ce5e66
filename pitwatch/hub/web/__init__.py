"""The hub's routes, a module for each kind of user."""
