"""The finished report on its page: the downloads, a preview, and how to repeat it."""

import io
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from threading import Lock

import streamlit as st

from edufair_core.analyses import appendix
from edufair_core.document.exportable import Exportable
from edufair_core.document.origin import InputFile, Origin, model_roles
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.report.result import AuditResult
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.ui.report.gathering import BY_DEFAULT
from edufair_core.ui.state.session import Upload, Workspace
from edufair_core.ui.widgets import display
from edufair_core.ui.widgets.binding import bound, view_choice
from edufair_core.vocabulary import MODEL_FILE

# PDFium must not be entered by two threads at once.
_PDFIUM = Lock()
_PREVIEW_SCALE = 1.7


@dataclass(frozen=True, eq=False)
class Files:
    """`made` are the tables that came from no file, written out so that a command can read them."""

    inputs: dict[str, InputFile]
    made: dict[str, Upload]


def files_of(work: Workspace) -> Files:
    tables = {"table": work.table, "activity": work.table.activity, "pool": work.table.pool}
    uploaded = dict(work.files)
    own = uploaded.pop(MODEL_FILE, None)
    audited = [own] if own and work.study.fitted is not None else []
    uploaded |= model_roles([*audited, *work.rival_files])

    def digested(_: Progress) -> Files:
        made = {
            role: Upload(f"edufair-{role}.csv", csv_bytes(table.frame.convert_dtypes()))
            for role, table in tables.items()
            if table is not None and role not in uploaded
        }
        files = (made | uploaded).items()
        return Files({r: InputFile(f.name, sha256(f.content).hexdigest()) for r, f in files}, made)

    # Checksums alone are not worth a place in the queue.
    quick = all(table is None or role in uploaded for role, table in tables.items())
    return work.run(Task("files", (*tables.values(), *uploaded.values()), digested, quick=quick))


def origin_of(work: Workspace) -> Origin:
    return Origin(work.source, files_of(work).inputs, work.extras.logo)


def downloads(work: Workspace, result: Exportable) -> bytes:
    """Offer the report in each of its formats, and return the PDF to preview.

    That is the brief, unless more is asked for. The other pages are drawn on a click.
    """
    origin, brief = origin_of(work), _is_brief(work)
    name = "edufair-brief" if brief else "edufair-report"
    whole = _previews_all(work) and not brief
    draw = partial(result.to_pdf, origin, brief=not whole)
    if not whole and work.shared and work.is_untouched_example:
        draw = partial(work.shared.brief, BY_DEFAULT)
    shown = work.run(Task("report", (result, origin.logo, whole), draw))
    pdf = shown if brief or whole else partial(result.to_pdf, origin)
    store = bound("only brief", brief, lambda new: work.view.update(only_brief=new))
    with st.container(horizontal=True, vertical_alignment="center"):
        display.download("Download the PDF", pdf, f"{name}.pdf", primary=True)
        display.download(
            "Download for Word", lambda: result.to_docx(origin, brief=brief), f"{name}.docx"
        )
        display.download(
            "Download as a web page",
            lambda: result.to_html(origin, brief=brief).encode(),
            f"{name}.html",
        )
        st.toggle("Only the brief", **store)
    return shown


def _previews_all(work: Workspace) -> bool:
    return bool(work.view.get("preview_all", False))


def _is_brief(work: Workspace) -> bool:
    return bool(work.view.get("only_brief", False))


def further_downloads(work: Workspace, result: Exportable) -> None:
    origin = origin_of(work)
    st.subheader("Figures, and next term")
    st.caption("The study repeats your choices, and the JSON lets you see what has changed.")
    with st.container(horizontal=True):
        display.download("Download the study", work.study.to_toml(), appendix.STUDY_FILE)
        display.download(
            "Download the JSON", lambda: result.to_json().encode(), "edufair-results.json"
        )
        display.download(
            "Download for Excel", lambda: result.to_xlsx(origin), "edufair-tables.xlsx"
        )


def _page_image(pdf: bytes, wanted: int) -> tuple[bytes, int, int]:
    """A PNG of that page or the last, its number, and how many there are."""
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(pdf) as document:
        number = min(wanted, pages := len(document))
        page = document[number - 1]
        page.render(_PREVIEW_SCALE).to_pil().save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue(), number, pages


def preview(work: Workspace, pdf: bytes) -> None:
    shown = pdf, work.view.get("previewed", 1)
    png, number, pages = work.run(Task("preview", shown, lambda _: _page_image(*shown), quick=True))
    store = bound("previewed", number, lambda new: work.view.update(previewed=new))
    st.container(border=True).image(png, width="stretch")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(f"Preview page (of {pages})", 1, pages, width=180, **store)
        if not _is_brief(work):
            store = bound(
                "preview all", _previews_all(work), lambda new: work.view.update(preview_all=new)
            )
            st.toggle("Also the pages after the brief", **store)


def repeat(work: Workspace, result: AuditResult) -> None:
    origin = origin_of(work)
    is_open = view_choice(work, "repeat open", [False, True], False)
    # Drawn only when open, since the browser takes a while to load its colouring of code.
    if not (folded := st.expander("Repeat this from a command or Python", **is_open)).open:
        return
    with folded:
        st.caption("Download the study, and put it in one folder with your files.")
        for file in files_of(work).made.values():
            display.download(f"Download {file.name}", partial(bytes, file.content), file.name)
        st.code(appendix.commands(result.runs, origin), "bash", wrap_lines=True)
        st.code(appendix.python(result.runs, origin), "python", wrap_lines=True)
