"""Settings for finding and matching stamps."""

from .section import Section


class StampSettings(Section):
    pass
