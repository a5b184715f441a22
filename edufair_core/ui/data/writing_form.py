"""The Data page's questions about writing: its column, and what turns it into features."""

from functools import partial

import streamlit as st

from edufair_core.cohort.inputs.sources import embedding_names, read_texts
from edufair_core.errors import InputError
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.contract import INSTALL_DEEP, has_deep
from edufair_core.modelling.encoders.pretrained import text_losses
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, setting
from edufair_core.vocabulary import ENCODERS, TFIDF

_OTHER = "Another, from Hugging Face or a folder"


def writing(work: Workspace) -> None:
    study, names = work.study, list(work.table.columns)

    def choose(name: str | None) -> None:
        work.change(text=name, encoder=study.encoder if name else TFIDF)

    def choose_embedding(name: str | None) -> None:
        work.change(embedding=name, encoder=TFIDF)

    left, right = st.columns(2)
    left.selectbox(
        "Column of writing",
        sorted(names, key=lambda name: work.table.type_of(name, study.types) != "text"),
        index=None,
        placeholder="None",
        help="Posts, essays or answers. The model learns from their words.",
        **bound("text", study.text, choose),
    )
    if not study.text:
        right.selectbox(
            "Or ready-made embeddings",
            list(dict.fromkeys(filter(None, [*embedding_names(names), *names, study.embedding]))),
            index=None,
            placeholder="None",
            help="A column of vectors, or the start that numbered columns share, such as emb_.",
            **bound("embedding", study.embedding, choose_embedding),
        )
    if (study.text or study.embedding) and not study.features:
        left.checkbox("Learn from the other columns too", **setting(work, "with_columns"))
    if study.text:
        with right:
            _encoder(work, study.text)


def _encoder(work: Workspace, column: str) -> None:
    if not has_deep():
        text.caption(f"Word weights (TF-IDF) are used. For pretrained encoders: {INSTALL_DEEP}")
        if work.study.encoder != TFIDF:
            st.button("Use word weights", on_click=work.change, kwargs={"encoder": TFIDF})
        return
    wanted = work.view.get("encoder", work.study.encoder)

    def want(name: str) -> None:
        work.view["encoder"] = "" if name == _OTHER else name.strip()

    listed = hub.operators_list()
    offered = [*ENCODERS, _OTHER] if listed is None else [TFIDF, *listed]
    chosen = hub.full_name(wanted)
    if chosen not in offered and listed is None:
        chosen = _OTHER
    st.selectbox(
        "Encoder",
        # A study that was loaded may name one that this server refuses.
        list(dict.fromkeys([*offered, chosen])),
        format_func=lambda name: ENCODERS.get(name, name),
        **bound("encoder", chosen, want),
    )
    if chosen == _OTHER:
        st.text_input("Its name or folder", **bound("encoder name", wanted, want))
    try:
        if wanted and (
            wanted != work.study.encoder or not (wanted == TFIDF or hub.is_here(wanted))
        ):
            _adopt(work, wanted)
        if work.study.encoder != TFIDF and hub.is_here(work.study.encoder):
            _cut_off(work, column)
    except InputError as error:
        text.warning(str(error))
    if wanted != work.study.encoder:
        text.caption(f"Still in use: {ENCODERS.get(work.study.encoder, work.study.encoder)}.")


def _adopt(work: Workspace, name: str) -> None:
    if name != TFIDF and (
        notice := work.run(Task("size", name, lambda _: hub.download_notice(name)))
    ):
        text.info(notice)
        if not (work.has("download", name) or st.button("Download it", type="primary")):
            return
        work.run(Task("download", name, partial(_download, name)))
    work.change(encoder=name)
    st.rerun()


def _download(name: str, progress: Progress) -> None:
    progress.report("Downloading the encoder")
    hub.folder_of(name)


def _cut_off(work: Workspace, column: str) -> None:
    table, choice = work.table, (work.study.encoder, work.study.max_tokens)
    st.number_input(
        "Tokens read of each text",
        8,
        8192,
        step=64,
        help="A token is a word or part of one. Twice as many take over twice as long.",
        **setting(work, "max_tokens"),
    )
    losses = work.run(
        Task("losses", (column, choice), lambda _: text_losses(read_texts(table, column), *choice))
    )
    text.caption(" ".join(losses))
