"""A round and a scrape, once a second: tacho and node_exporter."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from bench.harness import options, report, usage
from bench.harness.exporters import scrape_for, serving
from bench.harness.report import Target
from bench.harness.usage import MIB
from bench.system import WARM_UP_S

# Each of node_exporter's collectors, and the paths that come from the same files.
COMPARABLE = {
    "cpu": [r"\Processor(*)\% *", r"\Processor Information(*)\% *"],
    "meminfo": [r"\Memory\*Bytes*", r"\Memory\Commit Limit", r"\Paging File(*)\*"],
    "diskstats": [r"\PhysicalDisk(*)\*"],
    "netdev": [r"\Network Interface(*)\*"],
    "loadavg": [r"\System\Load Average *"],
    "stat": [r"\System\*/sec", r"\System\* Threads", r"\System\System Up Time"],
    "filesystem": [r"\LogicalDisk(*)\*"],
}
# node_exporter makes more values of those files, so tacho reads another to have as many.
PATHS = [*(path for paths in COMPARABLE.values() for path in paths), r"\TCPv4\*", r"\UDPv4\*"]


def tacho_command(build: Path) -> Sequence[object]:
    paths = [word for path in PATHS for word in ("-c", path)]
    return [build / "tacho", "run", "--interval", "1s", "--log-level", "error", *paths, "--listen"]


def node_exporter_command() -> Sequence[object]:
    return ["prometheus-node-exporter", "--log.level=error", "--web.disable-exporter-metrics",
            "--collector.disable-defaults", *(f"--collector.{name}" for name in COMPARABLE),
            "--web.listen-address"]


def main(build: Path, rounds: int) -> bool:
    report.print_machine()
    with ExitStack() as stack:
        exporters = [stack.enter_context(serving("tacho", tacho_command(build))),
                     stack.enter_context(serving("node_exporter", node_exporter_command()))]
        # The fraction keeps the ends of the measured stretch away from tacho's rounds.
        time.sleep(1.5)
        scrape_for(exporters, WARM_UP_S)
        times = scrape_for(exporters, rounds)
        sizes = [usage.rss_bytes(exporter.pid) / MIB for exporter in exporters]

    report.print_table([[f"mean of {rounds} rounds", "CPU us", "values", "bytes", "RSS MiB"]] + [
        [exporter.name, f"{cpu:.0f}", str(exporter.values), str(exporter.bytes), f"{size:.2f}"]
        for exporter, cpu, size in zip(exporters, times, sizes)])
    values = exporters[0].values / exporters[1].values
    cpu, size = times[0] / times[1], sizes[0] / sizes[1]
    return report.print_targets([
        Target("values, against node_exporter's", f"{values:.2f}", ">= 1", values >= 1),
        Target("CPU, against node_exporter's", f"{cpu:.3f}", "<= 1/3", cpu <= 1 / 3),
        Target("RSS, against node_exporter's", f"{size:.3f}", "<= 1/3", size <= 1 / 3),
    ])


if __name__ == "__main__":
    arguments = options.parser("scrape", __doc__, rounds=40).parse_args()
    sys.exit(not main(arguments.build, arguments.rounds))
