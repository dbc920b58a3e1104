"""System counters to Graphite over UDP, once a second: tacho, collectd and the floor."""

import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.harness import collectd, floor, options, report, usage
from bench.harness.allocations import AllocationCounter
from bench.harness.report import Target
from bench.harness.senders import LOOPBACK, per_second, running
from bench.harness.usage import MIB

WARM_UP_S = 4
# collectd's write_graphite has no setting for this.
PACKET_BYTES = 1428

# Each of collectd's plugins, and the paths that give at least what it does.
COMPARABLE = {
    "cpu": [r"\Processor(*)\% *"],
    "memory": [r"\Memory\*Bytes"],
    "swap": [r"\Paging File(*)\*", r"\Memory\Pages *put/sec"],
    "load": [r"\System\Load Average *"],
    "contextswitch": [r"\System\Context Switches/sec"],
    "disk": [r"\PhysicalDisk(*)\*"],
    "df": [r"\LogicalDisk(*)\*Megabytes", r"\LogicalDisk(*)\% Free Space"],
    "interface": [r"\Network Interface(*)\Bytes *", r"\Network Interface(*)\Packets *"],
}
# These also read interrupts and softirqs, and count processes, which those plugins do not.
WHOLE_OBJECTS = [f"\\{name}\\*" for name in (
    "Processor", "Memory", "Paging File", "System", "PhysicalDisk", "LogicalDisk",
    "Network Interface")]


def tacho_command(build: Path, paths: Sequence[str], port: int,
                  interval_s: int = 1) -> Sequence[object]:
    selection = [word for path in paths for word in ("-c", path)]
    return [build / "tacho", "run", "--host", "bench", "--interval", interval_s, *selection,
            "--to", f"graphite+udp://{LOOPBACK}:{port}?packet_size={PACKET_BYTES}"]


def steady_allocations(build: Path, folder: Path, paths: Sequence[str], rounds: int) -> int:
    """In a run of its own, so that counting is no part of tacho's CPU or memory."""
    counter = AllocationCounter(build, folder)
    with running("tacho", partial(tacho_command, build, paths), counter.env) as tacho:
        time.sleep(WARM_UP_S)
        before = counter.read()
        if before == 0:
            raise SystemExit("the allocation counter is not counting")
        per_second([tacho], rounds)
        return counter.read() - before


def main(build: Path, folder: Path, paths: Sequence[str], rounds: int) -> bool:
    report.print_machine()
    plugins = "\n".join(f"LoadPlugin {name}" for name in COMPARABLE)
    with ExitStack() as stack:
        senders = [stack.enter_context(running("tacho", partial(tacho_command, build, paths))),
                   stack.enter_context(running("collectd", collectd.command(folder, plugins)))]
        # The fractions keep the ends of each measured stretch away from anyone's round.
        time.sleep(WARM_UP_S + 0.5)
        like_tacho = partial(floor.command, build, senders[0])
        senders.append(stack.enter_context(running("floor", like_tacho)))
        time.sleep(WARM_UP_S + 0.25)
        tallies = per_second(senders, rounds)
        sizes = [usage.rss_bytes(sender.process.pid) / MIB for sender in senders]
    allocations = steady_allocations(build, folder, paths, rounds)

    tacho, peer, least = tallies
    header = [f"mean of {rounds} rounds", "CPU us", "x floor", "values", "packets", "bytes",
              "RSS MiB"]
    report.print_table([header] + [
        [sender.name, f"{tally.cpu_ns / 1000:.0f}", f"{tally.cpu_ns / least.cpu_ns:.1f}",
         "-" if tally is least else f"{tally.lines:.0f}", f"{tally.packets:.1f}",
         f"{tally.bytes:.0f}", f"{size:.2f}"]
        for sender, tally, size in zip(senders, tallies, sizes)])

    values, cpu = tacho.lines / peer.lines, tacho.cpu_ns / peer.cpu_ns
    return report.print_targets([
        Target("values, against collectd's", f"{values:.2f}", ">= 1", values >= 1),
        Target("CPU, against collectd's", f"{cpu:.3f}", "<= 1/3", cpu <= 1 / 3),
        Target("RSS, MiB", f"{sizes[0]:.2f}", "<= 4", sizes[0] <= 4),
        Target(f"allocations in {rounds} steady rounds", str(allocations), "0", allocations == 0),
    ])


if __name__ == "__main__":
    parser = options.parser("system", __doc__, rounds=40)
    parser.add_argument("--whole-objects", action="store_true",
                        help="select every counter, not only those that collectd has")
    arguments = parser.parse_args()
    comparable = [path for group in COMPARABLE.values() for path in group]
    selected = WHOLE_OBJECTS if arguments.whole_objects else comparable
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build, Path(scratch), selected, arguments.rounds))
