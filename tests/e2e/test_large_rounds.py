"""Rounds of more lines than go out at once."""

import re
from collections import Counter

import pytest

from bench.harness import many_series
from bench.harness.allocations import AllocationCounter
from support.waiting import wait_for

# The applications are built with the benchmarks.
pytestmark = pytest.mark.unsanitized

RUN = ["run", "--host", "h", "-i", "1s", "-c", many_series.PATH]


def published(tacho, count):
    return many_series.published(tacho.program.parent, count)


@pytest.mark.parametrize("url", ["statsd://{}", "graphite+udp://{}?packet_size=1432"])
def test_a_receiver_gets_just_the_lines_that_were_made(tacho, udp_collector, url):
    receiver = udp_collector()
    with published(tacho, 10000) as env:
        run = tacho.run(*RUN, "-n", "1", "--to", url.format(receiver.address), "--echo", env=env)
    receiver.close()
    assert len(run.lines()) == 10000
    assert Counter(receiver.lines()) == Counter(run.lines())
    assert all(datagram.endswith(b"\n") for datagram in receiver.datagrams)


def test_statsd_understands_a_round_of_several_bursts(tacho, statsd):
    """No more than its buffer holds, however busy the machine is."""
    with published(tacho, 1200) as env:
        run = tacho.run(*RUN, "-n", "1", "--to", f"statsd://{statsd.address}", "--echo", env=env)
    made = dict(re.findall(r"(.*):(.*)\|g", run.stdout))
    assert len(made) == 1200
    assert statsd.bad_lines() == 0
    assert statsd.gauges() == {name: float(value) for name, value in made.items()}


def test_the_queue_grows_to_hold_a_round(tacho, tcp_collector):
    receiver = tcp_collector()
    with published(tacho, 32000) as env:
        run = tacho.start(*RUN, "--to", f"graphite://{receiver.address}?prefix={'p' * 100}",
                          "--host", "h" * 200, env=env)
        wait_for(lambda: receiver.streams and receiver.streams[0].count(b"\n") >= 32000, "a round")
    assert len({line.split()[0] for line in receiver.lines()[:32000]}) == 32000
    assert len(receiver.streams[0]) > 8 << 20
    assert "dropping" not in run.stderr


@pytest.mark.parametrize("scheme", ["statsd", "graphite"])
def test_a_steady_round_allocates_nothing(tacho, tmp_path, udp_collector, tcp_collector, scheme):
    receiver = tcp_collector() if scheme == "graphite" else udp_collector()
    allocations = AllocationCounter(tacho.program.parent, tmp_path)

    def count_after(rounds):
        wanted = len(receiver.lines()) + rounds * 4000
        wait_for(lambda: len(receiver.lines()) >= wanted, f"{rounds} more rounds")
        return allocations.read()

    with published(tacho, 4000) as env:
        tacho.start(*RUN, "-i", "300ms", "--to", f"{scheme}://{receiver.address}",
                    env=env | allocations.env)
        assert count_after(3) > 0
        # A stall of the machine lets two rounds wait at once, which does take memory.
        wait_for(lambda: allocations.read() == count_after(3), "three rounds without allocation")
