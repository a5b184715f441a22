"""The options that name an existing model's scores or its file, and what they mean together."""

import argparse
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edufair_core.cli.options.given import values_by_column
from edufair_core.errors import InputError

if TYPE_CHECKING:
    from edufair_core.study import Study
    from edufair_core.study.fitted import Fitted


def _tagged(option: str, value: str) -> tuple[str, str]:
    return option, value


def add_in_order(group: Any, option: str, metavar: str, about: str) -> None:
    """Add an option to those that share one list, since their order says what belongs together."""
    kind = partial(_tagged, option)
    group.add_argument(
        option, dest="supplied", action="append", type=kind, metavar=metavar, help=about
    )


def add_fitted_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "a fitted model", "With several files, an input, output or class is for the file before it."
    )
    add = partial(add_in_order, group)
    add("--model-file", "F", "an ONNX model, or one that EduFair saved")
    add("--model-input", "INPUT=COL", "default: by name; repeatable")
    add("--model-output", "NAME", "the output to audit")
    add(
        "--model-class", "VALUE", "a class that flags a student; default: the positive values, or 1"
    )
    group.add_argument(
        "--trained-on-these",
        action=argparse.BooleanOptionalAction,
        help="whether the models were trained on any of these students",
    )


def _in_order(options: argparse.Namespace) -> list[tuple[str, str]]:
    return vars(options).get("supplied") or []


def model_files(options: argparse.Namespace) -> list[Path]:
    return [Path(value) for option, value in _in_order(options) if option == "--model-file"]


@dataclass
class _ModelOptions:
    given: dict[str, list[str]] = field(default_factory=dict)

    def over(self, saved: "Fitted | None") -> dict[str, Any]:
        """Return the choices of a saved study with these options applied."""
        choices = dict(saved or {})
        if len(outputs := self.given.get("--model-output", [])) > 1:
            raise InputError("--model-output can be given only once for each model.")
        if outputs:
            choices["output"] = outputs[0]
        if classes := self.given.get("--model-class"):
            choices["classes"] = classes
        inputs = values_by_column(self.given.get("--model-input"), "--model-input")
        return choices | {"inputs": dict(choices.get("inputs", {})) | inputs}


def supplied_changes(options: argparse.Namespace, study: "Study") -> dict[str, Any]:
    """Return the study's fields for the scores and model files. The first of them is audited."""
    given, models, files = _in_order(options), [_ModelOptions()], model_files(options)
    named = [own for own in given if own[0] in ("--score", "--model-file")]
    if twice := next((own for own in named if named.count(own) > 1), None):
        raise InputError(f'{twice[0]} names "{twice[1]}" twice. Name each vendor once.')
    has_file = False
    for option, value in given:
        if option == "--model-file":
            if has_file:
                models.append(_ModelOptions())
            has_file = True
        elif option != "--score":
            models[-1].given.setdefault(option, []).append(value)
    if not (files or models[0].given):
        models = []

    changes: dict[str, Any] = {}
    scores = [value for option, value in named if option == "--score"]
    if scores:
        first = scores.pop(0) if named[0][0] == "--score" else None
        changes |= {"rivals": scores} | ({"score": first} if first else {})
    compares = options.command == "models"
    # Files beyond those that a saved study compares take the place of its own model.
    has_spare = len(models) > len(study.rival_models)
    keeps_its_own = compares and (options.model or study.score or study.model)
    has_other = "score" in changes or (keeps_its_own and "rivals" not in changes)
    if models and not has_other and (has_spare or study.fitted or "rivals" in changes):
        changes["fitted"] = models.pop(0).over(study.fitted)
    if len(models) > len(study.rival_models) and not compares:
        raise InputError(
            "--model-file can be given only once. To compare models, use `edufair models`."
        )
    if models:
        seen = {} if (answer := options.trained_on_these) is None else {"trained_on_these": answer}
        saved = [*study.rival_models, *[None] * len(models)]
        rivals = [own.over(old) | seen for own, old in zip(models, saved, strict=False)]
        changes["rival_models"] = [*rivals, *study.rival_models[len(rivals) :]]
    return changes
