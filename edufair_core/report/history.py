"""The trend over several earlier results and today's. All of them are protected JSON."""

from collections.abc import Sequence

from edufair_core.analyses.section import Protected, Section
from edufair_core.analyses.trend.result import Series, Trend, followed_measures
from edufair_core.analyses.trend.section import trend_section
from edufair_core.analyses.trend.slopes import slope_of_estimates
from edufair_core.data.values.tidying import unique_names
from edufair_core.document.json import Json
from edufair_core.errors import InputError
from edufair_core.report.earlier import estimate_from, matched_gaps, shifts
from edufair_core.stats.uncertainty.estimate import TOO_FEW, Estimate

_Place = tuple[str, str, str, str]


def history_section(
    history: Sequence[tuple[str, Json]], now: Json, protected: Protected
) -> Section:
    audit = protected.final
    if audit.study.over is not None:
        raise InputError("Give either a column of terms or several earlier results, not both.")
    if "classes" in now or audit.of_marks:
        raise InputError("A trend needs a yes/no outcome. Give just one earlier result.")
    metrics, notes = followed_measures(audit), []
    terms: list[dict[_Place, Estimate]] = []
    today: dict[_Place, Estimate] = {}
    for index, (name, result) in enumerate(history):
        if any(result == other for _, other in history[:index]):
            raise InputError(f'"{name}" repeats another earlier result. Give each term once.')
        try:
            notes += [f"{name}: {note}" for note in shifts(result, now).notes]
        except InputError as error:
            raise InputError(f'"{name}": {error}') from None
        pairs = matched_gaps(result, now, metrics)
        gaps = {(own.attribute, own.group, own.reference, own.metric): own for own in pairs}
        terms.append({place: own.earlier for place, own in gaps.items()})
        today |= {place: own.now for place, own in gaps.items()}
    series = []
    for attribute in (own for own in audit.attributes if not own.crossed):
        name, reference = attribute.name, attribute.reference
        for group, metric in ((group, metric) for group in attribute.others for metric in metrics):
            place = name, group.label, reference.label, metric
            each = tuple(term.get(place, TOO_FEW) for term in (*terms, today))
            series.append(Series(name, group, reference, metric, each, slope_of_estimates(each)))
    areas = tuple(_auc(result) for result in (*(own for _, own in history), now))
    names = tuple(unique_names([*(name for name, _ in history), "Now"]))
    doubt = protected.no_verdict and f"No trend is judged, because {protected.no_verdict}."
    trend = Trend(None, names, tuple(series), areas, slope_of_estimates(areas), doubt, tuple(notes))
    return trend_section(trend.judged(), protected)


def _auc(result: Json) -> Estimate:
    try:
        return estimate_from(result["overall"]["auc"]) or TOO_FEW
    except (KeyError, TypeError, ValueError):
        raise InputError("An earlier result has been edited or damaged. Export it again.") from None
