"""The three stages as JSON. docs/drivers.md describes the format."""

from dataclasses import asdict

from edufair_core.analyses.drivers.answer import DriversAnswer
from edufair_core.analyses.drivers.estimating.estimation import PENALTIES, Estimation
from edufair_core.analyses.drivers.estimating.instrument import AndersonRubin, Instrumented
from edufair_core.analyses.drivers.estimating.regression import Coefficient, Fit
from edufair_core.analyses.drivers.estimating.selection import Selection
from edufair_core.analyses.drivers.estimating.sensitivity import Sensitivity
from edufair_core.analyses.drivers.screening.screening import Screening
from edufair_core.analyses.drivers.screening.top_ten import TopTen
from edufair_core.document.json import Json, estimate_json, number_json
from edufair_core.study.drivers import Importance


def drivers_json(result: DriversAnswer) -> Json:
    """Small levels are protected here, whichever form of the result is passed."""
    shared = result.protected()
    found, screening = shared.estimation, shared.screening
    data = found.data if found else shared.data
    return {
        "outcome": data.outcome.name,
        "positive": list(data.outcome.positive) or None,
        "n": len(data),
        "rows": {"read": len(data.table), "used": len(data), "left_out": dict(data.left_out)},
        "exploratory": shared.exploratory,
        **(_estimation(found) if found else _NO_ESTIMATE),
        **(_screening(screening, shared.choices.importance) if screening else {"screening": []}),
        "findings": shared.sentences,
    }


_NO_ESTIMATE: Json = {"controls": [], "terms": {}, "sensitivity": {}, "instrument": None}


def _estimation(found: Estimation) -> Json:
    spike = found.spike
    return {
        "factor": found.question.factor,
        "term": found.answer and found.key.name,
        "reference": found.answer and found.reference,
        "clusters": found.clustering.count if found.clustering else None,
        "filled": found.filled,
        "collinear": list(found.dropped),
        **_fit(found.main),
        "raw": {own.term.name: _coefficient(own) for own in found.ladder[0].factor},
        "ladder": [_fit(fit) for fit in found.ladder],
        "selection": found.selection and _selection(found.selection),
        "floor": spike
        and {"value": spike.floor, "rows": spike.rows, "without": spike.fit and _fit(spike.fit)},
        "sensitivity": {own.term.name: _sensitivity(own) for own in found.sensitivity},
        "instrument": found.instrument and _instrument(found.instrument),
    }


def _coefficient(own: Coefficient) -> Json:
    figures = {"se": own.se, "p_value": own.p_value, "vif": own.vif}
    return estimate_json(own.estimate) | {name: number_json(v) for name, v in figures.items()}


def _fit(fit: Fit) -> Json:
    return {
        "fit": fit.label,
        "n": fit.n,
        "controls": list(fit.control_columns),
        "terms": {own.term.name: _coefficient(own) for own in fit.coefficients},
        "intercept": fit.intercept and _coefficient(fit.intercept),
        "adjusted_r2": number_json(fit.adjusted_r2),
        "joint_p_value": number_json(fit.joint_p),
    }


def _selection(selection: Selection) -> Json:
    return {
        "pool": list(selection.pool),
        "kept_out": dict(selection.kept_out),
        "forced": list(selection.forced),
        "candidate_terms": selection.terms,
        "plug_in_penalty": selection.plug_in_penalty,
        **{
            penalty.replace("-", "_"): {
                control.term.name: control.predicts(penalty)
                for control in selection.chosen
                if control.by[penalty]
            }
            for penalty in PENALTIES
        },
    }


def _sensitivity(own: Sensitivity) -> Json:
    return {
        "robustness_value": own.robustness_value,
        "robustness_value_alpha": own.robustness_value_alpha,
        "partial_r2": own.partial_r2,
        "classical_se": own.se,
        "df": own.df,
        "worst_benchmark": own.worst and own.worst.column,
        "bounds": {
            benchmark.column: [
                asdict(bound) | {"estimate": estimate_json(bound.estimate)}
                for bound in benchmark.bounds
            ]
            for benchmark in own.benchmarks
        },
    }


def _instrument(found: Instrumented) -> Json:
    def accepted(own: AndersonRubin) -> Json:
        intervals = [[number_json(end) for end in interval] for interval in own.intervals]
        return {"set": intervals, "bounded": own.bounded, "p_value_at_zero": own.p_at_zero}

    return {
        "column": found.name,
        "terms": found.terms,
        "first_stage_f": found.first_stage_f,
        "classical_f": found.classical_f,
        "effective_f": found.effective_f,
        "partial_r2": found.partial_r2,
        "weak": found.weak,
        "under_identification": asdict(found.under_identification),
        "over_identification": found.over_identification and asdict(found.over_identification),
        "anderson_rubin": accepted(found.anderson_rubin),
        "classical_anderson_rubin": accepted(found.classical_anderson_rubin),
    }


def _ranking(ranking: TopTen) -> Json:
    top = [
        {
            "term": entry.term.name,
            "columns": list(entry.term.columns),
            "score": entry.score,
            "sign": entry.sign or None,
            "recurs": number_json(entry.recurs),
        }
        for entry in ranking.entries
    ]
    auc = number_json(ranking.auc)
    return {"method": ranking.method, "target": ranking.target, "auc": auc, "top": top}


def _screening(screening: Screening, importance: Importance) -> Json:
    return {
        "screening": [_ranking(ranking) for ranking in screening.shown(importance)],
        "screening_union": list(screening.union(importance)),
    }
