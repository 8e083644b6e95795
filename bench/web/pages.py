"""How quickly the desk answers with a million pages stored, and how soon a 400-page bundle can be worked.

    python -m bench.web.pages [HOME]

A HOME that is named is kept, and filled only the first time.
FOLIOLINE_DATABASE_URL may name an empty PostgreSQL database.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import bench.common  # noqa: F401
from bench.web import million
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
    "/text?q=the harbour",
    '/text?q="church tower"',
    f"/pages/{LAST_PAGE}?q=harbour",
]
# A key has toggled a front, and the enlarged mastheads and every thumbnail in sight have arrived.
USABLE = """() => {
    const strip = document.getElementById("strip").getBoundingClientRect();
    const inSight = (box) => box.bottom > strip.top && box.top < strip.bottom;
    const shown = [...document.querySelectorAll(".leaf img")].filter((one) => inSight(one.getBoundingClientRect()));
    const pictures = [...shown, ...document.querySelectorAll(".masthead img")];
    if (!pictures.every((one) => one.complete && one.naturalWidth)) return false;
    document.querySelector("[data-toggle=front]").click();
    return !document.getElementById("unsaved").hidden && performance.now();
}"""


def answer_ms(client, address):
    started = time.perf_counter()
    client.get(address).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def usable_ms(browser, client):
    """With an empty cache, from the start of the navigation."""
    with browser.new_context(base_url=str(client.base_url), viewport={"width": 1440, "height": 860}) as context:
        page = context.new_page()
        page.goto(f"/bundles/{million.BUNDLE}", wait_until="commit")
        page.wait_for_selector(".leaf [aria-current]")
        return page.wait_for_function(USABLE).json_value()


def report(name, times):
    print(f"{statistics.median(times):7.0f} {min(times):7.0f}  {name}", flush=True)


def measure(home):
    home.mkdir(exist_ok=True)
    store = desk.new_home(home)
    with store.read() as session:
        filled = session.get(Batch, million.BUNDLE)
    if not filled:
        million.fill(store)
    print(f"{store.engine.dialect.name}, load average {os.getloadavg()[0]:.1f}. Wall clock in ms:\n median fastest")
    with desk.serving(store, "serve") as client:
        for address in [*desk.every_page(client), *AT_SCALE]:
            report(address, [answer_ms(client, address) for _ in range(RUNS)])
        with desk.chromium() as browser:
            report(
                f"a bundle of {million.BUNDLE_PAGES} pages is usable", [usable_ms(browser, client) for _ in range(RUNS)]
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
