"""What each grade in course records is worth."""

import numpy as np
import pytest

from edufair_core import InputError
from tests.support.records import preparation


@pytest.mark.parametrize(
    ("grades", "changes", "mean", "passed"),
    [
        (["85%", "45", "F", "Withdrawn", "pass"], {}, 65, 2),
        (["3,5", "0", "b−", "I", ""], {}, (3.5 + 2.7) / 3, 2),
        (["P", "F"], {}, np.nan, 1),
        (["A", "D"], {"pass_mark": 2}, 2.5, 1),
        (["14", "9"], {"pass_mark": 10}, 11.5, 1),
        (["1.3", "4", "5"], {"pass_mark": 4, "low_is_good": True}, 10.3 / 3, 2),
        (["80", "B"], {"grades": {"b": {"counts": "passed", "value": 70}}}, 75, 2),
        (["80", "999"], {"grades": {"999": {"counts": "ignored"}}}, 80, 1),
    ],
)
def test_grades_of_each_kind(grades, changes, mean, passed):
    work = preparation([("a", 1, "M", 1, grade) for grade in grades], **changes)
    assert work.frame["grade_M"][0] == pytest.approx(mean, nan_ok=True)
    assert work.loads.passed[0] == passed


@pytest.mark.parametrize(
    ("grades", "message"),
    [
        (["A", "E", "TR"], 'does not know: "E", "TR"'),
        (["80", "B+"], 'mixes numbers up to 80 with the grades "B\\+"'),
        (["80", "3.7"], "points mixed with percentages"),
        (["80", "70", "999", "-1"], 'does not know: "-1", "999"'),
        (["14", "9"], "from 9 to 14. Give the pass mark"),
        (["W"], "No course has a passing"),
    ],
)
def test_a_grade_is_never_guessed(grades, message):
    with pytest.raises(InputError, match=message):
        _ = preparation([("a", 1, "M", 1, grade) for grade in grades]).frame
