"""Child processes end with their parent, and work on a supplied file stays within its limits."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from edufair_core import InputError
from edufair_core.runtime.processes import Limits, run_bounded
from edufair_core.runtime.progress import CancelledError, Progress
from edufair_core.runtime.workers import local_workers
from tests.support.simulated import stereotyped
from tests.support.waiting import eventually

AMPLE = Limits(seconds=60, megabytes=500)
COMMAND = [sys.executable, "-c", "from edufair_core.cli.main import main; main()"]


def loky_workers(parent):
    found = []
    for child in parent.children():
        with suppress(psutil.Error):
            if "LokyProcess" in " ".join(child.cmdline()):
                found.append(child)
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_comparison_that_is_ended(tmp_path, ending):
    stereotyped(3000).to_csv(tmp_path / "class.csv", index=False)
    options = "compare class.csv --outcome y --positive 1 --group g --model random-forest --jobs 2"
    parent, family = psutil.Popen([*COMMAND, *options.split()], cwd=tmp_path), []
    try:
        assert eventually(lambda: any(w.cpu_times().user > 1 for w in loky_workers(parent)))
        family = parent.children(recursive=True)
        parent.send_signal(ending)
        assert eventually(lambda: not any(map(is_alive, family)))
    finally:
        for process in filter(is_alive, [parent, *family]):
            process.kill()
        parent.wait()


def test_bounded_work_runs_elsewhere_and_tells_its_progress():
    def work(progress):
        progress.tell("Half way")
        time.sleep(0.5)
        return os.getpid()

    child = run_bounded(work, "The model", AMPLE, progress := Progress())
    assert child != os.getpid()
    assert not psutil.pid_exists(child)
    assert progress.detail == "Half way"


def hoard(progress):
    kept = []
    for _ in range(100):
        kept.append(b"x" * 10**7)
        time.sleep(0.01)


def quote_a_student(progress):
    print("Ada Example", file=sys.stderr, flush=True)
    raise KeyError("Ada Example")


def refuse(progress):
    raise InputError("A column is missing.")


@pytest.mark.parametrize(
    ("work", "limits", "message"),
    [
        (lambda _: time.sleep(600), Limits(2, 500), "The model did not finish in 2 seconds"),
        (hoard, Limits(60, 300), "The model needed more than 300 MB of memory"),
        (lambda _: ctypes.string_at(0), AMPLE, "The model crashed the process that ran it"),
        (quote_a_student, AMPLE, r"The model could not be run \(KeyError\)"),
        (refuse, AMPLE, r"^A column is missing\.$"),
    ],
)
def test_bad_work_costs_only_a_clear_message(work, limits, message, capfd):
    with pytest.raises(InputError, match=message) as refusal:
        run_bounded(work, "The model", limits, Progress())
    assert "Ada" not in str(refusal.value) + "".join(capfd.readouterr())
    assert not loky_workers(psutil.Process())


def test_a_workers_failure_is_named_by_its_type_alone():
    with local_workers(1, None) as workers:
        for task, failure in ((quote_a_student, "KeyError"), (lambda _: os._exit(1), "Terminated")):
            with pytest.raises(InputError, match=rf"workers failed \({failure}") as refusal:
                list(workers.results(task, [()], Progress()))
            assert "Ada" not in str(refusal.value)
        with pytest.raises(InputError, match="workers failed"):
            list(workers.results(str, [()], Progress()))


def test_bounded_work_can_be_cancelled():
    (progress := Progress()).cancelled.set()
    with pytest.raises(CancelledError):
        run_bounded(lambda _: time.sleep(600), "The model", AMPLE, progress)
    assert not loky_workers(psutil.Process())


def test_native_code_that_never_lets_go_still_ends_after_its_parent_is_killed():
    script = """
import ctypes, os
from edufair_core.runtime.processes import Limits, run_bounded
from edufair_core.runtime.progress import Progress

class Printed(Progress):
    def tell(self, detail):
        print(detail, flush=True)

def stuck(progress):
    progress.tell(str(os.getpid()))
    ctypes.PyDLL(None).sleep(600)

run_bounded(stuck, "The model", Limits(2, 500), Printed())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert eventually(lambda: not is_alive(child))
