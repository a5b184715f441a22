"""The options that make up a study. Each one's `dest` is a field of `Study`."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from edufair_core.cli.options.given import given_fields, given_under, values_by_column
from edufair_core.cli.options.reading import add_reading_options
from edufair_core.cli.options.supplied import (
    add_fitted_model_options,
    add_in_order,
    supplied_changes,
)
from edufair_core.errors import InputError
from edufair_core.vocabulary import GROUP_USES, LEARNERS, TRACERS, USES

if TYPE_CHECKING:
    from edufair_core.study import Resilience, Study

TABLE_HELP = "CSV, TSV, Excel, Parquet, SPSS, Stata or SAS"


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help=TABLE_HELP)
    parser.add_argument("--study", type=Path, metavar="F", help="a TOML study; options override it")
    add_reading_options(parser)
    add_columns_option(parser)


def add_study_options(parser: argparse.ArgumentParser, several_scores: bool = False) -> None:
    add_table_options(parser)

    add = parser.add_argument_group("outcome").add_argument
    add("--outcome", metavar="COL", help="what really happened")
    add("--positive", action="append", metavar="VALUE", help="an outcome to flag; repeatable")
    add("--at-least", type=float, metavar="X", help="flag outcomes of X or more")
    add("--below", type=float, metavar="X", help="flag outcomes below X")
    add(
        "--outcome-type",
        choices=("number", "classes"),
        help="default: a number without a pass mark is a mark; with number, --below is a boundary",
    )
    add("--second-rater", metavar="COL", help="a second human mark, for PRMSE")
    add("--mark-scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="the possible marks")
    add("--resilience", dest="derive", action="store_true", help="flag academic resilience")
    add(
        "--first-plausible-value",
        dest="plausible_values",
        action="store_false",
        default=None,
        help="do not pool over PISA's plausible values",
    )

    add = parser.add_argument_group("students").add_argument
    add(
        "--group",
        dest="groups",
        action="append",
        metavar="COL",
        help="a sensitive column; repeatable",
    )
    add(
        "--reference",
        action="append",
        metavar="COL=VALUE",
        help="for the tables; default: the largest group",
    )
    add("--id", metavar="COL", help='the student identifier; "" if rows are never the same student')
    add("--cluster", metavar="COL", help='the school or class; "" for none; default: look for one')
    add("--within", action="append", metavar="COL", help="also give gaps within these strata")
    add("--over", metavar="COL", help="the term or year: chart each gap, and test its trend")
    add("--over-order", action="append", metavar="VALUE", help="the terms, earliest first")
    add(
        "--search-column",
        dest="search_columns",
        action="append",
        metavar="COL",
        help="also search this column for who is served worst",
    )
    add(
        "--where",
        dest="part",
        action="append",
        metavar="COL=VALUE",
        help="audit only these rows; repeatable",
    )
    add("--weight", metavar="COL", help="sampling weights")

    add = (scores := parser.add_argument_group("scores")).add_argument
    if several_scores:
        about = "an existing model's scores; repeat it to compare vendors"
        add_in_order(scores, "--score", "COL", about)
        add(
            "--trust-score",
            dest="trusted_scores",
            action="append",
            metavar="NAME",
            help="it was made before the outcome was known, however well it does",
        )
    else:
        add("--score", metavar="COL", help="an existing model's scores")
    add("--score-order", action="append", metavar="VALUE", help="score bands, lowest first")
    add("--reverse-score", action="store_true", default=None, help="a low score flags a student")
    add(
        "--confirm-direction",
        action="store_true",
        default=None,
        help="judge a score even though it seems to run the wrong way",
    )
    add(
        "--rescale",
        action=argparse.BooleanOptionalAction,
        help="give predicted marks the mean and spread of the real ones, or keep them as they are",
    )
    add("--model", choices=LEARNERS, help="train this model; default: logistic")
    add("--feature", dest="features", action="append", metavar="COL", help="learn only from these")
    add("--exclude", action="append", metavar="COL", help="never learn from these")
    add(
        "--not-a-score",
        dest="not_scores",
        action="append",
        metavar="COL",
        help="learn from this although it looks like another model's score",
    )
    add("--validation", choices=("auto", "folds", "holdout"), help="five folds, or 80/20")

    add_fitted_model_options(parser)
    _add_first_phase_options(parser)
    add = parser.add_argument_group("audit").add_argument
    add("--use", choices=USES, help="what happens to a flagged student; picks the lead metric")
    add("--cutoff", type=_number_or_word, metavar="X", help="flag scores, or bands, from X up")
    add("--flag-share", type=float, metavar="P", help="flag this share, such as 0.15")
    add(
        "--mark-tolerance",
        type=float,
        metavar="X",
        help="in marks; default: 0.1 standard deviations",
    )
    add("--debias", action="append", metavar="ID", help="a debiaser; repeatable")
    add(
        "--debias-for",
        metavar="COL",
        help="default: the first sensitive column, or all for balanced-list",
    )
    add("--group-use", choices=GROUP_USES, help="the most that a remedy may use a student's group")
    add("--setting", action="append", metavar="ID.NAME=VALUE", help="a debiaser's setting")
    add(
        "--recalibrate",
        action="store_true",
        default=None,
        help="Platt scaling before a post-processor",
    )
    add(
        "--min-group-size",
        type=int,
        metavar="N",
        help="withhold smaller ones; default: {default}",
    )
    add("--resamples", type=int, metavar="N", help="default: {default}")
    add("--seed", type=int, metavar="N", help="default: {default}")


def add_columns_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all-columns",
        action=argparse.BooleanOptionalAction,
        help="of a wide PISA file, or just the usual ones; default: as the study needs",
    )


def _add_first_phase_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for writing and logs. Each --activity-NAME sets a field of `Activity`."""
    add = parser.add_argument_group("writing").add_argument
    add("--text", metavar="COL", help="learn from this column of writing")
    add("--encoder", metavar="NAME", help="tfidf (default), a Hugging Face encoder or a folder")
    add("--max-tokens", type=int, metavar="N", help="read of each text; default: {default}")
    add("--embedding", metavar="COL", help="a column of vectors, or the start of numbered columns")
    add("--with-columns", action="store_true", default=None, help="and from the other columns")
    add("--pool", type=Path, metavar="TABLE", help="further texts, for debiased-bert")
    add = parser.add_argument_group("activity log").add_argument
    add("--activity", dest="log", type=Path, metavar="TABLE", help="one row per answer")
    for role in ("student", "order", "skill", "correct"):
        add(f"--activity-{role}", metavar="COL", help="default: found by its name")
    add("--activity-pass-mark", type=float, metavar="X", help="a score of X or more is correct")
    add("--activity-until", metavar="WHEN", help="use only activity up to this number or date")
    add("--activity-left", metavar="COL", help="in TABLE: when a student left")
    add("--tracer", dest="activity_tracer", choices=TRACERS, help="default: dkt+ if installed")
    add("--epochs", dest="activity_epochs", type=int, metavar="N", help="the most for a tracer")


def add_resilience_options(parser: argparse.ArgumentParser) -> None:
    """Add an option for each field of `Resilience`."""
    add = parser.add_argument_group("definition").add_argument
    add(
        "--country",
        metavar="COL",
        help='percentiles are taken within it; default: CNT; "" for none',
    )
    add("--status", metavar="COL", help="socio-economic status; default: ESCS")
    add(
        "--score",
        dest="scores",
        action="append",
        metavar="COL",
        help="default: PV1MATH; repeat it for plausible values",
    )
    add("--status-percentile", type=float, metavar="P", help="at or below; default: {default}")
    add("--score-percentile", type=float, metavar="P", help="at or above; default: {default}")


def resilience_from(options: argparse.Namespace) -> "Resilience":
    from edufair_core.study import Resilience, Study

    given = given_fields(options, Resilience.model_fields)
    return Study(resilience=given).resilience or Resilience()


def saved_study(path: Path | None) -> "Study":
    """Return the study in the file that `--study` names, or the default one."""
    from edufair_core.data.readers.reading import read_file
    from edufair_core.study import Study

    return Study.from_toml(read_file(path)) if path else Study()


def study_from(options: argparse.Namespace) -> "Study":
    """Return the saved study with the options applied. A command need not have every option."""
    from edufair_core.study import Study

    study, given = saved_study(options.study), vars(options).get
    changes = given_fields(options, Study.model_fields)
    changes |= supplied_changes(options, study)
    if given("derive") and study.resilience is None:
        changes["resilience"] = {}
    if activity := given_under(options, "activity_"):
        changes["activity"] = dict(study.activity or {}) | activity
    if report := given_fields(options, type(study.report).model_fields):
        changes["report"] = dict(study.report) | report
    if part := values_by_column(given("part"), "--where"):
        changes["where"] = part
    rule = ("outcome", "positive", "at_least", "below")
    asked = study.updated(**{name: changes[name] for name in rule if name in changes})
    if study.outcome and any(getattr(asked, name) != getattr(study, name) for name in rule):
        # "failed" does not describe the students who pass.
        changes["outcome_name"] = None
    if study.outcome and asked.outcome != study.outcome:
        changes = {"outcome_type": None, "second_rater": None, "mark_scale": ()} | changes
    if given("reference") or "groups" in changes:
        kept = _references_for(changes.get("groups", study.groups), study)
        changes["references"] = kept | references_from(options)
    settings = {method: dict(own) for method, own in study.debias_settings.items()}
    for entry in given("setting") or ():
        if not (parts := re.fullmatch(r"([^.=]+)\.([^=]+)=(.+)", entry)):
            raise InputError(f'--setting needs ID.NAME=VALUE, and got "{entry}".')
        method, name, value = parts.groups()
        settings.setdefault(method, {})[name] = _number_or_word(value)
    return study.updated(**changes, debias_settings=settings)


def _references_for(groups: Sequence[str], saved: "Study") -> dict[str, str]:
    """Return the saved reference groups of these sensitive columns and of their intersection."""
    from edufair_core.data.values.tidying import matching_name

    attributes = {*groups, " × ".join(groups)}
    return {name: own for name, own in saved.references.items() if matching_name(name, attributes)}


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def references_from(options: argparse.Namespace) -> dict[str, str]:
    given = values_by_column(vars(options).get("reference"), "--reference")
    return {column: values[-1] for column, values in given.items()}
