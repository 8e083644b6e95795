from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from folioline.core.call_numbers import SCHEMES, compact, guess_scheme, is_well_formed, shelf_key, shelf_sorted
from folioline.core.call_numbers.order import belongs_between, in_order

quickly = settings(deadline=None, max_examples=80)

ORDERS = {
    "cutters are decimals": ("lc", "QA76.K38|QA76.K4|QA76.K401"),
    "a class comes before its subdivisions": ("lc", "Q180 .A1|QA9 .Z9|QA76 .Z9|QA76.05 .A1|QA76.5 .A1|QA760 .A1"),
    "work marks of any length": ("lc", "PS35 .I4|PS35 .I4a|PS35 .I4abcde|PS35 .I4b|PS35 .I41"),
    "ordinals and years": ("lc", "E507 2nd .A1|E507 11th .A1|E507 1999 .A1|E507 .A1|E507 .A1 1999|E507 .A1 1999b"),
    "volumes and copies": ("lc", "D1 .P4|D1 .P4 c.2|D1 .P4 v. 2|D1 .P4 v.2 c.3|D1 .P4 vol.3|D1 .P4 v.10|D1 .P4 1990"),
    "volumes with no point": ("lc", "D1 .P4 1990 v2|D1 .P4 1990 v10|D1 .P4 1991 no9|D1 .P4 1991 no10"),
    "a prefix is a sequence of its own": ("lc", "Z9 .A1|FOLIO Z1 .A1|REF A5 .B2|Ref. A10 .B2|on order"),
    "dewey": ("dewey", "005.133 KER|20 ZZZ|641 Zed|641.5 Cor|641.555 Ray|641.6 B38|641.6 B4|J 001 AAA"),
    "korean author marks": ("kdc", "813.6 김54ㄱ|813.6 김54가|813.6 김54ㄴ|813.6 김6가|813.6 이38이|813.62 강1"),
    "kana of either kind": ("ndc", "410 ア|410 か|410 キ|410.1 ア|913.6 ム 2|913.6 ム 10"),
    "udc signs": ("udc", '62+69|62/64|62|62:51|62=111|62(03)|62(410)|62"19"|62-5|620|621.3|621.39|622|63'),
    "clc": (
        "clc",
        "I2/9|I2/10|I2-43/1|I2(7)/1|I24/A12|I24/A2|I24/HX|I24/HX1|I24/HX 2|I24/HX10|I24/HXA|I247.5/1|I3/1|T1/1|TB1/1",
    ),
    "sudoc numbers are whole": ("sudoc", "A 1.3:T 7|A 1.10:998|A 1.10:2001|A 1.10:B 2|A 1.10:4|A 1.10/2:1|A 13.1:1"),
    "names word by word": ("alpha", "De la Mare|Dean|Émile|Eng 2|Eng 10|Oak|O'Brien|Ochs|Smith, Zoe|Smithson"),
}


@pytest.mark.parametrize(("scheme", "numbers"), ORDERS.values(), ids=ORDERS)
def test_shelf_order(scheme, numbers):
    for one, other in pairwise(numbers.split("|")):
        assert shelf_key(one, scheme) < shelf_key(other, scheme), (one, other)


@pytest.mark.parametrize(
    ("scheme", "spellings"),
    [
        ("lc", ["QA76.73.P98 2013", " qa 76 . 73  p98 2013", "ＱＡ７６.７３ .P98\u00a02013", "QA76.73 .P 98 2013"]),
        ("dewey", ["621.381528 HOR", "621.381 528 Hor", "621.381'528 HOR", "621/.381/528 hor"]),
        ("clc", ["D669.3/HSH", "D669. 3 / hsh", "D669.3 HSH"]),
    ],
)
def test_spellings_of_one_number_file_together(scheme, spellings):
    assert len({shelf_key(spelling, scheme) for spelling in spellings}) == 1


def test_prefixes_can_be_ignored():
    assert shelf_sorted(["QA77", "REF QA76", "QA75"], "lc", prefixes=False) == ["QA75", "REF QA76", "QA77"]


fractions = st.text("0123456789", max_size=5).map(lambda digits: digits.rstrip("0"))
lc_parts = st.tuples(
    st.text("ABQZ", min_size=1, max_size=3),
    st.integers(1, 9999),
    fractions,
    st.sampled_from("ACKVZ"),
    st.text("123456789", min_size=1, max_size=4),
    st.integers(0, 120),
)


@quickly
@given(lc_parts, lc_parts, st.integers(0, 5), st.randoms(use_true_random=False))
def test_lc_numbers_compare_part_by_part_however_they_are_typed(one, other, shared, random):
    other = one[:shared] + other[shared:]

    def typed(letters, number, fraction, initial, cutter, volume):
        gap, point = random.choice(["", " ", "  "]), random.choice([".", " .", " ", " . "])
        text = f"{letters}{gap}{number}{'.' * bool(fraction)}{fraction}{point}{initial}{cutter}"
        return random.choice([str.lower, str.upper])(text + (f" v.{gap}{volume}" if volume else ""))

    assert is_well_formed(typed(*one), "lc")
    keys = shelf_key(typed(*one), "lc"), shelf_key(typed(*other), "lc")
    assert (keys[0] < keys[1], keys[0] == keys[1]) == (one < other, one == other)


@quickly
@given(st.lists(st.tuples(st.integers(0, 999), fractions), max_size=8), st.sampled_from(["dewey", "kdc", "ndc"]))
def test_decimal_classes_stand_in_the_order_of_their_values(classes, scheme):
    numbers = [f"{whole:03}.{fraction}".rstrip(".") for whole, fraction in classes]
    shelved = shelf_sorted([f"{number} ABC" for number in numbers], scheme)
    assert [float(number.split()[0]) for number in shelved] == sorted(map(float, numbers))


@quickly
@given(st.lists(st.text() | st.text('AQv019 ./:-("=²٣'), max_size=6), st.sampled_from(list(SCHEMES)))
def test_any_text_sorts_and_the_order_given_does_not_matter(texts, scheme):
    assert shelf_sorted(texts, scheme) == shelf_sorted(texts[::-1], scheme)
    assert sorted(shelf_sorted(texts, scheme)) == sorted(texts)


@quickly
@given(st.text('AIQTcv0129 ./:-()"=', max_size=20), st.sampled_from(list(SCHEMES)))
def test_any_number_parses_alike_in_full_width_letters_and_with_spaces_around_it(number, scheme):
    wide = "".join(chr(ord(letter) + 0xFEE0) if letter != " " else "\u3000" for letter in number)
    for typed in (wide, f" {number}\u00a0"):
        assert shelf_key(typed, scheme) == shelf_key(number, scheme)
        assert is_well_formed(typed, scheme) == is_well_formed(number, scheme)
        assert (compact(typed), guess_scheme([typed])) == (compact(number), guess_scheme([number]))


@quickly
@given(st.lists(st.sampled_from("abcde"), max_size=8))
def test_no_fewer_books_could_be_moved_and_each_is_told_a_right_place(keys):
    kept = in_order(keys)
    assert [keys[place] for place in kept] == sorted(keys[place] for place in kept)
    assert not any(list(longer) == sorted(longer) for longer in combinations(keys, len(kept) + 1))
    for key in keys:
        after, before = belongs_between(key, keys, kept)
        assert (after is None or keys[after] <= key) and (before is None or key < keys[before])


@pytest.mark.parametrize(
    ("scheme", "numbers"),
    [
        ("lc", ["PT 2603 .R397", "REF QA76.K4"]),
        ("dewey", ["158.1 Beck", "J 598 BIR"]),
        ("clc", ["D669.3/HSH", "TP312/21"]),
        ("sudoc", ["A 13.2:T 73/4", "Y 4.AG 8:S.HRG.110"]),
        ("udc", ["621.3(03) ABC", "53:62"]),
        ("alpha", ["SCI-FIC Card, Orson", "FIC Dean"]),
    ],
)
def test_the_scheme_is_guessed(scheme, numbers):
    assert guess_scheme(numbers) == scheme
    assert all(is_well_formed(number, scheme) for number in numbers)


def test_a_decimal_point_tells_two_numbers_apart_and_other_marks_do_not():
    assert compact("QA 76.5 .K38") == compact("qa76.5k38") != compact("QA765 .K38")


@pytest.mark.parametrize(
    ("name", "least"),
    {
        **dict.fromkeys(["dewey_marc4j", "dewey_zotero", "lc_lcsort", "lc_bug_reports", "clc_plms"], 1),
        "clc_dp2": 0.95,
        "sudoc_stanford": 0.95,
        "lc_stanford_hard": 0.85,
    }.items(),
)
def test_published_shelf_orders_are_kept(data, name, least):
    lines = (data / "call_numbers" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if not line.startswith("#")]
    place = {number: at for at, number in enumerate(shelf_sorted(set(lines), name.split("_")[0]))}
    right = [place[one] <= place[other] for one, other in pairwise(lines) if one and other]
    assert sum(right) / len(right) >= least


def test_sort_prints_the_numbers_as_typed(folioline):
    typed = "\ufeffQA76.K4\r\n\r\n qa 76 .k38 \r\nQA9 Ö\r\nQA76.K4\r\n"
    assert folioline("sort", "--scheme", "LC", stdin=typed).stdout == "QA9 Ö\n qa 76 .k38 \nQA76.K4\nQA76.K4\n"
    assert folioline("sort", stdin="").stdout == ""
