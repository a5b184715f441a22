"""The gap that leads a page. It needs every analysis, so the first page does not import this."""

from dataclasses import replace

from edufair_core.analyses.catalogue import offer_for
from edufair_core.analyses.section import FurtherGap
from edufair_core.auditing.result import Audit
from edufair_core.ui.state.session import Workspace


def further_gap(work: Workspace, audit: Audit) -> FurtherGap | None:
    """Return the gap that leads over an audit's verdicts, if any. The page waits for the search."""
    prefix = "" if audit.scores is work.analysis.scores else "debiased "
    for search, task in offer_for(work.analysis).gap_searches(audit):
        if gap := search.gap(work.run(replace(task, name=prefix + task.name))):
            return gap
    return None
