"""How a batch's packages stand to what it has delivered before."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import BadInput
from ..store.delivery.tables import Delivery
from .masters import Masters
from .package import Leaf, Package


def contents_of(package: Package) -> list[str]:
    return list(map(_content, package.leaves))


def _content(leaf: Leaf) -> str:
    return f"{leaf.master.sha256}:{leaf.index}"


def with_kept_names(packages: Sequence[Package], recorded: Sequence[Delivery]) -> list[Package]:
    """An issue's name ends in its front's place in the bundle. It keeps that name when pages come or go before it."""
    if not any(package.issues for package in packages):
        return list(packages)
    former = {(one.name.rpartition("-")[0], one.contents[0]): one.name for one in recorded if one.contents}
    kept = [former.pop((one.name.rpartition("-")[0], _content(one.leaves[0])), None) for one in packages]
    taken, named = set(filter(None, kept)), []
    for package, name in zip(packages, kept, strict=True):
        if not name:
            name = package.name
            while name in taken:
                start, _, front = name.rpartition("-")
                name = f"{start}-{int(front) + 1:04}"
            taken.add(name)
        named.append(replace(package, name=name))
    return named


def delivery_of(package: Package, recorded: Sequence[Delivery]) -> Delivery | None:
    """The delivery with just these pages."""
    contents = contents_of(package)
    same = (one for one in recorded if one.contents == contents)
    alike = (one for one in recorded if one.contents is None and (one.name, one.pages) == (package.name, len(contents)))
    return next(same, None) or next(alike, None)


def was_delivered(package: Package, recorded: Sequence[Delivery], masters: Masters) -> bool:
    """Whether each of its masters that has left the inbox has been delivered once."""
    if any(one.contents is None for one in recorded):
        return True
    delivered = {content for one in recorded for content in one.contents or ()}
    return all(_content(leaf) in delivered or masters.is_in_inbox(leaf) for leaf in package.leaves)


def check_inherited(packages: Sequence[Package], recorded: Sequence[Delivery]) -> None:
    """What people decided after the backup is lost to the database, and must not be undone in the outbox unasked."""
    now, then = ({one.name: contents_of(one) for one in packages}, {one.name: one.contents for one in recorded})
    if now != then:
        name = min(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))
        raise BadInput(
            f"It was delivered otherwise after the backup that this database was restored from, as in {name}. "
            "Repeat the corrections made since, or replace that delivery with `folioline reprocess --step deliver`."
        )
