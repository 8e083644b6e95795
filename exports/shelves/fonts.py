"""Which font prints which character."""

from itertools import groupby
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from ...core.errors import BadSettings
from ...core.settings import Settings

# The fonts that a PDF viewer supplies itself, each with an encoding that has the same characters.
EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}


class Fonts:
    def __init__(self, own: Path | None) -> None:
        """`own` is a TrueType file, which goes before the others."""
        for name in EAST_ASIAN:
            pdfmetrics.registerFont(UnicodeCIDFont(name))
        try:
            self._own = TTFont(str(own), own) if own else None
        except TTFError as error:
            raise BadSettings(f"shelves.font: {own} is not a TrueType font that can be read ({error}).") from error
        if self._own:
            pdfmetrics.registerFont(self._own)

    def _font(self, character: str, bold: bool) -> str | None:
        if self._own and ord(character) in self._own.face.charToGlyph:
            return self._own.fontName
        fonts = {"Helvetica-Bold" if bold else "Helvetica": "cp1252", **EAST_ASIAN}
        return next((font for font, encoding in fonts.items() if character.encode(encoding, "ignore")), None)

    def can_print(self, text: str) -> bool:
        return all(self._font(character, False) for character in text)

    def runs(self, text: str, bold: bool = False) -> list[tuple[str, str]]:
        """Fonts, each with a stretch of the text. A character that none has becomes a question mark."""
        shown = (c if c.isprintable() and self.can_print(c) else "?" for c in text)
        return [(str(font), "".join(run)) for font, run in groupby(shown, key=lambda c: self._font(c, bold))]


def fonts_of(settings: Settings) -> Fonts:
    return Fonts(settings.path(settings.shelves.font) if settings.shelves.font else None)
