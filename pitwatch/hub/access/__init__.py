"""Who may use the console, and the log of what they did."""
