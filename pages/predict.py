"""Score new students with a saved model."""

from functools import partial

import streamlit as st

from edufair_core.encoders.hub import download_notice
from edufair_core.report.csv import csv_bytes
from edufair_core.saved.file import parse_model
from edufair_core.tables.reading import FILE_TYPES, parse_table
from edufair_core.ui import binding, display, session, text, uploads

st.title("Predict")
st.write(
    "Upload a table of new students, and a model that you saved on the Debias or Report page. The "
    "table needs the same columns as the one that the model was trained on, but no outcome."
)
desk = session.prediction_desk()
left, right = st.columns(2)
with left:
    uploads.uploader(
        "Model", ["json"], lambda data, name: desk.load("model", parse_model(data, name))
    )
    if desk.model:
        text.caption(desk.model.description)
with right:
    uploads.uploader(
        "New students", FILE_TYPES, lambda data, name: desk.load("table", parse_table(data, name))
    )
    if desk.table is not None:
        st.caption(f"{len(desk.table):,} rows are loaded.")

model, table = desk.model, desk.table
if model and model.reads_log:
    left, right = st.columns(2)
    with left:
        uploads.uploader(
            "Their activity log", FILE_TYPES, lambda *file: desk.load("log", parse_table(*file))
        )
    until = binding.bound("until", desk.until, partial(desk.load, "until"))
    right.text_input("Use only activity up to", placeholder="As in training", **until)
if model is None or table is None or (model.reads_log and desk.log is None):
    st.stop()

encoder, log = model.pretrained, desk.log if model.reads_log else None
if encoder and not desk.has("scores", None):
    version = encoder.name, encoder.revision
    if notice := desk.result("size", None, lambda _: download_notice(*version)):
        text.info(notice)
        if not st.button("Download it and score", type="primary"):
            st.stop()

predictions = desk.result("scores", None, partial(model.predict, table, log, desk.until))
st.markdown(f"**{predictions.sentence}**")
for notice in predictions.notices:
    text.warning(notice)
display.download(
    "Download each student's score (personal)",
    partial(csv_bytes, predictions.table),
    "edufair-predictions-personal.csv",
    primary=True,
)
st.dataframe(predictions.table.head(1000), hide_index=True)
