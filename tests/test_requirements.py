"""Every library that the project imports is declared, and has a tested version."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.browser import ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def names(requirements):
    lines = (line for line in requirements if line and not line.startswith("#"))
    return {canonicalize_name(Requirement(line).name) for line in lines}


def listed_in(file):
    return names((ROOT / file).read_text().splitlines())


def imported_libraries(patterns):
    modules = []
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.append(node.module)
    own = {path.stem for path in ROOT.iterdir() if path.suffix == ".py" or path.is_dir()}
    return {module.partition(".")[0] for module in modules} - own - sys.stdlib_module_names


@pytest.mark.parametrize(
    ("patterns", "extras"),
    [
        (["app.py", "pages/*.py", "edufair_core/**/*.py"], EXTRAS.keys() - {"dev", "peers"}),
        (["tests/**/*.py", "benchmarks/**/*.py", "docs/*.py"], EXTRAS.keys()),
    ],
)
def test_every_imported_library_is_declared(patterns, extras):
    declared = listed_in("requirements.txt").union(*(names(EXTRAS[extra]) for extra in extras))
    providers, imported = packages_distributions(), imported_libraries(patterns)
    assert "pandas" in imported
    # The libraries of an extra that is not installed go by the names of their modules.
    assert {name for name in imported if not names(providers.get(name, [name])) & declared} == set()


def test_every_requirement_has_a_tested_version():
    assert listed_in("requirements.txt") - listed_in("constraints.txt") == set()
