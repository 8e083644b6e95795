"""Settings for shelf photos."""

from .section import Section


class ShelfSettings(Section):
    pass
