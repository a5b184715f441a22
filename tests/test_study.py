import pytest

from edufair_core import InputError, Study


def test_a_study_survives_toml_and_can_be_a_key():
    study = Study(
        outcome='a "b"',
        positive=[1, "x"],
        groups="g",
        names={"g": {0: "women"}},
        cut_points={"age": [21, 25.5]},
        id="",
        flag_share=0.15,
    )
    again = Study.from_toml(study.to_toml())
    assert {study: "found"}[again] == "found"
    assert again.positive == ("1", "x")


def test_a_study_cannot_be_changed_in_place():
    study = Study(names={"g": {"0": "women"}})
    with pytest.raises(ValueError, match="frozen"):
        study.seed = 1
    with pytest.raises(TypeError):
        study.names["g"]["0"] = "men"


def test_a_choice_drops_its_alternatives():
    study = Study(cutoff=0.5, positive=["x"], score="s").updated(
        flag_share=0.1, below=0, model="xgboost"
    )
    assert (study.cutoff, study.positive, study.score, study.below) == (None, (), None, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "newer EduFair"),
        ("cutof = 0.5", 'Did you mean "cutoff"'),
        ("flag_share = 15", "flag_share.*less than 1"),
        ("cutoff = nan", "cutoff"),
        ("cutoff = 0.5\nflag_share = 0.1", "not both"),
        ('model = "svm"', "random-forest"),
        ("outcome = ", "not valid TOML"),
    ],
)
def test_a_wrong_study_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Study.from_toml(text)
