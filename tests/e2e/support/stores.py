"""Prometheus and VictoriaMetrics, from Debian, on loopback. Both take remote write."""

import json
import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from support.network import LOOPBACK, free_port
from support.process import Process
from support.waiting import TIMEOUT_S


class Store(Process):
    """Listens at `address`. To restart one, make another with its folder and its port."""

    def __init__(self, folder, port=None):
        self.folder = folder
        self.port = port or free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self.url = f"http://{self.address}"
        super().__init__(self._command())

    def get(self, path, body=None, **parameters):
        """With a body, it posts."""
        url = f"{self.url}{path}?{urlencode(parameters)}"
        with build_opener(ProxyHandler({})).open(url, body, TIMEOUT_S) as reply:
            return reply.read()

    def wait_until_ready(self):
        def is_ready():
            try:
                return self.get("/-/ready")
            except OSError:
                return False

        self.wait_until(is_ready, "it to be ready")

    def query(self, expression):
        """The result of an instant query."""
        return json.loads(self.get("/api/v1/query", query=expression))["data"]["result"]

    def value(self, expression):
        """Of a query with one result; None if it has none."""
        results = self.query(expression)
        assert len(results) <= 1, results
        return float(results[0]["value"][1]) if results else None


class Prometheus(Store):
    """Its config is prometheus.yml in the folder, which is made empty if it is not there."""

    def _command(self):
        config = self.folder / "prometheus.yml"
        config.touch()
        return ["prometheus", f"--config.file={config}", f"--web.listen-address={self.address}",
                f"--storage.tsdb.path={self.folder}/data", "--web.enable-remote-write-receiver"]

    def stored(self, selector):
        """The last hour's samples: by each series' set of labels, its values by millisecond."""
        return {frozenset(series["metric"].items()):
                {round(seconds * 1000): float(value) for seconds, value in series["values"]}
                for series in self.query(f"{selector}[1h]")}


class VictoriaMetrics(Store):
    def _command(self):
        return ["victoria-metrics", f"-storageDataPath={self.folder}/data",
                f"-httpListenAddr={self.address}", "-search.latencyOffset=1ms"]

    def query(self, expression):
        self.get("/internal/force_flush")
        reply = self.get("/api/v1/query", query=expression, time=time.time(), nocache=1)
        return json.loads(reply)["data"]["result"]

    def stored(self, selector):
        """As Prometheus's."""
        self.get("/internal/force_flush")
        lines = self.get("/api/v1/export", **{"match[]": selector}).splitlines()
        return {frozenset(series["metric"].items()):
                dict(zip(series["timestamps"], series["values"]))
                for series in map(json.loads, lines)}
