"""Usage: all.py BUILD NAME...

Runs the benchmarks one after another, each in a process of its own, and prints one table.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.harness import report
from bench.harness.report import Target


def run(build: str, name: str) -> list[Target]:
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "targets.json")
        status = subprocess.call([sys.executable, "-m", f"bench.{name}", build],
                                 env={**os.environ, report.RECORD_VARIABLE: str(record)})
        if not record.exists():
            return [Target("its exit status, with no figures", str(status), "figures", False)]
        return [Target(*fields) for fields in json.loads(record.read_text())]


def main(build: str, *names: str) -> bool:
    targets = [replace(target, what=f"{name}: {target.what}")
               for name in names for target in run(build, name)]
    print("\n== all")
    report.print_machine()
    return report.print_targets(targets)


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) < 3 else not main(*sys.argv[1:]))
