import pytest

from folioline.core.batches import BatchFacts
from folioline.core.errors import BadSettings
from folioline.core.settings import load_settings

COURIER = """
[titles.courier]
name = "Harbour Courier"
earlier_names = [{ name = "Harbour Gazette", until = 1927-03-05 }, { name = "The Quay", until = 1890-12-31 }]
lines = ["newspapers"]
language = "de-Latf"
weekdays = ["fri"]
identifiers = { zdb = "123456-7" }
"""


def settings_with(home, text):
    (home / "folioline.toml").write_text(text, encoding="utf-8")
    return load_settings(home)


def test_a_title_is_found_by_its_code_any_of_its_names_or_its_line(tmp_path):
    settings = settings_with(tmp_path, COURIER)
    for stated in ("courier", "HARBOUR_courier", "harbour-gazette", None):
        assert settings.title(stated, "newspapers").name == "Harbour Courier"
    assert settings.title("Another paper", "newspapers") is None
    assert settings.title("The Quay", "books") is None


def test_an_issue_gets_the_name_of_its_day(tmp_path):
    title = settings_with(tmp_path, COURIER).titles["courier"]
    names = [title.name_on(date) for date in ("1890", "1927-03-05", "1927-03-06", None)]
    assert names == ["The Quay", "Harbour Gazette", "Harbour Courier", "Harbour Courier"]


def test_a_bundles_language_comes_before_its_titles(tmp_path):
    settings = settings_with(tmp_path, COURIER)
    assert [settings.language(BatchFacts(language=tag), "newspapers") for tag in ("fr", None)] == ["fr", "de-Latf"]


def test_two_titles_cannot_share_a_name(tmp_path):
    with pytest.raises(BadSettings, match="courier and quay both claim the quay"):
        settings_with(tmp_path, COURIER + '[titles.quay]\nname = "the quay"')
