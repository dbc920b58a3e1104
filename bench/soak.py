"""Every source and output at 100 ms, while processes, applications and connections come and go.

The agent is that of the tests of faults, with more paths and outputs. It sees only the processes
that it is shown, so a second one reads all those of this machine. The receivers are stand-ins that
count. Memory, descriptors and threads in the last fifth of the run are held against those in the
middle fifth, by their medians. Until then, buffers still grow to the size of the largest burst.
"""

import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median
from typing import Any

from bench.harness import options, report, senders, usage
from bench.harness.programs import ready
from bench.harness.report import Target
from bench.harness.support import support

STEP_S = 0.5
STEPS_A_STRETCH = 20  # In each stretch, every source and output must deliver.
STRETCHES_A_DOTNET = 3
LIVES_STEPS = 4
PEERS = 50
CROWD, AWAKE = 256, 2  # more processes: enough for the BPF iterator

MORE_PATHS = [r"\Process(*)\*", r"\Server(*)\*", r"\TCP Peer(127.201.*)\*", r"\.NET GC(*)\*",
              r"\.NET Allocations(*)\*", r"\Tacho*\*"]
UDP_SCHEMES = ["statsite", "dogstatsd", "graphite+udp"]
# Parts of StatsD names, which only what comes and goes has.
CHURN = ["process.sleep", "server.brief", "tcp_peer.127_201_"]
LOSSES = (".values_dropped", ".values_lost")
# What is measured, and by how much it may grow.
TOLERANCES = {"KiB anonymous": 512, "descriptors": 2, "threads": 1}

Figures = Sequence[float]  # in the order of TOLERANCES


def descriptors(pid: int) -> int:
    """Without one for each file of a living process: those are as many as the processes are."""
    files = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            files.append(os.readlink(link))
    return len(files) - len({file for file in files
                             if re.match(r"/proc/\d+/", file) and os.path.exists(file)})


def measure(pid: int) -> Figures:
    """Not the pages of files: the kernel may take those back, which would hide a leak."""
    return [usage.rss_bytes(pid, "Anonymous") / 1024, descriptors(pid),
            len(os.listdir(f"/proc/{pid}/task"))]


class Churn(ExitStack):
    """Each step starts a process, an application and a connection, and ends the oldest."""

    def __init__(self, agent: Any) -> None:
        super().__init__()
        self._agent = agent
        self._living: deque[ExitStack] = deque()
        self._dotnet = self.enter_context(ExitStack())
        self.callback(self._keep, 0)

    def _keep(self, count: int) -> None:
        while len(self._living) > count:
            self._living.popleft().close()

    def _start(self, life: ExitStack, *command: str | Path) -> subprocess.Popen[bytes]:
        process = life.enter_context(subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0,
            env=os.environ | self._agent.env))
        self._agent.dotnet.show(process.pid)
        life.callback((self._agent.dotnet.proc / str(process.pid)).unlink)
        return process

    def step(self, number: int) -> None:
        self._living.append(life := ExitStack())
        life.callback(self._start(life, "sleep", "60").kill)
        application = self._start(life, self._agent.small_app, "Server", f"brief{number}")
        assert application.stdin
        application.stdin.write(b"add 0 100\n")
        if number % 2:
            life.callback(application.kill)  # The others close their instances.
        with socket.create_server((f"127.201.0.{number % PEERS + 1}", 0)) as server:
            life.enter_context(socket.create_connection(server.getsockname())).sendall(b"x")
            life.enter_context(server.accept()[0]).recv(1)
        self._keep(LIVES_STEPS)

    def replace_dotnet(self) -> None:
        self._dotnet.close()
        process = self._agent.dotnet.start()
        self._dotnet.callback((self._agent.dotnet.proc / str(process.pid)).unlink)
        self._dotnet.callback(process.wait)
        self._dotnet.callback(process.popen.stdin.close)


class Soak:
    def __init__(self, stack: ExitStack, build: Path) -> None:
        dotnet = stack.enter_context(support("dotnet").Dotnet())
        tacho = stack.enter_context(support("tacho").Tacho(build / "tacho", dotnet.folder))
        self.agent = agent = stack.enter_context(support("whole_agent").WholeAgent(tacho, dotnet))
        self._udp = {scheme: senders.Receiver() for scheme in UDP_SCHEMES}
        agent.config["collect"] += [{"set": "system"}, *MORE_PATHS]
        agent.config["send"][0] += "?packet_size=8000"
        agent.config["send"] += [f"{scheme}://{senders.LOOPBACK}:{receiver.port}?packet_size=8000"
                                 for scheme, receiver in self._udp.items()]
        self._churn = stack.enter_context(Churn(agent))
        agent.start()
        stack.enter_context(ready([build / "bench/sleepers", CROWD, AWAKE]))
        plain = stack.enter_context(senders.running("processes", lambda port: [
            tacho.program, "run", "-i", "100ms", "--set", "process", "--log-level", "error",
            "--to", f"statsd://{senders.LOOPBACK}:{port}?packet_size=8000"]))
        self._udp["all processes"] = plain.receiver
        self._pids = {"everything": agent.process.pid, "all processes": plain.process.pid}
        self.figures: dict[str, list[Figures]] = {name: [] for name in self._pids}
        self.silences: Counter[str] = Counter()
        self.rounds = self.late_rounds = self._recorded = 0
        self.dropped: dict[str, float] = {}

    def stretch(self, number: int) -> None:
        """Graphite's receiver is away for a part of it, so that the spool is written and read."""
        agent, signs, start = self.agent, Counter[str](), time.monotonic()
        if number % STRETCHES_A_DOTNET == 0:
            self._churn.replace_dotnet()
        agent.graphite.close()
        for step in range(STEPS_A_STRETCH):
            if step == STEPS_A_STRETCH // 4:
                signs["spool"] = len(support("outage").spool_files(agent.folder / "spool"))
                agent.graphite = agent.enter_context(
                    support("network").TcpCollector(port=agent.graphite.port))
            self._churn.step(number * STEPS_A_STRETCH + step)
            if step % 2:
                agent.work()
                signs["/metrics"] += b"\ntacho_" in agent.api.fetch("/metrics").body
            time.sleep(max(0, start + (step + 1) * STEP_S - time.monotonic()))
            if step % 4 == 3:
                for name, pid in self._pids.items():
                    self.figures[name].append(measure(pid))
        self._add_sources(signs)
        self._add_outputs(signs)
        self.silences.update({name: int(not count) for name, count in signs.items()})

    def _add_sources(self, signs: Counter[str]) -> None:
        datagrams, self.agent.witness.datagrams = self.agent.witness.datagrams, []
        lines = set(b"\n".join(datagrams).decode().split())
        highest: dict[str, float] = {}
        for name, _, value in (line[2:-2].partition(":") for line in lines):
            highest[name] = max(highest.get(name, 0), float(value))
        for source in [*support("whole_agent").SOURCES.values(), *CHURN]:
            signs[source] = any(name.startswith(source) and highest[name] for name in highest)
        self.rounds = round(highest["tacho.rounds"])
        self.late_rounds = round(highest["tacho.late_rounds"])
        for name, count in highest.items():
            if name.endswith(LOSSES) and count > self.dropped.get(name, 0):
                print(f"by round {self.rounds}: {name} is {count:.0f}", flush=True)
                print(*self.agent.process.lines("stderr")[-5:], sep="\n", flush=True)
                self.dropped[name] = count

    def _add_outputs(self, signs: Counter[str]) -> None:
        agent = self.agent
        for name, receiver in self._udp.items():
            signs[name], receiver.lines = receiver.lines, 0
        for target in "/write", "/otlp", "/v2/track":
            signs[target] = sum(request.target == target for request in agent.http.requests)
        agent.http.requests.clear()
        agent.http.heads.clear()
        signs["graphite"] = sum(map(len, agent.graphite.streams))
        agent.graphite.streams.clear()
        signs["history"], self._recorded = agent.recorded() - self._recorded, agent.recorded()


def growth(name: str, figures: Sequence[Figures]) -> list[Target]:
    fifth = len(figures) // 5
    early, late = ([float(median(column)) for column in zip(*part)]
                   for part in (figures[2 * fifth:3 * fifth], figures[-fifth:]))
    return [Target(f"{name}: {what}", f"{old:.0f} to {new:.0f}", f"+{most} at most",
                   new - old <= most)
            for (what, most), old, new in zip(TOLERANCES.items(), early, late)]


def main() -> bool:
    settings = options.parser("soak", __doc__, 10_000).parse_args()
    report.print_machine()
    with ExitStack() as stack:
        soak, stretches = Soak(stack, settings.build.resolve()), 0
        while soak.rounds < settings.rounds:
            soak.stretch(stretches)
            stretches += 1
            if stretches % 5 == 0:
                print(f"round {soak.rounds}:", *(
                    f"{name} {'/'.join(f'{figure:.0f}' for figure in figures[-1])}"
                    for name, figures in soak.figures.items()), sep="  ", flush=True)
        status = soak.agent.process.stop()
    dropped = sum(soak.dropped.values())
    silent = ", ".join(f"{name} ({count})" for name, count in (+soak.silences).items())
    print(f"{soak.rounds} rounds, {soak.late_rounds} late; {len(soak.silences)} sources and "
          f"outputs, each checked in {stretches} stretches")
    return report.print_targets([
        *(target for name, figures in soak.figures.items() for target in growth(name, figures)),
        Target("silent for a stretch", silent or "none", "none", not silent),
        Target("values dropped or lost", f"{dropped:.0f}", "0", dropped == 0),
        Target("exit status", str(status), "0", status == 0)])


if __name__ == "__main__":
    sys.exit(not main())
