"""Runs the programs of tests/dotnet. $TACHO_DOTNET_10 and the like name each runtime's `dotnet`."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from scripts.lib import dotnet_programs
from support.process import Process

# With a budget of 16 MiB for generation 0, a little allocation brings collections.
ENV = dotnet_programs.ENVIRONMENT | {"COMPlus_GCgen0size": "1000000"}
SIZES = ["Gen 0 Heap Size", "Gen 1 Heap Size", "Gen 2 Heap Size", "Large Object Heap Size",
         "Pinned Object Heap Size"]
COLLECTIONS = [f"Gen {generation} Collections" for generation in range(3)]


def runtime(name):
    if not (path := os.environ.get(f"TACHO_DOTNET_{name}")):
        pytest.skip("needs .NET from conda-forge, which scripts/test installs with micromamba")
    return Path(path)


def assembly(name, version):
    return dotnet_programs.build(name, runtime(10), runtime(version))


def ask(workload, *commands):
    """Has Workload.cs obey each command, and returns its figures after the last."""
    return json.loads(workload.answer_to(*commands))


class Dotnet(ExitStack):
    """tacho is shown a /proc with only these processes, so it attaches to nobody else's."""

    def __enter__(self):
        # The path of a socket must be short.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.folder.chmod(0o755)
        self.proc = self.folder / "proc"
        self.proc.mkdir()
        self.flags = ["--proc-root", self.proc]
        return self

    def show(self, pid):
        (self.proc / str(pid)).symlink_to(f"/proc/{pid}")

    def start(self, name="Workload", version=10, under=(), env=None, is_copied=False):
        """A copy lies where any user can read it."""
        files = [runtime(version), assembly(name, version)]
        if is_copied:
            files = [shutil.copytree(file.parent, self.folder / file.name) / file.name
                     for file in files]
        process = self.enter_context(Process(
            [*under, *files], env=ENV | {"TMPDIR": self.folder} | (env or {}),
            stdin=subprocess.PIPE, cwd=self.folder))
        self.callback(process.end_input)
        if name == "Workload":
            ask(process, "report")
        self.show(process.pid)
        return process

    def socket_of(self, process):
        return next(self.folder.glob(f"dotnet-diagnostic-{process.pid}-*"))


def descriptors(process, kind):
    count = 0
    for each in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += os.readlink(each).startswith(kind)
    return count


def sockets(process):
    """A runtime has one for each session, beside those that it always has."""
    return descriptors(process, "socket:")


class Figures:
    """Follows the raw values of a `tacho watch`. `runner` is a Tacho or a Wine."""

    def __init__(self, runner, *args, **options):
        self.process = runner.start("watch", "--format", "json", "--raw", "-i", "200ms", *args,
                                    **options)

    def get(self, counter, **labels):
        """The last raw value, or None."""
        for sample in reversed(self.process.records()):
            if sample["counter"] == counter and labels.items() <= sample.get("labels", {}).items():
                return sample["raw"]
        return None

    def wait_for(self, counter, value=None, **labels):
        """Until it has that value, or else any."""
        def has_come():
            found = self.get(counter, **labels)
            return found is not None and (value is None or found == value)

        self.process.wait_until(has_come, f"{counter} {labels} to be {value}")
