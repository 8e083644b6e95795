"""The correction that is stored for a page. Whoever decodes a master gets it from here."""

from pydantic import TypeAdapter
from sqlmodel import Session, select

from ...core.corrections import Correction
from ...core.results.scans import CheckedScan
from ..tables import Page
from .tables import StoredScan

VERDICT = TypeAdapter(CheckedScan)


def correction_of(session: Session, page: Page) -> Correction:
    query = select(StoredScan.verdict).where(StoredScan.page_id == page.id, StoredScan.content == page.content)
    stored = session.exec(query).first()
    return VERDICT.validate_python(stored).correction if stored else Correction()
