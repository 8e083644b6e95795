"""Look at one page of a bundle, and keep what splitting needs."""

from ...models.newspapers import evidence
from ...store.newspapers.evidence import outdated_evidence, save_evidence
from ...store.store import Save, Store
from ...store.tables import Batch, Page


def run(store: Store, batch: Batch, page: Page) -> Save:
    seen = evidence.examine(store.master(batch, page)).to_bytes()
    return lambda session: save_evidence(session, {page.id: seen}, evidence.MODEL, evidence.version())


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        return outdated_evidence(session, evidence.version())
