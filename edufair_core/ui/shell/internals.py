"""What Streamlit holds of a session, and has no public call to drop, change or pass on.

These are its private parts, which is why requirements.txt allows only the tested version.
"""

from dataclasses import is_dataclass
from pathlib import PurePosixPath

from streamlit import runtime
from streamlit.proto.AutoRerun_pb2 import AutoRerun
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

_make_download = MediaFileManager.execute_deferred


def copy_work(source: ScriptRunContext, target: ScriptRunContext) -> None:
    """Copy a visitor's work, which is all in dataclasses, from one session to another."""
    for key, value in source.session_state._state.filtered_state.items():
        if is_dataclass(value):
            target.session_state._state[key] = value


def drop_widgets(context: ScriptRunContext) -> None:
    """Drop the widgets' callbacks, which Streamlit keeps along with the data they refer to."""
    context.session_state._state._new_widget_state.widget_metadata.clear()


def drop_state(context: ScriptRunContext) -> None:
    """Clear a session's state, since Streamlit holds on to the last session that it served."""
    context.session_state._state.clear()
    context.fragment_storage.clear()
    drop_widgets(context)


def repeat_fragment_every(seconds: float) -> None:
    """Set the interval of the running fragment, which `run_every` can do only in a full run."""
    if (context := get_script_run_ctx()) and (fragment := ThreadState.get().fragment_id):
        context.enqueue(ForwardMsg(auto_rerun=AutoRerun(interval=seconds, fragment_id=fragment)))


def drop_upload(file_id: str) -> None:
    """Delete one upload of the visitor whose page is running."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def drop_files(context: ScriptRunContext) -> None:
    """Delete the session's uploads, downloads, images and scrolling tables."""
    server = runtime.get_instance()
    context.uploaded_file_mgr.remove_session_files(context.session_id)
    server.dataframe_source_mgr.clear_all_for_session(context.session_id)
    server.media_file_mgr.clear_session_refs(context.session_id)
    age_downloads()
    age_downloads()


def keep_downloads_with_their_page() -> None:
    """Let a file that is made on a click last until its visitor's page runs again.

    Streamlit ties it to no session, so anyone's reload or progress bar could delete it before the
    browser has fetched it.
    """

    def make_and_keep(files: MediaFileManager, file_id: str) -> str:
        button = files._deferred_callables.get(file_id)
        address = _make_download(files, file_id)
        with files._lock:
            # A visitor who has been forgotten meanwhile has no files, and must not get one now.
            if button and (shown := files._files_by_session_and_coord.get(button["session_id"])):
                shown[f"made by {button['coordinates']}"] = PurePosixPath(address).stem
        return address

    MediaFileManager.execute_deferred = make_and_keep  # type: ignore[method-assign, assignment]


def age_downloads() -> None:
    """Mark the downloads that no page shows, and delete those that the last call marked."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
