"""What was seen and read on pages, and what a title's confirmed bundles teach."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col, select

from ..tables import Page
from .tables import BundleSplit, MastheadReading, PageEvidence, StoredIssue, TaughtPage, TrainedSplitter

TEACHING_BUNDLES = 40  # the newest confirmed bundles of a title that are learnt from
TEACHING_PAGES = 120  # fronts, and as many inner pages


def save_evidence(session: Session, evidence: Mapping[int, bytes], model: str, version: str) -> None:
    """By page id."""
    session.exec(delete(PageEvidence).where(col(PageEvidence.page_id).in_(list(evidence))))
    session.add_all(
        PageEvidence(page_id=key, model=model, version=version, data=data) for key, data in evidence.items()
    )


def evidence_in_batch(session: Session, batch_id: int, version: str) -> dict[int, bytes]:
    """By page id."""
    query = select(PageEvidence.page_id, PageEvidence.data).join(Page)
    return dict(session.exec(query.where(Page.batch_id == batch_id, PageEvidence.version == version)).all())


def outdated_evidence(session: Session, version: str) -> list[tuple[int, int | None]]:
    query = select(Page.batch_id, Page.id).join(PageEvidence).where(PageEvidence.version != version)
    return list(session.exec(query))


def outdated_splits(session: Session, version: str) -> list[tuple[int, int | None]]:
    return [(key, None) for key in session.exec(select(BundleSplit.batch_id).where(BundleSplit.version != version))]


def confirmed_evidence(session: Session, keys: Sequence[str], version: str) -> tuple[list[bytes], list[bytes]]:
    """Of a title's confirmed fronts, and of the inner pages that came closest to passing for one."""
    confirmed = select(BundleSplit).where(col(BundleSplit.title).in_(keys), col(BundleSplit.confirmed_at).is_not(None))
    rows = session.exec(confirmed.order_by(col(BundleSplit.confirmed_at).desc()).limit(TEACHING_BUNDLES)).all()
    fronts: list[int] = []
    others: list[int] = []
    for row in rows:
        share = TEACHING_PAGES // len(rows)
        true = set(session.exec(select(StoredIssue.front_id).where(StoredIssue.batch_id == row.batch_id)))
        pages = sorted(zip(row.chances, row.page_ids, row.marks, strict=True), key=lambda page: page[0])
        # The model's mistakes teach most: the fronts that it believed in least, and the inner pages most.
        fronts += [page_id for _, page_id, _ in pages if page_id in true][:share]
        others += [page_id for _, page_id, mark in reversed(pages) if page_id not in true and not mark][:share]

    def data(page_ids: Sequence[int]) -> list[bytes]:
        wanted = select(PageEvidence.data).where(col(PageEvidence.page_id).in_(page_ids))
        return list(session.exec(wanted.where(PageEvidence.version == version)))

    return data(fronts), data(others)


def readings_in_batch(session: Session, batch_id: int) -> dict[int, MastheadReading]:
    """By page id, without those of pages that were since rescanned."""
    query = select(MastheadReading).join(Page).where(Page.batch_id == batch_id, MastheadReading.content == Page.content)
    return {reading.page_id: reading for reading in session.exec(query)}


def save_reading(session: Session, page: Page, found: dict[str, Any], model: str, version: str) -> None:
    session.exec(delete(MastheadReading).where(col(MastheadReading.page_id) == page.id))
    session.add(MastheadReading(page_id=page.id, content=page.content, model=model, version=version, found=found))


def front_readers(session: Session) -> list[tuple[int, str]]:
    """Each dated batch, with every version that read one of its present fronts."""
    fronts = col(StoredIssue.front_id) == MastheadReading.page_id
    return list(
        session.exec(select(StoredIssue.batch_id, MastheadReading.version).join(MastheadReading, fronts).distinct())
    )


def trained_splitter(session: Session, version: str) -> bytes | None:
    """The library's own weights, unless they were trained from another model than this."""
    return session.exec(select(TrainedSplitter.data).where(TrainedSplitter.version == version)).first()


def taught_evidence(session: Session, version: str) -> tuple[list[bytes], list[bytes]]:
    """Of the fronts and the inner pages that training kept."""
    pages = session.exec(select(TaughtPage).where(TaughtPage.version == version)).all()
    return [page.data for page in pages if page.front], [page.data for page in pages if not page.front]


def forget_training(session: Session) -> None:
    session.exec(delete(TrainedSplitter))
    session.exec(delete(TaughtPage))
