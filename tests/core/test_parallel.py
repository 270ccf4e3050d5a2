"""What a task does in a worker process cannot corrupt the protocol, and its failure is named."""

import os
import subprocess
import sys
from functools import partial

import pytest

from tdviz.core import worker_protocol
from tdviz.core.errors import LessonError
from tdviz.core.parallel import call_in_worker, map_on_cores


def ignore_heartbeat():
    pass


def square_noisily(number, heartbeat):
    print("printed", number)
    os.write(1, b"written\n")
    return number**2, os.getpid()


def evaluate_in_worker(source, heartbeat=ignore_heartbeat):
    return call_in_worker(partial(eval, source, {}), heartbeat)


def test_a_workers_output_goes_to_standard_error(capfd):
    squares, process_ids = zip(
        *map_on_cores(square_noisily, range(3), 3, ignore_heartbeat), strict=True
    )
    assert squares == (0, 1, 4) and len(set(process_ids)) == 3
    error_output = capfd.readouterr().err
    assert "printed" in error_output and error_output.count("written") == 2


def test_the_caller_takes_over_the_items_of_a_worker_that_is_still_starting():
    results = list(map_on_cores(square_noisily, range(8), 2, ignore_heartbeat))
    assert [square for square, _ in results] == [number**2 for number in range(8)]
    assert results[7][1] == os.getpid() != results[1][1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "failed with ZeroDivisionError: division by zero$"),
        ("input()", "failed with EOFError"),
        ("lambda: 0", "failed with PicklingError"),
        ("bytes(2**62)", "failed with MemoryError$"),
        ("__import__('os')._exit(3)", "ended with exit code 3$"),
        ("__import__('sys').exit(4)", "ended with exit code 4$"),
        ("__import__('tdviz').load('tdd')", "^tdd: there is no such file"),
    ],
)
def test_a_failure_is_reported_with_its_cause(source, message):
    with pytest.raises(LessonError, match=message):
        evaluate_in_worker(source)


def test_a_heartbeat_that_raises_ends_an_endless_loop():
    def raise_timeout():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        evaluate_in_worker("any(iter(bool, True))", raise_timeout)


def test_a_worker_starts_without_the_heavy_libraries():
    assert not {"numpy", "pydantic", "PySide6"} & evaluate_in_worker("{*__import__('sys').modules}")


def test_an_endless_task_does_not_outlive_its_client():
    code = f"import {worker_protocol.__name__} as p; p._EXIT_TIMEOUT = 0; p.serve_tasks()"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(worker_protocol.encode_message(loop_endlessly))
        process.stdin.flush()
        process.stdout.read(1)
        process.stdin.close()
        assert process.wait() == 1


def loop_endlessly(context):
    context.send_result("started")
    while True:
        pass
