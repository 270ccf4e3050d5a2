"""The one worker protocol, and the process that serves it. This module loads no NumPy and no Qt.

A message is a pickle, after its length. A client writes tasks to standard input, and the process
writes a `Reply` for each result. A new task, or the end of the input, cancels the running one.
"""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, NamedTuple
lazy import traceback

from tdviz.core.errors import LessonError

WORKER_ARGUMENTS = ("-P", "-c", f"from {__name__} import serve_tasks; serve_tasks()")
LENGTH_BYTE_COUNT = 8
_EXIT_TIMEOUT = 10  # the seconds that a task may take to unwind after the input has ended

type Task = Callable[[TaskContext], object]  # must be picklable; returns the final result


class Reply(NamedTuple):
    task_id: int  # tasks are numbered from 1, in the order of their messages
    value: object  # a result, or a LessonError
    is_final: bool


class TaskCancelledError(BaseException):
    """Unwinds a task, so that it can remove its temporary files."""


class TaskContext(NamedTuple):
    task_id: int
    requests: SimpleQueue[bytes]
    replies: IO[bytes]

    def check_cancelled(self) -> None:
        """Raise TaskCancelledError if the client no longer needs this task."""
        if not self.requests.empty():
            raise TaskCancelledError

    def send_result(self, value: object, is_final: bool = False) -> None:
        """Send `value` to the client."""
        self.replies.write(encode_message(Reply(self.task_id, value, is_final)))
        self.replies.flush()


def encode_message(value: object) -> bytes:
    """Return the message that carries `value`."""
    payload = pickle.dumps(value)
    return len(payload).to_bytes(LENGTH_BYTE_COUNT) + payload


def forward_messages(source: IO[bytes], payloads: SimpleQueue[bytes]) -> None:
    """Put each whole message of `source` into `payloads`, and at its end an empty one."""
    while length := int.from_bytes(source.read(LENGTH_BYTE_COUNT)):
        if len(payload := source.read(length)) == length:
            payloads.put(payload)
    payloads.put(b"")


def create_worker_environment() -> dict[str, str]:
    """Return the environment variables under which a worker imports this copy of the package."""
    paths = (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH"))
    own = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    return os.environ | own


def describe_exit(exit_code: int) -> str:
    """Return the error message for a worker that ended. A negative `exit_code` is a signal."""
    hint = ", as when the system runs out of memory" * (exit_code == -9)
    return f"a worker process ended with exit code {exit_code}{hint}"


def serve_tasks() -> None:
    """Run tasks until the input ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the client
    # The pipes move to other descriptors, so that a task's print() or input() cannot reach them.
    # On Windows, a thread that blocks on descriptor 0 would also hang the loading of NumPy.
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_descriptor, 0)
    os.dup2(2 if sys.stderr else null_descriptor, 1)  # under pythonw, there is no standard error
    sys.stdout = sys.stderr
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_read_requests, args=(source, requests), daemon=True).start()
    with suppress(BrokenPipeError), replies:
        for task_id, payload in enumerate(iter(requests.get, b""), 1):
            with suppress(TaskCancelledError):
                _run_task(payload, TaskContext(task_id, requests, replies))


def _read_requests(source: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    forward_messages(source, requests)
    time.sleep(_EXIT_TIMEOUT)
    os._exit(1)  # a task in an endless loop must not outlive its client


def _run_task(payload: bytes, context: TaskContext) -> None:
    context.check_cancelled()
    try:
        task: Task | None = pickle.loads(payload)
        context.send_result(task and task(context), is_final=True)
    except LessonError as error:  # as text, because a subclass may not survive pickling
        context.send_result(LessonError(str(error)), is_final=True)
    except Exception as error:
        context.check_cancelled()
        traceback.print_exception(error)
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        context.send_result(LessonError(f"a worker process failed with {cause}"), is_final=True)
