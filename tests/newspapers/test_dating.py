import datetime as dt

import numpy as np
import pytest

from folioline.analysis.text import engine_for
from folioline.core.images import decode
from folioline.core.results.newspapers import Issue
from folioline.models.newspapers.dating.calendar import Publication, printed_date
from folioline.models.newspapers.dating.datelines import hints_at_date, sight_date
from folioline.models.newspapers.dating.fronts import READING_SIZE, Masthead, read_masthead
from folioline.models.newspapers.dating.issues import dated
from folioline.models.text.lattice import Lattice


def dateline(text, rival=None):
    """Of a line that was read as `text`, or as likely as `rival`."""
    alphabet = ["", *sorted(set(text + (rival or "")))]
    frames = np.zeros((2 * len(text), len(alphabet)), np.float32)
    frames[1::2, 0] = 1
    for reading in (text, rival or text):
        frames[range(0, len(frames), 2), [alphabet.index(character) for character in reading]] += 0.5
    line = Lattice.even(alphabet, frames)
    sighting = sight_date([line]) if hints_at_date(line) else None
    return sighting and sighting.dateline


def run(*fronts, issues=None, **publication):
    """Each front is a dateline's text, or that with a number."""
    pairs = [front if isinstance(front, tuple) else (front, None) for front in fronts]
    mastheads = [Masthead(dateline(*text.split("|")) if text else None, number) for text, number in pairs]
    return dated(
        issues or [Issue(page, page, page) for page in range(1, len(pairs) + 1)], mastheads, Publication(**publication)
    )


def dates(issues):
    return [(issue.date, issue.date_source) for issue in issues]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("PARK CITY, UTAH, FRIDAY, AUGUST 2nd, 1935.", "1935-08-02"),
        ("Freiburg, Donnerstag, 2. März 1972", "1972-03-02"),
        ("Freitag, den 21. Februar 1840.", "1840-02-21"),
        ("Mardi 1er août 1922", "1922-08-01"),
        ("Miércoles, 14 de septiembre de 1966", "1966-09-14"),
        ("Lørdag 17. desember 1955", "1955-12-17"),
        ("Nr. 52 Donnerstag 2.3.1972", "1972-03-02"),
        ("2004-11-30", "2004-11-30"),
        ("12/25/1999", "1999-12-25"),
        ("N°15 DÉCEMBRE 2012", "2012-12"),
        ("Vol. 3 March 1983", "1983-03"),
        ("Vol. 3 No. 7, Friday 4 March 1983", "1983-03-04"),
        ("June-July 1981", "1981-06"),
        ("Newsletter for Third Quarter 2019", "2019-07"),
        ("Autumn 1994", "1994"),
        ("Septenber 1985", "1985-09"),
    ],
)
def test_a_dateline_is_read_as_exactly_as_it_is_printed(text, date):
    assert printed_date(dateline(text)) == date


@pytest.mark.parametrize(
    "text", ["Established March 1850", "The mayor may march on", "Telefon 037 22 34 06", "3.06.01 x"]
)
def test_other_lines_hold_no_date(text):
    assert dateline(text) is None


@pytest.mark.parametrize("text", ["03/04/1999", "Monday 2 March 1972", "MAY '79", "31 February 1972"])
def test_an_ambiguous_or_impossible_date_is_not_marked_as_read(text):
    assert run(text)[0].date_source != "read"


def test_the_weekday_settles_a_doubtful_digit():
    assert printed_date(dateline("Friday, 4 March 1927", "Friday, 1 March 1927")) == "1927-03-04"
    assert printed_date(dateline("4 March 1927", "1 March 1927")) is None


def test_an_illegible_date_is_inferred_only_where_the_run_leaves_one_choice():
    weekly = ["4 March 1927", "11 March 1927", "18 March 1927"]
    assert dates(run(*weekly, None, "1 April 1927"))[2:4] == [("1927-03-18", "read"), ("1927-03-25", "inferred")]
    assert dates(run(*weekly, None, "8 April 1927"))[3] == (None, None)


def test_the_titles_weekdays_skip_sunday():
    assert run("5 March 1927", None, "8 March 1927", weekdays=(0, 1, 2, 3, 4, 5))[1].date == "1927-03-07"


def test_the_bundles_range_dates_its_ends_and_nothing_dates_an_unknown_run():
    stated = {"first": dt.date(1927, 3, 4), "last": dt.date(1927, 6, 3)}
    assert dates(run(None, None, None, **stated)) == [
        ("1927-03-04", "inferred"),
        (None, None),
        ("1927-06-03", "inferred"),
    ]
    assert dates(run(None, None)) == [(None, None)] * 2


def test_a_month_without_a_year_takes_it_from_its_neighbours():
    assert dates(run("October 1978", "JANUARY", "April 1979"))[1] == ("1979-01", "inferred")


def test_a_misprinted_year_is_not_marked_as_read_and_is_reported():
    issues = run("4 March 1927", "11 March 1927", "18 March 1921", "25 March 1927", "1 April 1927")
    assert issues[2].date_source != "read"
    assert "seems to say 1921-03-18" in issues[2].notes[0]


def test_gaps_show_in_numbers_and_in_dates():
    numbered = run(("4 March 1927", 118), ("25 March 1927", 121))
    assert numbered[1].notes == ("2 issues seem to be missing between numbers 118 and 121.",)
    weekly = run("4 March 1927", "11 March 1927", "18 March 1927", "1 April 1927")
    assert [issue.notes for issue in weekly[2:]] == [
        (),
        ("An issue seems to be missing between 1927-03-18 and 1927-04-01.",),
    ]


def test_a_second_copy_is_a_duplicate_and_a_second_edition_is_not():
    assert run(("4 March 1927", 118), ("4 March 1927", 118))[1].duplicate
    assert not run(("4 March 1927", 118), ("4 March 1927", 119))[1].duplicate


def test_numbers_are_counted_in_and_a_misread_one_is_put_right():
    issues = run((None, 7), (None, None), (None, 9), (None, 70), (None, 11), (None, None))
    assert [issue.number for issue in issues] == ["7", "8", "9", "10", "11", None]
    assert [issue.number_source for issue in issues[:4]] == ["read", "inferred", "read", "inferred"]


def test_a_persons_day_stands_among_monthly_issues():
    said = [Issue(1, 1, 1, "1983-03-15", "person"), Issue(2, 2, 2)]
    assert dates(run("March 1983", "April 1983", issues=said)) == [("1983-03-15", "person"), ("1983-04", "read")]


def test_a_persons_date_stands_and_guides_its_neighbours():
    said = [Issue(1, 1, 1, "1927-03-04", "person"), Issue(2, 2, 2)]
    assert dates(run("4 March 1827", "11 March", issues=said)) == [("1927-03-04", "person"), ("1927-03-11", "inferred")]


@pytest.mark.parametrize(
    ("file", "date", "number"),
    [
        ("masters/freiburger_1972_p1.jp2", "1972-03-02", 52),
        ("newspapers/la-liberte/1946-09-02/001.jpg", "1946-09-02", 201),
    ],
)
def test_a_real_front_gives_its_date_and_number(settings, data, file, date, number):
    masthead = read_masthead(engine_for(settings), decode(data / file, at_least=READING_SIZE).pixels)
    assert (printed_date(masthead.dateline), masthead.number) == (date, number)
