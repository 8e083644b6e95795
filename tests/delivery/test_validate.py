from folioline.exports.validation import problems_of
from tests.delivery.batches import ALL_FORMATS, configure, deliver
from tests.delivery.library import LIBRARY, book, bundle


def test_every_problem_of_every_delivery_is_reported_at_once(store, folioline):
    configure(store, LIBRARY, receiver="dfg", formats=ALL_FORMATS)
    bundle(store), book(store)
    calendar, sound, broken, headless = deliver(store)
    (broken / "data/large/0001.jpg").unlink()
    (broken / "data/alto/0002.xml").write_text("<alto")
    (broken / "data/notes.txt").touch()
    (sound / "data/Thumbs.db").touch()
    (mets := broken / "data/mets.xml").write_text(
        mets.read_text().replace("ownerContact", "x").replace('ID="AMD"', 'ID="B"', 1)
    )
    (calendar / "1946.xml").unlink()
    (headless / "data/delivery.json").unlink()

    outbox = store.settings.home / "outbox"
    assert folioline("validate", sound).stdout == f"{sound}: valid\n"
    found = {row["folder"]: row["problems"] for row in folioline.json("validate", outbox, check=False)}
    assert found[str(sound)] == []
    assert found[str(headless)] == ["delivery.json is missing or damaged, so the delivery is not whole."]
    assert set(found[str(broken)]) >= {
        "large/0001.jpg is missing.",
        "manifest.json links to large/0001.jpg, which is not in the delivery.",
        "alto/0002.xml has changed: its checksum is not the one in mets.xml.",
        "alto/0002.xml is not well-formed XML.",
        "data/alto/0002.xml is not as manifest-sha256.txt lists it.",
        "notes.txt is not listed in delivery.json.",
        "mets.xml refers to AMD, which it does not have.",
        "mets.xml links to all.titles/zdb-12345678/1946.xml, which is not in the outbox.",
        "The receiver dfg needs dv:ownerContact in mets.xml.",
    }
    assert folioline("validate", broken, check=False).returncode == 1


def test_a_plain_delivery_is_valid_but_not_what_any_receiver_needs(store, tmp_path):
    bundle(store, toml="")
    folder = deliver(store)[0].rename(tmp_path / "moved and renamed")
    assert problems_of(folder) == []
    lacking = {
        receiver: problems_of(folder, receiver) for receiver in ("dfg", "goobi-viewer", "goobi-workflow", "kitodo")
    }
    assert all(lacking.values())
    assert "The receiver dfg needs only file groups that the viewer knows in mets.xml." in lacking["dfg"]
    assert "The receiver dfg needs the newspaper's ZDB identifier in mets.xml." in lacking["dfg"]
