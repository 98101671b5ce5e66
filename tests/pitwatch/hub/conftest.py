import pytest
from argon2 import PasswordHasher

from pitwatch.hub.storage.database import open_database
from pitwatch.hub.storage.store import Store


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr("pitwatch.hub.access.accounts._hasher", PasswordHasher(1, 8, 1))


@pytest.fixture
def store(database):
    engine = open_database(database)
    yield Store(engine)
    engine.dispose()
