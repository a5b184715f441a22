import numpy as np
import pytest

from tests.support.dashboard import Dashboard
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow

TABLE = scored({"F": 150, "M": 90})
STUDY = SCORED.updated(resamples=50, use="support")
BANDS = np.array(["low", "medium", "high"])


@pytest.mark.parametrize(
    ("score", "turned"),
    [
        (TABLE["score"], False),
        (100 - 100 * TABLE["score"], True),
        (BANDS[(TABLE["score"] * 3).astype(int)], False),
        (BANDS[2 - (TABLE["score"] * 3).astype(int)], True),
    ],
)
def test_one_click_confirms_an_assumed_cutoff_and_flags_the_same_students(score, turned):
    dashboard = Dashboard(TABLE.assign(score=score), STUDY.updated(reverse_score=turned))
    assert "The cut-off is assumed" in dashboard.open("audit").text
    before = dashboard.work.analysis.audit.flagged
    assert "assum" not in dashboard.click("Confirm this cut-off").text
    assert np.array_equal(dashboard.work.analysis.audit.flagged, before)


def test_codes_are_named_where_the_headline_shows_them():
    dashboard = Dashboard(TABLE, STUDY.updated(references={"g": "M"})).open("audit")
    assert 'with g "F"' in dashboard.app.subheader[0].value.replace("\\", "")
    for label, name in (("g F", "women"), ("g M", "men"), ("are those who", "failed")):
        dashboard.widget("text_input", label).set_value(name)
    told = dashboard.click("Use these names").app.subheader[0].value
    assert all(words in told for words in ("who failed", " women", " men"))
    assert dashboard.work.study.references == {"g": "M"}
    assert not dashboard.app.text_input
