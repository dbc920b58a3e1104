"""Runs the program under test, and fails the test if it crashes or a sanitizer objects."""

import re
import signal
from contextlib import ExitStack

from support.process import Process
from support.waiting import TIMEOUT_S

SANITIZER_STATUS = 86
SANITIZER_ENV = {
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
}
SANITIZER_REPORT = re.compile(r"==ERROR: \w+Sanitizer|: runtime error: ")
CRASHES = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL}


def is_sanitized(program):
    return b"__asan_init" in program.read_bytes()


def _finish(process):
    status = process.stop()
    process.end_input()
    assert status not in CRASHES, f"crashed: {process}"
    objected = status == SANITIZER_STATUS or SANITIZER_REPORT.search(process.stderr)
    assert not objected, f"a sanitizer objected: {process}"


class Tacho(ExitStack):
    """Commands run in `folder` unless given a `cwd`. Other options are those of Process."""

    def __init__(self, program, folder):
        super().__init__()
        self.program = program
        self.folder = folder

    def start(self, *args, env=None, under=(), **options):
        """Runs it in the background. `under` is a command that execs it, such as prlimit."""
        process = Process([*under, self.program, *args], env=SANITIZER_ENV | (env or {}),
                          **{"cwd": self.folder} | options)
        self.callback(_finish, process)
        return process

    def run(self, *args, status=0, timeout=TIMEOUT_S, **options):
        """Runs it to its end, as Process.finish does."""
        return self.start(*args, **options).finish(status, timeout)
