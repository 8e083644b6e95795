"""A real line on the demo's drawn samples, and Chromium to work its desk. The benchmarks use them too."""

import datetime as dt
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx2
from playwright.sync_api import sync_playwright

from folioline.analysis.stamps.importing import import_catalogue
from folioline.cli.home import create_home
from folioline.core.settings import load_settings
from folioline.demo import newspapers
from folioline.demo import text as signs
from folioline.demo.shelves import frames as shelves
from folioline.demo.stamps import book as stamps
from folioline.migrations import migrate
from folioline.store.store import Store
from tests.support import eventually

LOCATION = "Stack 4, bay 2"
ISSUES = ((dt.date(1927, 3, 4), 118, 4), (dt.date(1927, 3, 11), 119, 2), (dt.date(1927, 3, 18), 120, 4))
LISTS = ["/", "/batches", "/scans", "/bundles", "/shelves", "/stamps", "/stamps/lookup", "/stamps/catalogue", "/text"]
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTINGS = """
[watch]
settle_seconds = 0.2
quiet_seconds = 0.5
[workers]
processes = 1
[metrics]
port = 0
[lines.newspapers]
kind = "newspapers"
skip = ["read", "stamps"]
[lines.books]
kind = "books"
[lines.shelves]
kind = "shelves"
[lines.scenes]
kind = "scenes"
"""


def new_home(home):
    (home / "folioline.toml").write_text(SETTINGS)
    store = Store(load_settings(home))
    create_home(store.settings)
    migrate(store)
    return store


def drop_samples(store, issues=ISSUES):
    """The bundle's count is one too many, which holds it for review however sure the model is."""
    drawn = store.settings.home / "drawn"
    bundle = newspapers.write_bundle(drawn / "newspapers", issues)
    (bundle / "batch.toml").write_text(f"issues = {len(issues) + 1}\n")
    import_catalogue(store, stamps.write_demo(drawn / "books", drawn / "catalogue"))
    shelves.write_demo(drawn / "shelves" / LOCATION)
    signs.write_demo(store.settings.inbox("scenes"))
    for line in ("newspapers", "books", "shelves"):
        for batch in list((drawn / line).iterdir()):
            (batch / "COMPLETE").touch()
            batch.rename(store.settings.inbox(line) / batch.name)


@contextmanager
def serving(store, command):
    """Runs `folioline run` or `folioline serve`, and yields a client of its desk."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"FOLIOLINE_HOME": str(store.settings.home), "FOLIOLINE_WEB__PORT": str(port)}
    process = subprocess.Popen([sys.executable, "-m", "folioline.cli", command], env=environment)

    def answers():
        assert process.poll() is None, f"folioline {command} has ended"
        with suppress(httpx2.TransportError):
            return client.get("/login").is_success

    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client:
            eventually(answers)
            yield client
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM)


def every_page(client):
    """An address for each kind of page, from a store that holds the samples."""

    def first(address, **params):
        return client.get(address, params=params).json()["items"][0]

    flag, hit = first("/api/shelves/flags"), first("/api/search", q="harbour", line="books")
    impression, owner = first("/api/stamps/impressions"), first("/api/stamps/owners")
    return [
        *LISTS,
        f"/batches/{hit['page']['batch_id']}",
        f"/scans/{hit['page']['batch_id']}?scan={hit['page']['id']}",
        f"/scans/{hit['page']['batch_id']}/rescans",
        f"/bundles/{first('/api/batches', kind='newspapers')['id']}",
        f"/shelves/list?location={flag['location']}",
        f"/shelves/findings?location={flag['location']}",
        f"/shelves/photos/{flag['page_id']}",
        f"/stamps/impressions/{impression['id']}",
        f"/stamps/catalogue?owner_id={owner['id']}",
        f"/stamps/marks/{first('/api/stamps/marks', owner_id=owner['id'])['id']}",
        "/text?q=harbour",
        f"/pages/{hit['page']['id']}?q=harbour",
    ]
