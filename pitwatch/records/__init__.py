"""What a table keeps on its own disk: the journal, and the outbox that lives in it."""
