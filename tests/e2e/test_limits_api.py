"""The limits of docs/limits.md on the API, under a memory cap."""

import os
import re
import select
from contextlib import ExitStack, closing

import pytest

from bench.harness.usage import cpu_ns
from support.capped_agent import TRAFFIC, CappedAgent, capped_view, interfaces
from support.clocks import Clocks
from support.limits import limit_of
from support.logs import perfmon_csv
from support.waiting import TIMEOUT_S, wait_for

pytestmark = pytest.mark.unsanitized

ROUNDS = r"\Tacho\Rounds"


def refusal(api, *args, **options):
    return api.ask(*args, **options)["error"]["message"]


def test_a_request_past_a_limit_is_told_the_figure(tacho):
    agent = CappedAgent(tacho, "--history", "history.tacho")
    limit, named = limit_of("Paths in a request")
    agent.ask("series", path=[ROUNDS] * limit)
    assert re.search(named, refusal(agent, "series", path=[ROUNDS] * (limit + 1), status=400))

    limit, _ = limit_of("Points of a series in a request")
    agent.ask("series", path=ROUNDS, points=limit)
    assert f"to {limit}" in refusal(agent, "series", path=ROUNDS, points=limit + 1, status=400)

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


def stuck_agent(tacho, **options):
    """It goes on with the history that it has open, and whoever opens that name waits."""
    agent, file = CappedAgent(tacho, "--history", "h.tacho", **options), tacho.folder / "h.tacho"
    wait_for(file.exists)
    agent.goes_on()
    file.rename(tacho.folder / "moved")
    os.mkfifo(file)
    return agent


def test_requests_wait_up_to_a_limit(tacho):
    limit, _ = limit_of("Requests that wait")
    queries, ranges = (limit_of("Work at a time", place)[0] for place in range(2))
    agent = stuck_agent(tacho)
    with ExitStack() as stack:
        asked = [agent.send("/api/v1/series", path=ROUNDS) for _ in range(ranges + 1)]
        asked += [agent.send("/api/v1/query", "counters | count") for _ in range(queries + limit)]
        for connection in asked:
            stack.callback(connection.close)
        sockets = {connection.sock: connection for connection in asked}
        assert select.select(sockets, [], [], TIMEOUT_S)[0]
        agent.goes_on()
        (refused,) = select.select(sockets, [], [], 0)[0]
        response = sockets[refused].getresponse()
        assert response.status == 503 and f"the limit is {limit}" in response.read().decode()


def test_a_request_does_not_wait_for_ever(tacho):
    limit, named = limit_of("The wait for an answer, with its turn")
    clocks = Clocks(tacho)
    agent = stuck_agent(tacho, env=clocks.env)
    with closing(agent.send("/api/v1/series", path=ROUNDS)) as connection:
        agent.cuts_off_after(clocks, limit, named)
        assert connection.sock.recv(1) == b""


@pytest.mark.parametrize("what", [
    "A range or a query under `run`", "A range or a query under `view`"])
def test_a_query_has_only_so_much_time_and_memory(tacho, what):
    clocks = Clocks(tacho)
    (time_s, _), (_, named) = limit_of(what), limit_of(what, 1)
    flags = interfaces(tacho.folder, 10_000)
    api = (CappedAgent(tacho, *flags, "--history", "h.tacho", env=clocks.env) if "run" in what
           else capped_view(tacho, *flags, "-i", "200ms", env=clocks.env))
    wait_for(lambda: api.ask("query", "counters | count")["rows"][0][0] > 100_000, "a commit")
    # Half a megabyte for each row.
    wide = ("counters | extend w = strcat(strlen(instance), '1234567')"
            + " | extend w = strcat(w, w)" * 16 + " | extend w = strcat(timestamp, instance, w)")
    assert re.search(named, refusal(api, "query", f"{wide} | order by w", status=422))

    before_ns = cpu_ns(api.process.pid)
    with closing(api.send("/api/v1/query", f"{wide} | summarize max(toupper(w))")) as connection:
        wait_for(lambda: cpu_ns(api.process.pid) > before_ns + 10**9, "the query to be under way")
        clocks.let_pass(api.process, time_s)
        response = connection.getresponse()
        assert response.status == 422
        assert re.search(f"after ({time_s}s|{time_s // 60}m).*time limit", response.read().decode())
    assert api.ask("query", "counters | take 1")["rows"]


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
    assert len(capped_view(tacho, "log.csv").objects()) == limit_of("Objects in the tree")[0]


def test_a_tree_of_too_many_names_is_refused(tacho, tmp_path):
    limit, _ = limit_of("Objects, counters and instances in the tree, together")
    paths = [rf"\o({number})\c" for number in range(limit - 1)]
    (tmp_path / "log.csv").write_text(perfmon_csv(paths, [[1] * len(paths)]))
    api = capped_view(tacho, "log.csv", megabytes=2048)
    assert f"of {limit} names" in refusal(api, "tree", status=422)


def test_view_collects_no_further_paths(tacho):
    limit, named = limit_of("Paths in all streams, under `view`")
    api = capped_view(tacho, "-i", "200ms")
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
    api = capped_view(tacho, "log.csv")

    result = api.ask("query", "counters | project value")
    assert result["truncated"] and len(result["rows"]) == limit_of("Rows of a query's result")[0]
    wide = api.fetch("/api/v1/query", f"counters | project a = '{'x' * 1000}'").body
    assert b'"truncated":true' in wide[-200:] and len(wide) >> 20 == 16

    _, named = limit_of("An answer that is no query's result")
    assert re.search(named, refusal(api, "series", path=r"\o(*)\c", top=200, points=6000,
                                    status=422))
    assert len(api.ask("series", path=r"\o(*)\c", top=200, points=10)["series"]) == 200


def test_an_answer_has_only_so_many_warnings(tacho, tmp_path):
    limit, named = limit_of("Warnings in an answer or a page")
    (tmp_path / "log").write_text('{"timestamp": 100}\n')
    fields = ", ".join(f"field{number}" for number in range(900)) + ", a"
    *kept, last = capped_view(tacho, "log").ask("query", f"events | project {fields}")["warnings"]
    assert limit - 100 < len("\n".join(kept)) <= limit and re.search(named, last)
