"""What a reader can recover from all of a result's exports together."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import orth

from benchmarks.real_data import ESSAYS, PISA_2022
from edufair_core import AuditResult, Study, audit, compare_models, find_drivers, read_table
from edufair_core.analyses.drivers import section
from edufair_core.analysis import Analysis
from edufair_core.auditing.charts import exact as audit_charts
from edufair_core.auditing.exports.json import audit_json
from edufair_core.document import blocks
from edufair_core.document.charts import Histogram, LineChart
from edufair_core.document.origin import Origin
from edufair_core.modelling.saved.file import parse_model
from edufair_core.stats.stepping import candidate_cutoffs, safe_cutoffs
from edufair_core.ui.widgets.passing_on import passing_on_sentence
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped, summary


def charts_of(result, kind=LineChart):
    body = result.document(Origin()).body
    figures = (block for block in body if isinstance(block, blocks.Figures))
    return [chart for block in figures for chart in block.charts if isinstance(chart, kind)]


def coordinates(result):
    lines = [own for chart in charts_of(result) for own in (*chart.lines, chart.shade) if own]
    frames = [[*(chart.x.range or ()), chart.cutoff or 0] for chart in charts_of(result)]
    return np.concatenate([[], *frames, *(np.append(own.x, own.y) for own in lines)])


def everything(result):
    """All that is passed on, with the workbook's sheets and each chart's coordinates."""
    book = zipfile.ZipFile(io.BytesIO(result.to_xlsx()))
    sheets = [book.read(name).decode() for name in book.namelist() if name.startswith("xl/")]
    body = [b for b in result.document(Origin()).body if not isinstance(b, blocks.Figures)]
    bars = [chart.heights.tolist() for chart in charts_of(result, Histogram)]
    return result.to_json(), sheets, repr(body), coordinates(result).tolist(), bars


def assert_no_score_shows(result, score):
    numbers = [float(text) for text in re.findall(r"-?\d+\.\d+", result.to_json())]
    shown = np.append(coordinates(result), numbers)
    assert not np.isclose(shown[:, None], np.asarray(score), rtol=0, atol=1e-12).any()


def counted_sets(result, table, columns):
    """The rows that each vertex of the ROC curves and of the sweep counts, as a reader has it."""
    groups = {"all": table}
    for names in (*([name] for name in columns), columns):
        for key, rows in table.groupby(names):
            groups[" & ".join(f"{n} = {k}" for n, k in zip(names, key, strict=True))] = rows
    found = []
    for chart in charts_of(result):
        if chart.title in ("ROC curves", "Before", "After"):
            for line in chart.lines:
                rows = groups[line.label.partition(" (")[0]].sort_values("score", ascending=False)
                counts = np.rint(line.x * (1 - rows.y).sum() + line.y * rows.y.sum()).astype(int)
                assert np.diff(counts).min() >= 10
                found += [table.index.isin(rows.index[:count]) for count in counts[1:]]
        elif chart.title.startswith("Precision and recall"):
            found += [table.score >= cutoff for cutoff in chart.lines[0].x]
        elif chart.title == "Score distributions":
            for line in chart.lines:
                inside = table.index.isin(groups[line.label].index)
                found += [inside & (table.score >= edge) for edge in np.unique(line.x)[:-1]]
    return np.array(found, dtype=float)


@pytest.mark.parametrize(("n", "debias"), [(200, []), (400, []), (400, ["group-cutoffs"])])
def test_no_sum_or_difference_of_curves_is_about_a_few_students(n, debias):
    table = scored({"a": n // 2, "b": n // 3, "c": n // 6}, seed=n)
    table["h"] = np.random.default_rng(0).choice(["u", "v"], len(table))
    result = audit(table, SCORED.updated(groups=["g", "h"], debias=debias))
    known = counted_sets(result, table, ["g", "h"])
    assert len(known) > n / 40
    # Anything in the span that is confined to under 10 students gives one of them over 1/9.
    assert np.square(orth(known.T)).sum(axis=1).max() < 1 / 9
    assert_no_score_shows(result, table.score)


def test_steps_count_students_and_not_rows():
    student, everyone = np.repeat(np.arange(40), 12), np.ones(480, dtype=bool)
    score = np.sort(np.random.default_rng(0).random(480))
    candidates = candidate_cutoffs(score, 0.5, 6)
    (cutoffs,) = safe_cutoffs(score, student, [], [everyone], candidates, 10)
    assert len(cutoffs)
    assert pd.Series(student).groupby(np.searchsorted(cutoffs, score)).nunique().min() >= 10


def test_curves_of_thousands_stay_close_to_the_exact_ones():
    result = audit(scored({"a": 2500, "b": 1500}), SCORED)
    attribute = result.main.original.attributes[0]
    drawn = next(chart for chart in charts_of(result) if chart.title == "ROC curves")
    for line, group in zip(drawn.lines, attribute.groups, strict=True):
        assert len(line.x) > 40
        assert np.trapezoid(line.y, line.x) == pytest.approx(group.curve.auc, abs=0.003)


def test_a_class_of_28_gives_no_pupil_away(shared, pdf_text):
    table = read_table(shared.parent / "faults/class-of-28.csv")
    study = Study(outcome="Result", positive=["Fail"], groups=["Gender", "EAL"], score="Risk")
    result = audit(table, study)
    assert_no_score_shows(result, table.Risk.astype(float))
    assert all(len(np.unique(line.x)) <= 3 for chart in charts_of(result) for line in chart.lines)
    assert "steps of at least 10 students" in pdf_text(result.to_pdf())


@pytest.mark.parametrize("stretch", [1, 731.7])
def test_the_highest_score_moves_no_vertex_and_no_axis_far(stretch):
    table = scored({"a": 150, "b": 150})
    table["score"] *= stretch
    changed = table.copy()
    changed.loc[table.score.idxmax(), "score"] += 0.001 * stretch
    before, after = (audit(own, SCORED) for own in (table, changed))
    assert_no_score_shows(before, table.score)
    for old, new in zip(charts_of(before), charts_of(after), strict=True):
        if old.title != "Calibration":
            assert old.x.range == new.x.range
            for a, b in zip(old.lines, new.lines, strict=True):
                assert np.array_equal([a.x, a.y], [b.x, b.y])


def test_the_curves_of_models_and_classes_are_stepped():
    table = stereotyped(120)
    result = compare_models(table, TRAINED.updated(resamples=50))
    positives = table.y.sum()
    (curves,) = (chart for chart in charts_of(result) if chart.subtitle.startswith("With AUC"))
    for line in curves.lines:
        assert np.diff(line.x * (120 - positives) + line.y * positives).min() > 9.99
    table["y"] = pd.qcut(table.x1 + table.x3, 3, labels=["art", "law", "maths"]).astype(str)
    lines = [
        own for chart in charts_of(audit(table, TRAINED.without("positive"))) for own in chart.lines
    ]
    assert lines
    assert all(len(line.x) <= table.g.value_counts().max() / 10 + 1 for line in lines)


def test_exports_refuse_what_has_not_passed_the_gate():
    exact = audit(scored({"a": 50, "b": 50}), SCORED).main.original
    with pytest.raises(ValueError, match="gate"):
        audit_json(exact)
    with pytest.raises(ValueError, match="only steps"):
        blocks.Figures.of(audit_charts.tradeoff_chart(exact))


def test_the_default_cutoff_flags_as_many_as_have_the_outcome_and_is_nobodys_score():
    table = scored({"a": 50, "b": 50})
    cutoff = summary(table)["cutoff"]["value"]
    assert cutoff not in table.score.to_numpy()
    assert (table.score >= cutoff).sum() == table.y.sum()


def test_a_band_starts_at_a_value_of_many_students_or_of_none():
    table = scored({"a": 200})
    table["g"] = np.random.default_rng(0).normal(30_000, 9000, 200).round(2)
    groups = summary(table)["attributes"]["g"]["groups"]
    assert [group["n"] for group in groups.values()] == [50] * 4
    edges = {float(text) for name in groups for text in re.findall(r"[\d.]+", name)}
    assert len(edges) == 3
    assert edges.isdisjoint(table.g)
    table["g"] = 10 + np.arange(200) % 16
    assert "under 13" in summary(table)["attributes"]["g"]["groups"]


def with_three_others(study):
    table = stereotyped(300).assign(g=lambda own: own.g.map({0: "F", 1: "M"}))
    table.loc[[4, 90, 200], "g"] = ["X", "X", None]
    return table.assign(score=1 / (1 + np.exp(-table.x1))) if study.score else table


@pytest.mark.parametrize("study", [SCORED, TRAINED, TRAINED.updated(debias=["group-cutoffs"])])
def test_nothing_about_a_tiny_group_changes_any_export(study):
    table = with_three_others(study)
    changed = table.copy()
    changed.loc[[4, 200], "y"] ^= 1
    changed.loc[[4, 90], ["x1", *table.columns.intersection(["score"])]] = 0.123
    before, after = (audit(own, study, sources=True) for own in (table, changed))
    assert everything(before) == everything(after)
    found = before.to_dict()
    assert not before.withholds
    own, alone = (
        found["attributes"]["g"],
        summary(table.drop([4, 90, 200]), study)["attributes"]["g"],
    )
    assert own["not_judged"] == ["X", "Not recorded"]
    assert own["groups"]["X"]["n"] is None
    assert all(own["groups"][key] == alone["groups"][key] for key in "FM")
    assert own["worst_pair"] == alone["worst_pair"]
    assert sum(found["rows"]["left_out"].values()) == 3


@pytest.mark.parametrize("study", [SCORED, TRAINED, TRAINED.updated(debias=["group-cutoffs"])])
def test_those_set_aside_still_get_a_score(study):
    table = with_three_others(study)
    result = audit(table, study, explain=True)
    personal = result.predictions()
    assert personal.row.tolist() == list(range(1, 301))
    assert personal.outcome.tolist() == table.y.tolist()
    assert np.corrcoef(personal.score, table.x1)[0, 1] > 0.7
    story = result.student(row=91)
    assert story.score == pytest.approx(personal.score[90])
    assert story.base + sum(story.parts.values()) == pytest.approx(story.score)
    assert story.flagged == personal.flagged[90] == (story.score >= result.main.final.cutoff)


def test_those_set_aside_still_get_a_class():
    table = with_three_others(TRAINED)
    table["y"] = pd.qcut(table.x1 + table.x2, 3, labels=["art", "law", "maths"]).astype(str)
    result = audit(table, TRAINED.without("positive").updated(features=["x1", "x2"]))
    personal = result.predictions()
    assert personal.outcome.tolist() == table.y.tolist()
    assert (personal.predicted_class == table.y)[[4, 90, 200]].sum() >= 2
    assert result.student(row=5).score == pytest.approx(personal.score[4])


@pytest.mark.parametrize(
    ("file", "study"),
    [
        (PISA_2022, Study(outcome="PV1MATH", below=420, groups=["ST004D01T"], features=["ESCS"])),
        (ESSAYS[0], ESSAYS[1].updated(text=None, features=["Grammar"], intersect=True)),
    ],
)
def test_a_lone_blank_leaves_the_main_groups_of_real_data_as_they_are(shared, file, study):
    def main_groups(table):
        found = summary(table, study, resamples=50, cluster="")["attributes"]
        return {
            name: (own["verdict"], {g["label"] for g in own["groups"].values() if g["n"]})
            for name, own in found.items()
        }

    table = read_table(file).dropna(subset=list(study.groups)).reset_index(drop=True)
    blank = table.assign(**{study.groups[0]: table[study.groups[0]].mask(table.index == 7)})
    assert main_groups(blank) == main_groups(table)


def page_one(result):
    return " ".join(map(str, result.document(Origin()).cover))


def test_page_one_names_the_worst_cell_with_the_screens_figures():
    table = scored({"a": 900, "b": 700, "c": 500}).sample(frac=1, random_state=0, ignore_index=True)
    table["h"] = np.resize(["u", "v", "w"], 2100)
    table.loc[(table.g == "c") & (table.h == "v"), "score"] *= 0.3
    for tiny in ([("a", "w")], [("a", "w"), ("b", "u")]):
        own = table
        for g, h in tiny:
            own = own.drop(own.index[(own.g == g) & (own.h == h)][6:])
        result = audit(own, SCORED.updated(groups=["g", "h"], use="support"))
        worst = result.main.original.attributes[2].worst
        assert worst.worse.key == "c × v"
        rates = [
            f"{100 * g.figures['fnr'].value:.0f} in 100 among {g.label}"
            for g in (worst.worse, worst.better)
        ]
        assert " and ".join(rates) in page_one(result)


def test_a_group_that_all_failed_is_withheld_with_what_would_give_it_away():
    table = scored({"a": 200, "b": 150, "c": 100, "d": 12})
    table.loc[table.g == "d", "y"] = 1
    found = audit(table, SCORED, sources=True).to_dict()
    groups = found["attributes"]["g"]["groups"]
    assert [groups[key]["n"] for key in "abcd"] == [200, 150, None, None]
    assert "g = d" not in str(found["diagnosis"]).replace("g = c plus g = d", "")
    usual = scored({"a": 200, "b": 150, "d": 12}, rate=0.1)
    usual.loc[usual.g == "d", "y"] = 0
    assert not summary(usual)["withheld"]


def test_a_group_of_one_class_is_withheld_for_every_class():
    table = scored({"a": 120, "b": 90, "c": 60, "d": 12})
    table["y"] = np.where(table.g == "d", "law", np.resize(["art", "law", "maths"], len(table)))
    found = audit(table, TRAINED.without("positive")).to_dict()
    assert list(found["attributes"]["g"]["groups"])[:2] == ["a", "b"]
    for own in found["classes"].values():
        assert [own["attributes"]["g"]["groups"][key]["n"] for key in "cd"] == [None, None]


def test_a_stratum_in_which_a_group_all_failed_is_withheld():
    table = scored({"a": 600, "b": 600})
    table["module"] = np.resize(["p", "q", "r", "s"], 1200)
    table.loc[(table.g == "b") & (table.module == "p"), "y"] = 1
    strata = summary(table, within=["module"])["attributes"]["g"]["within"]["module"]["strata"]
    shown = [
        name for name, own in strata.items() if own["b"]["fnr_difference"]["value"] is not None
    ]
    assert len(shown) == 2
    assert "p" not in shown


def pupils(others):
    rng = np.random.default_rng(0)
    sex = ["F"] * 160 + ["M"] * 139 + others
    return pd.DataFrame(
        {"sex": sex, "x": rng.normal(size=len(sex)), "y": rng.integers(2, size=len(sex))}
    )


DRIVERS = Study(outcome="y", positive=[1], drivers={"factor": "sex", "subsamples": 5})


@pytest.mark.parametrize("other", ["X", None])
def test_one_students_outcome_changes_no_export_of_drivers(other):
    table = pupils([other])
    changed = table.assign(y=np.where(table.index == 299, 1 - table.y, table.y))
    before, after = (find_drivers(own, DRIVERS) for own in (table, changed))
    assert everything(before) == everything(after)
    means = table.groupby("sex").y.mean()
    assert before.to_dict()["raw"]["sex=M"]["value"] == pytest.approx(means.M - means.F)


def test_a_level_that_all_failed_does_not_follow_from_the_other_levels():
    table = pupils(["W"] * 40 + ["X"] * 12)
    table.loc[table.sex == "X", "y"] = 1
    result = find_drivers(table, DRIVERS.updated(drivers=dict(DRIVERS.drivers) | {"level": "M"}))
    assert list(result.to_dict()["raw"]) == ["sex=M"]
    assert "sex=X" not in result.to_json()


@pytest.mark.parametrize(("blanks", "shown"), [(0, True), (1, False), (30, True)])
def test_drivers_stand_beside_an_audit_unless_a_few_students_lie_between(blanks, shown):
    table = pupils(["X"])
    table["z"] = table.x.mask(table.index < blanks) ** 2
    choices = {"factor": "z", "controls": [], "screen": False}
    study = DRIVERS.updated(groups=["sex"], resamples=50, drivers=choices)
    result = AuditResult.of(
        Analysis.of_frame(table, study), ready={section.DRIVERS: find_drivers(table, study)}
    )
    assert ("drivers" in result.to_dict()) == shown
    assert ("What goes with" in repr(result.document(Origin()).body)) == shown


def test_files_are_not_called_safe_once_the_limit_is_lowered():
    assert "pass them on" in passing_on_sentence(Study(), "the files")
    assert "pass them on" not in passing_on_sentence(Study(min_group_size=9), "the files")


@pytest.mark.parametrize(("model", "personal"), [("logistic", False), ("lightgbm", True)])
def test_a_model_of_trees_says_that_it_is_personal(model, personal):
    content = audit(stereotyped(200), TRAINED.updated(model=model)).to_model()
    assert ("personal data" in parse_model(content, "model.json").description) == personal
