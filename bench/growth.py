"""Ten times the usual size of each kind of input: CPU time and peak memory grow no faster."""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from bench.harness import options, report
from bench.harness.report import Target
from bench.harness.usage import MIB
from bench.history import START

FACTOR, MOST = 10, 11
ROWS, COLUMNS = 20, 100  # Of a log that grows the other way.
COUNT = ["query", "counters | count", "--format", "csv", "--from"]


@dataclass(frozen=True)
class Job:
    arguments: list[str]
    last_line: str  # Part of what tacho prints last if it has done all the work.


def write(name: str, lines: Iterable[str]) -> str:
    with open(name, "w") as file:
        file.writelines(line + "\n" for line in lines)
    return name


def time_of(second: int) -> str:
    return (START + timedelta(seconds=second)).isoformat() + "Z"


def paths_of(count: int) -> list[str]:
    return [rf"\Process(p{i // 10})\c{i % 10}" for i in range(count)]


def write_csv(paths: list[str], rows: int) -> str:
    cells = "".join(f",{i % 997}.5" for i in range(len(paths)))
    header = ",".join(["time", *paths])
    return write("log.csv", [header, *(time_of(i) + cells for i in range(rows))])


def config_paths(count: int) -> Job:
    paths = paths_of(count)
    write("tacho.yaml", ["collect:", *(f"  - '{path}'" for path in paths)])
    return Job([*COUNT, write_csv(paths, 1), "--config", "tacho.yaml"], str(count))


def csv_rows(count: int) -> Job:
    return Job([*COUNT, write_csv(paths_of(COLUMNS), count)], str(count * COLUMNS))


def csv_columns(count: int) -> Job:
    return Job([*COUNT, write_csv(paths_of(count), ROWS)], str(count * ROWS))


def csv_hosts(count: int) -> Job:
    paths = [rf"\\h{host}\o{i}\c" for host in range(count) for i in range(20)]
    return Job([*COUNT, write_csv(paths, ROWS)], str(len(paths) * ROWS))


def counters_lines(count: int, instance: str = "p") -> Job:
    paths = paths_of(count)
    write("my.counters", [paths[0], *(path.replace("(p", f"({instance}") for path in paths[1:])])
    return Job(["watch", "--from", write_csv(paths, 1), "--set", "my.counters", "--format", "json"],
               '"value"')


def json_counters(count: int) -> Job:
    """Instances come and go, as processes do."""
    write("log.jsonl", (f'{{"time":"{time_of(i // 5)}","host":"h","object":"Process",'
                        f'"instance":"p{i // 10}","counter":"c{i % 5}","value":{i}}}'
                        for i in range(count)))
    return Job([*COUNT, "log.jsonl"], str(count))


def json_events(count: int, by: str = "status") -> Job:
    write("log.jsonl", (json.dumps({"timestamp": time_of(i), "status": i % 5, "path": f"/{i}"})
                        for i in range(count)))
    query = f"events | summarize n = count() by {by} | summarize sum(n)"
    return Job(["query", query, "--format", "csv", "--from", "log.jsonl"], str(count))


def recorded_instances(tacho: Path, count: int) -> Job:
    log = write_csv([rf"\Process(p{i})\c" for i in range(count)], ROWS)
    subprocess.run([tacho, "convert", log, "-o", "log.tacho"], check=True)
    return Job([*COUNT, "log.tacho"], str(count * ROWS))


def converted_instances(count: int) -> Job:
    log = write_csv([rf"\Process(p{i})\c" for i in range(count)], ROWS)
    return Job(["convert", log, "-o", "log.tacho", "--force"], "")


def measure(tacho: Path, job: Job) -> tuple[float, int]:
    """Seconds of CPU, and the most resident bytes. A child of Python's would start with Python's
    own memory on its account, hence `time`; but that rounds to 10 ms."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(["time", "-f", "%M", "-o", "peak", tacho, *job.arguments,
                          "--log-level", "warning"], capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.returncode != 0 or job.last_line not in run.stdout.rstrip().rpartition("\n")[2]:
        raise SystemExit(f"{job} gave {run.stdout[-200:]}{run.stderr[-500:]}")
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            int(Path("peak").read_text()) * 1024)


def best_of(rounds: int, tacho: Path, make: Callable[[int], Job], size: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        job = make(size)
        return min(measure(tacho, job) for _ in range(rounds))


def main(tacho: Path, rounds: int) -> bool:
    kinds: list[tuple[str, int, Callable[[int], Job]]] = [
        ("paths in a config", 2000, config_paths),
        (".counters lines", 2000, counters_lines),
        (".counters lines that match nothing", 2000, lambda count: counters_lines(count, "q")),
        ("CSV rows", 3600, csv_rows),
        ("CSV columns", 2000, csv_columns),
        ("CSV hosts", 50, csv_hosts),
        ("JSON lines of counters", 30_000, json_counters),
        ("JSON lines of events", 20_000, json_events),
        ("groups of a query", 20_000, lambda count: json_events(count, "path")),
        ("instances written to a recording", 2000, converted_instances),
        ("instances read from a recording", 2000, lambda count: recorded_instances(tacho, count)),
    ]
    rows = [[f"best of {rounds}", "usual", "CPU ms", f"at {FACTOR} x", "MiB", f"at {FACTOR} x"]]
    targets = []
    report.print_machine()
    for name, usual, make in kinds:
        times, peaks = zip(*(best_of(rounds, tacho, make, usual * by) for by in (1, FACTOR)))
        rows.append([name, str(usual), *(f"{seconds * 1000:.1f}" for seconds in times),
                     *(f"{peak / MIB:.1f}" for peak in peaks)])
        targets += [Target(f"{name}: {what}", f"{large / small:.1f}", f"<= {MOST}",
                           large / small <= MOST)
                    for what, (small, large) in (("CPU", times), ("memory", peaks))]
    report.print_table(rows)
    return report.print_targets(targets)


if __name__ == "__main__":
    arguments = options.parser("growth", __doc__, rounds=5).parse_args()
    sys.exit(not main(arguments.build.resolve() / "tacho", arguments.rounds))
