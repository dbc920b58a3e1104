"""Starting other programs, waiting for them, and leaving none behind."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any


@contextmanager
def started(command: Sequence[object], env: Mapping[str, str] | None = None,
            **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """At the end it gets SIGTERM, and is waited for. `env` adds to the environment."""
    with subprocess.Popen(list(map(str, command)), env={**os.environ, **(env or {})},
                          **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def ready(command: Sequence[object], env: Mapping[str, str] | None = None) -> Iterator[None]:
    """For a program that prints a line once it is."""
    with started(command, env, stdout=subprocess.PIPE) as process:
        if not (process.stdout and process.stdout.readline()):
            raise SystemExit(f"{' '.join(map(str, command))} did not get ready")
        yield


def comes_true(condition: Callable[[], object], seconds: float, poll_s: float = 0.5) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(poll_s)
    return True
