"""A child process whose output is collected, and which never outlives its test."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from signal import SIGCONT, SIGSTOP, SIGTERM

from support.waiting import TIMEOUT_S, wait_for

SHOWN_CHARACTERS = 4000


def _contents(file):
    # The child shares the file's offset, so reading must not move it.
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)


class Process:
    """Starts at once. `env` adds to the environment; other options are those of Popen.

    Output goes to files, so the child never blocks on it. As text it is strict UTF-8 on standard
    output, and line ends are left as they are.
    """

    def __init__(self, command, *, env=None, input=b"", **options):
        self.command = [word if isinstance(word, bytes) else str(word) for word in command]
        self._stdout = tempfile.TemporaryFile()
        self._stderr = tempfile.TemporaryFile()
        self._records = []
        added = {name: str(value) for name, value in (env or {}).items()}
        with tempfile.TemporaryFile() as stdin:
            stdin.write(input.encode() if isinstance(input, str) else input)
            stdin.seek(0)
            streams = {"stdin": stdin, "stdout": self._stdout, "stderr": self._stderr}
            self.popen = subprocess.Popen(self.command, env=os.environ | added, **streams | options)
        self.pid = self.popen.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.end_input()

    def __repr__(self):
        stdout = self.stdout_bytes.decode(errors="replace")
        return (f"{shlex.join(map(os.fsdecode, self.command))} (status {self.returncode})\n"
                f"--- stdout\n{stdout[-SHOWN_CHARACTERS:]}\n"
                f"--- stderr\n{self.stderr[-SHOWN_CHARACTERS:]}")

    @property
    def returncode(self):
        """None while it runs."""
        return self.popen.poll()

    @property
    def stdout_bytes(self):
        return _contents(self._stdout)

    @property
    def stdout(self):
        return self.stdout_bytes.decode()

    @property
    def stderr(self):
        return _contents(self._stderr).decode(errors="replace")

    def lines(self, stream="stdout"):
        """The whole lines so far."""
        if stream == "stderr":
            return self.stderr.split("\n")[:-1]
        return [line.decode() for line in self.stdout_bytes.split(b"\n")[:-1]]

    def records(self):
        """The whole lines so far, as JSON. Each is parsed once, since waits ask again and again."""
        self._records += map(json.loads, self.lines()[len(self._records):])
        return list(self._records)

    def tell(self, text):
        """Writes to one that was started with stdin=PIPE."""
        self.popen.stdin.write(text.encode())
        self.popen.stdin.flush()

    def answer_to(self, *commands):
        """Of one that answers each line with a line: the last of them."""
        count = len(self.lines()) + len(commands)
        self.tell("".join(f"{command}\n" for command in commands))
        return self.wait_for_line("", count=count)

    def end_input(self):
        if self.popen.stdin:
            with suppress(BrokenPipeError):
                self.popen.stdin.close()

    def wait_until(self, condition, what="the condition", timeout=TIMEOUT_S):
        """As wait_for, but fails as soon as the process has ended, and shows its output."""
        def check():
            ended = self.returncode is not None
            result = condition()
            assert result or not ended, f"ended before {what}: {self}"
            return result

        return wait_for(check, lambda: f"{what}: {self}", timeout)

    def wait_for_line(self, pattern, stream="stdout", count=1, timeout=TIMEOUT_S):
        """Returns the count-th line in which the regular expression is found."""
        def enough():
            return [line for line in self.lines(stream) if re.search(pattern, line)][count - 1:]

        return self.wait_until(enough, f"{count} of /{pattern}/ on {stream}", timeout)[0]

    def signal(self, number):
        self.popen.send_signal(number)

    @contextmanager
    def paused(self):
        """Every thread of it has stopped before the block begins."""
        self.signal(SIGSTOP)
        try:
            os.waitid(os.P_PID, self.pid, os.WSTOPPED)
            yield
        finally:
            self.signal(SIGCONT)

    def wait(self, timeout=TIMEOUT_S):
        """Returns the exit status. A process that overstays is killed, and fails the test."""
        try:
            return self.popen.wait(timeout)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
            raise AssertionError(f"still running after {timeout} s: {self}") from None

    def finish(self, status=0, timeout=TIMEOUT_S):
        """Ends its input, waits for it, and checks the exit status unless `status` is None."""
        self.end_input()
        assert status in (self.wait(timeout), None), f"expected status {status}: {self}"
        return self

    def stop(self, number=SIGTERM, timeout=TIMEOUT_S):
        """Signals it, if it still runs, and returns the exit status."""
        self.signal(number)
        return self.wait(timeout)
