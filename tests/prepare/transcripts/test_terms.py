"""The order of the terms in course records."""

import pytest

from edufair_core import InputError
from edufair_core.prepare.transcripts.term_names import Moment
from edufair_core.prepare.transcripts.terms import _by_start
from tests.support.records import preparation


def attending(terms, **changes):
    """Students who each take three terms in a row, listed latest first."""
    rows = [(n % len(terms) + n * 100, t) for n in range(40) for t in terms[n % len(terms) :][:3]]
    return preparation([(*row, "M", 1, "A") for row in rows[::-1]], **changes)


@pytest.mark.parametrize(
    "terms",
    [
        "19881; 19883; 19891",
        "201910; 201920; 202010",
        "12019; 22019; 12020",
        "1; 2; 10",
        "Term 1; Term 2; Term 10",
        "Spring 2019; Summer I 2019; Summer II 2019; Fall 2019; Spring 2020",
        "Fall 2019; Winter 2020; Spring 2020; Fall 2020; Winter 2021",
        "FA99; SP00; SU00; FA00",
        "2019-20 S1; 2019-20 S2; 2020-21 S1",
        "S2 1999/2000; S1 2000/2001; S2 2000/2001",
        "2019/20 Autumn; 2019/20 Winter; 2019/20 Spring; 2020/21 Autumn",
        "WS 2019/20; SS 2020; WS 2020/21",
        "Year 1 Semester 2; Year 2 Semester 1",
        "2008-09; 2009-01; 2009-09",
        "Sep 2019; January 2020; May 2020",
        "2019-09-02; 2020-01-06; 2020-09-07 00:00:00",
        "16/09/2019; 03/02/2020; 01/09/2020",
        "9/16/2019; 2/3/2020; 10/1/2020",
    ],
)
def test_terms_sort_in_time(terms):
    found = attending(terms.split("; ")).terms
    assert ("; ".join(found.order), found.doubt) == (terms, None)


@pytest.mark.parametrize(
    "terms",
    [
        "Fall 2019; Winter 2019; Spring 2020; Fall 2020; Winter 2020",
        "Fall 2019; Spring 2019; Fall 2020; Spring 2020; Fall 2021",
        "05/01/2020; 01/05/2020; 03/09/2020",
        "Herbst 2019; Frühjahr 2020",
        "Semester 2 Year 1; Semester 1 Year 2",
        "9909; 0001; 0009",
    ],
)
def test_an_ambiguous_order_is_asked_for_and_then_used(terms):
    terms = terms.split("; ")
    with pytest.raises(InputError, match="not certain"):
        _ = attending(terms).frame
    assert "lacks" in attending(terms, term_order=terms[1:]).terms.doubt
    work = attending(terms, term_order=terms)
    assert list(work.terms.order) == terms
    assert work.records.first_term[0] == 0


def test_two_names_of_one_term_are_one_term():
    rows = [("a", term, "M", 4, "A") for term in ("Fall 2019", "2019 autumn", "Spring 2020")]
    assert preparation(rows).frame["credits_M"][0] == 8


def test_start_dates_either_side_of_a_months_end_are_one_term():
    days = [(2019, 8, 28), (2019, 9, 3), (2020, 1, 6), (2020, 1, 30), (2020, 2, 27)]
    terms = _by_start([Moment(year, (month, day)) for year, month, day in days])
    assert [term.within[0] for term in terms] == [8, 8, 1, 1, 2]
