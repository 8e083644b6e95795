import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pymarc
import pytest
from lxml import etree
from sqlmodel import delete

from folioline.core.errors import BadInput, BadSettings
from folioline.demo.library import BOOK_RECORD
from folioline.exports.identifiers import ark_check_letter, urn_check_digit
from folioline.exports.records import record_in
from folioline.store import progress
from folioline.store.delivery.tables import Delivery
from folioline.store.packages.identities import ItemNow, keys_of
from folioline.store.packages.tables import ItemIdentity
from tests.delivery.batches import configure, correct, deliver, state_of
from tests.delivery.checks import find
from tests.delivery.library import BOOK, book, bundle, held_for, rebuild
from tests.support import on_both_databases

MARC = """<marc:collection xmlns:marc="http://www.loc.gov/MARC21/slim"><marc:record>
<marc:controlfield tag="001">77</marc:controlfield>
<marc:controlfield tag="008">990101s1810    gw                  ger d</marc:controlfield>
<marc:datafield tag="024" ind1="7" ind2=" "><marc:subfield code="a">urn:nbn:de:other</marc:subfield>
  <marc:subfield code="2">urn</marc:subfield></marc:datafield>
<marc:datafield tag="035" ind1=" " ind2=" "><marc:subfield code="a">(DE-600)123-4</marc:subfield></marc:datafield>
<marc:datafield tag="100" ind1="1" ind2=" ">
  <marc:subfield code="a">Mu\u0308ller, J. W.,</marc:subfield></marc:datafield>
<marc:datafield tag="245" ind1="1" ind2="0"><marc:subfield code="a">&lt;&lt;Die&gt;&gt; Farben :</marc:subfield>
  <marc:subfield code="b">ein Versuch /</marc:subfield></marc:datafield>
<marc:datafield tag="250" ind1=" " ind2=" "><marc:subfield code="a">2nd ed.</marc:subfield></marc:datafield>
<marc:datafield tag="264" ind1=" " ind2="3"><marc:subfield code="a">Jena</marc:subfield></marc:datafield>
<marc:datafield tag="264" ind1=" " ind2="1"><marc:subfield code="a">Tübingen :</marc:subfield>
  <marc:subfield code="b">Cotta,</marc:subfield><marc:subfield code="c">MDCCCX.</marc:subfield></marc:datafield>
<marc:datafield tag="700" ind1="1" ind2=" "><marc:subfield code="a">Owner, A.</marc:subfield>
  <marc:subfield code="4">fmo</marc:subfield></marc:datafield>
</marc:record></marc:collection>"""
MODS = """<mods xmlns="http://www.loc.gov/mods/v3">
<titleInfo type="alternative"><title>Farbenlehre</title></titleInfo>
<titleInfo><nonSort>Die </nonSort><title>Farben</title><subTitle>ein Versuch</subTitle></titleInfo>
<name type="personal"><namePart type="given">J. W.</namePart><namePart type="family">Müller</namePart></name>
<name type="personal"><namePart>Owner, A.</namePart><role><roleTerm>fmo</roleTerm></role></name>
<originInfo eventType="digitization"><dateIssued>2020</dateIssued></originInfo>
<originInfo><place><placeTerm type="code">gw</placeTerm><placeTerm>Tübingen</placeTerm></place>
  <publisher>Cotta</publisher><dateIssued>1810</dateIssued><edition>2nd ed.</edition></originInfo>
<language><languageTerm type="code">ger</languageTerm></language><identifier type="zdb">123-4</identifier>
<relatedItem type="series"><titleInfo><title>Works</title></titleInfo></relatedItem>
<recordInfo><recordIdentifier>77</recordIdentifier></recordInfo></mods>"""
SAID = {
    "title": "Die Farben",
    "subtitle": "ein Versuch",
    "authors": ("Müller, J. W.",),
    "edition_statement": "2nd ed.",
    "place": "Tübingen",
    "publisher": "Cotta",
    "year": "1810",
    "language": "de",
    "record_id": "77",
    "identifiers": {"zdb": "123-4"},
}
MINTED = '[delivery]\nidentifiers = { urn = "urn:nbn:de:0000-{key}-", ark = "ark:/99999/fk4{key}", local = "G{key}" }\n'


def inventory(folder):
    return json.loads((folder / "delivery.json").read_text())


@pytest.mark.parametrize("form", ["marc.xml", "plain.xml", "Record.XML", "77.mrc", "utf-16.xml", "xml.mrc"])
def test_a_record_says_the_same_in_every_form(tmp_path, form):
    (tmp_path / "0001.xml").write_text('<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"/>')
    (tmp_path / "scanner.xml").write_text("<record><lamp>on</lamp></record>")
    (tmp_path / "torn.xml").write_text("<sca")
    (marc := tmp_path / ".source").write_text(MARC, encoding="utf-8")
    data = {
        "plain.xml": MARC.replace("marc:", "").encode(),
        "Record.XML": MODS.encode("utf-8-sig"),
        "77.mrc": pymarc.parse_xml_to_array(str(marc))[0].as_marc(),
        "utf-16.xml": MODS.encode("utf-16"),
    }
    (tmp_path / form).write_bytes(data.get(form, MARC.encode()))
    assert record_in(tmp_path, None).model_dump(exclude_none=True) == SAID


def test_among_several_records_none_is_guessed(tmp_path):
    (tmp_path / "a.xml").write_text(MARC)
    (tmp_path / "b.xml").write_text(BOOK_RECORD)
    assert record_in(tmp_path, "77").title == "Die Farben"
    with pytest.raises(BadInput, match="there are 2 catalogue records"):
        record_in(tmp_path, None)


@pytest.mark.parametrize("name", ["marc.xml", "record.mrc"])
def test_a_damaged_record_is_named(tmp_path, name):
    (tmp_path / name).write_text(MARC[:200] if name == "marc.xml" else "00900nam a22")
    with pytest.raises(BadInput, match=f"{name} is not a record"):
        record_in(tmp_path, None)


def test_the_record_in_a_batch_describes_it_yields_to_batch_toml_and_outlasts_the_folder(store):
    batch = book(store, toml='place = "Tübingen and Stuttgart"')
    (store.batch_path(batch) / "marc.xml").write_text(MARC, encoding="utf-8")
    (folder,) = deliver(store)
    before = (folder / "mets.xml").read_bytes()
    said = find(etree.fromstring(before), "//mods:title|//mods:displayForm|//mods:placeTerm|//mods:dateIssued")
    assert [one.text for one in said] == ["Die Farben", "Müller, J. W.", "Tübingen and Stuttgart", "1810"]
    shutil.rmtree(store.batch_path(batch))
    assert (rebuild(store, batch)[0] / "mets.xml").read_bytes() == before


@pytest.fixture
def catalogue(store):
    class Sru(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append({name: one for name, (one,) in parse_qs(urlsplit(self.path).query).items()})
            records = server.records.get(server.asked[-1]["query"], [])
            listed = "".join(f"<record><recordData>{one}</recordData></record>" for one in records)
            body = f"<numberOfRecords>{len(records)}</numberOfRecords><records>{listed}</records>"
            self.send_response(server.status)
            self.end_headers()
            name = "searchRetrieveResponse"
            self.wfile.write(f'<{name} xmlns="http://www.loc.gov/zing/srw/">{body}</{name}>'.encode())

    with HTTPServer(("127.0.0.1", 0), Sru) as server:
        server.asked, server.records, server.status = [], {}, 200
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/sru?key=1"
        configure(store, f'[delivery.catalogue]\nurl = "{url}"\nbarcode_index = "alma.barcode"')
        yield server
        server.shutdown()


def test_a_record_is_fetched_by_its_id_or_the_barcode_and_kept_for_an_outage(store, catalogue):
    catalogue.records = {'rec.id="77"': [MARC], r'alma.barcode="3\* \" or 1"': [MODS]}
    batch = book(store, "a", "record_id = 77")
    book(store, "b", """barcode = '3* " or 1'""")
    book(store, "c", "")
    assert [inventory(folder)["title"] for folder in deliver(store)] == ["Die Farben", "Die Farben", "c"]
    assert catalogue.asked[0].items() >= {"key": "1", "operation": "searchRetrieve", "recordSchema": "marcxml"}.items()
    catalogue.status = 503
    assert inventory(rebuild(store, batch)[0])["title"] == "Die Farben"
    waiting = book(store, "d", "record_id = 78")
    assert len(deliver(store)) == 3 and state_of(store, waiting) == "working"


@pytest.mark.parametrize("records", [[], [MARC, MODS]], ids=len)
def test_no_record_or_two_hold_the_delivery(store, catalogue, records):
    catalogue.records = {'rec.id="77"': records}
    batch = book(store, toml="record_id = 77")
    assert deliver(store) == []
    assert f'has {len(records)} records for rec.id="77"' in held_for(store, batch)


def test_check_digits_are_those_of_published_identifiers():
    for urn in ("urn:nbn:de:gbv:089-3321752945", "urn:nbn:de:bvb:12-bsb00103137-3", "urn:nbn:de:0183-mbi0003721"):
        assert urn_check_digit(urn[:-1]) == urn[-1]
    assert ark_check_letter("ark:/13030/xf93gt2") == "q"


@on_both_databases
def test_identifiers_survive_corrections_and_a_change_of_pattern(store):
    def identities():
        return [inventory(folder)["identity"] for folder in deliver(store)]

    configure(store, MINTED)
    batch, results = bundle(store)
    first, second = identities()
    assert first["key"] != second["key"] and first["identifiers"].keys() == {"urn", "ark", "local"}
    assert first["identifiers"]["urn"] in find(etree.parse(deliver(store)[0] / "mets.xml"), "//mods:identifier/text()")
    correct(store, batch, results, fronts=[1, 4], dates={1: "1946-12-30", 4: "1947-01-03"})
    assert identities() == [first, second]
    correct(store, batch, results, fronts=[1])
    assert identities() == [first]
    configure(store, MINTED.replace("0000", "1111"))
    correct(store, batch, results, fronts=[1, 2, 4], dates={2: "1947-01-01"})
    assert (now := identities())[::2] == [first, second]
    assert now[1]["identifiers"]["urn"].startswith("urn:nbn:de:1111-")


def test_identifiers_survive_a_restore_from_before_they_were_minted(store):
    configure(store, MINTED)
    batch, results = bundle(store)
    deliver(store)
    correct(store, batch, results, fronts=[1, 4], dates={4: "1947-01-03"})
    before = [inventory(folder)["identity"] for folder in deliver(store)]
    with store.write() as session:
        session.exec(delete(ItemIdentity)), session.exec(delete(Delivery))
        progress.lock(session, batch.id).published = 0
        progress.redo(session, batch.id, "deliver")
    assert [inventory(folder)["identity"] for folder in deliver(store)] == before
    assert state_of(store, batch) == "done"


def test_an_issue_that_was_scanned_anew_is_known_by_its_date_and_twins_are_told_apart(store):
    batch = book(store)
    with store.write() as session:
        keys = keys_of(session, batch.id, [ItemNow(["a", "b"], "1946 1"), *[ItemNow(["c"], "1947 1")] * 2])
        again = keys_of(session, batch.id, [ItemNow(["x"], "1945 1"), ItemNow(["y", "z"], "1946 1")])
    assert len(set(keys)) == 3 and again[0] not in keys and again[1] == keys[0]


def test_no_identifier_is_given_twice_or_made_of_what_is_unknown(store):
    configure(store, '[delivery]\nidentifiers = { purl = "https://example.org/{record_id}" }')
    book(store, "a"), book(store, "stated", f'{BOOK}identifiers.purl = "https://example.org/own"')
    twin, bare = book(store, "b"), book(store, "c", "")
    purls = [inventory(folder)["identity"]["identifiers"]["purl"] for folder in deliver(store)]
    assert purls == ["https://example.org/0042", "https://example.org/own"]
    assert "already identifies another" in held_for(store, twin)
    assert "needs record_id" in held_for(store, bare)


@pytest.mark.parametrize("pattern", ['urn = "urn:nbn:de:0000-"', 'urn = "nbn:{key}"', 'ark = "ark:/1/{serial}"'])
def test_a_pattern_that_cannot_identify_is_refused(store, pattern):
    with pytest.raises(BadSettings, match="identifiers: "):
        configure(store, f"[delivery.identifiers]\n{pattern}")
