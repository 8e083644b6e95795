"""Decisions about stamps through the desk, on books whose impressions are given and not found."""

import html
import json
import re
import shutil

import pytest
from PIL import Image

from folioline.analysis.stamps.importing import import_catalogue
from folioline.core.geometry import Box
from folioline.core.stamp_printing import RED
from folioline.demo.stamps.book import ABBEY, PlacedStamp, draw_page, write_catalogue
from folioline.store.stamps import catalogue, impressions
from folioline.store.stamps.tables import Impression, State
from tests.delivery.batches import SIZE, Results, analyse, arrive, configure, state_of
from tests.support import on_both_databases

UNKNOWN = [(Box(50, 500, 90, 90), None, None, "unknown")]


@pytest.fixture
def book(store, client):
    """Makes a book with an unknown impression on each page. The arguments say what each page is a scan of."""
    configure(store, skip=["deliver"])

    def make(name, *scans):
        numbers = range(1, len(scans) + 1)
        readings = {number: Results().reading(scan) for number, scan in zip(numbers, scans, strict=True)}
        results = Results(readings=readings, stamps=dict.fromkeys(numbers, UNKNOWN))
        return arrive(store, f"books/{name}", len(scans), results)

    return make


def decide(client, impression, action, **body):
    return client.post(f"/api/stamps/impressions/{impression}/{action}", json={"seen": 0, **body})


def states(client):
    return [one["state"] for one in client.get("/api/stamps/impressions").json()["items"]]


def put_in_doubt(store, impression_id, *mark_ids):
    with store.write() as session:
        impression = session.get_one(Impression, impression_id)
        impression.state = State.DOUBTFUL
        impression.candidates = [{"label": "", "score": 0.5, "mark_id": one, "reference_id": one} for one in mark_ids]


@on_both_databases
def test_a_group_is_reopened_whole_or_not_at_all_even_with_one_scan_in_it_twice(client, book):
    book("herbal", 1, 1, 2)
    decide(client, 1, "name", label="Abbey", also={2: 0, 3: 0}).raise_for_status()
    assert decide(client, 1, "reopen", seen=1, also={3: 0}).status_code == 409
    assert states(client) == ["confirmed"] * 3
    decide(client, 1, "reopen", seen=1, also={2: 1, 3: 1}).raise_for_status()
    assert states(client) == ["pending"] * 3


def test_undo_still_covers_the_whole_group_after_another_candidate_is_chosen(store, client, book):
    book("herbal", 1, 2, 3)
    decide(client, 1, "name", label="Abbey", also={2: 0})
    put_in_doubt(store, 3, 1)
    assert 'href="?last=1&amp;last=2&amp;candidate=1"' in client.get("/stamps/impressions/3?last=1&last=2").text


def test_a_candidate_that_came_after_the_page_was_shown_is_not_ruled_out(store, client, book):
    book("herbal", 1, 2, 3)
    decide(client, 1, "name", label="Abbey")
    put_in_doubt(store, 3, 1)
    shown = re.search(r"""data-key="r" .*? data-body='(.*?)'""", client.get("/stamps/impressions/3").text)
    decide(client, 2, "name", label="Guild")
    put_in_doubt(store, 3, 2, 1)
    decide(client, 3, "reject", **json.loads(html.unescape(shown[1]))).raise_for_status()
    assert [one["label"] for one in client.get("/api/stamps/impressions/3").json()["candidates"]] == ["Guild"]


@on_both_databases
def test_what_was_in_doubt_because_of_a_name_is_matched_again_when_that_is_taken_back(store, client, book):
    _, doubting, other = book("herbal", 1), book("atlas", 2), book("psalter", 3)
    decide(client, 1, "name", label="Abbey")
    put_in_doubt(store, 2, 1)
    put_in_doubt(store, 3, 99, 1)
    analyse(store, Results())
    decide(client, 1, "reopen", seen=1).raise_for_status()
    assert (state_of(store, doubting), state_of(store, other)) == ("working", "done")


@on_both_databases
@pytest.mark.parametrize("typed", ["österreichische", "БИБЛИОТЕКА", "k.k. (1", "100%"])
def test_the_catalogue_is_searched_in_any_letter_case_and_signs_stay_signs(store, client, typed):
    with store.write() as session:
        catalogue.put_mark(session, "Österreichische k.k. (1) 100%", "Библиотека", {})
        catalogue.put_mark(session, "kaka (1) 1000", None, {})
    assert [mark["id"] for mark in client.get("/api/stamps/marks", params={"q": typed}).json()["items"]] == [1]


@pytest.mark.parametrize("swept", [True, False])
def test_a_box_is_never_cut_from_another_book_that_took_the_name(store, client, book, swept):
    folder = store.batch_path(book("herbal", 1))
    shutil.rmtree(folder)
    if swept:
        analyse(store, Results())
    folder.mkdir()
    Image.new("RGB", SIZE, "black").save(folder / "scan 1.tif")
    drawn = client.post("/api/pages/1/stamps", json={"box": [300, 600, 100, 100]}).json()
    with store.read() as session:
        assert store.derived.pixels(impressions.get_impression(session, drawn["id"]).crop).min() > 200


def test_a_picture_is_looked_up_with_or_without_its_overlay(store, client, tmp_path):
    table = write_catalogue(tmp_path / "catalogue", (ABBEY,))
    import_catalogue(store, table)
    picture = next(table.parent.glob("*.png")).read_bytes()
    [whole], [brief] = (client.post(f"/api/stamps/lookup{q}", content=picture).json() for q in ("", "?overlays=false"))
    assert (whole["candidates"][0]["owner"], whole["overlay"][:11]) == (ABBEY.owner, "data:image/")
    assert brief == whole | {"overlay": None}


def test_a_whole_page_is_searched_for_its_stamps(store, client, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (ABBEY,)))

    def look_up(*placed_stamps):
        Image.fromarray(draw_page(placed_stamps)[0]).save(page := tmp_path / "page.jpg", quality=90)
        return client.post("/api/stamps/lookup?whole_page=true", content=page.read_bytes()).json()

    [found] = look_up(placed := PlacedStamp(ABBEY, 600, 1020, 170, 40, RED))
    assert (found["verdict"], found["candidates"][0]["label"]) == ("accepted", ABBEY.label)
    assert Box(*found["box"]).overlap(draw_page((placed,))[1][0]) > 0.5
    assert look_up() == []


@pytest.mark.parametrize(("action", "body"), [("reject", {"mark_id": 1}), ("dismiss", {})])
def test_a_named_stamp_stays_when_its_impression_is_ruled_out_and_that_can_be_undone(client, book, action, body):
    book("herbal", 1)
    decide(client, 1, "name", label="Abbey", owner="The abbey", kind="ownership")
    decide(client, 1, action, seen=1, **body).raise_for_status()
    assert client.get("/api/stamps/marks/1").json()["mark"]["owner"] == "The abbey"
    assert "/api/stamps/impressions/1/undo" in client.get("/stamps/impressions/1").text
    decide(client, 1, "undo", seen=2).raise_for_status()
    assert (states(client), len(client.get("/api/stamps/marks/1").json()["references"])) == (["confirmed"], 1)


def test_a_lookalike_that_was_left_out_is_not_given_the_name_by_the_matcher(store, client, book):
    book("herbal", 1, 2, 3)
    decide(client, 1, "name", label="Abbey", also={2: 0}, shown=[2, 3]).raise_for_status()
    with store.read() as session:
        assert [one.rejected for one in impressions.get_impressions(session, [1, 2, 3])] == [[], [], [1]]
    decide(client, 1, "undo", seen=1).raise_for_status()
    assert states(client) == ["unknown"] * 3


def test_a_box_over_a_found_stamp_counts_once_and_can_be_taken_back(client, book):
    book("herbal", 1)

    def on_page():
        return [one["id"] for one in client.get("/api/pages/1/stamps").json()]

    assert client.post("/api/pages/1/stamps", json={"box": [45, 495, 100, 100]}).json()["id"] == 1
    loose = client.post("/api/pages/1/stamps", json={"box": [0, 450, 250, 250]}).json()
    assert on_page() == [loose["id"]] != [1]
    decide(client, loose["id"], "undo", seen=1).raise_for_status()
    assert on_page() == [1]


def test_every_page_of_a_pdf_is_searched(client, tmp_path):
    first, second = (Image.fromarray(draw_page(on)[0]) for on in ((), (PlacedStamp(ABBEY, 600, 1020, 170, 40, RED),)))
    first.save(file := tmp_path / "book.pdf", save_all=True, append_images=[second], quality=90)
    assert [found["page"] for found in client.post("/api/stamps/lookup", content=file.read_bytes()).json()] == [2]


def test_an_emblem_is_dismissed_on_all_its_pages_at_once(client, book):
    book("herbal", 1, 2, 3)
    decide(client, 1, "dismiss", also={2: 0}).raise_for_status()
    assert states(client) == ["dismissed", "dismissed", "unknown"]


def test_a_mark_is_described_as_a_form_sends_it_and_the_pages_show_it(client, book):
    batch = book("herbal", 1)
    decide(client, 1, "name", label="Abbey", owner="The abbey", kind="")
    form = {"seen": 0, "label": "<b>Abbey", "kind": "censor", "used_from": "1801", "used_until": "", "notes": ""}
    client.patch("/api/stamps/marks/1", json=form).raise_for_status()
    assert client.patch("/api/stamps/marks/1", json=form).status_code == 409
    for address in ("/stamps/marks/1?done=changed", f"/batches/{batch.id}", "/stamps/catalogue?owner_id=1"):
        assert all(part in client.get(address).text for part in ("&lt;b&gt;Abbey", "censor"))
    client.post("/api/stamps/undo").raise_for_status()
    assert client.get("/api/stamps/marks/1").json()["mark"]["label"] == "Abbey"
