"""Sends the stored events to the configured endpoints, signed as Standard Webhooks."""

import json
import logging
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING

from standardwebhooks import Webhook

from ..store.delivery import messages
from ..store.delivery.tables import Message
from ..store.store import Store
from ..store.tables import now
from .services import Service

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger(__name__)

TURN_SECONDS = 1
TIMEOUT_SECONDS = 15  # the least that the specification recommends


def webhook_services(store: Store) -> list[Service]:
    """A thread for each endpoint, so that one that hangs delays no other."""
    return [Addresser(store), *(Sender(store, name) for name in store.settings.delivery.webhooks)]


def send_due(store: Store) -> None:
    """Send what is due now, for a run that is about to exit. An endpoint that is down is left for the next run."""
    addresser = Addresser(store)
    while addresser.address():
        pass
    for name in store.settings.delivery.webhooks:
        sender = Sender(store, name)
        while sender.send_next():
            pass
        sender.close()


class Addresser(Service):
    """It also runs with no endpoints, when it keeps the table empty."""

    def __init__(self, store: Store) -> None:
        super().__init__("webhooks")
        self.store = store

    def turn(self) -> float:
        return 0 if self.address() else TURN_SECONDS

    def address(self) -> bool:
        with self.store.read() as session:
            if not messages.has_unaddressed(session):
                return False
        with self.store.write() as session:
            messages.address(session, {name: to.events for name, to in self.store.settings.delivery.webhooks.items()})
        return True


class Sender(Service):
    def __init__(self, store: Store, endpoint: str) -> None:
        super().__init__(f"webhook {endpoint}")
        self.store, self.endpoint = store, endpoint
        self.settings = store.settings.delivery.webhooks[endpoint]

    @cached_property
    def client(self) -> httpx2.Client:
        import httpx2

        return httpx2.Client(timeout=TIMEOUT_SECONDS, follow_redirects=False, headers={"user-agent": "Folioline"})

    def turn(self) -> float:
        return 0 if self.send_next() else TURN_SECONDS

    def close(self) -> None:
        self.client.close()

    def send_next(self) -> bool:
        """Whether to go straight on: there was a message, and the endpoint is not down or overloaded."""
        import httpx2

        if not (message := self._claim()):
            return False
        try:
            answer = self._post(message)
        except httpx2.HTTPError as error:
            self._failed(message, f"No answer ({type(error).__name__}: {error}).")
            return False
        if not answer.is_success:
            wait = answer.headers.get("retry-after", "")
            gone = answer.status_code == HTTPStatus.GONE
            self._failed(message, f"It answered {answer.status_code}.", float(wait) if wait.isdecimal() else 0, gone)
            return answer.is_client_error and answer.status_code != HTTPStatus.TOO_MANY_REQUESTS
        with self.store.write() as session:
            messages.sent(session, message)
        return True

    def _claim(self) -> Message | None:
        with self.store.read() as session:
            message = messages.next_due(session, self.endpoint)
        if message is None:
            return None
        with self.store.write() as session:
            return message if messages.claim(session, message) else None

    def _post(self, message: Message) -> httpx2.Response:
        body = json.dumps({"type": message.type, "timestamp": message.at.isoformat(), "data": message.data})
        time = now()
        headers = {
            "content-type": "application/json",
            "webhook-id": message.key,
            "webhook-timestamp": str(int(time.timestamp())),
            "webhook-signature": Webhook(self.settings.secret.get_secret_value()).sign(message.key, time, body),
        }
        # Streamed, so that the answer's body is never read, however long it is.
        with self.client.stream("POST", str(self.settings.url), content=body, headers=headers) as answer:
            return answer

    def _failed(self, message: Message, error: str, not_before: float = 0, hopeless: bool = False) -> None:
        with self.store.write() as session:
            messages.failed(session, message, error, not_before=not_before, hopeless=hopeless)
        if not message.attempts:
            log.warning("A webhook was not taken. %s", error, extra={"endpoint": self.endpoint, "type": message.type})
