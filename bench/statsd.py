"""The set `system` to StatsD, once a second: tacho, the floor, and node_exporter's memory."""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.harness import report, usage
from bench.harness.report import Target
from bench.harness.senders import LOOPBACK, Sender, per_second, running
from bench.scrape import node_exporter_command, scrape_for, serving
from bench.system import MIB, WARM_UP_S


def tacho_command(build: Path, port: int) -> Sequence[object]:
    return [build / "tacho", "run", "--host", "bench", "--interval", "1s", "--set", "system",
            "--to", f"statsd://{LOOPBACK}:{port}"]


def files_read_by(tacho: Sender) -> list[Path]:
    """It keeps open the files of every round, and the mount table, which it reads on a change."""
    files = {link.readlink() for link in Path(f"/proc/{tacho.process.pid}/fd").iterdir()}
    return sorted(file for file in files if file.parts[:2] in {("/", "proc"), ("/", "sys")}
                  and file.name != "mountinfo")


def mounts_read_by_tacho(build: Path) -> list[str]:
    disks = subprocess.check_output([build / "tacho", "list", r"\LogicalDisk(*)\Free Megabytes"],
                                    text=True).splitlines()
    instances = [path[path.index("(") + 1:path.rindex(")")] for path in disks]
    return [name for name in instances if name != "_Total"]


def floor_command(build: Path, tacho: Sender, port: int) -> Sequence[object]:
    """Watches tacho for a while, to ask the same of the floor."""
    sent = per_second([tacho], WARM_UP_S)[0]
    bytes_a_round = round(sent.bytes)
    packet_bytes = -(-bytes_a_round // round(sent.packets))
    paths = [*files_read_by(tacho), *mounts_read_by_tacho(build)]
    print("The floor reads", *paths, flush=True)
    return [build / "bench/floor", port, bytes_a_round, packet_bytes, *paths]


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
        with running("floor", partial(floor_command, build, agent)) as like_agent:
            time.sleep(WARM_UP_S + 0.25)
            tacho, floor = per_second([agent, like_agent], rounds)
        size = usage.rss_bytes(agent.process.pid) / MIB
    peer_size = node_exporter_rss_bytes(rounds) / MIB

    report.print_table([[f"mean of {rounds} rounds", "CPU us", "packets", "bytes"]] + [
        [name, f"{tally.cpu_ns / 1000:.0f}", f"{tally.packets:.1f}", f"{tally.bytes:.0f}"]
        for name, tally in (("tacho", tacho), ("floor", floor))])
    print(f"\n{tacho.lines:.0f} values, in {size:.2f} MiB; node_exporter has {peer_size:.2f} MiB")
    cpu, share = tacho.cpu_ns / floor.cpu_ns, size / peer_size
    return report.print_targets([
        Target("CPU, against the floor's", f"{cpu:.2f}", "<= 2", cpu <= 2),
        Target("RSS, against node_exporter's", f"{share:.3f}", "<= 1/5", share <= 1 / 5),
    ])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/bench statsd", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=40, help="how many to measure (40)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    sys.exit(not main(arguments.build, arguments.rounds))
