import json
import subprocess
import sys

import pandas as pd
import pytest

from edufair_core import audit, read_table
from edufair_core.cli.main import build_parser, main
from edufair_core.cli.options.study import study_from
from tests.support.simulated import SCORED, scored

AUDIT = "audit class.csv --outcome y --positive 1 --group g --score score --resamples 100"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = scored({"a": 90, "b": 60}).assign(id=[f"{n:04d}" for n in range(150)])
    table.loc[1, "y"] = None
    table.to_csv("class.csv", index=False)
    return tmp_path


@pytest.mark.slow
def test_the_command_writes_what_the_library_gives(folder, capsys):
    assert main(f"{AUDIT} --json r.json --pdf r.pdf --predictions p.csv".split()) == 0
    expected = audit(read_table("class.csv"), SCORED).to_dict()
    assert json.loads((folder / "r.json").read_text()) == expected
    assert capsys.readouterr().out.splitlines() == expected["findings"]
    assert (folder / "r.pdf").read_bytes().startswith(b"%PDF")
    predictions = pd.read_csv("p.csv", dtype={"id": str})
    assert list(predictions) == ["row", "outcome", "score", "flagged", "id", "g", "y"]
    assert predictions.loc[1, ["row", "id"]].tolist() == [3, "0002"]
    assert predictions["flagged"].mean() == pytest.approx(
        expected["overall"]["selection_rate"]["value"]
    )


def test_options_override_the_study_file(folder):
    (folder / "s.toml").write_text(SCORED.updated(cutoff=0.3, use="support").to_toml())
    assert (
        main(
            "audit class.csv --study s.toml --flag-share 0.2 --reference g=b --json r.json".split()
        )
        == 0
    )
    found = json.loads((folder / "r.json").read_text())
    assert [found["study"][name] for name in ("cutoff", "flag_share", "use")] == [
        None,
        0.2,
        "support",
    ]
    assert found["attributes"]["g"]["reference"] == "b"


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--group G", {"g": "b"}),
        ("--group other", {}),
        ("--reference h=u", {"g": "b", "g × h": "b × v", "h": "u"}),
    ],
)
def test_a_saved_reference_stays_as_long_as_its_columns_do(folder, options, kept):
    saved = SCORED.updated(groups=["g", "h"], references={"g": "b", "g × h": "b × v"})
    (folder / "s.toml").write_text(saved.to_toml())
    given = build_parser().parse_args(f"audit class.csv --study s.toml {options}".split())
    assert study_from(given).references == kept


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (AUDIT.replace("class.csv", "gone.csv"), 'Cannot open "gone.csv"'),
        (f"{AUDIT} --group sex", 'no column "sex"'),
        (f"{AUDIT} --model logistic", "not both"),
        (f"{AUDIT} --debias independance", 'Did you mean "independence"'),
        (f"{AUDIT} --debias independence", "scores come from an existing one"),
        (f"{AUDIT} --cutoff nan", 'The setting "cutoff" cannot be nan'),
        (f"{AUDIT} --seed x", "invalid int value"),
        (f"{AUDIT} --predictions class.csv", "would overwrite"),
        (f"{AUDIT} --json r.json --pdf no/r.pdf", "does not exist"),
        ("--port 0", "between 1 and 65535"),
    ],
)
def test_a_mistake_gives_status_2_one_message_and_no_file(folder, capsys, command, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_help_loads_no_heavy_library():
    code = "import sys, edufair_core.cli.main as m; m.build_parser(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.slow
def test_an_audit_of_supplied_scores_loads_no_library_for_training_or_reports():
    code = "import sys, edufair_core.cli.main as m; m.main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, *AUDIT.split(), "--json", "r.json"]
    loaded = set(subprocess.check_output(command, text=True).splitlines()[-1].split())
    assert "edufair_core.auditing.ranking" in loaded
    heavy = "sklearn scipy.stats scipy.optimize statsmodels shap numba matplotlib plotly streamlit"
    assert not loaded & {*heavy.split(), "chardet", "python_calamine", "pyarrow.parquet"}
