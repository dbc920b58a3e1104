"""OTLP: its bytes, its replies, and what the OpenTelemetry Collector's receiver makes of it."""

import json
import os

import pytest

from support.otel_tui import OtelTui
from support.wire import exported, messages

RECEIVED = "tacho_network_interface_received_bytes_total"
CUMULATIVE = 2


def points_at(receiver, name=None):
    return [point for request in list(receiver.requests) for point in exported(request.body)
            if name in (None, point.name)]


@pytest.fixture
def otel_tui(tmp_path):
    if not os.environ.get("TACHO_OTEL_TUI"):
        pytest.skip("needs otel-tui, which scripts/test installs with micromamba")
    with OtelTui(os.environ["TACHO_OTEL_TUI"], tmp_path) as receiver:
        receiver.wait_until_ready()
        yield receiver


def test_sums_and_gauges_have_their_units_times_and_resource(tacho, tmp_path, proc, http_server):
    receiver = http_server()
    (tmp_path / "tacho.yaml").write_text(json.dumps({
        "host": "web01", "interval": "100ms",
        "collect": [r"\Network Interface(eth0)\Bytes Received/sec", r"\Memory\Available Bytes",
                    r"\Processor(0)\% User Time", r"\System\Threads"],
        "send": [{"url": f"otlp+{receiver.url}",
                  "labels": {"service.name": "shop", "cloud.region": "süd"}}]}))
    assert tacho.run("run", "tacho.yaml", "--proc-root", proc, "-n", 3).stderr == ""

    assert receiver.requests[0].target == "/v1/metrics"
    assert receiver.requests[0].headers["Content-Type"] == "application/x-protobuf"
    points = points_at(receiver)
    assert {point.name: (point.metric.WhichOneof("data"), point.metric.unit, point.labels)
            for point in points} == {
        RECEIVED: ("sum", "By", {"name": "eth0"}),
        "tacho_processor_user_time_seconds_total": ("sum", "s", {"name": "0"}),
        "tacho_memory_available_bytes": ("gauge", "By", {}),
        "tacho_system_threads": ("gauge", "", {})}
    for point in points:
        assert point.resource == {"host.name": "web01", "service.instance.id": "web01",
                                  "service.name": "shop", "cloud.region": "süd"}
        assert point.metric.description
        if point.metric.HasField("sum"):
            assert point.metric.sum.temporality == CUMULATIVE and point.metric.sum.is_monotonic
            assert point.start_ns == points[0].time_ns
        else:
            assert point.start_ns is None
    first, second, third = points_at(receiver, RECEIVED)
    assert first.value == 265695608
    assert first.time_ns < second.time_ns < third.time_ns


def test_a_large_round_is_whole_in_bounded_requests(tacho, proc, http_server):
    receiver = http_server()
    with open(proc / "net/dev", "a") as table:
        table.writelines(f"nic{n}:{f' {n}' * 16}\n" for n in range(1000))
    agent = tacho.start("run", "--proc-root", proc, "-c", r"\Network Interface(n*)\*",
                        "--to", f"otlp+{receiver.url}")
    agent.wait_until(lambda: len(points_at(receiver, RECEIVED)) > 1000)
    assert [point.value for point in points_at(receiver, RECEIVED)[:1000]] == list(range(1000))
    assert 64 << 10 < max(len(request.body) for request in receiver.requests) <= 256 << 10


def test_rejected_points_are_dropped_logged_once_and_not_sent_again(tacho, http_server):
    reply = messages()["ExportResponse"](partial={"rejected_points": 1, "message": "too old"})
    receiver = http_server(usual=(200, reply.SerializeToString()))
    agent = tacho.start("run", "-i", "100ms", "-c", r"\Tacho Output\Values Dropped",
                        "-c", r"\Tacho\Rounds", "--to", f"otlp+{receiver.url}")
    agent.wait_until(lambda: any(point.value >= 3 for point in
                                 points_at(receiver, "tacho_tacho_output_values_dropped")))
    agent.stop()

    rounds = [point.value for point in points_at(receiver, "tacho_tacho_rounds")]
    assert rounds == list(range(len(rounds)))
    assert agent.stderr.count("not all values were taken: too old") == 1


def test_the_default_port_is_4318(tacho):
    run = tacho.run("run", "--dry-run", "-n", 1, "-i", "100ms", "-c", r"\Tacho Output\Errors",
                    "--to", "otlp+https://127.0.0.1")
    assert 'name="otlp+https://127.0.0.1:4318"' in run.stdout


def test_otel_tui_accepts_and_shows_a_metric(tacho, proc, otel_tui):
    agent = tacho.run("run", "--host", "web01", "--proc-root", proc, "-i", "100ms", "-n", 3,
                      "-c", r"\Network Interface(eth0)\Bytes Received/sec",
                      "--to", f"otlp+http://{otel_tui.address}")
    assert agent.stderr == ""
    otel_tui.press("\t")
    otel_tui.wait_for_text(RECEIVED)
