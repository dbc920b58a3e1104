"""The limits of docs/limits.md on the server's clients, under a memory cap. Shifted clocks stand in
for the waits."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest

from support.capped_agent import TRAFFIC, CappedAgent, interfaces
from support.clocks import Clocks
from support.limits import limit_of
from support.network import connect
from support.waiting import wait_for

pytestmark = pytest.mark.unsanitized

GET = "GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n"
HEALTH, METRICS = GET.format("/healthz").encode(), GET.format("/metrics").encode()
STREAM = GET.format(f"/api/v1/live?path={quote(TRAFFIC)}").encode()
LAG = "What a stream's reader is behind"
LARGE_BYTES = 5 << 20  # More than the system's buffers hold.


def large_agent(tacho, **options):
    agent = CappedAgent(tacho, *interfaces(tacho.folder, 5000, 1000), **options)
    wait_for(lambda: len(agent.fetch("/metrics").body) > LARGE_BYTES, "the interfaces")
    return agent


def assert_reset(client):
    with pytest.raises(ConnectionResetError):
        while client.recv(1 << 20):
            pass


def test_the_stalest_connection_gives_way(tacho):
    limit, named = limit_of("Connections")
    agent = CappedAgent(tacho)
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(agent.port)) for _ in range(limit + 1)]
        assert clients[0].recv(1) == b""
        clients[1].sendall(HEALTH)
        assert clients[1].recv(12) == b"HTTP/1.1 200"
        agent.wait_for_cutoff(named)


def test_a_later_request_is_waited_for_longer_than_the_first(tacho):
    (first_s, named), (later_s, _) = (limit_of("The wait for a request", place) for place in (0, 1))
    clocks = Clocks(tacho)
    agent = CappedAgent(tacho, env=clocks.env)
    with connect(agent.port, HEALTH[:-1]) as slow, connect(agent.port, HEALTH) as kept:
        assert kept.recv(1000).startswith(b"HTTP/1.1 200")
        agent.cuts_off_after(clocks, first_s, named)
        assert slow.recv(1) == b""

        clocks.let_pass(agent.process, later_s - 6 * first_s)
        agent.goes_on()
        kept.sendall(HEALTH)
        assert kept.recv(1000).startswith(b"HTTP/1.1 ")
        agent.goes_on()
        clocks.let_pass(agent.process, later_s + 1)
        agent.goes_on()
        assert kept.recv(1) == b""


def test_a_client_that_takes_nothing_is_reset(tacho):
    limit, named = limit_of("The time to take each 64 KB of an answer")
    clocks = Clocks(tacho)
    agent = large_agent(tacho, env=clocks.env)
    with connect(agent.port, METRICS) as client:
        agent.cuts_off_after(clocks, limit, named)
        assert_reset(client)


def test_clients_that_do_not_read_cannot_keep_round_after_round(tacho):
    what = "Different answers that slow clients are still being sent"
    (count, named), (size, _) = limit_of(what), limit_of(what, 1)
    agent = large_agent(tacho)
    with ExitStack() as stack:
        clients = []
        while agent.ask("status")["outputs"][0]["errors"] == 0:
            assert len(clients) <= count
            clients.append(stack.enter_context(connect(agent.port, METRICS)))
            agent.goes_on()
        agent.wait_for_cutoff(f"{named} answers and {size >> 20} MB")
        assert_reset(clients[0])


def test_a_streams_reader_that_falls_behind_is_reset(tacho):
    agent = large_agent(tacho)
    with connect(agent.port, STREAM) as client:
        agent.wait_for_cutoff(limit_of(LAG)[1])
        assert_reset(client)
