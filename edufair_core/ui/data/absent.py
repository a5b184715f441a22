"""What the visitor's choices need and the table lacks. EduFair asks, and drops nothing unasked."""

from collections.abc import Callable, Collection
from functools import partial

import streamlit as st

from edufair_core.data.profile import absent_columns
from edufair_core.data.readers.reading import FILE_TYPES
from edufair_core.data.table import Table
from edufair_core.errors import quoted, suggestion
from edufair_core.study import Study
from edufair_core.ui.data import reading_attempts, uploads
from edufair_core.ui.state.session import EarlierJoin, Upload, Workspace
from edufair_core.ui.widgets import binding, text

_GONE = "(It is not in this table)"


def settle(work: Workspace) -> None:
    """While a question is open, the page ends with it."""
    if "join" in work.files:
        work.earlier_join = None
    if work.earlier_join:
        _ask_for_second_table(work, work.earlier_join)
        st.stop()
    if not (gone := absent_columns(work.table, work.study)):
        return

    def rename(name: str, new: str | None) -> None:
        if name == work.study.score and new is None:
            work.awaits_scores = True
        work.study = work.study.renamed(name, new)

    def go_on() -> None:
        for name in gone:
            rename(name, None)

    text.warning(
        f'Your choices name {quoted(gone)}, which "{work.source}" lacks as it is now read. Say '
        "what each is called now, or correct how the file was read."
    )
    ask_for_names(work.table, work.study, rename, "choices", work.view.get("last columns", ()))
    st.button("Go on without them", on_click=binding.guarded(go_on))
    st.stop()


def ask_for_names(
    table: Table,
    study: Study,
    rename: Callable[[str, str | None], None],
    key: str,
    known: Collection[str] = (),
) -> None:
    """Ask about the first few absent columns. `rename` gets None for one that is gone.

    Columns that the last table did not have, and so are not `known`, are offered first.
    """

    def answer(name: str, new: str | None) -> None:
        if new is not None:
            rename(name, None if new == _GONE else new)

    free = [column for column in table.columns if column not in study.columns]
    free.sort(key=lambda column: column in known)
    for place, name in zip(st.columns(3), absent_columns(table, study), strict=False):
        with place:
            st.selectbox(
                text.literal(f'"{name}" is now'),
                [*free, _GONE],
                index=None,
                **binding.bound(f"renamed in {key} {name}", None, partial(answer, name)),
            )
            if (hint := suggestion(name, free or table.columns)).startswith("Did you mean"):
                text.caption(hint)


def _ask_for_second_table(work: Workspace, earlier: EarlierJoin) -> None:
    def join(file: Upload) -> None:
        attempt = reading_attempts.Attempt(work.files, work.study.reading)
        attempt.change(work.files | {"join": file}, join=earlier.spec)

    text.warning(
        f'The last table took {quoted(sorted(earlier.columns))} from "{earlier.file.name}", '
        "which may be out of date for these students. Which second table goes with this one?"
    )
    uploads.uploader(
        "A new second table", FILE_TYPES, lambda content, name: join(Upload(name, content))
    )
    with st.container(horizontal=True):
        st.button(
            text.literal(f'Join "{earlier.file.name}" again'),
            on_click=binding.guarded(partial(join, earlier.file)),
        )
        st.button("Use no second table", on_click=setattr, args=(work, "earlier_join", None))
