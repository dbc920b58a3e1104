"""Remote write: its bytes, and what Prometheus and VictoriaMetrics make of them."""

import json
import signal
from urllib.error import HTTPError

import pytest

from support.files import replace
from support.outage import SpoolingAgent
from support.stores import Prometheus, VictoriaMetrics
from support.wire import STALE, samples_at, written

ETH0 = r"\Network Interface(eth0)\Bytes Received/sec"
RECEIVED = "tacho_network_interface_received_bytes_total"
ROUNDS = "tacho_tacho_rounds"
NOWHERE = "http://127.0.0.1"  # for what does not connect


def configure(folder, url, paths=(ETH0,), top=None, **options):
    return replace(folder / "tacho.yaml", json.dumps({
        "interval": "100ms", "collect": [r"\Tacho\Rounds", *paths],
        "send": [{"url": f"remote-write+{url}"} | options]} | (top or {})))


def test_a_request_has_the_protocols_headers_and_sorted_labels(tacho, tmp_path, proc, http_server):
    receiver = http_server()
    labels = {"zone": "ü\"\\", "Rack": "7", "job": "web", "name": "mine", "exported_name": "too"}
    tacho.run("run", configure(tmp_path, receiver.url, labels=labels), "--host", "web01",
              "--proc-root", proc, "-n", 1)

    (request,) = receiver.requests
    assert request.target == "/api/v1/write"
    assert request.headers["Content-Type"] == "application/x-protobuf"
    assert request.headers["Content-Encoding"] == "snappy"
    assert request.headers["X-Prometheus-Remote-Write-Version"] == "0.1.0"
    assert request.headers["User-Agent"].startswith("tacho/")
    (sample,) = samples_at(receiver, RECEIVED)
    assert sample.value == 265695608
    assert sample.labels == labels | {"instance": "web01", "exported_exported_name": "eth0"}


def test_a_large_round_is_whole_in_bounded_requests_and_as_echoed(tacho, tmp_path, proc,
                                                                  http_server):
    receiver = http_server()
    with open(proc / "net/dev", "a") as table:
        table.writelines(f"nic{n}:{f' {n * 7919}' * 16}\n" for n in range(1000))
    agent = tacho.start("run", configure(tmp_path, receiver.url, [r"\Network Interface(n*)\*"]),
                        "--proc-root", proc, "--echo", "-i", "1s")
    agent.wait_until(lambda: len(samples_at(receiver, ROUNDS)) > 1)
    agent.stop()

    samples = samples_at(receiver)
    first = [sample for sample in samples if sample.time_ms == samples[0].time_ms]
    assert [sample.value for sample in first if sample.name == RECEIVED] == \
        [n * 7919 for n in range(1000)]
    assert [(line.split("{")[0], float(line.split()[1])) for line in agent.lines()[:len(first)]] \
        == [(sample.name, sample.value) for sample in first]
    assert sum(len(request.body) for request in receiver.requests) > 128 << 10
    assert all(len(request.body) <= 128 << 10 for request in receiver.requests)


def test_a_reload_marks_only_what_it_ends_as_stale_and_an_exit_nothing(tacho, tmp_path, proc,
                                                                       http_server):
    receiver = http_server()
    agent = tacho.start("run", configure(tmp_path, receiver.url, [ETH0, r"\System\Threads"]),
                        "--proc-root", proc)
    agent.wait_until(lambda: samples_at(receiver))
    configure(tmp_path, receiver.url, [ETH0, r"\Tacho\Series"])
    agent.signal(signal.SIGHUP)
    agent.wait_until(lambda: len(samples_at(receiver, "tacho_tacho_series")) > 2)
    assert agent.stop() == 0
    assert [sample.name for sample in samples_at(receiver) if sample.value == STALE] == \
        ["tacho_system_threads"]


def test_names_follow_the_top_of_the_config_unless_the_output_has_its_own(tacho, tmp_path, proc):
    theirs = {"names": "windows_exporter"}
    agent = tacho.start("run", configure(tmp_path, NOWHERE), "--dry-run", "--proc-root", proc)
    agent.wait_for_line(f"^{RECEIVED}")
    configure(tmp_path, NOWHERE, top=theirs)
    agent.signal(signal.SIGHUP)
    agent.wait_for_line('^windows_net_bytes_received_total{.*,nic="eth0"} 265695608 ')

    config = configure(tmp_path, NOWHERE, top=theirs, names="tacho")
    assert RECEIVED in tacho.run("run", config, "--dry-run", "--proc-root", proc, "-n", 1).stdout


@pytest.mark.parametrize("labels, cause", [
    ({"data.center": "x"}, "'data.center' is no name in Prometheus"),
    ({"__name__": "x"}, "'__name__' is no name in Prometheus"),
    ({"1st": "x"}, "'1st' is no name in Prometheus"),
    ({"zone": ""}, "'zone' needs a text of 1 to 1024 bytes"),
    ({"zone": ["a"]}, "'zone' needs a text of 1 to 1024 bytes"),
    ({"z" * 129: "x"}, "needs a name of 1 to 128 bytes"),
    ({f"l{n}": "x" for n in range(33)}, "there are more than 32"),
])
def test_a_wrong_label_is_named(tacho, tmp_path, labels, cause):
    check = tacho.run("check", configure(tmp_path, NOWHERE, labels=labels), status=1)
    assert "tacho.yaml:1: labels: " in check.stderr and cause in check.stderr


def test_both_stores_return_what_was_sent(tacho, proc, prometheus, victoria, http_server):
    receiver = http_server()
    agent = tacho.run("run", "--host", "same", "--proc-root", proc, "-i", "100ms", "-n", 3,
                      "-c", r"\Processor\*", "-c", r"\Memory\*", "-c", r"\Network Interface\*",
                      *(word for store in (receiver, prometheus, victoria)
                        for word in ("--to", f"remote-write+{store.url}")))
    assert agent.stderr == ""

    sent = {}
    for sample in samples_at(receiver):
        key = frozenset((sample.labels | {"__name__": sample.name}).items())
        sent.setdefault(key, {})[sample.time_ms] = pytest.approx(sample.value, rel=1e-11)
    assert len(sent) > 50
    for store in (prometheus, victoria):
        store.wait_until(lambda: store.stored('{instance="same"}') == sent, "the same values")
    assert prometheus.value(f'{RECEIVED}{{instance="same",job="tacho",name="eth0"}}') == 265695608


def test_a_series_that_ends_leaves_both_stores_at_once(tacho, proc, prometheus, victoria):
    stores = (prometheus, victoria)
    tacho.start("run", "--host", "ending", "--proc-root", proc, "-i", "100ms",
                "-c", r"\Network Interface(*)\Bytes Received/sec",
                *(word for store in stores
                  for word in ("--to", f"remote-write+{store.url}")))
    count = f'count({RECEIVED}{{instance="ending"}})'
    for store in stores:
        store.wait_until(lambda: store.value(count) == 4)
    with open(proc / "net/dev", "r+") as table:
        table.truncate(table.read().index("  eth0:"))
    prometheus.wait_until(lambda: prometheus.value(count) == 3)
    victoria.wait_until(lambda: victoria.value(count) == 3)


def rounds_in(store, host):
    """The numbers of the host's rounds, in the order of their times."""
    return [value for series in store.stored(f'{ROUNDS}{{instance="{host}"}}').values()
            for _, value in sorted(series.items())]


def test_a_repeated_batch_does_not_cost_those_joined_to_it(tacho, prometheus, http_server):
    """A relay fails until several rounds wait, passes those on, and then loses the reply. Again and
    with newer ones, they are out of order to Prometheus, which refuses the whole request."""
    refusals, repeated = [], []

    def relay(_, request):
        if not repeated and len(written(request.body)) < 3:
            return 503, b""
        try:
            prometheus.get("/api/v1/write", request.body)
        except HTTPError as refusal:
            refusals.append(len(written(request.body)))
            return refusal.code, refusal.read()
        is_first = not repeated
        repeated.append(len(written(request.body)))
        return 503 if is_first else 204, b""

    agent = tacho.start("run", "--host", "repeats", "-i", "100ms", "-c", r"\Tacho\Rounds",
                        "--to", f"remote-write+{http_server(usual=relay).url}")
    agent.wait_until(lambda: refusals and refusals[0] in rounds_in(prometheus, "repeats"))
    rounds = rounds_in(prometheus, "repeats")
    assert rounds == list(range(len(rounds)))
    assert refusals[0] > repeated[0]


@pytest.mark.parametrize("kind", [Prometheus, VictoriaMetrics])
def test_every_round_of_an_outage_with_a_kill_arrives(tacho, tmp_path, udp_collector, kind):
    (tmp_path / "store").mkdir()
    with kind(tmp_path / "store") as store:
        store.wait_until_ready()
        output = ["-c", r"\Memory\*", "--to", f"remote-write+{store.url}"]
        killed = SpoolingAgent(tacho, udp_collector(), "killed", *output)
        store.wait_until(lambda: rounds_in(store, "killed"))
    killed.wait_for_rounds(3)
    finished = {"killed": killed.kill_once_spooling()}
    restarted = SpoolingAgent(tacho, udp_collector(), "restarted", *output)
    restarted.wait_for_rounds(3)

    with kind(store.folder, store.port) as store:
        store.wait_until_ready()
        finished["restarted"] = restarted.rounds()
        store.wait_until(lambda: finished["restarted"][-1] in rounds_in(store, "restarted"))
        for host, rounds in finished.items():
            assert rounds_in(store, host)[:len(rounds)] == rounds
