import numpy as np
import pytest
from PIL import Image, ImageFont

from folioline.analysis.text import engine_for, expected_for
from folioline.core.drawing import draw_lines
from folioline.core.settings import load_settings
from folioline.demo import text as samples
from folioline.store.batches import pages_of
from folioline.store.store import Store
from folioline.store.text import readings, report
from folioline.workers.steps import read as step
from tests.support import process


@pytest.fixture
def sign(tmp_path):
    samples.write_demo(tmp_path)
    return tmp_path / "sign.jpg"


def word_file(folder, text):
    Image.fromarray(draw_lines([text], 40, margin=0.2)).save(folder / f"{text}.png")
    return folder / f"{text}.png"


def test_words_come_in_order_and_a_damaged_file_stops_no_other(folioline, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    files = word_file(tmp_path, "Exit"), tmp_path / "broken.png", word_file(tmp_path, "Archive")
    first, broken, last = folioline.json("read", *files, "--word", check=False)
    assert (first["text"], last["text"]) == ("Exit", "Archive")
    assert "broken.png" in broken["error"]


def test_every_page_of_a_file_is_read(folioline, tmp_path):
    first, second = (Image.fromarray(draw_lines([text], 40)) for text in ("First page", "Second page"))
    first.save(tmp_path / "both.tif", save_all=True, append_images=[second])
    (result,) = folioline.json("read", tmp_path / "both.tif")
    assert [(line["page"], line["text"]) for line in result["lines"]] == [(1, "First page"), (2, "Second page")]
    assert result["text"] == "First page\n\nSecond page"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--lexicon", "absent.txt"), "absent.txt cannot be read"),
        (("--pattern", "[A-Z"), "not a regular expression"),
        (("--language", "Deutsch"), "BCP 47"),
    ],
)
def test_a_bad_option_is_explained(folioline, sign, options, message):
    done = folioline("read", sign, *options, check=False)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lexicon_is_read_as_editors_save_it(home, encoding):
    (home / "folioline.toml").write_text('[text]\nlexicon = "names.txt"\n')
    (home / "names.txt").write_bytes("Zürich \r\n\r\nGenève\r\nSt.  Gallen".encode(encoding))
    assert sorted(expected_for(load_settings(home)).lexicon.spellings.values()) == ["Genève", "St. Gallen", "Zürich"]


def test_a_trained_language_is_used_for_that_language_only(folioline, settings, tmp_path):
    (tmp_path / "text.txt").write_text("Knihovna uchovává staré noviny.", encoding="utf-8")
    folioline("train", "language", tmp_path / "text.txt", "--language", "cs")
    (own,) = expected_for(settings, "cs-CZ").languages
    assert own.lists(["uchovává"]).all()
    assert expected_for(settings, "pl").languages == ()


def test_the_part_models_learn_a_typeface(folioline, home, tmp_path, monkeypatch):
    (tmp_path / "labels.otf").write_bytes(ImageFont.load_default(20).font_bytes)
    folioline("train", "characters", tmp_path / "labels.otf", "--characters", "Q&7", "--steps", 120)
    monkeypatch.setenv("FOLIOLINE_TEXT__ENGINE", "parts")
    label = np.vstack([draw_lines([row], 40)[20:-20, :170] for row in ("Q&7Q ", "7&Q7 ")])
    assert engine_for(load_settings(home)).read(label).text == "Q&7Q\n7&Q7"


def test_the_line_stores_text_that_can_be_searched_and_knows_when_it_is_outdated(folioline, store, sign):
    batch = process(store, "scenes", "hall", [sign])
    with store.read() as session:
        (page_id,) = (page.id for page in pages_of(session, batch.id) if readings.reading_of(session, page.id))
        fields = report.stored_page(session, page_id)
    assert tuple(fields["text"].splitlines()) == samples.SIGN
    (hit,) = folioline.json("search", "newspap*", "monday")
    assert (hit["batch"], hit["page"], hit["match"], len(hit["boxes"])) == ("hall", 1, "Monday", 2)

    other = store.settings.text.model_copy(update={"engine": "tesseract"})
    assert step.outdated(store) == []
    assert step.outdated(Store(store.settings.model_copy(update={"text": other}))) == [(batch.id, page_id)]
