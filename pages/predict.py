"""Score new students with a saved model."""

from functools import partial

import streamlit as st

from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.modelling.encoders.hub import download_notice
from edufair_core.modelling.saved.new_table import OtherUnitsError
from edufair_core.runtime.tasks import Task
from edufair_core.ui.predict.files import open_model, read_upload, scoring_request, upload_box
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound

st.title("Predict")
st.write(
    "Upload a table of new students, and a model that you saved on the Debias or Report page. The "
    "table needs the same columns as the one that the model was trained on, but no outcome."
)
request = scoring_request()
left, right = st.columns(2)
# Both boxes come first, since the page ends early while a file is being opened.
with left:
    upload_box(request, "Model", "model")
with right:
    upload_box(request, "New students", "table")
with left:
    model = open_model(request)
with right:
    table = read_upload(request, "table")

log = None
if model and model.reads_log:
    left, right = st.columns(2)
    until = bound("until", request.until, partial(request.choose, "until"))
    right.text_input("Use only activity up to", placeholder="As in training", **until)
    with left:
        upload_box(request, "Their activity log", "log")
        log = read_upload(request, "log")
if model is None or table is None or (model.reads_log and log is None):
    st.stop()

with st.expander("Missing codes and unusual numbers", bool(request.missing or request.as_given)):
    st.text_input(
        "Codes for a missing value, with semicolons between them",
        placeholder="Such as -99; 999; absent",
        help="Those of the training table apply as well.",
        **bound("new missing codes", request.missing, partial(request.choose, "missing")),
    )
    st.checkbox(
        "Score numbers as given, even where they are unlike the training table's",
        **bound("as given", request.as_given, partial(request.choose, "as_given")),
    )

if model.pretrained and not request.has("scores", None):
    version = model.pretrained
    notice = request.run(Task("size", version, lambda _: download_notice(*version)))
    if notice:
        text.info(notice)
        if not st.button("Download it and score", type="primary"):
            st.stop()

try:
    predictions = request.run(
        Task("scores", None, partial(model.predict, table, log, request.until, request.as_given))
    )
except OtherUnitsError as error:
    text.error(str(error))
    st.button("The values are right: score them", on_click=request.choose, args=("as_given", True))
    st.stop()
display.headline(predictions.sentence)
for sentence in predictions.notices:
    text.warning(sentence)
display.download(
    "Download each student's score (personal)",
    partial(csv_bytes, predictions.table),
    "edufair-predictions-personal.csv",
    primary=True,
)
st.dataframe(predictions.table.head(1000), hide_index=True, placeholder="")
