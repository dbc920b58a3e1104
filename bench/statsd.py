"""The set `system` to StatsD, once a second: tacho, the floor, and node_exporter's memory."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.harness import floor, options, report, usage
from bench.harness.exporters import scrape_for, serving
from bench.harness.report import Target
from bench.harness.senders import LOOPBACK, per_second, running
from bench.harness.usage import MIB
from bench.scrape import node_exporter_command
from bench.system import WARM_UP_S


def tacho_command(build: Path, port: int) -> Sequence[object]:
    return [build / "tacho", "run", "--host", "bench", "--interval", "1s", "--set", "system",
            "--to", f"statsd://{LOOPBACK}:{port}"]


def node_exporter_rss_bytes(rounds: int) -> int:
    """With only the collectors that match the set, after as many scrapes as tacho had rounds."""
    with serving("node_exporter", node_exporter_command()) as exporter:
        time.sleep(1)
        scrape_for([exporter], rounds)
        return usage.rss_bytes(exporter.pid)


def main(build: Path, rounds: int) -> bool:
    report.print_machine()
    with running("tacho", partial(tacho_command, build)) as agent:
        # The fractions keep the ends of each measured stretch away from anyone's round.
        time.sleep(WARM_UP_S + 0.5)
        with running("floor", partial(floor.command, build, agent)) as like_agent:
            time.sleep(WARM_UP_S + 0.25)
            tacho, least = per_second([agent, like_agent], rounds)
        size = usage.rss_bytes(agent.process.pid) / MIB
    peer_size = node_exporter_rss_bytes(rounds) / MIB

    report.print_table([[f"mean of {rounds} rounds", "CPU us", "packets", "bytes"]] + [
        [name, f"{tally.cpu_ns / 1000:.0f}", f"{tally.packets:.1f}", f"{tally.bytes:.0f}"]
        for name, tally in (("tacho", tacho), ("floor", least))])
    print(f"\n{tacho.lines:.0f} values, in {size:.2f} MiB; node_exporter has {peer_size:.2f} MiB")
    cpu, share = tacho.cpu_ns / least.cpu_ns, size / peer_size
    return report.print_targets([
        Target("CPU, against the floor's", f"{cpu:.2f}", "<= 2", cpu <= 2),
        Target("RSS, against node_exporter's", f"{share:.3f}", "<= 1/5", share <= 1 / 5),
    ])


if __name__ == "__main__":
    arguments = options.parser("statsd", __doc__, rounds=40).parse_args()
    sys.exit(not main(arguments.build, arguments.rounds))
