import json
from itertools import pairwise
from statistics import mean

import pytest
from PIL import Image

from bench.text import material
from folioline.analysis import text as analysis
from folioline.core.images import PageFile
from folioline.demo import text as samples
from folioline.models import weights
from folioline.models.text.print.alphabet import spelt
from folioline.models.text.print.engine import Print
from tests.text.pages import PROSE, Sheet, font


def read(sheet, language="en"):
    return Print(language=language).read(sheet.pixels, analysis.expected_for(material.settings(), language))


def test_the_drawn_cases_hold(data, settings):
    cases = json.loads((data / "cases/cases.json").read_text(encoding="utf-8"))
    missing = {}
    for case in (case for case in cases if case["kind"] == "text"):
        rest = " ".join(
            analysis.read_page(settings, PageFile(data / "cases" / case["file"]), case["options"][1]).text.split()
        )
        for wanted in case["contains"]:
            if wanted not in rest:
                missing[case["name"]] = wanted, rest
            rest = rest.partition(wanted)[2] or rest
    assert not missing


@pytest.mark.parametrize(
    ("folder", "kind", "which", "most"),
    [
        ("pages", "long-s", slice(None), 0.018),
        ("pages", "fraktur", slice(1, 3), 0.035),
        ("text", "roman", slice(None), 0.008),
    ],
)
def test_real_pages_are_read_in_order(data, settings, folder, kind, which, most):
    pages = material.pages(kind, folder)[which]
    read = [(analysis.read_page(settings, PageFile(path), tag), truth) for path, tag, truth in pages]
    assert mean(material.character_error_rate(reading.text, truth) for reading, truth in read) <= most
    assert all(reading.legible and reading.engine == "print" and reading.unread < 0.005 for reading, _ in read)


def test_the_long_s_is_kept_as_printed(data, settings):
    assert "ſemée de peines" in analysis.read_page(settings, PageFile(data / "pages/arsace_p8.jpg"), "fre").text


def test_a_page_needs_no_download_and_a_photograph_goes_to_ppocr(settings, tmp_path, monkeypatch):
    Sheet().write(PROSE[:3]).image.save(tmp_path / "page.png")
    Sheet().image.save(tmp_path / "blank.png")
    slanted = Image.fromarray(samples.sign()).point(lambda level: level // 2)
    slanted.save(tmp_path / "dusk.png")
    assert tuple(analysis.read_page(settings, PageFile(tmp_path / "dusk.png")).text.splitlines()) == samples.SIGN
    assert analysis.read_page(settings, PageFile(tmp_path / "dusk.png"), of="photograph").engine == "ppocr"
    monkeypatch.setattr(analysis, "_lack_of_weights", lambda _: pytest.fail("PP-OCR was asked for"))
    monkeypatch.setattr(weights.Weights, "folder", lambda *_: pytest.fail("weights were asked for"))
    assert analysis.read_page(settings, PageFile(tmp_path / "page.png")).text.splitlines() == PROSE[:3]
    assert analysis.read_page(settings, PageFile(tmp_path / "blank.png")).legible


def test_a_page_in_another_script_goes_to_ppocr_though_no_language_is_named(data, settings):
    reading = analysis.read_page(settings, PageFile(data / "cases/japanese_vertical.png"), of="page")
    assert (reading.engine, reading.rotation) == ("ppocr", 0) and "コーヒー店" in reading.text


def test_a_price_list_is_read_across_its_rows_between_paragraphs():
    rows = [("Oats", "per bushel", "12"), ("Winter barley", "per sack", "140"), ("Rye", "per ton", "1,275")] * 2
    sheet = Sheet(900, 900).write(PROSE[:4]).write(PROSE[4:8], top=620)
    for cells, left, anchor in zip(zip(*rows, strict=True), (50, 380, 800), ("la", "la", "ra"), strict=True):
        sheet.write(cells, left, 250, pitch=56, anchor=anchor)
    assert read(sheet).text.split() == " ".join([*PROSE[:4], *(" ".join(row) for row in rows), *PROSE[4:8]]).split()


def test_the_last_figure_of_a_contents_page_is_not_its_page_number():
    numbers = [str(7 + 13 * row) for row in range(len(PROSE))]
    reading = read(Sheet(1000, 520).write(PROSE).write(numbers, 940, anchor="ra"))
    assert reading.text.splitlines() == [cell for row in zip(PROSE, numbers, strict=True) for cell in row]


@pytest.mark.parametrize(
    ("initial", "rest", "size", "whole"),
    [
        ("B", "efore the war the", 130, "Before the war"),
        ("A", "fter the war the", 84, "After the war"),
        ("A", "small town had the", 130, "A small town"),
    ],
)
def test_a_large_initial_joins_its_line(initial, rest, size, whole):
    deep = 3 if size > 100 else 2
    sheet = Sheet().write([initial], 50, 76 + 40 * (deep - 1), size, anchor="ls")
    sheet.write([rest, *PROSE[: deep - 1]], 60 + font(size).getlength(initial)).write(PROSE[3:7], top=50 + 40 * deep)
    lines = read(sheet).lines
    assert lines[0].text.startswith(whole) and len(lines) == deep + 4
    assert lines[0].words[0].box.x < 70


@pytest.mark.parametrize("turn", [90, 270])
def test_a_headline_up_or_down_the_page_is_read(turn):
    sheet = Sheet(1000, 520).write(PROSE, 220)
    headline = Sheet(440, 110).write(["MARKET"], 10, 5, 84, name="DejaVuSans-Bold").image
    sheet.image.paste(headline.rotate(turn, expand=True), (40, 30))
    assert sorted(read(sheet).text.splitlines()) == sorted(["MARKET", *PROSE])


def test_white_letters_in_a_black_bar_and_a_whole_negative_are_read():
    sheet = Sheet().write(PROSE, top=170)
    assert Print().read(255 - sheet.pixels).text.splitlines() == PROSE
    sheet.pen.rectangle((40, 40, 700, 130), 15)
    assert read(sheet.write(["Notes from the bindery"], 70, 58, 46, ink=245)).text.splitlines() == [
        "Notes from the bindery",
        *PROSE,
    ]


def test_a_letter_spaced_word_is_one_word():
    sheet, x = Sheet().write(PROSE[:2]).write(["to the"], top=130), 165
    for letter in "harbour":
        sheet.write([letter], x, 130)
        x += font(28).getlength(letter) + 7
    assert read(sheet.write(["at noon"], x + 14, 130)).text.splitlines()[-1] == "to the harbour at noon"


def test_only_a_hyphen_that_breaks_a_word_runs_on():
    text = ["He was a self-", "taught man of forty-", "seven who kept some-", "thing in the cup-", "board."]
    lines = read(Sheet().write(text)).lines
    assert [line.runs_into(following) for line, following in pairwise(lines)] == [False, False, True, True]


@pytest.mark.parametrize(("size", "dpi"), [((900, 290), (204, 98)), ((450, 600), (100, 200))])
def test_a_fax_is_read_although_its_pixels_are_not_square(settings, tmp_path, size, dpi):
    Sheet().write(PROSE).image.resize(size, Image.Resampling.BOX).save(tmp_path / "fax.tif", dpi=dpi)
    reading = analysis.read_page(settings, PageFile(tmp_path / "fax.tif"), "en")
    assert material.character_error_rate(reading.text, " ".join(PROSE)) < 0.01


def test_transcriptions_are_spelt_as_the_recogniser_reads():
    assert spelt("Die Koͤnigin ﬁndet’s  ſchoͤn ; Ge⸗") == "Die Königin findet's ſchön; Ge-"
