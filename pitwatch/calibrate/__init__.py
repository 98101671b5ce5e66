"""The page on which a technician makes a table's layout. Its routes serve that page alone."""
