"""What a curator changes in the stamp catalogue. Each request is one decision, which can be undone."""

from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BeforeValidator, Field
from starlette.background import BackgroundTask

from ...core.results.stamps import MarkKind
from ...exports.stamp_catalogue import write_catalogue_archive
from ...store.stamps import curation
from ...store.stamps.catalogue import LONGEST_NOTES
from ..access import Reviewer, TheStore
from .common import Body, Deciding, Id, Line

router = APIRouter()

EMPTY_IS_NONE = BeforeValidator(lambda value: None if value == "" else value)  # as a form sends an empty field


@dataclass(frozen=True)
class Curated:
    id: int  # of the mark or owner that it has come to


class MarkChanges(Deciding):
    """What is left out stays as it is, and null clears it."""

    label: Line = ""
    owner: Line | None = None
    authority: Line | None = None
    kind: Annotated[MarkKind | None, EMPTY_IS_NONE] = None
    used_from: Annotated[int | None, EMPTY_IS_NONE] = Field(None, description="A year.")
    used_until: Annotated[int | None, EMPTY_IS_NONE] = Field(None, description="A year.")
    notes: str | None = Field(None, max_length=LONGEST_NOTES)


class MarkMerger(Body):
    into: Id | Line = Field(description="The mark that stays: its id as a number, or its label as a string.")


class ChosenPictures(Body):
    pictures: Annotated[list[Id], BeforeValidator(lambda ids: list(ids) if isinstance(ids, dict) else ids)] = Field(
        [], max_length=1000, description="The ids of reference pictures."
    )


class MarkSplit(ChosenPictures):
    label: Line


class NewOwnerName(Body):
    name: Line


@router.patch("/marks/{mark_id}")
def describe_mark(store: TheStore, mark_id: Id, given: MarkChanges, person: Reviewer) -> Curated:
    """Rename or describe a mark. Its books are delivered again."""
    changes = given.model_dump(exclude_unset=True, exclude={"seen"})
    with store.write() as session:
        return Curated(curation.describe_mark(session, mark_id, changes, who=person.name, seen=given.seen).id)


@router.post("/marks/{mark_id}/merge")
def merge_marks(store: TheStore, mark_id: Id, given: MarkMerger, person: Reviewer) -> Curated:
    """It is the same stamp as another, which takes its pictures and books."""
    with store.write() as session:
        return Curated(curation.merge_marks(session, mark_id, given.into, who=person.name).id)


@router.post("/marks/{mark_id}/split")
def split_mark(store: TheStore, mark_id: Id, given: MarkSplit, person: Reviewer) -> Curated:
    """These pictures, and the confirmed impressions that they were made from, are of a new mark."""
    with store.write() as session:
        return Curated(curation.split_mark(session, mark_id, given.pictures, given.label, who=person.name).id)


@router.post("/marks/{mark_id}/remove-pictures")
def remove_pictures(store: TheStore, mark_id: Id, given: ChosenPictures, person: Reviewer) -> Curated:
    """These are bad references."""
    with store.write() as session:
        curation.remove_pictures(session, mark_id, given.pictures, who=person.name)
    return Curated(mark_id)


@router.delete("/marks/{mark_id}", status_code=204)
def remove_mark(store: TheStore, mark_id: Id, person: Reviewer) -> None:
    """Take a mark out of the catalogue, unless people have confirmed it in a book."""
    with store.write() as session:
        curation.remove_mark(session, mark_id, who=person.name)


@router.post("/owners/{owner_id}/rename")
def rename_owner(store: TheStore, owner_id: Id, given: NewOwnerName, person: Reviewer) -> Curated:
    """Give an owner a name that no other has."""
    with store.write() as session:
        return Curated(curation.rename_owner(session, owner_id, given.name, who=person.name))


@router.post("/owners/{owner_id}/merge")
def merge_owners(store: TheStore, owner_id: Id, given: NewOwnerName, person: Reviewer) -> Curated:
    """They are the same as the owner with this name, who takes their marks."""
    with store.write() as session:
        return Curated(curation.rename_owner(session, owner_id, given.name, who=person.name, merge=True))


@router.post("/undo", status_code=204)
def undo_curation(store: TheStore, person: Reviewer) -> None:
    """Take back your own last decision, if it was a change to the catalogue."""
    with store.write() as session:
        curation.undo_last(session, who=person.name)


@router.get("/catalogue.zip", response_class=FileResponse)
def export_catalogue(store: TheStore, q: Line = "") -> FileResponse:
    """The catalogue with its pictures, for `folioline stamps import` in another library."""
    target = Path(mkdtemp(), "stamp-catalogue.zip")
    try:
        write_catalogue_archive(store, target, q)
    except BaseException:
        rmtree(target.parent)
        raise
    return FileResponse(target, filename=target.name, background=BackgroundTask(rmtree, target.parent))
