"""The steps of an analysis. Each field of a study is marked with those that read it."""

from enum import Enum, auto


class Step(Enum):
    ROWS = auto()
    """Which rows are used, their outcome, and who is a student or a cluster."""
    INPUTS = auto()
    """What a model learns from, or how supplied scores are read."""
    GROUPS = auto()
    WORDING = auto()
    USE = auto()
    COHORT = auto()
    SCORES = auto()
    RANKING = auto()
    CUTOFF = auto()
    VERDICTS = auto()
    SUBGROUPS = auto()
    DEBIASING = auto()
    COMPARISON = auto()
    OBSERVATIONS = auto()
    """The rows and columns of Drivers, which its screening and its estimate share."""
    SCREENING = auto()
    ESTIMATE = auto()
    REPORT = auto()

    def with_earlier(self) -> set["Step"]:
        """Return this step and all the steps whose results it uses."""
        return {self}.union(*(step.with_earlier() for step in _BUILDS_ON.get(self, ())))


_BUILDS_ON = {
    Step.INPUTS: [Step.ROWS],
    Step.GROUPS: [Step.ROWS],
    Step.COHORT: [Step.INPUTS, Step.GROUPS, Step.WORDING, Step.USE],
    Step.SCORES: [Step.INPUTS],
    Step.RANKING: [Step.COHORT, Step.SCORES],
    Step.VERDICTS: [Step.RANKING, Step.CUTOFF],
    Step.SUBGROUPS: [Step.VERDICTS],
    Step.DEBIASING: [Step.SCORES, Step.GROUPS],
    Step.COMPARISON: [Step.VERDICTS, Step.DEBIASING],
    Step.OBSERVATIONS: [Step.GROUPS, Step.WORDING],
    Step.SCREENING: [Step.OBSERVATIONS],
    Step.ESTIMATE: [Step.OBSERVATIONS],
}
