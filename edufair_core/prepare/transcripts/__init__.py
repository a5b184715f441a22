"""Turning a registrar's course records into one row for each student."""

from edufair_core.prepare.transcripts.preparation import Preparation, prepare_transcripts
from edufair_core.prepare.transcripts.prepared import kept_out, study_for

__all__ = [
    "Preparation",
    "kept_out",
    "prepare_transcripts",
    "study_for",
]
