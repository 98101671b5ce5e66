"""The hub's database: its tables, its migrations, and writing messages into it."""
