import datetime as dt

import numpy as np
import pytest

from folioline.analysis.newspapers.pictures import BundlePictures
from folioline.core.dates import typed_date
from folioline.core.errors import BadInput
from folioline.core.images import PageFile
from folioline.core.results.newspapers import Issue
from folioline.models.newspapers.dating.calendar import Publication, printed_date
from folioline.models.newspapers.dating.datelines import hints_at_date, sight_date, without_other_dates
from folioline.models.newspapers.dating.doubts import date_doubts
from folioline.models.newspapers.dating.fronts import Masthead, issue_number
from folioline.models.newspapers.dating.issues import dated
from folioline.models.text.lattice import Lattice


def lattice(text, rival=None):
    """Of a line that was read as `text`, or as likely as `rival`."""
    alphabet = ["", *sorted(set(text + (rival or "")))]
    frames = np.zeros((2 * len(text), len(alphabet)), np.float32)
    frames[1::2, 0] = 1
    for reading in (text, rival or text):
        frames[range(0, len(frames), 2), [alphabet.index(character) for character in reading]] += 0.5
    return Lattice.even(alphabet, frames)


def dateline(text, rival=None, above=""):
    line = without_other_dates(lattice(text, rival), above)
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
    masthead = BundlePictures.of_files(settings, None, [PageFile(data / file)]).masthead(0)
    assert (printed_date(masthead.dateline), masthead.number) == (date, number)


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("December/January 1999", "1998-12"),
        ("Nov. - Feb. 1984", "1983-11"),
        ("Dezember 1998 / Januar 1999", "1998-12"),
        ("Winter 1998/99", "1998"),
        ("March 3-9, 1975", "1975-03-03"),
        ("Woche vom 3. bis 9. März 1975", "1975-03-03"),
        ("du 28 avril au 4 mai 1975", "1975-04-28"),
        ("Dec. 29 - Jan. 4, 1976", "1975-12-29"),
        ("Samstag/Sonntag, 8./9. März 1975", "1975-03-08"),
        ("March 1-14, 1975", "1975-03-01"),
        ("Vol. 2, No. 3 - March 9, 1975", "1975-03-09"),
    ],
)
def test_a_span_is_dated_by_its_beginning(text, date):
    assert printed_date(dateline(text)) == date


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("Montag, den 3. (15.) März 1880", "1880-03-15"),
        ("15/3 mars 1880", "1880-03-15"),
        ("20. Februar (5. März) 1905", "1905-03-05"),
        ("5 March (20 February) 1905", "1905-03-05"),
        ("22 December 1898 (3 January 1899)", "1899-01-03"),
        ("December 22 / January 3, 1899", "1899-01-03"),
    ],
)
def test_of_a_julian_and_a_gregorian_date_the_gregorian_is_taken(text, date):
    assert dates(run(text)) == [(date, "read")]


def test_nothing_is_inferred_across_two_calendars():
    issues = run("3. (15.) März 1880", "4. März 1880", None, "6. (18.) März 1880", "Freitag, 19. März 1880")
    assert [issue.date for issue in issues] == ["1880-03-15", None, None, "1880-03-18", "1880-03-19"]
    assert "may be Julian" in run("Montag, 3. März 1880")[0].notes[0]


@pytest.mark.parametrize(
    ("text", "above", "date"),
    [
        ("Entered as second-class matter June 4, 1902, under the Act of March 3, 1879", "", None),
        ("March 3, 1879.", "at Pine Hollow under the Act of", None),
        ("Established May 1, 1850     October 17, 1935", "", "1935-10-17"),
        ("Autorizzazione del Tribunale 12 marzo 1949", "", None),
        ("Thursday, October 17, 1935", "Entered at the post office", "1935-10-17"),
    ],
)
def test_the_date_of_a_law_or_of_the_founding_is_not_the_issues(text, above, date):
    found = dateline(text, above=above)
    assert (found and printed_date(found)) == date


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Nr. 147", 147),
        ("Fribourg (Suisse) 76e année - N° 201", 201),
        ("Mühlengasse Nr. 2", None),
        ("No. 12 Main Street", None),
        ("Telephone No. 55", None),
        ("Le numéro 10 cent.", None),
        ("Rue de Bourg, no 4", None),
        ("Postfach Nr. 9 - Nr. 31", 31),
    ],
)
def test_a_house_a_telephone_and_a_price_give_no_issue_number(text, number):
    assert issue_number(lattice(text)) == number


def test_the_editions_of_a_day_are_named_and_are_no_duplicates():
    day, issues = dateline("4. März 1927"), [Issue(page, page, page) for page in (1, 2, 3)]
    tops = [("Abendblatt", "Morgen-Ausgabe"), ("Abendblatt", "Nr. 5 Abend-Ausgahe"), ("Abendblatt", "STADTAUSGABE")]
    found = dated(issues, [Masthead(day, lines=lines) for lines in tops], Publication(editions=("Stadtausgabe",)))
    assert [issue.edition for issue in found] == ["Morgenausgabe", "Abendausgabe", "Stadtausgabe"]
    assert not any(issue.duplicate for issue in found)


def test_a_missing_date_a_date_out_of_order_and_a_later_twin_are_doubted():
    assert date_doubts(run("4 March 1927", "11 March 1927")) == date_doubts(run(None, None)) == []
    assert [doubt.page for doubt in date_doubts(run("4 March 1927", None, "8 July 1927"))] == [2]
    assert [doubt.page for doubt in date_doubts(run(None), title_is_dated=True)] == [1]
    assert "but follows that of 1927-03-11" in date_doubts(run("Friday 11 March 1927", "Friday 4 March 1927"))[0].reason
    assert "repeats that at page 1" in date_doubts(run(*["Friday 4 March 1927", "Friday 11 March 1927"] * 2))[0].reason


@pytest.mark.parametrize(
    "text",
    ["1962-11-22", " 22.11.1962 ", "22/11/1962", "11/22/1962", "19621122", "22. Nov. 1962", "November 22nd, 1962"],
)
def test_a_date_may_be_typed_in_any_usual_way(text):
    assert typed_date(text) == "1962-11-22"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0962-11-22", "year must lie"),
        ("2962", "year must lie"),
        ("3/4/1962", "1962-03-04 or 1962-04-03"),
        ("30.2.1962", "not a date"),
        ("22.11.62", "not a date"),
        ("soon", "not a date"),
    ],
)
def test_a_typed_date_that_is_impossible_or_ambiguous_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        typed_date(text)
