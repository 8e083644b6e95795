import json
import shutil

import pymarc
import pypdfium2 as pdfium
import pytest
from lxml import etree

from folioline.core.geometry import Box
from tests.delivery.batches import Results, analyse, arrive, checksums, deliver, page_text
from tests.delivery.checks import check_package, find

STAMPS = {4: [(Box(300, 500, 120, 90), "Abbey oval", "The abbey", "confirmed")]}


@pytest.fixture
def bundle(store):
    results = Results(fronts=(1, 3), dates={1: "1946-09-02", 3: "1946-09-03"}, stamps=STAMPS)
    batch = arrive(store, "papers/gazette", 4, results, 'shelfmark = "Z 12"')
    deliver(store)
    return batch


def test_formats_that_the_line_does_not_deliver_are_made_on_demand_from_the_outboxs_masters(
    store, bundle, folioline, schemas, tmp_path
):
    shutil.rmtree(store.batch_path(bundle))
    for _ in ("made", "replaced"):
        printed = folioline("export", "bagit", "--with", "PDF,marc", "--to", tmp_path / "out").stdout.split()
    folders = sorted((tmp_path / "out").iterdir())
    assert printed == list(map(str, folders)) and folders[1].name == "gazette_1946-09-03_1-0003_bagit"
    check_package(folders[1], schemas)
    assert {"mets.xml", "masters", "pdf", "marc.xml"} < {path.name for path in (folders[1] / "data").iterdir()}


def test_a_whole_bundle_has_its_issues_as_ranges_and_divisions(bundle, folioline, schemas, tmp_path):
    options = ("--whole", "--with", "mets", "--base-url", "https://library.example/a")
    folioline("export", "iiif", "gazette", *options, "--to", tmp_path)
    folder = tmp_path / "gazette_1_iiif"
    check_package(folder, schemas)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["id"] == "https://library.example/a/gazette_1_iiif/manifest.json"
    ranges = [(r["label"]["none"], [canvas["id"][-1] for canvas in r["items"]]) for r in manifest["structures"]]
    assert ranges == [(["1946-09-02, no. 1"], ["1", "2"]), (["1946-09-03, no. 3"], ["3", "4"])]
    divisions = find(etree.parse(folder / "mets.xml"), "//mets:structMap[@TYPE='LOGICAL']//@TYPE")
    assert divisions == ["LOGICAL", "newspaper", "year", "month", "day", "issue", "day", "issue"]
    stamped = find(etree.parse(folder / "mets.xml"), "//mets:dmdSec[.//mods:note[@type='ownership']]/@ID")
    assert stamped == ["DMDLOG_0002"]


def test_a_batch_becomes_one_pdf_with_bookmarks_or_one_text(bundle, folioline, tmp_path):
    folioline("export", "pdf", "gazette", "--to", tmp_path / "all.pdf")
    folioline("export", "text", "gazette", "--to", tmp_path / "all.txt")
    marks = [
        (mark.get_title(), mark.get_dest().get_index()) for mark in pdfium.PdfDocument(tmp_path / "all.pdf").get_toc()
    ]
    assert marks == [("1946-09-02, no. 1", 0), ("1946-09-03, no. 3", 2)]
    assert (tmp_path / "all.txt").read_text().split("\n\f") == [*(page_text(n).text for n in range(1, 5)), ""]


def test_marc_is_written_as_iso_2709_past_a_batch_that_was_damaged_and_removed(store, bundle, folioline, tmp_path):
    (damaged := store.settings.inbox("papers") / "cut.pdf").write_bytes(b"%PDF-")
    analyse(store, Results())
    damaged.unlink()
    analyse(store, Results())
    folioline("export", "marc", "--to", tmp_path / "stamps.mrc")
    (record,) = pymarc.MARCReader((tmp_path / "stamps.mrc").read_bytes())
    assert record["361"].get_subfields("y", "s", "a", "z") == ["gazette", "Z 12", "The abbey", "Abbey oval, on scan 4"]


def test_mistakes_get_a_message_and_overwrite_nothing(bundle, folioline, tmp_path):
    (tmp_path / "gazette_1_alto").mkdir()
    for arguments, message in (
        (("alto", "--whole", "--to", tmp_path), "is in the way"),
        (("alto", "--with", "epub", "--to", tmp_path), "There is no format named epub"),
    ):
        done = folioline("export", *arguments, check=False)
        assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_an_export_overwrites_no_master_and_no_delivery(store, bundle, folioline, home):
    (master := store.settings.inbox("papers") / "volume.pdf").write_bytes(b"%PDF- the only copy")
    before = checksums(home / "inbox"), checksums(home / "outbox")
    for arguments in (
        ("pdf", "--to", master),
        ("iiif", "--to", store.batch_path(bundle)),
        ("package", "--with", "pdf", "--to", home / "outbox" / "papers"),
    ):
        assert "Name another place" in folioline("export", *arguments, check=False).stderr
    assert (checksums(home / "inbox"), checksums(home / "outbox")) == before
