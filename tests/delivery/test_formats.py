import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pymarc
import pypdfium2 as pdfium
import pytest
from lxml import etree
from ocrd_models import OcrdMets
from PIL import Image

from folioline.core.geometry import Box
from folioline.core.images import NEW_SUBFILE_TYPE, PageFile, decode, pages_of
from folioline.core.results.text import Reading, TextLine, Word
from tests.delivery.batches import (
    ALL_FORMATS,
    SIZE,
    Results,
    analyse,
    arrive,
    checksums,
    configure,
    correct,
    deliver,
    page_text,
    reading_of,
)
from tests.delivery.checks import HREF, check_package, find, pdf_words

LIBRARY = """
[delivery]
base_url = "https://library.example/scans"
institution = "Example Library"
isil = "XX-1"
rights = "https://creativecommons.org/publicdomain/mark/1.0/"
"""
STAMPS = {
    1: [
        (Box(300, 500, 120, 90), "Abbey oval", "The abbey", "confirmed"),
        (Box(50, 500, 90, 90), None, None, "unknown"),
    ],
    2: [(Box(550, 750, 90, 90), "Guild seal", "The guild", "accepted")],
    3: [(Box(300, 500, 120, 90), "Abbey oval", "The abbey", "confirmed"), (Box(9, 9, 50, 50), None, None, "dismissed")],
}
COPY = 'title = "A herbal"\nshelfmark = "005.133 A"\nbarcode = "00123"\nrecord_id = "0042"\nlanguage = "de-Latf"\n'


def bundle(store):
    results = Results(fronts=(1, 3), dates={1: "1946-09-02", 3: "1946-09"}, stamps=STAMPS)
    return arrive(store, "papers/Gazette_19460902_19460930_2", 5, results), results


def book(store, **results):
    arrive(store, "books/herbal", 3, Results(**results), COPY)
    return deliver(store)[0]


@pytest.mark.parametrize("formats", [["mets", "alto", "text"], ALL_FORMATS, *([name] for name in ALL_FORMATS)], ids=str)
def test_any_choice_of_formats_gives_valid_packages(store, schemas, formats):
    configure(store, LIBRARY if len(formats) != 3 else "", formats=formats)
    bundle(store)
    book(store, stamps=STAMPS)
    folders = deliver(store)
    assert [folder.name for folder in folders] == ["herbal_2", "Gazette_1946-09-02_1-0001", "Gazette_1946-09_1-0003"]
    for folder in folders:
        check_package(folder, schemas)


def test_the_default_is_mets_with_masters_alto_and_text(store):
    folder = book(store)
    parts = {
        "mets.xml",
        "delivery.json",
        "masters",
        "images",
        "thumbnails",
        "alto",
        "text",
        "preservation",
        "quality.txt",
    }
    assert {path.name for path in folder.iterdir()} == parts
    assert (folder / "masters/0002.tif").read_bytes() == (
        store.settings.inbox("books") / "herbal/scan 2.tif"
    ).read_bytes()
    assert (folder / "text/0002.txt").read_text() == page_text(2).text + "\n"


def test_ocrd_reads_the_pages_and_file_groups(store):
    mets = OcrdMets(filename=str(book(store) / "mets.xml"))
    assert mets.physical_pages == ["PHYS_0001", "PHYS_0002", "PHYS_0003"]
    assert mets.file_groups == ["MASTER", "DEFAULT", "THUMBS", "FULLTEXT", "TEXT"]
    links = ["masters/0002.tif", "images/0002.jpg", "thumbnails/0002.jpg", "alto/0002.xml", "text/0002.txt"]
    assert [file.url for file in mets.find_files(pageId="PHYS_0002")] == links


def test_an_issue_is_described_and_placed_in_the_calendar(store):
    configure(store, LIBRARY, language="de-Latf")
    batch, results = bundle(store)
    correct(store, batch, results, supplements=[5])
    first, second = (etree.parse(folder / "mets.xml") for folder in deliver(store))
    logical = "//mets:structMap[@TYPE='LOGICAL']//mets:div/@TYPE"
    assert find(first, logical) == ["newspaper", "year", "month", "day", "issue"]
    assert find(second, logical) == ["newspaper", "year", "month", "issue", "supplement"]
    assert find(second, "//mets:smLink[@xlink:from=//mets:div[@TYPE='supplement']/@ID]/@xlink:to") == ["PHYS_0003"]
    said = "//mods:relatedItem//mods:title|//mods:dateIssued|//mods:number|//mods:language/*|//dv:owner"
    expected = {"Gazette", "1946-09-02", "1", "ger", "de-Latf", "Latf", "Example Library"}
    assert {element.text for element in find(first, said)} == expected
    link = find(first, "//mets:fileGrp[@USE='DEFAULT']//mets:FLocat")[0].get(HREF)
    assert link == "https://library.example/scans/papers/Gazette_1946-09-02_1-0001/images/0001.jpg"


def test_alto_has_each_word_in_its_box_and_joins_broken_ones(store):
    alto = etree.parse(book(store) / "alto/0001.xml")
    boxes = [tuple(int(s.get(n)) for n in ("HPOS", "VPOS", "WIDTH", "HEIGHT")) for s in find(alto, "//alto:String")]
    assert boxes == [word.box for line in page_text(1).lines for word in line.words]
    assert find(alto, "//alto:String[@SUBS_CONTENT='shipwrights']/@CONTENT") == ["ship", "wrights"]
    assert find(alto, "//alto:HYP/@CONTENT") == ["-"]


def assert_words_stand_at(found, reading):
    words = [word for line in reading.lines for word in line.words]
    assert sorted(text for text, _ in found) == sorted(word.text for word in words)
    for word in words:
        shares = np.array([word.box.x, word.box.y, word.box.right, word.box.bottom]) / (SIZE * 2)
        assert any(text == word.text and np.allclose(edges, shares, atol=0.006) for text, edges in found), word


def test_a_pdfs_words_are_found_where_they_stand_and_cannot_be_seen(store):
    configure(store, formats=["pdf"])
    (pdf,) = book(store).glob("pdf/*.pdf")
    for number, found in enumerate(pdf_words(pdf), 1):
        assert_words_stand_at(found, page_text(number))
    page = pdfium.PdfDocument(pdf)[0]
    assert page.get_size() == pytest.approx((6 * 72, 8 * 72))
    assert page.get_textpage().search("harbour was frozen").get_next()
    shown = np.asarray(page.render(scale=100 / 72).to_pil().convert("RGB").resize(SIZE), float)
    assert np.abs(shown - decode(store.settings.inbox("books") / "herbal/scan 1.tif").pixels).mean() < 2


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_words_of_turned_lines_are_found_where_they_stand(store, angle):
    boxes = (
        [Box(100, 100, 90, 30), Box(210, 100, 90, 30)] if angle == 180 else [Box(99, 99, 30, 90), Box(99, 210, 30, 90)]
    )
    words = tuple(map(Word, ("turned", "letters"), boxes if angle == 90 else boxes[::-1], (0.9, 0.9), strict=False))
    reading = Reading((TextLine("turned letters", Box.around(boxes), 0.9, words, angle=angle),), *SIZE, "drawn", "1")
    configure(store, formats=["pdf"])
    (pdf,) = book(store, readings={1: reading}).glob("pdf/*.pdf")
    assert_words_stand_at(pdf_words(pdf)[0], reading)
    assert "turned letters" in subprocess.check_output(["pdftotext", pdf, "-"], text=True)


def test_a_phrase_is_found_though_its_boxes_touch_and_slope(store):
    words = tuple(
        Word(text, Box(50 + 80 * n, 100 + 3 * n, 82, 30), 0.9) for n, text in enumerate(["north", "by", "west"])
    )
    line = TextLine("north by west", Box.around(word.box for word in words), 0.9, words, angle=2)
    configure(store, formats=["pdf"])
    (pdf,) = book(store, readings={1: Reading((line,), *SIZE, "drawn", "1")}).glob("pdf/*.pdf")
    assert "north by west" in subprocess.check_output(["pdftotext", pdf, "-"], text=True)


def test_a_pdf_is_searchable_in_any_script(store):
    words = ["Größe", "ſchön", "Газета", "ἐφημερίς", "圖書館", "𠮷田", "도서관", "समाचार", "עיתון", "جريدة", "(a\\b)"]
    configure(store, formats=["pdf"])
    (pdf,) = book(store, readings={1: reading_of(words)}).glob("pdf/*.pdf")
    by_poppler = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    by_pdfium = pdfium.PdfDocument(pdf)[0].get_textpage().get_text_bounded()
    assert [word for word in words if word not in by_poppler or word not in by_pdfium] == []


def test_illegible_text_is_in_no_format_and_the_package_says_so(store, schemas):
    configure(store, formats=[name for name in ALL_FORMATS if name != "bagit"])
    folder = book(store, readings={2: reading_of(["xqzzy wvvk"], confidence=0.3)})
    check_package(folder, schemas)
    assert not [path for path in folder.rglob("*.*") if b"xqzzy" in path.read_bytes()]
    assert [bool(words) for words in pdf_words(next(folder.glob("pdf/*.pdf")))] == [True, False, True]
    assert find(etree.parse(folder / "alto/0002.xml"), "//alto:Page/@PAGECLASS") == ["illegible"]
    assert find(etree.parse(folder / "mets.xml"), "//mods:note/text()")[0].endswith("withheld: 2.")


def test_the_manifest_has_the_issue_as_a_range_and_stamps_as_annotations(store):
    configure(store, LIBRARY, formats=["iiif"])
    bundle(store)
    manifest = json.loads((deliver(store)[0] / "manifest.json").read_text())
    (issue,) = manifest["structures"]
    assert [canvas["id"] for canvas in issue["items"]] == [canvas["id"] for canvas in manifest["items"]]
    assert manifest["navDate"] == "1946-09-02T00:00:00Z"
    stamps = [stamp for canvas in manifest["items"] for stamp in canvas["annotations"][0]["items"]]
    assert [(stamp["body"]["value"], stamp["target"].rpartition("/")[2]) for stamp in stamps] == [
        ("Stamp, not identified", "1#xywh=50,500,90,90"),
        ("Stamp: Abbey oval (The abbey)", "1#xywh=300,500,120,90"),
        ("Stamp: Guild seal (The guild), matched automatically", "2#xywh=550,750,50,50"),
    ]


def test_only_confirmed_stamps_become_marc_361_tied_to_the_copy(store):
    configure(store, LIBRARY, formats=["marc"])
    (record,) = pymarc.parse_xml_to_array(str(book(store, stamps=STAMPS) / "marc.xml"), strict=True)
    assert (record["001"].data, record.title) == ("0042", "A herbal")
    assert [str(field) for field in record.get_fields("361")] == [
        "=361  1\\$oFormer ownership$5XX-1$y00123$s005.133 A$aThe abbey$0(DE-588)0000$fStamp$zAbbey oval, on scans 1, 3"
    ]


def test_odd_names_and_text_stay_text_and_inside_the_outbox(store, schemas):
    configure(store, LIBRARY, formats=ALL_FORMATS)
    text = "<a>&amp; ]]> \"x' \x00\x1f\ufffe %s"
    off_page = replace(
        page_text(2), lines=(replace(page_text(2).lines[0], words=(Word("Page", Box(-9, 790, 50, 50), 1),)),)
    )
    stamps = {1: [(Box(1, 1, 9, 9), "<b>$a=1" + "圖" * 150, "</subfield>", "confirmed")]}
    results = Results(readings={1: reading_of([text]), 2: off_page}, stamps=stamps)
    facts = 'title = "../../<b>Ærø & 報</b>\\u0000\\nPayload-Oxum: 1.1 ' + "長" * 200 + '"\nlanguage = "no such"'
    arrive(store, "papers/50% #1?\udcff", 2, results, facts)
    (folder,) = deliver(store)
    assert folder.name.startswith("b-Ærø-報-b-Payload-Oxum") and len(folder.name.encode()) < 110
    check_package(folder, schemas)
    words = find(etree.parse(folder / "data/alto/0001.xml"), "//alto:String/@CONTENT")
    assert words[:3] == ["<a>&amp;", "]]>", "\"x'"]
    assert find(etree.parse(folder / "data/mets.xml"), "//mods:title/text()")[0].startswith("../../<b>Ærø & 報</b>")


@pytest.mark.parametrize("name", ["tiff_g4_multipage.tif", "pdf_scan_multipage.pdf"])
def test_issues_get_their_own_pages_of_a_many_paged_master_and_a_volume_all_of_it(store, data, schemas, name):
    for line in ("papers", "books"):
        store.settings.inbox(line).mkdir(parents=True)
        shutil.copy(data / "formats" / name, store.settings.inbox(line))
    analyse(store, Results(fronts=(1, 2)))
    volume, *issues = folders = deliver(store)
    for folder in folders:
        check_package(folder, schemas)
    assert list(checksums(volume / "masters").values()) == [checksums(store.settings.inbox("books"))[name]]
    assert len(OcrdMets(filename=str(volume / "mets.xml")).physical_pages) == len(pages_of(data / "formats" / name))
    cut = [path for issue in issues for path in sorted(issue.glob("masters/*"))]
    assert [len(pages_of(path)) for path in cut] == [1] * len(pages_of(data / "formats" / name))
    original = PageFile(data / "formats" / name, 1).decode(at_least=500)
    assert np.array_equal(decode(cut[1], at_least=500).pixels, original.pixels)


@pytest.mark.parametrize("name", ["overview first.tif", "late header.pdf"])
def test_an_issue_gets_its_own_page_whatever_stands_before_the_first(store, name):
    (inbox := store.settings.inbox("papers")).mkdir(parents=True)
    pages = [Image.new("L", SIZE, shade) for shade in (80, 160)]
    if name.endswith(".pdf"):
        pages[0].save(inbox / name, save_all=True, append_images=pages[1:])
        (inbox / name).write_bytes(b"\r\n" + (inbox / name).read_bytes())
    else:
        overview = Image.new("L", (60, 80))
        overview.encoderinfo = {"tiffinfo": {NEW_SUBFILE_TYPE: 1}}
        for page in pages:
            page.encoderinfo = {"tiffinfo": {NEW_SUBFILE_TYPE: 0}}
        overview.save(inbox / name, save_all=True, append_images=pages)
    analyse(store, Results(fronts=(1, 2)))
    masters = [decode(master) for issue in deliver(store) for master in issue.glob("masters/*")]
    assert [np.median(master.pixels) for master in masters] == [80, 160]


def test_every_kind_of_master_is_delivered_in_every_format(store, data, schemas):
    configure(store, "[delivery]\nimage_pixels = 500", formats=ALL_FORMATS)
    folders = [store.settings.inbox("books") / name for name in ("formats", "multipage")]
    for path in (data / "formats").glob("*_*.*"):
        folder = folders["multipage" in path.name]  # apart, since they hold copies of the other files' pages
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    analyse(store, Results())
    for package, folder in zip(sorted(deliver(store)), folders, strict=True):
        check_package(package, schemas)
        assert sorted(checksums(package / "data/masters").values()) == sorted(checksums(folder).values())


def test_large_pictures_are_upright_bounded_and_no_heavier_than_their_master_needs(store, schemas):
    configure(store, "[delivery]\nimage_pixels = 1800", formats=["iiif", "pdf"])
    folder = store.settings.inbox("books") / "large"
    folder.mkdir(parents=True)
    page = Image.radial_gradient("L").resize((1000, 1700))
    turned = Image.Exif()
    turned[0x0112] = 6
    page.save(folder / "1.jpg")
    page.save(folder / "2.jpg", exif=turned)
    page.resize((1200, 2000)).save(folder / "3.tif")
    page.resize((1200, 2000)).convert("1").save(folder / "4.tif", compression="group4")
    Image.merge("RGB", (page, page, page.point(lambda tone: 255 - tone))).convert("CMYK").save(folder / "5.jpg")
    analyse(store, Results())
    (package,) = deliver(store)
    check_package(package, schemas)
    large = [Image.open(path) for path in sorted(package.glob("large/*"))]
    assert [(image.mode, image.size) for image in large] == [
        ("L", (1000, 1700)),
        ("L", (1700, 1000)),
        ("L", (1080, 1800)),
        ("1", (1200, 2000)),
        ("RGB", (1000, 1700)),
    ]
    assert (package / "large/0001.jpg").read_bytes() == (folder / "1.jpg").read_bytes()
    shown = pdfium.PdfDocument(next(package.glob("pdf/*")))[3].render().to_pil().convert("L").resize((8, 8))
    assert np.abs(np.asarray(shown, float) - np.asarray(page.resize((8, 8)))).max() < 20
