"""What is said of predicted marks, besides the verdicts that every audit has."""

import numpy as np

from edufair_core.analyses.marks.audit import level_pair, mean_marks, real_marks
from edufair_core.auditing.measures.mark_wording import in_marks
from edufair_core.auditing.measures.marks import DSM, MEAN_ERROR_GAP, QWK, RMSE
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences import notices
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.auditing.sentences.key_figures import students_figure
from edufair_core.auditing.verdicts.no_verdict import runs_backwards, why_unsound

DESCRIPTION_ONLY = (
    "These two charts describe, and give no verdict. A real mark is noisy too, so groups that "
    "differ in ability lie apart here even under a scorer that treats them alike."
)


def key_figures(audit: Audit) -> list[tuple[str, str]]:
    found, figures = [], audit.overall.figures
    attribute = leading_attribute(audit)
    if not why_unsound(audit) and (pair := level_pair(audit, attribute)):
        found.append((in_marks(audit, pair.gap.estimate.value), "points: the gap in mean error"))
    if figures[RMSE.key].defined:
        found.append((in_marks(audit, figures[RMSE.key].value), "points: the typical error"))
    if figures[QWK.key].defined:
        qwk = f"{figures[QWK.key].value:z.2f}".replace("-", "−")
        found.append((qwk, "agreement (QWK); the field asks for 0.70"))
    return [*found, students_figure(audit)]


def pull_sentences(audit: Audit, attribute: AttributeAudit) -> list[str]:
    """Say so if a quarter or more of a gap comes from predictions that vary less than the marks."""
    pair = level_pair(audit, attribute)
    if pair is None or pair.gap.verdict != "gap" or not pair.worse.figures[DSM.key].defined:
        return []
    both = np.stack([real_marks(audit, audit.overall), audit.scores.score])
    real, predicted = np.sqrt(np.cov(both, aweights=audit.overall.sample.weight).diagonal())
    ahead = mean_marks(audit, pair.worse)[0] - mean_marks(audit, pair.better)[0]
    pulled, gap = (1 - predicted / real) * ahead, -pair.gap.estimate.value
    if predicted >= real or pulled < gap / 4:
        return []
    worse, better = (DSM.number(g.figures[DSM.key].value) for g in (pair.worse, pair.better))
    return [
        "The model pulls everyone towards the mean, which costs the higher-scoring group, here "
        f"{pair.worse.people}: about {in_marks(audit, min(pulled, gap))} of the "
        f"{in_marks(audit, gap)} points. The gap is real all the same. Their standardised error "
        f"(DSM) is {worse}, against {better} for {pair.better.people}."
    ]


def other_scale_sentence(audit: Audit) -> str:
    real, predicted = mean_marks(audit, audit.overall)
    return (
        f'"{audit.study.score}" seems to be on another scale than the marks: its mean is '
        f"{predicted:.3g} and its standard deviation {audit.scores.score.std():.3g}, against "
        f"{real:.3g} and {real_marks(audit, audit.overall).std():.3g}. There is no verdict until "
        "you rescale it (--rescale), or keep it as it is (--no-rescale). If it is a risk of "
        "failing, audit who passes instead."
    )


def limits(audit: Audit) -> list[str]:
    """List the signs that the predictions are of little use, or are not what they seem."""
    found, figures, scale = [], audit.overall.figures, audit.study.mark_scale
    correlation = figures["correlation"]
    if not (correlation.low > 0 or runs_backwards(audit)):
        found.append(
            "The predictions are not shown to follow the marks at all, so small gaps between "
            "groups would not make the model fit for use."
        )
    if figures[RMSE.key].value == 0:
        found.append("Every predicted mark equals the real one. Check that it is not a copy.")
    if scale and ((audit.scores.score < scale[0]) | (audit.scores.score > scale[1])).any():
        found.append("Some predicted marks lie outside the scale. They are audited as they are.")
    return found


def warnings(audit: Audit) -> list[str]:
    cohort, found = audit.cohort, []
    if runs_backwards(audit):
        found.append(notices.backwards_sentence(audit))
    if audit.unsound:
        found.append(other_scale_sentence(audit))
    if cohort.parts:
        found.append(notices.parts_sentence(cohort))
    found += [notices.giveaway_sentence(*own) for own in cohort.giveaways.items()]
    return [*found, *limits(audit)]


def setting(audit: Audit) -> list[str]:
    sentence = notices.source_sentence(audit)
    if audit.study.score and audit.study.rescale:
        sentence += " They were rescaled to the mean and the spread of the real marks."
    return [*notices.cohort_sentences(audit.cohort), sentence]


def has_level_gap(attribute: AttributeAudit) -> bool:
    pairs = (attribute.worst, *attribute.beside)
    return any(own.metric == MEAN_ERROR_GAP.key and own.gap.verdict == "gap" for own in pairs)
