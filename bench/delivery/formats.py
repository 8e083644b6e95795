"""CPU time per delivered page, whether a PDF's words are found where they stand, and whether it is PDF/A.

    python -m bench.delivery.formats [--home FOLDER] [--ocrmypdf PYTHON]

The pages are read by the real line first. `--home` keeps that for the next run. `--ocrmypdf` names a Python that has
OCRmyPDF, whose renderer then gets the same pictures and words.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from html import escape
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium

from bench.common import DATA, cpu_timed
from folioline.core.results.text import HYPHENS
from folioline.core.settings import load_settings
from folioline.exports.gathering import packages_of
from folioline.exports.on_demand import assembler_for, write_package
from folioline.exports.pdf import searchable_pdf
from folioline.migrations import migrate
from folioline.store.store import Store
from tests.delivery.batches import turned
from tests.delivery.checks import check_package, not_pdf_a, pdf_words
from tests.support import batch_named, process

MATERIAL = {"fronts": "masters/*.jp2", "books": "text/nubis_*.jpg"}  # the PDF's text layer was tuned on the first
SKEWS = (-5, -3, 1, 2, 5)  # degrees by which the boxes of each reading are turned
REPEATS = 5
CHOICES = (["mets", "alto", "text"], ["mets", "alto", "text", "bagit"], ["mets", "alto", "text", "pdf", "iiif"])


def packages(store, batch, package, scratch):
    for formats in CHOICES:
        times = []
        for _ in range(1 if "pdf" in formats else REPEATS):
            with assembler_for(store, batch, formats, store.settings.delivery, scratch) as assembler:
                timed = cpu_timed(lambda a=assembler: a.fingerprint(package) and write_package(a, package, ""))
            times.append(timed[0])
        seconds, folder = min(times), timed[1]
        check_package(folder, DATA.parent / "schemas")
        print(f"{', '.join(formats):32} {seconds / len(package.leaves):6.3f} s per page")


def share_found(pdf, reading):
    """Of the words, those that Poppler gives with their centre inside their box."""
    centres = defaultdict(list)
    for text, (left, top, right, bottom) in pdf_words(pdf)[0]:
        centres[text].append(((left + right) / 2 * reading.width, (top + bottom) / 2 * reading.height))
    words = [word for line in reading.lines for word in line.words]
    found = (
        any(w.box.x <= x <= w.box.right and w.box.y <= y <= w.box.bottom for x, y in centres[w.text]) for w in words
    )
    return sum(found) / len(words)


def share_of_phrases(text, reading):
    """Of the lines with several words, those that a search in the extracted text finds whole."""
    text, lines = " ".join(text.split()), [line.text for line in reading.lines if len(line.words) > 1]
    return sum(line.rstrip(HYPHENS) in text for line in lines) / len(lines)  # readers drop a line's hyphen


def searchable(pdf, reading):
    return share_found(pdf, reading), *phrases(pdf, reading)


def phrases(pdf, reading):
    poppler = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    chrome = pdfium.PdfDocument(pdf.read_bytes())[0].get_textpage().get_text_range()
    return share_of_phrases(poppler, reading), share_of_phrases(chrome, reading)


def hocr(reading):
    def part(tag, kind, box, inner):
        return (
            f'<{tag} class="{kind}" title="bbox {box[0]} {box[1]} {box[0] + box[2]} {box[1] + box[3]}">{inner}</{tag}>'
        )

    def line(line):
        return part(
            "span", "ocr_line", line.box, " ".join(part("span", "ocrx_word", w.box, escape(w.text)) for w in line.words)
        )

    whole = (0, 0, reading.width, reading.height)
    page = part("div", "ocr_page", whole, part("p", "ocr_par", whole, "\n".join(map(line, reading.lines))))
    return f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{page}</body></html>'


def skewed(leaf, reading, degrees):
    """On a page that has grown to hold it."""
    side = round(1.1 * max(leaf.width, leaf.height))
    right, down = (side - leaf.width) // 2, (side - leaf.height) // 2

    def moved(boxed):
        box = boxed.box._replace(x=boxed.box.x + right, y=boxed.box.y + down)
        return replace(boxed, box=turned(box, degrees, side))

    lines = (replace(moved(x), words=tuple(map(moved, x.words)), angle=x.angle + degrees) for x in reading.lines)
    turned_reading = replace(reading, lines=tuple(lines), width=side, height=side)
    return replace(leaf, width=side, height=side, read=lambda: turned_reading)


def skews(package, picture, scratch):
    readings = [leaf.read() for leaf in package.leaves]
    for degrees in SKEWS:
        shares = []
        for leaf, reading in zip(package.leaves, readings, strict=True):
            single = replace(package, leaves=(replace(skewed(leaf, reading, degrees), number=1),))
            target = scratch / f"{package.name} {leaf.number} at {degrees}.pdf"
            target.write_bytes(b"".join(searchable_pdf(single, picture)))
            shares.append(phrases(target, reading))
        poppler, chrome = map(mean, zip(*shares, strict=True))
        print(f"at {degrees:2}°: lines whole in Poppler {poppler:.3f}, in PDFium {chrome:.3f}")


def pdfs(package, picture, scratch, peer):
    rows = defaultdict(list)
    for leaf in package.leaves:
        target = scratch / f"{package.name} {leaf.number}.pdf"
        reading, image = leaf.read(), picture(leaf)
        single = replace(package, leaves=(replace(leaf, number=1, read=lambda reading=reading: reading),))
        seconds, _ = cpu_timed(lambda s=single, t=target: t.write_bytes(b"".join(searchable_pdf(s, picture))))
        rows["Folioline"].append((seconds, *searchable(target, reading)))
        if peer:
            target = scratch / "peer"
            (scratch / "page.hocr").write_text(hocr(reading), encoding="utf-8")
            command = [peer, Path(__file__).with_name("peer_pdf.py"), image, scratch / "page.hocr", target]
            seconds, version = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
            rows[f"OCRmyPDF {version}"].append((float(seconds), *searchable(target, reading)))
    for name, pages in rows.items():
        means = map(mean, zip(*pages, strict=True))
        print(
            "{:17} {:.3f} s; words in place {:.3f}; lines whole in Poppler {:.3f}, in PDFium {:.3f}".format(
                name, *means
            )
        )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--home", type=Path)
    parser.add_argument("--ocrmypdf")
    options, scratch = parser.parse_args(), Path(tempfile.mkdtemp())
    (home := options.home or scratch).mkdir(exist_ok=True)
    store = Store(load_settings(home))
    migrate(store)
    for name, pattern in MATERIAL.items():
        if not (store.settings.inbox("books") / name).exists():
            process(store, "books", name, sorted(DATA.glob(pattern)), skip=["stamps", "match", "check", "deliver"])
        batch = batch_named(store, f"books/{name}")
        (package,) = packages_of(store, batch)
        print(f"\n{pattern}: means over {len(package.leaves)} pages")
        packages(store, batch, package, scratch)
        with assembler_for(store, batch, (), store.settings.delivery, scratch) as assembler:
            pdfs(package, assembler.pictures.large, scratch, options.ocrmypdf)
            skews(package, lambda leaf, pictures=assembler.pictures: pictures.small(leaf)[1], scratch)
    written = sorted(scratch.rglob("*.pdf"))
    print(f"\nveraPDF on {len(written)} files: {not_pdf_a(written) or 'all are PDF/A-2u'}")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
