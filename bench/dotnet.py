"""What watching costs a .NET program that does nothing but allocate, beside a listener inside it;
and what idle applications cost the agent.

Every round starts each variant afresh and runs them in a shuffled order, so each variant makes one
pair a round with the unwatched program. The cost is the program's CPU time, on all its threads.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

from bench.harness import options, report, usage
from bench.harness.programs import comes_true, started
from bench.harness.report import Target
from bench.harness.usage import MIB
from scripts.lib import dotnet_programs

PATIENCE_S = 60
WARMING_MB = 750
SETTLING_S = 0.15  # for the threads that send or dispatch the last events
RESAMPLES = 2000

# Total Memory comes from EventCounters, and not from the collector's events.
GC_EVENTS = [r"\.NET GC(*)\*", "--exclude", r"\.NET GC(*)\Total Memory"]
ALLOCATIONS = r"\.NET Allocations(*)\*"
UNWATCHED, GC, BOTH, LISTENER = "unwatched", "GC events", "and allocations", "in-process listener"
PATHS = {GC: GC_EVENTS, BOTH: [*GC_EVENTS, ALLOCATIONS]}

Round = dict[str, float]  # CPU seconds, by variant


def wait_until(condition: Callable[[], object], what: str) -> None:
    if not comes_true(condition, PATIENCE_S, poll_s=0.05):
        raise SystemExit(f"waited in vain for {what}")


class Program:
    """tests/dotnet/Workload.cs, with the collector's default settings."""

    def __init__(self, stack: ExitStack, command: Sequence[Path], folder: Path) -> None:
        self.process = stack.enter_context(subprocess.Popen(
            command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            env=os.environ | dotnet_programs.ENVIRONMENT | {"TMPDIR": str(folder)}))
        stack.callback(self.end)
        self.ask("report")

    def end(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise SystemExit("a program that had been watched could not exit") from None

    def ask(self, command: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def time_loop(self, megabytes: int) -> float:
        start_ns = usage.cpu_ns(self.process.pid)
        self.ask(f"loop {megabytes}")
        time.sleep(SETTLING_S)
        return (usage.cpu_ns(self.process.pid) - start_ns) / 1e9


class Agent:
    """It has a /proc of its own, and attaches only to the programs that it is shown."""

    def __init__(self, stack: ExitStack, tacho: Path, folder: Path, paths: Sequence[str]) -> None:
        self.proc = Path(tempfile.mkdtemp(dir=folder))
        self.output = self.proc.with_suffix(".jsonl")
        with self.output.open("w") as file:
            self.process = stack.enter_context(started(
                [tacho, "watch", "--proc-root", self.proc, "--format", "json", "--raw",
                 "-i", "250ms", "--log-level", "error", r"\Tacho\Working Set", *paths],
                stdout=file))

    def show(self, program: Program) -> None:
        (self.proc / str(program.process.pid)).symlink_to(f"/proc/{program.process.pid}")

    def latest(self, counter: str) -> dict[str, float]:
        """The raw values, by instance."""
        lines = self.output.read_text().split("\n")[:-1]
        samples = (json.loads(line) for line in lines if f'"counter":"{counter}"' in line)
        return {sample["instance"]: sample["raw"] for sample in samples}

    def wait_for(self, counter: str, instances: int = 1) -> None:
        wait_until(lambda: len(self.latest(counter)) >= instances, counter)


def check_that_all_was_heard(programs: dict[str, Program], agents: dict[str, Agent],
                             megabytes: int) -> None:
    least_bytes = megabytes * 1e6 * 0.97
    for name, agent in agents.items():
        count = programs[name].ask("report")["collections"][0]
        wait_until(lambda: agent.latest("Gen 0 Collections")["Workload"] >= count, "collections")
    wait_until(lambda: sum(agents[BOTH].latest("Allocated Memory").values()) >= least_bytes,
               "tacho to count the allocations")
    wait_until(lambda: programs[LISTENER].ask("report")["listened_bytes"] >= least_bytes,
               "the listener to count the allocations")


def run_round(tacho: Path, command: Sequence[Path], folder: Path, megabytes: int) -> Round:
    with ExitStack() as stack:
        programs = {name: Program(stack, command, folder)
                    for name in [UNWATCHED, GC, BOTH, LISTENER]}
        agents = {name: Agent(stack, tacho, folder, paths) for name, paths in PATHS.items()}
        for name, agent in agents.items():
            agent.show(programs[name])
        programs[LISTENER].ask("listen")
        for agent in agents.values():
            agent.wait_for("Gen 0 Collections")

        order = random.sample(list(programs), len(programs))
        for name in order:
            programs[name].ask(f"loop {WARMING_MB}")
        times = {name: programs[name].time_loop(megabytes) for name in order}
        check_that_all_was_heard(programs, agents, WARMING_MB + megabytes)
    return times


def overhead(rounds: Sequence[Round], name: str) -> float:
    return fmean(each[name] / each[UNWATCHED] for each in rounds) - 1


def estimate(rounds: Sequence[Round], figure: Callable[[Sequence[Round]], float]) -> str:
    """With its 95% confidence interval, from resampling whole rounds."""
    resamples = (random.choices(rounds, k=len(rounds)) for _ in range(RESAMPLES))
    cuts = quantiles(map(figure, resamples), n=40)
    return f"{figure(rounds):.1%} ({cuts[0]:.1%} to {cuts[-1]:.1%})"


def compare_overheads(rounds: Sequence[Round], megabytes: int) -> list[Target]:
    def share(sample: Sequence[Round]) -> float:
        return overhead(sample, BOTH) / overhead(sample, LISTENER)

    overheads = {name: estimate(rounds, lambda sample: overhead(sample, name))
                 for name in [GC, BOTH, LISTENER]}
    report.print_table(
        [[f"{megabytes} MB, {len(rounds)} pairs", "CPU ms", "overhead (95% interval)"]] +
        [[name, f"{fmean(each[name] for each in rounds) * 1000:.0f}", overheads.get(name, "")]
         for name in [UNWATCHED, *overheads]])
    return [Target("GC events' overhead", overheads[GC], "<= 3%", overhead(rounds, GC) <= 0.03),
            Target("with allocations, against the listener's", estimate(rounds, share), "<= 33.3%",
                   overhead(rounds, LISTENER) > 0 and share(rounds) <= 1 / 3)]


def measure_idle(tacho: Path, command: Sequence[Path], folder: Path, count: int) -> Target:
    with ExitStack() as stack:
        programs = [Program(stack, command, folder) for _ in range(count)]
        agent = Agent(stack, tacho, folder,
                      [rf"\.NET {name}(*)\*" for name in ["GC", "Allocations", "CPU", "Memory"]])
        agent.wait_for("Working Set")
        before = usage.rss_bytes(agent.process.pid)
        for program in programs:
            agent.show(program)
        for counter in "Gen 0 Collections", "Total Memory":
            agent.wait_for(counter, count)
        time.sleep(3)
        added = (usage.rss_bytes(agent.process.pid) - before) / MIB
    return Target(f"what {count} idle applications add to the agent", f"{added:.1f} MiB",
                  "<= 8 MiB", added <= 8)


def main(build: Path, folder: Path, is_short: bool) -> bool:
    if not (variable := os.environ.get("TACHO_DOTNET_10")):
        raise SystemExit("needs the SDK of .NET 10: install micromamba, or set TACHO_DOTNET_10")
    dotnet, tacho = Path(variable), build / "tacho"
    command = [dotnet, dotnet_programs.build("Workload", dotnet, dotnet)]
    pairs, megabytes = (3, 1000) if is_short else (40, 1250)

    report.print_machine()
    rounds = [run_round(tacho, command, folder, megabytes) for _ in range(pairs)]
    return report.print_targets([*compare_overheads(rounds, megabytes),
                                 measure_idle(tacho, command, folder, 50)])


if __name__ == "__main__":
    parser = options.parser("dotnet", __doc__)
    parser.add_argument("--short", action="store_true", help="a brief run, too noisy to judge by")
    arguments = parser.parse_args()
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        sys.exit(not main(arguments.build, Path(scratch), arguments.short))
