"""Tables, JSON and report blocks for an audit of many classes, with small groups withheld."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from edufair_core.analyses.classes import charts, sentences
from edufair_core.analyses.classes.audit import TOP, ClassAudit, Tally
from edufair_core.analyses.classes.explanation import ClassExplanation
from edufair_core.analyses.classes.models import ClassModels
from edufair_core.analyses.explain.charts import permutation_chart
from edufair_core.analyses.explain.lead_gap.answer import GapAnswer
from edufair_core.analyses.explain.lead_gap.exports import lead_gap_blocks, lead_gaps_json
from edufair_core.analyses.explain.section import permutation_json
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.exports.json import audit_json, verdict_json
from edufair_core.auditing.exports.within import within_section
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.auditing.sentences.findings import by_concern, callout
from edufair_core.auditing.sentences.headline import urgency
from edufair_core.data.values.tidying import unique_names
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json, number_json

_MOST_MATRICES = 4
_MOST_GAPS_EXPLAINED = 3
_MOST_CURVES = 2
_GROUPS_ACROSS = 4
_share = FIGURES["accuracy"]


def verdicts_table(found: ClassAudit, attribute: str) -> pd.DataFrame:
    """Return a row for each class, with its verdict and its worst pair of groups."""
    lines = []
    for index in sentences.by_class_concern(found, attribute):
        own = found.audits[index].attribute(attribute)
        pair, measure = own.worst, GAPS[own.worst.metric]
        group, other, gap = measure.as_in_tables(pair)
        compared = f"{group.label} against {other.label}"
        cells = (pair.worse.label, measure.name, compared, measure.text(gap))
        verdict = "Too few students to tell" if pair.gap.too_few else VERDICTS[own.verdict]
        lines.append((found.classes.names[index], *cells, verdict))
    columns = ["Class", "Served worst", "Measure", "Compared", "Gap (95% interval)", "Verdict"]
    return pd.DataFrame(lines, columns=columns)


def shares_table(found: ClassAudit, tallies: list[Tally]) -> pd.DataFrame:
    lines = [
        [name, *(f"{own.predicted[index]:.1%} ({own.real[index]:.1%})" for own in tallies)]
        for index, name in enumerate(found.classes.names)
    ]
    header = ["Predicted share (real share)", *(own.group.label for own in tallies)]
    return pd.DataFrame(lines, columns=unique_names(header))


def models_table(found: ClassModels) -> pd.DataFrame:
    rows = (*found.trained, *found.baselines)
    lines = [["Accuracy", *(_share.text(row.accuracy) for row in rows)]]
    if len(found.classes) > TOP:
        lines.append([f"Top-{TOP} accuracy", *(_share.text(row.top_accuracy) for row in rows)])
    lines += [
        [f"Right for {name}", *(_share.number(v) if np.isfinite(v) else "–" for v in shares)]
        for name, *shares in zip(found.classes, *(row.by_class for row in rows), strict=True)
    ]
    return pd.DataFrame(lines, columns=["Measure", *(row.name for row in rows)])


def _tally_json(found: ClassAudit, own: Tally) -> Json:
    names = found.classes.names
    return {
        "label": own.group.label,
        "n": own.group.n,
        "accuracy": estimate_json(own.accuracy),
        "top3_accuracy": estimate_json(own.top_accuracy),
        "confusion": own.confusion.tolist(),
        "actual_share": dict(zip(names, own.real.tolist(), strict=True)),
        "predicted_share": dict(zip(names, own.predicted.tolist(), strict=True)),
    }


def classes_json(found: ClassAudit) -> Json:
    def attribute_json(name: str) -> Json:
        steering: Json = {}
        for item in found.steering(name):
            steering.setdefault(item.own.group.key, {})[found.classes.names[item.index]] = {
                "value": float(item.value),
                "adjusted_p_value": float(item.adjusted_p_value),
            }
        first = sentences.by_class_concern(found, name)[0]
        leading = verdict_json(found.audits[first], found.audits[first].attribute(name))
        leading["worst_pair"]["class"] = found.classes.names[first]
        return leading | {
            "reference": found.audits[0].attribute(name).reference.key,
            "verdict": found.verdict(name),
            "groups": {own.group.key: _tally_json(found, own) for own in found.tallies[name]},
            "steering": steering,
        }

    each = zip(found.classes.names, found.audits, strict=True)
    return {
        "overall": _tally_json(found, found.overall),
        "attributes": {name: attribute_json(name) for name in found.attributes},
        "pooled": list(found.classes.pooled),
        "classes": {name: audit_json(audit) | {"cutoff": None} for name, audit in each},
    }


def models_json(found: ClassModels) -> Json:
    rows = [
        {
            "id": row.id,
            "name": row.name,
            "accuracy": estimate_json(row.accuracy),
            "top3_accuracy": estimate_json(row.top_accuracy),
            "by_class": dict(zip(found.classes, map(number_json, row.by_class), strict=True)),
        }
        for row in (*found.trained, *found.baselines)
    ]
    return {"best": found.trained[0].id, "lead": estimate_json(found.lead), "rows": rows}


def explanation_json(
    explanation: ClassExplanation, found: Audit, answers: Mapping[str, list[GapAnswer]]
) -> Json:
    lost, least = explanation.permutation, found.study.min_group_size
    return {
        "unit": "probability",
        "classes": {
            name: {"importance": own} | lead_gaps_json(answers[name])
            for name, own in explanation.by_class.items()
        },
        "words": {name: own.strongest(least) for name, own in explanation.words.items()},
        **permutation_json(lost),
    }


def classes_blocks(found: ClassAudit) -> Iterator[Block]:
    across = 2 if len(found.audits) <= 6 else 1
    stepped = [SteppedCharts(audit) for audit in found.audits]
    yield blocks.Heading("All students together", 2)
    yield blocks.Paragraph(sentences.accuracy_sentence(found))
    yield blocks.Figures.of(charts.confusion_chart(found, found.overall), across=across)
    for finding in sorted(sentences.findings(found), key=lambda own: own.verdict != "gap"):
        attribute = finding.attribute
        tallies = list(found.tallies[attribute])
        yield blocks.Heading(attribute, 2)
        yield callout(finding, most=len(finding.sentences))
        yield blocks.Table.of(verdicts_table(found, attribute))
        yield blocks.Figures.of(*charts.accuracy_charts(found, attribute))
        yield blocks.Figures.of(charts.steering_chart(found, attribute), across=1)
        for index in islice(sentences.by_class_concern(found, attribute), _MOST_CURVES):
            audit, title = found.audits[index], f"{found.classes.names[index]}: "
            yield from within_section(audit, audit.attribute(attribute), title)
        if found.audits[0].attribute(attribute).crossed:
            continue
        for start in range(0, len(tallies), _GROUPS_ACROSS):
            yield blocks.Table.of(shares_table(found, tallies[start : start + _GROUPS_ACROSS]))
        largest = sorted(tallies, key=lambda own: -own.group.n)[: _MOST_MATRICES * across // 2]
        yield blocks.Figures.of(*(charts.confusion_chart(found, t) for t in largest), across=across)
        curves = []
        for index in islice(sentences.by_class_concern(found, attribute), _MOST_CURVES):
            own = found.audits[index].attribute(attribute)
            group, title = by_concern(own)[0], found.classes.names[index]
            curves.append(stepped[index].abroca(own, group, f"ROC curves: {title}"))
        yield blocks.Figures.of(*curves)


def models_blocks(found: ClassModels) -> Iterator[Block]:
    yield blocks.Bullets(found.sentences)
    yield blocks.Table.of(models_table(found))


def explanation_blocks(
    explanation: ClassExplanation, found: Audit, answers: Mapping[str, list[GapAnswer]]
) -> Iterator[Block]:
    lost, least = explanation.permutation, found.study.min_group_size
    gaps = [
        (f"{name}: the gap for {a.attribute.name}", a) for name in answers for a in answers[name]
    ]
    gaps.sort(key=lambda gap: urgency(gap[1].audit, gap[1].attribute))
    yield from lead_gap_blocks(gaps[:_MOST_GAPS_EXPLAINED])
    yield blocks.Heading("What the model relies on", 2)
    yield blocks.Paragraph(explanation.sentence)
    yield blocks.Figures.of(
        permutation_chart(lost, "Accuracy"), charts.class_importance_chart(explanation), across=1
    )
    yield blocks.Bullets([f"{n}: {own.sentence(least)}" for n, own in explanation.words.items()])
