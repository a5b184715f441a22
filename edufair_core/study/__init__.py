"""`Study`: every choice of an audit, as one immutable value."""

import tomllib
from collections.abc import Sequence
from math import ceil, floor
from typing import Any, Self

import tomli_w
from frozendict import frozendict
from pydantic import Field, field_validator

from edufair_core.errors import InputError
from edufair_core.study.activity import Activity
from edufair_core.study.choices import Choices
from edufair_core.study.drivers import Drivers
from edufair_core.study.fields import ByName, Several, Text, is_chosen
from edufair_core.study.reading import Reading
from edufair_core.study.report import Report
from edufair_core.study.transcripts import Transcripts
from edufair_core.terms import TFIDF, ColumnType, Learner, Use, Validation

FORMAT = 1

# Within each set, at most one choice can be in force.
_ALTERNATIVES = (
    ("outcome", "resilience"),
    ("positive", "at_least", "below", "resilience"),
    ("score", "model"),
    ("features", "features_if_present"),
    ("cutoff", "flag_share"),
    ("text", "embedding"),
)


class Resilience(Choices):
    """A low status and a high score. Columns left open take PISA's names; country "" is none."""

    country: Text | None = None
    status: Text | None = None
    scores: Several[Text] = ()
    status_percentile: float = Field(25.0, gt=0, lt=100)
    score_percentile: float = Field(75.0, gt=0, lt=100)

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.country, self.status, *self.scores) if name]


class Study(Choices):
    """What to audit and how. docs/command.md describes each field."""

    reading: Reading = Reading()
    all_columns: bool | None = None
    where: ByName[Several[Text]] = frozendict()

    outcome: Text | None = None
    positive: Several[Text] = ()
    at_least: float | None = None
    below: float | None = None
    outcome_name: str | None = None
    resilience: Resilience | None = None
    plausible_values: bool = True

    groups: Several[Text] = ()
    intersect: bool = True
    references: ByName[Text] = frozendict()
    names: ByName[ByName[str]] = frozendict()
    cut_points: ByName[Several[float]] = frozendict()

    score: Text | None = None
    score_order: Several[Text] = ()
    reverse_score: bool = False
    confirm_direction: bool = False
    model: Learner | None = None
    features: Several[Text] = ()
    features_if_present: Several[Text] = ()
    exclude: Several[Text] = ()
    types: ByName[ColumnType] = frozendict()
    text: Text | None = None
    encoder: str = Field(TFIDF, min_length=1)
    max_tokens: int = Field(256, ge=8, le=8192)
    embedding: Text | None = None
    with_columns: bool = False
    activity: Activity | None = None

    id: Text | None = None
    cluster: Text | None = None
    within: Several[Text] = ()
    weight: Text | None = None
    validation: Validation = "auto"

    use: Use = "undecided"
    cutoff: float | str | None = None
    """A number, or for a score in bands, the first band that is flagged."""
    flag_share: float | None = Field(None, gt=0, lt=1)
    abroca_tolerance: float = Field(0.05, gt=0, lt=1)
    difference_tolerance: float = Field(0.05, gt=0, lt=1)
    ratio_tolerance: float = Field(0.8, gt=0, lt=1)

    debias: Several[str] = ()
    debias_for: Text | None = None
    debias_settings: ByName[ByName[float | str]] = frozendict()
    recalibrate: bool = False

    repeats: int = Field(1, ge=1, le=20)
    learners: Several[Learner] = ()
    combine: bool = False
    slow_methods: bool = False
    max_auc_loss: float = Field(0.02, ge=0, le=0.5)

    transcripts: Transcripts | None = None
    drivers: Drivers | None = None
    report: Report = Report()

    min_group_size: int = Field(10, ge=1)
    resamples: int = Field(1000, ge=50, le=10_000)
    seed: int = Field(0, ge=0, lt=2**31)

    def __init__(self, /, **choices: Any) -> None:
        super().__init__(**choices)
        for names in _ALTERNATIVES:
            given = [name for name in names if getattr(self, name) not in (None, ())]
            if len(given) > 1:
                raise InputError(f'Give either "{given[0]}" or "{given[1]}", not both.')

    @field_validator("debias")
    @classmethod
    def _one_by_one(cls, entries: Sequence[str]) -> tuple[str, ...]:
        """A comparison names a recipe "a+b"."""
        return tuple(dict.fromkeys(part for entry in entries for part in entry.split("+")))

    @property
    def learner(self) -> Learner:
        return self.model or "logistic"

    @property
    def columns(self) -> list[str]:
        """Every column that the study names."""
        named = [self.outcome, self.score, self.id, self.weight, *self.groups, *self.features]
        named += [*self.features_if_present, *self.exclude, *self.types, *self.names]
        named += [self.cluster, *self.within, *self.where]
        named += [self.text, self.embedding, self.activity.left if self.activity else None]
        named += [*self.cut_points, *(self.resilience.columns if self.resilience else ())]
        return [name for name in named if name]

    def updated(self, **changes: Any) -> Self:
        """A copy with these changes. Making a choice drops its alternatives."""
        kept = dict(self)
        for names in _ALTERNATIVES:
            if any(is_chosen(changes.get(name)) for name in names):
                kept = {name: value for name, value in kept.items() if name not in names}
        return type(self)(**(kept | changes))

    def with_band_as_cutoff(self, bands: Sequence[str]) -> Self:
        """A band's number means another band as soon as one is added, so its name is kept."""
        if not isinstance(self.cutoff, float) or len(bands) < 3:
            return self
        place = floor(self.cutoff) if self.reverse_score else ceil(self.cutoff)
        return self.updated(cutoff=bands[place - 1]) if 1 <= place <= len(bands) else self

    def without(self, *names: str) -> Self:
        """A copy with these settings back at their defaults."""
        return type(self)(**{name: value for name, value in self if name not in names})

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_toml(self, brief: bool = False) -> str:
        """In full, it keeps its meaning even if a later release has other defaults."""
        choices = self.model_dump(mode="json", exclude_none=True, exclude_defaults=brief)
        return tomli_w.dumps({"format": FORMAT} | choices)

    @classmethod
    def from_toml(cls, text: str | bytes) -> Self:
        try:
            choices = tomllib.loads(text if isinstance(text, str) else text.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("The study file is not TOML in UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"The study file is not valid TOML: {error}.") from None
        if (found := choices.pop("format", FORMAT)) != FORMAT:
            raise InputError(
                f"The study file has format {found!r}, and this EduFair reads format {FORMAT}. "
                "Install a newer EduFair."
            )
        study = cls(**choices)
        return study.with_band_as_cutoff(study.score_order)
