"""Very many series to StatsD and to Graphite over UDP, once a second: tacho and the floor."""

import re
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness import many_series, options, report, usage
from bench.harness.report import Target
from bench.harness.senders import LOOPBACK, Receiver, Tally, per_second, running
from bench.harness.usage import MIB

WARM_UP_S = 3
# A whole line of each scheme, and its name.
LINES = {"statsd": re.compile(rb"^([\w.-]+):\d+(?:\.\d+)?\|g\n", re.MULTILINE),
         "graphite+udp": re.compile(rb"^([\w.-]+) \d+(?:\.\d+)? \d{10}\n", re.MULTILINE)}


@dataclass(frozen=True)
class Result:
    tacho: Tally
    floor: Tally
    rss_bytes: int
    values_due: int
    values_received: int


def count_values(scheme: str, datagrams: Sequence[bytes], rounds: int) -> int:
    """A line counts only if it is whole, and a name only as often as there were rounds."""
    names = Counter(name for datagram in datagrams for name in LINES[scheme].findall(datagram))
    return sum(min(count, rounds) for count in names.values())


def measure(build: Path, env: Mapping[str, str], scheme: str, series: int, rounds: int,
            buffer_bytes: int) -> Result:
    all_rounds = 3 * WARM_UP_S + rounds + 2

    def tacho_command(port: int) -> Sequence[object]:
        return [build / "tacho", "run", "--host", "bench", "--interval", "1s", "-n", all_rounds,
                "-c", many_series.PATH, "--to", f"{scheme}://{LOOPBACK}:{port}"]

    receiver = Receiver(buffer_bytes, keeps=True)
    with running("tacho", tacho_command, env, receiver) as tacho:
        # The fractions keep the ends of each measured stretch away from anyone's round.
        time.sleep(WARM_UP_S + 0.85)
        (sent,) = per_second([tacho], WARM_UP_S)
        packet_bytes = round(sent.bytes / sent.packets)
        time.sleep(0.75)
        with running("floor", lambda port: [build / "bench/floor", port,
                                            round(sent.packets) * packet_bytes, packet_bytes],
                     receiver=Receiver(buffer_bytes)) as floor:
            time.sleep(WARM_UP_S - 0.75)
            own, least = per_second([tacho, floor], rounds)
            rss_bytes = usage.rss_bytes(tacho.process.pid)
        if tacho.process.wait() != 0:
            raise SystemExit(f"tacho ended with status {tacho.process.returncode}")
    time.sleep(0.5)  # The receiver reads the rest.
    return Result(own, least, rss_bytes, series * all_rounds,
                  count_values(scheme, receiver.kept, all_rounds))


def main(build: Path, series: int, rounds: int, buffer_bytes: int) -> bool:
    report.print_machine()
    print(f"{series} series; each receiver asks for a buffer of {buffer_bytes >> 10} KiB")
    with many_series.published(build, series) as env:
        results = {scheme: measure(build, env, scheme, series, rounds, buffer_bytes)
                   for scheme in LINES}

    rows = [[f"mean of {rounds} rounds", "CPU ms", "packets received", "bytes", "RSS MiB"]]
    targets = []
    for scheme, result in results.items():
        for name, tally, size in [(scheme, result.tacho, f"{result.rss_bytes / MIB:.1f}"),
                                  ("  its floor", result.floor, "-")]:
            rows.append([name, f"{tally.cpu_ns / 1e6:.1f}", f"{tally.packets:.0f}",
                         f"{tally.bytes:.0f}", size])
        cpu = result.tacho.cpu_ns / result.floor.cpu_ns
        targets += [
            Target(f"{scheme}: CPU, against one send a datagram", f"{cpu:.2f}", "<= 2", cpu <= 2),
            Target(f"{scheme}: values received", str(result.values_received),
                   str(result.values_due), result.values_received == result.values_due)]
    report.print_table(rows)
    return report.print_targets(targets)


if __name__ == "__main__":
    parser = options.parser("lines", __doc__, rounds=15)
    parser.add_argument("--series", type=options.count, default=100_000, help="in a round (100000)")
    parser.add_argument("--buffer", type=options.count, default=1024, metavar="KIB",
                        help="the SO_RCVBUF of a receiver (1024)")
    arguments = parser.parse_args()
    sys.exit(not main(arguments.build, arguments.series, arguments.rounds, arguments.buffer << 10))
