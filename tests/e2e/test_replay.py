"""`tacho run --from`: a log into receivers, with its own times and hosts."""

import socket
import time
from datetime import datetime, timedelta, timezone

import pytest

from support import wire
from support.logs import perfmon_csv
from support.network import LOOPBACK, free_port
from support.waiting import wait_for

HOSTS = ["old01", "old02"]


class Log:
    """Each host has `width` processes, whose threads are the number of the row."""

    def __init__(self, folder, rows, width=1):
        self.start = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(minutes=50)
        self.points = {int(self.start.timestamp()) + row: row for row in range(rows)}
        paths = [rf"\\{host}\Process(p{n})\Threads" for host in HOSTS for n in range(width)]
        self.count = rows * len(paths)
        self.path = folder / "log.csv"
        self.path.write_text(perfmon_csv(paths, ([row] * len(paths) for row in range(rows)),
                                         self.start))


def replay(tacho, log, url, *args, **options):
    return tacho.run("run", "--from", log.path, "--to", url, *args, **options)


@pytest.mark.parametrize("scheme", ["graphite", "graphite+udp"])
def test_carbon_stores_every_point_at_its_time(tacho, tmp_path, carbon, scheme):
    log = Log(tmp_path, rows=600)
    assert "1200 values sent" in replay(tacho, log, f"{scheme}://{carbon.address}").stderr
    for host in HOSTS:
        assert carbon.wait_for_points(f"{host}.process.p0.threads", 600) == log.points


def test_victoria_metrics_stores_every_point_at_its_time(tacho, tmp_path, victoria):
    log = Log(tmp_path, rows=1000, width=20)
    replay(tacho, log, f"remote-write+http://{victoria.address}")
    points = {second * 1000: value for second, value in log.points.items()}
    for host in HOSTS:
        wait_for(lambda: list(victoria.stored(f'{{instance="{host}"}}').values()) == [points] * 20,
                 f"all points of {host}")


def test_otlp_gets_every_point_through_failures(tacho, tmp_path, http_server):
    log = Log(tmp_path, rows=50)
    server = http_server(script=[(503,), (429,)])
    replay(tacho, log, f"otlp+{server.url}")
    points = [point for request in server.requests[2:] for point in wire.exported(request.body)]
    for host in HOSTS:
        assert [(point.time_ns // 10**9, point.value) for point in points
                if point.resource["host.name"] == host] == list(log.points.items())


def test_application_insights_gets_the_last_window_too(tacho, tmp_path, appinsights):
    log = Log(tmp_path, rows=150)
    server = appinsights()
    replay(tacho, log, "appinsights", env=server.env)
    assert sum(item["count"] for item in server.items) == log.count
    assert sum(item["value"] for item in server.items) == 2 * sum(range(150))
    assert min(item["time"] for item in server.items) == log.start.replace(second=0)
    assert {item["tags"]["ai.cloud.roleInstance"] for item in server.items} == set(HOSTS)


def test_statsite_gets_a_time_on_every_line(tacho, shared_data, udp_collector):
    collector = udp_collector()
    tacho.run("run", "--from", shared_data / "blg/PAL_SampleLog.blg", "-c", r"\LogicalDisk(C:)\*",
              "--to", f"statsite://{collector.address}?timestamps=true&names=perftap")
    collector.wait_for_line(r"sec.*read:0\.0078.*\|kv\|@1187120498$")
    assert all("|kv|@11871" in line for line in collector.lines())


def test_a_receiver_that_is_late_and_slow_loses_nothing(tacho, tmp_path):
    log = Log(tmp_path, rows=1000, width=50)
    port = free_port()
    agent = tacho.start("run", "--from", log.path,
                        "--to", f"graphite://{LOOPBACK}:{port}?queue_size=4KB")
    agent.wait_for_line("cannot connect", "stderr")
    lines = 0
    with socket.create_server((LOOPBACK, port)) as listener:
        listener.settimeout(20)
        with listener.accept()[0] as connection:
            time.sleep(1.5)  # longer than an output that is closed goes on trying
            assert agent.returncode is None
            while data := connection.recv(1 << 16):
                lines += data.count(b"\n")
    assert (agent.wait(), lines) == (0, log.count)


def test_what_a_broken_connection_swallowed_is_sent_again(tacho, tmp_path):
    log = Log(tmp_path, rows=1000, width=50)
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(20)
        agent = tacho.start("run", "--from", log.path,
                            "--to", f"graphite://{LOOPBACK}:{listener.getsockname()[1]}")
        with listener.accept()[0] as connection:
            connection.recv(1)
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            lines = set(stream)
    assert (agent.wait(), len(lines)) == (0, log.count)


def test_a_refusal_fails_the_replay_and_the_rest_is_sent(tacho, tmp_path, http_server):
    server = http_server(script=[(400, b"out of bounds")])
    agent = replay(tacho, Log(tmp_path, rows=50), f"remote-write+{server.url}", status=1)
    assert "out of bounds" in agent.stderr and "not delivered" in agent.stderr
    assert wire.written(server.requests[-1].body)[-1].value == 49


@pytest.mark.parametrize("scheme, message", [
    ("graphite", "given up"), ("remote-write+http", "given up"), ("graphite+udp", "refused")])
def test_a_receiver_that_is_not_there_fails_the_replay(tacho, tmp_path, scheme, message):
    agent = replay(tacho, Log(tmp_path, rows=1), f"{scheme}://{LOOPBACK}:{free_port()}",
                   "--give-up", "500ms", status=1)
    assert message in agent.stderr


def test_a_stop_ends_the_wait(tacho, tmp_path):
    agent = tacho.start("run", "--from", Log(tmp_path, rows=5).path,
                        "--to", f"graphite://{LOOPBACK}:{free_port()}")
    agent.wait_for_line("cannot connect", "stderr")
    assert agent.stop() == 0 and "not delivered" in agent.stderr


@pytest.mark.parametrize("flag, value", [
    ("--to", "statsd://127.0.0.1"), ("--to", "dogstatsd://127.0.0.1"),
    ("--to", "statsite://127.0.0.1"), ("--listen", "9182")])
def test_a_receiver_that_takes_no_timestamps_is_refused(tacho, tmp_path, flag, value):
    agent = tacho.run("run", "--from", Log(tmp_path, rows=1).path, flag, value, "--dry-run",
                      status=2)
    assert "takes no timestamps" in agent.stderr


def test_a_dry_run_prints_the_lines(tacho, tmp_path):
    log = Log(tmp_path, rows=5)
    first = min(log.points)
    assert tacho.run("run", "--from", log.path, "-c", r"\\old02\*\*", "-n", "2",
                     "--dry-run").lines() == \
        [f"old02.process.p0.threads {row} {first + row}" for row in range(2)]
