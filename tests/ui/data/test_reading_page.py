import gc
import io
import weakref

import pytest

from edufair_core import InputError, Reading
from edufair_core.ui.data.uploads import read_again
from tests.support.dashboard import SCORES, Dashboard, csv
from tests.support.files import WORKBOOKS
from tests.support.simulated import SCORED

pytestmark = pytest.mark.slow

CLASS = SCORES.assign(id=range(1000, 1000 + len(SCORES)))
WEIGHTED = SCORES.assign(w=1)


def test_a_refused_file_can_be_read_another_way_and_keeps_the_choices():
    dashboard = Dashboard(SCORES.assign(**{"2024": 1}), SCORED).open("data")
    dashboard.upload("new.csv", b"Report,Spring,2024\n" + csv(dashboard.work.table.frame))
    assert '"new.csv" was not opened' in dashboard.text
    assert dashboard.work.source == "class.csv"
    dashboard.set("selectbox", "Header row", 2)
    assert dashboard.work.source == "new.csv"
    assert dashboard.work.study == SCORED.updated(reading={"header_row": 2})


def test_choices_outlast_a_sheet_that_lacks_their_columns():
    dashboard = Dashboard().open("data").upload("marks.ods", (WORKBOOKS / "marks.ods").read_bytes())
    dashboard.set("selectbox", "Outcome column", "mark").set("selectbox", "Sheet", "Cover")
    assert 'Your choices name "mark"' in dashboard.text
    work = dashboard.set("selectbox", "Sheet", "Marks").work
    assert (work.study.outcome, work.study.reading.sheet) == ("mark", "Marks")
    assert list(read_again(work, Reading(sheet="Cover")).columns) == ["About"]
    assert len(work.table) == 3
    with pytest.raises(InputError, match="second table"):
        read_again(work, Reading(join={}))


def test_a_second_table_is_joined_once_its_identifier_is_known_and_stays_joined():
    marks = CLASS.drop(columns="g")
    dashboard = Dashboard().open("data").upload("marks.csv", csv(marks))
    who = CLASS[["id", "g"]].rename(columns={"id": "module"})[3:]
    dashboard.widget("file_uploader", "same student").set_value(("who.csv", csv(who), "text/csv"))
    assert "Say which column of the second" in dashboard.settle().text
    assert "240 of the 243 rows" in dashboard.set("selectbox", "in the second", "module").text
    assert "1000, 1001, 1002" in dashboard.app.dataframe[-1].value["Which"].tolist()
    dashboard.set("multiselect", "Sensitive", ["g"]).set("text_input", "Other codes", "c; -99")
    study = dashboard.work.study
    assert (study.reading.join.to, study.reading.missing) == ("id", ("c", "-99"))
    dashboard.upload("corrected.csv", csv(marks[1:])).click('Join "who.csv" again')
    assert dashboard.work.study == study
    assert dashboard.work.table["g"].categories.values == ("a", "b")
    assert 'Your choices name "g"' in dashboard.click('Remove "who').text
    kept = dashboard.click("Go on without").work.study
    assert (kept.groups, kept.reading.missing) == ((), ("c", "-99"))


def test_a_loaded_study_says_how_its_table_is_read():
    study = SCORED.updated(reading={"header_row": 2})
    dashboard = Dashboard().open("data")
    dashboard.widget("file_uploader", "Study file").set_value(
        ("s.toml", study.to_toml().encode(), "")
    )
    dashboard.settle().widget("file_uploader", "one row per student").set_value(
        ("a.csv", b"Report,Spring,2024\n" + csv(SCORES.assign(**{"2024": 1})), "text/csv")
    )
    assert dashboard.settle().work.study == study


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (csv(WEIGHTED).rpartition(b",")[0], "cut off"),
        (b"%PDF-1.7\n" + bytes(range(256)) * 9, "not a text table"),
        (csv(WEIGHTED.assign(y=1)), "needs both outcomes"),
        (csv(WEIGHTED.assign(score=float("inf"))), "is infinite"),
        (csv(WEIGHTED.assign(w=-1)), "Weights must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_gets_a_plain_message_and_costs_no_choice(content, message):
    study = SCORED.updated(weight="w", use="support")
    dashboard = Dashboard(WEIGHTED, study).open("data")
    assert message in dashboard.upload("bad.csv", content).text
    assert dashboard.work.study == study


def test_a_later_file_keeps_the_choices_that_fit_it():
    coded = SCORES.assign(score=SCORES["score"].mask(SCORES.index < 20, -99))
    dashboard = Dashboard().open("data").upload("a.xlsx", excel(coded, "Autumn"))
    dashboard.work.study = SCORED.updated(reading={"sheet": "Autumn", "missing": [-99]})
    dashboard.upload("b.xlsx", excel(coded.assign(room=1), "Spring"))
    assert dashboard.work.study == SCORED.updated(reading={"missing": [-99]})
    assert dashboard.work.table["score"].missing.sum() == 20
    assert "did not fit this one" in dashboard.text
    again = dashboard.upload("c.xlsx", excel(coded.assign(room=2), "Summer"))
    assert "read with your choices for the last one" in again.text
    assert "were not applied" in dashboard.upload("other.csv", b"a,b\n1,-99\n2,3\n").text


def excel(frame, sheet):
    frame.to_excel(content := io.BytesIO(), sheet_name=sheet, index=False)
    return content.getvalue()


@pytest.mark.parametrize("how", ["forgotten", "replaced"])
def test_a_table_leaves_memory_once_it_is(how):
    dashboard = Dashboard().open("data").upload("a.csv", csv(SCORES))
    dashboard.work.study = SCORED
    table = weakref.ref(dashboard.open("audit").open("data").work.table)
    if how == "forgotten":
        dashboard.click("Forget it all")
    else:
        dashboard.upload("b.csv", b"a,b\n1,2\n").click("Dismiss").settle()
    gc.collect()
    assert table() is None
