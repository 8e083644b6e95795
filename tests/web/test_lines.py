import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from folioline.store.desk import activity
from folioline.store.lines import report_worker
from folioline.store.shelves.tables import Book, Flag
from folioline.store.status import Backlog
from folioline.store.tables import Batch
from tests.support import on_both_databases, take_in, work_off
from tests.web.clients import jpeg

FIRST_STEPS = ["intake", "arrange", "preview"]


def send(client, count, batch=None):
    for number in range(count):
        folder = f"batches/{batch}/" if batch else ""
        client.put(f"/api/lines/scenes/{folder}captures/{number}.jpg", content=jpeg(number * 20)).raise_for_status()


def scenes(client):
    return next(line for line in client.get("/api/overview").json()["lines"] if line["name"] == "scenes")


def every(client, address):
    items, cursor = [], {}
    while True:
        answer = client.get(address, params={"limit": 2, **cursor}).json()
        assert 0 < len(answer["items"]) <= 2
        items += answer["items"]
        if answer["next"] is None:
            return items
        cursor = {"after": answer["next"]}


@on_both_databases
def test_the_overview_gives_intake_throughput_and_backlog(store, client):
    send(client, 4)
    take_in(store)
    assert scenes(client)["backlog"] == {"intake": 4}
    work_off(store, FIRST_STEPS)
    line = scenes(client)
    assert (line["files"], sum(line["files_by_minute"]), line["backlog"]) == (4, 4, {"read": 4})
    assert sum(line["pages_by_minute"]) == 2  # one of each page's two steps


def test_time_to_finish_is_known_once_a_step_has_been_timed_and_has_a_worker(store, client):
    send(client, 3)
    take_in(store)
    work_off(store, ["intake"])
    with store.write() as session:
        report_worker(session, "test", ["preview"], 2)
    assert scenes(client)["seconds_to_finish"] is None
    backlog = [Backlog("scenes", "read", "queued", 30, 0), Backlog("scenes", "intake", "queued", 10, 0)]
    workers, means = [SimpleNamespace(steps=["intake", "read"], processes=2)], {"intake": 1, "read": 4}
    assert activity.seconds_to_finish(backlog, ["intake", "read"], means, workers) == (40 * 4 + 10) / 2


@on_both_databases
@pytest.mark.parametrize(("minutes_later", "files"), [(59, 7), (60, 2)])
def test_throughput_forgets_what_is_older_than_an_hour(store, monkeypatch, minutes_later, files):
    with store.write() as session:
        for minute, count in ((1000, 5), (1000 + minutes_later, 2)):
            monkeypatch.setattr(activity, "time", SimpleNamespace(time=lambda minute=minute: minute * 60))
            activity.note_files(session, Batch(line="scenes"), count)
        assert sum(activity.last_hour(session, "scenes")[0]) == files


@on_both_databases
def test_paging_gives_every_item_once(store, client):
    send(client, 4, "cards")
    send(client, 4)
    take_in(store)
    work_off(store, FIRST_STEPS)
    batches = every(client, "/api/batches")
    assert [batch["id"] for batch in batches] == [5, 4, 3, 2, 1]
    [cards] = client.get("/api/batches", params={"name": "cards"}).json()["items"]
    assert [page["number"] for page in every(client, f"/api/batches/{cards['id']}/pages")] == [1, 2, 3, 4]


def test_a_picture_outlives_its_master_and_an_evicted_one_is_made_again(store, client):
    send(client, 1)
    take_in(store)
    work_off(store, FIRST_STEPS)
    address = client.get("/api/pages/1").json()["page"]["preview"]
    first = client.get(address)
    assert (first.headers["Content-Type"], first.headers["Cache-Control"][:7]) == ("image/jpeg", "private")
    shutil.rmtree(store.derived.root)
    assert client.get(address).content == first.content
    (store.settings.inbox("scenes") / "0.jpg").unlink()
    take_in(store)
    assert client.get(address).content == first.content
    shutil.rmtree(store.derived.root)
    assert "master has left the inbox" in client.get(address).json()["error"]


@pytest.mark.parametrize("change", [Path.unlink, lambda master: master.write_bytes(jpeg(255) + b" ")])
def test_an_evicted_picture_is_not_made_from_a_master_that_changed_since_the_last_sweep(store, client, change):
    send(client, 1)
    take_in(store)
    work_off(store, FIRST_STEPS)
    shutil.rmtree(store.derived.root)
    change(store.settings.inbox("scenes") / "0.jpg")
    assert client.get("/api/pages/1/preview.jpg").status_code == 404


def test_every_location_is_listed_whatever_its_name_begins_with(store, client):
    names = ["(old wing)", "2nd floor", "10th floor", "Aisle 4"]
    with store.write() as session:
        session.add(book := Book(line="shelves"))
        session.flush()
        session.add_all(Flag(book_id=book.id, reasons=["torn"], batch_id=1, location=name, walk=b"") for name in names)
    listed = [location["name"] for location in every(client, "/api/shelves/locations")]
    assert listed == ["2nd floor", "10th floor", "(old wing)", "Aisle 4"]


def test_a_persons_word_completes_a_batch_and_is_recorded(store, client):
    send(client, 1, "cards")
    take_in(store)
    with store.write() as session:
        session.get_one(Batch, 1).complete = False
    client.post("/api/batches/1/complete").raise_for_status()
    assert client.get("/api/batches/1").json()["complete"]
    [decision] = client.get("/api/decisions", params={"batch_id": 1}).json()["items"]
    assert (decision["kind"], decision["who"]) == ("complete", client.get("/api/session").json()["name"])
