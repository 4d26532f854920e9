"""A long-lived process for each combination of settings, because the driver reads them once."""

import ctypes
import faulthandler
import multiprocessing
import os
import signal
import tempfile
from multiprocessing.connection import Connection

import pyopencl as cl
from case import Case
from execute import Outputs, execute

PR_SET_PDEATHSIG = 1

# Words of the form VARIABLE=VALUE.
Settings = tuple[str, ...]


def serve(settings: Settings, connection: Connection, errors: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.disable()  # pytest's would describe each crash.
    os.dup2(errors, 2)
    for name in [name for name in os.environ if name.startswith(("REFCL_", "_REFCL_"))]:
        del os.environ[name]
    os.environ.update(word.split("=", 1) for word in ("REFCL_CACHE=off", *settings))
    while True:
        try:
            connection.send(execute(connection.recv()))
        except cl.Error as error:
            connection.send(str(error))


class Worker:
    """Forked, so the parent must not have loaded the driver. After a failure, the next case gets a new process."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.process = None

    def submit(self, case: Case) -> None:
        if self.process is None:
            self.errors = tempfile.TemporaryFile()  # noqa: SIM115
            self.connection, theirs = multiprocessing.Pipe()
            arguments = (self.settings, theirs, self.errors.fileno())
            self.process = multiprocessing.get_context("fork").Process(target=serve, args=arguments, daemon=True)
            self.process.start()
            theirs.close()
        self.connection.send(case)

    def result(self, time_limit: float) -> Outputs | str:
        """The outputs, or what went wrong. The driver must print nothing, so a finding is a failure too."""
        try:
            result = self.connection.recv() if self.connection.poll(time_limit) else f"hang: over {time_limit:g} s"
        except (EOFError, ConnectionError):
            self.process.join()
            status = self.process.exitcode
            result = f"crash: {signal.Signals(-status).name if status < 0 else f'exit status {status}'}"
        self.errors.seek(0)
        if printed := self.errors.read().decode(errors="replace").strip():
            result = f"{result if isinstance(result, str) else 'message:'}\n{printed}"
        if isinstance(result, str):
            self.stop()
        return result

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.errors.close()
            self.connection.close()
            self.process = None
