"""What the brief chooses when there is too much for two pages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edufair_core.document.blocks import Bullets, Heading, Paragraph, Part
from edufair_core.document.fitting import pieces_of, two_pages

ROOMS = (80, 100)


def height(block):
    """A paragraph is as high as its text is long."""
    if isinstance(block, Bullets):
        return sum(map(len, block.items))
    return 4 if isinstance(block, Heading) else len(block.text)


def fitted(parts):
    return two_pages({piece: height(piece.block) for piece in pieces_of(parts)}, ROOMS)


paragraphs = st.lists(st.integers(1, 120).map(lambda size: Paragraph("x" * size)), max_size=4)


@pytest.mark.slow
@given(st.lists(st.tuples(paragraphs, paragraphs), max_size=8))
def test_no_page_runs_over_or_ends_on_a_heading(contents):
    parts = [Part(f"Part {n}", *own) for n, own in enumerate(contents)]
    pages = fitted([Part("", [Paragraph("answer")]), *parts])
    assert pages[0][0] == Paragraph("answer")
    assert len(pages) <= 2
    for page, room in zip(pages, ROOMS, strict=False):
        assert sum(map(height, page)) <= room
        assert not isinstance(page[-1], Heading)


def test_a_late_caution_outlasts_early_extras_and_parts_share_what_is_left():
    extras = [Bullets([f"{part}{n}".ljust(20) for n in range(9)]) for part in "ab"]
    caution = Paragraph("care".ljust(30))
    first, second = fitted(
        [
            Part("", [Paragraph("answer")]),
            Part("A", [], extras[:1]),
            Part("B", [], extras[1:]),
            Part("Care", [caution]),
        ]
    )
    assert first[1:] == [Heading("A"), Bullets(extras[0].items[:3])]
    assert second == [Heading("B"), Bullets(extras[1].items[:3]), Heading("Care"), caution]


def test_a_note_does_not_outlive_what_it_explains_and_background_comes_last():
    pages = fitted(
        [
            Part("", [Paragraph("answer".ljust(70))]),
            Part("Too tall", [Paragraph("x" * 101)], [Paragraph("note")]),
            Part("Background", [], [Paragraph("b" * 60)], background=True),
            Part("Steps", [], [Paragraph("s" * 30), Paragraph("t" * 30)]),
        ]
    )
    assert [block.text[0] for page in pages for block in page] == ["a", "S", "s", "t"]


def test_a_key_is_not_shown_without_its_chart():
    whole = Part("Curves", [Paragraph("key"), Paragraph("x" * 95)], whole=True)
    assert fitted([Part("", [Paragraph("answer".ljust(78))]), whole]) == [
        [Paragraph("answer".ljust(78))]
    ]


def test_no_extra_pushes_the_part_after_the_opening_off_page_one():
    steps = Part("Steps", [Paragraph("first")], [Paragraph("later".ljust(30))])
    (page,) = fitted([Part("", [Paragraph("answer".ljust(60))]), steps])
    assert page[-1] == Paragraph("first")
