"""10,000 processes: their `_Total` beside collectd, and each scraped beside process-exporter."""

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.harness import collectd, options, report, usage
from bench.harness.exporters import scrape_for, serving
from bench.harness.programs import ready
from bench.harness.report import Target
from bench.harness.senders import per_second, running
from bench.harness.usage import MIB
from bench.system import tacho_command

# The peers need most of a second, and many seconds, for one round.
TOTAL_INTERVAL_S = 2
SCRAPE_INTERVAL_S = 15

TOTAL_PATHS = [r"\Process(_Total)\% Processor Time", r"\Process(_Total)\Working Set"]
# A service's usual limit on descriptors, and no capability.
UNPRIVILEGED = ["prlimit", "--nofile=1024", "setpriv", "--bounding-set=-all", "--inh-caps=-all"]

# One group of all, with as little as the plugin can be told to read.
COLLECTD_PLUGIN = """\
LoadPlugin processes
<Plugin processes>
    CollectFileDescriptor false
    CollectContextSwitch false
    CollectMemoryMaps false
    Process "sleeper"
</Plugin>"""
EXPORTER_CONFIG = """\
process_names:
  - name: "{{.Comm}}:{{.PID}}"
    cmdline: [".*"]
"""


def measure_total(build: Path, folder: Path, count: int, rounds: int) -> list[Target]:
    def command(before: Sequence[str], port: int) -> Sequence[object]:
        return [*before, *tacho_command(build, TOTAL_PATHS, port, TOTAL_INTERVAL_S)]

    with ExitStack() as stack:
        senders = [stack.enter_context(each) for each in (
            running("tacho", partial(command, [])),
            running("tacho, unprivileged", partial(command, UNPRIVILEGED)),
            running("collectd", collectd.command(folder, COLLECTD_PLUGIN, TOTAL_INTERVAL_S)))]
        # The fraction keeps the ends of the measured stretch away from anyone's round.
        time.sleep(3.85 * TOTAL_INTERVAL_S)
        times = [tally.cpu_ns * TOTAL_INTERVAL_S
                 for tally in per_second(senders, rounds * TOTAL_INTERVAL_S)]
        sizes = [usage.rss_bytes(sender.process.pid) / MIB for sender in senders]

    report.print_table([
        [f"_Total, mean of {rounds} rounds", "CPU ms", "us a process", "RSS MiB"],
        *([sender.name, f"{cpu / 1e6:.1f}", f"{cpu / 1e3 / count:.2f}", f"{size:.1f}"]
          for sender, cpu, size in zip(senders, times, sizes))])
    return [Target(f"_Total, {kind}: times cheaper than collectd", f"{times[2] / cpu:.1f}",
                   f">= {wanted}", times[2] / cpu >= wanted)
            for kind, cpu, wanted in (("privileged", times[0], 25), ("unprivileged", times[1], 5))]


def measure_scrapes(build: Path, folder: Path, count: int, rounds: int) -> list[Target]:
    config = folder / "exporter.yaml"
    config.write_text(EXPORTER_CONFIG)
    own = [build / "tacho", "run", "--interval", SCRAPE_INTERVAL_S, "--log-level", "error",
           "--set", "process", "--listen"]
    peer = ["prometheus-process-exporter", "-config.path", config, "-threads=false",
            "-gather-smaps=false", "-children=false", "-web.listen-address"]

    with serving("tacho", own) as tacho, serving("process-exporter", peer) as exporter:
        time.sleep(SCRAPE_INTERVAL_S + 2)
        scrape_for([tacho, exporter], 1, SCRAPE_INTERVAL_S)
        times = scrape_for([tacho, exporter], rounds, SCRAPE_INTERVAL_S)
        sizes = [usage.rss_bytes(each.pid) / MIB for each in (tacho, exporter)]
    if min(tacho.values, exporter.values) < 7 * count:
        raise SystemExit("a scrape lacks processes")

    report.print_table([
        [f"scraped, mean of {rounds} rounds", "CPU ms", "us a process", "values", "RSS MiB"],
        *([each.name, f"{cpu / 1e3:.0f}", f"{cpu / count:.1f}", str(each.values), f"{size:.1f}"]
          for each, cpu, size in zip((tacho, exporter), times, sizes))])
    cheaper, size = times[1] / times[0], sizes[0] / sizes[1]
    return [Target("scraped: times cheaper than process-exporter", f"{cheaper:.1f}", ">= 25",
                   cheaper >= 25),
            Target("scraped: RSS, against process-exporter's", f"{size:.2f}", "< 1", size < 1)]


def main(build: Path, count: int, awake: int, rounds: int, scrapes: int) -> bool:
    if os.geteuid() != 0:
        raise SystemExit("this benchmark needs root")
    with ready([build / "bench/sleepers", count, awake]), tempfile.TemporaryDirectory() as scratch:
        report.print_machine()
        print(f"{count} more processes, of which {awake} wake in every round")
        targets = measure_total(build, Path(scratch), count, rounds)
        if scrapes > 0:
            targets += measure_scrapes(build, Path(scratch), count, scrapes)
    return report.print_targets(targets)


if __name__ == "__main__":
    parser = options.parser("processes", __doc__, rounds=15)
    parser.add_argument("--count", type=options.count, default=10_000, help="of processes (10000)")
    parser.add_argument("--awake", type=int, default=100,
                        help="how many of them wake twice a second (100)")
    parser.add_argument("--scrapes", type=int, default=4, help="how many to measure (4)")
    arguments = parser.parse_args()
    sys.exit(not main(arguments.build, arguments.count, arguments.awake, arguments.rounds,
                      arguments.scrapes))
