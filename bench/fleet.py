"""Agents that write to one VictoriaMetrics through its restart, and one over HTTPS through an
outage that overfills its queue."""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.harness import options, report, usage
from bench.harness.programs import comes_true, started
from bench.harness.receivers import Gauges, HttpsReceiver, VictoriaMetrics
from bench.harness.report import Target
from bench.harness.usage import MIB
from bench.system import WHOLE_OBJECTS

DOWN_S = 5
CATCH_UP_S = 20
FILL_S = 45
ROUNDS = "tacho_tacho_rounds"


@contextmanager
def agent(build: Path, log: Path, *words: object) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("a") as file, started([build / "tacho", "run", *words], stderr=file) as process:
        yield process


@dataclass(frozen=True)
class Stored:
    rounds: int
    values: int
    missing_values: int


def count_stored(store: VictoriaMetrics, rounds: int) -> Stored:
    """Of each agent's first rounds, which it numbers itself."""
    times: dict[str, set[int]] = defaultdict(set)
    found = values = missing = 0
    for series in store.export(ROUNDS):
        by_number = {number: ms for number, ms in zip(series["values"], series["timestamps"])
                     if number < rounds}
        found += len(by_number)
        times[series["metric"]["instance"]].update(by_number.values())
    for host, wanted in times.items():
        for series in store.export(f'{{instance="{host}"}}'):
            # A series may come and go with its instance, but has no hole in between.
            if has := wanted.intersection(series["timestamps"]):
                first, last = min(has), max(has)
                values += len(has)
                missing += sum(first < ms < last for ms in wanted - has)
    return Stored(found, values, missing)


def count_reaching(store: VictoriaMetrics, name: str, value: int) -> int:
    return len([series for series in store.export(name) if max(series["values"]) >= value])


def run_fleet(build: Path, folder: Path, count: int, rounds: int) -> Sequence[Target]:
    store = VictoriaMetrics(folder)
    with ExitStack() as stack:
        store.start()
        stack.callback(store.stop)
        agents = [stack.enter_context(agent(
            build, folder / "fleet.log", "--host", f"agent{number}", "-i", "1s",
            "--set", "system", "-c", r"\Tacho\*", "--to", f"remote-write+http://{store.address}"))
            for number in range(count)]
        end = time.monotonic() + rounds
        time.sleep(rounds / 2)
        store.stop()
        time.sleep(DOWN_S)
        store.start()
        time.sleep(max(0, end - time.monotonic()))
        comes_true(lambda: count_reaching(store, ROUNDS, rounds) == count, CATCH_UP_S)
        alive = [process.pid for process in agents if process.poll() is None]
        rss = max(map(usage.rss_bytes, alive), default=0)
        troubled = count_reaching(store, "tacho_tacho_errors", 1)
        stored = count_stored(store, rounds)

    report.print_table([["agents", "that met the restart", "values stored", "largest RSS MiB"],
                        [str(count), str(troubled), str(stored.values), f"{rss / MIB:.2f}"]])
    return [Target(f"rounds stored, of {count} agents", str(stored.rounds), str(count * rounds),
                   stored.rounds == count * rounds),
            Target("values missing from them", str(stored.missing_values), "0",
                   stored.missing_values == 0)]


class Outage:
    """One agent at 100 ms over HTTPS. A second output, to StatsD, tells how its queue stands."""

    def __init__(self, stack: ExitStack, build: Path, folder: Path) -> None:
        self._receiver = HttpsReceiver(folder)
        self._health = Gauges()
        config = folder / "https.yaml"
        config.write_text(json.dumps({
            "interval": "100ms",
            "collect": [*WHOLE_OBJECTS, r"\Tacho Output(remote*)\*"],
            "send": [{"url": f"remote-write+https://{self._receiver.address}/api/v1/write",
                      "ca_file": str(self._receiver.ca_file)},
                     f"statsd://{self._health.address}"]}))
        self._agent = stack.enter_context(agent(build, folder / "https.log", config))
        if not comes_true(lambda: self._receiver.posts >= 20, 20):
            raise SystemExit(f"nothing came over HTTPS:\n{(folder / 'https.log').read_text()}")
        self._before = usage.rss_bytes(self._agent.pid)
        self._receiver.is_up = False

    def end(self) -> Sequence[Target]:
        health, pid = self._health, self._agent.pid
        is_full = comes_true(lambda: health.read("values_dropped") > 0, FILL_S)
        full, queued = usage.rss_bytes(pid), health.read("values_queued")
        self._receiver.is_up = True
        is_drained = comes_true(lambda: health.read("values_queued") < queued / 100, CATCH_UP_S)
        after = usage.rss_bytes(pid)
        peak = max(self._before, full, after, usage.peak_rss_bytes(pid)) / MIB

        report.print_table([
            ["RSS over HTTPS", "before", f"{queued} values queued", "drained"],
            ["MiB", *(f"{size / MIB:.2f}" for size in (self._before, full, after))]])
        return [Target("its queue overflowed", "yes" if is_full else "no", "yes", is_full),
                Target("its queue drained", "yes" if is_drained else "no", "yes", is_drained),
                Target("peak RSS over HTTPS, MiB", f"{peak:.2f}", "<= 16", peak <= 16)]


def main(build: Path, folder: Path, agents: int, rounds: int) -> bool:
    report.print_machine()
    with ExitStack() as stack:
        outage = Outage(stack, build, folder)  # Its queue fills while the fleet runs.
        targets = [*run_fleet(build, folder, agents, rounds), *outage.end()]
    return report.print_targets(targets)


if __name__ == "__main__":
    parser = options.parser("fleet", __doc__, rounds=60)
    parser.add_argument("--agents", type=options.count, default=100, help="how many to run (100)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build, Path(scratch), arguments.agents, arguments.rounds))
