import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from PIL import Image

from folioline import migrations
from folioline.core.drawing import draw_lines
from folioline.core.errors import BadInput
from folioline.core.geometry import Box
from folioline.core.results.text import Reading, TextLine, Word
from folioline.store.batches import pages_of
from folioline.store.text import readings, report
from folioline.store.text.search import hit_boxes, search
from folioline.store.text.tables import PageText
from tests.support import on_both_databases, process

pytestmark = on_both_databases

PAGES = [
    "Die Zürcher Biblio¬\nthek kauft Bücher aus Elsaß-\nLothringen",
    "L’œuvre de la bibliothèque\nles livres de Zurich",
    "北京图书馆藏书 1e5 QA76.73\n" + "the cat " * 400 + "the end",
]


def reading(text, confidence=0.9):
    """Each word's box says where it stands: x is its place in the line, y the line."""
    lines = []
    for row, line in enumerate(text.split("\n")):
        words = tuple(Word(word, Box(place, row, 1, 1), confidence) for place, word in enumerate(line.split()))
        lines.append(TextLine(line, Box.around(word.box for word in words), confidence, words))
    return Reading(tuple(lines), 1000, 10, "test", "1")


def keep(store, page, text, confidence=0.9):
    with store.write() as session:
        readings.save(session, readings.row_for(page, reading(text, confidence)))


@pytest.fixture
def pages(store, tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(len(PAGES))]
    for file in files:
        Image.fromarray(draw_lines([file.stem], 40)).save(file)
    batch = process(store, "scenes", "notes", files, skip=["read", "preview"])
    with store.read() as session:
        pages = pages_of(session, batch.id)
    for page, text in zip(pages, PAGES, strict=True):
        keep(store, page, text)
    return pages


def found(store, query, **options):
    with store.read() as session:
        return [hit.page for hit in search(session, query, **options)]


def test_queries_find_the_same_pages_on_both_databases(store, pages):
    wanted = {
        "ZURCHER bücher": [1],  # case and accents do not count
        "bibliothek": [1],  # broken at the end of a line
        "elsass lothringen": [1],  # its hyphen is its own
        "oeuvre": [2],
        "biblio*": [2, 1],
        "biblio": [],
        "zürcher livres": [],
        '"livres de zurich"': [2],
        '"zurich de livres"': [],
        '"the end"': [3],
        "图书馆": [3],
        "馆图": [],
        "qa76.73 1e5": [3],
    }
    assert {query: found(store, query) for query in wanted} == wanted


def test_a_hyphen_that_may_be_the_words_own_is_found_both_ways(store, pages):
    keep(store, pages[0], "a well-\nknown cook sold Obst-\nund Gemüse at 91¼ in ١٩٥٤ by the em-\nbank-\nment wall")
    found_there = [
        '"a well-known cook"',
        "wellknown",
        "obst",
        '"obst und gemüse"',
        "91",
        "1954",
        '"the embankment wall"',
    ]
    assert [query for query in found_there if found(store, query) != [1]] == []
    assert found(store, '"wall a"') == found(store, "911") == []


def test_the_halves_of_a_word_that_is_surely_broken_are_not_found(store, pages):
    first, second = reading("em-\nbankment").lines
    sure = replace(reading("x"), lines=(replace(first, hyphen="break"), second))
    with store.write() as session:
        readings.save(session, readings.row_for(pages[0], sure))
    assert (found(store, "embankment"), found(store, "bankment")) == ([1], [])


def test_the_terms_of_pages_stored_earlier_are_rebuilt(store, pages):
    keep(store, pages[0], "a well-\nknown cook")
    with store.write() as session:
        session.get(PageText, pages[0].id).terms = " a wellknown cook "
    assert found(store, "known") == []
    (migration,) = Path(migrations.__file__).parent.glob("versions/*_search_terms.py")
    with store.write() as session, Operations.context(MigrationContext.configure(session.connection())):
        runpy.run_path(str(migration))["upgrade"]()
    assert found(store, '"known cook"') == [1]


def test_a_query_is_only_ever_text(store, pages):
    for query in ('"', "*", "cat OR livres", "NEAR(cat end)", "terms:cat", "a' | 'cat", "!end & (x", "%", "_", "\x00"):
        assert found(store, query) == [], query
    with pytest.raises(BadInput, match="32 words"):
        found(store, "word " * 33)


def test_a_hit_has_its_snippet_and_the_boxes_of_both_halves_of_a_broken_word(store, pages):
    with store.read() as session:
        (hit,) = search(session, "bibliothek")
        assert hit_boxes(session, hit.page_id, "kauf* die") == (Box(0, 0, 1, 1), Box(1, 1, 1, 1))
    assert (hit.before, hit.match, hit.after) == ("Die Zürcher", "Biblio¬ thek", "kauft Bücher aus Elsaß- Lothringen")
    assert hit.boxes == (Box(2, 0, 1, 1), Box(0, 1, 1, 1))


def test_results_come_in_pages_and_keep_to_a_line(store, pages):
    assert found(store, "biblio*", most=1) == [2]
    assert found(store, "biblio*", before=pages[1].id, line="scenes", batch_id=pages[0].batch_id) == [1]
    assert found(store, "biblio*", line="books") == []


def test_the_index_follows_a_new_reading_and_a_deleted_page(store, pages):
    keep(store, pages[0], "quite other words", confidence=0.2)
    with store.write() as session:
        session.delete(pages[1])
    assert (found(store, "biblio*"), found(store, "quite")) == ([], [1])
    with store.read() as session:
        assert report.gauges(session) == {"pages_illegible": 1}
        assert readings.reading_of(session, pages[0].id) == reading("quite other words", 0.2)
