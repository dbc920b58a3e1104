"""What each output sends, read back from real receivers where there is one."""

import os
import re
import time

import pytest

from support.load import Load
from support.waiting import wait_for

# Long enough that no source misses a round on a loaded machine: these tests count values.
RUN = ["run", "--host", "Web01", "-i", "500ms"]
MEMORY = ["-c", r"\Memory\Available MBytes"]
NUMBER = r"-?\d+(\.\d+)?"


@pytest.fixture
def named_process(spawn, tmp_path):
    """named_process(name) starts a process that goes by those bytes, and returns its pid."""
    return lambda name: Load(spawn, name, tmp_path).pid


def unique(ending=b""):
    """A process name that no other run of these tests has."""
    return b"t%d" % os.getpid() + ending


def counter_of(name, counter):
    return ["-c", rf"\Process({name.decode()})\{counter}"]


@pytest.fixture
def negative_nice(named_process):
    """The name of a process whose Nice is -7."""
    try:
        os.setpriority(os.PRIO_PROCESS, named_process(unique()), -7)
    except PermissionError:
        pytest.skip("a negative nice value takes CAP_SYS_NICE")
    return unique()


def test_statsd_understands_every_line(tacho, statsd, named_process):
    pid = named_process(unique())
    tacho.run(*RUN, "-n", "2", "--set", "system", *counter_of(unique(), "ID Process"),
              "--to", f"statsd://{statsd.address}?prefix=Servers")
    assert statsd.wait_for_gauge(f"Servers.web01.process.{unique().decode()}.id_process") == pid
    assert statsd.wait_for_gauge("Servers.web01.memory.available_mbytes") > 0
    assert statsd.bad_lines() == 0


def test_a_negative_gauge_does_not_add_up_in_statsd(tacho, statsd, negative_nice):
    tacho.run(*RUN, "-n", "3", *counter_of(negative_nice, "Nice"),
              "--to", f"statsd://{statsd.address}")
    statsd.settle()
    assert statsd.gauges() == {f"web01.process.{negative_nice.decode()}.nice": -7}


@pytest.mark.parametrize("scheme", ["graphite", "graphite+udp"])
def test_carbon_stores_the_value_at_its_time(tacho, carbon, negative_nice, scheme):
    # One round, to a name: the value has to wait for the lookup and the connection.
    arguments = [*RUN, "-n", "1", *counter_of(negative_nice, "Nice")]
    before = int(time.time())
    run = tacho.run(*arguments, "--to", f"{scheme}://localhost:{carbon.port}")
    points = carbon.wait_for_points(f"web01.process.{negative_nice.decode()}.nice")
    [(second, value)] = points.items()
    assert value == -7
    assert before <= second <= time.time()
    assert "warning" not in run.stderr


def test_several_outputs_get_the_same_round(tacho, udp_collector, tcp_collector, named_process):
    name, pid = unique().decode(), named_process(unique())
    dotted = rf"web01\.process\.{name}\.id_process"
    expected = {
        "statsd": rf"{dotted}:{pid}\|g",
        "statsite": rf"{dotted}:{pid}\|kv",
        "dogstatsd": rf"process\.id_process:{pid}\|g\|#host:web01,instance:{name},pid:{pid}(,.*)?",
        "graphite": rf"{dotted} {pid} \d{{10}}",
    }
    receivers = {scheme: tcp_collector() if scheme == "graphite" else udp_collector()
                 for scheme in expected}
    outputs = [f"--to={scheme}://{receiver.address}" for scheme, receiver in receivers.items()]
    tacho.run(*RUN, "-n", "3", *counter_of(unique(), "ID Process"), *outputs)
    for scheme, receiver in receivers.items():
        receiver.wait_for_line(f"^{expected[scheme]}$", count=3)
        assert len(receiver.lines()) == 3


@pytest.mark.parametrize("scheme", ["statsd", "graphite"])
def test_ipv6(tacho, udp_collector, tcp_collector, scheme):
    try:
        receiver = (tcp_collector if scheme == "graphite" else udp_collector)("::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    tacho.run(*RUN, "-n", "1", *MEMORY, "--to", f"{scheme}://{receiver.address}")
    receiver.wait_for_line(r"^web01\.memory\.available_mbytes[: ]\d")


@pytest.mark.parametrize("query, size", [("", 512), ("?packet_size=1432", 1432)])
def test_datagrams_are_filled_with_whole_lines(tacho, udp_collector, query, size):
    receiver = udp_collector()
    tacho.run(*RUN, "-n", "1", "-c", r"\Memory\*", "-c", r"\Processor(*)\*", "-c", r"\System\*",
              "--to", f"statsd://{receiver.address}{query}")
    receiver.close()
    datagrams = receiver.datagrams
    assert len(datagrams) > 1
    for datagram in datagrams:
        assert len(datagram) <= size
        assert re.fullmatch(rf"([\w.-]+:{NUMBER}\|g\n)+", datagram.decode())
    for datagram, following in zip(datagrams, datagrams[1:]):
        assert len(datagram) + following.index(b"\n") + 1 > size


def test_a_dry_run_prints_what_a_real_run_sends(tacho, udp_collector, named_process):
    named_process(unique())
    dry, real = udp_collector(), udp_collector()
    arguments = [*RUN, "-n", "2", *counter_of(unique(), "ID Process"), "--to"]
    printed = tacho.run(*arguments, f"dogstatsd://{dry.address}", "--dry-run").stdout_bytes
    tacho.run(*arguments, f"dogstatsd://{real.address}")
    wait_for(lambda: len(real.datagrams) == 2, "both rounds")
    dry.close()
    assert printed == b"".join(real.datagrams)
    assert dry.datagrams == []


ODD_ENDINGS = [b"\nx:1|c", b" 1 2\ny", b"|#a:b,c", b";a=b", b"(\xff\xfe)", b"\xc2\xa0\xe3\x80\x80",
               b"/../..", b"\r[*]\\"]


@pytest.mark.parametrize("url, line", [
    ("statsd://h", r"web01\.process\.[a-z0-9_-]+\.id_process:{pid}\|g"),
    ("statsite://h?names=perftap", r"web01\.process[^ \t\r:|]+:{pid}\|kv"),
    ("dogstatsd://h", r"process\.id_process:{pid}\|g\|#host:web01,instance:[^\s,|]+,pid:{pid}.*"),
    ("graphite://h?names=perftap", r"web01\.process[^\s;/]+ {pid} \d+"),
    ("graphite://h?tags=true",
     r"process\.id_process;host=Web01;instance=[^\s;]+;pid={pid}\S* {pid} \d+"),
])
def test_odd_process_names_make_one_sound_line_each(tacho, named_process, url, line):
    pids = [named_process(unique(ending)) for ending in ODD_ENDINGS]
    run = tacho.run(*RUN, "-n", "1", *counter_of(unique(b"*"), "ID Process"), "--dry-run",
                    "--to", url)
    lines = run.stdout.splitlines()
    assert len(lines) == len(pids)
    for pid in pids:
        assert any(re.fullmatch(line.format(pid=pid), printed) for printed in lines), lines


def test_real_receivers_take_odd_process_names(tacho, statsd, carbon, named_process):
    pids = sorted(named_process(unique(ending)) for ending in ODD_ENDINGS)
    tacho.run(*RUN, "-n", "1", *counter_of(unique(b"*"), "ID Process"),
              "--to", f"statsd://{statsd.address}",
              "--to", f"graphite://{carbon.address}?names=perftap")
    assert statsd.bad_lines() == 0
    assert sorted(statsd.gauges().values()) == pids

    def stored():
        return sorted(value for name in carbon.names() for value in carbon.points(name).values())

    carbon.wait_until(lambda: stored() == pids, "one series for each process")


def test_two_series_with_one_name_are_reported_and_never_mixed(tacho, named_process):
    named_process(unique(b" x"))
    named_process(unique(b".x"))
    run = tacho.run(*RUN, "-n", "3", *counter_of(unique(b"*"), "ID Process"), "--dry-run",
                    "--to", "statsd://h")
    assert len(run.lines()) == 3
    assert len(set(run.lines())) == 1
    assert run.stderr.count("would have the same name") == 1
