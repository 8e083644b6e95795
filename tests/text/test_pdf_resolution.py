import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from folioline.core.images import decode


def pdf(file, points, pixels, strips=1, words=None):
    """`words` is the mode in which text is drawn over the scan: 0 is visible and 3 is not."""
    canvas = Canvas(str(file), points)
    for strip in range(strips if pixels else 0):
        image = ImageReader(Image.new("L", (pixels[0], pixels[1] // strips), 200 + strip))
        canvas.drawImage(image, 0, strip * points[1] / strips, points[0], points[1] / strips)
    if words is not None:
        canvas.drawString(10, 10, "words", mode=words)
    canvas.save()
    return decode(file, at_least=100)


@pytest.mark.parametrize(
    ("points", "strips", "words"),
    [((288, 432), 1, None), ((288, 432), 1, 3), ((24, 36), 1, None), ((8000, 12000), 1, None), ((2400, 3600), 12, 3)],
)
def test_a_scan_keeps_its_own_pixels_whatever_size_the_page_claims(tmp_path, points, strips, words):
    page = pdf(tmp_path / "scan.pdf", points, (800, 1200), strips, words)
    assert (page.width, page.height) == pytest.approx((800, 1200), abs=1)


@pytest.mark.parametrize(("points", "pixels"), [((288, 432), (200, 300)), ((24, 36), None), ((9000, 13500), None)])
def test_drawn_text_is_rendered_finely_enough_and_within_the_limit(tmp_path, points, pixels):
    assert 1200 <= pdf(tmp_path / "drawn.pdf", points, pixels, words=0).height <= 12_001
