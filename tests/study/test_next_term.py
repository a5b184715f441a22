"""A study and a result that are kept must mean the same on next term's file."""

import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, Study, audit
from edufair_core.cli.main import main
from tests.support.simulated import SCORED, scored, summary

OLD_STUDY = 'format = 1\noutcome = "y"\npositive = ["1"]\ngroups = ["g"]\nscore = "score"\n'


def banded(*bands):
    table = scored({"a": 300, "b": 200})
    return table.assign(score=pd.qcut(table["score"], len(bands), labels=bands).astype(str))


def flagged_bands(table, study):
    return set(table["score"][audit(table, study.updated(resamples=50)).main.original.flagged])


@pytest.mark.parametrize("cutoff", [2, 1.5, "Medium", "medium"])
def test_a_new_band_does_not_move_the_cutoff(cutoff):
    result = audit(banded("Low", "Medium", "High"), SCORED.updated(cutoff=cutoff))
    kept = Study.from_toml(result.study.to_toml())
    assert flagged_bands(banded("Very low", "Low", "Medium", "High"), kept) == {"Medium", "High"}
    assert flagged_bands(banded("Very low", "Low", "High"), kept) == {"High"}
    assert flagged_bands(banded("Medium", "High"), kept) == {"Medium", "High"}


@pytest.mark.parametrize(("turned", "flagged"), [("false", {"B", "C"}), ("true", {"0", "A", "B"})])
def test_a_stored_rank_becomes_its_band(turned, flagged):
    text = f'{OLD_STUDY}score_order = ["A", "B", "C"]\ncutoff = 2.0\nreverse_score = {turned}'
    study = Study.from_toml(text)
    assert study.cutoff == "B"
    assert flagged_bands(banded(*"0ABC"), study.updated(score_order=list("0ABC"))) == flagged


def test_a_stored_rank_without_an_order_still_flags_the_same_students():
    study = Study.from_toml(f"{OLD_STUDY}cutoff = 3.0")
    assert flagged_bands(banded("Very low", "Low", "Medium", "High"), study) == {"Medium", "High"}


def test_a_cutoff_that_the_scores_do_not_have_is_refused():
    with pytest.raises(InputError, match='Did you mean "Medium"'):
        summary(banded("Low", "Medium", "High"), cutoff="Mediun")
    with pytest.raises(InputError, match="the scores are numbers"):
        summary(scored({"a": 50, "b": 50}), cutoff="High")


def two_terms():
    last, this = (scored({"Female": 900, "Male": 700}, seed=seed) for seed in (0, 1))
    this.loc[this["g"] == "Male", "score"] /= 2
    return (table.assign(h=np.arange(1600) % 2) for table in (last, this))


@pytest.mark.slow
@pytest.mark.parametrize("codes", [("F", "M"), ("Male", "Female")])
def test_recoded_values_with_the_same_names_are_compared(codes):
    last, this = two_terms()
    study = SCORED.updated(groups=["g", "h"], cutoff=0.4)
    earlier = summary(last, study, names={"g": {"Female": "women", "Male": "men"}})
    this["g"] = this["g"].map(dict(zip(["Female", "Male"], codes, strict=True)))
    names = {"g": dict(zip(codes, ["women", "men"], strict=True))}
    gaps = audit(this, study.updated(names=names)).since(earlier).to_dict()["since_earlier"]["gaps"]
    changed = {(g["group"], g["metric"]): g["verdict"] for g in gaps if g["attribute"] == "g"}
    assert changed["men", "fnr_difference"] == "wider"


def test_groups_that_cannot_be_matched_are_named():
    last, this = two_terms()
    study = SCORED.updated(groups=["g", "h"], cutoff=0.4)
    result = audit(this.assign(g=this["g"].str[0]), study).since(summary(last, study))
    assert any('has no group "g F", "g M"' in sentence for sentence in result.findings)


@pytest.mark.parametrize(("value", "words"), [("1", "who failed"), ("0", "whose y is 0")])
def test_the_outcomes_wording_goes_with_its_value(value, words, tmp_path, capsys):
    scored({"a": 100, "b": 100}).to_csv(tmp_path / "class.csv", index=False)
    (tmp_path / "study.toml").write_text(f'{OLD_STUDY}outcome_name = "failed"', encoding="utf-8")
    files = [str(tmp_path / "class.csv"), "--study", str(tmp_path / "study.toml")]
    main(["audit", *files, "--positive", value, "--resamples", "50"])
    assert f"Students {words} make up" in capsys.readouterr().out
