"""The replacement list, at the desk and as a table."""

import csv
import io

from sqlalchemy import update

from folioline.demo.shelves.frames import MISPLACED, VOLUMES, frames_of, write_frames
from folioline.demo.shelves.stack import draw_stack
from folioline.store.shelves.tables import Sighting
from tests.support import process, work_off


def test_a_call_number_that_is_only_the_catalogues_likeliest_is_marked_as_such(store, client, folioline, tmp_path):
    process(store, "shelves", "aisle", write_frames(tmp_path / "frames", frames_of(draw_stack(VOLUMES[:5])[0])))
    for sure in (True, False):
        with store.write() as session:
            session.exec(update(Sighting).values(source="catalogue", sure=sure))
        [row] = csv.DictReader(io.StringIO(folioline("export", "replacements").stdout))
        assert row["sure"] == str(sure)
        assert ("(check it)" in client.get("/shelves/list?location=aisle").text) != sure


def test_the_desk_takes_a_catalogue_and_gives_every_list(store, client, tmp_path):
    for name, volumes in (("monday", VOLUMES[:5]), ("aisle", [*VOLUMES[:2], VOLUMES[6], *VOLUMES[3:5]])):
        process(store, "shelves", name, write_frames(tmp_path / name, frames_of(draw_stack(volumes)[0])))
    rows = [f"{' '.join(volume.lines)},Available" for volume in VOLUMES]
    assert "--column" in client.put("/api/shelves/catalogue", content="\n".join(["Hylla,Status", *rows])).text
    sent = client.put("/api/shelves/catalogue?column=Hylla", content="\n".join(["Hylla,Status", *rows]))
    assert sent.json()["report"][0] == "Read 14, took 14 and left out 0."
    work_off(store)
    found = client.get("/api/shelves/findings?location=aisle").json()
    assert [book["call_number"] for book in found["misplaced"]] == [MISPLACED]
    assert [(copy["call_number"], copy["finding"]) for copy in found["not_seen"]] == [("QA 76.6 .B45 2000", "missing")]
    assert [book["call_number"] for book in found["gone"]] == ["QA 76.6 .B45 2000"]
    spines = client.get("/api/shelves/spines?location=aisle").json()["items"]
    assert [spine["change"] for spine in spines] == ["", "", "new here", "", ""]
    assert MISPLACED in client.get("/shelves/findings?location=aisle").text
    assert MISPLACED in client.get("/api/shelves/lists/misplaced.csv?location=aisle").text
    for name in ("new-labels", "replacements"):
        assert client.get(f"/api/shelves/{name}.pdf?location=aisle").content.startswith(b"%PDF")
    for address in ("/shelves/list", "/shelves/findings", "/api/shelves/new-labels.pdf"):
        refused = client.get(f"{address}?location=Aisl")
        assert (refused.status_code, "Did you mean aisle?" in refused.text) == (404, True)
