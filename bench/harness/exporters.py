"""Programs that serve /metrics, scraped as Prometheus does and measured side by side."""

import gzip
import http.client
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.harness import usage
from bench.harness.programs import started
from bench.harness.receivers import free_port
from bench.harness.senders import LOOPBACK

HEADERS = {"Accept": "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5",
           "Accept-Encoding": "gzip"}


@dataclass
class Exporter:
    name: str
    pid: int
    connection: http.client.HTTPConnection
    values: int = 0  # of the last scrape
    bytes: int = 0
    seconds: list[float] = field(default_factory=list)  # that each took

    def scrape(self) -> None:
        start = time.monotonic()
        self.connection.request("GET", "/metrics", headers=HEADERS)
        response = self.connection.getresponse()
        if response.status != 200:
            raise SystemExit(f"{self.name} answers {response.status}")
        body = response.read()
        self.seconds.append(time.monotonic() - start)
        self.bytes = len(body)
        text = b"\n" + gzip.decompress(body)
        self.values = text.count(b"\n") - text.count(b"\n#") - 1


@contextmanager
def serving(name: str, command: Sequence[object],
            env: Mapping[str, str] | None = None) -> Iterator[Exporter]:
    """The command's last word, its address, is added here."""
    address = f"{LOOPBACK}:{free_port()}"
    with started([*command, address], env) as process:
        yield Exporter(name, process.pid, http.client.HTTPConnection(address, timeout=120))


def scrape_for(exporters: Sequence[Exporter], rounds: int, interval_s: int = 1) -> list[float]:
    """Each one's CPU time a round, in microseconds."""
    before = [usage.cpu_ns(exporter.pid) for exporter in exporters]
    start = time.monotonic()
    for done in range(rounds):
        for exporter in exporters:
            exporter.scrape()
        time.sleep(max(0, start + (done + 1) * interval_s - time.monotonic()))
    return [(usage.cpu_ns(exporter.pid) - former) / rounds / 1000
            for exporter, former in zip(exporters, before)]
