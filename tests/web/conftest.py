"""The desk in this process, for the tests that need no browser."""

import pytest

from tests.web.clients import client_of


@pytest.fixture
def client(store):
    for line in store.settings.lines:
        store.settings.inbox(line).mkdir(parents=True)
    return client_of(store)
