"""Why calibration and equal error rates cannot both hold (Kleinberg, Mullainathan and Raghavan)."""

from edufair_core.auditing.charts.exact import calibration_chart
from edufair_core.data.examples.school import Biases, simulated_school
from edufair_core.lessons import school
from edufair_core.lessons.lesson import Answer, Control, Lesson

_STUDENTS = 6000


def _answer(knows_group: bool, apart: float) -> Answer:
    # This bias changes how many of a group fail, but not the records of those who do or do not.
    # So a model without the group has equal error rates, and one with it is calibrated.
    students = simulated_school(Biases(global_stereotype=apart), _STUDENTS)
    features = (*school.RECORDS, "Home language") if knows_group else school.RECORDS
    audit = school.analysed(students, school.BY_LANGUAGE.updated(features=features)).audit
    groups = school.pair(audit)
    expected = " and ".join(f"{g.sample.score.mean() * 100:.0f} in 100 {g.label}" for g in groups)
    actual = " and ".join(f"{g.figures['outcome_rate'].value * 100:.0f}" for g in groups)
    errors = {"Missed": (audit, "fnr"), "Wrong flag": (audit, "fpr")}
    return Answer(
        f"The model expects {expected} to fail; in fact {actual} do. "
        f"{school.missed(audit)} {school.wrongly_flagged(audit)}",
        (
            f"The audit, on calibration: {school.verdict(audit, 'calibration_difference')}. "
            f"On error rates: {school.verdict(audit, 'equalized_odds_difference')}.",
        ),
        (
            calibration_chart(audit, groups),
            school.share_bars("Error rates", "Of those who failed, or who passed", errors),
        ),
    )


LESSON = Lesson(
    "tradeoff",
    "Trade-off",
    "Can risks come true for both groups, with equal mistakes too?",
    "A model is calibrated if its risks come true: of 100 students given a risk of 30%, about 30 "
    "fail, in either group. It has equal error rates if it misses, and wrongly flags, the same "
    "share of both. Try to get both in this simulated school.",
    (
        Control(
            "Aim for",
            "choice",
            {
                "Calibration: The model uses home language.": True,
                "Equal error rates: The model ignores home language.": False,
            },
            "Calibration: The model uses home language.",
        ),
        Control(
            "How far apart the groups' failure rates are",
            "slider",
            {"Equal": 0.0, "A little": 0.4, "Further": 0.7, "Far": 1.0},
            "Further",
        ),
    ),
    _answer,
    "If one group fails more often, risks that come true must run higher for that group, even "
    "among students with the same result. So, short of perfect prediction, a calibrated model "
    "cannot have equal error rates at every cut-off. Which to give up is a question of values.",
)
