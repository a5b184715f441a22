"""Seeded properties of the reader, with the csv module as the writer."""

import csv
import io
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edufair_core import InputError, Reading
from edufair_core.data.readers.reading import parse_table
from tests.support.files import CLEAN, EXPECTED, WORKBOOKS, zipped

pytestmark = pytest.mark.slow

ROWS = st.lists(
    st.tuples(
        st.integers(-(10**9), 10**9),
        st.none() | st.floats(-1e6, 1e6).map(lambda number: round(number, 2)),
        # Any longer, and a note could hold a line break and a whole row's separators.
        st.text("ab é\"';,|\t\n", max_size=3).map(lambda text: f"w{text}z"),
    ),
    min_size=1,
    max_size=8,
)


@settings(max_examples=150)
@given(
    rows=ROWS,
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.sampled_from([[], [["Marks"], []]]),
    closing=st.sampled_from([[], [[]], [["Printed on Monday"]], [[""] * 4]]),
    zip_it=st.booleans(),
)
def test_a_table_comes_back_however_it_was_saved(
    rows, separator, decimal, end, encoding, quoting, titles, closing, zip_it
):
    rows = [(f"{n:03d}", *row) for n, row in enumerate([(1, 0.25, "w"), *rows])]
    expected = pd.DataFrame(rows, columns=["id", "count", "mark", "note"])
    spelled = [
        (i, n, "-" if x is None else f"{x:.2f}".replace(".", decimal), w) for i, n, x, w in rows
    ]
    lines = []
    for row in [*titles, list(expected), *spelled, *closing]:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + end)
    content = "".join(lines).encode(encoding)
    file = (zipped({"a.csv": content}), "a.zip") if zip_it else (content, "a.csv")
    # No detector can tell one Windows code page from another by a single accent.
    reading = Reading(encoding=encoding if encoding == "cp1252" else None)
    pd.testing.assert_frame_equal(parse_table(*file, reading=reading), expected, check_exact=True)


EXPECTED.to_excel(XLSX := io.BytesIO(), index=False)
FILES = {
    "a.csv": CLEAN.encode(),
    "a.zip": zipped({"a.csv": CLEAN}),
    "a.xlsx": XLSX.getvalue(),
    "a.parquet": EXPECTED.to_parquet(),
    **{path.name: path.read_bytes() for path in sorted(WORKBOOKS.iterdir())},
}


@settings(max_examples=400)
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_gives_a_table_or_a_plain_message(name, where, noise, cut):
    content, place = FILES[name], int(where * len(FILES[name]))
    damaged = content[:place] + noise + (b"" if cut else content[place + len(noise) :])
    with suppress(InputError):
        table = parse_table(damaged, name)
        assert len(table)
        assert table.columns.is_unique


@settings(max_examples=400)
@given(st.text('a1 ,;"\n\r.-`', max_size=30), st.none() | st.integers(1, 3))
def test_any_text_gives_a_table_or_a_plain_message(text, header):
    with suppress(InputError):
        table = parse_table(text.encode(), "a.csv", reading=Reading(header_row=header))
        assert 0 < len(table) < len(text.splitlines())
