"""How quickly the desk answers with a million pages stored, and how soon a 400-page bundle can be worked.

    python -m bench.web.pages [HOME]

A HOME that is named is kept, and filled only the first time.
FOLIOLINE_DATABASE_URL may name an empty PostgreSQL database.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import bench.common  # noqa: F401
from bench.web import million
from bench.web.timing import timed
from folioline.store.tables import Batch
from tests.web import desk

RUNS = 7
LAST_PAGE = million.FIRST + million.PAGES - 1
AT_SCALE = [
    f"/bundles/{million.BUNDLE}",
    f"/batches/{million.BUNDLE}",
    "/batches?state=held",
    "/batches?line=shelves",
    "/shelves/list",
    "/shelves/list?location=Aisle 7",
    "/stamps?state=accepted",
    "/stamps/catalogue?q=nothing like it",
    "/text?q=word77",
    "/text?q=nowhere",
    "/text?q=the harbour",
    '/text?q="church tower"',
    f"/pages/{LAST_PAGE}?q=harbour",
]
# A key has toggled a front, and the enlarged mastheads and every thumbnail in sight have arrived.
USABLE = """() => {
    if (!document.querySelector(".leaf [aria-current]")) return false;
    const strip = document.getElementById("strip").getBoundingClientRect();
    const inSight = (box) => box.bottom > strip.top && box.top < strip.bottom;
    const shown = [...document.querySelectorAll(".leaf")].filter((one) => inSight(one.getBoundingClientRect()));
    const pictures = [...shown.map((one) => one.querySelector("img")), ...document.querySelectorAll(".masthead img")];
    if (!pictures.every((one) => one?.complete && one.naturalWidth)) return false;
    document.querySelector("[data-toggle=front]").click();
    return !document.getElementById("unsaved").hidden;
}"""


def open_bundle(page):
    """From another page of the desk, with an empty cache."""

    def until_usable():
        page.goto(f"/bundles/{million.BUNDLE}", wait_until="commit")
        page.wait_for_function(USABLE, polling=50)

    page.goto("/text")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    return timed(until_usable)


def report(name, runs):
    wall, cpu = map(statistics.median, zip(*runs, strict=True))
    print(f"{wall:7.0f} {cpu:7.0f}  {name}", flush=True)


def measure(home):
    home.mkdir(exist_ok=True)
    store = desk.new_home(home)
    with store.read() as session:
        filled = session.get(Batch, million.BUNDLE)
    if not filled:
        million.fill(store)
    print(f"{store.engine.dialect.name}, load average {os.getloadavg()[0]:.1f}. Medians in ms:\n   wall     CPU")
    with desk.serving(store, "serve") as client:
        for address in [*desk.every_page(client), *AT_SCALE]:
            report(address, [timed(lambda url=address: client.get(url).raise_for_status()) for _ in range(RUNS)])
        with desk.chromium() as browser:
            page = browser.new_page(base_url=str(client.base_url), viewport={"width": 1440, "height": 860})
            page.on("dialog", lambda unsaved: unsaved.accept())
            report(f"a bundle of {million.BUNDLE_PAGES} pages is usable", [open_bundle(page) for _ in range(RUNS)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
