import shutil

import pytest
from PIL import Image

from folioline.analysis.text import page_engine_for, recogniser_file
from folioline.core.errors import BadInput
from folioline.models.text.print.engine import Print
from folioline.models.text.transcriptions import transcribed_lines
from tests.text.pages import PROSE, Sheet

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#"><Description><MeasurementUnit>mm10</MeasurementUnit>
<sourceImageInformation><fileName>D:\\scans\\leaf.png</fileName></sourceImageInformation></Description>
<Layout><Page WIDTH="450" HEIGHT="300"><TextLine HPOS="{left}" VPOS="25" WIDTH="140" HEIGHT="17">
<String CONTENT="The"/><SP/><String CONTENT="old"/><SP/><String CONTENT="cata"/><HYP CONTENT="¬"/></TextLine>
</Page></Layout></alto>"""


def line_images(folder, spell=str):
    """Sixty different lines."""
    folder.mkdir()
    words = " ".join(PROSE).split() * 2
    for number in range(60):
        text = " ".join(words[number : number + 4 + number // 55])
        Sheet(520, 44).write([text], 8, 5).image.save(folder / f"{number}.bin.png")
        (folder / f"{number}.gt.txt").write_text(spell(text) + "\r\n", encoding="utf-8-sig")
    return folder


@pytest.mark.parametrize(("name", "image"), [("nubis_m35r_1921", "jpg"), ("nzz_17800719", "tif")])
def test_real_alto_and_page_files_are_measured(folioline, data, tmp_path, name, image):
    for suffix in ("xml", image, "txt"):
        shutil.copy(data / f"text/{name}.{suffix}", tmp_path)
    (errors,) = folioline.json("evaluate", "text", tmp_path)
    assert errors["lines"] == len((tmp_path / f"{name}.txt").read_text(encoding="utf-8").splitlines())
    assert errors["character_error_rate"] < 0.04 and errors["engine"] == "print"


def test_alto_that_cannot_be_placed_on_its_image_is_refused(data, tmp_path):
    for suffix in ("xml", "tif"):
        shutil.copy(data / f"text/bnl_block3.{suffix}", tmp_path)
    with pytest.raises(BadInput, match="measures in mm10"):
        transcribed_lines(tmp_path)


def test_alto_is_scaled_to_its_image_and_finds_it_by_the_name_that_it_states(tmp_path):
    (tmp_path / "alto").mkdir()
    (tmp_path / "mets.xml").write_text("<mets/>")
    (tmp_path / "alto/0001.xml").write_text(ALTO.format(left=22), encoding="utf-8")
    with pytest.raises(BadInput, match=r"0001\.xml has no image"):
        transcribed_lines(tmp_path)
    Sheet().write(["The old cata-"]).image.save(tmp_path / "Leaf.PNG")
    (line,) = transcribed_lines(tmp_path)
    assert Print().recognise([line.crop])[0].text == line.text == "The old cata-"


@pytest.mark.parametrize(
    ("content", "message"),
    [("<alto>", "not well-formed"), (ALTO.format(left="left"), "position cannot be read"), ("<a/>", "holds no ALTO")],
)
def test_a_bad_transcription_is_named(tmp_path, content, message):
    Image.new("L", (900, 600), 255).save(tmp_path / "leaf.png")
    (tmp_path / "leaf.xml").write_text(content, encoding="utf-8")
    with pytest.raises(BadInput, match=message):
        transcribed_lines(tmp_path)


def test_training_is_kept_only_if_it_reads_better_and_is_then_used(folioline, settings, tmp_path):
    (result,) = folioline.json("train", "text", line_images(tmp_path / "known"), "--steps", 10)
    assert not result["kept"] and not recogniser_file(settings).exists()
    # A library whose e is written ē stands in for a typeface that is misread.
    own = line_images(tmp_path / "own", lambda text: text.replace("e", "ē"))
    (result,) = folioline.json("train", "text", own, "--steps", 40, "--language", "lv")
    assert result["kept"] and result["after"]["character_error_rate"] < result["before"]["character_error_rate"]
    assert page_engine_for(settings).version != Print().version
    recogniser_file(settings).write_bytes(b"half a file")
    assert "print.safetensors is damaged" in folioline("evaluate", "text", own, check=False).stderr


def test_too_few_lines_are_refused(folioline, data, tmp_path):
    for suffix in ("xml", "jpg"):
        shutil.copy(data / f"text/nubis_m35r_1921.{suffix}", tmp_path)
    assert "too few" in folioline("train", "text", tmp_path, check=False).stderr
