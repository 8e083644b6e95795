"""Settings for the review desk."""

from .section import Section


class WebSettings(Section):
    pass
