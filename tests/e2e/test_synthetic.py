"""Synthetic objects: from files by their events' time, and live from a log that grows."""

import json
import random
import signal
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import pytest

from support.events import ACCESS_LOG, append, ask, recv_rows, write_lines

BY_PATH = ("events | summarize Requests = count(), Time = sum(seconds), Slowest = max(seconds) "
           "by path, bin(timestamp, 1s)")


def configure(tmp_path, query=BY_PATH, top=None, **keys):
    config = {"synthetic": [{"object": "Web", "query": query} | keys]} | (top or {})
    (tmp_path / "web.yaml").write_text("\n".join(
        f"{key}: {json.dumps(value)}" for key, value in config.items()))
    return "web.yaml"


def by_series(run):
    series = defaultdict(list)
    for sample in run.records():
        series[sample["instance"], sample["counter"]].append(sample["value"])
    return series


def replay(tacho, tmp_path, events, *options, **keys):
    return tacho.run("watch", "--config", configure(tmp_path, **keys), "--format", "json", "--from",
                     write_lines(tmp_path / "log", events), *(options or ["-i", "1s"]))


def at(second, **fields):
    return {"timestamp": 1767607200 + second, "seconds": 1} | fields


def test_each_window_is_a_round_and_none_is_lost_at_either_end(tacho, tmp_path):
    run = replay(tacho, tmp_path, ACCESS_LOG)
    series = by_series(run)
    assert series["/", "Requests"] == [1, 1, 0, 0, 1]
    assert series["/", "Time"] == series["/", "Slowest"] == [0.25, 1.5, 0, 0, 2]
    assert series["/café", "Requests"] == [1, 0, 0, 0, 0]
    first = run.records()[0]
    assert (first["time"], first["labels"]) == ("2026-01-05T10:00:01.000Z", {"path": "/"})


def test_a_long_round_has_the_mean_of_totals_and_the_last_of_the_rest(tacho, tmp_path):
    series = by_series(replay(tacho, tmp_path, ACCESS_LOG, "-i", "2s"))
    assert series["/", "Requests"] == [1, 0, 1]
    assert series["/", "Slowest"] == [1.5, 0, 2]
    assert series["/café", "Requests"] == [0.5, 0, 0]


def test_a_long_window_has_a_value_when_it_closes(tacho, tmp_path):
    query = "events | summarize Requests = count() by bin(timestamp, 10s)"
    events = [at(second) for second in (0, 3, 9, 12, 25)]
    run = replay(tacho, tmp_path, events, query=query)
    assert by_series(run) == {(None, "Requests"): [3, 1, 1]}


def test_events_that_happen_to_have_the_keys_of_counters_are_events(tacho, tmp_path):
    event = at(0, time=5, host="h", object="o", instance="i", counter="c", value="v")
    query = "events | summarize Requests = count() by bin(timestamp, 1s)"
    assert by_series(replay(tacho, tmp_path, [event] * 2, query=query)) == {(None, "Requests"): [2]}


def test_a_silent_instance_reads_0_and_then_goes_and_can_come_back(tacho, tmp_path):
    events = [at(0, path="a"), at(10 ** 8, path="a")]
    values = by_series(replay(tacho, tmp_path, events))["a", "Requests"]
    assert values[0] == values[-1] == 1 and set(values[1:-1]) == {0} and 60 <= len(values) <= 65


def test_what_is_over_the_cap_is_summed_under_other(tacho, tmp_path):
    events = [at(second, path=f"p{second}-{n}") for second in range(3) for n in range(4)]
    series = by_series(replay(tacho, tmp_path, events, max_instances=2))
    assert {name for name, _ in series} == {"p0-0", "p0-1", "_Other"}
    assert series["_Other", "Requests"] == [2, 4, 4]


def test_keys_may_hold_anything(tacho, tmp_path):
    query = "events | summarize N = count() by a, b, bin(timestamp, 1s)"
    keys = [("x/y", "z"), ("x", "y/z"), ("", "(\\*\n"), ("l" * 2000, "1"), ("l" * 2000 + "m", "1")]
    run = replay(tacho, tmp_path, [at(0, a=a, b=b) for a, b in keys], query=query)
    samples = run.records()
    assert [sample["value"] for sample in samples] == [1] * len(keys)
    assert len({sample["instance"] for sample in samples}) == len(keys)
    assert {"a": "x", "b": "y/z"} in [sample["labels"] for sample in samples]
    assert "_Empty/(\\*\n" in [sample["instance"] for sample in samples]


def test_a_late_event_still_counts(tacho, tmp_path):
    events = [at(second / 100, path="a") for second in range(3000)] + [at(0, path="a")]
    assert sum(by_series(replay(tacho, tmp_path, events))["a", "Requests"]) == len(events)


def test_a_late_event_counts_when_rounds_are_shorter_than_windows(tacho, tmp_path):
    query = "events | summarize Requests = count() by path, bin(timestamp, 4s)"
    events = [at(n / 1000, path="a") for n in range(20000)]
    for n in range(10000, 20000, 1000):
        events[n] = at(-1000, path=f"late{n}" if n % 2000 else "a")
    run = replay(tacho, tmp_path, events, query=query)
    assert sum(map(sum, by_series(run).values())) == len(events)
    assert "count in a later round: 10; sort" in run.stderr


@pytest.mark.parametrize("disorder", ["reversed", "shuffled", "wrong year", "untimed banner"])
def test_a_log_in_disorder_gives_each_window_its_own(tacho, tmp_path, disorder):
    events = [at(n / 500, path="a") for n in range(5000)]
    events = {"reversed": events[::-1],
              "shuffled": random.Random(1).sample(events, len(events)),
              "wrong year": [*events[:5], at(10 ** 8, path="b"), *events[5:]],
              "untimed banner": [{"path": "b"}, *events]}[disorder]
    run = replay(tacho, tmp_path, events)
    values = by_series(run)["a", "Requests"]
    assert values[:10] == [500] * 10 and not any(values[10:])
    assert run.stderr == ""


def test_a_recording_gives_the_same(tacho, tmp_path):
    direct = replay(tacho, tmp_path, ACCESS_LOG)
    tacho.run("convert", "log", "--config", "web.yaml", "-i", "1s", "-o", "web.tacho")
    assert tacho.run("watch", "--from", "web.tacho", "--format", "json").stdout == direct.stdout


@pytest.mark.parametrize("name", ["KernelNetwork", "net452_x64"])
def test_tcp_peer_of_a_trace(tacho, shared_data, name):
    run = tacho.run("watch", r"\TCP Peer(*)\Bytes Received/sec", "--format", "json", "--from",
                    shared_data / f"etl/{name}.etl")
    found = Counter()
    for sample in run.records():
        start = datetime.fromisoformat(sample["time"][:19]) - timedelta(seconds=1)
        found[start.isoformat(), sample["instance"]] += sample["value"]
    assert +found == +recv_rows(shared_data, name)


def test_a_dotnet_trace_gives_the_configs_objects(tacho, tmp_path, shared_data):
    trace = shared_data / "nettrace/net8.0.15.nettrace"
    config = configure(tmp_path, "events | summarize N = count() by bin(timestamp, 1s)")
    run = tacho.run("watch", "--config", config, "--from", trace, "-i", "1s", "--format", "json")
    assert [{"Count": sum(by_series(run)[None, "N"])}] == ask(tacho, "events | count",
                                                              "--from", trace)


@pytest.mark.parametrize("keys, cause", [
    ({"query": "events | summarize count() by pth | were x"}, "line 1, column"),
    ({"query": "events | take 1"}, "needs an aggregate and a window"),
    ({"query": "counters | summarize count() by bin(timestamp, 1s)"}, "reads `tcp` or `events`"),
    ({"query": "tcp | summarize max(process) by bin(timestamp, 1s)"}, "must be a number"),
    ({"query": "tcp | summarize count() by bin(timestamp, 7s)"}, "must divide a day"),
    ({"object": "tcp peer"}, "there is a TCP Peer already"),
    ({"object": "Web(1)"}, "without"),
    ({"object": "Processor"}, "already"),
    ({"events": "A", "from": "log"}, "not both"),
    ({"follow": True}, "needs a file"),
    ({}, "needs a provider")])
def test_check_names_a_mistake(tacho, tmp_path, keys, cause):
    run = tacho.run("check", configure(tmp_path, **keys), status=1)
    assert "web.yaml:1" in run.stderr and cause in run.stderr


def test_list_shows_the_shape_without_reading_events(tacho, tmp_path):
    config = configure(tmp_path, **{"from": "missing"})
    run = tacho.run("list", "--config", config, r"\Web\*")
    assert run.lines() == [r"\Web(*)\Requests", r"\Web(*)\Time", r"\Web(*)\Slowest"]
    assert run.stderr == ""


def following(tacho, tmp_path, *collect):
    top = {"interval": "200ms", "collect": [{"path": path} for path in collect]}
    query = "events | summarize Requests = count() by path, bin(timestamp, 200ms)"
    config = configure(tmp_path, query, top, follow=True, **{"from": "log"})
    return tacho.start("watch", "--config", config, "--format", "json", "--raw")


def last_raw(run, instance, counter):
    samples = [each for each in run.records()
               if (each["instance"], each["counter"]) == (instance, counter)]
    return samples[-1]["raw"] if samples else None


def test_a_log_that_appears_and_grows_is_counted_exactly(tacho, tmp_path):
    run = following(tacho, tmp_path, r"\Tacho Source(synthetic)\Events L*")
    run.wait_for_line("Web: cannot open", "stderr")
    log = tmp_path / "log"
    append(log, '{"path": "/"}\n' * 500 + "oops\n")
    run.wait_until(lambda: last_raw(run, "/", "Requests") == 500)
    append(log, '{"path": "/"}\n' * 20 + '{"path": "/", "timestamp": 1000}\n')
    run.wait_until(lambda: last_raw(run, "/", "Requests") == 521)
    run.wait_until(lambda: last_raw(run, "synthetic", "Events Late") >= 1)
    assert last_raw(run, "synthetic", "Events Lost") == 1
    assert run.stop() == 0
    assert run.stderr.count("line 501: not JSON") == 1 and "Web: recovered" in run.stderr


def test_a_reload_changes_the_query(tacho, tmp_path):
    append(tmp_path / "log", '{"path": "a", "bytes": 7}\n')
    keys = {"top": {"interval": "200ms", "send": ["statsd://127.0.0.1"]}, "follow": True,
            "from": "log"}
    query = "events | summarize {} by path, bin(timestamp, 200ms)"
    config = configure(tmp_path, query.format("Hits = count()"), **keys)
    run = tacho.start("run", config, "--dry-run")
    run.wait_for_line(r"web\.a\.hits:")
    configure(tmp_path, query.format("Bytes = sum(bytes)"), **keys)
    run.signal(signal.SIGHUP)
    run.wait_for_line(r"web\.a\.bytes:")


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize("fields, warning", [
    ({"second": 1}, "Web: no event had a field 'seconds'; did you mean 'second'?"),
    ({"seconds": "9.5"}, "Web: Slowest is text, and so has no value; put its field in toreal()")])
def test_a_query_that_does_not_fit_its_events_is_told_once(tacho, tmp_path, is_live, fields,
                                                           warning):
    events = [{"timestamp": 1767607200 + second, "path": "/"} | fields for second in range(3)]
    if is_live:
        write_lines(tmp_path / "log", events)
        run = tacho.start("watch", "--config", configure(tmp_path, **{"from": "log"}), r"\Web(*)\*",
                          r"\Tacho\Rounds", "--format", "json", "-i", "100ms")
        run.wait_for_line("Web: ", "stderr")
        run.wait_for_line("Rounds", count=run.stdout.count("Rounds") + 3)
    else:
        run = replay(tacho, tmp_path, events)
    assert run.stderr.count(warning) == 1
