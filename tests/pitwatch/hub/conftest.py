import pytest

from pitwatch.hub.database import open_database
from pitwatch.hub.store import Store


@pytest.fixture
def store(database):
    engine = open_database(database)
    yield Store(engine)
    engine.dispose()
