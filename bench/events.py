"""What `TCP Peer` adds to each TCP call, beside bpftrace; and a query beside a hand-written loop.

Needs root. A tracer's cost is the CPU time that the calling program gains, and the tracer's own.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from signal import SIGINT
from statistics import median

from bench.harness import options, report, usage
from bench.harness.report import Target
from bench.harness.usage import MIB

BATCH_CALLS = 2000  # these two as in tcp_calls.c
PEER = "127.77.0."
TIMED_BATCHES = 50
PATIENCE_S = 30

# The same work: bytes by remote address, each way, of TCP over both families, without peeks.
BPFTRACE_PROBE = """
tracepoint:sock:sock_NAME_length /args->ret > 0 && args->protocol == 6 && !(args->flags & 2)/ {
    $socket = (struct sock *)args->sk;
    if (args->family == 2) {
        @NAME[ntop($socket->__sk_common.skc_daddr)] = sum(args->ret);
    } else {
        @NAME6[ntop($socket->__sk_common.skc_v6_daddr.in6_u.u6_addr8)] = sum(args->ret);
    }
}
"""
BPFTRACE_PROGRAM = (
    BPFTRACE_PROBE.replace("NAME", "recv") + BPFTRACE_PROBE.replace("NAME", "send") +
    'interval:s:1 { printf("tick\\n"); print(@recv); print(@recv6); print(@send); print(@send6); }')


class Tracer(ABC):
    """Runs from when it is made until `stop`."""

    def __init__(self, command: list[str], output: Path) -> None:
        self.output = output
        with output.open("w") as file:
            self.process = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT)

    @abstractmethod
    def is_ready(self) -> bool:
        ...

    @abstractmethod
    def received(self) -> int:
        """The bytes from the benchmark's addresses that it has reported so far."""

    def wait_until(self, condition: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"waited in vain for {what}:\n{self.output.read_text()[-2000:]}")
            time.sleep(0.1)

    def program_times_ns(self) -> list[int]:
        """For each of its eBPF programs, the time of the runs that the kernel has timed."""
        infos = map(read_or_empty, Path(f"/proc/{self.process.pid}/fdinfo").iterdir())
        return [int(ns) for ns in re.findall(r"^run_time_ns:\s*(\d+)", "".join(infos), re.M)]

    def stop(self) -> None:
        self.process.send_signal(SIGINT)
        self.process.wait()


def read_or_empty(file: Path) -> str:
    try:
        return file.read_text()
    except FileNotFoundError:
        return ""


class Tacho(Tracer):
    def __init__(self, build: Path, output: Path) -> None:
        super().__init__([str(build / "tacho"), "watch", r"\TCP Peer(*)\*", r"\Tacho\Rounds",
                          "--format", "json", "--raw"], output)

    def values(self) -> list[dict[str, str]]:
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]
                if line.startswith("{")]

    def is_ready(self) -> bool:
        """Without traffic, only the count of rounds shows that the first is over."""
        return bool(self.output.read_text() and self.program_times_ns())

    def received(self) -> int:
        return sum({value["instance"]: int(value["raw"]) for value in self.values()
                    if value["counter"] == "Bytes Received/sec"
                    and value["instance"].startswith(PEER)}.values())


class Bpftrace(Tracer):
    def __init__(self, output: Path) -> None:
        # It needs tracefs, which is mounted for it alone.
        script = ('mountpoint -q "$1" || mount -t tracefs tracefs "$1" && '
                  'exec bpftrace -B line -e "$2"')
        super().__init__(["unshare", "--mount", "sh", "-c", script, "sh", "/sys/kernel/tracing",
                          BPFTRACE_PROGRAM], output)

    def is_ready(self) -> bool:
        return "tick" in self.output.read_text()

    def received(self) -> int:
        totals = re.findall(rf"^@recv\[({re.escape(PEER)}\d+)\]: (\d+)\n", self.output.read_text(),
                            re.M)
        return sum(map(int, dict(totals).values()))


class Caller:
    """bench/tcp_calls.c, kept on one processor."""

    def __init__(self, build: Path) -> None:
        self.process = subprocess.Popen([build / "bench/tcp_calls"], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        os.sched_setaffinity(self.process.pid, [max(os.sched_getaffinity(0))])
        self.pipe_ns: list[float] = []

    def run(self, batches: int, option: str = "") -> float:
        """The time of a TCP call, in calls on a pipe."""
        assert self.process.stdin and self.process.stdout
        print(batches, option, file=self.process.stdin, flush=True)
        ratio, pipe_ns = map(float, self.process.stdout.readline().split())
        self.pipe_ns.append(pipe_ns)
        return ratio


@dataclass(frozen=True)
class Cost:
    """For each call, but for the last."""
    untraced: float  # these two in calls on a pipe
    added: float
    tracer_ns: float
    program_ns: float  # as the kernel times it: with the timing, and without the way there
    rss_bytes: int


def measure(start: Callable[[], Tracer], caller: Caller, batches: int) -> Cost:
    """Between two runs with no tracer."""
    calls = batches * BATCH_CALLS
    before = caller.run(batches // 2)
    tracer = start()
    try:
        tracer.wait_until(tracer.is_ready, "the tracer to attach its eBPF programs")
        start_ns = usage.cpu_ns(tracer.process.pid)
        traced = caller.run(batches)
        tracer_ns = usage.cpu_ns(tracer.process.pid) - start_ns
        tracer.wait_until(lambda: tracer.received() == calls // 2, "the exact total")

        caller.run(TIMED_BATCHES, "stats")
        program_ns = sum(tracer.program_times_ns()) / (TIMED_BATCHES * BATCH_CALLS)
        rss_bytes = usage.rss_bytes(tracer.process.pid)
    finally:
        tracer.stop()
    untraced = (before + caller.run(batches // 2)) / 2
    return Cost(untraced, traced - untraced, tracer_ns / calls, program_ns, rss_bytes)


def compare_tracers(build: Path, output: Path, batches: int, rounds: int) -> Target:
    caller = Caller(build)
    costs: dict[str, list[Cost]] = {"tacho": [], "bpftrace": []}
    with caller.process:
        for _ in range(rounds):
            costs["tacho"].append(measure(lambda: Tacho(build, output), caller, batches))
            costs["bpftrace"].append(measure(lambda: Bpftrace(output), caller, batches))

    pipe_ns = median(caller.pipe_ns)
    totals = {name: [cost.added * pipe_ns + cost.tracer_ns for cost in runs]
              for name, runs in costs.items()}
    header = [f"ns a call, median of {rounds} runs of {batches * BATCH_CALLS}", "untraced", "added",
              "least", "most", "in eBPF", "in the tracer", "RSS MiB"]
    report.print_table([header] + [
        [name, *(f"{figure:.0f}" for figure in [
            median(cost.untraced for cost in runs) * pipe_ns,
            median(totals[name]), min(totals[name]), max(totals[name]),
            median(cost.program_ns for cost in runs), median(cost.tracer_ns for cost in runs),
            max(cost.rss_bytes for cost in runs) / MIB])]
        for name, runs in costs.items()])
    ratio = median(totals["tacho"]) / median(totals["bpftrace"])
    return Target("TCP Peer's cost, against bpftrace's", f"{ratio:.2f}", "<= 0.25",
                  0 < ratio <= 0.25)


def compare_query(build: Path, transfers: int) -> Target:
    times = json.loads(subprocess.check_output([str(build / "bench/query_events"), str(transfers)]))
    header = [f"{transfers} transfers from {times['addresses']} addresses", "ns a transfer"]
    report.print_table([header] + [[name, f"{times[f'{name}_cpu_s'] * 1e9 / transfers:.1f}"]
                                   for name in ["query", "loop"]])
    ratio = times["query_cpu_s"] / times["loop_cpu_s"]
    return Target("the query's time, against the loop's", f"{ratio:.2f}", "<= 3", ratio <= 3)


def main(build: Path, folder: Path, is_short: bool) -> bool:
    if os.geteuid() != 0:
        raise SystemExit("eBPF needs root")
    report.print_machine()
    batches, rounds, transfers = (100, 1, 500_000) if is_short else (300, 11, 4_000_000)
    return report.print_targets([compare_tracers(build, folder / "output", batches, rounds),
                                 compare_query(build, transfers)])


if __name__ == "__main__":
    parser = options.parser("events", __doc__)
    parser.add_argument("--short", action="store_true", help="a brief run, too noisy to judge by")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build, Path(scratch), arguments.short))
