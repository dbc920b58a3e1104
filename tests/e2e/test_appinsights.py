"""The output appinsights, against a stand-in for the service."""

import re
import statistics
from collections import Counter

import pytest

from support.appinsights import KEY, VARIABLE, environment, read_item
from support.network import LOOPBACK

RUN = ["run", "--host", "web01", "-i", "100ms"]
THREE = ["-c", r"\System\System Up Time", "-c", r"\System\Processes", "-c", r"\System\Threads"]
HEALTH = ["-c", r"\Tacho Output(*)\*"]


def test_windows_hold_every_value_that_was_sampled(tacho, appinsights, udp_collector):
    service, witness = appinsights(), udp_collector()
    agent = tacho.start(*RUN, "-c", r"\Memory\Available Bytes", "-c", r"\Tacho\Working Set",
                        "--to", "appinsights?window=500ms&role=shop",
                        "--to", f"statsd://{witness.address}", env=service.env)
    service.wait_for_requests(3)
    assert agent.stop() == 0
    witness.close()

    values = [float(match[1]) for line in witness.lines()
              if (match := re.match(r"web01\.memory\.available_bytes:(\d+)", line))]
    items = service.named("Available Bytes")
    assert sum(item["count"] for item in items) == len(values)
    assert len({item["time"] for item in items}) == len(items)
    for item in items:
        window, values = values[:item["count"]], values[item["count"]:]
        assert (item["value"], item["min"], item["max"]) == (sum(window), min(window), max(window))
        assert item["stdDev"] == pytest.approx(statistics.pstdev(window), abs=1e-3)
        assert item["time"].microsecond in (0, 500000)
        assert item["ns"] == "Memory"
        assert item["tags"] == {"ai.cloud.role": "shop", "ai.cloud.roleInstance": "web01"}
        assert item["properties"] == {"_MS.AggregationIntervalMs": "500", "object": "Memory"}


def test_the_whole_default_set_keeps_to_the_contract_and_is_flushed_on_exit(tacho, appinsights):
    service = appinsights()
    assert tacho.run(*RUN, "-n", "3", "--to", "appinsights", env=service.env).stderr == ""
    assert len(service.items) > 30
    assert sum(item["count"] for item in service.named("System Up Time")) == 3
    assert {"_MS.AggregationIntervalMs": "60000", "object": "Processor", "instance": "_Total"} in [
        item["properties"] for item in service.named("% Processor Time")]


def test_a_window_larger_than_the_queue_arrives_whole(tacho, appinsights):
    service = appinsights()
    agent = tacho.start(*RUN, "-c", r"\*\*", "-n", "1", "--to", "appinsights?queue_size=4KB",
                        env=service.env)
    assert agent.wait() == 0
    assert sum(len(request.body) for request in service.requests) > 65536
    assert "queue is full" not in agent.stderr


@pytest.mark.parametrize("statuses", [{1: 400, 2: 500}, {0: 400, 1: 400, 2: 439}])
def test_only_items_that_may_pass_are_sent_again(tacho, appinsights, statuses):
    service = appinsights()
    service.script = [service.failing(statuses)]
    agent = tacho.start(*RUN, *THREE, "--to", "appinsights?window=100ms", env=service.env)
    first, second, _ = service.wait_for_requests(3)
    lines = first.body.splitlines()
    assert second.body.splitlines() == [lines[2]]
    assert agent.stderr.count("not all values were taken") == 1
    assert "the first with 400: not number" in agent.stderr


def test_health_counts_each_value_once(tacho, appinsights):
    service = appinsights()
    service.script = [service.failing({0: 400, 1: 503}), (503,), service.failing({}), (402,)]
    agent = tacho.start(*RUN, *THREE, *HEALTH, "--to", "appinsights?window=300ms", env=service.env)
    service.wait_for_requests(8)
    service.wait_for_item("Errors", lambda item: item["min"] >= 3)
    assert agent.stop() == 0

    posted = {line for request in service.requests for line in request.body.splitlines()}
    counts = Counter(posted=sum(read_item(line)["count"] for line in posted),
                     taken=sum(item["count"] for item in service.items))
    assert service.named("Values Dropped")[-1]["max"] == counts["posted"] - counts["taken"] > 0
    assert 0 < service.named("Values Sent")[-1]["max"] < counts["taken"]
    assert service.named("Errors")[-1]["properties"]["instance"] == "appinsights"


def test_the_count_at_the_exit_includes_single_refused_items(tacho, appinsights):
    service = appinsights()
    service.script = [service.failing({1: 400})]
    agent = tacho.run(*RUN, *THREE, "-n", "1", "--to", "appinsights", env=service.env)
    assert len(service.items) == 2
    assert "1 value was not delivered" in agent.stderr


def test_a_backlog_goes_to_no_other_resource(tacho, appinsights, http_server):
    def run(env):
        return tacho.run("run", "-n", "1", "-i", "100ms", "-c", r"\System\Processes", "--to",
                         "appinsights", "--spool", "spool", env=env)

    away, other, service = appinsights(usual=(503,)), http_server(), appinsights()
    assert "1 value waits in the spool" in run(away.env).stderr
    run(away.env | {VARIABLE: f"InstrumentationKey=another;IngestionEndpoint={other.url}"})
    assert other.requests and all(KEY.encode() not in request.body for request in other.requests)
    run(service.env)
    assert len(service.items) == 2


def test_a_dry_run_prints_the_items_without_the_key_and_loads_no_library(tacho, appinsights):
    service = appinsights()
    agent = tacho.start(*RUN, *THREE, "--to", "appinsights?window=100ms", "--dry-run",
                        env=service.env)
    assert read_item(agent.wait_for_line("Threads").encode(), key="***")["count"] >= 1
    with open(f"/proc/{agent.pid}/maps") as maps:
        assert "libcurl" not in maps.read()
    assert agent.stop() == 0
    assert KEY not in agent.stdout + agent.stderr
    assert not service.heads


def test_the_config_outranks_the_environment(tacho, appinsights, tmp_path):
    service, other = appinsights(), appinsights()
    (tmp_path / "string.txt").write_text(service.env[VARIABLE] + "\r\n", encoding="utf-16")
    (tmp_path / "a.yaml").write_text("send: {url: appinsights, connection_string_file: string.txt}")
    tacho.run(*RUN, *THREE, "-n", "1", tmp_path / "a.yaml", env=other.env, cwd="/")
    assert len(service.items) == 3 and not other.heads


@pytest.mark.parametrize("string, complaint", [
    (f"InstrumentationKey:{KEY}", "expected InstrumentationKey=KEY"),
    (f"InstrumentationKey={KEY};IngestionEndpoint={KEY}", "expected an endpoint such as https://"),
    (f"InstrumentationKey={KEY};Rest={'x' * 5000}", "at most 4096 bytes"),
], ids=["no key", "no URL", "too long"])
def test_a_wrong_connection_string_is_not_shown(tacho, string, complaint):
    refused = tacho.run("run", "--dry-run", "-n", "1", "--to", "appinsights", status=2,
                        env={VARIABLE: string})
    assert complaint in refused.stderr and KEY not in refused.stderr


def test_it_takes_no_address(tacho):
    refused = tacho.run("run", "--dry-run", "-n", "1", "--to", f"appinsights://{LOOPBACK}",
                        status=2, env=environment(f"http://{LOOPBACK}"))
    assert "takes no address" in refused.stderr
