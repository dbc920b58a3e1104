"""What /metrics holds, what the real servers make of it, and the example of a fleet."""

import json
import re
import shutil
from contextlib import ExitStack

import pytest

from conftest import PROGRAM
from support import ROOT
from support.network import LOOPBACK, free_port
from support.process import Process
from support.scraping import names_in, objections_to, scrape, status_of, values_in
from support.stores import Prometheus, VictoriaMetrics
from support.tacho import Tacho

FLEET = ROOT / "examples/fleet"
FIXED_PROC = "--proc-root", ROOT / "tests/fixtures/linux-vm/proc"
ODD_NAME = 'a"b\\c,ü{}'


def exposition(tacho, *args):
    return tacho.run("run", "--listen", 9182, "--dry-run", "-n", 1, "-i", "500ms", *args).stdout


def test_everything_on_this_machine_is_clean_and_has_a_name_of_its_own(tacho, spawn):
    spawn([shutil.copy("/bin/sleep", tacho.folder / "a\nb\\\""), 1000])
    process = tacho.run("run", "--listen", 9182, "--dry-run", "-n", 1, "-c", r"\*\*")
    assert len(names_in(values_in(process.stdout))) > 150
    assert r'name="a\nb\\\""' in process.stdout
    assert objections_to(process.stdout) == []
    assert "/metrics:" not in process.stderr


def test_values_are_raw_and_in_base_units(tacho):
    proc = FIXED_PROC[1]
    user_and_nice = re.search(r"cpu0 (\d+) (\d+)", (proc / "stat").read_text()).groups()
    user_ticks = sum(map(int, user_and_nice))
    available_kb = int(re.search(r"MemAvailable: +(\d+)", (proc / "meminfo").read_text())[1])
    args = *FIXED_PROC, "-c", r"\Processor*\% User Time", "-c", r"\Memory\Available *Bytes"

    values = values_in(exposition(tacho, *args))
    assert values['tacho_processor_user_time_seconds_total{name="0"}'] == user_ticks / 100
    assert values["tacho_memory_available_bytes"] == available_kb * 1024

    values = values_in(exposition(tacho, *args, "--names", "windows_exporter"))
    assert values['windows_cpu_time_total{core="0,0",mode="user"}'] == user_ticks / 100
    assert values["windows_memory_available_bytes"] == available_kb * 1024
    assert 'tacho_processor_user_time_seconds_total{name="0"}' in values


def test_a_total_is_served_only_where_a_path_names_it(tacho):
    text = exposition(tacho, *FIXED_PROC, "-c", r"\Processor(*)\% * Time", "-c",
                      r"\Processor(_T*)\% Idle Time", "-c", r"\Processor(_total)\% User Time")
    assert [series for series in values_in(text) if "_Total" in series] == [
        'tacho_processor_user_time_seconds_total{name="_Total"}']


def test_windows_exporters_names_bring_their_own_selection(tacho):
    text = exposition(tacho, "--names", "windows_exporter")
    assert {name.split("_")[0] for name in names_in(values_in(text))} == {"windows"}
    assert names_in(values_in(text)) >= {
        "windows_cpu_time_total", "windows_cpu_logical_processor", "windows_net_bytes_total",
        "windows_memory_physical_total_bytes", "windows_logical_disk_size_bytes",
        "windows_system_boot_time_timestamp"}
    assert "# TYPE windows_net_packets_received_errors_total counter\n" in text


class ScrapingVictoriaMetrics(VictoriaMetrics):
    def _command(self):
        return [*super()._command(), f"-promscrape.config={self.folder}/prometheus.yml"]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """The example's files, with loopback for its addresses and a faster pace. The first agent runs
    its config. The second reads once, so that its values stay as they are."""
    folder = tmp_path_factory.mktemp("fleet")
    ports = free_port(), free_port()
    config = (FLEET / "prometheus.yml").read_text().replace("15s", "1s")
    for host, port in zip(["web01", "sql01"], ports):
        config = config.replace(f"{host}.example:9182", f"{LOOPBACK}:{port}")
    # The example leaves loopback out, and a test machine may have no other interface.
    (folder / "tacho.yaml").write_text((FLEET / "tacho.yaml").read_text().replace("(lo)", "(-)"))

    with ExitStack() as stack:
        runner = stack.enter_context(Tacho(PROGRAM, folder))
        odd = [shutil.copy("/bin/sleep", folder / ODD_NAME), 1000]
        stack.enter_context(Process(odd))
        agents = [runner.start("run", "tacho.yaml", "--listen", ports[0], "-i", "500ms"),
                  runner.start("run", "-c", r"\*\*", "--listen", ports[1], "-i", "1h")]
        for agent, port in zip(agents, ports):
            agent.wait_until(lambda: status_of(port) == 200, "health")
        stores = []
        for kind in Prometheus, ScrapingVictoriaMetrics:
            (folder / kind.__name__).mkdir()
            (folder / kind.__name__ / "prometheus.yml").write_text(config)
            stores.append(stack.enter_context(kind(folder / kind.__name__)))
        for store in stores:
            store.wait_until_ready()
        yield ports, stores


def test_the_servers_store_all_that_is_served(fleet):
    (_, port), stores = fleet
    served = scrape(port)
    for store in stores:
        selector = f'{{__name__=~"tacho_.*",instance="{LOOPBACK}:{port}"}}'
        store.wait_until(lambda: len(store.query(selector)) == len(served), "every series")
        results = store.query(selector)
        # VictoriaMetrics keeps about twelve digits.
        assert sorted(float(result["value"][1]) for result in results) == \
            pytest.approx(sorted(served.values()), rel=1e-11)
        assert ODD_NAME in {result["metric"].get("name") for result in results}


def test_every_query_of_the_dashboard_finds_something(fleet):
    (port, _), stores = fleet
    dashboard = json.loads((FLEET / "dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    machines = re.fullmatch(r"label_values\((\w+), instance\)",
                            dashboard["templating"]["list"][1]["query"])[1]
    assert len(queries) >= len(dashboard["panels"]) > 10

    for query in [machines, *queries]:
        query = query.replace("$instance", f"{LOOPBACK}:{port}").replace("$__rate_interval", "1m")
        stores[0].wait_until(lambda: stores[0].query(query), query)
