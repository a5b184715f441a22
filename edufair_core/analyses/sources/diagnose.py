"""All sources, for each sensitive column."""

from collections.abc import Sequence

from edufair_core.analyses.sources import counts
from edufair_core.analyses.sources.embeddings import embedding_bias
from edufair_core.analyses.sources.finding import Diagnosis, SourceFinding
from edufair_core.analyses.sources.labels import label_bias
from edufair_core.analyses.sources.proxies import proxies
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.feature_choice import candidate_features
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study


def diagnose(
    cohort: Cohort, groupings: Sequence[Grouping], scores: Scores, study: Study, progress: Progress
) -> Diagnosis:
    """`groupings` are the cohort's own, or those that may be shared."""
    task = "Looking for sources of bias"
    cohort.outcome.require(task, f"{task} must wait until the outcomes are known.")
    features = candidate_features(cohort, study)
    plain = [grouping for grouping in groupings if not grouping.crossed and len(grouping.keys) > 1]
    found: dict[str, tuple[SourceFinding, ...]] = {}
    for grouping in plain:
        progress.report(task, len(found), len(plain))
        proxy = proxies(cohort, features, grouping, study.seed, progress)
        embedding = []
        if cohort.sources:
            least, seed = study.min_group_size, study.seed
            embedding.append(embedding_bias(cohort, grouping, scores, least, seed, progress))
        given_away = any(own.found for own in (proxy, *embedding))
        found[grouping.name] = (
            *embedding,
            counts.class_imbalance(cohort, grouping),
            counts.representation(cohort, grouping),
            *counts.stereotypes(cohort, grouping),
            proxy,
            label_bias(cohort, grouping, scores, study.min_group_size, given_away),
        )
    return found
