"""A shell in a terminal of its own: the window of a private tmux server."""

import os
import re
import shlex
import subprocess
import tempfile
from contextlib import ExitStack

from support.process import Process
from support.tacho import SANITIZER_ENV
from support.waiting import wait_for


class Tmux(ExitStack):
    def __init__(self, folder, columns=100, lines=24):
        super().__init__()
        self.commands = 0
        # The path of a socket must be short.
        socket = self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")) + "/socket"
        self.command = ["tmux", "-u", "-S", socket, "-f", os.devnull]
        self.enter_context(Process([*self.command, "-D"], env={"LC_ALL": "C.UTF-8"}))
        wait_for(lambda: os.path.exists(socket), "tmux to listen")
        variables = SANITIZER_ENV | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8",
                                     "TERM": "screen", "PS1": "status $?>", "HISTFILE": ""}
        self.ask("new-session", "-d", "-x", columns, "-y", lines, "-c", folder, "env", "-i",
                 *map("=".join, variables.items()), "bash", "--norc")
        self.wait_for_prompt()

    def ask(self, *words):
        return subprocess.check_output([*self.command, *map(str, words)], encoding="utf-8")

    def type(self, *words, then=""):
        """Runs a command in a cleared window. `then` is not quoted."""
        self.commands += 1
        set_title = rf"printf '\e]2;{self.commands}\a'"
        self.ask("send-keys", "-l", f"clear; {set_title}; {shlex.join(map(str, words))} {then}\n")
        wait_for(lambda: self.ask("display", "-p", "#T") == f"{self.commands}\n", self.text)

    def press(self, key):
        self.ask("send-keys", key)

    def resize(self, columns, lines):
        self.ask("resize-window", "-x", columns, "-y", lines)

    def text(self, *options):
        return self.ask("capture-pane", "-p", *options).rstrip()

    def scrollback(self):
        return self.text("-S", "-", "-J")

    def wait_for(self, pattern, absent=None):
        """Returns the window's text once the one pattern is in it, and the other is not."""
        def matching_text():
            text = self.text()
            return (re.search(pattern, text, re.M) and
                    not (absent and re.search(absent, text, re.M)) and text)

        return wait_for(matching_text, lambda: f"{pattern} and no {absent} in\n{self.text()}")

    def wait_for_prompt(self, status=0):
        return self.wait_for(rf"^status {status}>\Z")

    def is_sane(self):
        return self.ask("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}") == "011\n"

    def job(self):
        """The pid of what the shell is running."""
        shell = self.ask("display", "-p", "#{pane_pid}").strip()
        return int(subprocess.check_output(["pgrep", "-P", shell]))
