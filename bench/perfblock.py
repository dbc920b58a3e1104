"""Parses and cooks a block of 5,000 Windows processes, beside zlib's crc32 of the same bytes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench.harness import options, report
from bench.harness.allocations import AllocationCounter
from bench.harness.report import Target

PROCESSES = 5000
COUNTERS = 28


def run(build: Path, rounds: int, env: dict[str, str]) -> list[list[int]]:
    """For each round: bytes, values, crc32's time, tacho's time and the checksum."""
    output = subprocess.run([build / "bench/perfblock", str(PROCESSES), str(rounds)], check=True,
                            env=os.environ | env, stdout=subprocess.PIPE, text=True).stdout
    return [[int(word) for word in line.split()] for line in output.splitlines()]


def allocations(build: Path, folder: Path, rounds: int) -> int:
    """Of a whole run."""
    counter = AllocationCounter(build, folder)
    run(build, rounds, counter.env)
    if counter.read() == 0:
        raise SystemExit("the allocation counter is not counting")
    return counter.read()


def main(build: Path, folder: Path, rounds: int) -> bool:
    report.print_machine()
    sizes, values, crc_ns, tacho_ns, _ = zip(*run(build, rounds, {}))
    steady = allocations(build, folder, 1 + rounds) - allocations(build, folder, 1)

    header = [f"median of {rounds} rounds of {sizes[0]} bytes", "CPU us", "ns a value"]
    report.print_table([header] + [
        [name, f"{median(times) / 1000:.0f}", f"{median(times) / values[0]:.1f}"]
        for name, times in [("crc32", crc_ns), ("parse and cook", tacho_ns)]])
    ratio = median(tacho_ns) / median(crc_ns)
    wanted = PROCESSES * COUNTERS
    return report.print_targets([
        Target("values a round", str(min(values)), str(wanted), min(values) == wanted),
        Target("time, against crc32's", f"{ratio:.2f}", "<= 5", ratio <= 5),
        Target(f"allocations in {rounds} steady rounds", str(steady), "0", steady == 0),
    ])


if __name__ == "__main__":
    parser = options.parser("perfblock", __doc__, rounds=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build, Path(scratch), arguments.rounds))
