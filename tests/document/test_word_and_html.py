"""The Word file and the web page, read back as their own programs would read them."""

import io
import json
import zipfile
from base64 import b64decode
from xml.etree import ElementTree

import pandas as pd
import pytest
from docx.oxml.ns import qn
from PIL import Image

from edufair_core import audit
from edufair_core.cli.main import main
from edufair_core.document.origin import Origin, logo_png
from tests.support.documents import WebPage, pages, word_file, word_paragraphs, word_tables
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow

STUDY = SCORED.updated(use="support", cutoff=0.4, resamples=50)
HOSTILE = [
    '<img src="pixel.png" onerror="alert(1)">',
    "</td><script>alert(2)</script>",
    "</w:t>&amp; {PAGE} ]]>",
]


def with_gap(names, size=400):
    table = scored(dict.fromkeys(names, size))
    return table.assign(score=table.score.mask(table.g == names[-1], table.score * 0.6))


@pytest.fixture(scope="module")
def plain():
    result = audit(with_gap(["day", "evening"]), STUDY)
    return result.to_dict(), result.to_docx("class.csv"), result.to_html("class.csv")


@pytest.fixture(scope="module")
def hostile():
    report = {"title": f"</title>{HOSTILE[0]}\x07", "author": HOSTILE[2], "omit": ["glossary"]}
    report["governance"] = {"appeal": HOSTILE[1]}
    result = audit(with_gap(HOSTILE, 150), STUDY.updated(report=report))
    Image.new("RGB", (300, 100), "teal").save(logo := io.BytesIO(), "PNG")
    origin = Origin(HOSTILE[1], logo=logo_png(logo.getvalue(), "logo.png"))
    return result.to_docx(origin), result.to_html(origin)


def test_the_figures_in_both_are_those_of_the_json(plain):
    found, word, html = plain
    attribute = found["attributes"]["g"]
    ((key, gaps),) = attribute["gaps"].items()
    for tables in (word_tables(word), WebPage(html).tables):
        header, *rows = next(table for table in tables if table[0][0] == "Measure")
        figures = pd.DataFrame(rows, columns=header).set_index("Measure")
        for group in attribute["groups"].values():
            column = figures[group["label"]]
            assert column["Students"] == f"{group['students']:,}"
            for name, title in (("fnr", "Missed (FNR)"), ("precision", "Precision")):
                value, low, high = group[name].values()
                assert column[title] == f"{value:.1%} ({100 * low:.1f} to {100 * high:.1f})"
        (row,) = (r for table in tables for r in table if r[1:2] == ["Miss rate gap"])
        assert row[0] == attribute["groups"][key]["label"]
        assert row[2].startswith(f"{100 * gaps['fnr_difference']['value']:+.1f}".replace("-", "−"))
        assert row[-1] == "Gap"


def test_both_say_the_same_in_the_same_order(plain):
    _, word, html = plain
    texts = WebPage(html).texts
    contents = texts.index("The evidence")
    links = sum(tag == "a" for tag, _ in WebPage(html).tags)
    del texts[contents : contents + 1 + links]
    assert word_paragraphs(word) == texts


def test_word_has_real_headings_lists_header_rows_and_described_charts(plain):
    file = word_file(plain[1])
    styles = {paragraph.text: paragraph.style.name for paragraph in file.paragraphs}
    assert styles["Fairness audit"] == "Title"
    assert styles["What to do next"] == styles["Governance"] == "Heading 1"
    assert styles["The EU AI Act"] == "Heading 2"
    assert {"List Bullet", "List Number"} <= set(styles.values())
    tables = [table for table in file.tables if len(table.rows) > 1]
    assert len(tables) > 5
    for table in tables:
        repeated = [row._tr.find(f".//{qn('w:tblHeader')}") is not None for row in table.rows]
        assert repeated[0]
        assert sum(repeated) == 1
    described = [shape._inline.docPr.get("descr") for shape in file.inline_shapes]
    assert described == [own["alt"] for tag, own in WebPage(plain[2]).tags if tag == "img"]
    missed = plain[0]["attributes"]["g"]["groups"]["evening"]["fnr"]["value"]
    assert f"{missed:.1%}" in described[0]
    for shape in file.inline_shapes:
        png = file.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]].blob
        assert len(Image.open(io.BytesIO(png)).convert("L").getcolors()) > 50


def test_hostile_text_stays_text(hostile):
    word, html = hostile
    page, file = WebPage(html), word_file(word)
    for texts in (word_paragraphs(word), page.texts):
        assert texts[0] == f"</title>{HOSTILE[0]} "
        assert {*HOSTILE} <= {*texts}
    assert not file.element.xpath("//w:fldSimple | //w:instrText | //w:hyperlink")
    assert not any(own.is_external for own in file.part.rels.values())
    assert not any(tag == "script" or "onerror" in own for tag, own in page.tags)
    svgs = [own["src"].partition("svg+xml;base64,")[2] for tag, own in page.tags if tag == "img"]
    drawn = [ElementTree.fromstring(b64decode(svg)) for svg in svgs if svg]
    assert "<script>" in "".join(drawn[0].itertext())
    assert not any(own.tag.endswith(("script", "img")) for svg in drawn for own in svg.iter())


def test_the_web_page_asks_for_nothing_and_fits_a_phone(hostile, browser, tmp_path):
    (path := tmp_path / "report.html").write_text(hostile[1], encoding="utf-8")
    page, requests, complaints = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    # A request that the page's own policy stops would show up here.
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(path.as_uri(), wait_until="networkidle")
    assert (requests, complaints) == ([path.as_uri()], [])
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 5
    assert min(widths) > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.title().startswith("</title><img")


def test_not_a_byte_of_either_depends_on_who_is_in_a_tiny_group():
    exports = []
    for rate in (0, 1):
        table = pd.concat([with_gap(["day", "evening"], 150), scored({"four": 4}, rate, seed=rate)])
        result = audit(table, STUDY)
        word = zipfile.ZipFile(io.BytesIO(result.to_docx()))
        # The file's properties hold the time at which it was made.
        parts = {name: word.read(name) for name in word.namelist() if name != "docProps/core.xml"}
        exports.append((parts, result.to_html()))
    assert exports[0] == exports[1]
    assert sum(name.endswith(".png") for name in exports[0][0]) > 4


def test_the_command_writes_the_brief_alone_in_each_format(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with_gap(["day", "evening"]).to_csv("class.csv", index=False)
    (tmp_path / "s.toml").write_text(STUDY.to_toml())

    def status(options):
        return main(["audit", "class.csv", "--study", "s.toml", *options.split()])

    assert status("--brief --pdf b.pdf --docx b.docx --html b.html --json b.json") == 0
    printed = pages((tmp_path / "b.pdf").read_bytes())
    word = word_paragraphs((tmp_path / "b.docx").read_bytes())
    assert len(printed) == 2
    assert word == WebPage((tmp_path / "b.html").read_text(encoding="utf-8")).texts
    assert [text for text in word if " ".join(text.split()) not in " ".join(printed)] == []
    assert "Governance" not in word
    assert "governance" in json.loads((tmp_path / "b.json").read_text())
    for options, words in [("--brief", "--pdf, --docx or"), ("--docx x --html x", "overwrite")]:
        assert status(options) == 2
        assert words in capsys.readouterr().err
