"""The workbook's sheets of unrounded numbers: each group's figures, and each gap."""

from collections.abc import Iterator

from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.marks import MARK_FIGURES
from edufair_core.document.json import Json
from edufair_core.document.renderers.workbook import Line, Sheets

_ENDS = ("value", "low", "high")


def sheets_of_numbers(summary: Json) -> Sheets:
    return {"Groups": list(_groups(summary)), "Gaps": list(_gaps(summary))}


def _attributes(summary: Json) -> Iterator[tuple[list[str], Json]]:
    """Each with the model or class that it belongs to."""
    audits = summary.get("classes") or {"As it stands": summary}
    if debias := summary.get("debias"):
        audits = {"Before debiasing": debias["before"], "After debiasing": summary}
    for name, audit in audits.items():
        for attribute, found in audit.get("attributes", {}).items():
            yield [name, attribute], found


def _groups(summary: Json) -> Iterator[Line]:
    header = ["Model or class", "Attribute", "Group", "Students", "Measure"]
    yield True, [*header, "Value", "95% from", "95% to", "Note"]
    for place, attribute in _attributes(summary):
        for group in attribute["groups"].values():
            for name, measure in (FIGURES | MARK_FIGURES).items():
                if name not in group:
                    continue
                numbers = [group[name].get(key) for key in (*_ENDS, "reason")]
                yield False, [*place, group["label"], group["students"], measure.name, *numbers]


def _gaps(summary: Json) -> Iterator[Line]:
    header = ["Model or class", "Attribute", "Group", "Reference", "Measure", "Value", "95% from"]
    yield True, [*header, "95% to", "By chance", "Adjusted p", "Verdict", "Note"]
    keys = (*_ENDS, "chance", "adjusted_p_value", "verdict", "reason")
    for place, attribute in _attributes(summary):
        for key, gaps in attribute["gaps"].items():
            labels = [attribute["groups"][own]["label"] for own in (key, attribute["reference"])]
            for name, gap in gaps.items():
                yield False, [*place, *labels, GAPS[name].name, *map(gap.get, keys)]
