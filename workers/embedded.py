"""kombu's SQLite transport, made cheap to poll and kept from growing."""

from contextlib import suppress
from queue import Empty
from typing import Any

from filelock import FileLock
from kombu.asynchronous import Hub
from kombu.transport import sqlalchemy as transport
from sqlalchemy import Engine, event, make_url
from sqlalchemy.exc import IntegrityError

from ..store.database import BUSY_SECONDS

POLL_SECONDS = 0.2  # an idle worker then takes 0.2% of a core
WAITING_QUEUES = "SELECT DISTINCT name FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id WHERE visible"


class Channel(transport.Channel):  # type: ignore[misc]
    _peek: Any = None  # a connection of the driver's own: SQLAlchemy would cost ten times the query

    def basic_ack(self, *arguments: Any, **options: Any) -> None:
        super().basic_ack(*arguments, **options)
        if not self.closed:
            self.connection.poll_soon()  # or the process that has come free would be idle until the next look

    def _engine_from_config(self) -> Engine:
        engine: Engine = super()._engine_from_config()
        pragmas = f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
        event.listen(engine, "connect", lambda connection, _: connection.executescript(pragmas))
        return engine

    def _open(self) -> Any:
        """kombu makes its tables under a lock that only binds threads."""
        with FileLock(f"{make_url(self.connection.client.hostname).database}.lock"):
            return super()._open()

    def _get_or_create(self, queue: str) -> Any:
        try:
            return super()._get_or_create(queue)
        except IntegrityError:  # another process has just made it
            self.session.rollback()
            return super()._get_or_create(queue)

    def _get_many(self, queues: list[str], timeout: float | None = None) -> None:
        """One read tells which queues hold anything. kombu would take the write lock once for each."""
        self._peek = self._peek or self.session.bind.raw_connection()
        waiting = {name for (name,) in self._peek.execute(WAITING_QUEUES).fetchall()}
        for queue in waiting.intersection(queues):
            self.connection._deliver(self._get(queue), queue)
            return
        raise Empty

    def _put(self, queue: str, payload: object, **options: object) -> None:
        self.session.query(self.message_cls).filter_by(visible=False).delete()  # kombu keeps what it has delivered
        super()._put(queue, payload, **options)

    def close(self) -> None:
        super().close()
        for opened in filter(None, (self._peek, self._session)):
            opened.close()


class Transport(transport.Transport):  # type: ignore[misc]
    """Polled from Celery's event loop.

    Without that loop Celery uses a pool whose processes share locks. One that is killed while it holds a lock, as an
    idle one does, stops all the others for good.
    """

    Channel = Channel
    implements = transport.Transport.implements.extend(asynchronous=True)
    _hub: Hub | None = None

    def register_with_event_loop(self, connection: object, hub: Hub) -> None:
        self._hub = hub
        hub.call_repeatedly(POLL_SECONDS, self._poll)

    def poll_soon(self) -> None:
        if self._hub:
            self._hub.call_later(0, self._poll)

    def _poll(self) -> None:
        with suppress(Empty):
            while True:
                self.cycle.get(self._deliver)
