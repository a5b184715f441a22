"""Small tables as the bytes of files."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import openpyxl
import pandas as pd

from edufair_core import Reading
from edufair_core.data.readers.reading import parse_table

CLEAN = "id,país,mark,note\n007,España,12.5,None\n008,NA,1200.25,\n009,Côte d'Ivoire,,ok\n"


EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "país": ["España", "NA", "Côte d'Ivoire"],
        "mark": [12.5, 1200.25, np.nan],
        "note": ["None", None, "ok"],
    }
)


WORKBOOKS = Path(__file__).parents[1] / "stored" / "workbooks"


def parse(text, codec="utf-8", **choices):
    return parse_table(text.encode(codec), "class.csv", reading=Reading(**choices))


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED)
    return content.getvalue()


ROWS = [f"s{n},{'FM'[n % 2]},{40 + n},0.{50 + n}" for n in range(30)]


HEADER = "student_id,sex,mark,risk"


def edited(changes):
    return "\n".join([HEADER, *(changes.get(n, "{}").format(row) for n, row in enumerate(ROWS))])


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()
