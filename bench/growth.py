"""Ten times the usual size of each kind of input: CPU time and peak memory grow no faster."""

import contextlib
import json
import resource
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from bench.harness import options, report
from bench.harness.report import Target
from bench.harness.support import support
from bench.harness.usage import MIB
from bench.history import START

FACTOR, MOST = 10, 11
ROWS, COLUMNS = 20, 100  # Of a log that grows the other way.
COUNT = ["query", "counters | count", "--format", "csv", "--from"]
KERNEL_NETWORK, RECEIVE = "7dd42a49-5329-4832-8dfd-43d979153a88", 11

blocks, etl, nettrace = support("blocks"), support("etl"), support("nettrace")


@dataclass(frozen=True)
class Job:
    arguments: list[str]
    last_line: str  # Part of what tacho prints last if it has done all the work.


def write(name: str, lines: Iterable[str]) -> str:
    with open(name, "w") as file:
        file.writelines(line + "\n" for line in lines)
    return name


def write_bytes(name: str, content: bytes) -> str:
    Path(name).write_bytes(content)
    return name


def time_of(second: int) -> str:
    return (START + timedelta(seconds=second)).isoformat() + "Z"


def paths_of(count: int) -> list[str]:
    return [rf"\Process(p{i // 10})\c{i % 10}" for i in range(count)]


def write_csv(paths: list[str], rows: int) -> str:
    cells = "".join(f",{i % 997}.5" for i in range(len(paths)))
    header = ",".join(["time", *paths])
    return write("log.csv", [header, *(time_of(i) + cells for i in range(rows))])


def query(text: str, log: str, answer: int) -> Job:
    return Job(["query", text, "--format", "csv", "--from", log], str(answer))


def config_paths(count: int) -> Job:
    paths = paths_of(count)
    write("tacho.yaml", ["collect:", *(f"  - '{path}'" for path in paths)])
    return Job([*COUNT, write_csv(paths, 1), "--config", "tacho.yaml"], str(count))


def wildcard_paths(count: int) -> Job:
    """Each is tried on every instance, so only they grow."""
    write("tacho.yaml", ["collect:", *(rf"  - '\Process(p{i}*)\c*'" for i in range(count))])
    return Job([*COUNT, write_csv(paths_of(2000), 1), "--config", "tacho.yaml"], "2000")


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


def write_events(count: int) -> str:
    return write("log.jsonl", (
        json.dumps({"timestamp": time_of(i), "status": i % 5, "path": f"/{i}"})
        for i in range(count)))


def json_events(count: int, by: str = "status") -> Job:
    return query(f"events | summarize n = count() by {by} | summarize sum(n)",
                 write_events(count), count)


def sorted_rows(count: int) -> Job:
    return query("events | sort by status, path | where prev(path) != path | count",
                 write_events(count), count)


def etl_events(count: int) -> Job:
    start = etl.filetime("2026-01-05T10:00")
    log = etl.log(etl.event(KERNEL_NETWORK, RECEIVE, start + i * 1000,
                            struct.pack("<II4B20x", 4, 1, 10, 0, 0, i % 200)) for i in range(count))
    return query("events | summarize n = sum(size) by daddr | summarize sum(n)",
                 write_bytes("log.etl", log), count)


def nettrace_events(count: int) -> Job:
    log = nettrace.trace([nettrace.field("size")], [struct.pack("<I", 1)] * count)
    return query("events | summarize sum(size)", write_bytes("log.nettrace", log), count)


def blg(paths: int, samples: int) -> Job:
    items = b"".join(etl.single(i) for i in range(paths))
    log = etl.log(
        etl.definitions(*(etl.path("Process", f"c{i % 10}", f"p{i // 10}") for i in range(paths))),
        *(etl.sample(time_of(i).removesuffix("Z"), items) for i in range(samples)))
    return Job([*COUNT, write_bytes("log.blg", log)], str(paths * samples))


def capture(instances: int, rounds: int) -> Job:
    log = blocks.capture([blocks.block(blocks.an_object(2, 10, instances))] * rounds)
    return Job([*COUNT, write_bytes("capture", log)], str(10 * instances * rounds))


def conversion(instances: int, rounds: int) -> Job:
    log = write_csv([rf"\Process(p{i})\c" for i in range(instances)], rounds)
    return Job(["convert", log, "-o", "log.tacho", "--force"], "")


def recording(tacho: Path, instances: int, rounds: int) -> Job:
    subprocess.run([tacho, *conversion(instances, rounds).arguments], check=True)
    return Job([*COUNT, "log.tacho"], str(instances * rounds))


def page(series: int, rounds: int) -> Job:
    return Job(["report", write_csv(paths_of(series), rounds), "-o", "page.html", "--force"], "")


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


def kinds(tacho: Path) -> list[tuple[str, int, Callable[[int], Job]]]:
    """Each with its usual size."""
    return [
        ("paths in a config", 2000, config_paths),
        ("paths with wildcards", 200, wildcard_paths),
        (".counters lines", 2000, counters_lines),
        (".counters lines that match nothing", 2000, lambda count: counters_lines(count, "q")),
        ("CSV rows", 3600, csv_rows),
        ("CSV columns", 2000, csv_columns),
        ("CSV hosts", 50, csv_hosts),
        ("JSON lines of counters", 30_000, json_counters),
        ("JSON lines of events", 20_000, json_events),
        ("events of an .etl", 50_000, etl_events),
        ("events of a .nettrace", 50_000, nettrace_events),
        ("samples of a .blg", 1440, lambda count: blg(COLUMNS, count)),
        ("paths of a .blg", 2000, lambda count: blg(count, ROWS)),
        ("rounds of a capture", 60, lambda count: capture(200, count)),
        ("instances of a capture", 200, lambda count: capture(count, ROWS)),
        ("groups of a query", 20_000, lambda count: json_events(count, "path")),
        ("rows that a query sorts", 20_000, sorted_rows),
        ("instances written to a recording", 2000, lambda count: conversion(count, ROWS)),
        ("instances read from a recording", 2000, lambda count: recording(tacho, count, ROWS)),
        ("rounds written to a recording", 3600, lambda count: conversion(COLUMNS, count)),
        ("rounds read from a recording", 3600, lambda count: recording(tacho, COLUMNS, count)),
        ("series of a report", 2000, lambda count: page(count, ROWS)),
        ("rounds of a report", 3600, lambda count: page(COLUMNS, count)),
    ]


def main(tacho: Path, rounds: int) -> bool:
    rows = [[f"best of {rounds}", "usual", "CPU ms", f"at {FACTOR} x", "MiB", f"at {FACTOR} x"]]
    targets = []
    report.print_machine()
    for name, usual, make in kinds(tacho):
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
