"""The settings of an audit, as the appendix lists them."""

from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.pairs import tolerance_text
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import quoted
from edufair_core.vocabulary import LEARNERS

_MOST_FEATURES = 40


def settings(audit: Audit, recipe: Recipe) -> dict[str, object]:
    cohort, study = audit.cohort, audit.study
    outcome = f"Students {cohort.words.positive}"
    if study.outcome:
        outcome += f" ({study.outcome})"
    return {
        "Outcome": cohort.outcome.known and outcome,
        "Scores": cohort.score_source.name(study) or LEARNERS[recipe.learner(study)],
        "Debiasing": "; ".join(
            ", ".join([step.card.id, *(f"{name} {value}" for name, value in step.settings.items())])
            for step in recipe.steps
        )
        + ("; recalibrated" if recipe.recalibrate else ""),
        "Tolerances": f"ABROCA and AUC {tolerance_text('abroca', audit)}; differences "
        f"{tolerance_text('fnr_difference', audit)}; ratios {tolerance_text('fnr_ratio', audit)}",
    } | shared_settings(audit)


def shared_settings(audit: Audit) -> dict[str, object]:
    """Return the settings that an audit has whatever its kind of outcome."""
    cohort, study = audit.cohort, audit.study
    return {
        "Reference groups": "; ".join(f"{a.name}: {a.reference.label}" for a in audit.attributes),
        "Features": quoted(cohort.feature_names, _MOST_FEATURES),
        "Student identifier": cohort.identifier and cohort.identifier.name,
        "Cluster": cohort.clustering and cohort.clustering.column,
        "Weights": study.weight,
        "Smallest group shown": f"{study.min_group_size} students",
        "Resamples and seed": f"{study.resamples:,} resamples, seed {study.seed}",
    }
