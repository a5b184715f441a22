"""The rule in force after debiasing: cut-offs that staff can apply by hand, or the saved model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from edufair_core.analyses.audit.final_model import FinalFit, final_fit
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.disclosure.protection import Withheld
from edufair_core.auditing.result import Audit
from edufair_core.cohort.groups import Grouping, cross_codes
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.debias.base import ColumnDebiaser
from edufair_core.debias.recipe import Recipe
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json
from edufair_core.errors import InputError, quoted
from edufair_core.modelling.scores import flags
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task

_MOST_IN_A_SENTENCE = 4


@dataclass(frozen=True)
class Cutoff:
    """A group's or module's cut-off, or None if it is withheld. It has a key for each column."""

    keys: tuple[str, ...]
    label: str
    value: float | None
    of_few: bool
    """It is for so few students that no export may hold it."""

    @property
    def key(self) -> str:
        return " × ".join(self.keys)


@dataclass(frozen=True)
class Rule:
    """How to decide on new students. Without `cutoffs` or `rest`, it is the saved model."""

    scale: Scale
    score_column: str | None
    columns: tuple[str, ...] = ()
    """The cut-offs go by these columns."""
    cutoffs: tuple[Cutoff, ...] = ()
    rest: float | None = None
    """This cut-off is for every student who has none of the `cutoffs`."""
    differing_rows: int | None = None
    """Of supplied scores, the rule decides this many rows otherwise than the folds did."""
    obstacle: str = ""
    """It says why no model can be saved, if none can."""

    @property
    def is_saved_model(self) -> bool:
        return not self.cutoffs and self.rest is None

    @property
    def statement(self) -> str:
        score = f'"{self.score_column}"' if self.score_column else "the saved model's score"
        if self.obstacle:
            return f"No rule can be passed on. {self.obstacle}"
        if self.is_saved_model:
            alone = (
                f" No cut-off on {score} alone gives its decisions." if self.score_column else ""
            )
            return f"The rule is the saved model: score new students with it.{alone}"
        if len(lines := self._lines) > _MOST_IN_A_SENTENCE:
            return f"The rule is a table of cut-offs on {score}, by {quoted(self.columns)}."
        listed = "; ".join(f"{who}, {cutoff}" for who, cutoff in lines)
        return f"The rule flags students by {score}: {listed}."

    @property
    def sentences(self) -> list[str]:
        if self.obstacle:
            return [self.statement]
        found = [self.statement]
        if self.cutoffs and self.rest is None:
            found.append("Use the saved model for a group that has no cut-off here.")
        found.append(
            "The figures are out of fold: each student was decided by a rule that was fitted "
            "without them. They estimate how this rule, fitted on everyone, serves new students."
        )
        if self.differing_rows is None:
            return [*found, "The personal download has the out-of-fold scores and flags."]
        return [
            *found,
            f"The personal download follows this rule, which decides {self.differing_rows:,} of "
            "the rows otherwise than the figures do.",
        ]

    @property
    def _lines(self) -> list[tuple[str, str]]:
        lines = [(own.label, own.value) for own in self.cutoffs]
        if self.rest is not None:
            lines.append(("any other" if lines else "everyone", self.rest))
        return [(who, "withheld" if at is None else self.scale.describe(at)) for who, at in lines]

    def table(self) -> pd.DataFrame | None:
        """Return the cut-offs in words, or None if the rule is the saved model."""
        if self.is_saved_model:
            return None
        return pd.DataFrame(self._lines, columns=["Students", "Are flagged with"])

    def to_dict(self) -> Json:
        cutoffs = {own.key: self._in_her_units(own.value) for own in self.cutoffs}
        return {
            "cutoffs": cutoffs,
            "rule": {
                "kind": "saved_model" if self.is_saved_model else "cutoffs",
                "columns": list(self.columns),
                "flags": "at_most" if self.scale.reversed else "at_least",
                "other_cutoff": self._in_her_units(self.rest),
                "differing_rows": self.differing_rows,
            },
        }

    def _in_her_units(self, cutoff: float | None) -> float | None:
        if cutoff is None:
            return None
        if self.scale.bands:
            cutoff = float(min(max(math.ceil(cutoff), 1), len(self.scale.bands) + 1))
        return self.scale.to_user(cutoff)

    def without(self, hidden: Withheld) -> "Rule":
        """Return the rule as an export may hold it, with no cut-off for a withheld group."""

        def is_hidden(own: Cutoff) -> bool:
            named = [*zip(self.columns, own.keys, strict=True), (" × ".join(self.columns), own.key)]
            return own.of_few or any(key in hidden.keys.get(name, ()) for name, key in named)

        shown = (replace(own, value=None) if is_hidden(own) else own for own in self.cutoffs)
        return replace(self, cutoffs=tuple(shown))


def rule_of(audit: Audit, progress: Progress) -> Rule:
    """Return the rule of a debiased audit. It is read off the model that would be saved."""
    cohort, study = audit.cohort, audit.study
    recipe, supplied = Recipe.of(study), not cohort.score_source.is_trained
    rule = Rule(cohort.scale, cohort.table[study.score].name if study.score else None)
    if study.fitted is not None:
        rule = replace(rule, score_column=cohort.score_source.name(study))
    by_hand = any(card.sets_cutoffs for card in recipe.cards)
    if not (supplied or by_hand):
        return rule
    try:
        fit = final_fit(audit, progress)
    except InputError as error:
        return replace(rule, obstacle=str(error))
    if fit.refusal:
        return replace(rule, obstacle=fit.refusal)
    if supplied:
        scores, rows = fit.decisions[1], audit.scores.rows
        flagged = flags(scores.score, scores.own_cutoff, fit.model.cutoff)[rows]
        rule = replace(rule, differing_rows=int(np.count_nonzero(flagged != audit.flagged)))
    if fit.model.pipeline.adjustment is None:
        return replace(rule, rest=fit.model.cutoff)
    return _with_cutoffs(rule, audit, fit) if by_hand else rule


def _with_cutoffs(rule: Rule, audit: Audit, fit: FinalFit) -> Rule:
    cohort, study, pipeline = audit.cohort, audit.study, fit.model.pipeline
    method = Recipe.of(study).post_processor
    if isinstance(method, ColumnDebiaser):
        named = {lookup.name: set(lookup.keys) for lookup in pipeline.lookups}
        columns = [own for own in method.columns(cohort, study) if own.name in named]
        if not method.card.uses_groups:
            rule = replace(rule, rest=fit.model.cutoff)
    else:
        columns = [cohort.grouping(study.debias_for)]
        named = {columns[0].name: set(pipeline.group_numbers)}
    own_cutoff, (cell, first) = fit.decisions[1].own_cutoff, cross_codes(columns)
    assert own_cutoff is not None
    cutoffs = []
    for index, row in enumerate(first):
        keys = tuple(own.keys[own.codes[row]] for own in columns)
        fitted = all(key in named[own.name] for own, key in zip(columns, keys, strict=True))
        if fitted or rule.rest is None:
            of_few = len(np.unique(cohort.student[cell == index])) < study.min_group_size
            value = float(own_cutoff[row]) if fitted else None
            cutoffs.append(Cutoff(keys, _label(columns, row), value, of_few))
    return replace(rule, columns=tuple(own.name for own in columns), cutoffs=tuple(cutoffs))


def _label(columns: Sequence[Grouping], row: int) -> str:
    return " and ".join(own.labels[own.codes[row]] for own in columns)


def rule_task(analysis: Analysis) -> Task[Rule] | None:
    """Return the task that fits the rule on all rows, or None if the study has no recipe."""
    if not analysis.study.debias:
        return None
    audit = analysis.debiased_audit
    return Task("rule", audit, partial(rule_of, audit))


def _section(rule: Rule, protected: Protected) -> Section:
    rule = rule.without(protected.hidden)
    return Section(
        "debiasing",
        lambda: {"debias": rule.to_dict()},
        partial(_blocks, rule),
        rule.sentences,
        brief=lambda: [blocks.Part(REMEDIES, [blocks.Paragraph(rule.statement)])],
    )


def _blocks(rule: Rule) -> Iterator[Block]:
    yield blocks.Heading("The rule to use", 2)
    yield blocks.Bullets(rule.sentences)
    if (table := rule.table()) is not None:
        yield blocks.Table.of(table)


RULE = Topic(_section, rule_task)
