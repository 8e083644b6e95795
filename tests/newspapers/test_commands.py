import datetime as dt
import shutil

import pytest

from folioline.analysis.newspapers import teaching
from folioline.analysis.newspapers.folders import split_folder
from folioline.core.errors import BadInput
from folioline.demo import newspapers as samples
from folioline.models.newspapers.teaching.corpus import load_titles


def write_issues(folder, lengths, as_pdf=False):
    for number, length in enumerate(lengths, 1):
        pages = list(samples.draw_issue(dt.date(1927, 3, number), number, length))
        if as_pdf:
            folder.mkdir(parents=True, exist_ok=True)
            pages[0].save(folder / f"{number}.pdf", save_all=True, append_images=pages[1:], resolution=100)
            continue
        (folder / str(number)).mkdir(parents=True)
        for place, page in enumerate(pages, 1):
            page.save(folder / str(number) / f"{place}.jpg")
    return folder


def test_split_prints_a_line_for_each_bundle_and_goes_on_after_a_bad_one(folioline, tmp_path, monkeypatch):
    monkeypatch.setenv("FOLIOLINE_TEXT__ENGINE", "tesseract")  # the other tests read with PP-OCR
    bundle = samples.write_bundle(tmp_path)
    damaged = shutil.copytree(bundle, tmp_path / "damaged")
    (damaged / "0002.jpg").write_bytes(b"not a picture")
    missing, broken, found = folioline.json("split", tmp_path / "absent", damaged, bundle, "--dates", check=False)

    assert "absent" in missing["error"] and "0002.jpg" in broken["error"]
    assert (found["pages"], found["fronts"], found["needs_review"]) == (10, [1, 5, 7], False)
    assert sorted(found["ranking"]) == list(range(1, 11))
    assert [(issue["date"], issue["number"]) for issue in found["issues"]] == [
        (str(date), str(number)) for date, number, _ in samples.ISSUES
    ]


def test_the_count_comes_from_the_option_before_batch_toml_before_the_name(store, tmp_path):
    bundle = samples.write_bundle(tmp_path, samples.ISSUES[1:])
    (bundle / "batch.toml").write_text("issues = 5\n")
    assert "The count says 5 issues" in split_folder(store, bundle)[0].reasons[0]
    assert not split_folder(store, bundle, count=2)[0].needs_review


def test_a_real_supplement_stays_with_its_issue_and_is_marked(store, data):
    split, [issue] = split_folder(store, data / "newspapers/der-erzaehler/1840-02-21", dates=True)
    assert (split.fronts, issue.supplements, issue.date) == ((1,), (5,), "1840-02-21")


@pytest.mark.parametrize("as_pdf", [False, True])
@pytest.mark.parametrize("within", ["", "Courier"])
def test_issues_are_found_as_folders_or_pdfs_with_or_without_titles(tmp_path, as_pdf, within):
    write_issues(tmp_path / within, (2, 3), as_pdf)
    [title] = load_titles(tmp_path)
    assert [len(issue) for issue in title.issues] == [2, 3]


def test_a_folder_of_loose_pages_is_refused_with_the_layout_to_use(tmp_path):
    with pytest.raises(BadInput, match="Give each issue a folder"):
        load_titles(write_issues(tmp_path, (2,)) / "1")
    with pytest.raises(BadInput, match="cannot be read"):
        load_titles(tmp_path / "absent")


def test_training_teaches_fronts_that_have_no_masthead_and_can_be_forgotten(store, folioline, tmp_path):
    folder = write_issues(tmp_path / "issues", (4, 4, 4))
    for issue in ("2", "3"):
        (folder / issue / "1.jpg").unlink()
    titles = load_titles(folder)
    assert teaching.evaluate(store, titles, None)["count_withheld"]["exact"] == 0

    assert "Trained on 3 issues" in folioline("train", "pages", folder).stdout
    assert folioline.json("evaluate", "pages", folder)[0]["count_withheld"]["exact"] == 1

    folioline("train", "pages", "--forget")
    assert teaching.evaluate(store, titles, None)["count_withheld"]["exact"] == 0
