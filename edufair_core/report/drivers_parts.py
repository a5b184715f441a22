"""The three stages as a section of a PDF."""

from collections.abc import Iterator

from edufair_core.auditing.result import Verdict
from edufair_core.auditing.sentences import Finding
from edufair_core.charts import drivers_charts as charts
from edufair_core.drivers.analysis import Analysis
from edufair_core.drivers.estimation import Estimation
from edufair_core.drivers.notices import screening_setting
from edufair_core.drivers.screening import Screening
from edufair_core.report import blocks
from edufair_core.report import drivers_tables as tables
from edufair_core.report.blocks import Block

_FITS_ACROSS = 5
_MOST_TERMS = 40
_MOST_BENCHMARKS = 10
# The grey frame: an estimate is no verdict on a gap.
_NEUTRAL: Verdict = "inconclusive"

_METHOD = (
    "Screening ranks terms by the LASSO (Tibshirani), L1 logistic regression and random forests "
    "(Breiman), each checked on held-out students.",
    "Unless they are given, controls are those that a LASSO finds to predict the outcome or the "
    "factor: post-double-selection (Belloni, Chernozhukov and Hansen).",
    "Estimates are by least squares, with robust (HC1) or clustered standard errors. With an "
    "instrument they are by two-stage least squares, with the set of Anderson and Rubin.",
    "Robustness values and bounds for something unmeasured follow Cinelli and Hazlett.",
)


def drivers_section(result: Analysis, level: int) -> Iterator[Block]:
    """Small levels are protected here. `level` is that of its headings."""
    shared = result.protected()
    yield blocks.paragraph(f'What goes with "{shared.data.outcome.name}"?')
    if answer := shared.answer:
        finding = Finding("", _NEUTRAL, answer[0], tuple(answer[1:]), ())
        yield blocks.verdict(finding, most=len(answer))
    for title, sentences in (
        ("Read with care", shared.cautions),
        ("What was used", shared.setting),
    ):
        if sentences:
            yield blocks.heading(title, level)
            yield blocks.bullets(sentences)
    if shared.estimation and shared.estimation.answer:
        yield from _estimation(shared.estimation, level)
    if shared.screening:
        yield from _screening(shared, shared.screening, level)
    yield blocks.heading("Method", level)
    study = shared.study
    settings = f"Levels under {study.min_group_size} students are left out or withheld."
    yield blocks.bullets([*_METHOD, f"{settings} Seed: {study.seed}."])


def _estimation(found: Estimation, level: int) -> Iterator[Block]:
    yield blocks.heading("Estimates", level)
    yield blocks.figures(charts.ladder_chart(found), charts.levels_chart(found), across=1)
    if found.instrument:
        yield blocks.table(tables.instrument_table(found, found.instrument))
    yield blocks.paragraph(tables.ladder_key(found))
    fits = found.fits
    across = -(-len(fits) // -(-len(fits) // _FITS_ACROSS))
    for start in range(0, len(fits), across):
        own = fits[start : start + across]
        table = tables.ladder_table(found, own, _MOST_TERMS)
        yield blocks.table(table if found.plain in own else table.iloc[:, :-1])
    if sensitivity := found.key_sensitivity:
        yield blocks.heading("How fragile is it?", level)
        yield blocks.figures(charts.contour_chart(found), across=1)
        yield blocks.table(tables.robustness_table(sensitivity))
        yield blocks.table(tables.bounds_table(found, sensitivity, _MOST_BENCHMARKS))
        yield blocks.paragraph(tables.SENSITIVITY_KEY)
    if found.selection and (found.selection.chosen or found.selection.forced):
        yield blocks.heading("Which step chose each control", level)
        yield blocks.table(tables.selection_table(found.selection).head(_MOST_TERMS))
        if len(found.selection.chosen) + len(found.selection.forced) > _MOST_TERMS:
            yield blocks.paragraph("The JSON lists the rest.")


def _screening(result: Analysis, screening: Screening, level: int) -> Iterator[Block]:
    importance, outcome = result.choices.importance, screening.data.outcome.name
    yield blocks.heading("Screening", level)
    lead = result.screened if result.estimation else []
    yield blocks.bullets([*lead, *screening_setting(screening)])
    yield blocks.table(tables.rankings_table(screening, importance))
    yield blocks.paragraph(tables.rankings_key(screening))
    yield blocks.table(tables.union_table(screening, importance))
    spread = charts.distribution_chart(outcome, screening.distribution)
    yield blocks.figures(spread, charts.correlation_chart(screening), across=1)
