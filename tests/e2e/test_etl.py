"""Queries over ETW traces, as a user asks them. The unit tests count every kind of event."""

import math
import struct
import uuid
from collections import Counter
from datetime import datetime, timedelta

import pytest

from support import etl

NETWORK = "7dd42a49-5329-4832-8dfd-43d979153a88"
START = etl.filetime("2026-01-05T10:00")


def query(tacho, text, *args, **options):
    process = tacho.run("query", "--format", "json", text, *args, **options)
    return process.records(), process.stderr


def receive(tick, size=1):
    return etl.event(NETWORK, 11, START + tick, struct.pack("<II4B20x", 4, size, 10, 0, 0, 1))


@pytest.fixture
def http(shared_data):
    return ["--from", shared_data / "etl/HTTP_Server.etl",
            "--manifest", shared_data / "manifests/HTTP_Server.man"]


def test_requests_join_by_activity_as_their_maker_states(tacho, http):
    rows, _ = query(tacho, 'events | where name in ("Parse", "FastSend") | summarize n = count(), '
                    'url = max(tostring(Url)), ms = (max(timestamp) - min(timestamp)) / 1ms '
                    'by activity = tostring(activity_id) | where n == 2', *http)
    assert len(rows) == 289
    assert sum(row["ms"] > 0.5 for row in rows) == 2
    assert len({(row["url"], math.ceil(row["ms"] * 10)) for row in rows}) == 7


def test_the_first_requests_fall_into_their_seconds(tacho, http):
    rows, _ = query(tacho, 'events | where name == "Parse" | take 13 | project timestamp', *http)
    times = [datetime.fromisoformat(row["timestamp"]) for row in rows]
    assert Counter((time - times[0]) // timedelta(seconds=1) for time in times) == {0: 7, 1: 6}


def test_a_pipe_is_merged_and_leaves_no_file(tacho, shared_data, tmp_path):
    (tmp_path / "temp").mkdir()
    trace = (shared_data / "etl/KernelNetwork.etl").read_bytes()
    text = "events | where id in (43, 59) | summarize bytes = sum(size) by id | order by id asc"
    rows, _ = query(tacho, text, "--from", "-", input=trace, env={"TMPDIR": str(tmp_path / "temp")})
    assert rows == [{"id": 43, "bytes": 5874}, {"id": 59, "bytes": 3918}]
    assert not any((tmp_path / "temp").iterdir())
    _, errors = query(tacho, text, "--from", "-", input=trace, env={"TMPDIR": "gone"}, status=1)
    assert "cannot copy standard input to a temporary file in gone" in errors


def test_a_cut_trace_gives_its_whole_events(tacho):
    trace = etl.first_buffer(2) + etl.buffer([receive(n) for n in range(10)], 1)
    rows, errors = query(tacho, "tcp | count", "--from", "-", status=3,
                         input=trace[:4096 + 72 + 112 * 3 + 50])
    assert rows == [{"Count": 3}]
    assert "standard input: cut short at byte 4554" in errors


def test_processors_are_merged_and_losses_told(tacho):
    buffers = [etl.buffer([receive(tick, tick) for tick in range(cpu + half, half + 900, 300)],
                          number, processor=cpu)
               for number, (half, cpu) in enumerate((h, c) for h in (0, 900) for c in range(300))]
    rows, errors = query(tacho, "tcp | project size", "--from", "-",
                         input=etl.first_buffer(601, lost=12) + b"".join(buffers))
    assert [row["size"] for row in rows] == list(range(1800))
    assert "12" in errors and "lost" in errors


def test_a_transfer_that_the_logger_and_the_provider_both_tell_counts_once(tacho):
    logged = struct.pack("<HBBHBBQ", 2, 0x11, 0xC0, 48, 11, 6, START) + receive(0, 7)[80:]
    trace = etl.first_buffer(2) + etl.buffer([logged, receive(0, 7)], 1)
    assert query(tacho, "tcp | project size", "--from", "-", input=trace)[0] == [{"size": 7}]


def test_a_message_of_wpp_is_an_event_without_a_name(tacho):
    message = struct.pack("<HxBHH16sQII", 42, 0x90, 9, 0x2A, uuid.UUID(NETWORK).bytes_le, START + 1,
                          5, 6) + b"\xab\xcd"
    rows, _ = query(tacho, "events | where id > 0 | project id, pid, payload", "--from", "-",
                    input=etl.first_buffer(2) + etl.buffer([message], 1))
    assert rows == [{"id": 9, "pid": 6, "payload": "abcd"}]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "utf-16-be"])
def test_a_manifest_reads_however_it_was_saved(tacho, http, encoding):
    (tacho.folder / "m.man").write_text(http[-1].read_text(), encoding, newline="\r\n")
    rows, _ = query(tacho, 'events | where name == "Parse" | take 1 | project Url', *http[:-1],
                    "m.man")
    assert rows == [{"Url": "http://georgis2:80/windir.txt"}]


@pytest.mark.unsanitized
def test_long_files_are_read_in_little_memory(tacho):
    limit = ["prlimit", f"--data={32 << 20}"]
    with open(tacho.folder / "long.etl", "wb") as file:
        file.write(etl.first_buffer(0))
        for number in range(16_000):
            file.write(etl.buffer([receive(number)], number, processor=number % 8))
    assert query(tacho, "tcp | count", "--from", "long.etl", under=limit)[0] == [{"Count": 16_000}]

    sample = etl.buffer(etl.sample("2026-01-05T10:00", etl.single(1)), 1)
    log = etl.log(etl.definitions(etl.path("App", "Level"))) + sample * 16_000
    watch = tacho.run("watch", "--format", "json", "--from", "-", input=log, under=limit)
    assert len(watch.lines()) == 16_000
