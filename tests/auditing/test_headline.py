import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edufair_core.analysis import Analysis
from edufair_core.auditing.charts.overview import MOST_ROWS, overview_chart, people_chart
from edufair_core.auditing.charts.within import forest_chart
from edufair_core.auditing.disclosure.protection import groups_to_withhold, protect
from edufair_core.auditing.sentences.findings import findings
from edufair_core.auditing.sentences.headline import (
    caveats,
    certainty,
    headline,
    leading_attribute,
    next_step,
)
from edufair_core.auditing.sentences.key_figures import key_figures
from edufair_core.cohort.group_names import GroupName, people
from edufair_core.data.table import Table
from edufair_core.document.as_table import as_table
from edufair_core.document.renderers.plotly import to_plotly
from edufair_core.document.renderers.svg import to_svg
from tests.support.simulated import SCORED, scored

STUDY = SCORED.updated(use="support", outcome_name="failed", cutoff=0.5, resamples=50)


def school(**groups):
    """Each group is (missed, failed). As many passed, and a fifth of those are flagged."""
    rows = []
    for name, (missed, failed) in groups.items():
        rows += [(name, 1, n >= missed) for n in range(failed)]
        rows += [(name, 0, n < failed // 5) for n in range(failed)]
    table = pd.DataFrame(rows, columns=["g", "y", "score"])
    return table.assign(score=0.2 + 0.5 * table["score"] + np.linspace(0, 0.1, len(table)))


def audited(table, **changes):
    return Analysis(Table(table), STUDY.updated(**changes)).audit


@pytest.mark.parametrize(
    ("women", "men", "opening", "figures"),
    [
        ((430, 1000), (210, 1000), "Of students", "43 in 100 women, but 21 in 100 men"),
        ((1240, 4000), (1200, 4000), "The groups are within", "31 in 100 women and 30 in 100 men"),
        ((36, 100), (30, 100), "Cannot tell", "36 in 100 women and 30 in 100 men"),
        ((1380, 4000), (1200, 4000), "Too close to the tolerance", "women and 30 in 100 men"),
        ((3, 8), (1, 6), "Too few students", "3 of 8 women and 1 of 6 men"),
    ],
)
def test_a_headline_gives_the_verdict_and_both_rates_whatever_the_reference(
    women, men, opening, figures
):
    table = school(women=women, men=men)
    told = {
        (headline(own), certainty(own), next_step(own))
        for own in (audited(table, references={"g": name}) for name in ("women", "men"))
    }
    ((sentence, *more),) = told
    assert sentence.startswith(opening)
    assert sentence.endswith(f"{figures}.")
    assert len(sentence.split()) <= 26
    assert all(more)
    assert not re.search(r"[−+]\d", " ".join([sentence, *more]))


def test_groups_that_are_known_to_differ_a_little_ask_for_no_more_students():
    audit = audited(school(women=(1380, 4000), men=(1200, 4000)))
    # 4.5 ± 1.96 √(0.345 × 0.655 ÷ 4000 + 0.3 × 0.7 ÷ 4000) is 2.45 to 6.55 points.
    assert "differ a little: the real difference is likely 2 to 7 in 100" in certainty(audit)
    assert "students" not in next_step(audit)


def test_the_figures_and_the_dots_count_the_students():
    audit = audited(school(women=(430, 1000), men=(2, 40)))
    values = [value for value, _ in key_figures(audit)]
    assert values == ["2,080", f"{570 + 200 + 38 + 8}", "58 in 100", "About 380 more"]
    chart = people_chart(audit, audit.attributes[0])
    counts = [(crowd.label, crowd.marked, crowd.total) for crowd in chart.crowds]
    assert counts == [("women", 43, 100), ("men", 2, 40)]
    drawn = [
        (list(dots.marker.symbol).count("circle"), len(dots.x)) for dots in to_plotly(chart).data
    ]
    assert drawn == [(43, 100), (2, 40)]
    assert to_svg(chart, 3.3).count("<use ") == 140


def test_weighted_students_are_never_told_as_a_count():
    table = school(women=(3, 8), men=(1, 6))
    audit = audited(table.assign(w=1 + np.arange(len(table)) % 3), weight="w")
    assert not re.search(r"\d of \d", headline(audit))


def test_the_gap_leads_and_eighty_groups_keep_their_two_ends():
    table = school(**{f"land {n}": (90 if n == 41 else 25 + n % 9, 100) for n in range(80)})
    table["h"] = np.resize(["x", "z"], len(table))
    audit = audited(table, groups=["h", "g"], intersect=False, cluster="", id="")
    assert "90 in 100 land 41 students, but 25 in 100" in headline(audit)
    first, second = overview_chart(audit).panels
    assert (first.heading, first.status, second.heading) == ("g", "Gap", "h")
    assert len(first.rows) + len(second.rows) == MOST_ROWS
    assert [first.rows[0].text, first.rows[-1].text] == ["90 in 100", "25 in 100"]
    assert len(overview_chart(audit, most=None).panels[0].rows) == 80


def test_a_protected_audit_shows_nothing_of_a_withheld_group():
    audit = audited(school(women=(40, 100), men=(30, 100), others=(90, 100)))
    hidden = replace(groups_to_withhold(audit), keys={"g": {"others"}})
    safe = protect(audit, hidden)
    assert "90 in 100 others" in headline(audit)
    assert headline(safe) == "g shows a gap in who is missed; its figures are withheld."
    for chart in (overview_chart(safe), people_chart(safe, leading_attribute(safe))):
        for shown in (as_table(chart).to_csv(), to_svg(chart, 3.3), to_plotly(chart).to_json()):
            assert "women" in shown
            assert "others" not in shown


def test_what_is_assumed_or_left_open_stands_beside_the_verdict():
    table = school(women=(430, 1000), men=(210, 1000))
    assert caveats(audited(table)) == []
    assert caveats(audited(table, cutoff=None)) == ["The cut-off is assumed"]
    assert headline(audited(table, cutoff=1.0)) == "There is no verdict, because nobody is flagged."
    waiting = audited(table.drop(columns="y"), outcome=None, positive=[])
    assert caveats(waiting) == ["Outcomes are not known yet"]
    assert overview_chart(waiting).title == "Who is flagged"


def test_gaps_that_no_cutoff_affects_can_pass_when_nobody_is_flagged():
    gaps = audited(scored({"a": 9000, "b": 8000}), cutoff=1.0).attributes[0].others[0].gaps
    for metric in ("abroca", "auc_difference", "calibration_difference"):
        assert gaps[metric].verdict == "within_tolerance"
    assert gaps["fnr_difference"].verdict == "inconclusive"


@pytest.mark.parametrize("reference", ["women", "men"])
@pytest.mark.parametrize("use", ["support", "opportunity"])
def test_a_gap_has_the_sign_of_the_tables_in_charts_and_sentences(use, reference):
    table = school(women=(700, 1000), men=(210, 1000))
    table["module"] = np.resize(["A", "B"], len(table))
    audit = audited(table, use=use, references={"g": reference}, within=["module"])
    (attribute,) = audit.attributes
    in_table = attribute.others[0].gaps[attribute.lead].estimate
    drawn = forest_chart(audit, "module", attribute.within[0].patterns[0]).rows[0].estimate
    ends = [(own.value, own.low, own.high) for own in (drawn, in_table)]
    assert ends[0] == pytest.approx(ends[1])
    told = " ".join(findings(audit)[0].texts)
    assert not re.search(r"[−+]\d", told)
    if use == "opportunity":
        assert f"{in_table.low:.2f} to {in_table.high:.2f} times that for {reference}" in told
        assert f"{in_table.value:.2f} times as often as {reference}" in told


@pytest.mark.parametrize(
    ("values", "phrase"),
    [
        ({"gender": "F", "age": "0-35"}, 'students with gender "F" and age 0-35'),
        ({"sex": "women", "race": "Black students"}, "Black women"),
        ({"sex": "Female", "age": "under 19"}, "Female students with age under 19"),
        ({"sex": "women", "race": "students of other races"}, "women of other races"),
        ({"sex": "Not recorded"}, "students with sex not recorded"),
        ({"sex": "boys", "language": "native speakers"}, "boys who are native speakers"),
    ],
)
def test_a_group_is_named_as_a_colleague_would(values, phrase):
    assert people([GroupName(*item) for item in values.items()]) == phrase


@pytest.mark.parametrize(("missed", "warned"), [(2000, True), (800, False)])
def test_a_model_that_misses_half_of_every_group_is_not_passed_in_silence(missed, warned):
    step = next_step(audited(school(women=(missed, 4000), men=(missed, 4000))))
    assert ("even-handed, but it misses 50 in 100 students who failed" in step) == warned
    assert ("Keep the report" in step) != warned


def test_an_assumed_cutoff_is_the_first_thing_to_settle():
    audit = audited(school(women=(430, 1000), men=(210, 1000)), cutoff=None)
    assert next_step(audit).startswith("First give the cut-off")


def test_only_three_groups_or_more_can_be_merged():
    two = {"women": (3, 8), "men": (1, 6)}
    assert "merge" not in next_step(audited(school(**two)))
    assert "merge" in next_step(audited(school(**two, others=(2, 7))))


def test_unequal_flags_that_follow_unequal_outcomes_accuse_nobody():
    table = school(women=(60, 200), men=(60, 200))
    passing = pd.DataFrame({"g": "women", "y": 0, "score": np.linspace(0.1, 0.3, 400)})
    audit = audited(pd.concat([table, passing], ignore_index=True))
    told = " ".join(findings(audit)[0].asides)
    assert "the difference follows the groups' recorded outcomes" in told
    assert "reaches" not in told
    assert caveats(audit) == [
        "A gap in who is wrongly flagged would matter if flags led to a sanction"
    ]


def test_the_overview_has_one_scale_and_leaves_intersections_grey():
    table = school(women=(430, 1000), men=(10, 40))
    table["race"] = np.resize(["Black students", "White students"], len(table))
    panels = {
        own.heading: own.rows for own in overview_chart(audited(table, groups=["g", "race"])).panels
    }
    assert [row.text for row in panels["g"]] == ["43 in 100", "25 in 100 (10 of 40)"]
    assert "Black women" in [row.label for row in panels["Combined"]]
    assert all(row.style < 0 for row in panels["Combined"])
