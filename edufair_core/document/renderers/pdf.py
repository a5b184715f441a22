"""A document to a tagged PDF."""

from edufair_core.document.blocks import Document
from edufair_core.document.renderers.fonts import with_numbered_names
from edufair_core.document.renderers.layout import lay_out
from edufair_core.document.renderers.typesetting import typeset
from edufair_core.runtime.progress import Progress


def render_pdf(document: Document, progress: Progress) -> bytes:
    layout = lay_out(with_numbered_names(document), progress)
    return typeset(layout.document, layout.pages, layout.pictures)
