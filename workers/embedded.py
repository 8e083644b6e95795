"""kombu's SQLite transport, made cheap to poll and kept from growing."""

import threading
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy as transport
from sqlalchemy import Engine, event

from ..store.database import BUSY_SECONDS

WAITING_QUEUES = "SELECT DISTINCT name FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id WHERE visible"


class Channel(transport.Channel):  # type: ignore[misc]
    _peek: Any = None  # a connection of the driver's own: SQLAlchemy would cost ten times the query

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._freed = threading.Event()

    def basic_ack(self, *arguments: Any, **options: Any) -> None:
        super().basic_ack(*arguments, **options)
        self._freed.set()

    def drain_events(self, timeout: float | None = None, callback: Any = None) -> Any:
        """While every process is busy, wait for one to finish. Polling would leave it idle until the next look."""
        self._freed.clear()
        if not self.qos.can_consume():
            self._freed.wait(timeout or 0)
        return super().drain_events(timeout, callback)

    def _engine_from_config(self) -> Engine:
        engine: Engine = super()._engine_from_config()
        pragmas = f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
        event.listen(engine, "connect", lambda connection, _: connection.executescript(pragmas))
        return engine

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
    Channel = Channel
    polling_interval = 0.1  # seconds. As a transport option it would be passed on to SQLAlchemy
