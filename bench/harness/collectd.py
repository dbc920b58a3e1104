"""collectd, sending to Graphite over UDP."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bench.harness.senders import LOOPBACK

CONFIG = """\
Hostname "bench"
BaseDir "{folder}"
Interval {interval_s}
LoadPlugin logfile
<Plugin logfile>
    File stderr
    LogLevel warning
</Plugin>
{plugins}
LoadPlugin write_graphite
<Plugin write_graphite>
    <Node "bench">
        Host "{host}"
        Port "{port}"
        Protocol "udp"
    </Node>
</Plugin>
"""


def command(folder: Path, plugins: str, interval_s: int = 1) -> Callable[[int], Sequence[object]]:
    """For `senders.running`. The plugins are lines of its config."""
    def for_port(port: int) -> Sequence[object]:
        config = folder / "collectd.conf"
        config.write_text(CONFIG.format(folder=folder, plugins=plugins, interval_s=interval_s,
                                        host=LOOPBACK, port=port))
        return ["/usr/sbin/collectd", "-f", "-C", config]

    return for_port
