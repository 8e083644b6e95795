"""The five jobs, done in Chromium on one running line. The tests share it, and each keeps to its own samples."""

import base64
import io
import re
import shutil
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from folioline.demo.stamps import book as stamps
from folioline.store.accounts.users import find_account
from folioline.store.batches import list_batches
from folioline.store.ledger import is_idle
from tests.support import eventually
from tests.web import desk
from tests.web.clients import PASSWORD, add_user, jpeg

WIDE = {"width": 1440, "height": 860}
PHONE = {"width": 375, "height": 740}
PATIENCE_MS = 90_000  # a worker may have to compile a model first
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with desk.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def line(browser, tmp_path_factory):
    store = desk.new_home(tmp_path_factory.mktemp("desk"))
    with desk.serving(store, "run") as client:
        line = SimpleNamespace(
            store=store, client=client, get=lambda url, **query: client.get(url, params=query).json()
        )
        line.faults_when_empty = faults(browser.new_page(base_url=str(client.base_url)), [*desk.LISTS, "/login", "/no"])
        desk.drop_samples(store)
        eventually(lambda: has_settled(store, batches=4), 500)
        assert line.get("/api/overview")["problems"] == []
        yield line
    store.engine.dispose()


@pytest.fixture
def page(browser, line):
    """Fails the test on a script's error, a breach of the content security policy, or a request to another host."""
    base, troubles = str(line.client.base_url), []
    with browser.new_context(base_url=base, viewport=WIDE) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("console", lambda message: "Content Security" in message.text and troubles.append(message.text))
        context.on("request", lambda request: request.url.startswith(base) or troubles.append(request.url))
        yield context.new_page()
    assert troubles == []


def has_settled(store, batches):
    with store.read() as session:
        return [batch.quiet for batch in list_batches(session)] == [True] * batches and is_idle(session)


def press(page, keys):
    page.wait_for_load_state()
    for key in keys.split():
        page.keyboard.press(key)


def enter(page, *texts):
    """Types into the field that has the focus and those after it, then presses Enter."""
    expect(page.locator("input:focus")).to_be_visible()
    for place, text in enumerate(texts, 1):
        page.keyboard.type(text)
        page.keyboard.press("Enter" if place == len(texts) else "Tab")


def faults(page, addresses):
    found = []
    for address in addresses:
        page.goto(address)
        violations = Axe().run(page).response["violations"]
        found += [
            (address, v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        ]
    return found


def test_no_page_has_a_serious_accessibility_fault_or_is_too_wide_for_a_phone(line, page):
    addresses = [*desk.every_page(line.client), "/api"]
    assert all(line.client.get(address).is_success for address in addresses)
    assert line.faults_when_empty + faults(page, addresses) == []
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    assert faults(page, [address for address in addresses if re.match("/(bundles|shelves)/", address)]) == []
    for address in addresses:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address


def test_a_problem_appears_on_the_overview_by_itself_and_can_be_retried(line, page):
    page.goto("/")
    (cut := line.store.settings.inbox("scenes") / "cut.jpg").write_bytes(jpeg()[:100])
    expect(page.locator("#problems")).to_contain_text("cut.jpg")
    page.locator("#line-scenes").get_by_role("button", name="Pause").click()
    expect(page.locator("#line-scenes")).to_contain_text("paused")  # so the watcher does not see the mended file
    cut.write_bytes(jpeg())
    press(page, "ArrowDown r")
    expect(page.locator("#problems")).to_be_hidden()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("row", name="cut.jpg")).to_contain_text("done")


def test_a_bundle_is_corrected_accepted_delivered_and_taken_back_by_keyboard(line, page):
    [held] = line.get("/api/bundles")["items"]
    address, outbox = f"/api/bundles/{held['id']}", line.store.settings.home / "outbox" / "newspapers"
    before, rival = line.get(address), page.context.new_page()
    rival.goto(f"/bundles/{held['id']}")
    page.goto("/bundles")
    expect(page.locator("#held a")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#chosen a")).to_have_text(f"Page {(before['doubtful'] or [5])[0]}")
    expect(page.locator("#first a")).to_have_text("Page 1")
    expect(page.locator(".leaf [aria-current] img")).not_to_have_js_property("naturalWidth", 0)

    press(page, "Home ArrowRight f u s End x ArrowLeft ArrowLeft ArrowRight f e")  # 2 a supplement, 10 out, 9 a front
    enter(page, "1927-03-25", "121")
    expect(page.locator(".issue h2")).to_have_count(4)
    press(page, "a")
    expect(page.locator("h1")).to_contain_text("accepted")
    after = line.get(address)
    assert [issue["front"] for issue in after["issues"]] == [1, 5, 7, 9]
    assert (after["issues"][0]["supplements"], after["left_out"]) == ([2], [10])
    assert (after["issues"][3]["date"], after["issues"][3]["number"]) == ("1927-03-25", "121")
    assert after["decided"]["who"] == line.get("/api/session")["name"]
    eventually(lambda: list(outbox.rglob("*1927-03-25*")))

    press(rival, "a")
    expect(rival.get_by_role("alert")).to_contain_text("changed this")
    press(page, "u")
    expect(page.locator("h1")).to_contain_text("held")
    assert [issue["front"] for issue in line.get(address)["issues"]] == [1, 5, 7]


def test_a_labels_grade_and_reading_are_corrected_by_keyboard(line, page):
    [shelf] = line.get("/api/batches", kind="shelves")["items"]
    photo = line.get(f"/api/batches/{shelf['id']}/pages")["items"][0]["id"]
    labels = line.get(f"/api/pages/{photo}/labels")
    page.goto(f"/shelves/photos/{photo}?label={labels[1]['id']}")
    expect(page.locator(".viewer .outline")).to_have_count(len(labels))
    press(page, "ArrowLeft 3")
    expect(page.get_by_text("Corrected by")).to_be_visible()
    press(page, "e")
    enter(page, "QA 1 <b>")
    eventually(lambda: "QA 1 <b>" in [flag["call_number"] for flag in line.get("/api/shelves/flags")["items"]])
    page.goto("/shelves/list")
    expect(page.locator("#books li").first).to_contain_text("QA 1 <b> severe")
    stale = line.client.put(f"/api/shelves/labels/{labels[0]['id']}/grade", json={"grade": "none", "seen": 0})
    assert stale.status_code == 409


def test_labels_are_marked_as_replaced_on_a_phone_and_by_keyboard(line, page):
    flags = line.get("/api/shelves/flags")["items"]
    page.set_viewport_size(PHONE)
    page.goto("/shelves")
    page.locator("#locations").get_by_text(desk.LOCATION).click()
    button = page.locator(f"#flag-{flags[-1]['id']}").get_by_role("button", name="Replaced")
    assert button.bounding_box()["height"] >= 44
    button.click()
    expect(page.locator("#books li.done")).to_have_count(1)
    assert line.get(f"/api/shelves/flags/{flags[-1]['id']}")["state"] == "replaced"
    press(page, "u")
    expect(page.locator("#books li[data-item]")).to_have_count(len(flags))
    page.reload()
    expect(page.locator("#books li").first).to_be_focused()
    press(page, "r")
    expect(page.locator("#books li[data-item]")).to_have_count(len(flags) - 1)
    expect(page.locator("#books li")).to_have_count(len(flags))  # no row slides under a finger that taps twice
    assert [flag["id"] for flag in line.get("/api/shelves/flags", state="replaced")["items"]] == [flags[0]["id"]]


def book_pages(line):
    [book] = line.get("/api/batches", kind="books")["items"]
    return [page["id"] for page in line.get(f"/api/batches/{book['id']}/pages")["items"]]


def test_a_stamp_is_compared_rejected_confirmed_and_found_under_its_owner(line, page):
    found = line.get(f"/api/pages/{book_pages(line)[0]}/stamps")[0]
    address = f"/api/stamps/impressions/{found['id']}"
    best, second = line.get(address)["candidates"][:2]
    page.goto(f"/stamps/impressions/{found['id']}")
    expect(page.locator(".candidates li")).to_have_count(10)
    press(page, "2")
    expect(page.locator(".comparison")).to_contain_text(second["label"])
    overlay = line.client.get(page.locator(".comparison image").first.get_attribute("href"))
    assert Image.open(io.BytesIO(overlay.content)).width > 1000
    press(page, "x")
    expect(page.locator(".candidates")).not_to_contain_text(second["label"])
    expect(page.locator("h1")).not_to_contain_text("being matched")
    expect(page.locator(".last")).to_contain_text("Ruled out")
    press(page, "c")
    expect(page.get_by_role("status")).to_contain_text(f"Confirmed as {best['label']}")
    assert line.get(address)["impression"]["state"] == "confirmed"
    page.goto("/stamps/catalogue")
    page.get_by_role("navigation", name="Owners").get_by_text(best["owner"]).click()
    expect(page.get_by_role("row", name=stamps.BOOK)).to_contain_text("1")


def test_a_mark_is_described_with_a_suggested_owner_and_that_is_undone(line, page):
    [mark] = line.get("/api/stamps/marks", q="Seal 1")["items"]
    page.goto(f"/stamps/marks/{mark['id']}")
    page.get_by_text("Rename or describe it").click()
    page.get_by_label("Owner", exact=True).fill("pine w")
    page.get_by_role("button", name=stamps.PINE.owner).click()
    page.get_by_label("Kind").select_option("bookseller")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".facts")).to_contain_text(re.compile(f"{stamps.PINE.owner}.*bookseller", re.DOTALL))
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".facts")).not_to_contain_text("bookseller")


def test_a_missed_stamp_is_boxed_then_named_and_the_name_taken_back(line, page):
    blank, label = book_pages(line)[1], "<i>Reading</i> Society"
    page.goto(f"/pages/{blank}")
    press(page, "b")
    expect(page.locator("[data-zoom]")).to_have_class("drawing")
    sheet = page.locator("[data-zoom] image").first.bounding_box()
    page.mouse.move(sheet["x"] + 0.2 * sheet["width"], sheet["y"] + 0.2 * sheet["height"])
    page.mouse.down()
    page.mouse.move(sheet["x"] + 0.4 * sheet["width"], sheet["y"] + 0.3 * sheet["height"])
    page.mouse.up()
    press(page, "Enter")
    expect(page.locator(".candidates li")).to_have_count(10)
    [drawn] = line.get(f"/api/pages/{blank}/stamps")
    assert drawn["box"] == pytest.approx([200, 280, 200, 140], abs=4)
    press(page, "e")
    enter(page, label, "A society")
    expect(page.get_by_role("status")).to_contain_text(label)
    assert [mark["owner"] for mark in line.get("/api/stamps/marks", q=label)["items"]] == ["A society"]
    press(page, "u")
    expect(page).to_have_url(re.compile(f"/impressions/{drawn['id']}$"))
    assert line.get("/api/stamps/marks", q=label)["items"] == []
    press(page, "d")
    eventually(lambda: line.get(f"/api/pages/{blank}/stamps") == [])


def test_a_picture_is_looked_up_by_file_and_by_pasting(line, page, tmp_path):
    for name, stamp in (("chosen.tif", stamps.ABBEY), ("pasted.png", stamps.GIFT)):
        Image.fromarray(stamps.draw_crop(stamp)).rotate(90, expand=True).save(tmp_path / name)
    page.on("filechooser", lambda chooser: chooser.set_files(tmp_path / "chosen.tif"))
    page.goto("/stamps/lookup")
    press(page, "o")
    expect(page.locator(".candidates li").first).to_contain_text(stamps.ABBEY.label)
    paste = """(encoded) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], "image.png"));
        document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }"""
    page.evaluate(paste, base64.b64encode((tmp_path / "pasted.png").read_bytes()).decode())
    expect(page.locator(".candidates li").first).to_contain_text(stamps.GIFT.label)
    page.evaluate(paste, base64.b64encode(b"no picture").decode())
    expect(page.get_by_role("alert")).to_contain_text("not a TIFF")


def test_a_search_marks_its_hits_on_a_page_that_zooms(line, page):
    page.goto("/text")
    enter(page, '"church tower"')
    expect(page.locator(".hits li:focus-within mark")).to_contain_text("church tower")
    press(page, "Enter")
    hits, sheet = page.locator(".viewer .hit"), page.locator("[data-zoom] image").first
    expect(page.locator(".transcript [data-item] mark").first).to_have_text("church")
    expect(hits).to_have_count(page.locator(".transcript mark").count())
    fitted = sheet.bounding_box()["width"]
    press(page, "+")
    eventually(lambda: sheet.bounding_box()["width"] > 1.5 * fitted)
    press(page, "0 h")
    expect(page.locator("[data-item]:focus")).to_contain_text("church")
    hit, outline = hits.first.bounding_box(), page.locator("#line-box").bounding_box()
    assert outline["y"] < hit["y"] + hit["height"] / 2 < outline["y"] + outline["height"]
    expect(hits.first).to_be_in_viewport()


def test_with_accounts_a_person_logs_in_acts_under_their_name_and_logs_out(line, page):
    flag = line.get("/api/shelves/flags")["items"][0]
    add_user(line.store, "desk1")
    try:
        page.goto("/shelves/list")
        enter(page, "desk1", PASSWORD)
        page.locator(f"#flag-{flag['id']}").get_by_role("button", name="Will do").click()
        page.get_by_role("status").wait_for()
        page.get_by_role("button", name="Log out").click()
        expect(page).to_have_url(re.compile("/login"))
        assert page.goto("/shelves").url.endswith("/login?next=%2Fshelves")
    finally:
        with line.store.write() as session:
            session.delete(find_account(session, "desk1"))
    assert line.get(f"/api/shelves/flags/{flag['id']}")["decided"]["who"] == "desk1"
