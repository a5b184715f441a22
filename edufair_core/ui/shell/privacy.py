"""Closing the ways in which the server itself would store student data, or call out."""

import logging
import traceback

from starlette.formparsers import MultiPartParser
from streamlit import net_util

# These log the errors of a page, of a download that is made on a click, and of the sweeper.
_LOGGERS_OF_EXCEPTIONS = (
    "streamlit.error_util",
    "streamlit.runtime.backend_operation_handler",
    "edufair_core.ui.shell.visits",
)


def keep_student_data_in_memory() -> None:
    # Starlette moves an upload over 1 MB to a temporary file. With 0 it never does.
    MultiPartParser.spool_max_size = 0
    # To judge a WebSocket from another site, Streamlit would ask Amazon for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    for name in _LOGGERS_OF_EXCEPTIONS:
        logging.getLogger(name).addFilter(_without_exception_text)


def _without_exception_text(record: logging.LogRecord) -> bool:
    """Remove an exception's message from a log record, because it can quote a cell."""
    if record.exc_info and record.exc_info[0]:
        kind, _, frames = record.exc_info
        record.msg = f"Unexpected {kind.__name__}\n{''.join(traceback.format_tb(frames))}"
        record.args, record.exc_info = (), None
    return True
