"""The check in a line: a first verdict as each scan arrives, and the final one over the batch."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ...core.folders import natural_key
from ...core.results.scans import CheckedScan, ScanLook
from ...models.scans.judging import Judgement
from ...store.scans.decisions import decisions_on, said_in
from ...store.scans.looks import looks_of, pages_up_to
from ...store.store import Store
from ...store.tables import Batch, Page
from .checking import opens_right_to_left

RECENT_SCANS = 10  # beside which a new one is judged
REVISED_SCANS = 4  # of those, the last get a new verdict: a gap shows only once two pages follow it
OF_THE_ORDER = ("gap_before", "out_of_order")


def judge(store: Store, batch: Batch, pages: Sequence[Page], looks: Sequence[ScanLook]) -> list[CheckedScan]:
    with store.read() as session:
        said = [said_in(decision) for decision in decisions_on(session, batch.id, pages)]
    direction = opens_right_to_left(store.settings, batch.facts, batch.line, looks)
    return Judgement(looks, said, store.settings.line(batch.line).scans, direction).scans()


def first_verdicts(store: Store, batch: Batch, page: Page, look: ScanLook) -> dict[int, CheckedScan]:
    """By page id: on a scan that has just arrived, and on those just before it."""
    with store.read() as session:
        recent = pages_up_to(session, page, RECENT_SCANS)
        looks = {key: known for key, (known, _) in looks_of(session, batch.id, [p.id for p, _ in recent]).items()}
    looks[page.id] = look
    rows = list(takewhile(lambda row: row[0].id in looks, reversed(recent)))[::-1]
    pages = [earlier for earlier, _ in rows[:-1]] + [page]
    verdicts = judge(store, batch, pages, [looks[one.id] for one in pages])
    names = [natural_key(file.name) for _, file in rows]
    if names != sorted(names):  # 10.tif sorts before 9.tif in the database
        verdicts = [replace(v, findings=tuple(f for f in v.findings if f.fault not in OF_THE_ORDER)) for v in verdicts]
    revised = REVISED_SCANS if len(rows) == len(recent) else 1
    return {one.id: verdict for one, verdict in zip(pages[-revised:], verdicts[-revised:], strict=True)}
