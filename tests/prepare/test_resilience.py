import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from edufair_core import InputError, Resilience, Study, audit, prepare_resilience, read_table
from edufair_core.cli.main import main
from edufair_core.prepare.note import NOTE_COLUMN
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import Estimate, Z
from tests.support.browser import ROOT

STUDY = Study(resilience={}, groups=["ST004D01T"], resamples=50)
PREPARED = STUDY.updated(outcome="resilient", positive=[1])
SUBJECTS = ("MATH", "READ")


def survey(n=3000, values=1, seed=0):
    """A simulated table with PISA's column names."""
    rng = np.random.default_rng(seed)
    country = rng.integers(3, size=n)
    status, ability = rng.normal(size=(2, n))
    table = {
        "CNT": np.take(["AAA", "NA", "CCC"], country),
        "ST004D01T": rng.integers(1, 3, n),
        "ESCS": (status + country).round(3),
        "W_FSTUWT": rng.integers(1, 5, n),
    }
    for name in (f"PV{draw + 1}{subject}" for subject in SUBJECTS for draw in range(values)):
        table[name] = (450 + 40 * country + 80 * ability + 30 * rng.normal(size=n)).round(2)
    return pd.DataFrame(table)


def by_pandas(table, score="PV1MATH", how="linear"):
    def within(name, share):
        return table.groupby("CNT")[name].transform(lambda v: np.nanquantile(v, share, method=how))

    resilient = (table["ESCS"] <= within("ESCS", 0.25)) & (table[score] >= within(score, 0.75))
    return resilient.astype(float).where(table[["ESCS", score]].notna().all(axis=1))


def derived(table, *choices):
    return prepare_resilience(table, *choices)["resilient"].astype(float)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "group", "count", "known", "auc"),
    [
        ("pisa2022_sample.csv", "ST004D01T", 702, 24_525, 0.92),
        ("pisa2003.parquet", "gender", 7510, 272_138, 0.94),
    ],
)
def test_two_commands_give_the_reference_figures(shared, tmp_path, file, group, count, known, auc):
    slim, result = str(tmp_path / "slim.csv"), tmp_path / "result.json"
    assert main(["prepare", "resilience", str(shared / "pisa" / file), "--out", slim]) == 0
    options = f"--outcome resilient --positive 1 --group {group} --model lightgbm --resamples 50"
    assert main(["audit", slim, *options.split(), "--json", str(result)]) == 0
    found = json.loads(result.read_text())
    assert (found["resilience"]["resilient"], found["rows"]["used"]) == (count, known)
    assert auc <= found["overall"]["auc"]["value"] < 0.96
    assert found["eligible"]["auc_of_eligibility"]["value"] == pytest.approx(0.89, abs=0.01)
    assert found["eligible"]["auc"]["value"] < 0.87
    assert "both defines the outcome and is a feature" in " ".join(found["findings"])


def test_each_percentile_uses_everyone_with_that_value_and_nothing_is_imputed():
    table = survey()
    table.loc[table["PV1MATH"] < 400, "ESCS"] = np.nan
    table.loc[::17, "PV1MATH"] = np.nan
    assert derived(table).equals(by_pandas(table))


def test_whole_weights_act_like_repeated_students():
    table = survey()
    repeated = table.loc[table.index.repeat(table["W_FSTUWT"])]
    expected = by_pandas(repeated.reset_index(), how="inverted_cdf").groupby(repeated.index).first()
    assert derived(table, None, "W_FSTUWT").equals(expected)
    found = audit(table, STUDY.updated(weight="W_FSTUWT")).to_dict()["resilience"]
    assert found["rate"]["value"] == pytest.approx(np.average(expected, weights=table["W_FSTUWT"]))


def test_pisas_codes_are_blanks_but_a_high_score_is_not():
    table = survey()
    table.loc[0, "PV1MATH"] = 997
    coded = table.copy()
    for name, rows, code in (("ESCS", 5, 99), ("ESCS", 7, 9999997), ("ST004D01T", 9, 9)):
        table.loc[1 :: rows * 10, name], coded.loc[1 :: rows * 10, name] = np.nan, code
    pd.testing.assert_frame_equal(
        prepare_resilience(coded), prepare_resilience(table), check_dtype=False
    )
    assert prepare_resilience(coded).loc[0, "PV1MATH"] == 997


def test_a_schools_own_columns_keep_their_definition_from_one_command_to_the_next(tmp_path):
    names = {"ESCS": "income", "PV1MATH": "exam", "PV1READ": "essay", "ST004D01T": "sex"}
    table = survey()[list(names)].rename(columns=names)
    with pytest.raises(InputError, match="socio-economic status"):
        prepare_resilience(table)
    spec = Resilience(status="income", scores=["exam"], status_percentile=40, score_percentile=50)
    prepared = prepare_resilience(table, spec)
    result = audit(prepared, Study(outcome="resilient", positive=[1], groups=["sex"], resamples=50))
    assert list(result.main.original.cohort.features) == ["income", "essay"]
    eligible = table["income"] <= table["income"].quantile(0.4)
    scores = result.predictions()[eligible]
    assert result.to_dict()["eligible"]["auc"]["value"] == pytest.approx(
        roc_auc_score(scores["outcome"], scores["score"])
    )


def test_a_filtered_file_keeps_the_percentiles_weights_and_plausible_values_of_the_whole(tmp_path):
    table = survey(values=3).rename(columns={"W_FSTUWT": "w"})
    table.to_csv(file := tmp_path / "survey.csv", index=False)
    options = f"--status-percentile 40 --weight w --out {tmp_path / 'slim.csv'}"
    assert main(["prepare", "resilience", str(file), *options.split()]) == 0
    kept = (table["ESCS"] < 1.5) & (table.index > 0)
    result = audit(read_table(tmp_path / "slim.csv")[kept], PREPARED)
    assert list(result.main.original.cohort.features) == ["ESCS", "PV1READ"]
    repeated = table.loc[table.index.repeat(table["w"])].groupby("CNT")["ESCS"]
    low = table["CNT"].map(repeated.agg(lambda v: np.quantile(v, 0.4, method="inverted_cdf")))
    assert list(result.main.original.cohort.facts.derivation.eligible) == list(
        (table["ESCS"] <= low)[kept]
    )
    rates = [
        derived(table, Resilience(scores=[name], status_percentile=40), "w")[kept].mean()
        for name in ("PV1MATH", "PV2MATH", "PV3MATH")
    ]
    assert result.to_dict()["resilience"]["rate"]["value"] == pytest.approx(np.mean(rates))


@pytest.mark.parametrize("dropped", ["PV1MATH", "ESCS", "CNT", NOTE_COLUMN])
def test_a_prepared_table_can_lose_a_column(dropped):
    prepared = prepare_resilience(survey())
    result = audit(prepared.drop(columns=dropped), PREPARED)
    assert set(result.main.original.cohort.features) == {"ESCS", "PV1READ"} - {dropped}
    assert result.to_dict()["resilience"]["resilient"] == prepared["resilient"].sum()


def test_rows_prepared_with_different_definitions_are_refused():
    parts = [prepare_resilience(survey(), Resilience(score_percentile=p)) for p in (60, 75)]
    with pytest.raises(InputError, match="different definitions"):
        audit(pd.concat(parts), PREPARED)


@pytest.mark.parametrize(
    ("columns", "choices", "message"),
    [
        ({"resilient": 1}, {}, "would be overwritten"),
        ({"ESCS": 2}, {}, '"ESCS" has too few different values'),
        ({"pupil": range(200)}, {"country": "pupil"}, 'within each "pupil"'),
        ({}, {"scores": ["PV1MATH", "nope"]}, 'no column "nope"'),
    ],
)
def test_a_senseless_definition_is_refused(columns, choices, message):
    with pytest.raises(InputError, match=message):
        prepare_resilience(survey(200).assign(**columns), Resilience(**choices))


@pytest.mark.parametrize("names", [{}, {"ESCS": "escs", "PV1MATH": "math", "CNT": "class"}])
def test_a_schools_attendance_is_not_taken_for_pisas_codes(names):
    table = survey(200).drop(columns="W_FSTUWT").rename(columns=names)
    table["attendance"] = [95, 96, 97, 98, 99] * 40
    assert prepare_resilience(table)["attendance"].equals(table["attendance"])


def test_a_wide_file_is_written_slim(tmp_path):
    table = survey(200, values=2)
    answers = pd.DataFrame(1, index=table.index, columns=[f"Q{n}" for n in range(1200)])
    answers.join(table).to_csv(wide := tmp_path / "wide.csv", index=False)
    command = ["prepare", "resilience", str(wide), "--out", str(tmp_path / "slim.parquet")]
    assert main([*command, "--keep", "Q7"]) == 0
    assert list(read_table(tmp_path / "slim.parquet")) == ["Q7", *table, "resilient", NOTE_COLUMN]
    assert main([*command, "--keep", "Q9999"]) == 2


def test_codes_keep_their_spelling_beside_a_blank(tmp_path):
    file, slim = tmp_path / "survey.csv", tmp_path / "slim.csv"
    survey(200).assign(IMMIG=["1", "2", "3", ""] * 50).to_csv(file, index=False)
    assert main(["prepare", "resilience", str(file), "--out", str(slim)]) == 0
    assert set(pd.read_csv(slim, dtype=str, keep_default_na=False)["IMMIG"]) == {"1", "2", "3", ""}


def test_rubins_rules_match_the_textbook_formula():
    values, errors = np.array([1.0, 1.4, 0.7, 1.1]), np.array([0.3, 0.2, 0.25, 0.3])
    found = rubin.pooled(
        [Estimate(v, v - Z * e, v + Z * e) for v, e in zip(values, errors, strict=True)]
    )
    between = 1.25 * values.var(ddof=1)
    total = np.mean(errors**2) + between
    expected = stats.t.interval(0.95, 3 / (between / total) ** 2, values.mean(), total**0.5)
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.slow
def test_plausible_values_are_pooled_before_and_after_debiasing():
    table, study = survey(values=3), STUDY.updated(debias=["independence"])
    pooled = audit(table, study).to_dict()

    def alone(draw):
        own = {f"PV1{subject}": table[f"PV{draw}{subject}"] for subject in SUBJECTS}
        return audit(table.filter(regex="^(?!PV)").assign(**own), study).to_dict()

    singles = [alone(draw) for draw in (1, 2, 3)]
    assert pooled["plausible_values"] == 3
    for figure in (
        lambda found: found["resilience"]["rates"]["CNT"]["NA"]["rate"],
        lambda found: found["debias"]["before"]["overall"]["auc"],
        lambda found: found["attributes"]["ST004D01T"]["groups"]["2"]["tpr"],
        lambda found: found["debias"]["change"]["overall"]["auc"],
    ):
        assert figure(pooled)["value"] == pytest.approx(
            np.mean([figure(s)["value"] for s in singles])
        )
        widths = [figure(found)["high"] - figure(found)["low"] for found in (pooled, *singles)]
        assert widths[0] > min(widths[1:])
    first = audit(table, study.updated(plausible_values=False)).to_dict()
    assert first["overall"] == singles[0]["overall"]


def test_a_small_group_or_country_has_no_rate_in_the_exports():
    table = survey(values=2)
    table.loc[:2, "CNT"], table.loc[5, "ST004D01T"] = "TINY", np.nan
    found = audit(table, STUDY).to_dict()
    rates = found["resilience"]["rates"]
    assert "TINY" not in rates["CNT"]
    assert found["resilience"]["n"] - sum(country["n"] for country in rates["CNT"].values()) >= 10
    assert set(rates["ST004D01T"]) == {"1", "2"}
    in_audit = found["attributes"]["ST004D01T"]["groups"]["2"]["outcome_rate"]
    assert rates["ST004D01T"]["2"]["rate"]["value"] == pytest.approx(in_audit["value"])


@pytest.mark.slow
def test_the_published_recipe_uses_the_features_that_are_present(pdf_text):
    study = Study.from_toml((ROOT / "examples/pisa-resilience.toml").read_text())
    result = audit(survey(values=2), study.updated(resamples=50))
    assert list(result.main.final.cohort.features) == ["ST004D01T", "ESCS", "PV1READ"]
    assert (result.main.final.overall.n, result.main.final.cutoff) == (600, 0.5)
    report = pdf_text(result.to_pdf())
    for words in ("Who is resilient", "Resilience by CNT", "girls", "Among those eligible"):
        assert words in report
