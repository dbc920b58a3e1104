"""The limits of docs/limits.md on the server and the API, under a memory cap."""

import os
import re
import select
import socket
from contextlib import ExitStack

import pytest

from support.api import Api
from support.capped_agent import CappedAgent, capped
from support.limits import limit_of
from support.logs import perfmon_csv
from support.network import LOOPBACK
from support.waiting import TIMEOUT_S, wait_for

pytestmark = pytest.mark.unsanitized

ROUNDS = r"\Tacho\Rounds"
TRAFFIC = r"\Network Interface(*)\Bytes Total/sec"


def refusal(api, *args, **options):
    return api.ask(*args, **options)["error"]["message"]


def interfaces(folder, count):
    (folder / "proc/1/net").mkdir(parents=True)
    (folder / "proc/1/net/dev").write_text("".join(f"e{n}:{' 1' * 16}\n" for n in range(count)))
    return "--proc-root", "proc", "-c", TRAFFIC


def view(tacho, *args):
    return Api.of_view(tacho.start("view", *args, under=capped(1024), env={"TMPDIR": tacho.folder}))


def test_a_request_past_a_limit_is_told_the_figure(tacho):
    agent = CappedAgent(tacho, "--history", "history.tacho")
    limit, named = limit_of("Paths in a request")
    agent.ask("series", path=[ROUNDS] * limit)
    assert re.search(named, refusal(agent, "series", path=[ROUNDS] * (limit + 1), status=400))

    limit, _ = limit_of("A query in a request")
    assert f"over {limit >> 10} KiB" in refusal(agent, "query", " " * (limit + 1), status=413)

    limit, _ = limit_of("A request's head")
    assert agent.fetch("/healthz", headers={"A": "a" * (limit - 200)}).status == 200
    response = agent.fetch("/healthz", headers={"A": "a" * limit})
    assert response.status == 431 and f"over {limit >> 10} KiB" in response.body.decode()

    limit, _ = limit_of("Live streams")
    with ExitStack() as stack:
        for _ in range(limit):
            stack.enter_context(agent.live(ROUNDS))
        assert f"the limit is {limit}" in refusal(agent, "live", path=ROUNDS, status=503)


def test_the_stalest_connection_gives_way(tacho):
    limit, _ = limit_of("Connections")
    agent = CappedAgent(tacho)
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection((LOOPBACK, agent.port), TIMEOUT_S))
                   for _ in range(limit + 1)]
        assert clients[0].recv(1) == b""
        clients[1].sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert clients[1].recv(12) == b"HTTP/1.1 200"
        agent.goes_on()


def test_requests_wait_up_to_a_limit(tacho, tmp_path):
    limit, _ = limit_of("Requests that wait")
    agent = CappedAgent(tacho, "--history", "history.tacho")
    wait_for((tmp_path / "history.tacho").exists)
    agent.goes_on()
    # The agent goes on with the file that it has open, and whoever opens the name waits.
    (tmp_path / "history.tacho").rename(tmp_path / "moved")
    os.mkfifo(tmp_path / "history.tacho")
    with ExitStack() as stack:
        asked = [agent.send("/api/v1/query", "counters | count") for _ in range(1 + limit + 1)]
        for connection in asked:
            stack.callback(connection.close)
        sockets = {connection.sock: connection for connection in asked}
        assert select.select(sockets, [], [], TIMEOUT_S)[0]
        agent.goes_on()
        (refused,) = select.select(sockets, [], [], 0)[0]
        response = sockets[refused].getresponse()
        assert response.status == 503 and f"the limit is {limit}" in response.read().decode()


def test_a_stream_and_the_tree_leave_out_further_series(tacho, tmp_path):
    limit, named = limit_of("Series in a stream")
    agent = CappedAgent(tacho, *interfaces(tmp_path, limit + 1))
    with agent.live(TRAFFIC) as stream:
        wait_for(lambda: stream.next_round() and stream.notices, "a notice")
        assert len(stream.next_round().keys() - {"t"}) == limit
        (notice,) = stream.notices
    assert re.search(named, notice)

    listed, _ = limit_of("Instances that the tree lists for an object")
    entry = agent.objects()["Network Interface"]
    assert (len(entry["instances"]), entry["more_instances"]) == (listed, limit + 1 - listed)


def test_the_tree_holds_as_many_objects_as_a_file(tacho, tmp_path):
    limit, _ = limit_of("Objects, over all hosts")
    paths = [rf"\o{number}\c" for number in range(limit)]
    (tmp_path / "log.csv").write_text(perfmon_csv(paths, [[1] * limit]))
    assert len(view(tacho, "log.csv").objects()) == limit_of("Objects in the tree")[0]


def test_a_tree_of_too_many_names_is_refused(tacho, tmp_path):
    limit, _ = limit_of("Objects, counters and instances in the tree, together")
    paths = [rf"\o({number})\c" for number in range(limit - 1)]
    (tmp_path / "log.csv").write_text(perfmon_csv(paths, [[1] * len(paths)]))
    api = Api.of_view(tacho.start("view", "log.csv", under=capped(2048),
                                  env={"TMPDIR": tacho.folder}))
    assert f"of {limit} names" in refusal(api, "tree", status=422)


def test_view_collects_no_further_paths(tacho):
    limit, named = limit_of("Paths in all streams, under `view`")
    api = view(tacho, "-i", "200ms")
    paths = [ROUNDS] + [rf"\Tacho\c{number}" for number in range(limit)]
    with api.live(*paths[:256]) as first, api.live(*paths[256:limit]) as second, \
            api.live(ROUNDS, paths[limit]) as third:
        for stream in first, second, third:
            stream.next_round()
        assert first.notices == second.notices == [] and re.search(named, *third.notices)
        third.wait_for(lambda values: ROUNDS in values)


def test_large_answers_are_cut_or_refused(tacho, tmp_path):
    paths = [rf"\o({number})\c" for number in range(200)]
    (tmp_path / "log.csv").write_text(perfmon_csv(paths, [[1 / 3] * len(paths)] * 6000))
    api = view(tacho, "log.csv")

    result = api.ask("query", "counters | project value")
    assert result["truncated"] and len(result["rows"]) == limit_of("Rows of a query's result")[0]
    wide = api.fetch("/api/v1/query", f"counters | project a = '{'x' * 1000}'").body
    assert b'"truncated":true' in wide[-200:] and len(wide) >> 20 == 16

    _, named = limit_of("Any other answer")
    assert re.search(named, refusal(api, "series", path=r"\o(*)\c", top=200, points=6000,
                                    status=422))
    assert len(api.ask("series", path=r"\o(*)\c", top=200, points=10)["series"]) == 200
