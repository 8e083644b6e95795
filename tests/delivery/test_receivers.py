"""The German Digital Library's own rules are run. For the other systems, each test names the source that it follows."""

import datetime as dt
import json
import re
import shutil
from dataclasses import replace

import pypdfium2 as pdfium
import pytest
from lxml import etree
from PIL import Image

from folioline.core.errors import BadSettings, Undescribed
from folioline.core.geometry import Box
from folioline.core.settings import load_settings
from folioline.exports import describing
from folioline.exports.package import Flaw, Happening
from folioline.exports.receivers.readiness import check_receiver
from folioline.exports.validation import problems_of
from folioline.store import outcomes
from tests.delivery.batches import ALL_FORMATS, Results, analyse, configure, correct, deliver, reading_of
from tests.delivery.checks import HREF, check_package, ddb_findings, find, schema
from tests.delivery.library import BOOK, LIBRARY, PAPER, book, bundle, held_for

STAMP = {1: [(Box(300, 500, 120, 90), "Abbey oval", "The abbey", "confirmed")]}
LOGICAL = "//mets:structMap[@TYPE='LOGICAL']"


def delivered_to(store, receiver, **line):
    """A book, and two issues of which the second has a supplement."""
    configure(store, LIBRARY, receiver=receiver, **line)
    illegible = {2: reading_of(["xqzzy"], confidence=0.3)}
    batch, results = bundle(store, readings=illegible)
    correct(store, batch, results, supplements=[5])
    book(store, toml=f'{BOOK}shelfmark = "A 1"\ncorporate_authors = "The guild"', stamps=STAMP, readings=illegible)
    return [folder for folder in deliver(store) if folder.parent.name != "all.titles"]


def valid(path, schemas):
    tree = etree.parse(path)
    schema(schemas / "mets-with-mods.xsd").assertValid(tree)
    return tree


def test_issues_and_books_pass_the_german_digital_librarys_rules(store, schemas):
    for folder in delivered_to(store, "dfg", formats=ALL_FORMATS):
        check_package(folder, schemas)
        assert ddb_findings(folder / "data/mets.xml") == []


def test_those_rules_do_object_to_a_package_that_is_not_described(store):
    bundle(store, toml="")
    assert {"relatedItem_07", "language_03", "amdSec_04"} <= set(ddb_findings(deliver(store)[0] / "mets.xml"))


def test_the_dfg_viewers_validators_are_met(store):
    """slub/dfg-viewer, Classes/Validation and Common/ValidationHelper.php."""
    structures = {"newspaper", "year", "month", "day", "issue", "additional", "monograph"}
    for folder in delivered_to(store, "dfg", formats=["mets", "alto", "text", "pdf", "iiif"]):
        mets = etree.parse(folder / "mets.xml")
        assert find(mets, "//mets:fileGrp/@USE") == ["DEFAULT", "THUMBS", "FULLTEXT", "DOWNLOAD"]
        assert set(find(mets, f"{LOGICAL}//mets:div/@TYPE")) <= structures
        assert find(mets, f"{LOGICAL}/mets:div/@DMDID = //mets:dmdSec/@ID")
        assert find(mets, "//dv:ownerContact/text()") == ["mailto:scans@example.org"]
        for once in ("owner", "ownerLogo", "ownerSiteURL", "reference", "presentation", "iiif"):
            assert len(find(mets, f"//dv:{once}")) == 1
        assert find(mets, "//mets:amdSec/*/*/@OTHERMDTYPE") == ["DVRIGHTS", "DVLINKS"]
        assert len(find(mets, "//mets:amdSec/*")) == 2
        assert all(link.startswith("https://") for link in find(mets, "//mets:FLocat/@xlink:href"))
        assert not find(mets, "//mods:language[not(mods:scriptTerm)]|//mods:originInfo[not(@eventType)]")
        assert not find(mets, "//mods:name[not(mods:namePart and mods:role/mods:roleTerm[@type='code'])]")
        assert not find(mets, "//mods:mods[mods:relatedItem[@type='host']][not(mods:part/@order)]")


def test_what_the_receiver_lacks_holds_the_delivery_by_name_until_it_is_given(store, folioline):
    configure(store, LIBRARY.replace("contact =", "# contact ="), receiver="dfg")
    batch, results = bundle(store, dates=("1946-12-31", "1947-01"), toml="")
    assert deliver(store) == []
    message = held_for(store, batch)
    for name in (
        "delivery.contact",
        "`title`",
        "`language`",
        "identifiers.zdb",
        "date of the issue that begins with scan 3",
    ):
        assert name in message
    (check,) = [row for row in folioline.json("doctor", check=False) if row["check"] == "receiver of papers"]
    assert not check["ok"] and "delivery.contact" in check["detail"] and "identifiers.zdb" in check["detail"]

    configure(store, LIBRARY, receiver="dfg")
    (store.batch_path(batch) / "batch.toml").write_text(PAPER)
    analyse(store, replace(results, dates={1: "1946-12-31", 3: "1947-01-02"}))
    with store.write() as session:
        outcomes.retry(session, batch.id)
    assert [folder.parent.name for folder in deliver(store)] == ["all.titles", "papers", "papers"]


def test_doctor_names_what_a_title_lacks_before_any_bundle_comes(store):
    configure(store, f'[titles.news]\nname = "News"\n{LIBRARY}', receiver="dfg")
    assert check_receiver(store, "books") == "dfg"
    with pytest.raises(Undescribed, match=r"identifiers\.zdb.* under \[titles\.news\]"):
        check_receiver(store, "papers")


@pytest.mark.parametrize("line", [{"receiver": "dfg", "formats": ["pdf"]}, {"receiver": "goobi-workflow"}], ids=str)
def test_a_line_that_cannot_serve_its_receiver_is_refused(store, line):
    with pytest.raises(BadSettings, match="the receiver"):
        configure(store, **line)


def test_goobis_viewer_finds_record_anchor_pictures_and_text(store, schemas):
    """intranda/goobi-viewer-indexer: MetsIndexer, PhysicalDocumentBuilder and Hotfolder."""
    volume, *issues = delivered_to(store, "goobi-viewer")
    host = "/mets:mets/mets:dmdSec[1]//mods:mods/mods:relatedItem[@type='host']/mods:recordInfo/mods:recordIdentifier"
    names = set()
    for folder in (volume, *issues):
        assert problems_of(folder) == []
        mets = valid(folder / f"{folder.name}.xml", schemas)
        top = find(mets, f"{LOGICAL}/{'*//' if find(mets, host) else ''}mets:div[@DMDID and @ID]")[0]
        assert top.get("TYPE") == ("monograph" if folder == volume else "issue")
        (name,) = find(mets, f"//mets:dmdSec[@ID='{top.get('DMDID')}']//mods:mods/mods:recordInfo/*/text()")
        assert re.fullmatch(r"[\w-]+", name, re.ASCII) and name not in names
        names.add(name)
        for use, suffix in (("PRESENTATION", "_media"), ("FULLTEXT", "_alto")):
            links = find(mets, f"//mets:fileGrp[@USE='{use}']/mets:file[contains(@ID, '_{use}')]/*/@xlink:href")
            assert [folder / link for link in links] == sorted((folder / f"{folder.name}{suffix}").iterdir())
        assert set(find(mets, "//mets:div[@TYPE='page']/@ID")) <= set(find(mets, "//@xlink:to"))
        assert find(mets, "//mets:digiprovMD[@ID='DIGIPROV']//dv:reference")
        assert len(list(folder.glob("*.xml"))) == (1 if folder == volume else 2)  # each is taken for a record
    anchor = valid(issues[1] / f"{issues[1].name}_anchor.xml", schemas)
    assert not find(anchor, "//mets:structMap[@TYPE='PHYSICAL']") and not find(anchor, host)
    assert find(anchor, f"{LOGICAL}/mets:div/@DMDID = //mets:dmdSec/@ID")
    assert find(anchor, "//mods:recordIdentifier/text()") == find(mets, f"{host}/text()") == ["1234567-8"]


def test_goobis_viewer_gets_boxes_in_pixels_of_its_pictures(store):
    configure(store, f"{LIBRARY}image_pixels = 500", receiver="goobi-viewer")
    book(store)
    (folder,) = deliver(store)
    alto = etree.parse(folder / "herbal_1_alto/0001.xml")
    assert Image.open(folder / "herbal_1_media/0001.jpg").size == (375, 500)
    assert find(alto, "//alto:Page/@WIDTH|//alto:Page/@HEIGHT|(//alto:String)[1]/@HPOS") == ["375", "500", "25"]


def test_goobi_workflow_reads_dates_pages_and_fronts(store, folioline, tmp_path, schemas):
    """NewspaperPage.java of intranda's newspaper pages importer, and PluginDataLoader.java of its recogniser."""
    (store.settings.home / "folioline.toml").write_text('[lines.papers]\nkind="newspapers"\nreceiver="goobi-workflow"')
    store.settings = load_settings(store.settings.home)
    bundle(store)
    for folder, date in zip(deliver(store), ("1946-12-31", "1947-01-02"), strict=True):
        check_package(folder, schemas)
        for number, page in enumerate(sorted((folder / "masters").iterdir()), 1):
            assert dt.date.fromisoformat(re.search(r"\d{4}[\W_]+\d{2}[\W_]+\d{2}", page.name)[0]).isoformat() == date
            assert page.stem.rpartition("_")[2] == f"{number:03}" and (folder / f"alto/{page.stem}.xml").is_file()
    folioline("export", "package", "--whole", "--to", tmp_path / "out")
    (whole,) = (tmp_path / "out").iterdir()
    scores = json.loads((whole / "taskmanager/issues_result.json").read_text())
    assert [page["filename"] for page in scores] == sorted(path.name for path in (whole / "masters").iterdir())
    assert [page["result"] < -0.8 for page in scores] == [True, False, True, False, False]


def test_kitodo_reads_its_own_metadata_and_a_file_of_one_type_for_each_page(store, data, schemas):
    """kitodo/kitodo-production: ImportingProcess, and the classes of org.kitodo.dataformat.access."""
    configure(store, f'{LIBRARY}kitodo_names = {{ title = "titleInfoTitle", year = "" }}', receiver="kitodo")
    folder = store.settings.inbox("books") / "mixed"
    folder.mkdir(parents=True)
    for name in ("tiff_g4_multipage.tif", "jpeg_exif_orientation1.jpg"):
        shutil.copy(data / "formats" / name, folder)
    (folder / "batch.toml").write_text(BOOK)
    analyse(store, Results())
    bundle(store)
    volume, issue, _ = deliver(store)
    assert problems_of(volume) == problems_of(issue) == []
    meta = valid(volume / "meta.xml", schemas)
    types = {group.get("USE"): {file.get("MIMETYPE") for file in group} for group in find(meta, "//mets:fileGrp")}
    assert (types["LOCAL"], types["LOCAL_JPEG"]) == ({"image/tiff"}, {"image/jpeg"})
    assert all(len(kinds) == 1 for kinds in types.values())
    assert not find(meta, "//mets:metsHdr|//@ADMID|//mets:area|//mets:fptr[not(@FILEID)]")
    assert all((volume / link.get(HREF)).is_file() for link in find(meta, "//mets:FLocat"))
    assert set(find(meta, "//@xlink:to")) == set(find(meta, "//mets:div[@TYPE='page']/@ID"))
    said = {one.get("name"): one.text for one in find(meta, "//kitodo:kitodo/kitodo:metadata")}
    assert said.items() >= {"titleInfoTitle": "A herbal", "Author": "Fuchs, Leonhart", "DocLanguage": "lat"}.items()
    assert "PublicationYear" not in said
    assert find(etree.parse(issue / "meta.xml"), "//kitodo:metadata[@name='DateIssued']/text()") == ["1946-12-31"]


@pytest.mark.parametrize("receiver", ["dfg", "goobi-viewer", "goobi-workflow", "kitodo"])
def test_the_halves_of_an_opening_are_two_pages_to_every_receiver(store, receiver, monkeypatch):
    def with_an_opening(package, *others, with_record=describing._with_record):
        first, _, *rest = package.leaves
        return with_record(replace(package, leaves=(first, replace(first, number=2), *rest)), *others)

    monkeypatch.setattr(describing, "_with_record", with_an_opening)
    line = f'[lines.papers]\nkind = "newspapers"\nreceiver = "{receiver}"\n'
    (store.settings.home / "folioline.toml").write_text(LIBRARY + line)
    store.settings = load_settings(store.settings.home)
    bundle(store)
    folder = deliver(store)[-1]
    assert problems_of(folder) == []
    assert len(list((folder / "masters").iterdir())) == (3 if receiver in ("goobi-workflow", "kitodo") else 2)


def test_editions_supplements_numbers_faults_and_direction_are_in_every_format(store, schemas, monkeypatch):
    def as_analysed(package, *others, with_record=describing._with_record):
        flaws = (Flaw("cut_off", "anna", "the binding is tight"), Flaw("blurred"))
        history = (Happening("correction", "Turned by 180°", "orientation 3"),)
        first = replace(package.leaves[0], printed_number="xviij", flaws=flaws, history=history)
        issue = replace(package.issues[0], edition="Evening", edition_order=2, supplement_names=("Sport",))
        return with_record(replace(package, leaves=(first, *package.leaves[1:]), issues=(issue,)), *others)

    monkeypatch.setattr(describing, "_with_record", as_analysed)
    configure(store, LIBRARY, receiver="dfg", formats=["mets", "alto", "pdf", "iiif"])
    batch, results = bundle(store, toml=PAPER.replace("de-Latf", "yi"))
    correct(store, batch, results, supplements=[5])
    folder = deliver(store)[-1]
    check_package(folder, schemas)
    assert ddb_findings(folder / "mets.xml") == []

    mets, manifest = etree.parse(folder / "mets.xml"), json.loads((folder / "manifest.json").read_text())
    shown = (
        "//mods:edition/text()|//mods:part/@order|//mets:div[@TYPE='additional']/@LABEL|//mets:div[@ORDER]/@ORDERLABEL"
    )
    assert find(mets, shown) == ["Evening", "1947010202", "Sport", "xviij"]
    assert "right to left" in find(mets, "string(//mods:physicalDescription)")
    assert find(etree.parse(folder / "alto/0001.xml"), "//@PRINTED_IMG_NR") == ["xviij"]
    assert (manifest["viewingDirection"], manifest["items"][0]["label"]) == ("right-to-left", {"none": ["xviij"]})
    assert manifest["structures"][0]["items"][-1]["label"] == {"none": ["Sport"]}
    # Mirador's src/state/selectors/annotations.js shows an annotation if one of its motivations is `commenting`.
    line = json.loads((folder / "annotations/0001.json").read_text())["items"][0]
    assert line["motivation"] == ["supplementing", "commenting"]

    (path,) = folder.glob("pdf/*")
    pdf = pdfium.PdfDocument(path)
    assert [pdf.get_page_label(index) for index in range(3)] == ["xviij", "[2]", "[3]"]
    marks = [(mark.level, mark.get_title(), mark.get_dest().get_index()) for mark in pdf.get_toc()]
    assert marks == [(0, "1947-01-02, no. 3, Evening", 0), (1, "Sport", 2)]
    assert b"/Direction /R2L" in path.read_bytes()

    report = (folder / "quality.txt").read_text()
    assert "Faults: 1\n  page 1 (scan 3.tif): blurred\n" in report
    assert "Accepted exceptions: 1\n  page 1 (scan 3.tif): cut off; the binding is tight; accepted by anna\n" in report
    premis = etree.parse(folder / "preservation/premis.xml")
    events = {find(e, "string(premis:eventType)"): find(e, "*/*[2]/text()")[1:] for e in find(premis, "//premis:event")}
    assert events["modification"] == ["orientation 3", "masters/0001.tif"]
    assert events["appraisal"] == ["test", folder.name]
    assert find(premis, "//premis:agent[premis:agentType='person']/premis:agentName/text()") == ["test"]
