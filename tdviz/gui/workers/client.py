"""The window's end of the worker protocol. QProcess needs no thread, and never blocks."""

import pickle
import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from tdviz.core import worker_protocol as protocol
from tdviz.core.errors import LessonError
from tdviz.core.worker_protocol import LENGTH_BYTE_COUNT, Reply, Task

type Listener = Callable[[Any, bool], None]  # takes a result or a LessonError, and `is_final`


class WorkerClient(QObject):
    """Runs one task at a time in its own process. Replies to earlier tasks are dropped."""

    exited = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        environment = QProcessEnvironment()
        for name, value in protocol.create_worker_environment().items():
            environment.insert(name, value)
        self._process = QProcess(self)
        self._process.setProcessEnvironment(environment)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self._process.readyReadStandardOutput.connect(self._read_replies)
        self._process.errorOccurred.connect(self._handle_error)
        self._process.finished.connect(self._handle_exit)
        self._buffer = bytearray()
        self._task_id = 0
        self._listener: Listener | None = None

    @property
    def is_busy(self) -> bool:
        return self._listener is not None

    @property
    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def submit_task(self, task: Task | None, listener: Listener | None = None) -> None:
        """Run `task` in place of any other, and pass its replies to `listener`."""
        self._listener = listener
        if not self.is_running:
            self._buffer.clear()
            self._task_id = 0
            self._process.start(sys.executable, protocol.WORKER_ARGUMENTS)
        self._task_id += 1
        self._process.write(protocol.encode_message(task))

    def wait_for_result(self) -> None:
        """Block until the running task has finished."""
        while self.is_busy and self._process.waitForReadyRead(-1):
            pass

    def request_exit(self) -> None:
        """Let the process cancel its task, clean up and exit."""
        self._process.closeWriteChannel()

    def kill_process(self) -> None:
        """End the process at once."""
        self._listener = None
        if self.is_running:
            self._process.kill()
            self._process.waitForFinished()

    def _read_replies(self) -> None:
        self._buffer += self._process.readAllStandardOutput().data()
        latest = None
        while len(self._buffer) >= LENGTH_BYTE_COUNT:
            end = LENGTH_BYTE_COUNT + int.from_bytes(self._buffer[:LENGTH_BYTE_COUNT])
            if len(self._buffer) < end:
                break
            reply: Reply = pickle.loads(self._buffer[LENGTH_BYTE_COUNT:end])
            del self._buffer[:end]
            if reply.task_id == self._task_id:
                latest = reply
        if latest:
            self._notify_listener(latest.value, latest.is_final)

    def _handle_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # after any other, `finished` follows
            self._report_exit(f"a worker process did not start: {self._process.errorString()}")

    def _handle_exit(self, exit_code: int, status: QProcess.ExitStatus) -> None:
        is_signal = status == QProcess.ExitStatus.CrashExit
        self._report_exit(protocol.describe_exit(-exit_code if is_signal else exit_code))

    def _report_exit(self, cause: str) -> None:
        self._notify_listener(LessonError(f"{cause}; change a setting to try again"), True)
        self.exited.emit()

    def _notify_listener(self, value: object, is_final: bool) -> None:
        if listener := self._listener:
            self._listener = None if is_final else listener
            listener(value, is_final)
