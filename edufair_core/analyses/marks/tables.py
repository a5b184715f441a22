"""The figures of predicted marks by group, with the field's screens."""

from collections.abc import Iterator, Sequence

import pandas as pd

from edufair_core.auditing.measures.marks import (
    MARK_FIGURES,
    MARK_LEADS,
    OVER_MARKED,
    QWK,
    RATER_QWK,
    UNDER_MARKED,
)
from edufair_core.auditing.result import GroupAudit
from edufair_core.data.values.tidying import unique_names
from edufair_core.stats.agreement import NO_STEP

SCREENS = (
    "The field's screens, as in ETS's RSMTool, flag a QWK under 0.70 or more than 0.10 under that "
    "of two raters, an SMD beyond 0.15 and a DSM beyond 0.10. They take no account of chance, and "
    "no verdict rests on them."
)
_MOST_DROP = 0.1


def screens_failed(group: GroupAudit) -> list[str]:
    """List the keys of the figures that the field would flag, and "qwk_drop" for the raters'."""
    figures = group.figures
    failed = [
        key
        for key, figure in MARK_FIGURES.items()
        if key in figures and figures[key].defined
        if not figure.screen[0] <= figures[key].value <= figure.screen[1]
    ]
    raters = figures.get(RATER_QWK.key)
    if raters and raters.value - figures[QWK.key].value > _MOST_DROP:
        failed.append("qwk_drop")
    return failed


def figures_tables(groups: Sequence[GroupAudit], across: int) -> Iterator[pd.DataFrame]:
    """Give measures down the side, and up to `across` of the groups with figures along the top."""
    shown = [group for group in groups if group.n]
    for some in (shown[start : start + across] for start in range(0, len(shown), across)):
        lines = [["Students", *(f"{group.sample.students:,}" for group in some)]]
        lines += [
            [figure.name, *(figure.text(group.figures[key]) for group in some)]
            for key, figure in MARK_FIGURES.items()
            if some[0].figures.get(key, NO_STEP) is not NO_STEP
        ]
        failed = (
            [key.upper().replace("_DROP", " drop") for key in screens_failed(g)] for g in some
        )
        lines.append(["Flagged by a screen", *(", ".join(names) or "none" for names in failed)])
        yield pd.DataFrame(lines, columns=unique_names(["Measure", *(g.label for g in some)]))


def glossary_table() -> pd.DataFrame:
    measures = [*MARK_FIGURES.values(), UNDER_MARKED.of, OVER_MARKED.of, *MARK_LEADS.values()]
    return pd.DataFrame([(own.name, own.help) for own in measures], columns=["Term", "Meaning"])
