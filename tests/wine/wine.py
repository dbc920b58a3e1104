"""Runs Windows programs, and reads what tacho.exe prints."""

from support.process import Process
from support.tacho import Tacho

# Wine reads arguments and file names in the locale's encoding. Without a debugger, a crash ends the
# program instead of waiting for one.
ENV = {"LC_ALL": "C.UTF-8", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "winedbg.exe="}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def path_of(sample):
    instance = "" if sample["instance"] is None else f"({sample['instance']})"
    return f"\\{sample['object']}{instance}\\{sample['counter']}"


def by_path(process):
    """The latest sample of each series."""
    return {path_of(sample): sample for sample in process.records()}


def values(process):
    return {path: sample["value"] for path, sample in by_path(process).items()}


def _finish(process):
    process.stop()
    assert "wine: " not in process.stderr, f"crashed: {process}"


class Wine(Tacho):
    """As Tacho, for tacho.exe or another `program`."""

    def start(self, *args, program=None, env=None, **options):
        process = Process(["wine", program or self.program, *args], env=ENV | (env or {}),
                          **{"cwd": self.folder} | options)
        self.callback(_finish, process)
        return process

    def set_values(self, key, named_values):
        """Writes strings and numbers to the registry."""
        for name, value in named_values.items():
            kind = "REG_DWORD" if isinstance(value, int) else "REG_SZ"
            self.run("add", key, "/v", name, "/t", kind, "/d", value, "/f", program="reg")

    def delete_afterwards(self, key, name=None):
        """Removes a key, or one of its values, when the test ends."""
        def delete():
            with Process(["wine", "reg", "delete", key, *(["/v", name] if name else []), "/f"],
                         env=ENV) as process:
                process.wait()

        self.callback(delete)
