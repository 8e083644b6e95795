"""Keeping the stamp catalogue in order, and passing it on."""

from pathlib import Path
from typing import Annotated

import typer

from .groups import Json
from .home import open_store, person
from .output import print_json, say, table, warn
from .stamps import KindOption, Label, mark_kind, stamps

OwnerName = Annotated[str, typer.Argument(help="The owner's name in the catalogue.")]
Year = Annotated[int | None, typer.Option(min=0, metavar="YEAR", help="0 clears it.")]


@stamps.command()
def show(label: Label, as_json: Json = False) -> None:
    """Show what the catalogue says about a stamp, with the numbers of its pictures."""
    from ..store.stamps import catalogue

    store = open_store()
    with store.read() as session:
        mark = catalogue.find_mark(session, label)
        described = catalogue.description_of(session, mark)
        pictures = {one.id: store.derived.path(one.crop) for one in catalogue.references_of(session, mark.id)}
    if as_json:
        print_json(described | {"pictures": [{"number": number, "file": file} for number, file in pictures.items()]})
        return
    further = described.pop("details")
    facts = [(name.replace("_", " "), value) for name, value in (*described.items(), *further.items()) if value]
    table(None, ("Field", "Value"), [*facts, *((f"picture {number}", str(file)) for number, file in pictures.items())])


@stamps.command()
def edit(
    labels: Annotated[list[str], typer.Argument(metavar="LABEL...", help="The stamps' labels in the catalogue.")],
    owner: Annotated[str | None, typer.Option(help='Whose stamp it is. "" clears it.')] = None,
    authority: Annotated[str | None, typer.Option(help="The owner's authority record.")] = None,
    kind: KindOption = None,
    used_from: Year = None,
    used_until: Year = None,
    notes: Annotated[str | None, typer.Option(help="They replace the notes that it has.")] = None,
) -> None:
    """Change what the catalogue says about stamps. Giving some of an owner's stamps another owner splits the owner."""
    from ..core.errors import BadInput
    from ..store.stamps import curation

    given = {"owner": owner, "authority": authority, "used_from": used_from, "used_until": used_until, "notes": notes}
    changes = {name: value or None for name, value in given.items() if value is not None}
    if kind:
        changes["kind"] = mark_kind(kind)
    if not changes:
        raise BadInput("Say what to change, such as --kind ownership. `folioline stamps edit --help` lists it all.")
    with open_store().write() as session:
        for label in labels:
            curation.describe_mark(session, label, changes, who=person())
    say(f"Changed {', '.join(labels)}.")


@stamps.command()
def rename(label: Label, new_label: Annotated[str, typer.Argument(help="Its label from now on.")]) -> None:
    """Give a stamp another label. Its books are delivered again."""
    from ..store.stamps import curation

    with open_store().write() as session:
        curation.describe_mark(session, label, {"label": new_label}, who=person())
    say(f"{label} is now {new_label}.")


@stamps.command()
def merge(label: Label, into: Annotated[str, typer.Argument(help="The label of the stamp that stays.")]) -> None:
    """Join two entries that are one stamp."""
    from ..store.stamps import curation

    with open_store().write() as session:
        curation.merge_marks(session, label, into, who=person())
    say(f"{into} now has the pictures and books of {label}.")


@stamps.command()
def split(
    label: Label,
    new_label: Annotated[str, typer.Argument(help="A label for the other stamp.")],
    pictures: Annotated[list[int], typer.Argument(metavar="PICTURE...", help="Their numbers, from `stamps show`.")],
) -> None:
    """Make a new stamp of some of a stamp's pictures, and of the confirmed impressions that they were made from."""
    from ..store.stamps import curation

    with open_store().write() as session:
        curation.split_mark(session, label, pictures, new_label, who=person())
    say(f"Added {new_label}.")


@stamps.command()
def remove(
    label: Label,
    picture: Annotated[
        list[int] | None, typer.Option(metavar="NUMBER", help="Only this picture of it, from `stamps show`.")
    ] = None,
) -> None:
    """Take a stamp out of the catalogue, or a bad picture of it."""
    from ..store.stamps import curation

    with open_store().write() as session:
        if picture:
            curation.remove_pictures(session, label, picture, who=person())
        else:
            curation.remove_mark(session, label, who=person())
    say(f"Pictures removed from {label}: {len(set(picture))}." if picture else f"Removed {label}.")


@stamps.command("rename-owner")
def rename_owner(owner: OwnerName, new_name: Annotated[str, typer.Argument(help="Their name from now on.")]) -> None:
    """Give an owner another name."""
    from ..store.stamps import curation

    with open_store().write() as session:
        curation.rename_owner(session, owner, new_name, who=person())
    say(f"{owner} is now {new_name}.")


@stamps.command("merge-owners")
def merge_owners(owner: OwnerName, into: Annotated[str, typer.Argument(help="The owner who stays.")]) -> None:
    """Join two owners who are one."""
    from ..store.stamps import curation

    with open_store().write() as session:
        curation.rename_owner(session, owner, into, who=person(), merge=True)
    say(f"{into} now has the stamps of {owner}.")


@stamps.command("export")
def export_catalogue(
    target: Annotated[Path, typer.Argument(metavar="FILE.zip", help="Where to write it.")],
    text: Annotated[str, typer.Argument(help="Only stamps with this in their label or owner.")] = "",
) -> None:
    """Write the catalogue with its pictures, for `stamps import` in another library."""
    from ..exports.stamp_catalogue import write_catalogue_archive

    done = write_catalogue_archive(open_store(), target, text)
    for label in done.without_picture:
        warn(f"{label} has no picture, and is left out.")
    say(f"Wrote {target}. Stamps: {done.marks}. Pictures: {done.pictures}.")
