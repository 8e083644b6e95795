import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sqlmodel import select, update
from standardwebhooks import Webhook, WebhookVerificationError

from folioline.core.errors import BadSettings
from folioline.daemon import webhooks
from folioline.daemon.webhooks import send_due, webhook_services
from folioline.store.database import Clock
from folioline.store.delivery import messages
from folioline.store.delivery.events import announce
from folioline.store.delivery.tables import Message
from folioline.store.tables import Batch
from tests.delivery.batches import Results, analyse, arrive, configure, correct, deliver
from tests.support import eventually, on_both_databases

SECRET = "whsec_" + "A" * 32
BATCH = Batch(id=7, line="shelves", kind="shelves", name="Floor 2")
OTHER = Batch(id=8, line="shelves", kind="shelves", name="Floor 3")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((self.path, self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        if self.path == "/hangs":
            self.server.released.wait(60)
        self.send_response(self.server.status)
        self.send_header("location", "/elsewhere")
        self.send_header("retry-after", "120")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(store):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    server.posts, server.status, server.released = [], 204, threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.02]).start()
    subscribe(store, server, ingest="")
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def subscribe(store, server, **endpoints):
    section = '[delivery.webhooks.{0}]\nurl = "http://127.0.0.1:{1}/{0}"\nsecret = "{2}"\n{3}\n'
    configure(
        store, "".join(section.format(name, server.server_port, SECRET, more) for name, more in endpoints.items())
    )


def flag(store, batch=BATCH):
    with store.write() as session:
        announce(session, "label_flagged", batch, text="QA76.9 Ø")


def waiting(store):
    """The seconds until each message is due."""
    with store.read() as session:
        return list(session.exec(select(Message.due - Clock()).order_by(Message.id)))


def let_time_pass(store):
    with store.write() as session:
        session.exec(update(Message).values(due=Message.due - 1e6))


@on_both_databases
def test_what_happens_to_a_batch_arrives_signed_and_once(store, receiver):
    doubtful = Results(dates={1: "1946-09-02"}, reasons=("Page 2 is in doubt.",))
    correct(store, arrive(store, "papers/gazette", 2, doubtful), doubtful)
    deliver(store)
    (store.settings.inbox("papers") / "torn.tif").write_bytes(b"II*\0")
    analyse(store, doubtful)
    send_due(store)
    send_due(store)
    review, delivery, failure = (Webhook(SECRET).verify(body, headers) for _, body, headers in receiver.posts)
    assert (review["type"], review["data"]["reason"]) == ("needs_review", "Page 2 is in doubt.")
    assert (delivery["type"], delivery["data"]["path"]) == ("delivered", "papers/gazette_1946-09-02_1-0001")
    assert (failure["type"], failure["data"]["file"]) == ("failed", "torn.tif")
    with pytest.raises(WebhookVerificationError):
        Webhook("whsec_" + "B" * 32).verify(*receiver.posts[0][1:])


def test_work_that_is_rolled_back_sends_nothing(store, receiver):
    with pytest.raises(ZeroDivisionError), store.write() as session:
        announce(session, "failed", BATCH)
        session.flush()
        raise ZeroDivisionError
    send_due(store)
    assert receiver.posts == []


def test_each_endpoint_gets_the_types_that_it_asked_for_and_with_none_nothing_piles_up(store, receiver):
    subscribe(store, receiver, ingest='events = ["delivered"]', stacks='events = ["label_flagged"]', log="")
    flag(store)
    send_due(store)
    assert sorted(path for path, *_ in receiver.posts) == ["/log", "/stacks"]
    subscribe(store, receiver)
    flag(store)
    send_due(store)
    assert waiting(store) == []


@on_both_databases
def test_a_refused_message_is_retried_ever_later_under_one_id_then_kept_for_a_person(store, receiver, folioline):
    receiver.status, pauses = 503, []
    flag(store)
    for _ in range(len(messages.PAUSES) + 2):
        send_due(store)
        pauses += waiting(store)
        let_time_pass(store)
    assert pauses[:-2] == pytest.approx([120, *messages.PAUSES[1:]], abs=30) and pauses[-2:] == [None, None]
    assert len(receiver.posts) == 10 and len({headers["webhook-id"] for *_, headers in receiver.posts}) == 1
    assert "It answered 503." in folioline("webhooks", "status").stdout
    receiver.status = 200
    folioline("webhooks", "retry", "ingest")
    assert len(receiver.posts) == 11 and waiting(store) == []


@pytest.mark.parametrize(("status", "retried"), [(307, True), (410, False)])
def test_a_redirect_is_not_followed_and_gone_is_not_retried(store, receiver, status, retried):
    receiver.status = status
    flag(store)
    send_due(store)
    assert [path for path, *_ in receiver.posts] == ["/ingest"] and (waiting(store) != [None]) == retried


@pytest.mark.parametrize(("status", "tried"), [(400, 2), (429, 1), (503, 1)])
def test_a_bad_message_holds_up_no_other_batch_but_an_overloaded_endpoint_is_spared(store, receiver, status, tried):
    receiver.status = status
    flag(store)
    flag(store, OTHER)
    send_due(store)
    assert len(receiver.posts) == tried


def tell(store, event, batch=BATCH, path="papers/gazette"):
    with store.write() as session:
        announce(session, event, batch, path=path)


def received(receiver):
    return [(post["type"], post["data"]["path"]) for post in (json.loads(body) for _, body, _ in receiver.posts)]


@on_both_databases
@pytest.mark.parametrize("status", [404, 503])
def test_after_an_outage_a_batchs_events_arrive_in_order(store, receiver, status):
    receiver.status = status
    tell(store, "delivered")
    send_due(store)
    receiver.status = 204
    receiver.posts.clear()
    tell(store, "withdrawn")
    tell(store, "delivered", OTHER, "papers/courier")
    send_due(store)
    assert received(receiver) == [("delivered", "papers/courier")]
    let_time_pass(store)
    send_due(store)
    assert received(receiver)[1:] == [("delivered", "papers/gazette"), ("withdrawn", "papers/gazette")]


@on_both_databases
def test_a_message_that_was_given_up_is_not_retried_after_a_later_one_about_its_folder(store, receiver):
    receiver.status = 410
    tell(store, "delivered")
    tell(store, "delivered", path="papers/supplement")
    send_due(store)
    receiver.status = 204
    receiver.posts.clear()
    tell(store, "withdrawn")
    send_due(store)
    with store.write() as session:
        messages.retry(session, "ingest")
    send_due(store)
    assert received(receiver) == [("withdrawn", "papers/gazette"), ("delivered", "papers/supplement")]


def test_an_endpoint_that_does_not_answer_is_tried_again(store, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.1)
    subscribe(store, receiver, hangs="")
    flag(store)
    send_due(store)
    with store.read() as session:
        (left,) = messages.backlog(session)
    assert left.waiting == 1 and left.error.startswith("No answer")


def test_an_endpoint_that_hangs_delays_no_other(store, receiver):
    subscribe(store, receiver, hangs="", ingest="")
    flag(store)
    flag(store)
    services = webhook_services(store)
    for service in services:
        service.start()
    eventually(lambda: sorted(path for path, *_ in receiver.posts) == ["/hangs", "/ingest", "/ingest"], 30)
    receiver.released.set()
    for service in services:
        service.stop()
        service.join()


@on_both_databases
def test_of_two_senders_one_gets_a_message_and_it_is_sent_again_if_that_one_dies(store, receiver):
    flag(store)
    with store.write() as session:
        messages.address(session, {"ingest": ["label_flagged"]})
    with store.read() as session:
        message = messages.next_due(session, "ingest")
    with store.write() as session:
        assert [messages.claim(session, message) for _ in range(2)] == [True, False]
    send_due(store)
    assert receiver.posts == []
    let_time_pass(store)
    send_due(store)
    assert len(receiver.posts) == 1


def test_a_weak_secret_is_refused_without_being_shown(store, folioline):
    section = '[delivery.webhooks.a]\nurl = "https://ingest.example/"\nsecret = "{}"'
    configure(store, section.format(folioline("webhooks", "secret").stdout.strip()))
    with pytest.raises(BadSettings, match="folioline webhooks secret") as refusal:
        configure(store, section.format("hunter2"))
    assert "hunter2" not in str(refusal.value)
