"""The sections that every audit's report has: its data, its limits, and what its terms mean."""

from collections.abc import Iterator

import pandas as pd

from edufair_core.analyses.section import Protected
from edufair_core.auditing.exports import tables
from edufair_core.document import blocks
from edufair_core.document.blocks import Block

_LIMITS = (
    "The results describe these students and this model. Other terms or courses can differ.",
    "Only the chosen groups were compared. A gap may exist for others.",
    "Recorded outcomes are taken as true. If they are themselves biased, the audit cannot see it.",
    "Intervals cover the chance of which students were seen, and not that of training a model.",
    "What a model relies on is not what causes the outcome.",
    "This report says what was measured. It does not certify the model.",
)
_METHOD = (
    "A verdict covers every pair of groups that are large enough to judge; tables set each group "
    "against a reference. All intervals are 95% intervals, and count students rather than rows.",
    "A gap is reported when the estimate lies outside the tolerance and differs from no gap beyond "
    "chance, after Bonferroni's correction for all comparisons. Misses or wrong flags at twice "
    "another group's rate are outside it too. Within tolerance means that the whole interval lies "
    "inside. Otherwise the data cannot tell, as in any comparison with fewer than 10 students in a "
    "class that it needs (20 for ABROCA).",
    "Where students sit in schools or classes, intervals come from the jackknife over those "
    "clusters, or from a survey's replicate weights. A gap within strata such as modules is pooled "
    "with Mantel and Haenszel's weights.",
    "ABROCA (Gardner, Brooks and Baker 2019) and MADD (Verger and colleagues 2023) are above 0 "
    "even when groups are treated alike. The chance level is their median when students are "
    "shuffled between the groups.",
    "Rates have Wilson intervals, which are combined by Newcombe's method for differences and "
    "ratios. A change made by a debiaser is measured by resampling the same students for both "
    "models.",
    "The ratio band of 0.8 to 1.25 comes from US employment practice. It is a screen, not a legal "
    "test.",
)


def data_section(protected: Protected) -> Iterator[Block]:
    audit = protected.audit
    if audit.overall.withheld:
        yield blocks.Paragraph("There are too few students to describe.")
        return
    yield blocks.Bullets(protected.setting)
    lines = [
        (attribute.name, group.label, f"{group.sample.students:,}" if group.n else "withheld")
        for attribute in audit.attributes
        for group in attribute.groups
        if not attribute.crossed and (group.n or group.withheld)
    ]
    yield blocks.Table.of(pd.DataFrame(lines, columns=["Attribute", "Group", "Students scored"]))


def limits_section(protected: Protected) -> Iterator[Block]:
    yield blocks.Bullets([*protected.warnings, *_LIMITS])


def glossary_section() -> Iterator[Block]:
    yield blocks.Bullets(_METHOD)
    yield blocks.Table.of(tables.glossary_table())
