"""A round and a scrape of ten times as many series: time and memory grow no faster."""

import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from bench.harness import many_series, options, report, usage
from bench.harness.exporters import scrape_for, serving
from bench.harness.report import Target
from bench.harness.usage import MIB
from bench.system import WARM_UP_S

FACTOR, MOST = 10, 11


def main(build: Path, series: int, rounds: int) -> bool:
    report.print_machine()
    counts = [series, FACTOR * series]
    command = [build / "tacho", "run", "--interval", "1s", "--log-level", "error",
               "-c", many_series.PATH, "--listen"]
    with ExitStack() as stack:
        agents = [stack.enter_context(serving(
            f"{count} series", command, stack.enter_context(many_series.published(build, count))))
            for count in counts]
        # The fraction keeps the scrapes away from the rounds.
        time.sleep(2.5)
        scrape_for(agents, WARM_UP_S)
        times = scrape_for(agents, rounds)
        sizes = [usage.rss_bytes(agent.pid) / MIB for agent in agents]
    if any(agent.values != count for agent, count in zip(agents, counts)):
        raise SystemExit(f"the scrapes have {[agent.values for agent in agents]} values")
    waits = [statistics.median(agent.seconds[-rounds:]) for agent in agents]

    report.print_table([[f"mean of {rounds} rounds", "CPU ms", "answered in ms", "RSS MiB"]] + [
        [agent.name, f"{cpu / 1000:.1f}", f"{wait * 1000:.1f}", f"{size:.1f}"]
        for agent, cpu, wait, size in zip(agents, times, waits, sizes)])
    return report.print_targets([
        Target(f"{what}, against a tenth of the series", f"{large / small:.1f}", f"<= {MOST}",
               large / small <= MOST)
        for what, (small, large) in (("CPU", times), ("time to answer", waits), ("RSS", sizes))])


if __name__ == "__main__":
    parser = options.parser("scale", __doc__, rounds=20)
    parser.add_argument("--series", type=options.count, default=10_000, help="the fewer (10000)")
    arguments = parser.parse_args()
    sys.exit(not main(arguments.build, arguments.series, arguments.rounds))
