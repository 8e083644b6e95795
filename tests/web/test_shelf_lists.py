"""The replacement list, at the desk and as a table."""

import csv
import io

from sqlalchemy import update

from folioline.demo.shelves.frames import VOLUMES, frames_of, write_frames
from folioline.demo.shelves.stack import draw_stack
from folioline.store.shelves.tables import Sighting
from tests.support import process


def test_a_call_number_that_is_only_the_catalogues_likeliest_is_marked_as_such(store, client, folioline, tmp_path):
    process(store, "shelves", "aisle", write_frames(tmp_path / "frames", frames_of(draw_stack(VOLUMES[:5])[0])))
    for sure in (True, False):
        with store.write() as session:
            session.exec(update(Sighting).values(source="catalogue", sure=sure))
        [row] = csv.DictReader(io.StringIO(folioline("export", "replacements").stdout))
        assert row["sure"] == str(sure)
        assert ("(check it)" in client.get("/shelves/list?location=aisle").text) != sure
