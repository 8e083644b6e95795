import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from folioline.core.batches import batch_facts
from folioline.core.settings import load_settings
from folioline.store.store import Store
from tests.support import on_both_databases, take_in, work_off
from tests.web.clients import client_of, jpeg

PASS = "/api/lines/shelves/batches/aisle 4"


def in_inbox(store, line="shelves"):
    inbox = store.settings.inbox(line)
    return sorted(str(path.relative_to(inbox)) for path in inbox.rglob("*") if path.is_file())


def test_a_pass_arrives_with_its_facts_and_its_marker_however_often_it_is_sent(store, client):
    location = 'Floor\u00a02, "Stack" \\ 書庫\u3000二階'
    for status in (201, 200):
        assert client.put(f"{PASS}/facts", json={"location": location}).status_code == 204
        assert client.put(f"{PASS}/captures/0001.jpg", content=jpeg()).status_code == status
        assert client.put(f"{PASS}/complete").status_code == 204
    assert in_inbox(store) == ["aisle 4/0001.jpg", "aisle 4/COMPLETE", "aisle 4/batch.toml"]
    assert batch_facts(store.settings.inbox("shelves") / "aisle 4").location == location


def test_a_name_may_have_any_kind_of_space_but_facts_no_line_break(store, client):
    assert client.put(f"{PASS}/captures/9.41\u202fam [1].jpg", content=jpeg()).status_code == 201
    assert client.put(f"{PASS}/captures/9.41\u202fam [1].png", content=jpeg()).status_code == 409
    assert client.put(f"{PASS}/facts", json={"location": "Floor\n2"}).status_code == 422
    assert in_inbox(store) == ["aisle 4/9.41\u202fam [1].jpg"]


@on_both_databases
def test_a_capture_sent_several_times_at_once_arrives_once(store, client):
    def send(_):
        return client.put("/api/lines/scenes/captures/sign.jpg", content=jpeg()).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(send, range(4))) == [200, 200, 200, 201]
    assert in_inbox(store, "scenes") == ["sign.jpg"]


def test_a_capture_is_not_taken_again_after_its_master_was_moved_away(store, client):
    client.put(f"{PASS}/captures/0001.jpg", content=jpeg())
    take_in(store)
    work_off(store, ["intake"])
    shutil.rmtree(store.settings.inbox("shelves") / "aisle 4")
    assert client.put(f"{PASS}/captures/0001.jpg", content=jpeg()).json()["new"] is False
    assert client.put(f"{PASS}/complete").status_code == 204
    assert in_inbox(store) == []


@pytest.mark.parametrize("name", ["0001.jpg", "0001.png"])
def test_another_picture_never_takes_the_place_of_one_that_is_there(store, client, name):
    client.put(f"{PASS}/captures/0001.jpg", content=jpeg())
    assert client.put(f"{PASS}/captures/{name}", content=jpeg(90)).status_code == 409
    assert in_inbox(store) == ["aisle 4/0001.jpg"]
    assert (store.settings.inbox("shelves") / "aisle 4/0001.jpg").read_bytes() == jpeg()


@pytest.mark.parametrize(
    ("path", "content", "status"),
    [
        ("shelves/captures/cut.jpg", jpeg()[:-200], 422),
        ("shelves/captures/empty.jpg", b"", 422),
        ("shelves/captures/batch.toml", jpeg(), 422),
        ("shelves/captures/.hidden.jpg", jpeg(), 422),
        ("shelves/captures/two%0Alines.jpg", jpeg(), 422),
        (f"shelves/captures/{'long' * 70}.jpg", jpeg(), 422),
        ("shelves/batches/%2E%2E/captures/up.jpg", jpeg(), 422),
        ("shelves/captures/..%2Fup.jpg", jpeg(), 404),
        ("nowhere/captures/sign.jpg", jpeg(), 404),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_upload_is_refused_and_leaves_nothing_behind(store, client, path, content, status):
    answer = client.put(f"/api/lines/{path}", content=content)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert sorted(path.name for path in (store.settings.home / "inbox").rglob("*")) == sorted(store.settings.lines)


def test_an_upload_does_not_follow_a_link_out_of_the_inbox(store, client, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (store.settings.inbox("shelves") / "aisle 4").symlink_to(outside)
    assert client.put(f"{PASS}/captures/0001.jpg", content=jpeg()).status_code == 409
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("body", [bytes, lambda data: iter([data])], ids=["with a length", "in chunks"])
def test_the_size_limit_is_kept_and_stated(client, monkeypatch, body):
    monkeypatch.setenv("FOLIOLINE_WEB__MAX_UPLOAD_BYTES", "200000")
    limited = client_of(Store(load_settings()))
    assert limited.put(f"{PASS}/captures/0001.jpg", content=body(jpeg().ljust(200_000))).status_code == 201
    for method, address in (("PUT", f"{PASS}/captures/0002.jpg"), ("POST", "/api/stamps/lookup")):
        answer = limited.request(method, address, content=body(jpeg().ljust(200_001)))
        assert answer.status_code == 413
        assert "200,000 bytes" in answer.json()["error"]


def test_an_inbox_that_is_not_mounted_is_not_created(store, client):
    store.settings.inbox("shelves").rmdir()
    assert client.put(f"{PASS}/captures/0001.jpg", content=jpeg()).status_code == 503
    assert not store.settings.inbox("shelves").exists()
