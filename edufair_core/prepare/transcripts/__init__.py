"""A registrar's course records to one row per student."""

from edufair_core.prepare.transcripts.preparation import Preparation, prepare_transcripts
from edufair_core.prepare.transcripts.prepared import (
    definition_notices,
    kept_out,
    left_out,
    mean_grades,
    study_for,
)

__all__ = [
    "Preparation",
    "definition_notices",
    "kept_out",
    "left_out",
    "mean_grades",
    "prepare_transcripts",
    "study_for",
]
