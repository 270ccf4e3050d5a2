"""Call functions in worker processes, and wait for their results.

`multiprocessing` would need a `__main__` guard in the user's script, and its workers would outlive
a killed parent. Functions, items and results must be picklable. A worker's exception or exit
raises LessonError.
"""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from queue import Empty, SimpleQueue
from subprocess import PIPE
from threading import Thread
from typing import Any

from tdviz.core import worker_protocol as protocol
from tdviz.core.errors import LessonError

_HEARTBEAT_SECONDS = 0.02

# Called often during long work. To cancel or time out, it raises, and the workers are killed.
type Heartbeat = Callable[[], object]


def map_on_cores[T, R](
    function: Callable[[T, Heartbeat], R], items: Sequence[T], core_count: int, heartbeat: Heartbeat
) -> Iterator[R]:
    """Yield `function` of each item, in order. This process is one of `core_count` that work.

    Workers start late, so this process takes over their last items once it has finished its own.
    """
    core_count = max(1, min(core_count, len(items)))
    own_indices, *queues = (
        deque(range(core, len(items), core_count)) for core in range(core_count)
    )
    results: dict[int, R] = {}
    with ExitStack() as stack:
        workers = [_Worker(stack) for _ in queues]
        for worker, queue in zip(workers, queues, strict=True):
            worker.send_task(partial(_send_results, function, [items[index] for index in queue]))
        for index in range(len(items)):
            while index not in results:
                longest = max(queues, key=len, default=own_indices)
                worker_index = index % core_count - 1
                is_awaited = worker_index >= 0 and index in queues[worker_index]
                has_own_work = own_indices or len(longest) > 1
                if is_awaited and (workers[worker_index].has_result or not has_own_work):
                    results[queues[worker_index].popleft()] = workers[worker_index].receive_result(
                        heartbeat
                    )
                else:
                    own_index = own_indices.popleft() if own_indices else longest.pop()
                    results[own_index] = function(items[own_index], heartbeat)
            yield results.pop(index)


def call_in_worker[R](function: Callable[[], R], heartbeat: Heartbeat) -> R:
    """Return `function()`, computed in a new process."""
    with ExitStack() as stack:
        worker = _Worker(stack)
        worker.send_task(partial(_call_function, function))
        result: R = worker.receive_result(heartbeat)
        return result


class _Worker:
    def __init__(self, stack: ExitStack) -> None:
        """Start a process. Leaving `stack` kills it."""
        command = [sys.executable, *protocol.WORKER_ARGUMENTS]
        environment = protocol.create_worker_environment()
        self._process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=environment)
        stack.enter_context(self._process)
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        # A pipe has no portable read with a timeout, and a full one would block the worker.
        pipe = self._process.stdout
        reader = Thread(target=protocol.forward_messages, args=(pipe, self._replies), daemon=True)
        reader.start()
        stack.callback(reader.join)
        stack.callback(self._process.kill)

    @property
    def has_result(self) -> bool:
        return not self._replies.empty()

    def send_task(self, task: protocol.Task) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # `receive_result` reports the exit
            self._process.stdin.write(protocol.encode_message(task))
            self._process.stdin.flush()

    def receive_result(self, heartbeat: Heartbeat) -> Any:
        while True:
            with suppress(Empty):
                payload = self._replies.get(timeout=_HEARTBEAT_SECONDS)
                break
            heartbeat()
        if not payload:
            raise LessonError(protocol.describe_exit(self._process.wait()))
        if isinstance(value := pickle.loads(payload).value, LessonError):
            raise value
        return value


def _send_results[T](
    function: Callable[[T, Heartbeat], object], items: Sequence[T], context: protocol.TaskContext
) -> None:
    for item in items:
        context.send_result(function(item, context.check_cancelled))


def _call_function(function: Callable[[], object], context: protocol.TaskContext) -> object:
    return function()
