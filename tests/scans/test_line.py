"""Scans in a line: holds and their release, and what is delivered."""

import json

import numpy as np
import pytest
from lxml import etree
from PIL import Image, ImageOps
from sqlmodel import select

from folioline.core.settings import load_settings
from folioline.demo import scans as drawn
from folioline.demo.scans import SLIPS, draw_volume, opening, turned, write_scans
from folioline.exports.contents import FileGroup
from folioline.store import reports
from folioline.store.delivery.tables import Message
from folioline.store.status import status
from tests.support import batch_named, on_both_databases, take_in, work_off
from tests.web.clients import client_of

FINGER = SLIPS["fingertip"][1]


@pytest.fixture(scope="module")
def pages():
    return draw_volume(8)


class Volume:
    def __init__(self, store, scans, settings="", skip=("read", "stamps"), steps=None):
        lines = f'[lines.books]\nkind = "books"\nlanguage = "en"\nskip = {list(skip)}\n{settings}'
        (store.settings.home / "folioline.toml").write_text(lines)
        store.settings = load_settings(store.settings.home)
        self.store, self.client = store, client_of(store)
        self.folder = write_scans(store.settings.inbox("books") / "mills", scans)
        take_in(store)
        work_off(store, *filter(None, [steps]))

    @property
    def batch(self):
        return batch_named(self.store, "mills")

    @property
    def view(self):
        return self.client.get(f"/api/scans/{self.batch.id}").json()

    def post(self, address, body=None, expect=(200, 204)):
        answer = self.client.post(f"/api/{address}", json=body)
        assert answer.status_code in expect, answer.text
        work_off(self.store)

    def change(self, place, **changes):
        scan = self.view["scans"][place - 1]
        self.post(f"scans/pages/{scan['page']['id']}", {"seen": scan["version"], **changes})

    def ask(self, query):
        with self.store.read() as session:
            return query(session)

    @property
    def delivery(self):
        found = list(self.store.settings.path(self.store.settings.outbox).glob("books/mills_*/delivery.json"))
        return found[0].parent if found else None

    @property
    def delivered(self):
        return json.loads((self.delivery / "delivery.json").read_bytes())["pages"]

    def picture(self, number):
        return Image.open(next(self.delivery.glob(f"{FileGroup.DEFAULT}/{number:04}.*")))


def likeness(one, other):
    small = (np.asarray(image.convert("L").resize((100, 150), Image.Resampling.BOX)).ravel() for image in (one, other))
    return np.corrcoef(*small)[0, 1]


@on_both_databases
def test_a_fault_holds_the_volume_until_the_page_is_scanned_again(store, pages):
    volume = Volume(store, [*pages[:2], FINGER(pages[2]), pages[3]])
    reason = "Scan 3 (0003.jpg, page 3) is partly covered, by a hand, a slip or a folded corner."
    assert (volume.batch.state, volume.delivery) == ("held", None)
    assert [item.reason for item in volume.ask(status).pending] == [reason]
    assert volume.ask(reports.gauges)["scans_awaiting_review"] == 1
    told = volume.ask(lambda session: session.exec(select(Message).where(Message.type == "needs_review")).all())
    assert [message.data["reason"] for message in told] == [reason]

    drawn.taken_again(pages[2]).save(volume.folder / "0003.jpg")
    take_in(store)
    work_off(store)
    assert (volume.batch.state, volume.ask(reports.gauges)["scans_awaiting_review"]) == ("done", 0)
    assert [(page["printed_number"], page["faults"]) for page in volume.delivered] == [(n, []) for n in "1234"]


def test_a_fault_shows_as_its_scan_arrives(store, pages):
    scans = [pages[0], FINGER(pages[1]), pages[2], drawn.taken_again(pages[2]), *pages[5:7]]
    volume = Volume(store, scans[:1], steps=("intake", "preview"))
    for place, scan in enumerate(scans[1:], 2):
        scan.save(volume.folder / f"{place:04}.jpg")
        take_in(store)
        work_off(store, ("intake", "preview"))
    faults = [[finding["fault"] for finding in scan["holding"]] for scan in volume.view["scans"]]
    assert faults == [[], ["covered"], [], ["repeat"], ["gap_before"], []]
    assert "pages 4 to 5 are missing" in volume.client.get(f"/scans/{volume.batch.id}/rescans").text


def test_an_accepted_gap_is_delivered_with_who_said_so_and_can_be_undone(store, pages):
    volume = Volume(store, [*pages[:3], *pages[5:]])
    volume.post(f"scans/{volume.batch.id}/accept", {"faults": "stale"}, expect=(409,))
    volume.change(4, accept=True, note="The leaf was torn out.")
    [flaw] = volume.delivered[3]["faults"]
    assert (flaw["kind"], flaw["note"]) == ("gap_before", "The leaf was torn out.")
    assert flaw["accepted_by"]
    volume.post("decisions/undo")
    assert (volume.batch.state, volume.delivery) == ("held", None)


def test_a_person_moves_leaves_out_turns_and_renumbers(store, pages):
    volume = Volume(store, [*pages[:2], pages[3], pages[2], pages[4], pages[4], pages[5]])
    ids = [scan["page"]["id"] for scan in volume.view["scans"]]
    volume.post(f"scans/pages/{ids[2]}/move", {"seen": 0, "behind": ids[3]})
    assert volume.batch.review == "Scan 6 (0006.jpg, page 5) repeats the scan before it."
    volume.change(1, rotation=90)
    volume.change(7, number="vi")
    volume.change(6, left_out=True)
    assert [page["source"]["file"][3] for page in volume.delivered] == list("124357")
    assert [page["printed_number"] for page in volume.delivered] == [*"12345", "vi"]
    assert likeness(volume.picture(1), turned(pages[0], -90)) > 0.95


def test_corrected_pages_are_delivered_with_text_that_fits_and_untouched_masters(store, pages):
    film = ImageOps.invert(ImageOps.mirror(pages[4]).convert("L"))
    scans = [drawn.colour_chart(), turned(pages[0], 270), turned(opening(*pages[1:3]), 180), pages[3], film]
    volume = Volume(store, [*scans, turned(pages[5], 3)], skip=("stamps",))
    assert [page["printed_number"] for page in volume.delivered] == list("123456")
    assert all(likeness(volume.picture(number), pages[number - 1]) > 0.8 for number in range(1, 6))
    for number in range(1, 7):
        alto = etree.parse(volume.delivery / f"{FileGroup.FULLTEXT}/{number:04}.xml")
        picture = Image.open(volume.delivery / alto.findtext(".//{*}fileName")).convert("L")
        [word] = alto.findall(".//{*}String[@CONTENT='MILLS']")
        x, y, width, height = (round(float(word.get(name))) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        assert picture.size == tuple(int(alto.find(".//{*}Page").get(name)) for name in ("WIDTH", "HEIGHT"))
        assert y < picture.height / 6
        assert np.asarray(picture.crop((x, y, x + width, y + height))).std() > 40
    kept = {file.read_bytes() for file in volume.delivery.rglob("*.jpg")}
    assert all(master.read_bytes() in kept for master in volume.folder.glob("*.jpg"))
    assert b'ORDERLABEL="6"' in (volume.delivery / "mets.xml").read_bytes()


def test_a_line_chooses_what_is_put_right_and_what_resolution_it_needs(store, pages):
    scans = [drawn.on_bed(pages[0]), turned(pages[1], 180), opening(*pages[2:4])]
    volume = Volume(store, scans, '[lines.books.scans]\ncorrections = ["crop"]\nleast_dpi = 300')
    sizes = [(page["width"], page["height"]) for page in volume.delivered]
    assert sizes[1:] == [scans[1].size, scans[2].size]
    assert all(0 < kept - paper < 0.05 * paper for kept, paper in zip(sizes[0], pages[0].size, strict=True))
    assert likeness(volume.picture(2), scans[1]) > 0.95
    pages[4].save(volume.folder / "0004.jpg", dpi=(150, 150))
    take_in(store)
    work_off(store)
    assert "has 150 dpi, and this line asks for 300" in volume.batch.review


def test_a_line_without_the_check_holds_nothing(store, pages):
    volume = Volume(store, [pages[0], pages[0], turned(pages[1], 90)], skip=("check", "read", "stamps"))
    assert [(page["width"], page["printed_number"]) for page in volume.delivered] == [(820, None)] * 2 + [(1200, None)]
