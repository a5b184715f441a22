"""`edufair` without a command."""

import os
import runpy
import socket
import sys
import time
import webbrowser
from argparse import Namespace
from importlib.util import find_spec
from threading import Thread

from edufair_core.errors import InputError
from edufair_core.runtime import memory
from edufair_core.vocabulary import SCHEDULER_VARIABLE

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)


def run(options: Namespace) -> None:
    memory.share_one_heap()
    app = find_spec("edufair_app.app")
    assert app is not None
    port = _free_port(options.port)
    if options.scheduler:
        os.environ[SCHEDULER_VARIABLE] = options.scheduler
    if not options.no_browser:
        Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    sys.argv = ["streamlit", "run", str(app.origin), "--server.port", str(port)]
    runpy.run_module("streamlit", run_name="__main__")


def _is_taken(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _free_port(wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 2**16:
        raise InputError(f"--port must be between 1 and 65535, and is {wanted}.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        if not _is_taken(port):
            return port
    raise InputError(f"Port {port} is in use. Choose another with --port.")


def _open_when_ready(port: int) -> None:
    while not _is_taken(port):
        time.sleep(0.2)
    webbrowser.open(f"http://localhost:{port}")
