"""The first phase and its words, as JSON and as sections of the PDF."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.telling_words import TellingWords, telling_words
from edufair_core.analyses.first_phase import charts
from edufair_core.analyses.first_phase.summary import (
    FirstPhase,
    ProbeChange,
    first_phase,
    probe_change,
)
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.findings import by_concern
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json, number_json
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.tasks import Task

_MOST_PAIRS = 2


def first_phase_task(
    analysis: Analysis, scores: Scores, probe: ProbeChange | None = None
) -> Task[FirstPhase] | None:
    """It is measured on the groups that a report may show."""
    cohort, least = analysis.cohort, analysis.study.min_group_size
    if not cohort.sources:
        return None
    groupings = analysis.shareable_groupings
    task = Task(
        "first phase", (cohort, scores), lambda _: first_phase(cohort, groupings, scores, least)
    )
    if probe is None:
        return task
    found = replace(analysis.run(task), probe=probe)
    return Task("first phase with probe", (task.key, probe), lambda _: found, quick=True)


def probe_features(analysis: Analysis) -> ProbeChange | None:
    """Measure how well the features tell the groups apart, before and after debiasing."""
    if not analysis.cohort.sources or (result := analysis.debiased) is None:
        return None
    cohort, sides = analysis.cohort, (result.before.scores, result.after.scores)
    work = partial(probe_change, cohort, analysis.shareable_groupings, *sides, result.after.study)
    return analysis.run(Task("probe", (cohort, sides), work))


def first_phase_section(found: FirstPhase, _: Protected) -> Section:
    return Section(
        "audit", lambda: {"first_phase": _json(found)}, partial(_blocks, found), found.sentences
    )


FIRST_PHASE = Topic(
    first_phase_section,
    lambda analysis: first_phase_task(analysis, analysis.scores, probe_features(analysis)),
)


def _json(found: FirstPhase) -> Json:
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


def _blocks(found: FirstPhase) -> Iterator[Block]:
    yield blocks.Heading("The first phase", 2)
    yield blocks.Bullets(found.sentences)
    if tracing := found.tracing:
        for attribute in tracing.groups:
            yield blocks.Figures.of(*charts.tracing_charts(tracing, attribute))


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
    yield blocks.Heading("Words", 2)
    yield blocks.Bullets([words.sentence(least), *(pair.sentence for pair in pairs)])
    yield blocks.Figures.of(
        charts.pushes_chart(explanation, least), *map(charts.telling_chart, pairs)
    )
