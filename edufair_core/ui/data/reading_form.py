"""The Data page's account of how the files were read, and the means to correct it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from edufair_core.data.profile import respelled
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.readers.reading import FILE_TYPES
from edufair_core.study.reading import Join, Layout
from edufair_core.ui.data import reading_attempts, uploads
from edufair_core.ui.data.reading_attempts import Attempt
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Upload, Workspace
from edufair_core.ui.widgets import binding, text
from edufair_core.ui.widgets.binding import bound

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_ENCODINGS = ("utf-8", "utf-16", *(f"windows-125{n}" for n in range(9)), "gb18030", "shift_jis")


def refused_upload() -> None:
    attempt = reading_attempts.refused()
    if attempt is None or attempt.rereads(session.current()):
        return
    with st.container(border=True):
        text.error(f'"{attempt.files["table"].name}" was not opened. {attempt.problem}')
        sheet_choice("refused", attempt.found["table"], attempt.change)
        layout_choices("refused", attempt.reading, attempt.found["table"], attempt.change)
        st.button("Discard this file", on_click=reading_attempts.discard)


def _latest_attempt(work: Workspace) -> Attempt:
    attempt = reading_attempts.refused()
    if attempt is None or not attempt.rereads(work):
        return Attempt(work.files, work.study.reading, dict(work.table.found))
    return attempt


def notices(work: Workspace) -> None:
    """Show what she must know of the reading before she answers any question."""
    work.study = respelled(work.study, work.table)
    if "table" not in work.files:
        return
    attempt = _latest_attempt(work)
    sheet_choice("table", attempt.found.get("table", ReadingReport()), attempt.change)
    if notes := work.table.frame.attrs.get("notes"):
        st.info("\n\n".join(map(text.literal, notes)))
    if (found := work.table.found.get("table")) and found.accented:
        # A wrong guess at the encoding shows only in these words.
        text.caption(account(found))


def corrections(work: Workspace) -> None:
    if "table" not in work.files:
        return
    attempt = _latest_attempt(work)
    found = attempt.found.get("table", ReadingReport())
    with st.expander("Correct how the file was read"):
        text.caption(account(work.table.found.get("table", ReadingReport())))
        layout_choices("table", attempt.reading, found, attempt.change)
        missing_codes("table", attempt.reading.missing, lambda new: attempt.change(missing=new))
    with st.expander(
        "Add columns from a second table, such as demographics", "join" in attempt.files
    ):
        _second_table(attempt)
    if attempt.problem:
        text.error(f"{attempt.problem} Until then, the table stays as it was.")
        st.button("Undo this change", on_click=reading_attempts.discard)


def account(found: ReadingReport) -> str:
    parts = {
        "Read": found.sheet if len(found.sheets) == 1 else None,
        "Header row": found.header_row,
        "Separator": _SEPARATORS.get(found.separator or "", "").lower(),
        "Encoding": found.encoding,
        "It gives words such as": " ".join(word[:30] for word in found.accented),
    }
    return " ".join(f"{what}: {value}." for what, value in parts.items() if value)


def missing_codes(key: str, codes: Sequence[str], store: Callable[[list[str]], None]) -> None:
    st.text_input(
        "Other codes for a missing value, with semicolons between them",
        placeholder="Such as -99; 999; absent",
        help="They become blanks in all your tables, in every column but the identifiers.",
        **bound(
            f"{key} missing codes",
            "; ".join(codes),
            lambda typed: store([code for code in map(str.strip, typed.split(";")) if code]),
        ),
    )


def sheet_choice(key: str, found: ReadingReport, change: Callable[..., None]) -> None:
    if len(found.sheets) > 1:
        st.columns(2)[0].selectbox(
            "Sheet or file to read",
            found.sheets,
            **bound(f"{key} sheet", found.sheet, lambda new: change(sheet=new, header_row=None)),
        )


def layout_choices(
    key: str, layout: Layout, found: ReadingReport, change: Callable[..., None]
) -> None:
    def choice(place: Any, label: str, name: str, labels: Mapping[Any, str], **more: Any) -> None:
        value = getattr(layout, name) or getattr(found, name)
        place.selectbox(
            label,
            list(labels if value is None or value in labels else [value, *labels]),
            format_func=lambda option: labels.get(option, str(option)),
            placeholder="Not known",
            **bound(f"{key} {name}", value, lambda new: change(**{name: new})),
            **more,
        )

    if found.top:
        rows = {n: f"{n}: {' | '.join(filter(None, row))}"[:120] for n, row in found.top.items()}
        choice(st, "Header row: the one with the column names", "header_row", rows)
    if found.encoding:
        left, middle, right = st.columns(3)
        choice(left, "Separator", "separator", _SEPARATORS)
        choice(middle, "Decimal mark", "decimal", _DECIMALS)
        choice(
            right,
            "Encoding",
            "encoding",
            {name: name for name in _ENCODINGS},
            accept_new_options=True,
            help="Try another if accents look wrong. You can also type a name.",
        )
    elif found.decimal:
        choice(st, "Decimal mark of numbers that were typed as text", "decimal", _DECIMALS)


def _second_table(attempt: Attempt) -> None:
    spec = attempt.reading.join or Join()

    def receive(content: bytes, name: str) -> None:
        attempt.change(attempt.files | {"join": Upload(name, content)}, join={})

    def change(**choices: Any) -> None:
        # Another sheet or header has other columns.
        kept = dict(spec) | ({} if choices.keys() & {"id", "to"} else {"id": None})
        attempt.change(join=kept | choices)

    if "join" not in attempt.files:
        uploads.uploader("A table that has the same student identifier", FILE_TYPES, receive)
        return
    others = {role: file for role, file in attempt.files.items() if role != "join"}
    st.button(
        text.literal(f'Remove "{attempt.files["join"].name}"'),
        on_click=binding.guarded(partial(attempt.change, others, join=None)),
    )
    if (found := attempt.found.get("join")) is None:
        return
    sides = ("to", "first", attempt.found["table"]), ("id", "second", found)
    for place, (name, which, side) in zip(st.columns(2), sides, strict=True):
        value = getattr(spec, name)
        place.selectbox(
            f"Student identifier in the {which} table",
            side.columns,
            **bound(
                f"join {name}",
                value if value in side.columns else None,
                partial(lambda name, new: change(**{name: new}), name),
            ),
        )
    if problems := found.id_problems:
        lines = [
            (what.capitalize(), len(ids), ", ".join(ids[:1000])) for what, ids in problems.items()
        ]
        st.dataframe(
            pd.DataFrame(lines, columns=["Identifiers", "How many", "Which"]), hide_index=True
        )
    st.caption("How the second table was read")
    sheet_choice("join", found, change)
    layout_choices("join", spec, found, change)
