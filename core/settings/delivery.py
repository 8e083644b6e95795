"""Settings for deliveries and webhooks."""

import base64
from typing import Literal, get_args

from pydantic import Field, HttpUrl, SecretStr, field_validator

from .section import Section

EventType = Literal["delivered", "withdrawn", "updated", "needs_review", "label_flagged", "failed"]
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


class DeliverySettings(Section):
    base_url: HttpUrl | None = Field(
        None, description="The address under which the outbox is published. IIIF and the DFG Viewer need it."
    )
    institution: str | None = Field(None, description="The library's name, given as the owner of what is delivered.")
    isil: str | None = Field(None, description="The library's ISIL or MARC organisation code, such as `DE-14`.")
    website: HttpUrl | None = Field(None, description="The library's website, to which viewers link.")
    logo: HttpUrl | None = Field(None, description="The address of the library's logo, which viewers show.")
    rights: HttpUrl | None = Field(None, description="The address of a licence or rights statement for the scans.")
    image_pixels: int = Field(
        5000, ge=500, le=65000, description="The most pixels on the longer side of a page in PDF and IIIF."
    )
    webhooks: dict[str, Endpoint] = Field({}, description="The receivers of events, by name.")
