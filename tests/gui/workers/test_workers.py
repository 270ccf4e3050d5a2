"""The window's worker processes and its thread."""

import gc
import os
import sys
from threading import Event

import pytest
from PySide6.QtCore import QObject

from tdviz.gui.workers.background import BackgroundQueue
from tdviz.gui.workers.client import WorkerClient


def print_and_return(context):
    print("debugging")
    return 7


def divide_by_zero(context):
    return 1 / 0


def exit_process(context):
    os._exit(3)


def test_a_client_survives_output_an_exception_and_an_exit(qapp):
    client = WorkerClient()
    replies = []
    for task in (print_and_return, divide_by_zero, exit_process, print_and_return):
        client.submit_task(task, lambda value, _: replies.append(str(value)))
        client.wait_for_result()
    client.kill_process()
    assert replies == [
        "7",
        "a worker process failed with ZeroDivisionError: division by zero",
        "a worker process ended with exit code 3; change a setting to try again",
        "7",
    ]


def get_interpreter_settings():
    return sys.getswitchinterval(), gc.get_threshold(), gc.isenabled()


@pytest.mark.parametrize("first_index", [0, 1])
def test_no_collection_runs_until_every_windows_thread_is_idle(qapp, first_index):
    def count_collections(may_continue):
        may_continue.wait()
        before = gc.get_stats()
        _ = [[] for _ in range(100_000)]
        return gc.get_stats() != before

    settings = get_interpreter_settings()
    owner = QObject()
    jobs = []
    has_collected = []
    for may_continue in (Event(), Event()):
        queue = BackgroundQueue(owner)
        queue.submit_job("", lambda _, e=may_continue: count_collections(e), has_collected.append)
        jobs.append((queue, may_continue))
    for queue, may_continue in (jobs[first_index], jobs[1 - first_index]):
        may_continue.set()
        queue.wait_for_jobs()
        queue.shut_down()
    assert has_collected == [False, False]
    assert get_interpreter_settings() == settings
