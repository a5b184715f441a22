"""The search, run on one audit's columns, decisions and design."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from edufair_core.analyses.subgroups.mistakes import lead_mistakes
from edufair_core.analyses.subgroups.pooling import pooled_over_draws
from edufair_core.analyses.subgroups.result import Subgroup, SubgroupSearch
from edufair_core.analyses.subgroups.searching.search import search_subgroups
from edufair_core.arrays import Ints
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Audit
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.strata import stratum_grouping
from edufair_core.cohort.groups import Grouping, most_groups
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.study import Study
from edufair_core.study.steps import Step

_NOTHING = SubgroupSearch((), (), 0)


@dataclass(frozen=True, eq=False)
class AuditedSubgroups:
    """A search, with the audit and the columns that give its codes their meaning."""

    audit: Audit
    columns: Mapping[str, Grouping]
    """Their codes go by the cohort's rows."""
    search: SubgroupSearch = _NOTHING
    obstacle: str = ""
    """A sentence on why the search could not run."""
    withheld: tuple[Subgroup, ...] = ()
    """The findings that were taken out of `search` for an export."""

    def codes(self, audit: Audit | None = None) -> dict[str, Ints]:
        """Give each column's codes for the scored rows of this audit, or of another draw."""
        rows = (audit or self.audit).scores.rows
        return {name: grouping.codes[rows] for name, grouping in self.columns.items()}


def search_task(audit: Audit, name: str = "subgroups") -> Task[AuditedSubgroups] | None:
    """Return the search of an audit, unless it has only one column or gives no verdict."""
    if len(_column_names(audit.cohort, audit.study)) < 2 or why_no_verdict(audit):
        return None
    key = audit.scores, audit.study.read_by(Step.SUBGROUPS)
    return Task(name, key, partial(_search, audit))


def columns_on_offer(cohort: Cohort, study: Study) -> list[str]:
    """List the columns that could be searched besides the sensitive ones."""
    table, most = cohort.table, most_groups(len(cohort))
    taken = {study.outcome, study.score, study.weight, *study.groups, *cohort.facts.result_columns}
    return [
        name
        for name, column in table.columns.items()
        if name not in taken
        and column.distinct > 1
        and (column.distinct <= most or table.type_of(name, study.types) == "number")
    ]


def _column_names(cohort: Cohort, study: Study) -> list[str]:
    sensitive = [grouping.name for grouping in cohort.groupings if not grouping.crossed]
    added = [cohort.table[name].name for name in study.search_columns]
    return list(dict.fromkeys([*sensitive, *added]))


def _search(audit: Audit, progress: Progress) -> AuditedSubgroups:
    cohort, study, sample = audit.cohort, audit.study, audit.overall.sample
    sensitive = {grouping.name: grouping for grouping in cohort.groupings}
    columns = {
        name: sensitive.get(name) or stratum_grouping(cohort, study, name)
        for name in _column_names(cohort, study)
    }
    result, clusters = AuditedSubgroups(audit, columns), sample.clusters
    survey = clusters.survey if clusters else None
    try:
        search = search_subgroups(
            result.codes(),
            lead_mistakes(audit),
            weight=sample.weight,
            student=sample.student,
            cluster=clusters.block if clusters else None,
            replicate_factors=survey.factors[survey.rows] if survey else None,
            least=min(GAPS[lead].need.least for lead in audit.leads),
            seed=study.seed,
            progress=progress,
        )
    except InputError as too_many:
        # The search runs unasked, so it must not take the audit down with it.
        return replace(result, obstacle=str(too_many))
    if audit.draws:
        search = pooled_over_draws(search, [(draw, result.codes(draw)) for draw in audit.draws])
    return replace(result, search=search)
