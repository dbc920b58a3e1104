"""An agent under a memory cap, which a test drives past a limit of docs/limits.md."""

import re

from support.api import Api
from support.network import free_port
from support.scraping import status_of


def capped(megabytes):
    return ["prlimit", f"--data={megabytes << 20}"]


class CappedAgent(Api):
    """It collects its own health too. Options are those of Tacho.start."""

    def __init__(self, tacho, *args, megabytes=256, interval="200ms", **options):
        super().__init__(free_port())
        self.process = tacho.start("run", "--listen", self.port, "-i", interval, "-c", r"\Tacho*\*",
                                   *args, under=capped(megabytes), **options)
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
