"""`tacho query`: its formats, its files, and live windows."""

import csv
import io
import json
import subprocess
from collections import Counter
from datetime import datetime, timezone

import pytest

from support.events import ACCESS_LOG, append, ask, recv_rows, write_lines

TOTALS = "events | summarize bytes = sum(bytes) by path | order by path asc"
EXPECTED_TOTALS = [{"path": "/", "bytes": 400}, {"path": "/café", "bytes": 50}]


@pytest.fixture
def log(tmp_path):
    return write_lines(tmp_path / "access.jsonl", ACCESS_LOG)


def test_prints_a_table(tacho, log):
    assert tacho.run("query", TOTALS, "--from", log).lines() == [
        "path   bytes", "/      400", "/café  50"]


def test_prints_the_header_of_an_empty_result(tacho, log):
    query = "events | where status == 1 | project path, bytes"
    assert tacho.run("query", query, "--from", log, "--format", "csv").stdout == "path,bytes\r\n"


def test_whole_events_have_their_fields_as_keys(tacho, log):
    first = ask(tacho, "events | take 1", "--from", log)[0]
    assert (first["timestamp"], first["path"], first["client.ip"]) == (
        "2026-01-05T10:00:00.100Z", "/", "10.0.0.1")


def test_text_stays_text(tacho, tmp_path):
    texts = ["=cmd|' /C calc'!A0", " -1+1", 'a,"b"\nc', "\x1b[2J"]
    log = write_lines(tmp_path / "odd.jsonl", [{"text": text, "n": -1} for text in texts])
    query = ("query", "events | project text, n", "--from", log)

    rows = list(csv.reader(io.StringIO(tacho.run(*query, "--format", "csv").stdout, newline="")))
    assert rows[1:] == [["'" + texts[0], "-1"], ["'" + texts[1], "-1"], [texts[2], "-1"],
                        ["?[2J", "-1"]]
    assert "\x1b" not in tacho.run(*query).stdout
    assert [row["text"] for row in ask(tacho, *query[1:])] == texts


@pytest.mark.parametrize("encoding, end", [
    ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("cp1252", "\r"),
    ("utf-8", "\n\n")])
def test_reads_a_log_however_it_was_saved(tacho, tmp_path, encoding, end):
    lines = (json.dumps(event, ensure_ascii=False) for event in ACCESS_LOG)
    (tmp_path / "log").write_bytes(end.join(lines).encode(encoding))
    assert ask(tacho, TOTALS, "--from", "log") == EXPECTED_TOTALS


@pytest.mark.parametrize("shape, comma", [("[{}]", ","), ("[{}]", ",\n"), ("[\n{}\n]\n", ",\n")])
def test_reads_an_array_with_whole_objects_on_its_lines(tacho, shape, comma):
    text = shape.format(comma.join(map(json.dumps, ACCESS_LOG)))
    assert ask(tacho, TOTALS, "--from", "-", input=text) == EXPECTED_TOTALS


@pytest.mark.parametrize("time", [
    "2026-01-05T10:00:01.5Z", "2026-01-05T11:00:01.500+01:00", "2026-01-05 05:00:01,5 -0500",
    "2026-01-05 10:00:01.5", 1767607201.5, 1767607201500, "1767607201500000", 1767607201500000000])
def test_reads_times_as_logs_write_them(tacho, time):
    rows = ask(tacho, "events | project timestamp", "--from", "-", "--time-field", "log.at",
               input=json.dumps({"log": {"at": time}}))
    assert rows == [{"timestamp": "2026-01-05T10:00:01.500Z"}]


def test_a_time_without_a_zone_is_pointed_out_or_given_one(tacho):
    query = ("query", "events | project timestamp", "--from", "-")
    line = '{"timestamp": "2026-01-05 10:00:00"}'
    assert "name no zone" in tacho.run(*query, input=line).stderr
    given = tacho.run(*query, "--timezone", "+02:00", input=line)
    assert "08:00:00.000Z" in given.stdout and given.stderr == ""


def test_a_member_that_does_not_fit_its_column_is_kept_beside_it(tacho):
    rows = ask(tacho, "events | project name, id, id1", "--from", "-",
               input='{"name": "login", "id": "a7"}')
    assert [list(row.values()) for row in rows] == [["login", None, "a7"]]


def test_bad_lines_are_counted_and_skipped(tacho):
    lines = ["Starting", *map(json.dumps, ACCESS_LOG), '{"timestamp": "noon"}', "7", '{"cut": ']
    run = tacho.run("query", TOTALS, "--from", "-", "--format", "json", input="\n".join(lines),
                    status=3)
    assert run.records() == EXPECTED_TOTALS
    assert "line 1: not JSON" in run.stderr and "line 6: timestamp is no time" in run.stderr
    assert "lost or skipped: 4" in run.stderr


def test_a_file_may_be_in_any_order(tacho, tmp_path):
    log = write_lines(tmp_path / "log", ACCESS_LOG[::-1])
    rows = ask(tacho, "events | summarize count() by bin(timestamp, 1s)", "--from", log)
    assert [row["count_"] for row in rows] == [2, 1, 1]


@pytest.mark.parametrize("options, count", [
    (["--since", "2026-01-05T10:00:01.200Z"], 2), (["--until", "2026-01-05T10:00:01.200Z"], 2),
    (["--for", "2s"], 3)])
def test_takes_a_part_of_a_file(tacho, log, options, count):
    assert ask(tacho, "events | count", "--from", log, *options) == [{"Count": count}]


def test_n_counts_windows_or_rows(tacho, log):
    windows = "events | summarize count() by path, bin(timestamp, 1s)"
    assert len(ask(tacho, windows, "--from", log, "-n", 2)) == 3
    assert len(ask(tacho, "events", "--from", log, "-n", 2)) == 2


def test_names_a_field_that_no_event_had(tacho, log):
    run = tacho.run("query", "events | where staus == 200 | count", "--from", log)
    assert "did you mean 'status'" in run.stderr


def test_points_at_a_mistake(tacho):
    lines = tacho.run("query", "tcp\n| where sise > 1", status=2).lines("stderr")
    assert "line 2, column 9" in lines[0] and "'size'" in lines[0]
    assert lines[2].index("^") == lines[1].index("sise")


@pytest.mark.parametrize("arguments, cause", [
    (["counters | count"], "give --from FILE"), (["events"], "needs --events"),
    (["tcp | order by size"], "live"), (["tcp", "--follow"], "give --from FILE"),
    ([], "one query")])
def test_refuses_what_cannot_be_answered(tacho, arguments, cause):
    assert cause in tacho.run("query", *arguments, status=2).stderr


def test_reads_the_query_from_a_file(tacho, tmp_path, log):
    (tmp_path / "q.kql").write_text(TOTALS.replace("|", "\r\n|"), encoding="utf-16")
    assert ask(tacho, "--file", "q.kql", "--from", log) == EXPECTED_TOTALS


def test_follows_a_log_through_half_lines_rotation_and_truncation(tacho, tmp_path):
    log = tmp_path / "log"
    log.touch()
    run = tacho.start("query", "events | project n", "--from", log, "--follow", "--format", "csv")

    append(log, '{"n": 1}\n{"n":')
    run.wait_for_line("^1")
    append(log, ' 2}\n{"n": 3}')
    run.wait_for_line("^2")
    log.rename(tmp_path / "log.1")
    append(log, '{"n": 4, "padding": "longer than the next"}\n')
    run.wait_for_line("^4")
    log.write_text('{"n": 5}\n')
    run.wait_for_line("^5")
    assert run.stop() == 0 and run.stdout.split() == list("n12345")


def test_prints_a_window_of_a_silent_pipe_as_it_closes(tacho):
    run = tacho.start("query", "events | summarize n = sum(n) by bin(timestamp, 1s)", "--from", "-",
                      "--format", "json", stdin=subprocess.PIPE)

    def has_window():
        run.tell(json.dumps({"timestamp": datetime.now(timezone.utc).isoformat(), "n": 1}) + "\n")
        return run.lines()

    run.wait_until(has_window, "a window")
    run.finish()


@pytest.mark.parametrize("text, query, status", [
    ('{"n":1}\n', "events | project n", 0),
    ('Starting the server\n{"n":1}\n', "events | project n", 3),
    ('{"timestamp":1000,"n":1}\n', "events | project n", 0),
    ('{"n":1}\n', "events | summarize n = count() by bin(timestamp, 100ms) | project n", 0)])
def test_the_first_event_of_a_pipe_waits_for_no_other(tacho, text, query, status):
    run = tacho.start("query", query, "--from", "-", "--format", "json", stdin=subprocess.PIPE)
    run.tell(text)
    run.wait_for_line('{"n":1}')
    run.finish(status)


def test_counters_of_a_log_are_what_watch_shows(tacho, shared_data):
    log = shared_data / "blg/CounterSamples.blg"
    shown = tacho.run("watch", "--from", log, "--format", "json").records()
    rows = ask(tacho, "counters | project timestamp, host, counter, value", "--from", log)
    assert [list(row.values()) for row in rows] == [
        [each["time"], each["host"], each["counter"], each["value"]] for each in shown]


@pytest.mark.parametrize("query", [
    "counters | where counter has 'Time' and instance != '_Total' | summarize n = count(), "
    "max(value) by object, instance, counter | order by object, instance, counter",
    "counters | where timestamp > datetime(2000-01-01) | summarize count() by bin(timestamp, 1m) "
    "| order by timestamp",
    "customMetrics | where customDimensions.object =~ 'processor' | summarize sum(valueCount), "
    "max(valueMax) by name, cloud_RoleName, cloud_RoleInstance | order by name"])
def test_a_recording_answers_as_its_log_does(tacho, shared_data, query):
    log = shared_data / "blg/BasicPerfCounters.blg"
    tacho.run("convert", log, "-o", "log.tacho")
    expected = ask(tacho, query, "--from", log)
    assert expected and ask(tacho, query, "--from", "log.tacho") == expected


@pytest.mark.parametrize("name", ["KernelNetwork", "net452_x64"])
def test_a_trace_gives_the_bytes_received_in_each_second(tacho, shared_data, name):
    rows = ask(tacho, "tcp | where direction == 'recv' | summarize size = sum(size) "
               "by bin(timestamp, 1s), remote_addr", "--from", shared_data / f"etl/{name}.etl")
    found = Counter({(row["timestamp"][:19], row["remote_addr"]): row["size"] for row in rows})
    assert len(rows) == len(found) and found == recv_rows(shared_data, name)


def test_a_cut_trace_gives_its_whole_events(tacho, shared_data, tmp_path):
    whole = (shared_data / "etl/KernelNetwork.etl").read_bytes()
    (tmp_path / "cut.etl").write_bytes(whole[:len(whole) // 2 + 1000])
    count = ask(tacho, "events | count", "--from", "cut.etl", status=3)[0]["Count"]
    assert 3000 < count < 8924


def test_info_counts_the_events_of_a_trace(tacho, shared_data):
    lines = tacho.run("info", shared_data / "etl/KernelNetwork.etl").lines()
    assert "Events:   8924, from 2012-06-19T20:33:52.813Z to 2012-06-19T20:34:35.497Z" in lines
    assert any(line.startswith("From:") and "Kernel-Network" in line for line in lines)
