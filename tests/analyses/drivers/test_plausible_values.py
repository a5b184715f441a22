"""Regressions on plausible values against Rubin's rules, worked out here."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from edufair_core import Study, find_drivers
from edufair_core.data.table import Table
from edufair_core.prepare.handover import prepare

DRAWS = range(1, 6)


def simulated():
    rng = np.random.default_rng(0)
    status, hours, ability = rng.normal(size=(3, 900))
    table = pd.DataFrame({"CNT": "A", "ESCS": status, "hours": hours})
    for draw in DRAWS:
        drawn = ability + 0.2 * hours + rng.normal(0, 0.7, 900)
        for subject in ("MATH", "READ"):
            table[f"PV{draw}{subject}"] = 500 + 60 * (drawn + rng.normal(size=900))
    return table


def answer(table, controls, outcome=None, **choices):
    drivers = {"outcome": outcome, "factor": "hours", "controls": controls, "screen": False}
    return find_drivers(table, Study(drivers=drivers, **choices)).estimation.answer


def check(found, fits):
    slopes, errors = np.array([(fit.params["hours"], fit.bse["hours"]) for fit in fits]).T
    within, between = np.mean(errors**2), 1.2 * slopes.var(ddof=1)
    freedom = min(fits[0].df_resid, 4 * (1 + within / between) ** 2)
    reach = stats.t.ppf(0.975, freedom) * np.sqrt(within + between)
    assert found.estimate.value == pytest.approx(slopes.mean())
    assert found.estimate.high == pytest.approx(slopes.mean() + reach)


def test_each_value_of_the_outcome_goes_with_that_of_another_subject():
    table = simulated()
    fits = [smf.ols(f"PV{n}MATH ~ hours + PV{n}READ", table).fit(cov_type="HC1") for n in DRAWS]
    check(answer(table, ["PV1READ"], "PV1MATH"), fits)
    alone = answer(table, ["PV1READ"], "PV1MATH", plausible_values=False)
    assert alone.se == pytest.approx(fits[0].bse["hours"])


def test_resilience_is_worked_out_under_each_value():
    table, fits = simulated(), []
    for draw in range(len(DRAWS)):
        prepared = prepare(Table(table), Study(resilience={}), draw)
        resilient = prepared.table[prepared.study.outcome].numbers
        fits.append(smf.ols("y ~ hours", table.assign(y=resilient)).fit(cov_type="HC1"))
    check(answer(table, [], resilience={}), fits)


def test_only_the_matching_value_of_another_subject_can_be_chosen_as_a_control():
    found = find_drivers(
        simulated(), Study(drivers={"outcome": "PV1MATH", "screen": False, "factor": "hours"})
    )
    assert [name for name in found.data.pool if name.startswith("PV")] == ["PV1READ"]
