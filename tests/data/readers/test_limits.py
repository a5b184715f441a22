import os
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from edufair_core import InputError
from edufair_core.cli.outputs import write_files
from edufair_core.data.readers.reading import parse_table
from edufair_core.data.table import Table
from edufair_core.prepare.handover import build_cohort
from tests.conftest import need
from tests.support.browser import ROOT
from tests.support.files import zipped
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow

# Each file is read with 700 MB to spare, and the last is audited by its identifier.
CAPPED = """
import resource, sys
from edufair_core import InputError, Study, read_table
from edufair_core.prepare.handover import Table, build_cohort
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 700 * 2**20,) * 2)
for path in sys.argv[1:]:
    try:
        build_cohort(Table(read_table(path)), Study(score="score", groups=["id"]))
    except InputError as error:
        print(error)
"""
FILLED_ODS = (
    '<table:table table:name="a"><table:table-row table:number-rows-repeated="1000000">'
    '<table:table-cell table:number-columns-repeated="90" office:value-type="float" '
    'office:value="1"/></table:table-row></table:table>'
)
SPACES_ODS = (
    '<table:table><table:table-row><table:table-cell office:value-type="string"><text:p>'
    '<text:s text:c="2000000000"/></text:p></table:table-cell></table:table-row></table:table>'
)
# Each is another way to write a cell at CA1000000.
STRAY_CELLS = {
    "reordered.xlsx": '<row><c t="n" r="CA1000000"><v>1</v></c></row>',
    "apostrophes.xlsx": "<row><c r='ca1000000'><v>1</v></c></row>",
    "not-last.xlsx": '<row><c r="CA1000000"><v>1</v></c><c r="A2"><v>1</v></c></row>',
    "unnumbered.xlsx": f'<row r="1000000">{"<c/>" * 78}<c><v>1</v></c></row>',
    "prefixed.xlsx": '<x:row><x:c s="0" r="CA1000000"><x:v>1</x:v></x:c></x:row>',
}


def test_refusals_fit_under_a_memory_cap(tmp_path):
    need(sys.platform == "linux", "A cap on memory")
    book = openpyxl.Workbook()
    book.active["A1"] = "id"
    book.save(tmp_path / "bomb.xlsx")
    with (
        ZipFile(tmp_path / "bomb.xlsx", "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(200):
            sheet.write(b" " * 10**7)
    (tmp_path / "bomb.zip").write_bytes((tmp_path / "bomb.xlsx").read_bytes())
    book.active["CA1000000"] = "stray"
    book.save(tmp_path / "stray.xlsx")
    (tmp_path / "filled.ods").write_bytes(zipped({"content.xml": FILLED_ODS}))
    (tmp_path / "long.csv").write_bytes(b"a\n" + b"1\n" * 20_000_001)
    (tmp_path / "wide.csv").write_text("a," * 10_000 + "a\n" + "1," * 10_000 + "1\n")
    (tmp_path / "ids.csv").write_text(
        "id,score\n" + "".join(f"s{n},{n % 9}\n" for n in range(10**6))
    )
    with ZipFile(tmp_path / "stray.xlsx") as model:
        files = {name: model.read(name) for name in model.namelist()}
    files["xl/sharedStrings.xml"] = f"<sst><si><t>{'a' * 32_000}</t></si></sst>"
    cells = (f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 50_000))
    files["xl/worksheets/sheet1.xml"] = (
        f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>"
    )
    (tmp_path / "echo.xlsx").write_bytes(zipped(files))
    for name, cells in STRAY_CELLS.items():
        sheet = f"<worksheet><sheetData><row><c><v>1</v></c></row>{cells}</sheetData></worksheet>"
        (tmp_path / name).write_bytes(zipped(files | {"xl/worksheets/sheet1.xml": sheet}))
    (tmp_path / "spaces.ods").write_bytes(zipped({"content.xml": SPACES_ODS}))
    entities = '<!DOCTYPE sst [<!ENTITY a "text">]><sst><si><t>&a;</t></si></sst>'
    (tmp_path / "entities.xlsx").write_bytes(zipped(files | {"xl/sharedStrings.xml": entities}))
    echo = pa.DictionaryArray.from_arrays(np.zeros(50_000, "int32"), ["a" * 32_000])
    parquet.write_table(pa.table({"id": echo}), tmp_path / "echo.parquet", store_schema=False)
    expected = {
        "echo.xlsx": "MB of text",
        "echo.parquet": "MB of text",
        "bomb.xlsx": "would unpack to 2,000 MB",
        "bomb.zip": "would unpack to 2,000 MB",
        "stray.xlsx": "1,000,000 rows by 79 columns",
        **dict.fromkeys(STRAY_CELLS, "1,000,000 rows by 79 columns"),
        "spaces.ods": "MB of text",
        "entities.xlsx": "not a workbook",
        "filled.ods": "1,000,000 rows by 90 columns",
        "long.csv": "20,000,001 rows",
        "wide.csv": "10,001 columns",
        "ids.csv": "1,000,000 different values",
    }
    # These allocators would reserve address space that they never use.
    env = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in expected)]
    said = subprocess.check_output(command, cwd=ROOT, env=os.environ | env, text=True)
    for line, message in zip(said.splitlines(), expected.values(), strict=True):
        assert message in line


@pytest.mark.parametrize("shape", [(2_000_000, 2), (3, 2000)])
def test_two_million_rows_and_two_thousand_columns_are_read(shape):
    rows, columns = shape
    header = ",".join(f"c{n}" for n in range(columns))
    table = parse_table(
        f"{header}\n{('7,' * (columns - 1) + '7' + chr(10)) * rows}".encode(), "a.csv"
    )
    np.testing.assert_array_equal(table, np.full(shape, 7))


def test_two_hundred_groups_are_allowed_and_no_more():
    def cohort(groups):
        return build_cohort(Table(scored({f"land {n}": 5 for n in range(groups)})), SCORED)

    assert len(cohort(200).groupings[0].keys) == 200
    with pytest.raises(InputError, match="at most 200 groups"):
        cohort(201)


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path):
    resource = pytest.importorskip("resource")
    (old := tmp_path / "old.json").write_text("before")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Cannot write .*new\.pdf"):
            write_files({old: b"after", tmp_path / "new.pdf": bytes(2 * 10**7)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {old: "before"}


def test_output_to_a_closed_pipe_ends_quietly():
    code = "from edufair_core.cli.terminal import say; say(['line'] * 99)"
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, b"")
