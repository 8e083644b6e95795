import pytest

from tests.delivery.batches import configure


@pytest.fixture
def store(store):
    configure(store)
    return store


@pytest.fixture
def schemas(shared):
    return shared / "schemas"
