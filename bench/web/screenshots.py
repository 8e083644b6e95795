"""Photographs every page of the desk on the drawn samples: empty and full, wide and narrow.

    python -m bench.web.screenshots FOLDER

The pictures in docs/images are three of them, saved as WebP.
"""

import datetime as dt
import re
import sys
import tempfile
from pathlib import Path

import bench.common  # noqa: F401
from tests.support import take_in, work_off
from tests.web import desk

SIZES = {"wide": {"width": 1360, "height": 850}, "narrow": {"width": 390, "height": 800}}
ISSUES = [(dt.date(1927, 3, 4) + dt.timedelta(weeks=n), 118 + n, pages) for n, pages in enumerate((6, 8, 4))]


def photograph(browser, client, addresses, folder, state):
    for name, size in SIZES.items():
        page = browser.new_page(base_url=str(client.base_url), viewport=size)
        for address in addresses:
            page.goto(address)
            subject = "-".join(re.findall("[a-z]+|[0-9]+", address.partition("=")[0])) or "overview"
            page.screenshot(path=folder / f"{state}-{name}-{subject}.png")


def main(folder, home):
    store = desk.new_home(home)
    with desk.serving(store, "serve") as client, desk.chromium() as browser:
        photograph(browser, client, [*desk.LISTS, "/shelves/list", "/login", "/api", "/nowhere"], folder, "empty")
        desk.drop_samples(store, ISSUES)
        take_in(store)
        work_off(store)
        photograph(browser, client, desk.every_page(client), folder, "full")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
