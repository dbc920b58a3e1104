"""tacho.exe serves /metrics."""

import gzip
import socket
from contextlib import ExitStack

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
