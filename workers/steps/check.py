"""Judge a batch's scans together, once each has been looked at."""

from ...analysis.scans.line import judge
from ...core.results.scans import CheckedScan, reasons_to_hold
from ...models.scans.looking import version
from ...store.batches import pages_with_files
from ...store.scans.looks import look_again, looks_of, save_verdicts, verdicts_of
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    with store.snapshot() as session:
        rows, looks = pages_with_files(session, batch.id), looks_of(session, batch.id)
        earlier = verdicts_of(session, batch.id)
    at_hand = {page.id for page, file in rows if store.has_master(batch, file)}
    if stale := [page_id for page_id in at_hand if page_id not in looks or looks[page_id][1] != version()]:
        return lambda session: look_again(session, batch, stale)
    pages = [page for page, _ in rows if page.id in looks]
    judged = judge(store, batch, pages, [looks[page.id][0] for page in pages])
    # Without its master, a page's pictures and text cannot be made again, so its correction must stay.
    verdicts = {
        page.id: verdict if page.id in at_hand else verdict.corrected_like(earlier[page.id])
        for page, verdict in zip(pages, judged, strict=True)
    }
    scans = [verdicts.get(page.id, CheckedScan()) for page, _ in rows]
    reasons = reasons_to_hold(scans, [file.name for _, file in rows])
    return lambda session: save_verdicts(session, batch, verdicts, reasons)
