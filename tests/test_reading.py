import io

import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, read_table
from edufair_core.tables.columns import Table
from edufair_core.tables.reading import parse_table
from edufair_core.tables.roles import profile, suggest_study

CLEAN = "id,país,mark,note\n007,España,12.5,None\n008,NA,1200.25,\n009,Côte d'Ivoire,,ok\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "país": ["España", "NA", "Côte d'Ivoire"],
        "mark": [12.5, 1200.25, np.nan],
        "note": ["None", None, "ok"],
    }
)


def parse(text, encoding="utf-8"):
    return parse_table(text.encode(encoding), "class.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace("1200.25", '"1,200.25"'), "utf-8"),
        (CLEAN.replace(",,ok", ",N/A,ok").replace("12.5", "12.5%"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        ("Marks, spring term\n\n" + CLEAN + ",,,\n", "utf-8"),
        (CLEAN.replace("\n", ",\n"), "utf-8"),
        (CLEAN + "Total,,1212.75,\n", "utf-8"),
        (CLEAN.replace("12.5", "\uff11\uff12.5"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text, encoding):
    pd.testing.assert_frame_equal(parse(text, encoding), EXPECTED)


def test_excel_and_parquet_read_like_csv():
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"About": ["notes"]}).to_excel(writer, sheet_name="Cover", index=False)
        EXPECTED.to_excel(writer, sheet_name="Marks", index=False, startrow=2, startcol=1)
    from_excel = parse_table(workbook.getvalue(), "class.xlsx")
    pd.testing.assert_frame_equal(from_excel, EXPECTED)
    assert '"Marks"' in from_excel.attrs["notes"][0]
    pd.testing.assert_frame_equal(
        parse_table(EXPECTED.set_index("id").to_parquet(), "a.parquet"), EXPECTED
    )


def test_blank_and_repeated_headers_are_told_apart():
    assert list(parse("a,a,,b,c\n1,2,3,4,5\n")) == ["a", "a (2)", "Column 3", "b", "c"]


def test_numbers_keep_every_digit():
    values = np.random.default_rng(0).random(50) * 10.0 ** np.arange(-25, 25)
    assert (
        parse(pd.DataFrame({"a": values, "b": 1}).to_csv(index=False))["a"].tolist()
        == values.tolist()
    )


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "is empty"),
        (b"a,b\n", "a.csv", "no rows"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "a.csv", "Line 3 has 3 values"),
        (b'a,b\n1,2\n3,"4\n5,6\n', "a.csv", "line 3 is never closed"),
        (bytes(range(256)) * 9, "a.csv", "not a text table"),
        (b"a,b\n1,2\n", "a.xlsx", "not a workbook"),
        (b"a,b\n1,2\n", "a.parquet", "not a Parquet file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, name, message):
    with pytest.raises(InputError, match=message):
        parse_table(content, name)


def test_column_types_are_recognised():
    rng, n = np.random.default_rng(0), 60
    columns = {
        "StudentID": ("identifier", rng.integers(1000, 1040, n)),
        "nr": ("identifier", np.arange(n)),
        "code": ("identifier", rng.choice(10**7, n, replace=False) + 10**7),
        "who": ("identifier", [f"Name {i}" for i in range(n)]),
        "paid": ("category", rng.choice(["yes", "no"], n)),
        "income": ("number", rng.choice(90_000, n, replace=False)),
        "mark": ("number", [*map(str, rng.integers(0, 20, n - 3)), "absent", "absent", "."]),
        "born": ("date", [f"0{i % 9 + 1}/02/2004" for i in range(n)]),
        "essay": ("text", [f"this is what student {i} wrote today" for i in range(n)]),
    }
    table = Table(pd.DataFrame({name: values for name, (_, values) in columns.items()}))
    lines = profile(table, suggest_study(table)).set_index("Column")
    assert lines["Type"].to_dict() == {name: kind for name, (kind, _) in columns.items()}
    assert lines.loc["mark", "Missing"] == 3


def test_roles_are_suggested_and_passing_is_not_taken_for_the_outcome_to_flag():
    frame = pd.DataFrame(
        {"Sex": list("FMFM"), "passed": [1, 0, 1, 1], "risk_score": [0.1, 0.8, 0.3, 0.2]}
    )
    study = suggest_study(Table(frame))
    assert (study.outcome, study.positive, study.groups, study.score) == (
        "passed",
        ("0",),
        ("Sex",),
        "risk_score",
    )


def test_the_dropout_file_has_a_mark_and_a_tab_in_its_header(shared):
    table = read_table(shared / "uci_dropout/dropout.csv")
    assert table.shape == (4424, 37)
    assert list(table)[0:5:4] == ["Marital status", "Daytime/evening attendance"]
