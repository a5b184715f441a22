"""A few blanks, and a lowered limit, in real Chromium."""

import json

import pandas as pd
import pytest

from tests.support.simulated import stereotyped

pytestmark = pytest.mark.slow


def test_three_blanks_are_set_aside_until_the_limit_is_lowered(visitor, tmp_path):
    table = stereotyped(600).rename(columns={"g": "sex", "y": "dropout"})
    table["sex"] = table["sex"].map({0: "F", 1: "M"}).mask(table.index < 3)
    table.to_csv(tmp_path / "class.csv", index=False)

    def groups():
        visitor.download("Download the JSON", tmp_path / "result.json")
        found = json.loads((tmp_path / "result.json").read_text())["attributes"]["sex"]
        return {key: group["n"] for key, group in found["groups"].items()}

    visitor.upload(tmp_path / "class.csv")
    visitor.click("Run the audit")
    visitor.sees("Not judged, with too few students: sex not recorded")
    visitor.go("Report")
    visitor.sees("so you can pass them on")
    sizes = table["sex"].value_counts().to_dict()
    assert groups() == sizes | {"Not recorded": None}
    visitor.download("Download each student's score (personal)", tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv")["score"].notna().sum() == 600

    visitor.page.get_by_text("Sections").first.click()
    visitor.type("Withhold groups with fewer students than", "1")
    visitor.sees("can tell of single students")
    assert "pass them on" not in visitor.text
    assert groups() == sizes | {"Not recorded": 3}
