"""The queue that all visitors' jobs share."""

import time
from threading import Event

import pytest

from edufair_core.runtime.memo import Memo
from edufair_core.runtime.tasks import Task
from edufair_core.ui.state import queue
from edufair_core.ui.state.jobs import Job, JobKeeper


def until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened")


@pytest.fixture
def heavy(monkeypatch):
    """Starts a job that runs until it is cancelled, and waits until it has proved heavy."""
    monkeypatch.setattr(queue, "LIGHT_SECONDS", 0.001)
    for name in ("LIGHT", "HEAVY"):
        monkeypatch.setattr(queue, name, queue.Lane(2))
    jobs = []

    def endless(progress):
        while True:
            progress.check()
            sum(range(10_000))
            time.sleep(0.005)

    def start(work=endless):
        jobs.append(job := Job(None, work))
        until(lambda: job.ticket in queue.HEAVY.tickets or job.finished.is_set())
        return job

    yield start
    for job in jobs:
        job.cancel()
    until(lambda: all(job.finished.is_set() for job in jobs))
    assert queue.HEAVY.tickets == queue.LIGHT.tickets == []


@pytest.mark.slow
def test_heavy_jobs_wait_in_order_while_light_ones_pass(heavy):
    jobs = [heavy() for _ in range(5)]
    assert [job.ticket.place for job in jobs] == [0, 0, 1, 2, 3]
    assert Job(None, lambda _: 7).result() == 7
    for job in (jobs[0], jobs[3]):
        job.cancel()
        until(job.finished.is_set)
    assert [jobs[n].ticket.place for n in (1, 2, 4)] == [0, 0, 1]


def test_jobs_stuck_in_one_long_step_let_light_ones_pass(heavy, monkeypatch):
    monkeypatch.setattr(queue, "STUCK_SECONDS", 0.05)
    stuck, go = [], Event()
    for _ in range(2):
        stuck.append(Job(None, lambda _: go.wait()))
        until(lambda: stuck[-1].ticket in queue.LIGHT.tickets)
    until(Job(None, lambda _: 7).finished.is_set)
    go.set()
    assert all(job.result() for job in stuck)


def test_the_next_job_of_a_page_keeps_its_turn(heavy, monkeypatch):
    monkeypatch.setattr(queue, "LIGHT", queue.Lane(1))
    page, go = JobKeeper(), Event()
    page.start(Task("first", 0, lambda _: 1)).result()
    others = []
    for _ in range(3):
        others.append(Job(None, lambda _: go.wait()))
        until(lambda: others[-1].ticket in queue.LIGHT.tickets)
    second = page.start(Task("second", 0, lambda _: 2))
    until(lambda: second.ticket.place)
    assert [job.ticket.place for job in (*others, second)] == [0, 2, 3, 1]
    go.set()
    assert all(job.result() for job in (*others, second))


def test_a_full_queue_turns_a_job_away(heavy, monkeypatch):
    monkeypatch.setattr(queue, "MOST_WAITING", 1)
    *admitted, last = (heavy() for _ in range(4))
    until(last.finished.is_set)
    assert last.ticket.turned_away
    assert not any(job.finished.is_set() for job in admitted)


def test_jobs_that_wait_for_a_queued_jobs_encoding_give_it_their_place(heavy):
    memo, go = Memo(1), Event()

    def wait_then_ask(progress):
        progress.wait_for_room()
        go.wait()
        return memo.get("key", lambda: "second", progress)

    first, second = heavy(wait_then_ask), heavy(wait_then_ask)
    maker = heavy(lambda p: memo.get("key", lambda: p.wait_for_room() or "first", p))
    assert maker.ticket.place == 1
    go.set()
    until(lambda: first.finished.is_set() and second.finished.is_set())
    assert first.result() == second.result() == "first"
