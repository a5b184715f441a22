import json

import plotly.graph_objects as go
import pytest

from edufair_core import audit
from tests.support.browser import ROOT
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow


def test_a_result_shows_as_its_brief_and_hands_over_protected_charts_and_tables():
    result = audit(scored({"<script>a": 150, "b": 90, "few": 3}), SCORED)
    shown, groups = result._repr_html_(), result.tables["Groups"]
    assert len(repr(result)) < 300
    assert "What to do next" in shown
    assert not any(markup in shown for markup in ("<script", "<html", "\nbody {", ":root"))
    assert {type(figure) for figure in result.charts.values()} == {go.Figure}
    missed = groups[groups["Measure"] == "Missed (FNR)"].set_index("Group")["Value"]
    expected = result.to_dict()["attributes"]["g"]["groups"]["b"]
    assert missed[expected["label"]] == expected["fnr"]["value"]
    assert missed.isna().sum() == 1


def test_the_example_notebook_runs():
    import sklearn

    notebook, names = json.loads((ROOT / "examples/audit.ipynb").read_text(encoding="utf-8")), {}
    with sklearn.config_context():
        for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
            exec("".join(cell["source"]), names)
    assert names["result"].has_gap
    assert (
        names["missed"]["debiased"].diff().abs().max() < names["missed"]["plain"].diff().abs().max()
    )
