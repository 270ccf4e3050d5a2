"""The window's one thread, for work on objects that are too slow to copy to a process."""

import gc
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event
from typing import Any, ClassVar, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal

from tdviz.core.errors import LessonError

INLINE_TIMEOUT = 0.02  # a job that finishes within this many seconds appears synchronous
_SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0001  # Windows counts whole ms


class _Job(NamedTuple):
    description: str
    future: Future[Any]
    accept: Callable[[Any], object]
    reject: Callable[[LessonError], object]
    cancelled: Event


class BackgroundQueue(QObject):
    """Runs jobs in order, and calls back in the window's thread."""

    activity_changed = Signal(str)  # what is taking long; empty when nothing is
    _job_finished = Signal()
    _busy_queues: ClassVar[set[BackgroundQueue]] = set()  # of all windows
    _idle_settings: ClassVar[tuple[float, tuple[int, int, int]]]

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._jobs: deque[_Job] = deque()
        self.activity = ""
        self._job_finished.connect(self._deliver_results, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def submit_job[T](
        self,
        description: str,
        work: Callable[[Event], T],
        accept: Callable[[T], object] = lambda _: None,
        reject: Callable[[LessonError], object] = lambda _: None,
    ) -> None:
        """Run `work`, which receives a cancellation flag.

        Args:
            description: Shown if it takes long. If it is empty, the job is silent and not awaited.
            work: Runs in the thread, so it may only read immutable objects.
            accept: Receives its result.
            reject: Receives its LessonError.
        """
        cancelled = Event()
        self._set_busy(True)
        future = self._executor.submit(work, cancelled)
        self._jobs.append(_Job(description, future, accept, reject, cancelled))
        if description:
            wait([future], INLINE_TIMEOUT)
        future.add_done_callback(lambda _: self._job_finished.emit())
        self._deliver_results()

    def cancel_jobs(self) -> None:
        """Discard the results of all described jobs, and tell them to write nothing."""
        for job in self._jobs:
            if job.description:
                job.cancelled.set()
        self._deliver_results()

    def wait_for_jobs(self) -> None:
        """Block until every job has finished and been delivered."""
        while self._jobs:
            wait([self._jobs[0].future])
            self._deliver_results()

    def shut_down(self) -> None:
        """End the thread, without delivering any more results."""
        self.cancel_jobs()
        self._jobs.clear()
        self._executor.shutdown(cancel_futures=True)
        self._set_busy(False)

    def _deliver_results(self) -> None:
        while self._jobs and self._jobs[0].future.done():
            job = self._jobs.popleft()
            self._announce_activity()
            if job.cancelled.is_set():
                continue
            try:
                result = job.future.result()
            except LessonError as error:
                job.reject(error)
            else:
                job.accept(result)
        self._announce_activity()

    def _set_busy(self, is_busy: bool) -> None:
        """Change two process-wide settings while any queue is busy, and then restore them.

        A garbage collection in the thread would destroy Qt objects there, and a frame waits for
        the switch interval each time that it regains the interpreter lock.
        """
        queues = self._busy_queues
        if is_busy and not queues:
            BackgroundQueue._idle_settings = sys.getswitchinterval(), gc.get_threshold()
            sys.setswitchinterval(_SWITCH_INTERVAL)
            gc.set_threshold(0)
        elif not is_busy and queues == {self}:
            switch_interval, thresholds = self._idle_settings
            sys.setswitchinterval(switch_interval)
            gc.set_threshold(*thresholds)
        (queues.add if is_busy else queues.discard)(self)

    def _announce_activity(self) -> None:
        self._set_busy(self.is_busy)
        descriptions = (job.description for job in self._jobs if not job.cancelled.is_set())
        description = next(filter(None, descriptions), "")
        if description != self.activity:
            self.activity = description
            self.activity_changed.emit(description)
