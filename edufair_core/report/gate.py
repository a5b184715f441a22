"""The one gate between a result and its exports: sentences, JSON, workbook and PDF.

The exports refuse an audit that has not passed it, and a curve that is not drawn in steps.
"""

from dataclasses import replace

import numpy as np

from edufair_core.auditing.change import before_and_after
from edufair_core.auditing.protection import groups_to_withhold, protect
from edufair_core.auditing.result import Audit
from edufair_core.classes.audit import ClassAudit
from edufair_core.cohort.students import student_codes
from edufair_core.drivers.analysis import Analysis
from edufair_core.errors import InputError
from edufair_core.progress import Progress
from edufair_core.report.contents import Contents
from edufair_core.study import Study

DEFAULT_LEAST = Study().min_group_size


def shareable_contents(contents: Contents) -> Contents:
    """Every audit in it withholds the same groups, or one would give away what another hides."""
    hidden = groups_to_withhold(contents.original)
    shared, debiased, models = (
        protect(contents.original, hidden),
        contents.debiased,
        contents.models,
    )
    if debiased:
        after = protect(debiased.after, hidden)
        debiased = replace(debiased, before=shared, after=after)
        if shared.withholds or any(attribute.within for attribute in shared.attributes):
            debiased = before_and_after(shared, after, Progress())
    if shared.overall.withheld:
        return Contents(shared, debiased)
    if models:
        rows = tuple(replace(row, audit=protect(row.audit, hidden)) for row in models.rows)
        models = replace(models, rows=rows)
    return replace(contents, original=shared, debiased=debiased, models=models)


def shareable_classes(found: ClassAudit) -> ClassAudit:
    hidden = groups_to_withhold(found.audits[0], found.classes.label)
    audits = tuple(protect(audit, hidden) for audit in found.audits)
    if audits[0].overall.withheld:
        raise InputError("There are fewer students than the smallest group that may be shown.")
    return replace(found, audits=audits)


def may_stand_beside(drivers: Analysis, audit: Audit) -> bool:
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


def passing_on_sentence(study: Study, files: str) -> str:
    """What a page may say of its downloads."""
    if (least := study.min_group_size) < DEFAULT_LEAST:
        return (
            f"The smallest group shown is set to {least}, below the usual {DEFAULT_LEAST}, so "
            f"{files} can tell of single students. Keep them as you keep the table you uploaded."
        )
    return (
        f"{files[0].upper()}{files[1:]} hold no student's row and no figure of a group under "
        f"{least} students, so you can pass them on."
    )
