"""Measures recordings: their size, the cost of reading a part, and converting a long CSV log."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from bench.harness import options, report
from bench.harness.report import Target
from bench.harness.usage import MIB

BINARY_LOG = Path(__file__).resolve().parents[2] / "shared/data/blg/BasicPerfCounters.blg"
START = datetime(2026, 1, 5)
DAY_S = 86400
HOUR_S = 3600
DAY_COLUMNS = 100
LONG_COLUMNS = 1000
DISTINCT_ROWS = 997  # More than a chunk holds, so that repeating them gains nothing.

READ_WITH_PYTHON = """
import csv, sys
with open(sys.argv[1], newline="") as file:
    rows = csv.reader(file)
    next(rows)
    for row in rows:
        numbers = list(map(float, row[1:]))
"""

Command = Sequence[str | Path]


def make_cell(noise: random.Random, column: int, level: float) -> str:
    """As PerfMon writes them: half are rates with every digit, and the rest whole or idle."""
    if column % 2 == 0:
        return f"{level * noise.random():.17g}"
    return str(int(level * (1 + noise.random() / 100)) * 4096) if column % 4 == 1 else "0"


def write_log(path: Path, columns: int, max_rows: int, max_bytes: int) -> int:
    """A row a second. Returns how many."""
    noise = random.Random(1)
    levels = [10 ** noise.uniform(0, 5) for _ in range(columns)]
    bodies = ["".join(f',"{make_cell(noise, *column)}"' for column in enumerate(levels))
              for _ in range(DISTINCT_ROWS)]
    names = "".join(rf',"\\web01\Process(p{i // 10})\c{i % 10}"' for i in range(columns))
    rows = 0
    with path.open("w", newline="") as file:
        size = file.write(f'"(PDH-CSV 4.0) (UTC)(0)"{names}\r\n')
        while rows < max_rows and size < max_bytes:
            moment = START + timedelta(seconds=rows)
            size += file.write(f'"{moment:%m/%d/%Y %H:%M:%S}.000"{bodies[rows % len(bodies)]}\r\n')
            rows += 1
        file.flush()
        os.fsync(file.fileno())
    return rows


def count_lines(command: Command) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        count = sum(1 for _ in process.stdout)
    if process.returncode != 0:
        raise SystemExit(f"{command} failed")
    return count


def run_timed(command: Command, folder: Path) -> tuple[float, float, int]:
    """Seconds by the clock and of CPU, and the most resident bytes. A child of Python's would
    start with Python's own memory on its account."""
    figures = folder / "time"
    began = time.perf_counter()
    subprocess.run(["time", "-f", "%U %S %M", "-o", figures, *command], check=True)
    seconds = time.perf_counter() - began
    user, system, kib = figures.read_text().split()
    return seconds, float(user) + float(system), int(kib) * 1024


def measure_live(tacho: Path, folder: Path, recording: Path | None, duration: str) -> list[Target]:
    if not recording:
        recording = folder / "live.tacho"
        subprocess.run([tacho, "record", "-o", recording, "--set", "system", "--set", "process",
                        "--for", duration], check=True)
    watch: Command = [tacho, "watch", "--from", recording, "--format", "json"]
    values = count_lines(watch)
    rounds = count_lines([*watch, r"\System\Processes"])
    size = recording.stat().st_size
    print(f"system and process: {values} values of {rounds} rounds in {size} bytes", flush=True)
    return [Target(f"bytes a value, over {rounds} of an hour's {HOUR_S} rounds",
                   f"{size / values:.2f}", "<= 2", size <= 2 * values)]


def measure_binary_log(tacho: Path, folder: Path) -> list[Target]:
    what = f"share of {BINARY_LOG.name}'s size"
    if not BINARY_LOG.exists():
        return [Target(what, "no ../shared/data", "<= 0.125", False)]
    subprocess.run([tacho, "convert", BINARY_LOG, "-o", folder / "binary.tacho"], check=True)
    share = (folder / "binary.tacho").stat().st_size / BINARY_LOG.stat().st_size
    return [Target(what, f"{share:.3f}", "<= 0.125", share <= 1 / 8)]


def measure_part(tacho: Path, folder: Path) -> list[Target]:
    """Linux counts what a shell's children have read as the shell's, libraries included."""
    log, day = folder / "day.csv", folder / "day.tacho"
    write_log(log, DAY_COLUMNS, DAY_S, sys.maxsize)
    subprocess.run([tacho, "convert", log, "-o", day], check=True)
    log.unlink()
    *values, read = subprocess.run(
        ["sh", "-c", '"$@" && grep rchar /proc/$$/io', "sh", tacho, "watch", "--from", day,
         "--since", "2026-01-05T13:05:00Z", "--until", "2026-01-05T14:05:00Z", "--format", "json",
         r"\Process(p4)\c2"], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    size, touched = day.stat().st_size, int(read.split()[1])
    print(f"one series' hour of a day of {DAY_COLUMNS}: read {touched} of {size} bytes", flush=True)
    return [Target("values in one series' hour", str(len(values)), str(HOUR_S),
                   len(values) == HOUR_S),
            Target("share of the day's file read for them", f"{touched / size:.4f}",
                   f"<= {HOUR_S / DAY_S:.4f}", touched * DAY_S <= size * HOUR_S)]


def measure_conversion(tacho: Path, folder: Path, megabytes: int) -> list[Target]:
    log, recording = folder / "long.csv", folder / "long.tacho"
    rows = write_log(log, LONG_COLUMNS, sys.maxsize, megabytes * 10**6)
    ours = run_timed([tacho, "convert", log, "-o", recording], folder)
    python = run_timed([sys.executable, "-c", READ_WITH_PYTHON, log], folder)
    kept = count_lines([tacho, "watch", "--from", recording, "--format", "json",
                        r"\Process(p99)\c8"])
    header = [f"{megabytes} MB of CSV, {rows * LONG_COLUMNS} values", "s", "CPU s", "MiB"]
    report.print_table([header] + [
        [name, f"{seconds:.2f}", f"{cpu:.2f}", f"{memory / MIB:.1f}"]
        for name, (seconds, cpu, memory) in [("tacho convert", ours), ("Python's csv", python)]])
    return [Target("rows converted", str(kept), str(rows), kept == rows),
            Target("MiB to convert", f"{ours[2] / MIB:.1f}", "<= 64", ours[2] <= 64 * MIB),
            Target("time to convert, against Python's", f"{ours[0] / python[0]:.2f}", "<= 0.5",
                   ours[0] <= python[0] / 2)]


def main(options: argparse.Namespace, folder: Path) -> bool:
    tacho = options.build / "tacho"
    report.print_machine()
    return report.print_targets([*measure_live(tacho, folder, options.recording, options.duration),
                                 *measure_binary_log(tacho, folder),
                                 *measure_part(tacho, folder),
                                 *measure_conversion(tacho, folder, options.megabytes)])


if __name__ == "__main__":
    parser = options.parser("history", __doc__)
    parser.add_argument("--for", dest="duration", default="2m",
                        help="how long to record this machine (2m); the target is for 1h")
    parser.add_argument("--recording", type=Path,
                        help="measure this recording of the sets system and process instead")
    parser.add_argument("--megabytes", type=options.count, default=1000,
                        help="of the CSV log (1000)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments, Path(scratch)))
