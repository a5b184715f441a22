"""The report as a committee gets it: its sections, governance, the workbook and the appendix."""

import hashlib
import io
import json
import re
import shlex
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pypdfium2
import pytest
from PIL import Image

from edufair_core import InputError, Study, audit, compare, find_drivers
from edufair_core.analyses import appendix
from edufair_core.cli.main import main
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.document.origin import InputFile, Origin, logo_png
from edufair_core.document.renderers.look import TEXT_WIDTH
from edufair_core.vocabulary import CHAPTERS
from tests.support.dashboard import Dashboard, load
from tests.support.documents import pages
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped

pytestmark = pytest.mark.slow

AWKWARD = ["=1+1", "<b>x</b>", "**a** [x](y)", '#read("x")', "{=2+2}"]
SUPPORT = TRAINED.updated(use="support")


def cells(xlsx):
    book = openpyxl.load_workbook(io.BytesIO(xlsx))
    return {sheet.title: [list(row) for row in sheet.iter_rows()] for sheet in book}


def test_sections_follow_the_ticks_and_the_json_agrees_with_both_files(pdf_text):
    table = stereotyped(600).assign(id=[f"S-{n}" for n in range(7000, 7600)])
    study = SUPPORT.updated(report={"omit": ["glossary", "data"], "author": "A department"})
    result = compare(table, study, methods=["independence"])
    pdf, found, sheets = result.to_pdf(), result.to_dict(), cells(result.to_xlsx())
    titles = [item.get_title() for item in pypdfium2.PdfDocument(pdf).get_toc() if not item.level]
    wanted = ("audit", "sources", "comparison", "governance", "limits", "appendix")
    assert titles == [CHAPTERS[section] for section in wanted]
    text, rows = pdf_text(pdf), [[cell.value for cell in row] for row in sheets["Groups"]]
    for group in found["attributes"]["g"]["groups"].values():
        for name, title in (("fnr", "Missed (FNR)"), ("precision", "Precision")):
            value, low, high = group[name].values()
            assert f"{value:.1%} ({100 * low:.1f} to {100 * high:.1f})" in text
            (row,) = (row for row in rows if row[2] == group["label"] and row[4] == title)
            assert row[5:8] == pytest.approx([value, low, high])
    everything = " ".join(str(c.value) for sheet in sheets.values() for row in sheet for c in row)
    assert "S-7" not in text + everything + result.to_json()


def test_nothing_exported_depends_on_who_is_in_the_group_of_four(pdf_text):
    """If every export is the same for two very different groups of 4, none can give them away."""
    table = scored({"large": 300, "middle": 120, "other": 40})
    exports = []
    for rate in (0, 1):
        result = audit(pd.concat([table, scored({"four": 4}, rate, seed=rate)]), SCORED)
        sheets = {
            n: [[c.value for c in row] for row in s] for n, s in cells(result.to_xlsx()).items()
        }
        exports.append((result.to_json(), pdf_text(result.to_pdf()), sheets))
    assert exports[0] == exports[1]
    assert json.loads(exports[0][0])["attributes"]["g"]["groups"]["middle"]["n"] == 120


def test_awkward_names_stay_text_in_the_report_the_workbook_and_the_command(pdf_text):
    answers = {"overseer": AWKWARD[3], "appeal": AWKWARD[0]}
    report = {"title": AWKWARD[1], "author": AWKWARD[2], "governance": answers}
    result = audit(scored(dict.fromkeys(AWKWARD, 80)), SCORED.updated(report=report))
    everything = [c for sheet in cells(result.to_xlsx()).values() for row in sheet for c in row]
    assert {*AWKWARD} <= {cell.value for cell in everything}
    assert all(cell.data_type != "f" and not cell.hyperlink for cell in everything)
    assert all(name in pdf_text(result.to_pdf()) for name in AWKWARD)
    name = "-$(touch x) 'a'.csv"
    command = appendix.commands(result.runs, Origin(files={"table": InputFile(name, "")}))
    assert shlex.split(command)[2] == f"./{name}"


def test_long_names_many_groups_and_other_scripts_stay_inside_the_margins():
    names = [
        "学生" * 20,
        "طلاب السنة الأولى",
        "x" * 150,
        *(f"Programme {n} " * 4 for n in range(27)),
    ]
    table = scored(dict.fromkeys(names, 60), seed=1)
    table["score"] = table["score"].mask(table["g"].isin(names[:12]), table["score"] / 3)
    table = table.assign(
        **{f"column {n} " * 6 + "!": np.arange(len(table)) % (n + 2) for n in range(5)}
    )
    report = {"title": "A long title " * 15, "paper": "letter"}
    study = SCORED.updated(groups=["g", *table.columns[3:]], intersect=False, resamples=50)
    origin = Origin("", {"table": InputFile("students of the autumn term.csv", "b8" * 32)})
    pdf = audit(table, study.updated(use="opportunity", report=report)).to_pdf(origin)
    assert "b8" * 32 in "".join(pages(pdf))
    assert pages(pdf)[2].startswith("The evidence")
    for page in pypdfium2.PdfDocument(pdf):
        assert page.get_size() == (612, 792)
        text = page.get_textpage()
        assert (
            max(text.get_rect(n)[2] for n in range(text.count_rects())) < (612 + TEXT_WIDTH) / 2 + 1
        )


def test_the_pdf_is_tagged_with_alternative_text_and_only_the_logo_is_a_bitmap(pdf_text):
    Image.new("RGB", (1200, 500), "teal").save(jpeg := io.BytesIO(), "JPEG")
    origin = Origin(logo=logo_png(jpeg.getvalue(), "logo.jpg"))
    pdf = audit(scored({"a": 90, "b": 80}), SCORED).to_pdf(origin)
    info = subprocess.run(["pdfinfo", "-"], input=pdf, capture_output=True, check=True).stdout
    assert re.search(rb"Tagged: +yes", info)
    assert re.search(rb"/Alt ?\(ROC curves: Found", pdf)
    objects = (own for page in pypdfium2.PdfDocument(pdf) for own in page.get_objects())
    assert sum(isinstance(own, pypdfium2.PdfImage) for own in objects) == 1
    with pytest.raises(InputError, match="not a PNG or JPEG"):
        logo_png(b"<svg/>", "logo.png")


def test_governance_tells_evidence_from_answers_and_gaps_and_declares_nothing(pdf_text):
    answers = {"informed": False, "purpose": "admission", "overseer": " The tutors "}
    study = SUPPORT.updated(report={"governance": answers, "omit": ["limits"]})
    result = audit(stereotyped(400), study, sources=True)
    found, text = result.to_dict()["governance"], pdf_text(result.to_pdf())
    assert list(found["levels"]) == ["Technical", "Structural", "Institutional", "Democratic"]
    items = {
        i["topic"]: (i["status"], i["content"]) for own in found["eu_ai_act"].values() for i in own
    }
    assert items["Are students told that it is used?"] == ("Answered by the user", "No")
    assert items["Representation and sources of bias"][0] == "Evidence given"
    assert items["Mitigation"][0] == items["Limits"][0] == "Missing"
    assert all(words in text for words in ("The tutors", "not legal advice", "Tell students"))
    assert "also when those are used to steer a student's learning" in text
    assert "Early warning of dropout or failure, and knowledge tracing, may count" in text
    assert not re.search("complian|complies|unbiased", text, re.I)
    assert Study.from_toml(study.to_toml()) == study


def test_the_appendixs_command_and_the_python_repeat_the_results(tmp_path, monkeypatch, pdf_text):
    monkeypatch.chdir(tmp_path)
    stereotyped(400).to_csv("my class.csv", index=False)
    options = "--outcome y --positive 1 --group g --resamples 60 --seed 7 --debias massaging"
    assert (
        main(
            [
                "audit",
                "my class.csv",
                *options.split(),
                "--sources",
                "--json",
                "a.json",
                "--pdf",
                "a.pdf",
            ]
        )
        == 0
    )
    text = subprocess.run(
        ["pdftotext", "-raw", "a.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert hashlib.sha256((tmp_path / "my class.csv").read_bytes()).hexdigest() in text
    printed = re.search(r"format = 2\n.*seed = 7", text, re.S)[0]
    (tmp_path / appendix.STUDY_FILE).write_text(printed)
    assert main(shlex.split(re.search(r"edufair (audit .*?audit\.pdf)", text, re.S)[1])) == 0
    first = json.loads((tmp_path / "a.json").read_text())
    assert json.loads((tmp_path / "audit.json").read_text()) == first
    origin, names = Origin(files={"table": InputFile("my class.csv", "")}), {}
    exec(appendix.python([appendix.Run("audit", ("sources",))], origin), names)
    assert names["result"].to_dict() == first


def with_gap(size, seed, sizes=None):
    table = scored(sizes or {"a": 1500, "b": 1200}, seed=seed)
    return table.assign(score=table["score"] * np.where(table["g"] == "b", 1 - size, 1))


def test_only_a_real_change_since_an_earlier_audit_is_reported_even_if_the_reference_changes():
    study = SCORED.updated(use="support", cutoff=0.4, resamples=50)
    earlier = audit(with_gap(0.3, 0), study).to_dict()

    def verdicts(table):
        gaps = audit(table, study).since(earlier).to_dict()["since_earlier"]["gaps"]
        return {gap["metric"]: gap["verdict"] for gap in gaps}

    assert verdicts(with_gap(0, 1))["fnr_difference"] == "narrower"
    assert verdicts(with_gap(0.5, 1, {"a": 1200, "b": 1500}))["fnr_difference"] == "wider"
    turned = audit(with_gap(0.3, 0), study.updated(reverse_score=True)).since(earlier)
    assert "differ in what the scores are made from" in turned.findings[-1]
    same = [set(verdicts(with_gap(0.3, seed)).values()) for seed in range(1, 21)]
    assert sum(found != {"unclear"} for found in same) <= 2


def test_a_scheduled_check_exits_with_1_for_a_gap_and_2_for_a_mistake(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.toml").write_text(SCORED.updated(use="support", resamples=50).to_toml())
    with_gap(0.3, 0).to_csv("gap.csv", index=False)
    with_gap(0, 0).to_csv("even.csv", index=False)
    with_gap(0, 0).rename(columns={"score": "scores"}).to_csv("renamed.csv", index=False)
    with_gap(0, 0).replace({"y": {1: "yes", 0: "no"}}).to_csv("reworded.csv", index=False)

    def status(options):
        return main(["audit", *options.split(), "--study", "s.toml", "--fail-on-gap"])

    assert status("gap.csv --json old.json --xlsx t.xlsx") == 1
    assert "Gaps" in cells((tmp_path / "t.xlsx").read_bytes())
    assert status("even.csv --earlier old.json") == 0
    assert "is narrower beyond chance" in capsys.readouterr().out
    (tmp_path / "new.json").write_text('{"format": 2}')
    for options, words in [
        ("renamed.csv", 'Did you mean "scores"'),
        ("reworded.csv", 'has no value "1"'),
        ("even.csv --earlier new.json", "newer EduFair"),
        ("even.csv --earlier even.csv", "not the JSON result"),
        ("even.csv --earlier old.json --json old.json", "would overwrite"),
    ]:
        assert status(options) == 2
        assert words in capsys.readouterr().err


def test_a_renamed_column_is_renamed_everywhere_but_among_values():
    study = Study(outcome="y", positive=["g"], groups=["g", "h"], names={"g": {"g": "g"}})
    study = study.updated(references={"g": "g", "g × h": "1 × 2"}, drivers={"controls": [["g"]]})
    new = study.renamed("g", "sex")
    assert (new.groups, new.positive, new.drivers.controls) == (("sex", "h"), ("g",), (("sex",),))
    assert (new.names, new.references) == ({"sex": {"g": "g"}}, {"sex": "g", "sex × h": "1 × 2"})
    assert study.renamed("g", None).groups == ("h",)


def test_a_study_waits_for_its_table_and_for_a_renamed_column():
    table, study = stereotyped(300), SUPPORT.updated(exclude=["x3"], seed=3, abroca_tolerance=0.005)
    dashboard = load(Dashboard().open("data"), "Study file", "s.toml", study.to_toml().encode())
    assert "Upload its table" in dashboard.text
    load(
        dashboard,
        "Upload a table",
        "t.csv",
        table.rename(columns={"x3": "x_3"}).to_csv(index=False).encode(),
    )
    assert 'Did you mean "x_3"' in dashboard.text
    dashboard.set("selectbox", "is now", "x_3").open("report")
    assert dashboard.reported.to_dict()["attributes"] == audit(table, study).to_dict()["attributes"]
    load(dashboard.open("data"), "Study file", "s.toml", b"format = 3")
    assert dashboard.work.study == study.updated(exclude=["x_3"])


@pytest.mark.parametrize("name", ["high-school", "forum", "tutoring"])
def test_the_pages_command_repeats_an_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = EXAMPLES[name]
    study = example.study.updated(resamples=50, report={"omit": ["sources", "explanations"]})
    if study.activity:
        study = study.updated(activity=dict(study.activity) | {"tracer": "counts"})
    dashboard = Dashboard(example.table(), study).open("report")
    for file in dashboard.work.jobs["files"].result().made.values():
        (tmp_path / file.name).write_bytes(file.content)
    (tmp_path / appendix.STUDY_FILE).write_text(dashboard.work.study.to_toml())
    dashboard.work.view["repeat open"] = True
    assert main(shlex.split(dashboard.settle().app.code[0].value)[1:]) == 0
    assert json.loads((tmp_path / "audit.json").read_text()) == dashboard.reported.to_dict()


def test_answers_and_drivers_reach_the_report_without_any_new_audit():
    dashboard = Dashboard(stereotyped(300), SUPPORT).open("report")
    audited = dashboard.work.jobs["audit"]
    dashboard.set("text_input", "Who audits", "The exam board").set("checkbox", "Limits", False)
    dashboard.work.change(drivers={"factor": "x1"})
    dashboard.open("drivers").open("report")
    found, study = dashboard.reported.to_dict(), dashboard.work.study
    assert dashboard.work.jobs["audit"] is audited
    assert found["study"]["report"]["governance"]["review"] == "The exam board"
    alone = find_drivers(stereotyped(300), study.updated(drivers={"factor": "x1", "screen": False}))
    assert found["drivers"]["terms"] == alone.to_dict()["terms"]
    text = " ".join(pages(dashboard.pdf))
    assert "How fragile is it?" in text
    assert "Recorded outcomes are taken" not in text


def test_a_chart_opens_as_a_table():
    dashboard = Dashboard(stereotyped(300), SUPPORT).open("sources")
    dashboard.app.session_state["table of g local_stereotype"] = True
    shares = stereotyped(300).groupby("g")["y"].mean()
    expected = pd.DataFrame(
        {"Row": ["g 0", "g 1"], "Share of students": shares.map("{:.1%}".format).to_numpy()}
    )
    assert any(shown.value.equals(expected) for shown in dashboard.settle().app.dataframe)
