"""Whether a reading owns up to a tenth of its lines being withheld from the recogniser, and to nothing else.

python -m bench.text.unread
"""

import random

import numpy as np

from bench.text.material import KINDS, pages
from folioline.core.images import decode
from folioline.models.text.print.engine import Print


def withholding(pixels, boxes):
    """The reading by a recogniser that is shown bare paper in these boxes, while the page keeps its ink."""
    hidden = np.array(pixels)
    for box in boxes:
        middle = box._replace(y=box.y + box.height // 8, height=3 * box.height // 4)
        hidden[middle.slices] = np.quantile(pixels[box.slices], 0.7)

    class Withheld(Print):
        def scan(self, _, page, text_height):
            return super().scan(hidden, page, text_height)

        def look_again(self, _, regions):
            return super().look_again(hidden, regions)

    return Withheld().read(pixels)


if __name__ == "__main__":
    for path, *_ in (page for kind in KINDS for page in pages(kind, "pages")):
        pixels = decode(path, mode="L").pixels
        whole = Print().read(pixels)
        withheld = random.Random(path.name).sample(whole.lines, round(len(whole.lines) / 10))
        reading = withholding(pixels, [line.box for line in withheld])
        print(
            f"{path.name}: unread {whole.unread:.3f} as it is, {reading.unread:.3f} with a tenth withheld", flush=True
        )
