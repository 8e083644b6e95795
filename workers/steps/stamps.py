"""Find the stamps on a page, and keep their crops."""

from ...analysis.stamps.line import search_page
from ...models.stamps.finding import version
from ...store.stamps import impressions
from ...store.store import Save, Store
from ...store.tables import Batch, Page


def run(store: Store, batch: Batch, page: Page) -> Save:
    found = search_page(store, batch, page)
    return lambda session: impressions.replace_on_page(session, page, found, version())


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        return impressions.searched_by_others(session, version())
