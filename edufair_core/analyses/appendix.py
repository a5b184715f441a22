"""What anyone needs to repeat a report: the files, the study, the versions and the command."""

import platform
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version

import pandas as pd

from edufair_core.data.values.tidying import unique_names
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.origin import Origin
from edufair_core.study import Study

STUDY_FILE = "edufair-study.toml"
_LIBRARIES = ["edufair", "numpy", "scipy", "pandas", "scikit-learn", "xgboost", "xgboost-cpu"]
_LIBRARIES += ["lightgbm", "catboost", "fairlearn", "imbalanced-learn"]
_FURTHER = {"drivers": ("statsmodels", "linearmodels"), "deep": ("torch", "transformers")}
_FUNCTIONS = {"models": "compare_models", "drivers": "find_drivers"}


@dataclass(frozen=True)
class Run:
    """One command, such as `audit`. `switches` are also keyword arguments of its function."""

    command: str
    switches: tuple[str, ...] = ()
    debias_for: str = ""
    methods: tuple[str, ...] = ()
    repeats_audit: bool = False
    """Whether it gives the study's own audit too, and so takes the place of `audit`."""


def fewest_runs(runs: Sequence[Run]) -> list[Run]:
    """Merge the audit runs into one that has all their switches, and put the others after it."""
    switches = sorted(own for run in runs if run.command == "audit" for own in run.switches)
    audit = next((run for run in runs if run.repeats_audit), Run("audit"))
    others = [run for run in runs if run.command not in ("audit", audit.command)]
    return [replace(audit, switches=tuple(switches)), *others]


def _files(origin: Origin, run: Run) -> dict[str, str]:
    names = {role: file.name for role, file in origin.files.items()}
    names.setdefault("table", "TABLE.csv")
    further = () if run.command == "drivers" else ("activity", "pool")
    wanted = ("table", "join", *further)
    return {role: names[role] for role in wanted if role in names}


def _models(origin: Origin, run: Run) -> list[str]:
    return [] if run.command == "drivers" else origin.model_names


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def commands(runs: Sequence[Run], origin: Origin) -> str:
    lines = []
    for run in runs:
        files = _files(origin, run)
        words = ["edufair", run.command, _path(files.pop("table")), "--study", STUDY_FILE]
        words += [word for role, name in files.items() for word in (f"--{role}", _path(name))]
        words += [word for name in _models(origin, run) for word in ("--model-file", _path(name))]
        if run.debias_for:
            words.append(f"--debias-for={run.debias_for}")
        words += [word for method in run.methods for word in ("--method", method)]
        words += [f"--{switch}" for switch in run.switches]
        lines.append(
            shlex.join([*words, "--json", f"{run.command}.json", "--pdf", f"{run.command}.pdf"])
        )
    return "\n".join(lines)


def python(runs: Sequence[Run], origin: Origin) -> str:
    functions = [_FUNCTIONS.get(run.command, run.command) for run in runs]
    files = _files(origin, runs[0])
    joining = ["join_tables"] if "join" in files else []
    imported = sorted([*functions, *joining, "read_table"])
    lines = [
        "from pathlib import Path",
        f"from edufair_core import Study, {', '.join(imported)}",
        "",
        f"study = Study.from_toml(Path({STUDY_FILE!r}).read_text(encoding='utf-8'))",
        f"table = read_table({files['table']!r}, reading=study.reading)",
    ]
    if joining:
        lines.append(f"second = read_table({files['join']!r}, reading=study.reading.second)")
        lines.append("ids = study.reading.join.id, study.reading.join.to")
        lines.append("table = join_tables(table, second, *ids).table")
    for run, function in zip(runs, functions, strict=True):
        study = f"study.updated(debias_for={run.debias_for!r})" if run.debias_for else "study"
        arguments = ["table", study]
        if run.methods:
            arguments.append(f"methods={list(run.methods)}")
        arguments += [f"{switch}=True" for switch in run.switches]
        if models := _models(origin, run):
            arguments.append(f"model={models if len(models) > 1 else models[0]!r}")
        further = {r: n for r, n in _files(origin, run).items() if r in ("activity", "pool")}
        arguments += [
            f"{role}=read_table({name!r}, reading=study.reading.of({role!r}))"
            for role, name in further.items()
        ]
        lines += [
            f"result = {function}({', '.join(arguments)})",
            "print(*result.findings, sep='\\n')",
        ]
    return "\n".join(lines)


def _versions(study: Study) -> str:
    names = list(_LIBRARIES)
    if study.fitted is not None or study.rival_models:
        names.append("onnxruntime")
    if study.drivers:
        names += _FURTHER["drivers"]
    if study.activity is not None or study.text is not None:
        names += _FURTHER["deep"]
    found = [f"Python {platform.python_version()}"]
    for name in names:
        with suppress(PackageNotFoundError):
            found.append(f"{name} {version(name)}")
    return ", ".join(found)


def appendix(
    study: Study, runs: Sequence[Run], origin: Origin, settings: Mapping[str, object]
) -> Iterator[Block]:
    files = origin.files.values()
    names = unique_names(file.name for file in files)
    facts = {f"SHA-256 of {name}": file.sha256 for name, file in zip(names, files, strict=True)}
    lines = [
        item for item in {**settings, **facts, "Versions": _versions(study)}.items() if item[1]
    ]
    yield blocks.Table.of(pd.DataFrame(lines, columns=["Setting", "Value"]))
    yield blocks.Paragraph(f"With the study saved as {STUDY_FILE}, this repeats the results:")
    yield blocks.Code(commands(runs, origin))
    yield blocks.Paragraph("The study, less the settings that are at their defaults:")
    yield blocks.Code(study.without("report").to_toml(brief=True))
