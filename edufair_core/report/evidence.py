"""What page one and the governance part draw on, whatever the kind of outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edufair_core.auditing.change import BeforeAfter
from edufair_core.auditing.protection import need_protected
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import Finding
from edufair_core.comparing.leaderboard import Comparison
from edufair_core.diagnosis.finding import Diagnosis


@dataclass(frozen=True, eq=False)
class Evidence:
    """All of it is protected."""

    task: str
    """Completes "a model that"."""
    audits: Mapping[str, Audit]
    """By class, or the one audit under ""."""
    findings: Sequence[Finding]
    performance: str
    setting: Sequence[str]
    warnings: Sequence[str]
    diagnosis: Diagnosis | None = None
    debiased: BeforeAfter | None = None
    comparison: Comparison | None = None

    def __post_init__(self) -> None:
        for audit in self.audits.values():
            need_protected(audit)

    @property
    def first(self) -> Audit:
        return next(iter(self.audits.values()))
