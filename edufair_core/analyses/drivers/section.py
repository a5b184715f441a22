"""The three stages as a section of a PDF."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.drivers import charts, tables
from edufair_core.analyses.drivers.answer import DriversAnswer
from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.json import drivers_json
from edufair_core.analyses.drivers.notices import screening_setting
from edufair_core.analyses.drivers.screening.screening import Screening
from edufair_core.analyses.section import OPENING, Protected, Section, Topic
from edufair_core.auditing.result import Audit, Verdict
from edufair_core.cohort.design.students import student_codes
from edufair_core.document import blocks
from edufair_core.document.blocks import Block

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


_WITHHELD = (
    "These results are withheld. Their rows differ from the audit's by only a few "
    "students, whose outcomes would follow from the two totals. Filling blanks on the "
    "Drivers page, or leaving those rows out of the table, avoids this."
)


def _section(found: DriversAnswer, protected: Protected) -> Section:
    if not may_stand_beside(found, protected.audit):
        return Section("drivers", dict, lambda: [blocks.Paragraph(_WITHHELD)], run=Run("drivers"))
    return Section(
        "drivers",
        lambda: {"drivers": drivers_json(found)},
        partial(drivers_blocks, found, level=2),
        run=Run("drivers"),
    )


DRIVERS = Topic(_section)


def may_stand_beside(drivers: DriversAnswer, audit: Audit) -> bool:
    """In one report, two totals of one outcome must not differ by just a few students."""
    cohort, shared = audit.cohort, drivers.protected()
    if (
        audit.study.outcome is None
        or cohort.table[audit.study.outcome].name != shared.data.outcome.name
    ):
        return True
    student = student_codes(cohort.identifier, np.arange(len(cohort.table)))
    used = [shared.data, shared.estimation.data] if shared.estimation else [shared.data]
    apart = (len(np.unique(student[np.setxor1d(own.rows, cohort.rows)])) for own in used)
    return not any(0 < count < audit.study.min_group_size for count in apart)


def drivers_blocks(result: DriversAnswer, level: int) -> Iterator[Block]:
    """Small levels are protected here. `level` is that of its headings."""
    shared = result.protected()
    yield blocks.Paragraph(f'What goes with "{shared.data.outcome.name}"?')
    if answer := shared.answer:
        yield blocks.Callout(_NEUTRAL, answer[0], answer[1:])
    for title, sentences in (
        ("Read with care", shared.cautions),
        ("What was used", shared.setting),
    ):
        if sentences:
            yield blocks.Heading(title, level)
            yield blocks.Bullets(sentences)
    if shared.estimation and shared.estimation.answer:
        yield from _estimation(shared.estimation, level)
    if shared.screening:
        yield from _screening(shared, shared.screening, level)
    yield blocks.Heading("Method", level)
    study = shared.study
    settings = f"Levels under {study.min_group_size} students are left out or withheld."
    yield blocks.Bullets([*_METHOD, f"{settings} Seed: {study.seed}."])


def drivers_brief(result: DriversAnswer, source: str) -> list[blocks.Part]:
    """Return the answer, its chart and its cautions, for a report that holds no audit."""
    shared = result.protected()
    question = f'What goes with "{shared.data.outcome.name}"?'
    opening: list[Block] = [blocks.Paragraph(f"{question} Data: {source}." if source else question)]
    if answer := shared.answer:
        opening.append(blocks.Callout(_NEUTRAL, answer[0], answer[1:], large=True))
    if shared.estimation and shared.estimation.answer:
        opening.append(blocks.Figures.of(charts.ladder_chart(shared.estimation), across=1))
    elif shared.screening:
        opening.append(blocks.Figures.of(charts.correlation_chart(shared.screening), across=1))
    return [
        blocks.Part(OPENING, opening),
        blocks.Part("Read with care", [blocks.Bullets([text]) for text in shared.cautions]),
        blocks.Part("What was used", [], [blocks.Bullets(shared.setting)]),
    ]


def _estimation(found: Estimation, level: int) -> Iterator[Block]:
    yield blocks.Heading("Estimates", level)
    yield blocks.Figures.of(charts.ladder_chart(found), charts.levels_chart(found), across=1)
    if found.instrument:
        yield blocks.Table.of(tables.instrument_table(found, found.instrument))
    yield blocks.Paragraph(tables.ladder_key(found))
    fits = found.fits
    across = -(-len(fits) // -(-len(fits) // _FITS_ACROSS))
    for start in range(0, len(fits), across):
        own = fits[start : start + across]
        table = tables.ladder_table(found, own, _MOST_TERMS)
        yield blocks.Table.of(table if found.plain in own else table.iloc[:, :-1])
    if sensitivity := found.key_sensitivity:
        yield blocks.Heading("How fragile is it?", level)
        yield blocks.Figures.of(charts.contour_chart(found), across=1)
        yield blocks.Table.of(tables.robustness_table(sensitivity))
        yield blocks.Table.of(tables.bounds_table(found, sensitivity, _MOST_BENCHMARKS))
        yield blocks.Paragraph(tables.SENSITIVITY_KEY)
    if found.selection and (found.selection.chosen or found.selection.forced):
        yield blocks.Heading("Which step chose each control", level)
        yield blocks.Table.of(tables.selection_table(found.selection).head(_MOST_TERMS))
        if len(found.selection.chosen) + len(found.selection.forced) > _MOST_TERMS:
            yield blocks.Paragraph("The JSON lists the rest.")


def _screening(result: DriversAnswer, screening: Screening, level: int) -> Iterator[Block]:
    importance, outcome = result.choices.importance, screening.data.outcome.name
    yield blocks.Heading("Screening", level)
    lead = result.screened if result.estimation else []
    yield blocks.Bullets([*lead, *screening_setting(screening)])
    yield blocks.Table.of(tables.rankings_table(screening, importance))
    yield blocks.Paragraph(tables.rankings_key(screening))
    yield blocks.Table.of(tables.union_table(screening, importance))
    spread = charts.distribution_chart(outcome, screening.distribution)
    yield blocks.Figures.of(spread, charts.correlation_chart(screening), across=1)
