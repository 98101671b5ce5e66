"""Taking the tables' messages from the broker, with none missed."""
