import socket
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from tests.line.daemons import RABBITMQ, REDIS, Daemon, drop_queues


@pytest.fixture
def home(home):
    """A line that runs only the steps which need no model."""
    (home / "folioline.toml").write_text('[lines.scans]\nkind = "scenes"\nskip = ["read"]\n')
    (home / "inbox/scans").mkdir(parents=True)
    return home


@pytest.fixture
def scan(home):
    """Writes a picture into the inbox; the same seed gives the same picture."""

    def write(name, seed=None):
        path = home / "inbox/scans" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(seed)
        Image.fromarray(random.integers(0, 255, (40, 30), np.uint8)).save(path)
        return path

    return write


@pytest.fixture
def setup(request, home, monkeypatch):
    """A store on the embedded default, or on PostgreSQL with the broker that the test is parametrised with."""
    broker = {"embedded": None, "rabbitmq": RABBITMQ, "redis": REDIS}[getattr(request, "param", "embedded")]
    if broker:
        address = urlsplit(broker)
        try:
            socket.create_connection((address.hostname, address.port), 5).close()
        except OSError:
            pytest.skip(f"no {request.param} at {address.hostname}:{address.port}")
        monkeypatch.setenv("FOLIOLINE_BROKER_URL", broker)
        monkeypatch.setenv("FOLIOLINE_DATABASE_URL", request.getfixturevalue("new_postgres")())
    store = request.getfixturevalue("store")
    yield store
    drop_queues(store)


@pytest.fixture
def start(setup, home):
    """Starts daemons, and stops what is left of them afterwards."""
    daemons = []

    def start(*arguments, **variables):
        daemons.append(Daemon(home, *arguments, **variables))
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.stop()
        print(daemon.log.read_text())
