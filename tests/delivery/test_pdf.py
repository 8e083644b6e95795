import subprocess
from dataclasses import replace

import pypdfium2 as pdfium
import pytest
from PIL import Image

from folioline.core.geometry import Box
from folioline.core.results.text import Reading, TextLine, Word
from folioline.exports.package import Leaf, Master, Package, PackedIssue
from folioline.exports.pdf import searchable_pdf
from tests.delivery.batches import turned
from tests.delivery.checks import not_pdf_a

SIDE = 1400
LATIN = [f"line {n} of the harbour news tells how ships lay frozen until the {n}th of March" for n in range(12)]
HEBREW = ["העיתון יצא לאור בעיר הנמל", "בשנת 1946 נבנה בית הספר החדש", "הספינות עמדו בנמל, והים קפא"]
ARABIC = ["صدرت الجريدة في مدينة الميناء", "في عام 1946 بنيت المدرسة الجديدة"]
COLUMNS = ["港の氷が解けて船は春の海へ出て行った", "圖書館藏書甚多而讀者日眾", "新しい読書室は三月に開かれる"]


def set_line(text, row, skew, way):
    words, start, pitch = [], 150, 30 if way == "down" else 13
    for word in text.split() if way != "down" else [text[n : n + 3] for n in range(0, len(text), 3)]:
        length, level = pitch * len(word), 200 + 36 * row
        box = {
            "right": Box(start, level, length, 28),
            "left": Box(SIDE - start - length, level, length, 28),
            "down": Box(SIDE - level, start + 3, 28, length - 6),
        }[way]
        words.append(Word(word, turned(box, skew, SIDE), 0.9))
        start += length + (way != "down") * pitch
    return TextLine(text, Box.around(word.box for word in words), 0.9, tuple(words), angle=skew)


def pdf_of(path, texts, skew=0, way="right", mode="L", **about):
    lines = tuple(set_line(text, row, skew, way) for row, text in enumerate(texts))
    Image.new(mode, (70, 70), "white").save(picture := path.with_suffix(".png" if mode == "1" else ".jpg"))
    leaf = Leaf(
        1, Master("a.tif", ""), 0, SIDE, SIDE, 72, "", "", read=lambda: Reading(lines, SIDE, SIDE, "drawn", "1")
    )
    package = replace(Package("a", "volume", "a", "A", (leaf,)), **about)
    path.write_bytes(b"".join(searchable_pdf(package, lambda _: picture)))
    return lines


@pytest.mark.parametrize("skew", [0, 1, -2, 3.5, -5, 5])
@pytest.mark.parametrize(
    ("texts", "way"),
    [(LATIN, "right"), (HEBREW, "left"), (ARABIC, "left"), (COLUMNS, "down")],
    ids=["latin", "hebrew", "arabic", "columns"],
)
def test_each_line_is_found_as_a_phrase_where_it_stands(tmp_path, texts, way, skew):
    lines = pdf_of(path := tmp_path / "a.pdf", texts, skew, way)
    # Poppler marks each change of direction, and moves the space that stands at one.
    ignored = dict.fromkeys([ord(" "), *range(0x202A, 0x202F)] if way == "left" else ())
    by_poppler = subprocess.check_output(["pdftotext", path, "-"], text=True).translate(ignored)
    assert [text for text in texts if text.translate(ignored) not in by_poppler] == []
    page = pdfium.PdfDocument(path)[0].get_textpage()
    for line in lines:
        found = page.search(line.text).get_next()
        assert found, page.get_text_range()
        marked = [page.get_rect(n) for n in range(page.count_rects(*found))]
        for x, y in (word.box.centre for word in line.words if way != "left" or abs(skew) <= 2):
            assert any(left <= x <= right and low <= SIDE - y <= high for left, low, right, high in marked)


def test_verapdf_finds_every_kind_of_page_to_be_pdf_a_2u(tmp_path):
    issues = (PackedIssue((1,), "1946", supplements=((1,),)),)
    odd = ["a\ufeffb \ufeff \x00 \ufffe \ue000 𠮷田 (x\\y)"]
    pdf_of(tmp_path / "1.pdf", LATIN, 4, mode="RGB", language="de-Latf", issues=issues)
    pdf_of(tmp_path / "2.pdf", odd + HEBREW, mode="1", title="<a> & \x00 \udcff" + "長" * 40_000, language="he")
    pdf_of(tmp_path / "3.pdf", COLUMNS, way="down")
    pdf_of(tmp_path / "4.pdf", [])
    assert not_pdf_a(sorted(tmp_path.glob("*.pdf"))) == []
