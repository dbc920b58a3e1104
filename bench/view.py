"""The page in Chromium: a day's first charts beside a minute's, and what a live page costs."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import median

from bench.harness import options, report, usage
from bench.harness.browser import Browser, Tab, chromium
from bench.harness.programs import started
from bench.harness.receivers import free_port
from bench.harness.report import Target
from bench.harness.senders import LOOPBACK
from bench.history import HOUR_S, START, Command

MARK = "first-charts"
LOADS = 7
SETTLE_S = 10  # A live page asks for its history once more after a few seconds.
SELECTIONS = {"system": ["--set", "system"],
              "system and process": ["--set", "system", "--set", "process"]}

# The page's own requests that were answered before the mark: milliseconds by kind.
REQUESTS = f"""performance.getEntriesByType("resource")
  .filter((entry) => entry.responseEnd <= performance.getEntriesByName("{MARK}")[0].startTime)
  .map((entry) => [new URL(entry.name).pathname, entry.responseStart - entry.requestStart])"""


def running(command: Command) -> AbstractContextManager[subprocess.Popen[str]]:
    return started([*command, "--log-level", "error"], stdout=subprocess.PIPE, text=True)


def count_rounds_drawn(tab: Tab, seconds: int) -> int:
    """In how many of so many seconds the page changed."""
    return int(tab.evaluate(f"""new Promise((resolve) => {{
      const changed = new Set(), start = performance.now();
      new MutationObserver(() => changed.add(Math.floor((performance.now() - start) / 1000)))
        .observe(document.body, {{subtree: true, childList: true, characterData: true}});
      setTimeout(() => resolve(changed.size), {seconds * 1000});
    }})"""))


def measure_live(tacho: Path, folder: Path, browser: Browser, name: str,
                 rounds: int) -> list[Target]:
    """Two equal agents run side by side, and one has a page open. Leaves NAME.tacho."""
    addresses = [f"{LOOPBACK}:{free_port()}" for _ in range(2)]
    with ExitStack() as stack:
        agents = []
        for address, file in zip(addresses, [f"{name}.tacho", f"{name} watched.tacho"]):
            agents.append(stack.enter_context(running(
                [tacho, "run", *SELECTIONS[name], "--interval", "1s", "--listen", address,
                 "--history", folder / file])))
            time.sleep(1.5)  # Half a round apart, so that neither warms the caches for the other.
        tab = stack.enter_context(browser.tab(f"http://{addresses[1]}/"))
        tab.mark_ms(MARK)
        time.sleep(SETTLE_S)
        before = [usage.cpu_ns(agent.pid) for agent in agents]
        drawn = count_rounds_drawn(tab, rounds)
        alone, watched = [(usage.cpu_ns(agent.pid) - former) / rounds / 1000
                          for agent, former in zip(agents, before)]
    print(f"{name}: {alone:.0f} us of CPU a round, and {watched:.0f} with a page open", flush=True)
    return [Target(f"{name}: seconds in which the page moved", str(drawn), f">= {rounds // 2}",
                   drawn >= rounds // 2),
            Target(f"{name}: CPU that a page adds", f"{watched / alone - 1:.2f}", "<= 0.5",
                   watched <= 1.5 * alone)]


def read_sample(tacho: Path, recording: Path) -> list[str]:
    """The header and the rows, less the times, of the series that always have a value."""
    log = recording.with_suffix(".csv")
    subprocess.run([tacho, "convert", recording, "-o", log], check=True)
    with log.open(newline="", encoding="utf-8") as file:
        header, _priming, *rows = csv.reader(file)
    columns = [column for column in zip(header, *rows) if all(map(str.strip, column))][1:]
    print(f"each recording has {len(columns)} series", flush=True)
    return ["".join(',"' + cell.replace('"', '""') + '"' for cell in row) for row in zip(*columns)]


def write_recording(tacho: Path, path: Path, sample: Sequence[str], seconds: int) -> None:
    """The sample's rows over and over, one a second."""
    header, *rows = (row.encode() for row in sample)
    with subprocess.Popen([tacho, "convert", "-", "-o", path], stdin=subprocess.PIPE) as process:
        assert process.stdin
        process.stdin.write(b'"(PDH-CSV 4.0) (UTC)(0)"' + header + b"\n")
        for second in range(seconds):
            moment = f'"{START + timedelta(seconds=second):%Y-%m-%d %H:%M:%S}"'
            process.stdin.write(moment.encode() + rows[second % len(rows)] + b"\n")
    if process.returncode != 0:
        raise SystemExit(f"{path} was not written")


def load_page(tacho: Path, browser: Browser, recording: Path) -> dict[str, float]:
    """Each time from a tacho that has just started, and has nothing cached."""
    with running([tacho, "view", recording, "--no-browser"]) as viewer:
        assert viewer.stdout
        with browser.tab(viewer.stdout.readline().strip()) as tab:
            times = {MARK: tab.mark_ms(MARK), "info": 0.0, "tree": 0.0, "series": 0.0}
            for path, milliseconds in tab.evaluate(REQUESTS):
                times[path.rpartition("/")[2]] += milliseconds
    if not times["series"]:
        raise SystemExit("the page set its mark before it had any series")
    return times


def measure_loads(tacho: Path, folder: Path, browser: Browser, sample: Sequence[str],
                  hours: int) -> list[Target]:
    lengths = {"a minute": 60, f"{hours} h": hours * HOUR_S}
    for name, seconds in lengths.items():
        write_recording(tacho, folder / f"{name}.tacho", sample, seconds)
    runs = [[load_page(tacho, browser, folder / f"{name}.tacho") for name in lengths]
            for _ in range(LOADS)]
    short, long = ({kind: median(load[kind] for load in loads) for kind in loads[0]}
                   for loads in zip(*runs))
    report.print_table([[f"ms, median of {LOADS}", *short]] + [
        [name, *(f"{milliseconds:.0f}" for milliseconds in times.values())]
        for name, times in zip(lengths, (short, long))])
    ratio = long[MARK] / short[MARK]
    return [Target(f"first charts of {hours} h, against a minute's", f"{ratio:.2f}", "<= 2",
                   ratio <= 2)]


def main(options: argparse.Namespace, folder: Path) -> bool:
    tacho = options.build / "tacho"
    report.print_machine()
    with chromium(folder) as browser:
        targets = [target for name in SELECTIONS
                   for target in measure_live(tacho, folder, browser, name, options.rounds)]
        sample = read_sample(tacho, folder / "system and process.tacho")
        targets += measure_loads(tacho, folder, browser, sample, options.hours)
    return report.print_targets(targets)


if __name__ == "__main__":
    parser = options.parser("view", __doc__, rounds=30)
    parser.add_argument("--hours", type=options.count, default=24,
                        help="of the long recording (24)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments, Path(scratch)))
