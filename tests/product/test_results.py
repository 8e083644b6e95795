"""A batch's results are given a page at a time, by the command and by the API."""

import json

from folioline.store import reports
from folioline.store.text import report
from tests.delivery.batches import Results, arrive, configure, reading_of
from tests.support import on_both_databases
from tests.web.clients import client_of

READINGS = {
    1: reading_of([]),
    2: reading_of(['Ein "Wort"\u2028', "松風 \\"]),
    3: reading_of([]),
    4: reading_of(["End"]),
}


@on_both_databases
def test_the_pages_run_together_into_one_line_of_json_however_it_is_cut(store, folioline, monkeypatch):
    configure(store)
    book = arrive(store, "books/herbal", 4, Results(readings=READINGS))
    [shown] = folioline.json("show", "herbal")
    assert shown["text"] == "\n\n".join(reading.text for reading in READINGS.values())
    assert [(line["page"], line["text"]) for line in shown["lines"]] == [
        (2, 'Ein "Wort"\u2028'),
        (2, "松風 \\"),
        (4, "End"),
    ]
    assert [len(result["lines"]) for result in shown["results"]] == [0, 2, 0, 1]

    monkeypatch.setattr(reports, "SPOOLED_BYTES", 1)
    monkeypatch.setattr(reports, "BYTES_AT_ONCE", 7)
    assert {"file": "herbal", **client_of(store).get(f"/api/batches/{book.id}/results").json()} == shown


def test_a_page_is_loaded_only_when_its_turn_comes(store, monkeypatch):
    configure(store)
    book, loaded = arrive(store, "books/herbal", 3), []
    monkeypatch.setattr(report, "reading_of", lambda _, page_id: loaded.append(page_id))
    pieces = reports.as_json(store, reports.batch_report(store, book))
    next(pieces)
    assert loaded == []
    assert [json.loads(next(pieces))["page_id"]] == loaded
