import json

import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, Study, audit
from edufair_core.cli.main import main
from edufair_core.data.joining import join_tables
from tests.support.simulated import SCORED, scored

MARKS = pd.DataFrame({"Student ID": ["007", "A1", "009", "007", None, "-", "5"], "mark": range(7)})


def test_a_join_equals_a_left_merge():
    rng = np.random.default_rng(0)
    first = pd.DataFrame({"id": rng.integers(0, 300, 500), "mark": rng.random(500)})
    second = pd.DataFrame(
        {"id": rng.permutation(400)[:250], "age": range(250), "g": rng.choice(["a", "b"], 250)}
    )
    pd.testing.assert_frame_equal(join_tables(first, second).table, first.merge(second, how="left"))


def test_unmatched_and_duplicated_ids_are_reported_and_never_guessed():
    rows = [("7", "F", 20), ("a1", "M", 21), ("a1", "m", 22), ("8", "F", 23), ("-", "F", 24)]
    second = pd.DataFrame([*rows, (None, "F", 25)], columns=["user_id", "sex", "age"])
    joined = join_tables(MARKS, second.assign(Mark=99))
    assert list(joined.table) == ["Student ID", "mark", "sex", "age"]
    assert joined.table["sex"].fillna("").tolist() == ["F", "M", "", "F", "", "", ""]
    assert joined.table["age"].fillna(0).tolist() == [20, 0, 0, 20, 0, 0, 0]
    assert list(joined.problems.values()) == [["009", "5"], ["8"], ["007"], ["A1"], ["A1"]]
    notes = " ".join(joined.table.attrs["notes"])
    assert "3 of the 7 rows" in notes
    assert "A1" not in notes


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (MARKS, {"id": ["x"], "g": [1]}, 'No "id" of the second table'),
        (MARKS, {"who": ["007"], "g": [1]}, "Say which column of the second"),
        ({"id": ["07", "007"]}, {"id": [7], "g": [1]}, "could be any of"),
        (
            {"id": [1, 2, 3], "student_id": ["a", "b", "c"]},
            {"id": [1, 2, 3], "student_id": ["c", "a", "x"], "g": [1, 2, 3]},
            "with different results",
        ),
    ],
)
def test_a_doubtful_join_is_refused(first, second, message):
    with pytest.raises(InputError, match=message):
        join_tables(pd.DataFrame(first), pd.DataFrame(second))


def test_the_command_reads_and_joins_as_told_and_records_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    whole = scored({"a": 90, "b": 60}).round(6).assign(id=[f"{n:04d}" for n in range(150)])
    with pd.ExcelWriter("class.xlsx") as book:
        pd.DataFrame(np.ones((200, 9))).to_excel(book, sheet_name="Other")
        marks = whole.drop(columns="g").assign(score=whole["score"].mask(whole.index < 5, -99))
        marks.to_excel(book, sheet_name="Marks", index=False)
    who = pd.DataFrame({"key": [*range(150), 4321], "g": [*whole["g"], "a"]})[::-1]
    who.to_csv("who.csv", index=False, sep="\t")
    (tmp_path / "s.toml").write_text(SCORED.to_toml())
    command = "audit class.xlsx --study s.toml --json r.json"
    options = "--sheet Marks --missing=-99 --join who.csv --join-id key --join-separator tab"
    assert main(f"{command} {options}".split()) == 0
    assert 'only in the second table: "4321"' in capsys.readouterr().out
    found = json.loads((tmp_path / "r.json").read_text())
    assert found["attributes"] == audit(whole[5:], SCORED).to_dict()["attributes"]
    assert "4321" not in " ".join(found["findings"])

    (tmp_path / "s.toml").write_text(Study(**found["study"]).to_toml())
    assert main(f"{command} --join who.csv".split()) == 0
    assert json.loads((tmp_path / "r.json").read_text()) == found
    assert main(command.split()) == 2
    assert "--join" in capsys.readouterr().err


def test_names_match_whichever_apostrophe_they_have():
    marks = pd.DataFrame({"student": ["O'Neil", "Lee"], "mark": [1, 2]})
    people = pd.DataFrame({"student": ["Lee", "O’Neil"], "sex": ["M", "F"]})
    assert join_tables(marks, people).table["sex"].tolist() == ["F", "M"]
