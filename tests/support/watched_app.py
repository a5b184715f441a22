"""The dashboard, with a route at which a test can see what the server's memory holds."""

import gc

import streamlit as st
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec

import tests  # noqa: F401  (for its settings for speed)
from app import SERVING, main
from edufair_core.data.table import Table


async def held(request):
    column = request.path_params["column"]
    gc.collect()
    found = gc.get_objects()
    uploads = [own.data for own in found if type(own) is UploadedFileRec]
    uploads += [own.getvalue() for own in found if type(own) is UploadedFile]
    tables = [own for own in found if type(own) is Table and column in getattr(own, "columns", ())]
    return JSONResponse(
        {"uploads": sum(column.encode() in own for own in uploads), "tables": len(tables)}
    )


app = st.App(main, routes=[Route("/held/{column}", held)], **SERVING)
