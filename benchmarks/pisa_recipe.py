"""The published resilience recipe on both real files: python -m benchmarks.pisa_recipe"""

from benchmarks.real_data import PISA_2003, PISA_2022, RECIPE
from edufair_core import Study, compare_models, read_table
from edufair_core.analyses.models.section import MODELS
from edufair_core.analyses.resilience.section import RESILIENCE
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS

FILES = {
    "2022 sample": (PISA_2022, "ST004D01T", "1", "2"),
    "2003": (PISA_2003, "gender", "female", "male"),
}


def figures(path, gender, girls, boys):
    study = Study.from_toml(RECIPE.read_text())
    result = compare_models(
        read_table(path), study.updated(groups=[gender], references={gender: girls})
    )
    models, summary, auc = result.results.of(MODELS), result.results.of(RESILIENCE), FIGURES["auc"]
    best, folds = models.best.audit, models.cross_validated
    areas = [row.audit.overall.figures["pr_auc"].value for row in models.rows]
    gaps = best.attribute(gender).group(boys).gaps
    return {
        "Resilient students": f"{summary.resilient:,} of {summary.n:,}",
        **{f"AUC, {row.name}": auc.text(row.auc) for row in models.rows},
        "PR-AUC": f"{min(areas):.2f} to {max(areas):.2f}",
        "Best model": models.best.name,
        "Its AUC over five folds": f"{sum(folds) / len(folds):.3f}",
        "Its AUC among eligible students": auc.text(best.eligible["auc"]),
        "AUC of eligibility alone": f"{best.eligible['auc_of_eligibility'].value:.2f}",
        **{
            f"{GAPS[name].name}, boys against girls": GAPS[name].text(gaps[name].estimate)
            for name in ("selection_ratio", "outcome_ratio", "tpr_difference")
        },
    }


if __name__ == "__main__":
    found = [figures(*file) for file in FILES.values()]
    print(f"| | {' | '.join(FILES)} |\n|---|---|---|")
    for name in found[0]:
        print(f"| {name} | {' | '.join(column[name] for column in found)} |")
