"""EduFair: fairness audits of predictions about students."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edufair_core.api import audit, compare, compare_models, find_drivers
    from edufair_core.classifier import DebiasedClassifier
    from edufair_core.data.joining import join_tables
    from edufair_core.data.readers.reading import read_table
    from edufair_core.errors import InputError
    from edufair_core.modelling.saved.file import load_model
    from edufair_core.prepare.resilience import prepare_resilience
    from edufair_core.prepare.transcripts import prepare_transcripts
    from edufair_core.report.result import AuditResult
    from edufair_core.study import Resilience, Study
    from edufair_core.study.activity import Activity
    from edufair_core.study.drivers import Drivers
    from edufair_core.study.reading import Reading
    from edufair_core.study.transcripts import Transcripts

__all__ = [
    "Activity",
    "AuditResult",
    "DebiasedClassifier",
    "Drivers",
    "InputError",
    "Reading",
    "Resilience",
    "Study",
    "Transcripts",
    "audit",
    "compare",
    "compare_models",
    "find_drivers",
    "join_tables",
    "load_model",
    "prepare_resilience",
    "prepare_transcripts",
    "read_table",
]

# Loaded on first use, so that `edufair --help` does not wait for pandas and scikit-learn.
_HOMES = {
    "join_tables": "data.joining",
    "DebiasedClassifier": "classifier",
    "find_drivers": "api",
    "prepare_transcripts": "prepare.transcripts",
    "Reading": "study.reading",
    "Transcripts": "study.transcripts",
    "Drivers": "study.drivers",
    "Activity": "study.activity",
    "AuditResult": "report.result",
    "InputError": "errors",
    "Resilience": "study",
    "Study": "study",
    "audit": "api",
    "compare": "api",
    "compare_models": "api",
    "load_model": "modelling.saved.file",
    "prepare_resilience": "prepare.resilience",
    "read_table": "data.readers.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
