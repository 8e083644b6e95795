"""Settings for splitting bundles."""

from .section import Section


class PageSettings(Section):
    pass
