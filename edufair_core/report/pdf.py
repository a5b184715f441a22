"""The PDF report: its sections, and their compilation by typst."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path

import matplotlib
import pandas as pd
import typst

from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences import (
    MOST_SENTENCES,
    by_concern,
    findings,
    lead_question,
    tolerance_text,
)
from edufair_core.charts import audit_charts
from edufair_core.charts.explain_charts import waterfall_chart
from edufair_core.classes.audit import ClassAudit
from edufair_core.debias.recipe import Recipe
from edufair_core.explain.student import StudentStory
from edufair_core.progress import Progress
from edufair_core.report import blocks, tables
from edufair_core.report.blocks import Block
from edufair_core.report.compare_parts import comparison_section
from edufair_core.report.contents import Contents
from edufair_core.report.diagnosis_parts import diagnosis_section
from edufair_core.report.explain_parts import after_section, explanation_section
from edufair_core.report.first_phase_parts import first_phase_section
from edufair_core.report.model_parts import models_section
from edufair_core.report.resilience_parts import resilience_section
from edufair_core.terms import LEARNERS, USES

MOST_PAIRS_DRAWN = 3
MOST_GROUPS_IN_FULL = 8
_GROUPS_ACROSS = 4

_METHOD = (
    "Each group is compared with a reference group. All intervals are 95% intervals, and count "
    "students rather than rows.",
    "A gap is reported when the estimate lies outside the tolerance and differs from no gap beyond "
    "chance, after Holm's correction for the number of comparisons. Within tolerance means that "
    "the whole interval lies inside the tolerance. Anything else is inconclusive, as is any "
    "comparison with fewer than 10 students in a class that it needs (20 for ABROCA).",
    "ABROCA (Gardner, Brooks and Baker 2019) and MADD (Verger and colleagues 2023) are above 0 "
    "even when groups are treated alike. The chance level is their median when students are "
    "shuffled between the groups.",
    "Rates have Wilson intervals, which are combined by Newcombe's method for differences and "
    "ratios. A change made by a debiaser is measured by resampling the same students for both "
    "models.",
    "The ratio band of 0.8 to 1.25 comes from US employment practice. It is a screen, not a legal "
    "test. This report says what was measured, and does not certify the model.",
)


def render_pdf(contents: Contents, source: str, progress: Progress) -> bytes:
    closing = _closing(_settings(contents.final, contents.recipe, source))
    return _render(chain(_sections(contents, source), closing), progress)


def render_class_pdf(
    found: ClassAudit, sections: Iterable[Block], source: str, progress: Progress
) -> bytes:
    first, outcome = found.audits[0], f'the class of "{found.classes.column}"'
    opening = blocks.paragraph(_opening(first, source, f"predicts {outcome}"))
    closing = _closing(_settings(first, Recipe(), source) | {"Outcome": outcome.capitalize()})
    return _render(chain([opening], sections, closing), progress)


def _render(sections: Iterable[Block], progress: Progress) -> bytes:
    body: list[Block] = []
    for block in sections:
        progress.report("Drawing the report", len(body), len(body) + 15)
        body.append(block)
    return compile_pdf("Fairness audit", body)


def render_student_pdf(story: StudentStory) -> bytes:
    body = [
        blocks.paragraph("This page is personal data."),
        blocks.paragraph(story.sentence),
        blocks.figures(waterfall_chart(story), across=1),
    ]
    return compile_pdf("One student's score", body)


def compile_pdf(title: str, body: list[Block]) -> bytes:
    document = {"title": title, "date": date.today().isoformat(), "blocks": body}
    return typst.compile(
        Path(__file__).with_name("template.typ"),
        sys_inputs={"document": json.dumps(document)},
        font_paths=_fonts(),
        pdf_standards=["ua-1"],
    )


@cache
def _fonts() -> typst.Fonts:
    """matplotlib brings DejaVu Sans, and a last-resort font for any character that others lack."""
    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path()) / "fonts" / "ttf"])


def _sections(contents: Contents, source: str) -> Iterator[Block]:
    yield from _verdicts(contents, source)
    audit = contents.original
    if contents.resilience:
        yield from resilience_section(contents.resilience)
    if not audit.overall.withheld:
        for attribute in audit.attributes:
            yield from _attribute(audit, attribute)
        yield blocks.heading("All students together")
        yield blocks.table(tables.figures_table([audit.overall]))
        if audit.cohort.scale.kind != "decision":
            yield blocks.figures(audit_charts.tradeoff_chart(audit))
        if contents.first_phase:
            yield from first_phase_section(contents.first_phase)
        yield from diagnosis_section(contents.diagnosis or {})
        yield from _debiasing(contents)
    if contents.comparison:
        yield from comparison_section(contents.comparison)
    if contents.models:
        yield from models_section(contents.models)
    if contents.explanation:
        yield from explanation_section(
            contents.explanation, contents.original, bool(contents.debiased)
        )
        if contents.explanation_after:
            yield from after_section(
                contents.explanation, contents.explanation_after, contents.final
            )


def _closing(settings: Mapping[str, object]) -> Iterator[Block]:
    yield blocks.heading("Method")
    yield blocks.bullets(_METHOD)
    yield blocks.heading("Terms", 2)
    yield blocks.table(tables.glossary_table())
    yield blocks.heading("Settings")
    lines = [item for item in settings.items() if item[1]]
    yield blocks.table(pd.DataFrame(lines, columns=["Setting", "Value"]))


def _opening(audit: Audit, source: str, does: str) -> str:
    return (
        f"This audit{f' of {source}' if source else ''} concerns a model that {does}. Intended "
        f"use: {USES[audit.study.use].lower()}. The verdicts rest on {lead_question(audit)} "
        f"({GAPS[audit.lead].name})."
    )


def _verdicts(contents: Contents, source: str) -> Iterator[Block]:
    audit = contents.original
    yield blocks.paragraph(_opening(audit, source, f"flags students {audit.cohort.words.positive}"))
    yield blocks.heading("Verdicts")
    for finding in findings(audit):
        yield blocks.verdict(finding, most=2)
    if sentences := contents.debias_sentences:
        yield blocks.paragraph(
            f"These verdicts are for the model as it stands. {sentences[0]} "
            'The section "Debiasing" gives the result.'
        )
    if contents.causes_and_remedies:
        yield blocks.heading("Sources and remedies", 2)
        yield blocks.bullets(contents.causes_and_remedies)
    if contents.warnings:
        yield blocks.heading("Read with care", 2)
        yield blocks.bullets(contents.warnings)
    if contents.setting:
        yield blocks.heading("What was audited", 2)
        yield blocks.bullets(contents.setting)


def _attribute(audit: Audit, attribute: AttributeAudit) -> Iterator[Block]:
    reference = attribute.reference
    yield blocks.heading(attribute.name, new_page=True)
    finding = next(found for found in findings(audit) if found.attribute == attribute.name)
    yield blocks.verdict(finding, most=MOST_SENTENCES + 2)
    compared = [g for g in by_concern(attribute, audit.lead) if g.n and reference.n]
    if len(compared) > 1:
        yield blocks.figures(
            audit_charts.roc_chart(audit, attribute),
            audit_charts.gap_chart(audit, attribute, audit.lead),
        )
    for group in compared[: 1 if attribute.crossed else MOST_PAIRS_DRAWN]:
        yield blocks.heading(f"{group.label} against {reference.label}", 2)
        yield blocks.figures(
            audit_charts.abroca_chart(group, reference),
            audit_charts.ratio_chart(audit, group, reference),
            audit_charts.density_chart(audit, group, reference),
            audit_charts.calibration_chart(audit, [reference, group]),
        )
    if compared:
        yield blocks.heading(f"Gaps against {reference.label}", 2)
        yield blocks.table(tables.gaps_table(attribute, _gaps_shown(audit, attribute)))
    shown = [group for group in attribute.groups if not group.withheld]
    if len(shown) > MOST_GROUPS_IN_FULL:
        yield blocks.paragraph("With so many groups, the other measures are in the JSON only.")
        return
    if shown:
        yield blocks.heading("Each group", 2)
    for start in range(0, len(shown), _GROUPS_ACROSS):
        yield blocks.table(tables.figures_table(shown[start : start + _GROUPS_ACROSS]))


def _gaps_shown(audit: Audit, attribute: AttributeAudit) -> tuple[str, ...]:
    many = sum(not group.withheld for group in attribute.groups) > MOST_GROUPS_IN_FULL
    return (audit.lead,) if many else tables.KEY_GAPS


def _debiasing(contents: Contents) -> Iterator[Block]:
    if (result := contents.debiased) is None:
        return
    yield blocks.heading("Debiasing", new_page=True)
    for card in contents.recipe.cards:
        yield blocks.paragraph(f"{card.name} ({card.credit}). {card.summary}")
    yield blocks.bullets(contents.debias_sentences)
    yield blocks.table(tables.figure_changes_table([result.overall]))
    for attribute, finding in zip(result.attributes, findings(result.after), strict=True):
        yield blocks.heading(f"{attribute.name}, after debiasing", 2)
        yield blocks.verdict(finding, most=1)
        old, new = (side.attribute(attribute.name) for side in (result.before, result.after))
        worst = by_concern(old, result.before.lead)[0]
        yield blocks.figures(
            audit_charts.abroca_chart(worst, old.reference, "Before"),
            audit_charts.abroca_chart(new.group(worst.key), new.reference, "After"),
        )
        yield blocks.table(tables.gap_changes_table(attribute, _gaps_shown(result.before, old)))


def _settings(audit: Audit, recipe: Recipe, source: str) -> dict[str, object]:
    cohort, study = audit.cohort, audit.study
    return {
        "File": source,
        "Outcome": cohort.outcome_known
        and f"Students {cohort.words.positive}" + f" ({study.outcome})" * bool(study.outcome),
        "Reference groups": "; ".join(f"{a.name}: {a.reference.label}" for a in audit.attributes),
        "Scores": study.score or LEARNERS[study.learner],
        "Features": ", ".join(cohort.feature_names),
        "Student identifier": cohort.identifier and cohort.identifier.name,
        "Weights": study.weight,
        "Debiasing": "; ".join(
            ", ".join([step.card.id, *(f"{name} {value}" for name, value in step.settings.items())])
            for step in recipe.steps
        )
        + "; recalibrated" * recipe.recalibrate,
        "Tolerances": f"ABROCA and AUC {tolerance_text('abroca', audit)}; differences "
        f"{tolerance_text('fnr_difference', audit)}; ratios {tolerance_text('fnr_ratio', audit)}",
        "Smallest group shown": f"{study.min_group_size} students",
        "Resamples and seed": f"{study.resamples:,} resamples, seed {study.seed}",
        "EduFair version": _version(),
    }


def _version() -> str:
    try:
        return version("edufair")
    except PackageNotFoundError:
        return "not installed; run from its source folder"
