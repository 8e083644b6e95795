"""A library's corrected text, as lines with their pictures: ALTO, PAGE, or line images with text files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
from lxml import etree

from ...core.errors import BadInput
from ...core.images import Picture, Pixels, decode
from ...core.typed_files import read_text
from .regions import Region

IMAGE_SUFFIXES = (".tif", ".tiff", ".jp2", ".png", ".jpg", ".jpeg", ".webp", ".bmp")
UNITS_PER_INCH = {"mm10": 254, "inch1200": 1200}
LINE_MARGIN_SHARE = 0.08  # of a line's height, since ALTO's boxes are often tight
SMALLEST_LINE_PIXELS = 6

type Element = Any
type Outline = tuple[str, list[float]]  # a line's text, and the x and y of its corners in turn

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)


@dataclass(frozen=True, eq=False)
class TranscribedLine:
    crop: Pixels  # grey
    text: str


def transcribed_lines(folder: Path) -> list[TranscribedLine]:
    """From the folder and those within it. A transcription's image has its name, or the one that it states."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name one that holds images with their corrected text.")
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    images = defaultdict(list)
    for file in files:
        if file.suffix.lower() in IMAGE_SUFFIXES:
            for name in {file.stem.casefold(), file.name.partition(".")[0].casefold()}:
                images[name].append(file)
    lines, done = [], set()
    for file in sorted(files, key=lambda file: file.suffix.lower() != ".xml"):
        if file.suffix.lower() == ".xml" and (root := _layout(file)) is not None:
            stated = root.findtext(".//{*}fileName") or root.find(".//{*}Page").get("imageFilename", "")
            image = _image_for(file, [file.stem, PureWindowsPath(stated.strip()).stem], images)
            if not image:
                raise BadInput(f"{file} has no image. Put one with the same name beside it.")
            lines += [] if image in done else _of_page(root, decode(image, mode="L"), file)
            done.add(image)
        elif file.suffix.lower() == ".txt" and (image := _image_for(file, [file.stem.removesuffix(".gt")], images)):
            rows = [] if image in done else read_text(file).strip().splitlines()
            if len(rows) == 1:
                lines.append(TranscribedLine(decode(image, mode="L").pixels, " ".join(rows[0].split())))
                done.add(image)
    if not lines:
        raise BadInput(f"{folder} holds no ALTO or PAGE files, and no line images with a text file of one line each.")
    return lines


def _layout(file: Path) -> Element | None:
    """None for XML of another kind, such as METS."""
    try:
        root = etree.fromstring(file.read_bytes(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise BadInput(f"{file} is not well-formed XML: {error.msg}. Export it again.") from error
    return root if etree.QName(root).localname in ("alto", "PcGts") and root.find(".//{*}Page") is not None else None


def _image_for(file: Path, names: Sequence[str], images: Mapping[str, list[Path]]) -> Path | None:
    """Every volume has its 0001.tif, so the nearest in the tree of folders is taken."""
    candidates = [image for name in names for image in images.get(name.casefold(), ())]
    return max(candidates, key=lambda image: len(set(image.parents) & set(file.parents)), default=None)


def _of_page(root: Element, picture: Picture, file: Path) -> list[TranscribedLine]:
    page, unit = root.find(".//{*}Page"), (root.findtext(".//{*}MeasurementUnit") or "").strip()
    try:
        if width := float(page.get("WIDTH") or page.get("imageWidth") or 0):
            scale = picture.width / width
        elif unit in UNITS_PER_INCH and not picture.dpi:
            raise BadInput(f"{file} measures in {unit}, but states no page width and its image no resolution.")
        else:
            scale = (picture.dpi or 0) / UNITS_PER_INCH[unit] if unit in UNITS_PER_INCH else 1.0
        outlines = [(text, np.reshape(corners, (-1, 2)) * scale) for text, corners in _outlines(root)]
    except (TypeError, ValueError) as error:
        raise BadInput(f"{file} has a line whose position cannot be read. Export it again.") from error
    crops = [(_crop(picture.pixels, corners), " ".join(text.split())) for text, corners in outlines if text.strip()]
    return [TranscribedLine(crop, text) for crop, text in crops if min(crop.shape) >= SMALLEST_LINE_PIXELS]


def _outlines(root: Element) -> Iterator[Outline]:
    for line in root.iterfind(".//{*}TextLine"):
        words = [part.get("CONTENT", "") for part in line.iterfind("{*}String")]
        hyphen = "-" * (line.find("{*}HYP") is not None and not "".join(words).endswith(("-", "¬", "⸗")))
        text = line.findtext("{*}TextEquiv/{*}Unicode") or " ".join(words) + hyphen
        shape: Element = next(
            (found for path in ("{*}Coords", "{*}Shape/{*}Polygon") for found in line.iterfind(path)), {}
        )
        if points := shape.get("points") or shape.get("POINTS"):
            yield text, [float(number) for number in points.replace(",", " ").split()]
        else:
            x, y, width, height = (float(line.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
            yield text, [x, y, x + width, y, x + width, y + height, x, y + height]


def _crop(page: Pixels, corners: np.ndarray) -> Pixels:
    (x, y), (length, height), angle = cv2.minAreaRect(corners.clip(0, page.shape[::-1]).astype(np.float32))
    band = Region(x, y, length, height, angle).turned(-round(angle / 90))
    margin = 2 * LINE_MARGIN_SHARE * band.height
    return replace(band, length=band.length + margin, height=band.height + margin).crop(page)
