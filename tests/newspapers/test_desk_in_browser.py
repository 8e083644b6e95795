"""Each kind of edit to a bundle, followed from the keys in Chromium to the files in the outbox."""

import json
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from folioline.store.newspapers import review
from tests.delivery.batches import Results, analyse, arrive, configure
from tests.support import on_both_databases, work_off
from tests.web import desk
from tests.web.clients import PASSWORD, add_user
from tests.web.test_browser import PATIENCE_MS, WIDE, enter, faults, press

FOUND = Results((1, 4, 7), {1: "1962-11-15", 4: "1962-11-22", 7: "1962-11-22"}, reasons=("The split is 80% sure.",))


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with desk.chromium() as browser:
        yield browser


@pytest.fixture
def at_desk(store, browser):
    """Anna has the held bundle open."""
    configure(store, skip=["read", "stamps"])
    batch, errors = arrive(store, "papers/Gazette", 8, FOUND), []
    add_user(store, "anna")
    with (
        desk.serving(store, "serve") as client,
        browser.new_context(base_url=str(client.base_url), viewport=WIDE) as tabs,
    ):
        tabs.set_default_timeout(PATIENCE_MS)
        tabs.on("weberror", lambda error: errors.append(error.error))
        page = tabs.new_page()
        page.goto(f"/bundles/{batch.id}")
        log_in(page)
        yield SimpleNamespace(page=page, batch=batch)
    assert errors == []


def log_in(page):
    enter(page, "anna", PASSWORD)
    expect(page.locator("#tally")).to_contain_text("issue")


def delivered(store):
    """The folders in the outbox, each with the scans that it holds and its METS."""
    analyse(store, Results(dates={1: "1800", 3: "1801", 4: "1802"}))  # reading again must change nothing
    work_off(store, ("deliver",))
    folders = {}
    for file in sorted((store.settings.home / "outbox" / "papers").glob("[!.]*/delivery.json")):
        scans = [int(page["source"]["file"].removesuffix(".tif")[-1]) for page in json.loads(file.read_text())["pages"]]
        folders[file.parent.name] = scans, (file.parent / "mets.xml").read_text(encoding="utf-8")
    return folders


@on_both_databases
def test_what_is_on_the_screen_is_delivered_and_undo_takes_it_back(store, at_desk):
    page, uid = at_desk.page, at_desk.batch.uid
    press(page, "Home ArrowRight s e")
    enter(page, "Der Erzähler")
    press(page, "ArrowRight f e")
    enter(page, "0962")
    expect(page.locator("#trouble")).to_contain_text("The issue at page 3: “0962” is not a newspaper's date")
    press(page, "e")
    enter(page, "15.11.1962", "2a", "Abendausgabe")
    expect(page.locator("#trouble")).to_be_hidden()
    press(page, "ArrowRight x")
    expect(page.get_by_role("alert")).to_contain_text("delivered without its front")
    page.locator("[name=numbers]").nth(3).fill("9")
    press(page, "Enter o")  # the focus has followed the field to the last issue

    names = [f"Gazette_1962-11-15_{uid}-0001", f"Gazette_1962-11-15_{uid}-0003", f"Gazette_1962-11-22_{uid}-0004"]
    expect(page.locator(".folder")).to_have_text([*names, "No folder is made."])
    expect(page.locator("[name=dates]").nth(1)).to_have_value("1962-11-15")
    press(page, "a")
    expect(page.locator("h1")).to_contain_text("accepted")
    folders = delivered(store)
    assert {name: scans for name, (scans, _) in folders.items()} == dict(zip(names, [[1, 2], [3], [5, 6]], strict=True))
    assert "Der Erzähler" in folders[names[0]][1]
    assert "no. 2a, Abendausgabe" in folders[names[1]][1]
    expect(page.locator("h1")).to_contain_text("done")

    press(page, "u")
    expect(page.locator("h1")).to_contain_text("held")
    expect(page.locator(".leaf.supplement, .leaf.out")).to_have_count(0)
    assert delivered(store) == {}


def test_a_draft_outlasts_the_login_and_a_colleagues_change(store, at_desk):
    page, batch = at_desk.page, at_desk.batch
    press(page, "Home e")
    enter(page, "8.11.1962")
    expect(page.locator("[name=dates]").first).to_have_value("1962-11-08")
    page.context.clear_cookies()
    press(page, "a")
    page.wait_for_url("**/login?*")
    log_in(page)
    expect(page.locator("[name=dates]").first).to_have_value("1962-11-08")

    with store.write() as session:
        review.accept(session, batch.id, review.SplitChanges([1, 4], dates={1: "1962-11-01"}), who="ben", seen=0)
    press(page, "a")
    expect(page.get_by_role("alert")).to_contain_text("ben changed this bundle")
    expect(page.locator("#differences")).to_contain_text(
        "Page 1, date: 1962-11-01. Yours, which is shown below: 1962-11-08"
    )
    expect(page.locator("#differences")).to_contain_text("Page 7, front: no")
    press(page, "a")
    expect(page.locator("#bundle")).to_contain_text("accepted by anna")
    assert [(name[8:18], scans) for name, (scans, _) in delivered(store).items()] == [
        ("1962-11-08", [1, 2, 3]),
        ("1962-11-22", [4, 5, 6, 7, 8]),
    ]
    assert faults(page, ["/bundles?q=gazette", "/bundles/calendar?title=/papers"]) == []
    expect(page.locator("#months li")).to_have_count(2)
