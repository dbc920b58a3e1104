"""Summarizes 10 million stored values by time and name: tacho, and SQLite on a plain table."""

import csv
import io
import math
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

from bench.harness import options, report
from bench.harness.report import Target
from bench.history import START, write_log

COLUMNS = 100
RUNS = 3
KQL = ("customMetrics | summarize count(), avg(value), min(value), max(value)"
       " by bin(timestamp, 1m), name")
SQL = ("SELECT timestamp / 60 * 60, name, count(*), avg(value), min(value), max(value)"
       " FROM samples GROUP BY 1, 2")

# By the window's start, in seconds, and the name.
Answer = dict[tuple[int, str], list[float]]


def read_samples(log: Path) -> Iterator[tuple[int, str, float]]:
    with log.open(newline="") as file:
        rows = csv.reader(file)
        names = [path.rpartition("\\")[2] for path in next(rows)[1:]]
        for second, row in enumerate(rows, int(START.replace(tzinfo=timezone.utc).timestamp())):
            yield from ((second, name, float(cell)) for name, cell in zip(names, row[1:]))


def fill_table(database: Path, log: Path) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("CREATE TABLE samples(timestamp INTEGER, name TEXT, value REAL)")
        connection.executemany("INSERT INTO samples VALUES (?, ?, ?)", read_samples(log))


def ask_sqlite(database: Path) -> tuple[float, Answer]:
    """It may sort in memory, and on every processor. No process is started on its time."""
    began = time.perf_counter()
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA temp_store = MEMORY; PRAGMA threads = 8")
        rows = connection.execute(SQL).fetchall()
    return time.perf_counter() - began, {(start, name): rest for start, name, *rest in rows}


def ask_tacho(tacho: Path, recording: Path) -> tuple[float, Answer]:
    began = time.perf_counter()
    output = subprocess.run([tacho, "query", KQL, "--from", recording, "--format", "csv"],
                            check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds = time.perf_counter() - began
    _, *rows = csv.reader(io.StringIO(output))
    return seconds, {(int(datetime.fromisoformat(start).timestamp()), name): list(map(float, rest))
                     for start, name, *rest in rows}


def best_of(ask: Callable[[], tuple[float, Answer]]) -> tuple[float, Answer]:
    return min((ask() for _ in range(RUNS)), key=lambda run: run[0])


def count_equal(ours: Answer, theirs: Answer) -> int:
    """An average may differ in its last digits, since the values are added in another order."""
    return sum(key in theirs and all(math.isclose(*pair, rel_tol=1e-12)
                                     for pair in zip(numbers, theirs[key], strict=True))
               for key, numbers in ours.items())


def main(tacho: Path, folder: Path, values: int) -> bool:
    log, recording, database = folder / "log.csv", folder / "log.tacho", folder / "log.sqlite"
    report.print_machine()
    write_log(log, COLUMNS, values // COLUMNS, sys.maxsize)
    subprocess.run([tacho, "convert", log, "-o", recording], check=True)
    fill_table(database, log)
    our_seconds, ours = best_of(lambda: ask_tacho(tacho, recording))
    their_seconds, theirs = best_of(lambda: ask_sqlite(database))

    print(KQL)
    report.print_table([[f"best of {RUNS}", "s", "ns a value", "MB"]] + [
        [name, f"{seconds:.3f}", f"{seconds * 1e9 / values:.0f}",
         f"{file.stat().st_size / 1e6:.0f}"]
        for name, seconds, file in [("tacho query", our_seconds, recording),
                                    (f"SQLite {sqlite3.sqlite_version}", their_seconds, database)]])
    counted = int(sum(numbers[0] for numbers in ours.values()))
    equal, ratio = count_equal(ours, theirs), their_seconds / our_seconds
    return report.print_targets([
        Target("values counted", str(counted), str(values), counted == values),
        Target("rows equal to SQLite's", f"{equal} of {len(ours)}", str(len(theirs)),
               equal == len(ours) == len(theirs)),
        Target("speed, against SQLite's", f"{ratio:.1f}", ">= 5", ratio >= 5),
    ])


if __name__ == "__main__":
    parser = options.parser("query", __doc__)
    parser.add_argument("--millions", type=options.count, default=10, help="of values (10)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build / "tacho", Path(scratch), arguments.millions * 10**6))
