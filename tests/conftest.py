"""Fixtures for every test: a scratch home, the command, the shared data and the servers."""

import json
import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from folioline.core.privacy import silence_telemetry
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.store.store import Store
from tests.line.daemons import RABBITMQ, REDIS, Daemon, drop_queues
from tests.support import assert_backlog_is_exact

silence_telemetry()

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
TEST_MODELS = Path(sys.prefix, "test-models", "ppocr")
POSTGRES = os.environ.get("TEST_POSTGRES", "postgresql://postgres@127.0.0.1:5432")
KEPT_VARIABLES = ("FOLIOLINE_CACHE", "FOLIOLINE_THREADS", "FOLIOLINE_FLOAT32")

for name in [name for name in os.environ if name.startswith("FOLIOLINE_") and name not in KEPT_VARIABLES]:
    del os.environ[name]  # a developer's own home and servers must never be touched
os.environ["FOLIOLINE_TEXT__MODEL_DIR"] = str(TEST_MODELS)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything must be there, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the labelled data is not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


@pytest.fixture
def home(tmp_path, monkeypatch):
    path = tmp_path / "home"
    path.mkdir()
    monkeypatch.setenv("FOLIOLINE_HOME", str(path))
    return path


@pytest.fixture
def settings(home):
    return load_settings(home)


@pytest.fixture
def new_postgres():
    """Makes empty databases, and drops them afterwards."""
    try:
        server = psycopg.connect(f"{POSTGRES}/postgres", autocommit=True, connect_timeout=5)
    except psycopg.OperationalError:
        pytest.skip(f"no PostgreSQL at {POSTGRES}")
    names = []

    def create():
        names.append(f"folioline_test_{uuid.uuid4().hex}")
        server.execute(f"CREATE DATABASE {names[-1]} ENCODING 'UTF8' TEMPLATE template0")
        return f"{POSTGRES}/{names[-1]}"

    with server:
        yield create
        for name in names:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def store(request, home, monkeypatch):
    """A migrated store on SQLite, or on the database that the test is parametrised with."""
    if getattr(request, "param", "sqlite") == "postgresql":
        monkeypatch.setenv("FOLIOLINE_DATABASE_URL", request.getfixturevalue("new_postgres")())
    store = Store(load_settings(home))
    migrate(store)
    yield store
    assert_backlog_is_exact(store)
    store.engine.dispose()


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


class Command:
    """`folioline`, run as a user would, in the test's home."""

    def __call__(self, *arguments, stdin=None, check=True):
        argv = [sys.executable, "-m", "folioline.cli", *map(str, arguments)]
        done = subprocess.run(argv, input=stdin, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments, check=True):
        return [json.loads(line) for line in self(*arguments, "--json", check=check).stdout.splitlines()]


@pytest.fixture
def folioline(home):
    return Command()
