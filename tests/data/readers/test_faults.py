"""Files that were once misread, each with others of its kind."""

import io
import json
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from edufair_core import InputError, Reading, Study, audit, join_tables, read_table
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.readers.reading import parse_table
from edufair_core.data.table import Table
from edufair_core.prepare.handover import build_cohort
from edufair_core.prepare.resilience import prepare_resilience
from edufair_core.study import Resilience
from tests.support.files import HEADER, ROWS, edited, parse, workbook
from tests.support.simulated import SCORED, scored


@pytest.fixture(scope="module")
def faults(shared):
    return shared.parent / "faults"


def test_codes_labelled_as_missing_are_no_failing_marks(faults):
    coded = pyreadstat.read_dta(faults / "labelled-missing.dta")[0]
    table = read_table(faults / "labelled-missing.dta")
    np.testing.assert_array_equal(table["mark"], coded["mark"].where(coded["mark"] >= 0))
    study = Study(outcome="mark", below=50, groups="sex", score="risk", use="support", resamples=50)
    result = audit(table, study).to_dict()["attributes"]["sex"]
    missed = sorted(round(100 * group["fnr"]["value"]) for group in result["groups"].values())
    assert (missed, result["verdict"]) == ([41, 46], "inconclusive")


def spss(tmp_path, labels, **columns):
    frame = pd.DataFrame(columns, dtype=float)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    return read_table(tmp_path / "a.sav")


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([3, 14, -1, -3], {-1: "keine Angabe", -3: "nicht erhoben"}, [3, 14, None, None]),
        ([3, 14, 999], {999: "Ausente"}, [3, 14, None]),
        ([60, 90, 99], {99: "No contesta"}, [60, 90, None]),
        ([1, 2, 9], {1: "Mujer", 2: "Hombre", 9: "No sabe"}, ["Mujer", "Hombre", None]),
        ([40, 93, 100], {100: "Full marks"}, [40, 93, 100]),
        ([-1, 0, 1], {-1: "Worse", 1: "Better"}, [-1, 0, 1]),
        ([1, 2], {1: "Admitted", 2: "Refused"}, ["Admitted", "Refused"]),
    ],
)
def test_a_label_makes_a_blank_only_where_it_means_one(tmp_path, values, labels, expected):
    column = spss(tmp_path, {"x": labels}, x=values)["x"]
    assert [None if pd.isna(value) else value for value in column] == expected


def test_a_grade_with_a_label_on_every_value_is_a_word_or_a_number_as_asked(tmp_path):
    grades = np.arange(60) % 6 + 1
    names = dict(enumerate(["Poor", "Weak", "Fair", "Good", "Very good", "Top"], start=1))
    table = spss(tmp_path, {"grade": names}, id=range(60), grade=grades, x=grades % 4)
    table = join_tables(pd.DataFrame({"id": range(60), "g": ["a", "b"] * 30}), table).table
    for rule in ({"at_least": 5}, {"positive": ["Very good", "Top"]}):
        cohort = build_cohort(Table(table), Study(outcome="grade", groups="g", **rule))
        np.testing.assert_array_equal(cohort.outcome.positive, grades >= 5)
    assert Table(table)["grade"].likely_type == "category"


def test_pounds_in_a_windows_file_are_numbers(faults):
    expected = pd.read_csv(faults / "pounds-cp1252.csv", encoding="cp1252")["bursary"]
    found = read_table(faults / "pounds-cp1252.csv")["bursary"]
    assert list(found) == [int(text[1:].replace(",", "")) for text in expected]


@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        *((f"{sign}{{}}", "cp1252") for sign in "£€¥"),
        *((f"{sign}{{}}", "utf-8") for sign in ("₩", "₪", "₺", "₦", "R$ ", "CHF ", "Rs. ", "Â£")),
        ("{} zł", "cp1250"),
        ("{} ₽", "utf-16"),
    ],
)
def test_a_number_stays_a_number_beside_any_currency(form, encoding):
    text = "g;fee\n" + "".join(f"F;{form.format(fee)}\n" for fee in ("945", "1,020.50", "7"))
    assert list(parse(text, encoding)["fee"]) == [945, 1020.5, 7]


@pytest.mark.parametrize("negative", ["-£1,200.50", "£-1,200.50", "(£1,200.50)", "1,200.50-"])
def test_a_negative_amount_keeps_its_sign(negative):
    assert list(parse(f"g;balance\nF;3.25\nM;{negative}\n")["balance"]) == [3.25, -1200.5]


@pytest.mark.parametrize("word", ["2-", "(45)", "\u0411" + "1", "≥65"])
def test_a_grade_a_class_or_a_band_is_not_made_a_number(word):
    assert list(parse(f"g;x\nF;3\nM;{word}\nF;1\n")["x"]) == ["3", word, "1"]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Gênero Não José", "cp1252"),
        ("Søren Åse", "cp1252"),
        ("élève réussi échec", "mac-roman"),
        ("płeć mężczyzna", "cp1250"),
        ("женский мужской", "cp1251"),
        ("性别 男 女", "gb18030"),
        ("성별 남자 여자", "cp949"),
        ("ชาย หญิง", "cp874"),
    ],
)
def test_a_few_accented_words_among_many_numbers_show_the_encoding(words, encoding):
    notes = ["x"] * 300 + words.split()
    text = "id,mark,note\n" + "".join(f"{n},{n % 70},{note}\n" for n, note in enumerate(notes))
    found = ReadingReport()
    assert list(parse_table(text.encode(encoding), "a.csv", report=found)["note"]) == notes
    assert (found.accented, found.notes) == (words.split(), [])


def test_ages_formatted_as_dates_are_ages(faults):
    assert sorted(read_table(faults / "ages-as-dates.xlsx")["Idade"].unique()) == [9, 10, 11, 12]


def test_any_number_formatted_as_a_date_comes_back_and_a_real_date_stays():
    marks, book = [0, 0.5, 10.5, 59, 60, 61, -3, 100], openpyxl.Workbook()
    book.active.append(["mark", "born"])
    for row, mark in enumerate(marks, start=2):
        book.active.append([mark, date(1900 if row == 2 else 2004, 1, row)])
        book.active.cell(row, 1).number_format = "dd.mm.yyyy"
    book.save(content := io.BytesIO())
    table = parse_table(content.getvalue(), "a.xlsx")
    assert (list(table["mark"]), table["born"][1]) == (marks, "2004-01-03")


def test_the_header_is_found_under_a_gradebooks_settings(faults):
    table = read_table(faults / "header-under-settings.xlsx")
    assert (len(table), list(table)[:4]) == (40, ["Room", "Pupil", "Gender", "Mean"])


@pytest.mark.parametrize(
    "above",
    [
        "Art,,Test,Klausur\nGewicht,,1,2\n\nsehr gut,90\ngut,75\n",
        "Élève,Élève,Notes,Notes\n",
        "Curso,Física,2024\nProfesora,Ruiz\n",
    ],
)
def test_other_rows_above_the_header_are_passed_over(above):
    pd.testing.assert_frame_equal(parse(above + edited({})), parse(edited({})))


def test_a_wider_summary_under_the_class_is_not_its_header():
    summary = "\nBand,Girls,Boys,All,Share\nHigh,4,5,9,0.3\nLow,11,10,21,0.7"
    table = parse(edited(dict.fromkeys(range(30), "{},")).replace(HEADER, f"{HEADER},") + summary)
    assert list(table)[:4] == HEADER.split(",")


def test_a_student_with_a_comma_too_many_is_not_taken_for_the_header():
    with pytest.raises(InputError, match="Line 4 has 5 values"):
        parse(edited({2: "Lee, Ann,X,absent,none"}))


def test_a_table_without_a_header_is_refused_unless_the_row_is_named():
    with pytest.raises(InputError, match='no row of column names: row 1 holds "s0", "F"'):
        parse("\n".join(ROWS))
    assert len(parse("\n".join(ROWS), header_row=1)) == 29


def test_a_sheet_whose_size_is_given_in_rows_alone_is_read(faults):
    table = read_table(faults / "row-only-dimension.xlsx")
    assert (len(table), list(table.iloc[0])) == (60, ["F", 94, "pass"])


def test_other_text_formats_are_refused_by_name(faults):
    for name, kind in {"class.arff": "ARFF", "class.jsonl": "JSON Lines"}.items():
        with pytest.raises(InputError, match=kind):
            read_table(faults / name)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("% Notas\n%\n@relation turma\n@attribute a real\n@data\n1,2\n", "ARFF"),
        (json.dumps([{"a": 1, "b": 2}] * 3, indent=1), "JSON"),
        ("<html><table><tr><td>a,b</td></tr></table>", "HTML"),
    ],
)
def test_a_format_is_known_whatever_the_file_is_called(text, kind):
    with pytest.raises(InputError, match=kind):
        parse(text)


def test_canvas_s_test_student_is_skipped_when_names_are_split(faults):
    table = read_table(faults / "canvas-split-names.csv")
    assert list(table["ID"]) == list(range(5000, 5120))


@pytest.mark.parametrize(
    ("header", "real", "made_up"),
    [
        ("FirstName,LastName", "Test,Ann", "Test,Student"),
        ("Student", '"Prueba, Ana"', '"Estudiante, de prueba"'),
    ],
)
def test_only_the_test_student_is_skipped(header, real, made_up):
    assert list(parse(f"{header},ID,Section\n{real},1,A\n{made_up},2,A\n")["ID"]) == [1]


def formulas(results):
    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True})
    book.add_worksheet("Cover").write("A1", "Marks")
    sheet = book.add_worksheet("Marks")
    sheet.write_row("B2", ["test", "total"])
    for row, result in enumerate(results, start=3):
        sheet.write(f"B{row}", row)
        sheet.write_formula(f"C{row}", f"=B{row}-3", None, result)
    book.close()
    return content.getvalue()


def test_formulas_that_were_never_calculated_are_named():
    for content in (formulas([0, 0, 0]), workbook([["test", "total"], [1, "=A2"], [2, "=A3"]])):
        with pytest.raises(InputError, match='formulas in "total" were never calculated'):
            parse_table(content, "a.xlsx")
    assert list(parse_table(formulas([0, 1, 2]), "a.xlsx")["total"]) == [0, 1, 2]
    totals = workbook([["who", "mark"], ["a", 1], ["b", 2], ["Total", "=SUM(B2:B3)"]])
    assert list(parse_table(totals, "a.xlsx")["mark"]) == [1, 2]


def test_the_formula_of_a_sparkline_is_no_cells_formula():
    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet()
    sheet.write_column("A1", ["mark", 1, 2, 3])
    sheet.add_sparkline("C1", {"range": "A2:A4"})
    book.close()
    assert list(parse_table(content.getvalue(), "a.xlsx")["mark"]) == [1, 2, 3]


@pytest.mark.parametrize("keep", [None, lambda names: names[::2]])
def test_uneven_rows_keep_their_places(keep):
    text = 'Title\n\na,b,c\n1,"x\r\ny",2\n\n3\n4, "p, q",5,,\n6,5" tall\n7,z\0,8\n' + "9,w,9\n" * 30
    table = parse_table(text.encode(), "a.csv", keep)[:5]
    np.testing.assert_array_equal(table["a"], [1, 3, 4, 6, 7])
    np.testing.assert_array_equal(table["c"], [2, np.nan, 5, np.nan, 8])
    if keep is None:
        assert list(table["b"].fillna("")) == ["x\ny", "", "p, q", '5" tall', "z"]


@pytest.mark.parametrize("keep", [None, lambda names: names[:1]])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b,c\n1,"x\ny",2\n\n3,4,5,6\n', "Line 5 has 4 values"),
        ('\ufeffa,b\r1,2\n"3,4\r\n', "line 3 is never closed"),
        ('a,b,c\n1,x,2\n3,",4\n5,",6\n7,y,8\n', "line 3 joins several rows"),
    ],
)
def test_a_faulty_line_is_named_whichever_columns_are_read(text, message, keep):
    with pytest.raises(InputError, match=message):
        parse_table(text.encode(), "a.csv", keep, Reading(header_row=1))


def test_a_header_in_other_capitals_gives_the_same_audit():
    table = scored({"a": 60, "b": 50})
    study = SCORED.updated(references={"g": "b"}, names={"g": {"a": "Anns"}}, resamples=50)
    shouted = audit(table.rename(columns=str.upper), study).to_dict()
    assert (
        shouted["attributes"]["G"]["gaps"]
        == audit(table, study).to_dict()["attributes"]["g"]["gaps"]
    )
    assert shouted["study"]["names"] == {"G": {"a": "Anns"}}


def test_a_score_named_in_other_capitals_still_stays_out_of_the_features():
    table = pd.DataFrame(np.random.default_rng(0).random((200, 3)), columns=["Ses", "Mark", "x"])
    prepared = prepare_resilience(
        table.assign(g=["a", "b"] * 100), Resilience(status="SES", scores="mark")
    )
    cohort = build_cohort(Table(prepared), Study(outcome="resilient", positive=1, groups="g"))
    assert list(cohort.features) == ["Ses", "x"]


def test_columns_that_differ_only_in_case_are_not_confused():
    table = Table(pd.DataFrame({"Mark": [1], "MARK": [2], "Student ID": [3]}))
    assert [table[name].numbers[0] for name in ("Mark", "MARK", "student_id")] == [1, 2, 3]
    assert table.find("mark") is None
