"""Starts load_program.py, and gives it its commands."""

import subprocess
import sys

from support import load_program


class Load:
    """`under` is a command that runs it, such as nsenter."""

    def __init__(self, spawn, name, folder, under=()):
        self.process = spawn([*under, sys.executable, load_program.__file__, name], cwd=folder,
                             stdin=subprocess.PIPE)
        self.pid = self.process.pid
        self.cpu_seconds = float(self.process.wait_for_line(""))

    def do(self, command, amount):
        self.cpu_seconds = float(self.process.answer_to(f"{command} {amount}"))
