"""An agent under a memory cap, which a test drives past a limit of docs/limits.md."""

import re
from base64 import b64encode
from random import randbytes

from support.api import Api
from support.files import replace
from support.network import free_port
from support.scraping import status_of

TRAFFIC = r"\Network Interface(*)\Bytes Total/sec"


def capped(megabytes):
    return ["prlimit", f"--data={megabytes << 20}"]


def interfaces(folder, count, width=0):
    """Flags for a made-up /proc with that many, whose names are that wide. Each call replaces them
    with others."""
    (folder / "proc/1/net").mkdir(parents=True, exist_ok=True)
    replace(folder / "proc/1/net/dev", "".join(
        f"{b64encode(randbytes(width * 3 // 4), b'-_').decode()}e{number}:{' 1' * 16}\n"
        for number in range(count)))
    return "--proc-root", folder / "proc", "-c", TRAFFIC


def capped_view(tacho, *args, megabytes=1024, env=None):
    return Api.of_view(tacho.start("view", *args, under=capped(megabytes),
                                   env={"TMPDIR": tacho.folder} | (env or {})))


class CappedAgent(Api):
    """It collects its own health too. Options are those of Tacho.start."""

    def __init__(self, tacho, *args, megabytes=256, interval="200ms", under=(), **options):
        super().__init__(free_port())
        self.process = tacho.start("run", "--listen", self.port, "-i", interval, "-c", r"\Tacho*\*",
                                   *args, under=[*under, *capped(megabytes)], **options)
        self.process.wait_until(lambda: status_of(self.port) == 200, "health")

    def wait_for(self, path, condition=lambda _: True):
        """The first value of the path, from now on, that meets the condition."""
        with self.live(path) as stream:
            return stream.wait_for(lambda values: values.get(path) is not None
                                   and condition(values[path]), path)[path]

    def goes_on(self):
        goal = self.ask("status")["rounds"] + 2
        self.wait_for(r"\Tacho\Rounds", lambda rounds: rounds >= goal)

    def says_once(self, pattern):
        self.process.wait_for_line(pattern, "stderr")
        self.goes_on()
        assert len(re.findall(pattern, self.process.stderr)) == 1, self.process

    def cuts_off_after(self, clocks, seconds, pattern):
        """And not after half as long. The server looks every 5 s."""
        self.goes_on()
        clocks.let_pass(self.process, seconds // 2)
        self.goes_on()
        assert "cut off" not in str(self.ask("status")["outputs"])
        clocks.let_pass(self.process, seconds // 2 + 1)
        self.wait_for_cutoff(pattern)

    def wait_for_cutoff(self, pattern):
        self.process.wait_until(lambda: any(
            re.search(f"cut off: .*{pattern}", (output["last_error"] or {}).get("message", ""))
            for output in self.ask("status")["outputs"]), pattern)
