"""Alembic runs this on the connection that `pitwatch.hub.storage.database` hands it."""

from alembic import context

context.configure(context.config.attributes["connection"], render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
