"""An agent with a source and an output of every kind, for faults that strike them all at once."""

import json
import os
import re
import socket
from collections import Counter
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

from support.api import Api
from support.appinsights import KEY
from support.apps import BYTES_IN, App
from support.dotnet import ask
from support.files import replace
from support.http_server import HttpServer
from support.network import LOOPBACK, TcpCollector, UdpCollector, free_port
from support.process import Process

PEER = f"127.200.{os.getpid() % 250}.1"
# Each path, and its name in StatsD. It is above zero only while its source works.
SOURCES = {
    r"\System\Context Switches/sec": "system.context_switches_sec",
    r"\Processor(_Total)\% Processor Time": "processor._total.pct_processor_time",
    r"\Memory\Available Bytes": "memory.available_bytes",
    r"\LogicalDisk(/)\Free Megabytes": "logicaldisk._.free_megabytes",
    r"\Network Interface(lo)\Packets/sec": "network_interface.lo.packets_sec",
    r"\Process(small_app)\Thread Count": "process.small_app.thread_count",
    r"\Server(blue)\Bytes In/sec": "server.blue.bytes_in_sec",
    r"\.NET GC(*)\Pause Count": "_net_gc.workload.pause_count",
    rf"\TCP Peer({PEER})\Bytes Sent/sec": f"tcp_peer.{PEER.replace('.', '_')}.bytes_sent_sec",
    r"\Log\Lines": "log.lines",
}
HEALTH = [r"\Tacho\Rounds", r"\Tacho\Late Rounds", r"\Tacho Source(*)\Errors",
          r"\Tacho Output(*)\Errors", r"\Tacho Output(*)\Values Dropped"]


class WholeAgent(ExitStack):
    """`config` can be changed before `start`. `shift_s` is how far the agent's clock is ahead."""

    def __init__(self, tacho, dotnet):
        super().__init__()
        self.tacho, self.dotnet = tacho, dotnet
        self.folder = dotnet.folder / "agent"
        self.env = {"TACHO_APP_DIR": dotnet.folder / "apps", "no_proxy": "*"}
        self.small_app = tacho.program.parent / "tests/programs/small_app"
        self.shift_s = 0

    def __enter__(self):
        self.folder.mkdir()
        self.folder.chmod(0o777)
        self._start_work()
        self.witness = self.enter_context(UdpCollector())
        self.graphite = self.enter_context(TcpCollector())
        self.http = self.enter_context(HttpServer())
        self.api = Api(free_port())
        self.config = {
            "host": "h", "interval": "100ms", "proc_root": str(self.dotnet.proc),
            "collect": [*SOURCES, *HEALTH], "listen": f"{LOOPBACK}:{self.api.port}",
            "synthetic": [{"object": "Log", "from": str(self._log), "follow": True, "query":
                           "events | summarize Lines = count() by bin(timestamp, 100ms)"}],
            "send": [f"statsd://{self.witness.address}", f"graphite://{self.graphite.address}",
                     f"remote-write+{self.http.url}/write", f"otlp+{self.http.url}/otlp",
                     {"url": "appinsights", "window": "100ms", "connection_string":
                      f"InstrumentationKey={KEY};IngestionEndpoint={self.http.url}/"}],
            "history": {"file": "history.tacho"}, "spool": {"dir": "spool"}}
        return self

    def _start_work(self):
        self._app = App(lambda *args, **options: self.enter_context(Process(*args, **options)),
                        [self.small_app, "Server", "blue"], env=self.env)
        self.workload = self.dotnet.start()
        self.dotnet.show(self._app.process.pid)
        for entry in Path("/proc").iterdir():
            if not entry.name.isdigit():
                (self.dotnet.proc / entry.name).symlink_to(entry)
        (self.dotnet.proc / "1").mkdir()
        (self.dotnet.proc / "1/net").symlink_to("/proc/self/net")
        self._log = self.folder / "events.jsonl"
        self._log.touch()
        with socket.create_server((PEER, 0)) as server:
            self._near = self.enter_context(socket.create_connection(server.getsockname()))
            self._far = self.enter_context(server.accept()[0])

    def write_config(self):
        return replace(self.folder / "tacho.yaml", json.dumps(self.config))

    def start(self, env=None, **options):
        self.process = self.tacho.start("run", self.write_config(), env=self.env | (env or {}),
                                        cwd=self.folder, **options)
        self.callback(self.process.stop)
        self.wait_for_rounds(1)
        return self.process

    def values(self, name):
        """All so far, of the StatsD names that start with a match of the regular expression."""
        return self.witness.values(rf"^h\.{name}[^:]*:")

    def wait_for_rounds(self, more):
        count = len(self.values("tacho.rounds")) + more
        self.process.wait_until(lambda: len(self.values("tacho.rounds")) >= count, "rounds")

    def work(self):
        """Gives each source something to count."""
        self._app.do("add", BYTES_IN, 100)
        ask(self.workload, "collect 0")
        self._near.sendall(b"x")
        self._far.recv(1)
        now = datetime.now(timezone.utc).timestamp() + self.shift_s
        with self._log.open("a") as log:
            stamp = datetime.fromtimestamp(now, timezone.utc).isoformat()
            print(json.dumps({"timestamp": stamp}), file=log)

    def recorded(self):
        """How many values the history has taken."""
        return sum(output["sent"] for output in self.api.ask("status")["outputs"]
                   if output["name"].endswith("history.tacho"))

    def _signs(self):
        signs = Counter(line[2:].split(":")[0] for line in self.witness.matching(r":[0.]*[1-9]"))
        signs.update(request.target for request in self.http.requests)
        signs["graphite"] = sum(map(len, self.graphite.streams))
        signs["history"] = self.recorded()
        return signs

    def wait_until_all_works(self, but=()):
        """Until every source and output has shown new values, and the server has answered."""
        def idle():
            signs = self._signs()
            return [name for name in names if signs[name] <= before[name] and name not in but]

        names = [*SOURCES.values(), "/write", "/otlp", "/v2/track", "graphite", "history"]
        before = self._signs()
        try:
            self.process.wait_until(lambda: self.work() or not idle(), "all to work")
        except AssertionError as error:
            raise AssertionError(f"nothing new of {idle()}") from error

    def warnings(self):
        return [line.partition(" warning: ")[2] for line in self.process.lines("stderr")
                if " warning: " in line and "matches nothing" not in line]

    def stop(self):
        """Checks that nothing was said twice, and that no output lacks a round."""
        assert self.process.stop() == 0
        self.witness.close()
        self.graphite.close()
        rounds = self.values("tacho.rounds")
        assert rounds == list(range(len(rounds)))
        assert {*self.graphite.values(r"\.rounds ")} == {*rounds}
        assert not re.search("not delivered|not recorded", self.process.stderr), self.process
        assert len(set(self.warnings())) == len(self.warnings()), self.process
