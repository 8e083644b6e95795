"""The browser tests run on SQLite. This takes the same samples through the desk on the other database."""

import pytest

from folioline.workers.reprocessing import reprocess_batches
from tests.support import take_in, work_off
from tests.web import desk
from tests.web.clients import bearer


@pytest.fixture
def home(home):
    (home / "folioline.toml").write_text(desk.SETTINGS)
    return home


@pytest.mark.parametrize("store", ["postgresql"], indirect=True)
def test_every_page_answers_and_decisions_outlive_reprocessing(store, client):
    def items(address, **query):
        return client.get(address, params=query).json()["items"]

    desk.drop_samples(store)
    take_in(store)
    work_off(store)
    client.headers.update(bearer(store, "reviewer"))
    assert [address for address in desk.every_page(client) if not client.get(address).is_success] == []

    first, *_, last = items("/api/stamps/impressions")
    [bundle], [flag, *_] = items("/api/bundles"), items("/api/shelves/flags")
    decisions = [
        ("POST", f"/api/bundles/{bundle['id']}/accept", {"fronts": [1, 3]}),
        ("PUT", f"/api/shelves/labels/{flag['label_id']}/reading", {"text": "Z 1"}),
        ("POST", f"/api/stamps/impressions/{last['id']}/name", {"label": "New", "also": {first["id"]: 0}}),
    ]
    for method, address, body in decisions:
        assert client.request(method, address, json={"seen": 0, **body}).is_success
        assert client.request(method, address, json={"seen": 0, **body}).status_code == 409
    reprocess_batches(store, [], ["classify", "labels", "stamps"], only_outdated=False)
    work_off(store)

    assert [issue["front"] for issue in client.get(f"/api/bundles/{bundle['id']}").json()["issues"]] == [1, 3]
    assert "Z 1" in [label["text"] for label in client.get(f"/api/pages/{flag['page_id']}/labels").json()]
    assert [one["label"] for one in items("/api/stamps/impressions", state="confirmed")] == ["New", "New"]
    assert {decision["who"] for decision in items("/api/decisions")} == {"reviewer"}
