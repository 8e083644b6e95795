"""Settings for deliveries."""

from .section import Section


class DeliverySettings(Section):
    pass
