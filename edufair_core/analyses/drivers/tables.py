"""The three stages as tables, for the page, the PDF and the CSV."""

from collections.abc import Sequence
from math import isnan

import pandas as pd

from edufair_core.analyses.drivers.estimating.estimation import PENALTIES, Estimation
from edufair_core.analyses.drivers.estimating.instrument import WEAK_BELOW, Instrumented
from edufair_core.analyses.drivers.estimating.regression import Coefficient, Fit
from edufair_core.analyses.drivers.estimating.selection import Selection
from edufair_core.analyses.drivers.estimating.sensitivity import MULTIPLES, Sensitivity
from edufair_core.analyses.drivers.screening.screening import Screening
from edufair_core.analyses.drivers.screening.top_ten import TOP, Entry, Method, TopTen
from edufair_core.analyses.drivers.terms import FEW, Term
from edufair_core.analyses.drivers.units import Units, p_text, percent
from edufair_core.data.values.tidying import unique_names
from edufair_core.study.drivers import Importance

_METHODS: dict[Method, str] = {
    "lasso": "LASSO",
    "logistic": "L1 logistic",
    "permutation": "Forest",
    "gini": "Forest by Gini",
}
_FATES = {"reversed": "Erased", "unclear": "Within chance", "kept": "Still clear"}
_CSV_COLUMNS = [
    "fit",
    "term",
    "estimate",
    "se",
    "low",
    "high",
    "p_value",
    "vif",
    "n",
    "adjusted_r2",
]

SENSITIVITY_KEY = (
    "The most damaging control comes first. These intervals, and the value at 5%, use classical "
    'standard errors, for which alone the method holds. "Still clear" must also hold with the '
    "robust ones. The method says nothing of the outcome acting back on the factor."
)


def ranking_name(ranking: TopTen) -> str:
    return f"{_METHODS[ranking.method]}, {ranking.target}"


def rankings_table(screening: Screening, importance: Importance) -> pd.DataFrame:
    def cell(entry: Entry) -> str:
        recurs = "" if isnan(entry.recurs) else f" ({entry.recurs:.0%})"
        # Spaces let a long name wrap in the PDF's narrow columns.
        term = entry.term
        name = term.name if term.level is None else f"{term.columns[0]} = {term.level}"
        return f"{name}{('', ' ↑', ' ↓')[entry.sign]}{recurs}"

    lists = {
        ranking_name(ranking): pd.Series([cell(entry) for entry in ranking.entries], dtype=str)
        for ranking in screening.shown(importance)
    }
    table = pd.DataFrame(lists).head(TOP).fillna("")
    return table.assign(**{"#": table.index + 1})[["#", *lists]]


def union_table(screening: Screening, importance: Importance) -> pd.DataFrame:
    lists, lines = len(screening.shown(importance)), []
    for column, places in screening.union(importance).items():
        recurs = max(entry.recurs for _, entry in places)
        terms = dict.fromkeys(entry.term.name for _, entry in places)
        count = len({ranking for ranking, _ in places})
        often = "" if isnan(recurs) else f"{recurs:.0%}"
        lines.append((column, f"{count} of {lists}", often, "; ".join(terms)))
    return pd.DataFrame(lines, columns=["Column", "Rankings", "Recurs at best", "Listed as"])


def rankings_key(screening: Screening) -> str:
    outcome = screening.data.outcome
    up = (
        f"more students {outcome.words.positive}" if outcome.words else f'a higher "{outcome.name}"'
    )
    often = (
        "The percentage says how often the entry is in the top ten again when a fifth of the "
        "students is left out. "
    )
    forms = " ".join(
        f"{target.capitalize()}: {text}." for target, text in screening.targets.items()
    )
    return (
        f"Beside the other terms, ↑ goes with {up}, and ↓ with the opposite. "
        f"{often if screening.subsamples else ''}{forms}"
    )


def selection_table(selection: Selection) -> pd.DataFrame:
    lines = [[name, *["Forced in"] * len(PENALTIES), ""] for name in selection.forced]
    for control in sorted(selection.chosen, key=lambda own: not own.by["plug-in"]):
        steps = [" and ".join(control.predicts(penalty)) for penalty in PENALTIES]
        rare = f"Fewer than {FEW} students" if control.students < FEW else ""
        lines.append([control.term.name, *(step and f"Predicts {step}" for step in steps), rare])
    table = pd.DataFrame(lines, columns=["Control", *PENALTIES.values(), "Note"])
    return table if table["Note"].any() else table.drop(columns="Note")


def ladder_key(found: Estimation) -> str:
    return (
        f"Differences in {Units(found.data.outcome, 1).name}, with standard errors in brackets. "
        f"Stars mark p below 0.1, 0.05 and 0.01; † marks fewer than {FEW} students. A VIF above 10 "
        "means that a term nearly repeats others."
    )


def ladder_table(found: Estimation, fits: Sequence[Fit] = (), most: int = 200) -> pd.DataFrame:
    """Set the fits' first `most` terms side by side. VIFs are of the controls in force."""

    unsound = found.main.coefficients if found.instrument and not found.instrument.sound else ()

    def cell(own: Coefficient | None) -> str:
        if own is None:
            return ""
        units = Units(found.data.outcome, own.se)
        stars = 0 if own in unsound else sum(own.p_value < p for p in (0.1, 0.05, 0.01))
        marks = "†" if own.students < FEW else "*" * stars
        return f"{units.number(own.estimate.value)}{marks} ({units.number(own.se)})"

    fits = fits or found.fits
    by_term = [{own.term: own for own in fit.coefficients} for fit in fits]
    vifs = {own.term: f"{own.vif:.1f}" for own in found.plain.coefficients}
    listed: list[Term] = [term for own in by_term for term in own]
    terms = sorted(dict.fromkeys(listed), key=lambda term: term not in vifs)
    lines = [
        [term.name, *(cell(own.get(term)) for own in by_term), vifs.get(term, "")]
        for term in terms[:most]
    ]
    if len(terms) > most:
        lines.append([f"{len(terms) - most:,} more terms in the CSV", *[""] * len(fits), ""])
    explained = ("" if isnan(fit.adjusted_r2) else f"{fit.adjusted_r2:z.3f}" for fit in fits)
    lines += [
        ["Intercept", *(cell(fit.intercept) for fit in fits), ""],
        ["Rows", *(f"{fit.n:,}" for fit in fits), ""],
        ["Adjusted R²", *(text.replace("-", "−") for text in explained), ""],
    ]
    return pd.DataFrame(lines, columns=unique_names(["Term", *(fit.label for fit in fits), "VIF"]))


def regression_table(found: Estimation | None) -> pd.DataFrame:
    """Return one unrounded line for each term of each fit."""
    lines = [
        (
            *(fit.label, own.term.name, own.estimate.value, own.se),
            *(own.estimate.low, own.estimate.high, own.p_value, own.vif, fit.n, fit.adjusted_r2),
        )
        for fit in (found.fits if found else ())
        for own in (*fit.coefficients, fit.intercept)
        if own
    ]
    return pd.DataFrame(lines, columns=_CSV_COLUMNS)


def instrument_table(found: Estimation, instrument: Instrumented) -> pd.DataFrame:
    units = Units(found.data.outcome, instrument.fit.factor[0].se)
    under, over = instrument.under_identification, instrument.over_identification
    lines = [
        ("First-stage F", f"{instrument.first_stage_f:,.2f}", "How firmly it moves the factor"),
        ("Effective F", f"{instrument.effective_f:,.2f}", f"Below {WEAK_BELOW} it is weak"),
        (
            "Under-identification",
            f"{under.statistic:,.2f} ({p_text(under.p_value)})",
            "A large p: it may not move the factor at all",
        ),
        (
            "Over-identification (Hansen's J)",
            f"{over.statistic:,.2f} ({p_text(over.p_value)})" if over else "Needs three levels",
            "A small p: its levels disagree. Unreliable if it is weak",
        ),
        (
            "Anderson-Rubin 95% set",
            units.ranges(instrument.anderson_rubin.intervals),
            "Holds however weak it is",
        ),
    ]
    return pd.DataFrame(lines, columns=["Check of the instrument", "Result", "Meaning"])


def robustness_table(sensitivity: Sensitivity) -> pd.DataFrame:
    lines = [
        (
            "Robustness value",
            percent(sensitivity.robustness_value),
            "Explaining this much of both factor and outcome erases the estimate",
        ),
        (
            "Robustness value at 5%",
            percent(sensitivity.robustness_value_alpha),
            "Explaining this much of both leaves it within chance",
        ),
        (
            "Partial R²",
            percent(sensitivity.partial_r2),
            "What the factor explains of the outcome that the controls leave open",
        ),
    ]
    return pd.DataFrame(lines, columns=["Measure", "Value", "Meaning"])


def bounds_table(found: Estimation, sensitivity: Sensitivity, most: int = 50) -> pd.DataFrame:
    units, lines = Units(found.data.outcome, sensitivity.se), []
    for benchmark in sensitivity.benchmarks[:most]:
        cells = [
            f"{units.number(b.estimate.value)} ({units.interval(b.estimate)})"
            for b in benchmark.bounds
        ]
        cells += ["Impossible"] * (len(MULTIPLES) - len(cells))
        fate = _FATES[sensitivity.fate(benchmark.bounds[-1])] if benchmark.bounds else ""
        lines.append([benchmark.column, *cells, fate])
    strengths = (f"{multiple}× as strong" for multiple in MULTIPLES)
    return pd.DataFrame(lines, columns=["Something like", *strengths, "At the strongest"])
