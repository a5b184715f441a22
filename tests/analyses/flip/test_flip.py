"""The flip test against flipping by hand."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from edufair_core import audit
from edufair_core.modelling.trainer import inputs_of
from tests.support.fitted import NEUTRAL, STUDY, WITH_GENDER, fitted, risk_of, students

TABLE = students()


def flagged(pipeline, table):
    return risk_of(pipeline, table) >= STUDY.cutoff


def test_each_change_between_three_groups_is_counted():
    pipeline, name = fitted(LogisticRegression()), "school type"
    found = audit(TABLE, STUDY.updated(groups=[name]), model=pipeline).to_dict()["flip"][name]
    before = flagged(pipeline, TABLE)
    after = {own: flagged(pipeline, TABLE.assign(**{name: own})) for own in TABLE[name].unique()}
    assert found["changed"] == np.any([own != before for own in after.values()], axis=0).sum() > 0
    assert len(found["moves"]) == 6
    for move in found["moves"]:
        members, now = TABLE[name] == move["group"], after[move["scored_as"]]
        assert move["newly_flagged"] == (members & now & ~before).sum()
        assert move["no_longer_flagged"] == (members & before & ~now).sum()


def test_a_recoded_group_is_flipped_too():
    table = TABLE.assign(is_male=(TABLE.gender == "M").astype(int))
    pipeline = fitted(LogisticRegression(), [*NEUTRAL, "is_male"], earlier=table)
    changed = flagged(pipeline, table) != flagged(pipeline, table.assign(is_male=1 - table.is_male))
    found = audit(table, STUDY, model=pipeline).to_dict()["flip"]["gender"]
    assert found["changed"] == changed.sum() > 0


def test_a_trained_model_is_flipped_out_of_fold():
    result = audit(TABLE, STUDY.updated(features=WITH_GENDER))
    own, changed = result.main.original, 0
    for split, pipeline in own.scores.folds:
        inputs = inputs_of(own.cohort, own.cohort.groupings[0], split.test, {})
        other = inputs.features.gender.cat.rename_categories({"F": "M", "M": "F"})
        score, _ = pipeline.predict(replace(inputs, features=inputs.features.assign(gender=other)))
        changed += ((score >= STUDY.cutoff) != own.flagged[split.test]).sum()
    assert result.to_dict()["flip"]["gender"]["changed"] == changed > 0


def test_an_export_has_no_counts_by_group_if_a_group_is_withheld():
    table = TABLE.copy()
    table.loc[table.index[table.result == "Fail"][:15], "gender"] = "X"
    found = audit(table, STUDY, model=fitted(LogisticRegression())).to_dict()["flip"]["gender"]
    assert found["changed"] > 0
    assert found["moves"] == []
