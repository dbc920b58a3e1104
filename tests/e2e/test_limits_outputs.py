"""The limits of docs/limits.md on the way to a receiver and to the log file, under a memory cap."""

import fcntl
import os
import re

import pytest

from support import blocks
from support.appinsights import environment
from support.capped_agent import CappedAgent, capped, interfaces
from support.clocks import Clocks
from support.events import write_lines
from support.files import replace
from support.http_server import endless
from support.limits import CAPS, limit_of
from support.network import LOOPBACK, free_port

pytestmark = pytest.mark.unsanitized


def output_of(agent, scheme):
    (output,) = [each for each in agent.ask("status")["outputs"] if each["name"].startswith(scheme)]
    return output


def posting_agent(tacho, server):
    return CappedAgent(tacho, "--to", f"remote-write+{server.url}/0#proxy=none")


@pytest.mark.parametrize("past", [0, 1])
def test_further_addresses_are_not_tried(tacho, tmp_path, tcp_collector, private_hosts, past):
    limit, named = limit_of("Addresses of a host, of each family")
    # The system puts those first that are most like its own address, and keeps the order of equals.
    hosts = [f"127.0.1.{number + 1}" for number in range(limit + past)]
    (tmp_path / "hosts").write_text("".join(f"{host} sink.test\n" for host in hosts))
    receiver = tcp_collector(hosts[-1])
    agent = CappedAgent(tacho, "--to", f"graphite://sink.test:{receiver.port}", under=private_hosts,
                        env={"RESOLV_MULTI": "on"})
    if past:
        agent.says_once(f"addresses past the {named}.*connection refused")
        assert not receiver.streams
    else:
        receiver.wait_for_line("rounds")


@pytest.mark.parametrize("past", [0, 1])
def test_further_redirects_are_not_followed(tacho, http_server, past):
    limit, _ = limit_of("Redirects of a request")
    server = http_server(script=[(307, b"", {"Location": f"/{number + 1}"})
                                 for number in range(limit + past)])
    agent = posting_agent(tacho, server)
    targets = [request.target for request in server.wait_for_requests(limit + 2)]
    assert targets == [f"/{number}" for number in [*range(limit + 1), 0]]
    agent.goes_on()
    assert agent.process.stderr.count(f"are followed, {limit} at most") == past


@pytest.mark.parametrize("what, files, option", [
    ("A password or a token of an output", 1, "token_file: text"),
    ("Headers of an output, in all", 4, "header_files: {a: text, b: text, c: text, d: text}")])
def test_too_much_from_files_fails_each_request(tacho, http_server, what, files, option):
    (limit, named), server = limit_of(what), http_server()
    replace(tacho.folder / "text", "x" * (limit // files + 1))
    replace(tacho.folder / "a.yaml", f"send: [{{url: 'otlp+{server.url}', proxy: none, {option}}}]")
    CappedAgent(tacho, "a.yaml").says_once(named)
    assert not server.heads
    replace(tacho.folder / "text", "x")
    server.wait_for_requests(1)


def test_an_endless_reply_is_not_read_to_its_end(tacho, http_server):
    limit, _ = limit_of("A receiver's reply")
    agent = posting_agent(tacho, http_server(
        script=[endless(b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 65536)]))
    agent.says_once(f"the reply did not end within {limit >> 10}KB")
    agent.says_once("remote-write.*: recovered")


@pytest.mark.parametrize("url", ["graphite://{}?queue_size=64KB",
                                 "otlp+http://{}#proxy=none&queue_size=64KB"])
def test_an_outage_that_fills_the_queue_names_its_size(tacho, url):
    agent = CappedAgent(tacho, *interfaces(tacho.folder, 50, 100),
                        "--to", url.format(f"{LOOPBACK}:{free_port()}"))
    agent.says_once("connection refused")
    agent.says_once("past the limit of 64KB")
    assert output_of(agent, url[:4])["dropped"] > 0


def test_a_queue_grows_only_so_far(tacho):
    limit, named = limit_of("A queue that grows to twice the largest round")
    # Each makes over five lines of 1,000 bytes, so that a round is over half the limit.
    flags = interfaces(tacho.folder, limit // 2 // 5 // 1000, 1000)[:2]
    run = tacho.start("run", *flags, "-c", r"\Network Interface(*)\*", "-i", "1s",
                      "--to", f"statsd://{LOOPBACK}:{free_port()}", under=capped(1024))
    run.wait_for_line(named, "stderr")


def test_a_line_without_a_time_waits_only_so_long(tacho, udp_collector, private_hosts):
    limit, named = limit_of("A value's wait for StatsD, statsite or DogStatsD")
    clocks, receiver = Clocks(tacho), udp_collector()
    agent = CappedAgent(tacho, "--to", f"statsd://sink.test:{receiver.port}", env=clocks.env,
                        under=private_hosts)
    agent.says_once("cannot resolve")
    stale = agent.ask("status")["rounds"] - 1
    clocks.let_pass(agent.process, limit + 1)
    (tacho.folder / "hosts").write_text(f"{LOOPBACK} sink.test\n")
    agent.says_once(named)
    receiver.wait_for_line(r"\.rounds")
    assert min(receiver.values(r"\.rounds")) >= stale > 0


def test_lines_past_those_that_wait_for_the_log_file_go_to_standard_error(tacho):
    limit, named = limit_of("Lines that wait for the log file")
    count = limit // 500
    (tacho.folder / "a.counters").write_text("".join(f"\\Nothing {number}\\{'x' * 800}\n"
                                                     for number in range(count)))
    os.mkfifo(tacho.folder / "log")
    with open(tacho.folder / "log", "r+b", buffering=0) as pipe:
        held = fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
        agent = CappedAgent(tacho, "a.counters", "--log-file", "log")
        agent.process.wait_for_line(f"Nothing {count - 1}", "stderr")
        agent.says_once(named)
        kept, logged = count - agent.process.stderr.count("Nothing "), b""
        os.set_blocking(pipe.fileno(), False)
        while logged.count(b"matches nothing") < kept:
            logged += agent.process.wait_until(pipe.read, "the lines that waited")
    assert limit < len(logged) <= limit + held + 200


def test_long_names_of_a_metric_are_cut(tacho):
    word, _ = limit_of("An object, a counter or a label's name, in a metric")
    host, _ = limit_of("A host, in remote write and OTLP")
    write_lines(tacho.folder / "log", [{"time": "2026-01-05T10:00:00Z", "host": "h" * (host + 1),
                                        "object": "o", "instance": "i", "counter": "c" * (word + 1),
                                        "value": 1, "labels": {"k" * (word + 1): "v"}}])
    (line,) = tacho.run("run", "--from", "log", "--to", "remote-write+http://127.0.0.1:1/",
                        "--dry-run", under=CAPS).lines()
    sizes = {letter: len(max(re.findall(f"{letter}+", line))) for letter in "ckh"}
    assert word - 2 <= sizes["c"] <= word and word - 2 <= sizes["k"] <= word and sizes["h"] == host


def test_application_insights_gets_no_further_names_in_a_window(tacho):
    limit, _ = limit_of("Names in a window of Application Insights")
    count = limit // 1000
    (tacho.folder / "capture").write_bytes(blocks.capture(
        [blocks.block(blocks.an_object(2, 100, count // 100, width=1000))]))
    run = tacho.run("run", "--from", "capture", "--to", "appinsights", "--dry-run",
                    env=environment("http://127.0.0.1:1"), under=capped(512))
    assert run.stderr.count(f"a window's names {limit >> 20}MB") == 1
    assert count // 4 < len(run.lines()) < count // 100 * 100


def test_a_csv_has_room_for_only_so_long_a_header(tacho):
    limit, named = limit_of("The header of a CSV that is written")
    (tacho.folder / "capture").write_bytes(blocks.with_long_names("x" * 2000, limit // 2000))
    run = tacho.run("watch", "--from", "capture", "--format", "csv", under=capped(1024), status=1)
    assert re.search(named, run.stderr) and not run.stdout
