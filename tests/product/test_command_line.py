"""What commands print for people, and how they answer a slip."""

import pytest

import folioline.cli.main as _main  # noqa: F401  (first, since it fixes the order in which commands register)
from folioline.cli.results import print_batch


def test_show_gives_the_page_of_each_stamp(capsys):
    stamp = {"box": [10, 20, 30, 40], "candidates": [], "accepted": "Abbey"}
    batch = {"line": "books", "name": "one", "id": 1, "state": "done", "pages": 9, "problems": [], "deliveries": []}
    print_batch("one", batch | {"results": [{"page": 7, "file": "title.tif", "stamps": [stamp]}]})
    (row,) = [line for line in capsys.readouterr().out.splitlines() if "Abbey" in line]
    assert row.split()[:2] == ["7", "30"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("batches", "--state", "failed"), "The states are receiving"),
        (("batches", "--line", "boks"), "There is no line named boks"),
        (("read", "sign.png", "--only-listed"), "needs a lexicon"),
    ],
)
def test_an_option_that_can_do_nothing_is_refused(folioline, arguments, message):
    done = folioline(*arguments, check=False)
    assert done.returncode
    assert message in done.stderr


def test_the_home_is_not_taken_for_a_backup_folder(folioline, home):
    assert "is the home itself" in folioline("backup", home, check=False).stderr


def test_a_reset_with_json_prints_json(folioline):
    assert folioline.json("train", "stamps", "--reset") == [{"reset": True}]
