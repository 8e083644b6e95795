"""Keeping the catalogue: describing, merging, splitting and removing, each of which can be undone."""

import zipfile

import pymarc
import pytest
from sqlmodel import select

from folioline.analysis.stamps import lookup, review
from folioline.analysis.stamps.importing import import_catalogue
from folioline.core.errors import BadInput, Conflict
from folioline.core.geometry import Box
from folioline.demo.stamps.book import ABBEY, GIFT, HARBOUR, draw_crop, write_catalogue
from folioline.exports.gathering import packages_of
from folioline.exports.marc import ownership_record
from folioline.exports.stamp_catalogue import write_catalogue_archive
from folioline.store import undoing
from folioline.store.stamps import catalogue, curation
from folioline.store.stamps.history import book_history
from folioline.store.stamps.impressions import stamps_of
from folioline.store.stamps.tables import Impression, Mark
from tests.delivery.batches import Results, analyse, arrive, configure, state_of
from tests.support import on_both_databases

UNKNOWN = [(Box(50, 500, 90, 90), None, None, "unknown")]


@pytest.fixture
def book(store):
    """Makes a book with an unknown impression on each of so many pages."""
    configure(store, skip=["deliver"])
    return lambda pages: arrive(store, "books/herbal", pages, Results(stamps=dict.fromkeys(range(1, 9), UNKNOWN)))


def curate(store, action, *arguments, **options):
    with store.write() as session:
        return action(session, *arguments, who="cy", **options)


def everything(store):
    """By label: each mark's description, its pictures, and the impressions that are of it."""
    with store.read() as session:
        return {
            mark.label: (
                catalogue.description_of(session, mark),
                sorted(reference.crop for reference in catalogue.references_of(session, mark.id)),
                sorted(session.exec(select(Impression.id).where(Impression.mark_id == mark.id))),
            )
            for mark in session.exec(select(Mark))
        }


def picture_ids(store, label):
    with store.read() as session:
        return [reference.id for reference in catalogue.references_of(session, catalogue.find_mark(session, label).id)]


CHANGES = {
    "rename": lambda store: curate(store, curation.describe_mark, "Oval", {"label": "Round", "kind": "censor"}),
    "merge a named mark": lambda store: curate(store, curation.merge_marks, "Oval", ABBEY.label),
    "merge into a named mark": lambda store: curate(store, curation.merge_marks, ABBEY.label, "Oval"),
    "split": lambda store: curate(store, curation.split_mark, "Oval", picture_ids(store, "Oval")[1:], "Second"),
    "remove a picture": lambda store: curate(store, curation.remove_pictures, "Oval", picture_ids(store, "Oval")[:1]),
    "remove": lambda store: curate(store, curation.remove_mark, GIFT.label),
    "merge owners": lambda store: curate(store, curation.rename_owner, ABBEY.owner, GIFT.owner, merge=True),
}


@on_both_databases
def test_every_change_is_undone_and_redone_exactly(store, book, tmp_path):
    book(2)
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (ABBEY, GIFT)))
    review.name(store, {1: 0, 2: 0}, "Oval", ABBEY.owner, who="ann")
    before = everything(store)
    for name, change in CHANGES.items():
        change(store)
        after = everything(store)
        assert after != before, name
        for step, expected in ((undoing.undo, before), (undoing.redo, after), (undoing.undo, before)):
            curate(store, step)
            assert everything(store) == expected, name
    assert lookup.identify(store, draw_crop(GIFT, 40)).accepted == GIFT.label


def test_a_merger_and_a_split_take_the_confirmations_along_and_the_book_is_done_again(store, book):
    batch = book(3)
    review.name(store, {1: 0, 2: 0}, "Oval", who="ann")
    review.name(store, {3: 0}, "Ovale", "The abbey", who="ann")
    curate(store, curation.merge_marks, "Ovale", "Oval")
    ((described, pictures, impressions),) = everything(store).values()
    assert (described["owner"], len(pictures), impressions) == ("The abbey", 3, [1, 2, 3])
    curate(store, curation.split_mark, "Oval", picture_ids(store, "Oval")[:1], "Second")
    assert {label: mark[2] for label, mark in everything(store).items()} == {"Oval": [2, 3], "Second": [1]}
    analyse(store, Results())
    assert state_of(store, batch) == "done"
    curate(store, curation.rename_owner, "The abbey", "The priory")
    assert state_of(store, batch) == "working"


def test_what_would_lose_or_confuse_something_is_refused(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (ABBEY, GIFT)))
    before = everything(store)
    for error, message, *change in (
        (Conflict, "Give them one owner first", curation.merge_marks, ABBEY.label, GIFT.label),
        (BadInput, "with itself", curation.merge_marks, ABBEY.label, ABBEY.label),
        (Conflict, "has a stamp labelled", curation.describe_mark, ABBEY.label, {"label": GIFT.label}),
        (BadInput, "from 1900 until 1800", curation.describe_mark, 1, {"used_from": 1900, "used_until": 1800}),
        (BadInput, "leave at least one", curation.split_mark, ABBEY.label, [1], "Other"),
        (Conflict, "Merge the two", curation.rename_owner, ABBEY.owner, GIFT.owner),
    ):
        with pytest.raises(error, match=message):
            curate(store, *change)
    assert everything(store) == before


def test_another_owner_does_not_inherit_the_authority_record(store):
    with store.write() as session:
        catalogue.put_mark(session, "Oval", "The abbey", {"authority": "(DE-588)1"})
    curate(store, curation.rename_owner, "The abbey", "The Abbey of the Fens")
    assert everything(store)["Oval"][0]["authority"] == "(DE-588)1"
    curate(store, curation.describe_mark, "Oval", {"owner": "The guild"})
    assert everything(store)["Oval"][0]["authority"] is None


def test_only_a_former_owners_mark_is_former_ownership_and_the_history_is_in_order(store, book):
    batch = book(5)
    marks = [
        ("Ours", "Bibliothèque du Port", {"kind": "ownership"}),
        ("Unsorted", "Somebody", {}),
        ("Abbey", "The abbey", {"kind": "ownership", "used_from": 1760, "used_until": 1791}),
        ("Deposit", "The prefecture", {"kind": "legal deposit", "used_from": 1750}),
        ("Dealer", "A dealer", {"kind": "bookseller"}),
    ]
    with store.read() as session:
        in_page_order = [placed.impression.id for placed in stamps_of(session, batch.id)]
    for impression, (label, owner, description) in zip(in_page_order, marks, strict=True):
        review.name(store, {impression: 0}, label, owner, who="ann")
        curate(store, curation.describe_mark, label, description)
    configure(store, 'stamps.own_names = ["BIBLIOTHEQUE DU PORT"]', skip=["deliver"])
    analyse(store, Results())
    record = pymarc.Record(ownership_record(packages_of(store, batch)[0], store.settings.delivery).as_marc())
    assert [(field.get("o"), field["z"]) for field in record.get_fields("361")] == [
        ("Legal deposit", "Deposit, in use from 1750, on scan 4"),
        ("Former ownership", "Abbey, in use 1760–1791, on scan 3"),
        (None, "Dealer, bookseller stamp, on scan 5"),
        (None, "Unsorted, on scan 2"),
        (None, "Ours, on scan 1"),
    ]
    with store.read() as session:
        history = book_history(session, store.settings, batch.id)
    assert [mark.label for mark in history] == ["Deposit", "Abbey", "Dealer", "Unsorted", "Ours"]


@on_both_databases
def test_search_ignores_accents_width_and_old_forms_and_takes_wildcards(store):
    labels = ["Bibliothèque Łódź", "松風文庫藏書", "ｶﾞｯｺｳ ＡＢＣ", "a_b 100%"]
    with store.write() as session:
        for label in labels:
            catalogue.put_mark(session, label, None, {})
        for typed, found in {
            "bibliotheque lodz": [0],
            "BIBL*ÓDŹ": [0],
            "蔵書": [1],
            "松风□库": [1],
            "松？文": [1],
            "松?庫": [],
            "ガッコウ abc": [2],
            "_": [3],
            "0%": [3],
        }.items():
            assert [mark.label for mark in catalogue.list_marks(session, text=typed)] == [labels[n] for n in found]


def test_an_exported_catalogue_is_imported_whole_and_twice_changes_nothing(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (ABBEY, HARBOUR)))
    said = {"label": "=007", "kind": "legal deposit", "used_until": 1848, "notes": "Two\nlines", "authority": "(X)1"}
    curate(store, curation.describe_mark, ABBEY.label, said | {"details": {"備考": "朱文", "kind": "round"}})
    before = everything(store)
    write_catalogue_archive(store, archive := tmp_path / "stamps.zip")
    assert (import_catalogue(store, archive).added, everything(store)) == (0, before)
    for label in before:
        curate(store, curation.remove_mark, label)
    assert import_catalogue(store, archive).problems == []
    assert everything(store) == before


def test_an_archive_names_no_file_outside_itself_and_a_broken_one_is_refused(store, tmp_path):
    picture = next(write_catalogue(tmp_path / "catalogue", (ABBEY,)).parent.glob("*.png"))
    with zipfile.ZipFile(archive := tmp_path / "stamps.zip", "w") as file:
        file.writestr("table.csv", f"file,label\n{picture},Abbey\n")
    assert import_catalogue(store, archive).added == 0
    archive.write_bytes(archive.read_bytes()[:30])
    with pytest.raises(BadInput, match="cannot be unpacked"):
        import_catalogue(store, archive)


def test_kinds_and_years_are_imported_as_people_write_them_and_never_guessed(store, tmp_path):
    table = write_catalogue(tmp_path / "catalogue", (ABBEY,))
    rows = ["File;Label;Kind;Used from;Used until", "@;A;Dépôt légal;c. 1810;1814-04-06", "@;B;oval;18th century;"]
    table.write_text("\n".join([*rows, "@;C;censor;1900;1800"]).replace("@", f"ring-{ABBEY.seed}.png"))
    (problem,) = import_catalogue(store, table).problems
    first, second = (described for described, *_ in everything(store).values())
    assert "row 4: A stamp cannot be in use from 1900 until 1800" in problem
    assert (first["kind"], first["used_from"], first["used_until"]) == ("legal deposit", 1810, 1814)
    assert (second["kind"], second["details"]) == (None, {"kind": "oval", "used from": "18th century"})


def test_the_catalogue_is_kept_on_the_command_line(store, folioline, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (HARBOUR, GIFT)))
    folioline("stamps", "merge", GIFT.label, HARBOUR.label)
    folioline("stamps", "edit", HARBOUR.label, "--kind", "legal-deposit", "--used-from", "1801")
    folioline("stamps", "split", HARBOUR.label, "Gift", picture_ids(store, HARBOUR.label)[1])
    (shown,) = folioline.json("stamps", "show", "Gift")
    assert (shown["owner"], shown["kind"], len(shown["pictures"])) == (GIFT.owner, "legal deposit", 1)
    folioline("stamps", "remove", "Gift", "--picture", shown["pictures"][0]["number"])
    assert "Stamps: 1. Pictures: 1." in folioline("stamps", "export", tmp_path / "out.zip").stdout
