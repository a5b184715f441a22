"""Who is served worst, in the findings, the JSON, the brief and the report."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from edufair_core.analyses.section import (
    OPENING,
    UNEQUAL_ERRORS,
    FurtherGap,
    GapSearch,
    Protected,
    Section,
    Topic,
    may_be_overruled,
)
from edufair_core.analyses.subgroups.audited import AuditedSubgroups, search_task
from edufair_core.analyses.subgroups.charts import findings_table, ranked_charts
from edufair_core.analyses.subgroups.headline import subgroup_gap
from edufair_core.analyses.subgroups.mistakes import beyond_tolerance, measure_of, told_rates
from edufair_core.analyses.subgroups.naming import keys_of, label_of
from edufair_core.analyses.subgroups.result import Subgroup
from edufair_core.analyses.subgroups.sentences import (
    TITLE,
    answer,
    answer_after_debiasing,
    further_sentences,
    gaps_among,
    method_sentence,
)
from edufair_core.analyses.subgroups.withholding import shareable
from edufair_core.analysis import Analysis
from edufair_core.auditing.measures.catalogue import SELECTION_GAP
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.document.blocks import Block, Figures, Heading, Paragraph, Part, Table
from edufair_core.document.json import Json, estimate_json
from edufair_core.runtime.tasks import Task

_ROWS_IN_THE_BRIEF = 3


@dataclass(frozen=True, eq=False)
class Searches:
    """Each is None if its model has no verdict. Without a debiaser they are the same."""

    original: AuditedSubgroups | None
    final: AuditedSubgroups | None

    @property
    def distinct(self) -> list[AuditedSubgroups]:
        return [own for own in dict.fromkeys([self.original, self.final]) if own]

    @property
    def debiased(self) -> AuditedSubgroups | None:
        return None if self.final is self.original else self.final


def _task(analysis: Analysis) -> Task[Searches] | None:
    tasks = [search_task(analysis.audit)]
    if analysis.study.debias:
        tasks.append(search_task(analysis.debiased_audit, "debiased subgroups"))
    if not any(tasks):
        return None
    found = tuple(analysis.run(task) if task else None for task in tasks)
    return Task("subgroups to report", found, lambda _: Searches(found[0], found[-1]), quick=True)


def _section(whole: Searches, protected: Protected) -> Section:
    safe = dict(zip(whole.distinct, shareable(whole.distinct, protected), strict=True))
    searches = Searches(*(safe[own] if own else None for own in (whole.original, whole.final)))
    original, final = searches.original, searches.final
    further_gap = _leading_gap(final, protected.final)
    return Section(
        "audit",
        partial(_json, searches),
        partial(_blocks, searches),
        [answer(final), *further_sentences(final)] if final else [],
        brief=partial(_brief, searches, leads=further_gap is not None),
        evidence={UNEQUAL_ERRORS: answer(original)} if original else {},
        further_gap=further_gap,
        original_further_gap=_leading_gap(original, protected.audit),
        has_gap=bool(final and gaps_among(final)),
    )


def _leading_gap(result: AuditedSubgroups | None, audit: Audit) -> FurtherGap | None:
    return subgroup_gap(result) if result and may_be_overruled(audit) else None


SUBGROUPS = Topic(
    _section,
    _task,
    gap_search=GapSearch(search_task, subgroup_gap, "Subgroups are not searched yet"),
)


def _json(searches: Searches) -> Json:
    result = _search_json(searches.final) if searches.final else {}
    if searches.original and searches.original is not searches.final:
        result["debias"] = {"before": _search_json(searches.original)}
    if any(own.withheld for own in searches.distinct):
        result["withheld"] = True
    return result


def _search_json(result: AuditedSubgroups) -> Json:
    return {
        "subgroups": [_subgroup_json(result, own) for own in result.search.found],
        "subgroup_search": {
            "columns": list(result.columns),
            "comparisons": result.search.candidates,
            "withheld": len(result.withheld),
            "has_gap": bool(gaps_among(result)),
        },
    }


def _subgroup_json(result: AuditedSubgroups, subgroup: Subgroup) -> Json:
    measure, (rate, others, gap) = measure_of(subgroup), told_rates(subgroup)
    return {
        "where": keys_of(result, subgroup),
        "label": label_of(result, subgroup),
        "n": subgroup.n,
        # The search gives a difference, even where the tolerance is one of the ratio.
        "metric": SELECTION_GAP.key if measure.is_ratio else measure.key,
        "rate": estimate_json(rate),
        "others": estimate_json(others),
        "gap": estimate_json(gap),
        "adjusted_p_value": subgroup.adjusted_p_value,
        "beyond_tolerance": beyond_tolerance(subgroup, result.audit.study),
    }


def _brief(searches: Searches, leads: bool) -> Iterator[Part]:
    """Describe the model that the study ends with, and add a gap that debiasing has changed."""
    if final := searches.final:
        charts = ranked_charts(final, _ROWS_IN_THE_BRIEF) if final.search.found else []
        told = answer_after_debiasing(final) if searches.debiased else answer(final)
        chart, sentence = Figures(charts[:1], across=1), Paragraph(told)
        if leads:
            yield Part(TITLE, [chart])
        elif _is_news(final):
            yield Part(OPENING, [sentence])
            yield Part(TITLE, [], [chart])
        else:
            yield Part(TITLE, [], [sentence], background=True)
    original = searches.original
    if original and searches.debiased and original.search.found and _is_news(original):
        before = answer(original, "Without debiasing, these are served worst")
        yield Part(TITLE, [], [Paragraph(before)])


def _is_news(result: AuditedSubgroups) -> bool:
    """Say whether the search has more to tell than the group that the headline names."""
    if not (found := result.search.found):
        return bool(result.withheld or result.obstacle)
    attribute = leading_attribute(result.audit)
    named = {attribute.name: attribute.worst.worse.key}
    return attribute.verdict != "gap" or keys_of(result, found[0]) != named


def _blocks(searches: Searches) -> Iterator[Block]:
    for result in searches.distinct:
        yield Heading(f"{TITLE}, after debiasing" if result is searches.debiased else TITLE, 2)
        yield Paragraph(" ".join([answer(result), *further_sentences(result)]))
        if charts := ranked_charts(result):
            yield Figures(charts, across=1)
        if found := result.search.found:
            gaps = [beyond_tolerance(own, result.audit.study) for own in found]
            yield Table.of(findings_table(result), gaps)
        if method := method_sentence(result):
            yield Paragraph(method, quiet=True)
