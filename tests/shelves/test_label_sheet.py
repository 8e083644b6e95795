import pypdfium2
import pytest

from folioline.core.errors import BadInput
from folioline.core.settings.shelves import BlankSheet
from folioline.exports.shelves.fonts import Fonts
from folioline.exports.shelves.label_sheet import label_lines, label_sheet

POINTS = 72 / 25.4  # in a millimetre


@pytest.mark.parametrize("lines", ["QA76.73|.P98|2013|v. 2", "I247.5/|A12", "A|13.2:T|73/4", "813.6|김54가"])
def test_a_number_is_broken_where_a_library_would(lines):
    number = lines.replace("|.P", ".P").replace("/|", "/").replace("|", " ")
    assert label_lines(number) == lines.split("|")


def test_print_stays_on_its_label_and_a_full_sheet_is_followed_by_another():
    stock = BlankSheet(page_width=100, page_height=60, width=40, height=20, gap_across=10, columns=2, rows=2)
    long = "QA76.9 .D3 .A12345678901234567890 2004 v. 10 pt. 2 c. 3"
    first, second = pypdfium2.PdfDocument(label_sheet([long, "Z1"], stock, Fonts(None), skip=3))
    bottom_right = (side * POINTS for side in (55, 10, 95, 30))
    assert first.get_textpage().get_text_bounded(*bottom_right).split() == long.split()
    assert second.get_textpage().get_text_range().strip() == "Z1"


def test_a_number_that_no_font_can_print_is_refused():
    with pytest.raises(BadInput, match=r"shelves\.font"):
        label_sheet(["296 שלום"], BlankSheet(), Fonts(None))
