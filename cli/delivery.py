"""Commands that write deliveries on demand and look after webhooks."""

import base64
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from ..core.errors import BadInput, NotFound
from ..core.receivers import Receiver
from .groups import Batches, Json, app, export, group
from .home import open_store
from .output import print_json, progress, say, table, warn, write_file

if TYPE_CHECKING:
    from ..core.settings.delivery import DeliverySettings
    from ..core.settings.lines import Format
    from ..store.store import Store
    from ..store.tables import Batch

webhooks = group("webhooks", "See and steer the events that are sent to other systems.")

# What each command writes. None stands for the formats of the batch's line.
PACKAGES: dict[str, tuple[str, tuple[Format | None, ...]]] = {
    "package": ("What the batch's line delivers.", (None,)),
    "mets": ("METS with MODS, over the masters, access copies and ALTO.", ("mets", "alto")),
    "alto": ("ALTO 4 for each page.", ("alto",)),
    "text": ("Plain text for each page, or with --to FILE.txt in one file.", ("text",)),
    "pdf": ("Searchable PDF for each issue or volume, or with --to FILE.pdf in one file.", ("pdf",)),
    "iiif": ("A IIIF Presentation 3 manifest with its images.", ("iiif",)),
    "bagit": ("What the batch's line delivers, with the masters, as a bag.", (None, "bagit")),
}
SINGLE_FILES = {"text": ".txt", "pdf": ".pdf"}

Folder = Annotated[Path, typer.Option("--to", "-o", help="The folder in which each issue or volume gets its own.")]
More = Annotated[list[str] | None, typer.Option("--with", metavar="FORMAT", help="Add a format. Repeat it for more.")]
Whole = Annotated[bool, typer.Option("--whole", help="Keep a bundle in one package, with its issues as parts.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The address under which --to will be published.")]
EndpointName = Annotated[str, typer.Argument(metavar="ENDPOINT")]


def _register(name: str) -> None:
    @export.command(name, help=PACKAGES[name][0])
    def command(
        batches: Batches = None, to: Folder = Path(), more: More = None, whole: Whole = False, base_url: BaseUrl = None
    ) -> None:
        from ..exports.on_demand import write_single

        store = open_store()
        chosen = _chosen(store, batches)
        if to.suffix.lower() != SINGLE_FILES.get(name):
            library = _published_at(store.settings.delivery, base_url)
            for batch in chosen:
                _write_packages(store, batch, name, _formats(store, batch, name, more or ()), library, to, whole=whole)
        elif len(chosen) > 1:
            raise BadInput(f"{to.name} can hold one batch. Name one, or give --to a folder.")
        else:
            write_single(store, chosen[0], to)
            say(str(to))


for _name in PACKAGES:
    _register(_name)


def _write_packages(
    store: Store,
    batch: Batch,
    name: str,
    formats: Sequence[Format],
    library: DeliverySettings,
    folder: Path,
    *,
    whole: bool,
) -> None:
    from ..exports.describing import described
    from ..exports.gathering import packages_of
    from ..exports.on_demand import assembler_for, write_package

    receiver = store.settings.line(batch.line).receiver if None in PACKAGES[name][1] else None
    if whole and receiver != "goobi-workflow":  # the others take one issue to a record
        receiver = None
    packages = described(store, batch, packages_of(store, batch, whole=whole), receiver)
    with assembler_for(store, batch, formats, library, folder) as assembler:
        for package in progress(packages, batch.name):
            say(str(write_package(assembler, package, "" if name == "package" else f"_{name}")))


def _chosen(store: Store, names: Sequence[str] | None) -> list[Batch]:
    from ..store.batches import find_batch
    from ..store.delivery.deliveries import finished_batches

    with store.read() as session:
        batches = [find_batch(session, name) for name in names] if names else finished_batches(session)
    if not batches:
        raise NotFound("No bundle or volume is finished yet. `folioline status` shows what they wait for.")
    for batch in batches:
        if batch.state != "done":
            warn(f"{batch.line}/{batch.name} is {batch.state}, so its results may still change.")
    return batches


def _formats(store: Store, batch: Batch, name: str, more: Sequence[str]) -> list[Format]:
    from ..core.settings.lines import Format

    known: tuple[Format, ...] = get_args(Format)
    asked = {word.strip().lower() for text in more for word in text.split(",")}
    if unknown := sorted(asked - set(known)):
        raise BadInput(f"There is no format named {unknown[0]}. The formats are {', '.join(known)}.")
    own = PACKAGES[name][1]
    of_line = store.settings.line(batch.line).formats if None in own else ()
    return [each for each in known if each in (*own, *of_line, *asked)]


def _published_at(library: DeliverySettings, url: str | None) -> DeliverySettings:
    """The outbox's address does not hold for another folder."""
    from pydantic import HttpUrl, ValidationError

    try:
        return library.model_copy(update={"base_url": HttpUrl(url) if url else None})
    except ValidationError as error:
        raise BadInput(f"--base-url {url} is not a web address. Write it as https://host/path.") from error


@app.command()
def validate(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="A delivery, or a folder with deliveries below it.")
    ],
    receiver: Annotated[
        Receiver | None, typer.Option(help="Whose needs to check. Default: the one that each was made for.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check deliveries' fixity, links and what their receiver needs."""
    from ..exports.validation import packages_below, problems_of

    sound = True
    for package in progress([package for folder in folders for package in packages_below(folder)], "Deliveries"):
        problems = problems_of(package, receiver)
        sound &= not problems
        if as_json:
            print_json({"folder": str(package), "valid": not problems, "problems": problems})
            continue
        say(f"{package}: {'not valid' if problems else 'valid'}")
        for problem in problems:
            say(f"  {problem}")
    if not sound:
        raise typer.Exit(1)


@export.command()
def marc(
    batches: Batches = None,
    to: Annotated[Path | None, typer.Option("--to", "-o", help="A .xml or .mrc file. Default: XML, printed.")] = None,
) -> None:
    """Confirmed stamps as MARC 361, a record for each copy."""
    from ..exports.gathering import packages_of
    from ..exports.marc import as_iso2709, as_marcxml, ownership_record

    writer = {".xml": as_marcxml, ".mrc": as_iso2709}.get(to.suffix.lower() if to else ".xml")
    if writer is None:
        raise BadInput(f"MARC cannot be written as {to}. Name a .xml or .mrc file.")
    store = open_store()
    copies = (
        copy for batch in progress(_chosen(store, batches), "Batches") for copy in packages_of(store, batch, whole=True)
    )
    records = [record for copy in copies if (record := ownership_record(copy, store.settings.delivery))]
    if not records:
        warn("No stamp in these batches has been confirmed by a person, so there are no records.")
    write_file(writer(records), to)


@webhooks.command()
def secret() -> None:
    """Print a new signing secret."""
    say(f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")


@webhooks.command("status")
def webhook_status() -> None:
    """What each endpoint has not taken yet, and why."""
    from ..store.delivery.messages import MessageBacklog, backlog

    store = open_store()
    with store.read() as session:
        rows = {name: MessageBacklog(name, 0, 0, None) for name in store.settings.delivery.webhooks}
        rows |= {row.endpoint: row for row in backlog(session)}
    table(None, ("endpoint", "waiting", "given up", "last error"), rows.values())


@webhooks.command("retry")
def retry_webhooks(endpoint: EndpointName) -> None:
    """Send an endpoint's waiting and given-up messages again now."""
    from ..daemon.webhooks import send_due
    from ..store.delivery import messages

    store = open_store()
    if endpoint not in store.settings.delivery.webhooks:
        raise NotFound(f"There is no endpoint named {endpoint}. `folioline webhooks status` lists them.")
    with store.write() as session:
        messages.retry(session, endpoint)
    send_due(store)
    webhook_status()


@webhooks.command()
def discard(endpoint: EndpointName) -> None:
    """Drop the messages of an endpoint, such as one that has been removed from the settings."""
    from ..store.delivery import messages

    with open_store().write() as session:
        say(f"Messages dropped: {messages.discard(session, endpoint)}")
