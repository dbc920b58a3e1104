"""A Windows machine to install services on: a private Wine prefix."""

import os
import shutil
import subprocess
from pathlib import Path

from support.process import Process
from wine import ENV, Wine

SERVICE_KEY = r"HKLM\SYSTEM\CurrentControlSet\Services\tacho"


def _copy_prefix(source, target):
    """Windows' own files, which no test writes, become links: they are some 700 MB."""
    def link_or_copy(file, copy):
        if Path(file).is_relative_to(source / "drive_c/windows"):
            os.symlink(file, copy)
        else:
            shutil.copy2(file, copy)

    # The server of the source is running, and saves its registry through temporary files.
    shutil.copytree(source, target, symlinks=True, copy_function=link_or_copy,
                    ignore=shutil.ignore_patterns("*.tmp"))


class Machine:
    def __init__(self, build, folder):
        self.build = build
        self.folder = folder
        prefix = folder / "prefix"
        _copy_prefix(Path(os.environ["WINEPREFIX"]).resolve(), prefix)
        self.env = {"WINEPREFIX": str(prefix)}
        self.data = prefix / "drive_c/ProgramData/tacho"
        self.apps = prefix / "drive_c/ProgramData/tacho-apps"
        self.programs = prefix / "drive_c/Program Files/tacho"
        self.config = self.data / "tacho.yaml"

        # Wine keeps no event log, but prints error events. Services inherit this standard error.
        self._server = Process(["wineserver", "--foreground", "--persistent"], env=self.env)
        self._server.wait_until(lambda: self._wineserver("-k0") == 0, "Wine's server")
        self._boot = Process(["wine", "wineboot"],
                             env=ENV | self.env | {"WINEDEBUG": "-all,err+eventlog"})
        assert self._boot.wait(120) == 0, self._boot

    def _wineserver(self, option):
        return subprocess.run(["wineserver", option], env=os.environ | self.env).returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._wineserver("--kill")
        self._server.wait()

    def run(self, *args, env=None, **options):
        """As Wine.run."""
        with Wine(self.build / "tacho.exe", self.folder) as wine:
            return wine.run(*args, env=self.env | (env or {}), **options)

    def state(self):
        return self.run("service", "status", status=None).stdout.strip()

    def log(self):
        file = self.data / "logs/tacho.log"
        return file.read_text() if file.exists() else ""

    def error_events(self):
        return [line for line in self._boot.lines("stderr") if "ReportEventW" in line]

    def registry(self, key):
        """The key's values, as text."""
        lines = self.run("query", key, program="reg").stdout.splitlines()
        rows = [line.split("    ") for line in lines]
        return {row[1]: row[3] for row in rows if len(row) == 4}

    def reset(self):
        self.run("service", "uninstall")
        for folder in self.data, self.apps, self.programs:
            if folder.is_symlink():
                folder.unlink()
            shutil.rmtree(folder, ignore_errors=True)
