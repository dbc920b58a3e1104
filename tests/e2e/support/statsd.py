"""Etsy's StatsD, from npm, on loopback."""

import json
from pathlib import Path

from support import ROOT
from support.network import LOOPBACK, free_port
from support.process import Process

SERVER = ROOT / "node_modules/statsd/stats.js"


class Statsd(Process):
    """Listens on UDP at `address`. What it has understood is read from its flushes."""

    def __init__(self, folder):
        assert SERVER.exists(), "StatsD is not installed: run `npm ci --omit=optional`"
        self.port = free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        config = folder / "statsd-config.js"
        config.write_text(json.dumps({
            "address": LOOPBACK, "port": self.port,
            "mgmt_address": LOOPBACK, "mgmt_port": self.port,
            "flushInterval": 100,
            "backends": [str(Path(__file__).with_name("statsd_backend.js"))],
        }))
        super().__init__(["node", SERVER, config])

    def wait_until_ready(self):
        self.wait_until(self._flushes, "StatsD's first flush")

    def _flushes(self):
        return [json.loads(line) for line in self.lines() if line.startswith("{")]

    def settle(self):
        """Waits until what was sent before now has been flushed."""
        flushes = len(self._flushes())
        self.wait_until(lambda: len(self._flushes()) >= flushes + 2, "two more flushes")

    def gauges(self):
        """Each gauge's latest value by its name, without StatsD's own."""
        gauges = self._flushes()[-1]["gauges"]
        return {name: value for name, value in gauges.items() if not name.startswith("statsd.")}

    def wait_for_gauge(self, name):
        self.wait_until(lambda: name in self.gauges(), f"the gauge {name}")
        return self.gauges()[name]

    def bad_lines(self):
        """How many lines it has rejected."""
        self.settle()
        return sum(flush["counters"]["statsd.bad_lines_seen"] for flush in self._flushes())
