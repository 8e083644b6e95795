"""Settings for deliveries and webhooks."""

import base64
import re
from typing import Literal, get_args

from pydantic import Field, HttpUrl, SecretStr, ValidationInfo, field_validator

from .section import Section

EventType = Literal["delivered", "withdrawn", "updated", "needs_review", "label_flagged", "failed"]
PLACEHOLDER = re.compile(r"\{(\w*)\}")
IDENTIFIER_PARTS = ("key", "record_id", "barcode", "zdb", "date", "number", "edition")
URL_PARTS = {"record_url": ("record_id",), "viewer_url": ("key", "name")}
IDENTIFIER_STARTS = {"urn": r"urn:[a-z0-9-]+:[\w.:/+{}-]+", "ark": r"ark:/?\w+/[\w./{}-]+"}
# Each library's ruleset has its own names. These are the customary ones.
KITODO_NAMES = {
    "volume": "Monograph",
    "issue": "NewspaperIssue",
    "supplement": "Supplement",
    "title": "TitleDocMain",
    "subtitle": "TitleDocSub1",
    "author": "Author",
    "edition": "Edition",
    "place": "PlaceOfPublication",
    "publisher": "PublisherName",
    "year": "PublicationYear",
    "date": "DateIssued",
    "number": "CurrentNo",
    "language": "DocLanguage",
    "direction": "RightToLeft",
    "shelfmark": "shelfmarksource",
    "record_id": "CatalogIDSource",
    "key": "CatalogIDDigital",
    "zdb": "ZDBID",
    "urn": "URN",
}
SECRET_BYTES = range(24, 65)  # as the Standard Webhooks specification asks


class Endpoint(Section):
    url: HttpUrl = Field(description="Where the events are posted.")
    secret: SecretStr = Field(description="The key that signs them. `folioline webhooks secret` makes one.")
    events: tuple[EventType, ...] = Field(get_args(EventType), description="The events that it is sent.")

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, secret: SecretStr) -> SecretStr:
        text = secret.get_secret_value().removeprefix("whsec_").rstrip("=")
        try:
            length = len(base64.b64decode(text + "=" * (-len(text) % 4), validate=True))
        except ValueError:
            length = 0
        if length not in SECRET_BYTES:
            raise ValueError("must be whsec_ and 24 to 64 bytes in base64; `folioline webhooks secret` makes one")
        return secret


class CatalogueSettings(Section):
    url: HttpUrl = Field(description="The address of its SRU interface.")
    record_index: str | None = Field("rec.id", description="The index in which a `record_id` is looked up.")
    barcode_index: str | None = Field(None, description="The index in which a `barcode` is looked up.")
    record_schema: str = Field("marcxml", description="The catalogue's name for MARCXML or MODS.")
    version: Literal["1.1", "1.2", "2.0"] = Field("1.2", description="The version of SRU.")


class BucketSettings(Section):
    url: HttpUrl = Field(description="The server's address, such as `https://s3.eu-central-1.amazonaws.com`.")
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$", description="The bucket, which must exist.")
    prefix: str = Field("", description="The folder within the bucket.")
    region: str = Field("us-east-1", description="The bucket's region. Most servers but Amazon's take any.")
    access_key: str = Field(min_length=1, description="The access key. Keys are looked for nowhere else.")
    secret_key: SecretStr = Field(min_length=1, description="The secret key.")

    @field_validator("url")
    @classmethod
    def _is_a_server(cls, url: HttpUrl) -> HttpUrl:
        if url.path not in (None, "/") or url.username or url.query:
            raise ValueError("must be the server's address alone; the bucket goes in name, and a folder in prefix")
        return url


def _check_parts(pattern: str, known: tuple[str, ...]) -> None:
    parts = PLACEHOLDER.findall(pattern)
    if not parts or set(parts) - set(known) or re.search(r"[{}\s]", PLACEHOLDER.sub("", pattern)):
        raise ValueError(f"{pattern} must have no spaces, and in braces one or more of {', '.join(known)}")


class DeliverySettings(Section):
    base_url: HttpUrl | None = Field(
        None, description="The address under which the outbox is published. IIIF and the DFG Viewer need it."
    )
    institution: str | None = Field(None, description="The library's name, given as the owner of what is delivered.")
    isil: str | None = Field(None, description="The library's ISIL or MARC organisation code, such as `DE-14`.")
    website: HttpUrl | None = Field(None, description="The library's website, to which viewers link.")
    logo: HttpUrl | None = Field(None, description="The address of the library's logo, which viewers show.")
    contact: str | None = Field(None, description="The library's e-mail address or contact page, which viewers show.")
    rights: HttpUrl | None = Field(None, description="The address of a licence or rights statement for the scans.")
    record_url: str | None = Field(None, description="The address of a catalogue record, with `{record_id}` in it.")
    viewer_url: str | None = Field(
        None, description="The address at which the library shows a delivery, with `{key}` or `{name}` in it."
    )
    identifiers: dict[str, str] = Field(
        {}, description='Patterns of the identifiers to mint, by type, as in `{ urn = "urn:nbn:de:0000-{key}-" }`.'
    )
    catalogue: CatalogueSettings | None = Field(None, description="The catalogue from which records are fetched.")
    bucket: BucketSettings | None = Field(None, description="An S3 bucket in which deliveries appear instead.")
    kitodo_names: dict[str, str] = Field({}, description="What Kitodo's ruleset calls the divisions and keys.")
    image_pixels: int = Field(
        5000, ge=500, le=65000, description="The most pixels on the longer side of a page in PDF and IIIF."
    )
    webhooks: dict[str, Endpoint] = Field({}, description="The receivers of events, by name.")

    @field_validator("contact")
    @classmethod
    def _is_an_address(cls, contact: str | None) -> str | None:
        if contact is None or re.fullmatch(r"https?://\S+", contact):
            return contact
        if not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", contact):
            raise ValueError("must be an e-mail address or a web address")
        return f"mailto:{contact.removeprefix('mailto:')}"

    @field_validator("record_url", "viewer_url")
    @classmethod
    def _is_an_address_pattern(cls, pattern: str | None, about: ValidationInfo) -> str | None:
        if pattern is not None:
            if not pattern.startswith(("http://", "https://")):
                raise ValueError("must begin with https:// or http://")
            _check_parts(pattern, URL_PARTS[str(about.field_name)])
        return pattern

    @field_validator("identifiers")
    @classmethod
    def _are_patterns(cls, patterns: dict[str, str]) -> dict[str, str]:
        patterns = {kind.lower(): pattern for kind, pattern in patterns.items()}
        for kind, pattern in patterns.items():
            _check_parts(pattern, IDENTIFIER_PARTS)
            if not re.fullmatch(IDENTIFIER_STARTS.get(kind, ".+"), pattern, re.ASCII):
                raise ValueError(f"{pattern} is not of the type {kind}; begin it with {kind}: and your own prefix")
        return patterns

    @field_validator("kitodo_names")
    @classmethod
    def _are_known(cls, names: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(names.keys() - KITODO_NAMES.keys()):
            raise ValueError(f"{unknown[0]} is none of {', '.join(KITODO_NAMES)}")
        return names
