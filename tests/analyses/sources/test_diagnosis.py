import numpy as np
import pytest
from scipy.stats.contingency import association

from edufair_core import audit
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.data.examples.school import Biases, simulated_school
from edufair_core.stats.association import cramers_v, duchers_z, effective_number
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped

SCHOOL = EXAMPLES["simulated"].study.updated(groups=["Home language"], resamples=50)


def diagnosis(table, study):
    (found,) = audit(table, study, sources=True).to_dict()["diagnosis"].values()
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "class_imbalance",
        "representation",
        "local_stereotype",
        "global_stereotype",
        "proxy",
    ],
)
def test_each_planted_source_is_found(source):
    found = diagnosis(simulated_school(Biases(**{source: 0.8})), SCHOOL)[source]
    assert found["found"]
    assert found["methods"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_found_in_the_unbiased_school(seed):
    found = diagnosis(simulated_school(seed=seed), SCHOOL)
    assert [source["status"] for source in found.values()] == ["not_found"] * 6


def test_noisier_records_show_as_a_gap_in_ranking():
    result = audit(simulated_school(Biases(noisier_records=1)), SCHOOL.updated(use="undecided"))
    (ranking,) = (
        pair for pair in result.main.original.attributes[0].beside if pair.metric == "abroca"
    )
    assert (ranking.worse.label, ranking.gap.verdict) == ("multilingual students", "gap")


def test_the_proxy_is_named_and_label_bias_is_called_a_hint():
    found = diagnosis(stereotyped(1500), TRAINED)
    assert list(found["proxy"]["details"])[:2] == ["All columns together", "x2"]
    label = diagnosis(simulated_school(Biases(label=0.8)), SCHOOL)["label"]
    assert (label["found"], label["status"]) == (False, "hint")
    assert "hint, not proof" in label["sentence"]
    assert label["methods"]


def test_the_default_school_has_proxies_and_no_hint_of_the_label_bias_that_it_lacks():
    found = diagnosis(EXAMPLES["simulated"].load(), SCHOOL)
    statuses = {source: own["status"] for source, own in found.items()}
    assert {s: own for s, own in statuses.items() if own != "not_found"} == {
        "proxy": "found",
        "label": "unclear",
    }


def test_supplied_scores_with_no_other_columns_have_no_proxies_to_measure():
    assert diagnosis(scored({"a": 200, "b": 100}), SCORED)["proxy"]["found"] is None


def test_a_shared_diagnosis_holds_no_figure_of_a_small_group():
    found = diagnosis(scored({"women": 300, "men": 200, "nonbinary": 4}), SCORED)
    assert found["representation"]["details"] == {"women": 0.6, "men": 0.4}


def test_many_tiny_groups_are_found_though_their_sizes_are_withheld():
    table = scored({"a": 500, "b": 460} | {f"small {n}": 8 for n in range(30)})
    table = table.drop(table.index[table["g"] == "small 0"][:7])
    found = diagnosis(table, SCORED)["representation"]
    assert found["found"]
    assert found["sentence"].startswith("The share of the smallest group is withheld")


def test_the_measures_match_scipy_and_cases_worked_by_hand():
    table = np.array([[30, 10, 25], [5, 20, 10]])
    assert cramers_v(table) == pytest.approx(association(table, correction=False))
    assert duchers_z(np.array([[4, 0], [0, 6]])) == pytest.approx(np.array([[1, -1], [-1, 1]]))
    assert duchers_z(np.array([[4, 2], [1, 3]]))[1] == pytest.approx([-0.5, 0.5])
    assert effective_number(np.array([2, 1, 1])) == pytest.approx(2**1.5)
