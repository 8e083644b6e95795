"""A font with one blank glyph for every character, which makes any script searchable and needs no typeface."""

import io
from collections.abc import Iterator
from functools import cache

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from .pdf_file import Name, ObjectReference, PdfFile

FONT_NAME = Name("FoliolineBlank")
EM = 1000  # font units, as are the three below
ADVANCE = 500
ASCENT = 980
DESCENT = -250  # with the ascent, more than an em, so that a hit is marked nearly as high as its word
MOST_PER_SECTION = 100  # mappings, by the CMap specification
CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}endcmap CMapName currentdict /CMap defineresource pop end end
"""


class BlankFont(dict[int, str]):
    """Gives each character a two-byte code at its first use, so that those beyond the basic plane fit too."""

    def __missing__(self, character: int) -> str:
        code = self[character] = f"{len(self) + 1:04x}"
        return code

    def encoded(self, text: str) -> str:
        return text.translate(self)

    def objects(self, file: PdfFile, font: ObjectReference) -> Iterator[bytes]:
        glyphs, descriptor, program, to_glyph, to_unicode = (file.reserve() for _ in range(5))
        named = {"Type": Name("Font"), "BaseFont": FONT_NAME}
        coding = {"Encoding": Name("Identity-H"), "ToUnicode": to_unicode}
        yield file.dictionary(font, **named, **coding, Subtype=Name("Type0"), DescendantFonts=[glyphs])
        yield file.dictionary(
            glyphs,
            **named,
            Subtype=Name("CIDFontType2"),
            CIDSystemInfo={"Registry": b"Adobe", "Ordering": b"Identity", "Supplement": 0},
            FontDescriptor=descriptor,
            CIDToGIDMap=to_glyph,
            DW=ADVANCE,
        )
        metrics = {"Ascent": ASCENT, "Descent": DESCENT, "CapHeight": ASCENT, "ItalicAngle": 0, "StemV": 80}
        box = [0, DESCENT, ADVANCE, ASCENT]
        kind = {"Type": Name("FontDescriptor"), "Flags": 5}  # fixed pitch, symbolic
        yield file.dictionary(descriptor, **kind, **metrics, FontName=FONT_NAME, FontBBox=box, FontFile2=program)
        yield file.stream(program, _program(), Length1=len(_program()))
        yield file.stream(to_glyph, b"\0\1" * (len(self) + 1))
        yield file.stream(to_unicode, self._cmap().encode())

    def _cmap(self) -> str:
        pairs = [f"<{code}> <{chr(character).encode('utf-16-be').hex()}>\n" for character, code in self.items()]
        sections = (pairs[start : start + MOST_PER_SECTION] for start in range(0, len(pairs), MOST_PER_SECTION))
        return CMAP.format("".join(f"{len(part)} beginbfchar\n{''.join(part)}endbfchar\n" for part in sections))


@cache
def _program() -> bytes:
    # Some readers size a selection by the glyph's outline, so it is a full box. The text is set invisibly.
    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    for corner in ((0, ASCENT), (ADVANCE, ASCENT), (ADVANCE, DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": pen.glyph()}
    font = FontBuilder(EM, isTTF=True)
    font.updateHead(created=0, modified=0)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    font.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    font.setupNameTable({"familyName": str(FONT_NAME), "styleName": "Regular", "psName": str(FONT_NAME)})
    font.setupPost()
    data = io.BytesIO()
    font.save(data)
    return data.getvalue()
