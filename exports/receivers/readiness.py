"""What `folioline doctor` says about a line's receiver."""

from collections.abc import Iterator

from sqlmodel import col, select

from ...core.descriptions import CatalogueRecord
from ...core.errors import Undescribed
from ...store.store import Store
from ...store.tables import Batch, Job, JobState
from .needs import MOST_NAMED, settings_lacking, title_lacking


def check_receiver(store: Store, line: str) -> str:
    if problems := [*_of_settings(store, line), *_of_held_batches(store, line)]:
        raise Undescribed(" ".join(problems))
    return str(store.settings.line(line).receiver)


def _of_settings(store: Store, line: str) -> Iterator[str]:
    settings = store.settings
    if not (receiver := settings.line(line).receiver):
        return
    lacking = list(settings_lacking(receiver, settings.delivery))
    bundle_lines = {name: one.receiver for name, one in settings.lines.items() if one.kind == "newspapers"}
    only_receiver = line in bundle_lines and set(bundle_lines.values()) == {receiver}  # else a title may go elsewhere
    for code, title in settings.titles.items():
        if only_receiver or line in title.lines:
            record = CatalogueRecord.merged(title)
            lacking += [f"{need} under [titles.{code}]" for need in title_lacking(receiver, record)]
    if lacking:
        yield f"The receiver {receiver} needs what is not known: {'; '.join(lacking)}."


def _of_held_batches(store: Store, line: str) -> Iterator[str]:
    failed = Job.state == JobState.FAILED, Job.step == "deliver", Job.reason == Undescribed.reason
    query = select(Batch.name, Job.message).join(Job, col(Job.batch_id) == Batch.id).where(Batch.line == line, *failed)
    with store.read() as session:
        yield from (f"{name}: {message}" for name, message in session.exec(query.limit(MOST_NAMED)))
