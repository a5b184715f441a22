"""Groups stay apart in a PDF that is made without a font for their names."""

from pathlib import Path

import matplotlib
import pytest
import typst

from edufair_core import audit
from edufair_core.document.blocks import Document, Paragraph
from edufair_core.document.renderers import fonts, typesetting
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_system_fonts(monkeypatch):
    own = typst.Fonts(False, font_paths=[Path(matplotlib.get_data_path()) / "fonts" / "ttf"])
    for module in (fonts, typesetting):
        monkeypatch.setattr(module, "fonts", lambda: own)


def test_names_without_a_font_have_one_number_in_sentences_charts_and_key(pdf_text):
    result = audit(scored({"男": 120, "女": 90, "Ждан": 60}), SCORED.updated(resamples=50))
    text = pdf_text(result.to_pdf())
    boys, girls = ("[1]", "[2]") if "[1] 男 U+7537" in text else ("[2]", "[1]")
    for name, number in (("男", boys), ("女", girls)):
        assert f"{number} {name} U+{ord(name):X}" in text
        assert f"{name}{number}" in text
        assert f"{number} (AUC" in text
    assert "Ждан (AUC" in text
    assert "[3]" not in text


def test_a_report_that_can_be_drawn_is_left_as_it_is():
    document = Document("Audit", [Paragraph("Zoë × Ελένη ≥ 3")])
    assert fonts.with_numbered_names(document) is document
