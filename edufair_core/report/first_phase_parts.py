"""The first phase and its words, as JSON and as sections of the PDF."""

from collections.abc import Iterator

from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import by_concern
from edufair_core.charts import first_phase_charts as charts
from edufair_core.diagnosis.first_phase import FirstPhase
from edufair_core.explain.explanation import Explanation
from edufair_core.explain.words import TellingWords, telling_words
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json, estimate_json, number_json

_MOST_PAIRS = 2


def first_phase_json(found: FirstPhase) -> Json:
    result: Json = {"encoders": dict(found.encoders), "notes": list(found.notices)}
    if probe := found.probe:
        result["probe"] = {"attribute": probe.attribute, "group": probe.group} | {
            "before": estimate_json(probe.before),
            "after": estimate_json(probe.after),
        }
    if (tracing := found.tracing) is None:
        return result
    level = "knowledge_state" if tracing.traced else "success_rate"
    if tracing.traced:
        result["next_answer_auc"] = estimate_json(tracing.auc)
        result["next_answer_auc_of_skill_means"] = estimate_json(tracing.auc_of_skill_means)
    result["attributes"] = {
        attribute: {
            group.key: {level: estimate_json(group.knowledge), "by_skill": dict(group.by_skill)}
            | ({"next_answer_auc": estimate_json(group.auc)} if tracing.traced else {})
            for group in groups
        }
        for attribute, groups in tracing.groups.items()
    }
    return result


def first_phase_section(found: FirstPhase) -> Iterator[Block]:
    yield blocks.heading("The first phase", 2)
    yield blocks.bullets(found.sentences)
    if tracing := found.tracing:
        for attribute in tracing.groups:
            yield blocks.figures(*charts.tracing_charts(tracing, attribute))


def _telling(audit: Audit) -> dict[str, list[TellingWords]]:
    """A withheld group has no rows, and so no words."""
    return {
        a.name: [telling_words(audit, g, a.reference) for g in by_concern(a) if g.n]
        for a in audit.attributes
        if a.reference.n and not a.crossed
    }


def words_json(explanation: Explanation, audit: Audit) -> Json:
    if (words := explanation.words) is None:
        return {}
    telling = {
        name: {
            pair.group.key: {word: list(shares) for word, shares in pair.shares.items()}
            for pair in pairs
        }
        for name, pairs in _telling(audit).items()
    }
    pushes = words.strongest(audit.study.min_group_size)
    return {"words": {"fidelity": number_json(words.fidelity), "pushes": pushes, "groups": telling}}


def words_section(explanation: Explanation, audit: Audit) -> Iterator[Block]:
    if (words := explanation.words) is None:
        return
    least = audit.study.min_group_size
    pairs = [pair for found in _telling(audit).values() for pair in found[:_MOST_PAIRS]]
    yield blocks.heading("Words", 2)
    yield blocks.bullets([words.sentence(least), *(pair.sentence for pair in pairs)])
    yield blocks.figures(charts.pushes_chart(explanation, least), *map(charts.telling_chart, pairs))
