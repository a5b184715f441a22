"""Evidence and the user's answers, by level of bias and by provision of the EU AI Act."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from edufair_core.analyses.section import PROXIES, STRUCTURE, UNEQUAL_ERRORS, Protected, Section
from edufair_core.auditing.sentences.findings import lead_question, lead_tolerances
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json
from edufair_core.study.report import Governance, Purpose
from edufair_core.vocabulary import CHAPTERS, USES, Chapter

PURPOSES: dict[Purpose, str] = {
    "admission": "Admission or placement",
    "assessment": "Judging what students have learned, also to steer their learning or support",
    "level": "The level of education that a student gets",
    "proctoring": "Watching for cheating in tests",
    "other": "Something else",
}
QUESTIONS = {name: str(field.description) for name, field in Governance.model_fields.items()}
GIVEN, ANSWERED, MISSING = "Evidence given", "Answered by the user", "Missing"

_NO_ADVICE = (
    "This part arranges evidence and answers. It is not legal advice, and does not declare that "
    "any provision is met or applies. It follows the 2024 text of Regulation (EU) 2024/1689, which "
    "has been amended since: read the current text. EduFair has not checked the user's answers."
)
_ANNEX = (
    "Annex III, point 3 names as high-risk the systems that decide admission or placement, judge "
    "learning outcomes (also when those are used to steer a student's learning), decide the level "
    "of education, or watch for cheating in tests. Early warning of dropout or failure, and "
    "knowledge tracing, may count as judging learning outcomes."
)


@dataclass(frozen=True)
class Item:
    topic: str
    status: str
    content: str = ""

    @property
    def text(self) -> str:
        """Evidence speaks for itself, but a reader must see that an answer is the user's own."""
        if self.status == ANSWERED:
            return f"{ANSWERED}: {self.content}"
        return self.content or self.status


def _answer(answers: Governance, name: str) -> Item:
    value = getattr(answers, name)
    if value in (None, ""):
        return Item(QUESTIONS[name], MISSING)
    words = PURPOSES[value] if name == "purpose" else {True: "Yes", False: "No"}.get(value, value)
    return Item(QUESTIONS[name], ANSWERED, words)


def _asked(answers: Governance, *names: str) -> list[Item]:
    return [_answer(answers, name) for name in names]


def unanswered(answers: Governance) -> int:
    return sum(_answer(answers, name).status == MISSING for name in QUESTIONS)


def _measured(topic: str, content: str) -> Item:
    return Item(topic, GIVEN if content else MISSING, content)


def _levels(
    protected: Protected, sections: Sequence[Section], answers: Governance
) -> dict[str, list[Item]]:
    uneven = {
        attribute.name: None
        for audit in protected.audits.values()
        for attribute in audit.attributes
        if any(group.gaps["selection_ratio"].verdict == "gap" for group in attribute.others)
    }
    flagging = f"Groups are flagged at clearly unequal rates for: {', '.join(uneven)}."
    evidence = {question: own for s in sections for question, own in s.evidence.items()}
    errors = [*(finding.headline for finding in protected.findings), evidence.get(UNEQUAL_ERRORS)]
    return {
        "Technical": [
            _measured(UNEQUAL_ERRORS, " ".join(filter(None, errors))),
            _measured(
                "Does one cut-off fall unequally on the groups?",
                flagging if uneven else "No unequal flagging is shown beyond the tolerance.",
            ),
            _measured(PROXIES, evidence.get(PROXIES, "")),
        ],
        "Structural": [_measured(STRUCTURE, evidence.get(STRUCTURE, ""))],
        "Institutional": _asked(answers, "overseer", "trained", "review", "logs"),
        "Democratic": _asked(answers, "steers", "informed", "appeal"),
    }


def _provisions(
    protected: Protected, answers: Governance, chapters: Collection[Chapter]
) -> dict[str, list[Item]]:
    """Evidence counts as given only if its chapter is in the report."""
    audit = protected.audit

    def see(topic: str, *wanted: Chapter) -> Item:
        titles = [f'"{CHAPTERS[chapter]}"' for chapter in wanted if chapter in chapters]
        return _measured(topic, f"See {' and '.join(titles)}." if titles else "")

    use = Item("What happens to a flagged student?", ANSWERED, USES[audit.study.use])
    threshold = f"Tolerances: {lead_tolerances(audit)}."
    by_group: list[Chapter] = ["audit"] if audit.cohort.outcome.known else []
    return {
        "Annex III, 3: high-risk uses": [
            *_asked(answers, "purpose"),
            Item(use.topic, MISSING) if audit.study.use == "undecided" else use,
        ],
        "Art. 9: risk management": [
            _measured("Testing against a measure and threshold", threshold),
            *_asked(answers, "set_beforehand", "minors"),
        ],
        "Art. 10: data": [
            see("The data, and their gaps", "data"),
            see("Representation and sources of bias", "sources"),
            see("Mitigation", "debiasing", "comparison"),
        ],
        "Art. 13 and 15: accuracy": [
            see("Accuracy for each group", *by_group),
            see("Limits", "limits"),
        ],
        "Art. 14: oversight": _asked(answers, "overseer", "trained"),
        "Art. 26: deployers": _asked(answers, "logs", "review", "informed"),
        "Art. 27: impact assessment": [
            *_asked(answers, "process", "harms"),
            _measured("The groups affected", "See the brief."),
        ],
        "Art. 86: explanation": [
            see("What the model relies on", "explanations"),
            *_asked(answers, "appeal"),
        ],
    }


def _table(first: str, found: dict[str, list[Item]]) -> Block:
    lines = [
        ("" if index else name, item.topic, item.text)
        for name, items in found.items()
        for index, item in enumerate(items)
    ]
    return blocks.Table.of(pd.DataFrame(lines, columns=[first, "Question", "Evidence or answer"]))


@dataclass(frozen=True, eq=False)
class GovernanceChapter:
    protected: Protected
    sections: Sequence[Section]
    answers: Governance
    chapters: Collection[Chapter]
    """Those that the report includes."""

    def _parts(self) -> dict[str, dict[str, list[Item]]]:
        return {
            "levels": _levels(self.protected, self.sections, self.answers),
            "eu_ai_act": _provisions(self.protected, self.answers, self.chapters),
        }

    def to_dict(self) -> Json:
        return {
            part: {name: [asdict(item) for item in items] for name, items in found.items()}
            for part, found in self._parts().items()
        }

    def blocks(self) -> Iterator[Block]:
        parts, question = self._parts(), lead_question(self.protected.audit)
        yield blocks.Paragraph(_NO_ADVICE)
        yield blocks.Paragraph(
            "Where outcome rates differ between groups, calibration and equal error rates cannot "
            f"both hold. Judging by {question} is therefore a choice of values."
        )
        yield blocks.Heading("Four levels at which bias arises", 2)
        yield _table("Level", parts["levels"])
        yield blocks.Heading("The EU AI Act", 2)
        yield blocks.Paragraph(_ANNEX)
        yield _table("Provision", parts["eu_ai_act"])
