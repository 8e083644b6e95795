import datetime as dt
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from folioline.core.images import decode
from folioline.demo import newspapers as samples
from folioline.models.newspapers.dating.fronts import Heading, Masthead
from folioline.models.newspapers.evidence import Evidence, with_head
from folioline.models.newspapers.likeness import REACH, compare, masthead_likeness
from folioline.models.newspapers.reading import weigh_heading
from folioline.models.newspapers.running_heads import RunningHead
from folioline.models.newspapers.splitting import BundleEvidence, split
from folioline.models.newspapers.weighing import shipped


def seen(image):
    pixels = np.asarray(image)
    return pixels, with_head(pixels)


def split_pages(pages, count=None, least_confidence=0.97, **known):
    bundle = BundleEvidence([evidence for _, evidence in pages], lambda index, _: pages[index][0], count=count, **known)
    return split(bundle, shipped(), least_confidence)


def rescanned(page):
    image = Image.fromarray(page[0]).rotate(0.6, Image.Resampling.BICUBIC, translate=(9, -7), fillcolor=samples.PAPER)
    return seen(image.point(lambda level: level * 0.9))


@pytest.fixture(scope="module")
def pages():
    """Three issues of four pages."""
    dates = [dt.date(1927, 3, day) for day in (4, 11, 18)]
    return [seen(page) for number, date in enumerate(dates) for page in samples.draw_issue(date, number, 4)]


@pytest.fixture(scope="module")
def card():
    image = Image.new("RGB", samples.SIZE, "white")
    ImageDraw.Draw(image).text((450, 640), "START", "black", ImageFont.load_default(170), "mm")
    return seen(image)


@pytest.mark.parametrize("count", [3, None])
def test_a_clear_bundle_passes_with_its_fronts_ranked_first(pages, count):
    found = split_pages(pages, count)
    assert (found.fronts, found.needs_review, found.marks) == ((1, 5, 9), False, {})
    assert sorted(found.ranking[:3]) == [1, 5, 9]


@pytest.mark.parametrize("count", [1, 2, 4, 500])
def test_a_wrong_count_is_contradicted_and_not_forced(pages, count):
    found = split_pages(pages, count)
    assert found.fronts == (1, 5, 9)
    assert "but the pages show 3" in found.reasons[0]


def test_one_page_is_one_issue(pages):
    assert split_pages(pages[:1]).classes == ["front"]


def test_a_retaken_front_is_marked_and_begins_no_issue(pages):
    found = split_pages([*pages[:5], rescanned(pages[4]), *pages[5:]])
    assert (found.fronts, found.marks, found.needs_review) == ((1, 5, 10), {6: "repeat"}, False)


def test_a_retaken_opening_is_marked(pages):
    found = split_pages([*pages[:5], rescanned(pages[3]), rescanned(pages[4]), *pages[5:]])
    assert (found.fronts, found.marks) == ((1, 5, 11), {6: "repeat", 7: "repeat"})


def test_cards_and_blank_pages_are_marked_and_are_never_fronts(pages, card):
    blank = seen(Image.new("RGB", samples.SIZE, samples.PAPER))
    found = split_pages([card, *pages[:3], blank, card, *pages[4:]], 3)
    assert (found.fronts, found.marks) == ((2, 7, 11), {1: "target", 5: "blank", 6: "target"})
    assert found.classes[4:7] == ["back", "middle", "front"]


def test_a_bundle_with_no_printed_page_is_held_until_a_person_names_its_front(card):
    blank = seen(Image.new("RGB", samples.SIZE, samples.PAPER))
    assert split_pages([card, blank], 1).reasons == ("Every page is blank or a target.",)
    assert not split_pages([blank, blank], 1, decided={0: True}).needs_review


def test_a_real_microfilm_card_is_marked(pages, data):
    film = seen(decode(data / "formats/jp2_grey_microfilm_target.jp2", at_least=400).pixels)
    assert split_pages([*pages[:4], film, *pages[4:]]).marks == {5: "target"}


def test_a_missing_inner_page_breaks_parity_but_not_the_split(pages):
    assert split_pages([*pages[:2], *pages[3:]]).fronts == (1, 4, 8)


@pytest.mark.parametrize("count", [3, None])
def test_a_bundle_that_lacks_a_front_is_held(pages, count):
    assert split_pages([*pages[:4], *pages[5:]], count).needs_review


def test_a_persons_word_outweighs_looks(pages):
    assert split_pages(pages, decided={2: True, 4: False}).fronts == (1, 3, 9)


def test_a_least_confidence_of_one_holds_everything(pages):
    assert split_pages(pages, 3, least_confidence=1).needs_review


def test_only_a_doubtful_bundle_is_read_and_reading_decides_it(pages):
    read = []

    def heading(index):
        read.append(index)
        return Heading((("harbour courier", 0.08 if index % 4 == 0 else 0.015),), Masthead(number=index // 4 + 1), None)

    assert not split_pages(pages, read=heading).needs_review
    assert read == []
    pixels, inner = pages[6]
    redesigned = [*pages[:8], (pixels, replace(inner, kinds=np.array([4.0, -9.0]))), *pages[9:]]
    unread, weighed = split_pages(redesigned), split_pages(redesigned, read=heading)
    assert 8 in read and len(read) < len(pages) / 2
    assert weighed.chances[8] > unread.chances[8]


@pytest.mark.parametrize(
    ("lines", "masthead", "page_number", "sign"),
    [
        ((("the harbour courer", 0.07),), Masthead(number=119), None, 1),
        ((("harbour courier", 0.07),), Masthead(number=118), None, -1),
        ((("beilage", 0.07),), Masthead(supplement=True), None, -1),
        ((("harbour courier", 0.015),), Masthead(), None, 0),
        ((("harbour courier", 0.015),), Masthead(), 3, -1),
    ],
)
def test_a_heading_speaks_for_a_front_only_with_the_name_in_large_type_and_a_new_number(
    lines, masthead, page_number, sign
):
    front = Heading((("harbour courier", 0.08),), Masthead(number=118), None)
    assert np.sign(weigh_heading(Heading(lines, masthead, page_number), [front], ()).odds) == sign


def test_a_supplement_under_the_titles_own_name_is_left_to_a_person():
    front = Heading((("harbour courier", 0.08),), Masthead(), None)
    local = Heading((("harbour courier north isles", 0.04),), Masthead(supplement=True), None)
    other = Heading((("literary supplement", 0.04),), Masthead(supplement=True), None)
    assert [weigh_heading(page, [front], ()).named for page in (local, other)] == [True, False]


def test_likeness_in_a_long_bundle_is_that_of_the_pairs_near_each_other_and_of_the_first_page(pages):
    evidence = [pages[index][1] for index in np.random.default_rng(0).integers(12, size=2 * REACH + 30)]
    likeness, last = compare(evidence)["masthead"], len(evidence) - 1
    signatures = np.array([page.signature for page in evidence], np.float32)
    pairs = np.array([(5, 9), (last, last - REACH), (200, 0), (3, last), (120, 121)]).T
    assert likeness.between(*pairs) == pytest.approx(masthead_likeness(signatures, signatures)[*pairs], abs=1e-4)
    assert likeness.between(np.array([last, 7, last + 1]), np.array([1, 7, 0])).tolist() == [0, 0, 0]


def test_evidence_survives_storage(pages):
    stored = [(pixels, Evidence.from_bytes(evidence.to_bytes())) for pixels, evidence in pages]
    assert split_pages(stored) == split_pages(pages)


def test_all_seventeen_issues_of_a_real_newsletter_are_split_as_one_bundle(data):
    issues = [sorted(issue.iterdir()) for issue in sorted((data / "newspapers/viper").iterdir())]
    found = split_pages([seen(decode(file).pixels) for issue in issues for file in issue])
    assert found.fronts == tuple(np.cumsum([1, *map(len, issues[:-1])]))


def turned(page, quarters):
    return seen(np.ascontiguousarray(np.rot90(page[0], quarters)))


def without_heads(pages, **head):
    return [(pixels, replace(evidence, head=RunningHead(**head))) for pixels, evidence in pages]


def test_a_running_head_gives_its_page_number(pages):
    assert [3 in [numeral.value for numeral in evidence.head.numerals] for _, evidence in pages[1:3]] == [False, True]


@pytest.mark.parametrize("quarters", [1, 2])
def test_a_turned_front_is_found_and_held(pages, quarters):
    found = split_pages([*pages[:4], turned(pages[4], quarters), *pages[5:]])
    assert (found.fronts, found.reasons[0]) == ((1, 5, 9), "A front is upside down or sideways. Look at page 5.")


def test_an_issue_without_its_first_leaf_is_held_by_its_page_numbers_or_else_its_length(pages):
    damaged = [*pages[:4], *pages[6:]]
    assert any("page numbers" in reason for reason in split_pages(damaged).reasons)
    assert any("may be two" in reason for reason in split_pages(without_heads(damaged)).reasons)


def test_a_long_issue_is_held_only_if_the_next_number_is_missing(pages):
    def reasons(following):
        numbers = {0: 118, 6: following}
        damaged = without_heads([*pages[:4], *pages[6:]])
        return split_pages(damaged, read=lambda index: Heading((), Masthead(number=numbers.get(index)), None)).reasons

    assert reasons(119) == ()
    assert "the one that should follow it is missing" in reasons(120)[0]


def test_a_running_date_that_changes_inside_an_issue_holds_it(pages):
    merged = [*without_heads(pages[:4], date="1927-03-04"), *without_heads(pages[6:8], date="1927-03-11")]
    assert any("date in the running heads changes" in reason for reason in split_pages(merged, 1).reasons)


def test_an_issue_that_was_scanned_twice_is_held(pages):
    found = split_pages([*pages[:8], *map(rescanned, pages[:4])], 3)
    assert found.reasons == ("An issue was scanned twice. Look at pages 1, 9.",)


@pytest.mark.parametrize("count", [3, None])
def test_a_second_title_is_held(pages, data, count):
    other = [seen(decode(file).pixels) for file in sorted((data / "newspapers/topaz-times/sample").iterdir())]
    assert split_pages([*pages[:8], *other], count).needs_review
