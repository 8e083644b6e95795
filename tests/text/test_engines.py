import shutil

import numpy as np
import onnx
import pytest
from PIL import Image, ImageDraw, ImageFont

from bench.text import material
from bench.text.accuracy import accuracy, with_own_lexicons
from folioline.analysis import text as analysis
from folioline.core.drawing import draw_lines
from folioline.core.errors import BadInput, Unavailable
from folioline.core.geometry import Box
from folioline.core.images import PageFile
from folioline.core.languages import Tag
from folioline.demo import text as samples
from folioline.models import runtime, weights
from folioline.models.pretrained import PPOCR_RECOGNISER
from folioline.models.text.ppocr import PPOCR
from tests.text.pages import PROSE


@pytest.fixture(params=["print", "ppocr", "tesseract"])
def engine(request):
    return analysis.engine_for(material.settings(engine=request.param))


def test_the_demo_sign_is_read(engine):
    reading = engine.read(samples.sign())
    assert tuple(reading.text.splitlines()) == samples.SIGN
    assert reading.legible and reading.engine == engine.name


def test_each_word_has_its_own_box(engine):
    font, size = ImageFont.load_default(40), 40
    line = engine.read(draw_lines(PROSE[:3], size)).lines[0]
    for word in line.words[1:4]:
        left = size + font.getlength(PROSE[0][: PROSE[0].index(f" {word.text} ") + 1])
        printed = Box.from_edges(left, line.box.y, left + font.getlength(word.text), line.box.bottom)
        assert word.box.overlap(printed) > 0.7, word


@pytest.mark.parametrize("angle", [90, 184, 353])
def test_a_turned_or_skewed_scan_is_read_and_its_boxes_stay_on_it(engine, angle):
    page = Image.fromarray(draw_lines(PROSE, 32))
    pixels = np.asarray(page.rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor=page.getpixel((0, 0))))
    reading = engine.read(pixels)
    assert material.character_error_rate(reading.text, " ".join(PROSE)) < 0.01
    assert (reading.rotation + reading.skew) % 360 == pytest.approx(angle, abs=0.7)
    assert all(pixels[word.box.slices].min() < 100 for line in reading.lines for word in line.words)


def test_blank_and_tiny_images_give_no_text(engine):
    for shape in ((600, 400, 3), (1, 1, 3), (2, 900), (900, 2)):
        blank = np.full(shape, 255, np.uint8)
        assert engine.read(blank).lines == ()
        assert engine.read_words([blank])[0].width == shape[1]


@pytest.mark.parametrize("size", [(20_000, 160), (700, 16_000)])
@pytest.mark.parametrize("name", ["print", "ppocr"])
def test_a_few_lines_on_a_long_strip_are_found(name, size):
    lines = Image.fromarray(draw_lines(PROSE[:2], 32))
    strip = Image.new("RGB", size, lines.getpixel((0, 0)))
    strip.paste(lines)
    reading = analysis.engine_for(material.settings(engine=name)).read(np.asarray(strip))
    assert len(reading.lines) == 2
    assert material.character_error_rate(reading.text, " ".join(PROSE[:2])) < 0.02  # one letter varies with the CPU


def test_spines_are_read_whichever_way_they_run(settings):
    down, up = (draw_lines([title], 40)[:, :460] for title in ("History of the Alps  ", "Gardens of Provence "))
    shelf = np.full((560, 400, 3), down[0, 0], np.uint8)
    for left, spine in ((30, np.rot90(down, -1)), (220, np.rot90(up))):
        shelf[40 : 40 + len(spine), left : left + spine.shape[1]] = spine
    lines = analysis.engine_for(settings).read(shelf).lines
    assert {(line.text, round(line.angle / 90)) for line in lines} == {
        ("History of the Alps", 1),
        ("Gardens of Provence", -1),
    }


def test_an_upright_word_image_is_turned(settings):
    word = draw_lines(["Botany"], 40, margin=0.2)
    readings = analysis.engine_for(settings).read_words([np.rot90(word, turn).copy() for turn in (1, -1)])
    assert [(reading.text, reading.lines[0].angle) for reading in readings] == [("Botany", -90), ("Botany", 90)]


@pytest.mark.parametrize("name", ["print", "ppocr"])
def test_columns_with_a_narrow_gutter_are_not_read_across(name):
    font, page = ImageFont.load_default(28), Image.new("L", (1140, 760), 255)
    columns = PROSE * 2, PROSE[::-1] * 2
    for left, lines in zip((40, 576), columns, strict=True):
        for row, line in enumerate(lines):
            strip = Image.new("L", (round(font.getlength(line)), 36), 255)
            ImageDraw.Draw(strip).text((0, 0), line, 0, font)
            page.paste(strip.resize((520, 36)), (left, 30 + 36 * row))
    ImageDraw.Draw(page).text((555, 705), "12", 0, font)
    reading = analysis.engine_for(material.settings(engine=name)).read(np.asarray(page))
    assert material.character_error_rate(reading.text, " ".join(columns[0] + columns[1])) < 0.005
    assert len(reading.text.splitlines()) == 36
    assert [line.text for line in reading.lines if line.is_page_number] == ["12"]


def test_a_page_in_another_script_is_marked(engine):
    """Mirrored print stands in for one, since the project's own font has only Latin letters."""
    assert not engine.read(draw_lines(PROSE, 32)[:, ::-1].copy()).legible


def test_fraktur_is_read_unnamed_and_ppocr_owns_up_to_not_knowing_it(data, settings):
    page = PageFile(data / "text/bnl_block3.tif")
    readings = [analysis.read_page(settings, page, tag) for tag in (None, "de", "de-Latf")]
    assert all(reading.engine == "print" and reading.confidence > 0.85 for reading in readings)
    assert not analysis.read_page(material.settings(engine="ppocr"), page, "de").legible


def test_a_further_language_loads_no_further_network(settings, monkeypatch):
    analysis.engine_for(settings).read(samples.sign())
    monkeypatch.setattr(runtime, "_on_cpu", lambda recipe: pytest.fail(f"{recipe.name} is loaded again"))
    assert tuple(analysis.engine_for(settings, "en-NZ").read(samples.sign()).text.splitlines()) == samples.SIGN


def test_the_recogniser_is_rewritten_whatever_its_nodes_are_called(settings, tmp_path, monkeypatch):
    folder = shutil.copytree(settings.text.model_dir, tmp_path / "models")
    file = folder / PPOCR_RECOGNISER.name / "inference.onnx"
    model = onnx.load(file)
    for number, node in enumerate(model.graph.node):
        node.name = f"n{number}"
    onnx.save(onnx.compose.add_prefix(model, "other/", rename_nodes=False), file)
    monkeypatch.setenv("FOLIOLINE_CACHE", str(tmp_path / "cache"))
    assert PPOCR(folder).recognise([draw_lines(["Room 12"], 40, margin=0.2)])[0].text == "Room 12"


@pytest.mark.parametrize(
    ("tag", "package"),
    [
        ("de-Latf", "script-frak"),
        ("ru", "rus"),
        ("sr-Latn", "script-latn"),
        ("ar-EG", "ara"),
        ("he", "heb"),
        ("ko", "kor"),
        ("zh-Hant-TW", "chi-tra"),
        ("FR_ch", "fra"),
        ("ger", "deu"),
        ("deu-Latf", "script-frak"),
        ("fre", "fra"),
        ("chi", "chi-sim"),
        ("zh-TW", "chi-tra"),
        ("zh-Hans-TW", "chi-sim"),
        ("gmh", "script-latn"),
    ],
)
def test_a_tag_names_its_language_pack(tag, package):
    assert Tag.parse(tag).pack[1] == f"tesseract-ocr-{package}"


def test_the_language_picks_the_engine(settings):
    assert analysis.page_engine_for(settings, "mi-Latn").name == "ppocr"
    tags = None, "fr", "zh", "de-Latf"
    assert [analysis.page_engine_for(settings, tag).name for tag in tags] == ["print", "print", "ppocr", "print"]
    assert [analysis.engine_for(settings, tag).name for tag in tags] == ["ppocr", "ppocr", "ppocr", "print"]
    with pytest.raises(Unavailable, match="Install the package tesseract-ocr-tgk"):
        analysis.engine_for(settings, "tg")
    with pytest.raises(BadInput, match="BCP 47"):
        analysis.engine_for(settings, "German")


def forget_engines():
    analysis._best_engine.cache_clear()
    analysis._lack_of_weights.cache_clear()


@pytest.fixture
def failed_downloads(tmp_path, monkeypatch):
    attempts = []

    def refuse(self, file, folder):
        attempts.append(file)
        raise Unavailable("The hub is away.")

    monkeypatch.delenv("FOLIOLINE_TEXT__MODEL_DIR")
    monkeypatch.setenv("FOLIOLINE_CACHE", str(tmp_path))
    monkeypatch.setattr(weights.Weights, "_download", refuse)
    forget_engines()
    yield attempts
    forget_engines()


def test_tesseract_stands_in_without_weights_and_the_hub_is_asked_once(failed_downloads, monkeypatch):
    warnings = []
    monkeypatch.setattr(analysis.log, "warning", lambda text, *values: warnings.append(text % values))
    assert [analysis.engine_for(material.settings(), tag).name for tag in (None, "fr")] == ["tesseract"] * 2
    assert len(failed_downloads) == 1 and "The hub is away. Tesseract stands in" in warnings[0]


def test_with_no_engine_at_all_both_remedies_are_given(failed_downloads, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unavailable, match=r"The hub is away.*Install the packages tesseract-ocr and tesseract-ocr-ita"):
        analysis.engine_for(material.settings(), "it")


def test_real_signs_are_read_better_with_the_language_model(data, settings):
    engine, cases = analysis.engine_for(settings), material.words("svt_train")
    plain = material.settings(language_model=False)
    known, unknown = (accuracy(engine, cases, analysis.expected_for(chosen)) for chosen in (settings, plain))
    assert known >= 0.94 and known > unknown


def test_the_part_models_read_real_signs_from_fifty_words(data):
    engine = analysis.engine_for(material.settings(engine="parts"))
    assert with_own_lexicons(engine, material.words("svt_test")[::4]) >= 0.7
