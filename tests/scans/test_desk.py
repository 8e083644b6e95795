"""The volume view and the list of rescans, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from folioline.demo import scans as drawn
from tests.support import batch_named, take_in, work_off
from tests.web import desk
from tests.web.test_browser import WIDE, enter, faults, press


@pytest.fixture
def home(home):
    (home / "folioline.toml").write_text('[lines.books]\nkind = "books"\nskip = ["read", "stamps"]\n')
    return home


def test_a_volume_is_put_right_and_released_by_keyboard(store):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    drawn.write_demo(store.settings.inbox("books"))
    take_in(store)
    work_off(store)
    with desk.serving(store, "serve") as client, desk.chromium() as browser:
        page = browser.new_page(base_url=str(client.base_url), viewport=WIDE)
        remarks, batch = page.locator("#remarks"), batch_named(store, "The River Mills")
        assert faults(page, [f"/scans/{batch.id}", f"/scans/{batch.id}/rescans"]) == []
        expect(page.locator("#faulty tbody tr")).to_have_count(2)
        press(page, "v")
        expect(remarks).to_contain_text("Scan 6, 0006.jpg, page 6. It is partly covered")
        split = client.get(f"/api/scans/{batch.id}").json()["scans"][4]["split"]
        press(page, "ArrowLeft")
        expect(remarks).to_contain_text("It is split into two pages.")
        press(page, "] ]")
        expect(page.locator(".gutter")).to_have_attribute("x", str(round(split + 0.01, 3) * 1640))
        press(page, "d x")
        expect(remarks).to_contain_text("It is left out.")
        press(page, "u")
        expect(remarks).not_to_contain_text("It is left out.")
        press(page, "a d ,")
        expect(remarks).to_contain_text("Scan 8, 0009.jpg")
        press(page, "m")
        enter(page, "8")
        expect(page.locator("#message")).to_contain_text("can only be moved behind another")
        press(page, ".")
        expect(remarks).to_contain_text("Scan 9, 0009.jpg")
        press(page, "t")
        expect(remarks).to_contain_text("Last changed by")
        press(page, "n")
        enter(page, "9")
        expect(page.locator("input[name=number]")).to_have_value("")
        work_off(store)
        expect(remarks).to_contain_text("page 9. It is turned back by 270°.")
        expect(page.locator("h1")).to_contain_text("done")
        for scan in client.get(f"/api/scans/{batch.id}").json()["scans"]:
            assert client.get(f"/scans/{batch.id}?scan={scan['page']['id']}").is_success
