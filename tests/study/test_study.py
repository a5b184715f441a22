from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import pytest
import tomli_w
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from edufair_core import InputError, Reading, Study

TEXTS = st.text(max_size=6) | st.sampled_from(["utf-8", 'a "b"', "a.b", "\\", "[x]"])
PLAIN = {
    str: TEXTS,
    bool: st.booleans(),
    int: st.integers(-1, 100),
    float: st.floats(0, 1) | st.floats(),
    NoneType: st.none(),
}


def values_of(kind):
    """Derived from the annotations, so that a new setting is covered at once."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return values_of(parts[0])
    if origin is Literal:
        return st.sampled_from(parts)
    if origin in (Union, UnionType):
        return st.one_of(*map(values_of, parts))
    if origin in (Sequence, tuple, list):
        return st.lists(values_of(parts[0]), max_size=3)
    if origin in (Mapping, dict):
        return st.dictionaries(*map(values_of, parts), max_size=2)
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {True: {}, False: {}}
        for name, field in kind.model_fields.items():
            fields[field.is_required()][name] = values_of(field.annotation)
        return st.fixed_dictionaries(fields[True], optional=fields[False])
    return PLAIN[kind] if kind in PLAIN else st.from_type(kind)


@pytest.mark.slow
@given(values_of(Study))
@example({"score_order": ["low", "mid", "high"], "cutoff": 2.0})
def test_any_study_comes_back_from_its_file_unchanged(choices):
    study = Study()
    for name, value in choices.items():
        parts = [{key: part} for key, part in value.items()] if isinstance(value, dict) else []
        for change in parts or [value]:
            with suppress(InputError):
                kept = dict(getattr(study, name) or {}) if parts else None
                study = study.updated(**{name: kept | change if parts else change})
    again = Study.from_toml(study.to_toml())
    # A cut-off that is a band's number comes back as that band's name.
    study = study.with_band_as_cutoff(study.score_order)
    assert (again, hash(again), again.to_toml()) == (study, hash(study), study.to_toml())


ANYTHING = st.recursive(
    TEXTS | st.integers() | st.floats() | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(["format", *Study.model_fields]), ANYTHING)
def test_any_value_in_a_study_file_is_taken_or_plainly_refused(name, value):
    try:
        study = Study.from_toml(tomli_w.dumps({name: value}))
    except InputError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert Study.from_toml(study.to_toml()) == study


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
        ("format = 3", "newer EduFair"),
        ("cutof = 0.5", 'Did you mean "cutoff"'),
        ("flag_share = 15", "flag_share.*less than 1"),
        ("cutoff = nan", "cutoff"),
        ("cutoff = 0.5\nflag_share = 0.1", "not both"),
        ('model = "svm"', "random-forest"),
        ('[reading]\nencoding = "zip"', "reading.encoding.*windows-1252"),
        ("outcome = ", "not valid TOML"),
    ],
)
def test_a_wrong_study_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Study.from_toml(text)


def test_a_recipe_written_as_one_is_held_as_its_methods():
    assert Study(debias=["massaging+group-cutoffs"]).debias == ("massaging", "group-cutoffs")


def test_a_part_is_refused_as_plainly_alone_as_in_a_study():
    with pytest.raises(InputError, match='"encoding" cannot be'):
        Reading(encoding="hex")
    with pytest.raises(
        InputError, match=r'^The setting "reading\.header_row" cannot be 0\. [^.]*\.$'
    ):
        Study(reading={"header_row": 0})


def test_a_column_that_is_gone_takes_its_filters_and_interactions_along():
    filters = [{"column": "age", "op": "<", "value": 20}]
    study = Study(drivers={"filters": filters, "interactions": [("age", "sex"), ("a", "b")]})
    drivers = study.renamed("age", None).drivers
    assert (drivers.filters, drivers.interactions) == ((), (("a", "b"),))
