"""A comparison on a real Dask cluster of two workers, on loopback."""

import json
import os
import signal
import socket
import time

import distributed
import pytest

from edufair_core import InputError, Study
from edufair_core.analyses.compare.section import comparison_json
from edufair_core.analyses.compare.tables import learners_table
from edufair_core.cli.main import main
from edufair_core.runtime.progress import CancelledError, Progress
from edufair_core.vocabulary import SCHEDULER_VARIABLE
from tests.support.browser import Visitor, server
from tests.support.simulated import QUICK, calls_to, comparison_of, stereotyped
from tests.support.tabs import open_work

pytestmark = pytest.mark.slow

STUDY = QUICK.updated(use="support", repeats=2, learners=["lightgbm"], resamples=50)
METHODS = ["independence", "massaging", "smote-joint", "label-debias-dp"]
TABLE = stereotyped(400)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as started:
        yield started


def compared(on_row=lambda _: None, progress=None, **where):
    return comparison_of(TABLE, STUDY, METHODS, progress, on_row=on_row, **where)


@pytest.fixture(scope="module")
def local():
    return comparison_json(compared(jobs=1))


def test_the_cluster_gives_the_local_results_and_gets_the_data_once(cluster, local, monkeypatch):
    sent = calls_to(monkeypatch, distributed.Client, "scatter")
    with cluster.get_client() as client, distributed.get_task_stream(client) as stream:
        found = compared(scheduler=cluster.scheduler_address)
    assert comparison_json(found) == local
    assert [type(data[0]).__name__ for _, data in sent] == ["_Data"]
    assert len(stream.data) == len(METHODS) * 2 * 2
    assert len({task["worker"] for task in stream.data}) == 2
    alone = comparison_of(TABLE, STUDY.updated(model="lightgbm"), METHODS, jobs=1)
    assert local["learners"]["lightgbm"] == comparison_json(alone)
    assert learners_table(found).shape == (4, 3)


def test_the_page_sends_its_comparison_to_the_cluster(cluster, browser, tmp_path):
    # Few methods do without the group, so the comparison is short.
    study = STUDY.without("learners").updated(
        group_use="none", report={"omit": ["sources", "explanations", "options"]}
    )
    with server(tmp_path, env={SCHEDULER_VARIABLE: cluster.scheduler_address}) as address:
        visitor = Visitor(browser, address)
        visitor.open()
        open_work(visitor, TABLE, study, tmp_path)
        visitor.debias_tab("Compare all methods")
        with cluster.get_client() as client, distributed.get_task_stream(client) as stream:
            visitor.click("Compare all methods")
            visitor.sees("Leaderboard")
        answer = visitor.text
        visitor.go("Report")
        shown = json.loads(visitor.download("Download the JSON", tmp_path / "r.json").read_text())
        visitor.page.close()
    local = comparison_of(TABLE, study, jobs=1)
    assert f"{len(local.rows)} methods and recipes ran" in answer
    assert len(stream.data) == len(local.rows) * study.repeats
    assert len({task["worker"] for task in stream.data}) == 2
    assert shown["methods"] == comparison_json(local)["methods"]


def test_a_worker_that_is_killed_part_way_changes_nothing(cluster, local):
    victim = cluster.workers[0].pid

    def kill(so_far):
        if len(so_far.rows) == 1:
            os.kill(victim, signal.SIGKILL)

    assert comparison_json(compared(kill, scheduler=cluster.scheduler_address)) == local
    assert cluster.workers[0].pid != victim


def test_cancelling_leaves_no_task_or_data_behind(cluster):
    progress = Progress()
    with pytest.raises(CancelledError):
        compared(lambda _: progress.cancelled.set(), progress, scheduler=cluster.scheduler_address)
    for _ in range(200):
        if not cluster.scheduler.tasks:
            break
        time.sleep(0.05)
    assert not cluster.scheduler.tasks


def test_losing_every_worker_is_reported(cluster):
    def kill_all(so_far):
        if len(so_far.rows) == 1:
            for worker in cluster.workers.values():
                os.kill(worker.pid, signal.SIGKILL)

    with pytest.raises(InputError, match=r"workers were lost|workers failed"):
        compared(kill_all, scheduler=cluster.scheduler_address)


def test_an_unreachable_scheduler_is_named_and_no_study_can_hold_one(tmp_path, capsys):
    stereotyped(200).to_csv(tmp_path / "t.csv", index=False)
    options = [str(tmp_path / "t.csv"), *"--outcome y --positive 1 --group g".split()]
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert main(["compare", *options, "--scheduler", address]) == 2
    assert f'No Dask scheduler answers at "{address}"' in capsys.readouterr().err
    with pytest.raises(InputError, match="does not exist"):
        Study.from_toml(f'scheduler = "{address}"')
