"""tacho.exe serves /metrics."""

import gzip
import os
import socket
from contextlib import ExitStack

import pytest

from support.network import LOOPBACK, free_port
from support.scraping import fetch, objections_to, status_of, values_in


def test_it_serves_gzip_among_silent_clients_and_keeps_its_port(wine):
    port = free_port()
    agent = wine.start("run", "--listen", port, "--set", "system", "--set", "process")
    agent.wait_until(lambda: status_of(port) == 200 and b"threads" in fetch(port).body, "a round")

    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(socket.create_connection((LOOPBACK, port)))
        text = gzip.decompress(fetch(port, headers={"Accept-Encoding": "gzip"}).body).decode()
    assert values_in(text)["tacho_memory_available_bytes"] > 0
    assert objections_to(text) == []
    assert "cannot listen" in wine.run("run", "--listen", port, status=1).stderr


def test_windows_exporters_dashboards_find_the_size_of_memory(stage):
    stage.replay("Memory")
    agent = stage.run("run", "--listen", 9182, "--names", "windows_exporter", "--dry-run", "-n", 1)
    found = values_in(agent.stdout)
    assert found["windows_memory_physical_total_bytes"] == pytest.approx(
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), abs=1 << 20)
    assert found["windows_memory_physical_free_bytes"] // (1 << 20) == 107
    assert stage.run("list", r"\Memory\Total Bytes").lines() == [r"\Memory\Total Bytes"]
