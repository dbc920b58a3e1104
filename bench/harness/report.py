"""Prints figures, and holds them against their targets."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

# Names a file to which targets are also written, for the table of all benchmarks.
RECORD_VARIABLE = "TACHO_BENCH_RECORD"


@dataclass(frozen=True)
class Target:
    what: str
    measured: str
    wanted: str
    is_met: bool


def print_machine() -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    system = os.uname()
    print(f"{os.cpu_count()} x {model[1] if model else system.machine}, Linux {system.release}, "
          f"{sum(map(str.isdigit, os.listdir('/proc')))} processes, load {os.getloadavg()[0]:.1f}",
          flush=True)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column is aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def print_targets(targets: Sequence[Target]) -> bool:
    """True if all are met."""
    print_table([["", "measured", "target", ""]] + [
        [target.what, target.measured, target.wanted, "met" if target.is_met else "MISSED"]
        for target in targets])
    if record := os.environ.get(RECORD_VARIABLE):
        Path(record).write_text(json.dumps([astuple(target) for target in targets]))
    return all(target.is_met for target in targets)
