import csv
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from edufair_core import audit
from edufair_core.auditing.charts.exact import abroca_chart
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.document.renderers.plotly import to_plotly
from edufair_core.document.renderers.svg import to_svg
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped

pytestmark = pytest.mark.slow

AWKWARD = ["=1+1", "<b>x</b>", "**a** [x](y)", '#read("x")', "$x^2$ 学生\x07"]


def test_the_pdf_holds_the_figures_of_the_json_and_no_student(pdf_text):
    table = stereotyped(600).assign(id=[f"S-{n}" for n in range(7000, 7600)])
    result = audit(table, TRAINED.updated(debias=["independence"]), explain=True)
    report, found = pdf_text(result.to_pdf("class.csv")), result.to_dict()
    for part in (found, found["debias"]["before"]):
        (gaps,) = part["attributes"]["g"]["gaps"].values()
        area, chance = gaps["abroca"]["value"], gaps["abroca"]["chance"]
        assert f"ABROCA {area:.3f}; chance alone gives about {chance:.3f}" in report
    tpr = found["debias"]["before"]["attributes"]["g"]["groups"]["0"]["tpr"]
    assert f"{tpr['value']:.1%} ({100 * tpr['low']:.1f} to {100 * tpr['high']:.1f})" in report
    for words in ("class.csv", "Reweighing", 'relies most on "x1"', "Method", "seed 0"):
        assert words in report
    assert "S-7" not in report + result.to_json()


def test_awkward_names_stay_text_in_the_pdf_the_charts_and_the_csv(pdf_text):
    result = audit(
        scored(dict.fromkeys(AWKWARD, 80)).rename(columns={"g": "@g"}), SCORED.updated(groups="@g")
    )
    report = pdf_text(result.to_pdf())
    for name in [*AWKWARD[:4], "$x^2$"]:
        assert name in report
    attribute = result.main.original.attributes[0]
    figure = to_plotly(abroca_chart(attribute.group("<b>x</b>"), attribute.reference))
    assert any(trace.name.startswith("&lt;b&gt;x") for trace in figure.data)
    rows = list(csv.reader(io.StringIO(csv_bytes(result.predictions()).decode("utf-8-sig"))))
    assert (rows[0][4], rows[1][4]) == ("'@g", "'=1+1")


@pytest.mark.parametrize(
    ("edit", "choices", "words"),
    [
        (lambda t: t, {"outcome": None}, "must wait for outcomes"),
        (lambda t: t.assign(score=t["score"] > 0.5), {}, "yes/no decision"),
        (
            lambda t: t.assign(
                score=np.take(["low", "medium", "high"], (t["score"] * 3).astype(int))
            ),
            {},
            "not probabilities",
        ),
        (
            lambda t: t.assign(y=t["y"] * (t["g"] == "a")),
            {"use": "support"},
            "There is no comparing",
        ),
        (lambda t: t, {"cutoff": 1, "use": "opportunity"}, "Nobody is flagged"),
    ],
)
def test_the_pdf_says_what_the_data_do_not_allow(pdf_text, edit, choices, words):
    result = audit(edit(scored({"a": 120, "b": 60})), SCORED.updated(**choices))
    assert words in pdf_text(result.to_pdf())


def test_a_chart_of_many_students_has_few_points():
    attribute = audit(scored({"a": 20_000, "b": 9_000}), SCORED).main.original.attributes[0]
    chart = abroca_chart(attribute.others[0], attribute.reference)
    for line, group in zip(chart.lines, attribute.groups, strict=True):
        assert len(line.x) <= 400
        assert np.trapezoid(line.y, line.x) == pytest.approx(group.curve.auc, abs=1e-3)


def test_charts_drawn_at_once_are_each_their_own():
    audits = (audit(scored({f"a{n}": 40, f"b{n}": 30}, seed=n), SCORED) for n in range(6))
    charts = [abroca_chart(*own.main.original.attributes[0].groups[::-1]) for own in audits]
    alone = [to_svg(chart, 3) for chart in charts]
    with ThreadPoolExecutor(len(charts)) as pool:
        assert list(pool.map(to_svg, charts, [3] * len(charts))) == alone
    assert len(set(alone)) == len(charts)
