"""`--listen`: the HTTP server, its reloads, and clients that misbehave."""

import gzip
import http.client
import os
import signal
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.network import LOOPBACK, connect, free_port
from support.scraping import fetch, names_in, scrape, status_of, values_in
from support.waiting import wait_for

OPENMETRICS = "application/openmetrics-text"
PROMETHEUS_ACCEPTS = (f"{OPENMETRICS};version=1.0.0,{OPENMETRICS};version=0.0.1;q=0.75,"
                      "text/plain;version=0.0.4;q=0.5,*/*;q=0.1")
REQUEST = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
MAX_CLIENTS = 256
LARGE_BYTES = 5 << 20


@pytest.fixture
def serve(tacho):
    """serve(*args) gives an agent that is healthy at its `port`."""
    def start(*args, interval="100ms", **options):
        port = free_port()
        agent = tacho.start("run", "--listen", port, "-i", interval, *args, **options)
        agent.port = port
        agent.wait_until(lambda: status_of(port) == 200, "health")
        return agent

    return start


def answer_to(port, request):
    with connect(port, request) as client, client.makefile("rb") as stream:
        return stream.read()


def wait_for_rounds(port, count):
    goal = scrape(port)["tacho_tacho_rounds"] + count
    wait_for(lambda: scrape(port)["tacho_tacho_rounds"] >= goal, f"{count} more rounds")


def many_interfaces(folder):
    """A made-up /proc, for an exposition larger than the system's socket buffers."""
    (folder / "proc/1/net").mkdir(parents=True)
    lines = [f"{number:01000}: " + "1 " * 16 for number in range(500)]
    (folder / "proc/1/net/dev").write_text("\n".join(["Inter-|", " face |", *lines, ""]))
    return ("--proc-root", folder / "proc", "-c", r"\Network Interface(*)\*",
            "-c", r"\Tacho\Rounds", "-c", r"\Tacho Output\Errors")


def test_a_scrape_serves_the_priming_read_and_causes_no_other(serve):
    port = serve("-c", r"\System\Context Switches/sec", interval="1h").port
    first = scrape(port)
    assert first["tacho_system_context_switches_total"] > 0
    assert scrape(port) == first


@pytest.mark.parametrize("accept, is_openmetrics", [
    ("*/*", False), ("", False), (PROMETHEUS_ACCEPTS, True), (OPENMETRICS.upper(), True),
    (f"text/plain, {OPENMETRICS};q=0.9", False), (f"{OPENMETRICS}; q=0.0", False),
])
def test_accept_chooses_the_format(serve, accept, is_openmetrics):
    response = fetch(serve("-c", r"\Tacho\% Processor Time").port, headers={"Accept": accept})
    text, family = response.body.decode(), "tacho_tacho_processor_time_seconds"
    if is_openmetrics:
        assert response.headers["Content-Type"] == f"{OPENMETRICS}; version=1.0.0; charset=utf-8"
        assert f"# TYPE {family} counter\n# UNIT {family} seconds\n{family}_total " in text
        assert text.endswith("\n# EOF\n")
    else:
        assert response.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
        assert f"# TYPE {family}_total counter\n{family}_total " in text
        assert "# EOF" not in text


def test_gzip_holds_the_same_text(serve):
    port = serve("-c", r"\Processor\*", "-c", r"\Process\*", interval="1h").port
    plain = fetch(port, headers={"Accept-Encoding": "br, gzip;q=0"})
    assert "Content-Encoding" not in plain.headers
    for accept in ["*/*", OPENMETRICS]:
        packed = fetch(port, headers={"Accept-Encoding": "deflate, GZIP", "Accept": accept})
        assert packed.headers["Content-Encoding"] == "gzip"
        assert values_in(gzip.decompress(packed.body).decode()) == values_in(plain.body.decode())


def test_methods_and_paths_on_one_connection(serve):
    connection = http.client.HTTPConnection(LOOPBACK, serve(interval="1h").port)

    def ask(method, path):
        connection.request(method, path)
        response = connection.getresponse()
        assert not response.will_close
        return response.status, response.read(), response.headers

    _, body, _ = ask("GET", "/metrics?collect[]=cpu")
    status, _, headers = ask("HEAD", "/metrics")
    assert (status, int(headers["Content-Length"])) == (200, len(body))
    assert ask("GET", "/healthz")[:2] == (200, b"ok\n")
    assert ask("GET", "/metrics/")[0] == 404
    status, _, headers = ask("DELETE", "/metrics")
    assert (status, headers["Allow"]) == (405, "GET, HEAD")
    connection.close()


def test_an_odd_request_gets_one_answer_and_then_the_end(serve):
    port = serve().port
    for request, status in [
        (b"\x16\x03\x01\x02\x00", 400),
        (b"GET /" + b"a" * 100_000, 431),
        (b"GET /metrics HTTP/1.1\r\n" + b"a: b\r\n" * 10_000, 431),
        (b"POST /metrics HTTP/1.1\r\nContent-Length: 1000000000000\r\n\r\n" + b"a" * 50_000, 405),
        (b"GET /healthz HTTP/1.0\r\n\r\n", 200),
        (REQUEST * 3, 200),
    ]:
        answer = answer_to(port, request)
        assert answer.startswith(b"HTTP/1.1 %d " % status)
        assert answer.count(b"HTTP/1.1 ") == answer.count(b"Connection: close") == 1


def test_hundreds_of_bad_clients_hold_up_nothing(serve, tmp_path):
    agent = serve(*many_interfaces(tmp_path), interval="500ms")
    wait_for(lambda: len(fetch(agent.port).body) > LARGE_BYTES, "the interfaces")
    with ExitStack() as stack:
        for kind in [b"", b"GET /metr", b"GET /" + b"a" * 20_000, REQUEST]:
            for _ in range(150):
                stack.enter_context(connect(agent.port, kind))
            assert status_of(agent.port, "/metrics") == 200
        trickler = stack.enter_context(connect(agent.port, REQUEST[:1]))
        wait_for_rounds(agent.port, 2)
        for byte in REQUEST[1:]:
            trickler.send(bytes([byte]))
        assert trickler.recv(12) == b"HTTP/1.1 200"
        assert len(os.listdir(f"/proc/{agent.pid}/fd")) < MAX_CLIENTS + 40
        assert agent.stop() == 0


def test_the_end_of_a_run_does_not_wait_for_clients(serve):
    # Unlike a signal, the time limit sets off no timer that would force the exit.
    agent = serve("--for", "3s")
    with connect(agent.port), connect(agent.port, REQUEST):
        assert agent.wait() == 0


def test_health_fails_while_rounds_have_stopped(serve, udp_collector):
    # Once nobody reads what the agent echoes, its loop is stuck.
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as echoed, open(writer, "wb") as stdout:
        agent = serve("--to", f"statsd://{udp_collector().address}", "--echo",
                      "-c", r"\Processor\*", "-c", r"\Memory\*", "-c", r"\Process\*",
                      stdout=stdout)
        agent.wait_until(lambda: status_of(agent.port) == 503, "ill health")
        assert fetch(agent.port, "/healthz").body == b"rounds have stopped\n"
        assert "tacho_memory_total_bytes" in scrape(agent.port)
        os.set_blocking(reader, False)
        agent.wait_until(lambda: (echoed.read(1 << 20), status_of(agent.port))[1] == 200, "health")


def test_echo_prints_only_what_goes_to_a_receiver(tacho, udp_collector):
    receiver = udp_collector()
    printed = tacho.run("run", "--listen", free_port(), "--echo", "-c", r"\System\Threads",
                        "--to", f"statsd://{receiver.address}", "-n", 1, "-i", "100ms").lines()
    assert len(printed) == 1 and printed[0].endswith("|g")


def test_a_taken_port_fails_the_start_but_not_check_or_a_dry_run(tacho, tmp_path):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        (tmp_path / "tacho.yaml").write_text(f"{{listen: {port}, interval: 100ms}}")
        url = f"http://{LOOPBACK}:{port}/metrics"
        failed = tacho.run("run", "tacho.yaml", status=1)
        assert f"{url}: cannot listen: address already in use" in failed.stderr
        assert url in tacho.run("check", "tacho.yaml").stdout
        printed = tacho.run("run", "tacho.yaml", "--dry-run", "-n", 1).stdout
        assert values_in(printed)["tacho_system_threads"] > 0


def test_a_wrong_address_is_named(tacho, tmp_path):
    assert "--listen: expected a port" in tacho.run("run", "--listen", "70000", status=2).stderr
    (tmp_path / "tacho.yaml").write_text("interval: 1s\nlisten: web01:9182")
    assert "tacho.yaml:2: listen: expected an IP" in tacho.run("run", "tacho.yaml", status=1).stderr


def test_ipv6(tacho):
    try:
        port = free_port("::1")
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    agent = tacho.start("run", "--listen", f"[::1]:{port}")
    agent.wait_until(lambda: status_of(port, host="::1") == 200, "health")


def test_reloads_keep_or_move_the_server(tacho, tmp_path):
    config = tmp_path / "tacho.yaml"
    first, second = free_port(), free_port()

    def reload(text, outcome, count=1):
        config.write_text(f"interval: 100ms\ncollect: [\\System\\Threads, \\Tacho\\Rounds]\n{text}")
        agent.signal(signal.SIGHUP)
        agent.wait_for_line(outcome, "stderr", count)

    config.write_text(f"interval: 100ms\nlisten: {first}")
    agent = tacho.start("run", config)
    agent.wait_until(lambda: status_of(first) == 200, "health")
    with connect(first) as kept:
        reload(f"listen: {LOOPBACK}:{first}\nnames: windows_exporter", "settings reloaded")
        wait_for(lambda: "windows_system_threads" in scrape(first), "the new names")
        assert not any("processor_user" in name for name in names_in(scrape(first)))
        kept.sendall(REQUEST)
        assert kept.recv(12) == b"HTTP/1.1 200"

    with socket.create_server((LOOPBACK, second)):
        reload(f"listen: {second}", "keeping the old ones.*address already in use")
    wait_for_rounds(first, 2)
    assert "windows_system_threads" in scrape(first)

    reload(f"listen: {second}", "settings reloaded", 2)
    agent.wait_until(lambda: status_of(second) == 200, "health at the new address")
    assert "tacho_system_threads" in scrape(second)
    assert status_of(first) is None


def test_a_series_stays_between_its_rounds_and_goes_with_its_process(serve, spawn, tmp_path):
    sleeper = spawn(["sleep", "1000"])
    (tmp_path / "tacho.yaml").write_text(r"""collect:
      - '\Process(sleep*)\Thread Count'
      - {path: '\System\Threads', interval: 1h}""")
    port = serve("tacho.yaml").port

    def is_served():
        return any(f'pid="{sleeper.pid}"' in series for series in scrape(port))

    wait_for(is_served, "the process")
    sleeper.stop()
    wait_for(lambda: not is_served(), "its end")
    assert "tacho_system_threads" in scrape(port)


def test_a_source_that_stays_slow_is_served_between_its_answers(serve, tmp_path):
    snmp = tmp_path / "proc/net/snmp"
    snmp.parent.mkdir(parents=True)
    os.mkfifo(snmp)
    # The first read waits for the pipe, and so does each later one.
    threading.Thread(target=snmp.write_text, args=["Tcp: CurrEstab\nTcp: 1\n"], daemon=True).start()
    agent = serve("--proc-root", tmp_path / "proc", "-c", r"\TCPv4\Connections Established",
                  "-c", r"\Tacho\Rounds")
    name = "tacho_tcpv4_connections_established"

    def is_served_after_more_rounds():
        wait_for_rounds(agent.port, 3)
        snmp.write_text("Tcp: CurrEstab\nTcp: 7\n")
        wait_for_rounds(agent.port, 3)
        return scrape(agent.port).get(name) == 7

    # An answer may chance to fall within a round.
    wait_for(is_served_after_more_rounds, "a late value that stays")


@pytest.mark.unsanitized
def test_zlib_is_loaded_only_for_a_server(serve, tacho, udp_collector):
    receiver = udp_collector()
    sender = tacho.start("run", "-i", "100ms", "--to", f"statsd://{receiver.address}")
    receiver.wait_for_line("threads")
    assert "libz." not in Path(f"/proc/{sender.pid}/maps").read_text()
    assert "libz." in Path(f"/proc/{serve().pid}/maps").read_text()


def test_without_zlib_it_says_so_and_serves_plain_text(serve, tmp_path):
    (tmp_path / "libz.so.1").write_text("not a library")
    agent = serve(env={"LD_LIBRARY_PATH": tmp_path})
    agent.wait_for_line("serving without gzip: cannot load zlib", "stderr")
    assert scrape(agent.port, headers={"Accept-Encoding": "gzip"})
