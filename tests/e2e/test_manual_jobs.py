"""Follows the README and the page for each job, running their commands as they are written.

Only ports, long times, and names that stand for the reader's own are replaced.
"""

import os
import re
import shlex
import shutil
import signal

import pytest

from support import ROOT
from support.dotnet import ask
from support.manual import blocks, commands
from support.network import free_port, is_listening
from support.scraping import status_of
from support.stores import Prometheus

pytestmark = pytest.mark.unsanitized


class Page:
    """Each call takes the page's next command. `flags` are added to those that read live."""

    def __init__(self, tacho, spawn, name, replacements, language="sh"):
        self.text = (ROOT / name).read_text()
        for old, new in replacements.items():
            assert old in self.text
            self.text = self.text.replace(old, str(new))
        self.left = commands(self.text, language)
        self.flags = ""
        self._spawn, self._folder = spawn, tacho.folder
        self._env = {"PATH": f"{tacho.program.parent}:{os.environ['PATH']}", "BROWSER": "true",
                     "no_proxy": "*"}
        for block in blocks(self.text, "yaml"):
            (tacho.folder / re.match(r"# (\S+)\n", block)[1]).write_text(block)

    def skip(self, *starts):
        for start in starts:
            assert self.left.pop(0).startswith(start)

    def start(self):
        command = self.left.pop(0).removesuffix("&")
        flags = "" if "--from" in command else self.flags
        return self._spawn(["bash", "-c", f"exec {command} {flags}"], cwd=self._folder,
                           env=self._env)

    def run(self, pattern="", status=0):
        """A command that ends by itself."""
        process = self.start().finish(status)
        assert re.search(pattern, process.stdout, re.M), process
        return process

    def interrupt(self, sign, work=lambda: None):
        """One that runs until Ctrl-C. The sign is a pattern of its output, or a function."""
        process = self.start()
        process.wait_until(lambda: work() or (
            sign() if callable(sign) else re.search(sign, process.stdout, re.M)), str(sign))
        assert process.stop(signal.SIGINT) == 0, process


@pytest.fixture
def follow(tacho, spawn):
    pages = []
    yield lambda *args: pages.append(Page(tacho, spawn, *args)) or pages[-1]
    assert not any(page.left for page in pages), "a command was not run"


def test_the_readme(follow, tcp_collector):
    graphite = tcp_collector()
    page = follow("README.md", {":2003": f":{graphite.port}", "\nscripts/run ": "\ntacho "})
    page.skip("tacho", "scripts/test")  # test_run_script.py has the first.
    page.run(r"^\\Memory\\Available Bytes$")
    page.interrupt(r"Processor\(_Total\)")
    page.interrupt(lambda: graphite.matching(r"\.process\.") and graphite.matching(r"\.memory\."))


def test_moving_from_perftap(follow):
    """Without PowerShell, and without the service, which tests/wine installs."""
    page = follow("docs/from-perftap.md", {
        ".\\tacho": "tacho", " $config": f" '{ROOT}/examples/configs/perftap.config'",
        " -n 1": " -n 1 -i 100ms"}, "powershell")
    page.skip("$config =")
    page.run(r"Page Faults/sec")
    page.run(r"^servers\..*\.memory\.page_faults_sec:[\d.]+\|kv$")
    page.skip("Stop-Service", "Set-Service", "tacho service install")


def test_feeding_prometheus(follow, spawn, tmp_path):
    port, store_port = free_port(), free_port()
    page = follow("docs/feeding-prometheus.md",
                  {":9182": f":{port}", ":9090": f":{store_port}", ": 15s": ": 1s"})
    page.run("Working Set")
    agent = page.start()
    agent.wait_until(lambda: is_listening(port) and status_of(port) == 200, "the first read")
    page.run(r"^tacho_process_working_set_bytes\{")
    assert spawn(["promtool", "check", "config", tmp_path / "prometheus.yml"]).wait() == 0
    assert agent.stop() == 0

    (tmp_path / "store").mkdir()
    with Prometheus(tmp_path / "store", store_port) as store:
        store.wait_until_ready()
        page.interrupt(lambda: all(map(store.query, commands(page.text, "promql"))))


def test_instrumenting_a_server(follow, tacho, tmp_path):
    """test_echo_server.py produces the faults that the page goes on to."""
    port = free_port()
    built = shlex.join(["env", f"TACHO_APP_DIR={tmp_path}", f"{tacho.program.parent}/"])
    page = follow("docs/instrumenting.md", {"5050": port, "build/linux/": built})
    page.skip("scripts/build")
    server = page.start()
    server.wait_until(lambda: tacho.run("list", r"\Echo Server(blue)\*", status=None,
                                        env={"TACHO_APP_DIR": tmp_path}).stdout, "its counters")
    page.interrupt(r"Echo Server\(blue\)\\Bytes In/sec")
    assert server.stop() == 0

    page.skip("while sleep", "    (exec", "done")
    for _ in range(3):
        page.left[0] = f"{built}examples/{page.left[0]} --port {port}"
        page.interrupt(lambda: is_listening(port))


def test_counting_events(follow, udp_collector, tmp_path):
    statsd = udp_collector()
    page = follow("docs/counting-events.md", {":8125": f":{statsd.port}"})
    (tmp_path / "access.jsonl").write_text(blocks(page.text, "jsonl")[0])
    page.run(r"^/pay +1$")
    page.run(r"^ *200 .* 2$")
    page.run(r"Web\(200\)\\Requests +2$")
    page.interrupt(lambda: statsd.matching(r"\.web\.500\.requests:"))


def test_watching_dotnet(follow, dotnet):
    def work():
        ask(workload, "loop 2", "collect 0", "publish")

    workload = dotnet.start()
    page = follow("docs/watching-dotnet.md", {
        "Shop.Orders": "Workload.Meter", "Shop": "Workload", "--for 10m": "--for 2s -i 200ms",
        "tacho watch": "tacho watch -i 200ms"})
    page.flags = f"--proc-root {dotnet.proc}"
    work()
    page.run("Workload", status=1)  # This /proc has nothing but the application.
    page.interrupt(r"\(Workload\)", work)
    page.interrupt("Pause Time", work)
    page.interrupt(r"Workload/System\.", work)
    page.run(r"^\\\.NET Meter:Workload\.Meter")
    page.interrupt(r"Meter:Workload\.Meter", work)
    recorder = page.start()
    recorder.wait_until(lambda: work() or recorder.returncode == 0, "its end")
    page.run(r"^System\.")


def test_reading_a_customers_log(follow, shared_data, tcp_collector, tmp_path):
    graphite = tcp_collector()
    page = follow("docs/reading-a-log.md", {":2003": f":{graphite.port}"})
    shutil.copy(shared_data / "blg/BasicPerfCounters.blg", tmp_path / "web01.blg")
    page.run("Damage: +none")
    page.run(r"^\\Processor\(_Total\)")
    page.interrupt("^http://127")
    page.run("Processor Time")
    assert len(page.run("busy").lines()) == 1 + 3
    page.run()
    assert "Processor Time" in (tmp_path / "web01.html").read_text()
    page.run()
    assert len((tmp_path / "web01.csv").read_text().splitlines()) == 1 + 11
    page.run()
    graphite.wait_for_line(r"pct_processor_time \S+ 13613\d{5}$")
