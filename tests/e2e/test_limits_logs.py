"""The limits of docs/limits.md that take a binary log or a trace to pass, and those past which a
part of an event is not read."""

import json
import re
import struct
import uuid
from functools import reduce

import pytest

from support import blocks, etl, nettrace
from support.capped_agent import capped
from support.limits import CAPS, limit_of

TIME = "2026-01-05T10:00"
PROVIDER = "11111111-2222-3333-4444-555555555555"
NETWORK = "7dd42a49-5329-4832-8dfd-43d979153a88"
PROCESSES = "22fb2cd6-0e7b-422b-a0c7-2fad1fd0e716"
RUNTIME = "Microsoft-Windows-DotNETRuntime"
LEVEL = etl.path("App", "Level")
INFO = ["info", "file"]
EVENTS = ["query", "events | count", "--from", "file"]
ROOMY = ["prlimit", f"--data={1 << 30}", "--cpu=20"]
BUFFERS_LOST = 72 + 32 + 276  # Its place in the first buffer.
LARGEST = "A sample of a `.blg`; a block of performance data"

pytestmark = pytest.mark.unsanitized


def run_on(tacho, content, *arguments, under=CAPS, status=None):
    file = tacho.folder / "file"
    file.write_bytes(content)
    run = tacho.run(*arguments, under=under, status=status)
    file.unlink()
    return run


def rows_of(run):
    return [json.loads(line) for line in run.lines()]


def with_a_sample(*messages):
    return etl.log(*messages, etl.definitions(LEVEL, run=2), etl.sample(TIME, etl.single(1), run=2))


def large_buffers(size, processors=0):
    """Each buffer is smaller than the header lets it be."""
    first = bytearray(etl.first_buffer(processors + 1))
    struct.pack_into("<I", first, 72 + 32, size)
    event = etl.event(PROVIDER, 1, etl.filetime(TIME), b"")
    return first + b"".join(etl.buffer([event], 1, number) for number in range(processors))


def manifest(content, provider=PROVIDER):
    return f'<provider name="P" guid="{{{provider}}}">{content}</provider>'


CASES = [
    ("Paths in one run of a `.blg`", INFO, 3, lambda n: with_a_sample(
        etl.definitions(struct.pack("<I24x4iIi", 52, -1, -1, -1, -1, 0, -1) * n))),
    ("A name table", INFO, 3, lambda n: blocks.capture(
        [blocks.block(blocks.an_object(2, 1, 1))], names=bytes(n))),
    ("A name table", INFO, 3, lambda n: with_a_sample(etl.names("WEB01", {2: "x" * (n // 2)}))),
    ("Counters of an object in a block", INFO, 3,
     lambda n: blocks.block(blocks.an_object(2, n, 1), blocks.an_object(4, 1, 1))),
    ("Distinct object definitions in blocks", INFO, 3,
     lambda n: blocks.block(*(blocks.an_object(2 + 2 * index, 1, 1) for index in range(n)))),
    ("Hosts in a file", INFO, 3, lambda n: etl.log(
        etl.definitions(*(etl.path("App", "Level", host=f"h{host}") for host in range(n))),
        etl.sample(TIME, etl.single(1) * n))),
    ("A buffer of an `.etl`", EVENTS, 1, large_buffers),
    ("Descriptions of events in a `.nettrace`", EVENTS, 3,
     lambda n: nettrace.trace([nettrace.field("x" * 250)] * 250, [], kinds=n // 250**2)),
    ("Processors of an `.etl`", EVENTS, 3, lambda n: large_buffers(etl.BUFFER_SIZE, n)),
]


@pytest.mark.parametrize("what, arguments, status, make", CASES, ids=[case[0] for case in CASES])
def test_a_file_past_a_limit(tacho, what, arguments, status, make):
    limit, named = limit_of(what)
    assert re.search(named, run_on(tacho, make(limit + 1), *arguments, status=status).stderr)


def test_large_buffers_leave_room_for_fewer_processors(tacho):
    size, _ = limit_of("A buffer of an `.etl`")
    run = run_on(tacho, large_buffers(size, (1 << 30) // size + 1), *EVENTS, status=3)
    assert f"limit of {(1 << 30) // size} processors" in run.stderr


def test_counters_that_share_their_bytes_cannot_stand_for_a_vast_table(tacho):
    vast = blocks.an_object(2, 30_000, 30_000, step=0)
    run = run_on(tacho, blocks.block(vast, blocks.an_object(4, 1, 1)), *INFO, status=3)
    assert f"more values than its {len(vast)} bytes can hold" in run.stderr


@pytest.mark.parametrize("kind", ["sample", "block"])
def test_what_follows_too_large_a_round_is_read(tacho, kind):
    """Until the limit is passed, it has to be held."""
    limit, named = limit_of(LARGEST)
    if kind == "sample":
        content = with_a_sample(etl.message(34, bytes(limit + 1), part_size=3900))
    else:
        whole = blocks.block(blocks.an_object(2, 1, 1))
        content = (whole[:20] + struct.pack("<I", limit + 8)
                   + whole[24:]).ljust(limit + 8, b"\0") + whole
    run = run_on(tacho, content, "watch", "--from", "file", "--format", "json",
                 under=ROOMY, status=3)
    assert re.search(named, run.stderr) and len(run.lines()) == 1


@pytest.mark.parametrize("what, status, arguments, rounds", [
    ("Series at one time in any other file", 3, ["query", "counters | count", "--from", "file"], 1),
    ("Series in JSON lines, a merge or a resampling", 1,
     ["convert", "file", "--every", "1h", "-o", "out.csv"], 10)], ids=["at once", "resampled"])
def test_too_many_series(tacho, what, status, arguments, rounds):
    limit, named = limit_of(what)
    capture = blocks.capture(
        blocks.block(blocks.an_object(2 + 2 * number, 100, limit // rounds // 100 + 1))
        for number in range(rounds))
    assert re.search(named, run_on(tacho, capture, *arguments, under=ROOMY, status=status).stderr)


def test_the_run_that_has_been_silent_longest_gives_way(tacho):
    limit, named = limit_of("Runs of a `.blg` whose samples take turns")
    runs = range(limit + 1)
    log = etl.log(*(etl.definitions(LEVEL, run=run) for run in runs),
                  *(etl.sample(TIME, etl.single(run), run=run) for run in runs))
    run = run_on(tacho, log, "watch", "--from", "file", "--format", "json", status=3)
    assert [row["value"] for row in rows_of(run)] == list(runs[1:])
    assert re.search(named, run.stderr)


def test_a_long_name_is_cut(tacho):
    limit, _ = limit_of("A text in a name table")
    capture = blocks.capture([blocks.block(blocks.an_object(2, 1, 1))],
                             names=etl.wide("10") + etl.wide("x" * (limit + 1)))
    run = run_on(tacho, capture, "watch", "--from", "file", "--format", "json", status=0)
    assert [row["counter"] for row in rows_of(run)] == ["x" * limit]


def test_manifests_that_describe_too_much_together(tacho):
    events = "".join(f'<event value="{number}"/>' for number in range(50_000))
    arguments = []
    for number in range(8):
        (tacho.folder / f"{number}.man").write_text(manifest(events, uuid.UUID(int=number + 1)))
        arguments += ["--manifest", f"{number}.man"]
    run = run_on(tacho, etl.log(), *EVENTS, *arguments, status=1)
    assert re.search(limit_of("Descriptions of ETW events, in all")[1], run.stderr)


def test_a_trace_that_describes_too_much_itself(tacho):
    """EventSource writes its manifest into the trace, in pieces."""
    events = "".join(f'<event value="{number}"/>' for number in range(50_000))
    records = []
    for number in range(8):
        provider = uuid.UUID(int=number + 1)
        text = manifest(events, provider).encode()
        pieces = [text[at:at + 3800] for at in range(0, len(text), 3800)]
        records += [etl.event(str(provider), 0xFFFE, etl.filetime(TIME),
                              struct.pack("<BxxBHH", 1, 0x5B, len(pieces), position) + piece)
                    for position, piece in enumerate(pieces)]
    trace = bytearray(etl.log(records))
    struct.pack_into("<I", trace, BUFFERS_LOST, 1)  # That has a warning of its own.
    run = run_on(tacho, trace, *EVENTS)
    assert "lost 1 buffers" in run.stderr
    assert run.stdout.split() == ["Count", str(len(records) + 1)]  # With the header.
    assert len(re.findall(limit_of("Descriptions of ETW events, in all")[1], run.stderr)) == 1


@pytest.mark.parametrize("past", [0, 1])
@pytest.mark.parametrize("kind", ["etl", "nettrace"])
def test_structures_are_read_to_their_limit(tacho, kind, past):
    limit, named = limit_of("Levels of an ETW or .NET event's structures")
    levels, payload = limit + past, struct.pack("<I", 4242)
    arguments = ["query", "events", "--from", "file", "--format", "json"]
    if kind == "etl":
        (tacho.folder / "m.man").write_text(manifest(
            '<event value="1" template="t"/><templates><template tid="t">'
            + '<struct name="s">' * levels + '<data name="n" inType="win:UInt32"/>'
            + "</struct>" * levels + "</template></templates>"))
        run = run_on(tacho, etl.log([etl.event(PROVIDER, 1, etl.filetime(TIME), payload)]),
                     *arguments, "--manifest", "m.man", status=0)
    else:
        member = reduce(lambda inner, name: nettrace.field(name, inner), "s" * levels,
                        nettrace.field("n"))
        run = run_on(tacho, nettrace.trace([member], [payload]), *arguments, status=0)
    assert run.lines() and ("4242" in run.stdout) != past
    assert len(re.findall(named, run.stderr)) == past


def etw_event(tacho, template, payload):
    """A trace with two of them. Their manifest is m.man."""
    (tacho.folder / "m.man").write_text(manifest(
        f'<event value="1" template="t"/><templates><template tid="t">{template}</template>'
        "</templates>"))
    return etl.log([etl.event(PROVIDER, 1, etl.filetime(TIME), payload)] * 2)


def byte_fields(count, name="f"):
    return "".join(f'<data name="{name}{number}" inType="win:UInt8"/>' for number in range(count))


def text_event(size):
    """Each of these characters takes two bytes, and three in UTF-8."""
    text = "€" * (size // 3) + "x" * (size % 3)
    return nettrace.trace([nettrace.string("s")], [etl.wide(text)] * 2)


LONG_FIELD = byte_fields(1, "f" * 1000)
# The header of an ETW event adds four fields.
CUT_EVENTS = [
    ("Fields of an event", "JSON",
     lambda _, n: (json.dumps(dict.fromkeys(range(n), 1)) + "\n").encode() * 2),
    ("Fields of an event", "ETW", lambda tacho, n: etw_event(tacho, byte_fields(n - 4), bytes(n))),
    ("Fields of an event", ".NET", lambda _, n: nettrace.trace(
        [nettrace.field(f"f{number}") for number in range(n)], [bytes(4 * n)] * 2)),
    ("Fields in an ETW event's description", "ETW", lambda tacho, n: etw_event(
        tacho, f'<struct name="s" count="1">{byte_fields(n - 1)}</struct>', bytes(n))),
    ("A field's name in a .NET event", ".NET",
     lambda _, n: nettrace.trace([nettrace.field("f" * n)], [bytes(4)] * 2)),
    ("Texts of an ETW or .NET event", ".NET", lambda _, n: text_event(n)),
    ("Texts of an ETW or .NET event", "ETW", lambda tacho, n: etw_event(
        tacho, f'<struct name="s" count="{1000 + n % 2 * 100}">{LONG_FIELD}</struct>',
        bytes(1100))),
]


@pytest.mark.parametrize("past", [0, 1])
@pytest.mark.parametrize("what, kind, make", CUT_EVENTS,
                         ids=[f"{case[0]}: {case[1]}" for case in CUT_EVENTS])
def test_fields_that_are_not_read_are_named_once(tacho, what, kind, make, past):
    limit, named = limit_of(what)
    run = run_on(tacho, make(tacho, limit + past), "query", "events", "--from", "file", "--format",
                 "json", *["--manifest", "m.man"] * (kind == "ETW"), status=0)
    assert len(run.lines()) == 2 + (kind == "ETW")
    assert len(re.findall(named, run.stderr)) == len(run.lines("stderr")) == past


def test_a_description_that_is_cut_is_not_blamed_on_the_next(tacho):
    limit, _ = limit_of("Fields in an ETW event's description")
    trace = etw_event(tacho, byte_fields(1), bytes(1))
    file = tacho.folder / "m.man"
    file.write_text(file.read_text().replace("<event ", '<event value="2" template="u"/><event ')
                    .replace("</templates>", f'<template tid="u">{byte_fields(limit + 1)}'
                             "</template></templates>"))
    assert not run_on(tacho, trace, "query", "events", "--from", "file", "--manifest", file).stderr


def test_an_events_fields_are_read_up_to_the_limit_with_their_whole_names(tacho):
    limit, _ = limit_of("Fields of an event")
    last, further = ("f" * 2000 + str(number) for number in (limit, limit + 1))
    line = json.dumps({"f" * 2000 + str(number): number for number in range(1, limit + 2)}
                      | {"timestamp": 86400})
    query = f"events | project a = {last}, b = {further}, timestamp"
    (row,) = rows_of(run_on(tacho, line.encode(), "query", query, "--from", "file", "--format",
                            "json", status=0))
    assert (row["a"], row["b"], row["timestamp"][:10]) == (limit, None, "1970-01-02")


@pytest.mark.parametrize("what, table, make", [
    ("A name in an ETW event's description", "events",
     lambda tacho, name: etw_event(tacho, byte_fields(1, name), bytes(1))),
    ("A host in a `.blg`", "counters", lambda _, name: etl.log(
        etl.definitions(etl.path("App", "Level", host=name)), etl.sample(TIME, etl.single(1)))),
    ("The name of a meter, a source or an instrument", "counters",
     lambda _, name: nettrace.gauge([""], name))], ids=["field", "host", "instrument"])
def test_other_long_names_are_cut(tacho, what, table, make):
    limit, _ = limit_of(what)
    run = run_on(tacho, make(tacho, "x" * (limit + 1)), "query", table, "--from", "file",
                 "--format", "json", *["--manifest", "m.man"] * (table == "events"), status=0)
    assert len(max(re.findall("x+", run.stdout))) == limit


@pytest.mark.parametrize("past", [0, 1])
def test_the_oldest_names_of_processes_give_way(tacho, past):
    limit, named = limit_of("Names of processes in a trace")
    time = etl.filetime(TIME)
    starts = [etl.event(PROCESSES, 1, time, struct.pack("<I16x", pid) + etl.wide("first.exe"))
              for pid in range(1, limit + past + 1)]
    received = etl.event(NETWORK, 11, time, struct.pack("<II20x", 1, 100))
    run = run_on(tacho, etl.log(starts, [received]), "query", "tcp | project process", "--from",
                 "file", "--format", "json", status=0)
    assert rows_of(run) == [{"process": "" if past else "first"}]
    assert len(re.findall(named, run.stderr)) == past


def allocations(tacho, types, **options):
    """The rows of a trace in which so many types allocate 100 bytes each."""
    ticks = [struct.pack("<IIHQQ", 100, 0, 0, 100, number) + etl.wide(f"T{number}") + bytes(20)
             for number in range(types)]
    return rows_of(run_on(tacho, nettrace.trace([], ticks, provider=RUNTIME, event=10, **options),
                          "watch", "--from", "file", "--format", "json", "--raw", "-i", "1s",
                          r"\.NET Allocations(*)\Allocated Memory", status=0))


def test_further_types_are_summed(tacho):
    limit, _ = limit_of("Types of one .NET application")
    totals = {row["labels"]["Type"]: row["raw"] for row in allocations(tacho, limit + 3)}
    assert len(totals) == limit + 1 and totals["_Other"] == 300


def test_events_that_are_never_said_to_be_in_order_go_on_in_batches(tacho):
    """They are written from the latest to the earliest."""
    limit, _ = limit_of(".NET events held to be sorted")
    for size, is_sorted in (limit // 2, True), (8 * limit, False):
        count = size // 1000
        trace = nettrace.trace([], [bytes(1000)] * count, times_ms=range(count, 0, -1))
        run = run_on(tacho, trace, "query", "events | project timestamp", "--from", "file",
                     "--format", "csv", under=capped(limit * 8 >> 20), status=0)
        times = run.lines()[1:]
        assert len(times) == count and (times == sorted(times)) == is_sorted


@pytest.mark.parametrize("past", [0, 1])
def test_losses_of_further_threads_go_unnoticed(tacho, past):
    """Each event is on a thread of its own, and its number tells of all before it as lost."""
    limit, _ = limit_of("Threads of a `.nettrace` whose losses are counted")
    trace = nettrace.trace([], [b""] * (limit + past), threads=range(limit + past))
    run = run_on(tacho, trace, *EVENTS)
    assert run.stdout.split() == ["Count", str(limit + past)]
    assert f"lost or skipped: {sum(range(limit))}\n" in run.stderr


def test_the_rest_of_a_long_silence_is_passed_over(tacho):
    limit, _ = limit_of("Rounds in a row without an event, in a `.nettrace`")
    times = {row["time"] for row in allocations(tacho, 2, times_ms=[0, 365 * 86400 * 1000])}
    assert len(times) == pytest.approx(limit, abs=3) and max(times).startswith("2027-01-05")


def test_further_instances_with_long_labels_are_left_out(tacho):
    limit, named = limit_of("Names and labels of an object's instances")
    entry = {"time": f"{TIME}:00Z", "host": "h", "object": "o", "counter": "c", "value": 1,
             "labels": {f"k{number}": "x" * 1000 for number in range(60)}}
    count = limit // 60_000 + 1
    lines = b"".join(json.dumps(entry | {"instance": str(number)}).encode() + b"\n"
                     for number in range(count))
    run = run_on(tacho, lines, "query", "counters | count", "--from", "file",
                 under=capped(1024), status=3)
    assert re.search(named, run.stderr) and 0.99 * count < int(run.stdout.split()[1]) < count


def test_a_field_holds_what_lies_deeper_as_json(tacho):
    limit, _ = limit_of("Levels of an event's JSON")
    line = '{"a":' * (limit + 1) + "1" + "}" * (limit + 1)
    run = run_on(tacho, line.encode(), "query", f"events | project x = {'.'.join('a' * limit)}",
                 "--from", "file", "--format", "json", status=0)
    assert rows_of(run) == [{"x": '{"a":1}'}]


@pytest.mark.parametrize("what, make", [
    ("Series of an application's EventCounters and meters", lambda n: [f"k={i}" for i in range(n)]),
    ("Tags of one series of those", lambda n: ["k=" + "x" * (n - len("k=,"))])],
    ids=["series", "tags"])
@pytest.mark.parametrize("past", [0, 1])
def test_a_trace_names_a_limit_of_meters_though_the_series_are_long_gone(tacho, what, make, past):
    limit, named = limit_of(what)
    readings = make(limit + past)
    twenty_seconds = ["k=0"] * 20_000
    run = run_on(tacho, nettrace.gauge(readings + twenty_seconds), "query", "counters | count",
                 "--from", "file", status=0)
    assert len(re.findall(named, run.stderr)) == past


@pytest.mark.parametrize("past", [0, 1])
def test_labels_that_do_not_fit_in_json_lines_are_named_once(tacho, past):
    limit, named = limit_of("Labels of an instance in JSON lines")
    sizes = [1, *[limit + past - len("a 1 b  ")] * 2]
    lines = [json.dumps({"time": f"{TIME}:0{second}Z", "host": "h", "object": "o", "instance": "i",
                         "counter": "c", "value": 1, "labels": {"a": "1", "b": "x" * size}})
             for second, size in enumerate(sizes)]
    run = run_on(tacho, "\n".join(lines).encode(), "watch", "--from", "file", "--format", "json",
                 status=0)
    assert [list(row["labels"]) for row in rows_of(run)[1:]] == [["a"] if past else ["a", "b"]] * 2
    assert len(re.findall(f"file:2: .*{named}", run.stderr)) == len(run.stderr.splitlines()) == past
