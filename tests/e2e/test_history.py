"""`tacho record`, `run --history`, and recordings as input."""

import hashlib
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from support import ROOT, etl
from support.logs import perfmon_csv
from support.recording import TYPES, values_in
from support.rights import as_user

VERSION_1 = ROOT / "tests/data/recording-v1.tacho"
ROUNDS = r"\Tacho\Rounds"
FAST = ["-i", "100ms"]


def lines(tacho, file, *args, status=0, **options):
    return tacho.run("watch", "--from", file, "--format", "json", "--raw", *args, status=status,
                     **options).lines()


def rounds_in(tacho, file="r.tacho", **options):
    """The values of \\Tacho\\Rounds, which count the rounds before their own."""
    found = lines(tacho, file, ROUNDS, status=None, **options)
    return [json.loads(line)["value"] for line in found]


@pytest.fixture
def start_agent(tacho, udp_collector):
    """start_agent(*args) gives an agent that prints what it collects."""
    output = ["--to", f"statsd://{udp_collector().address}", "--echo"]
    return lambda *args, **options: tacho.start("run", *args, *output, **options)


def wait_for_round(agent, number):
    agent.wait_for_line(rf"\.tacho\.rounds:{number}\|")


def change(file, *statements):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        for statement in statements:
            database.execute(statement)


@pytest.fixture(scope="module")
def long_log(tmp_path_factory):
    """Four chunks' worth of rows."""
    noise = random.Random(1)
    file = tmp_path_factory.mktemp("log") / "long.csv"
    file.write_text(perfmon_csv([r"\\h\A\row", r"\\h\A\noise"],
                                ([row, noise.random()] for row in range(2400))))
    return file


@pytest.fixture
def recording(tacho, long_log, tmp_path):
    tacho.run("convert", long_log, "-o", "r.tacho")
    return tmp_path / "r.tacho"


def test_a_history_replays_as_the_lines_that_were_sent(tacho, tmp_path, udp_collector):
    (tmp_path / "c.yaml").write_text(
        "interval: 100ms\nhistory: {file: r.tacho}\n"
        "collect: [{set: system}, {set: process, interval: 300ms}]\n")
    output = ["--to", f"graphite+udp://{udp_collector().address}?tags=true"]
    live = tacho.run("run", "c.yaml", *output, "--echo", "-n", "7").lines()

    assert len(live) > 100
    assert tacho.run("run", "--from", "r.tacho", *output, "--dry-run").lines() == live
    assert sorted(os.listdir(tmp_path)) == ["c.yaml", "r.tacho"]


def test_record_overwrites_only_when_forced(tacho, tmp_path):
    record = ["record", ROUNDS, *FAST, "-o"]
    tacho.run(*record, "r.tacho", "-n", "3")
    assert "--force" in tacho.run(*record, "r.tacho", "-n", "1", status=1).stderr
    assert rounds_in(tacho) == [0, 1, 2]
    tacho.run(*record, "r.tacho", "-n", "1", "--force")
    assert rounds_in(tacho) == [0]

    change(tmp_path / "other.db", "CREATE TABLE mine(a)")
    before = (tmp_path / "other.db").read_bytes()
    assert "--force" in tacho.run(*record, "other.db", status=1).stderr
    assert "not a tacho recording" in tacho.run("run", "--history", "other.db", status=1).stderr
    assert (tmp_path / "other.db").read_bytes() == before
    tacho.run(*record, "other.db", "-n", "1", "--force")
    assert rounds_in(tacho, "other.db") == [0]
    assert "tacho convert" in tacho.run(*record, "r.csv", status=2).stderr


def test_a_recorder_killed_at_random_moments_leaves_a_readable_file(tacho, tmp_path):
    moments = random.Random()
    file = tmp_path / "r.tacho"
    known = []
    for attempt in range(12):
        recorder = tacho.start("run", "--history", file, "-c", ROUNDS, "--set", "process", *FAST,
                               "-n", "2")
        time.sleep(moments.uniform(0, 0.04 * attempt))
        recorder.stop(signal.SIGKILL)
        if file.exists():
            reader = tacho.run("watch", "--from", file, "--format", "json", ROUNDS, status=None)
            assert reader.returncode == 0 or "no samples" in reader.stderr, reader
            assert "damaged" not in reader.stderr
            assert reader.lines()[:len(known)] == known
            known = reader.lines()
    tacho.run("run", "--history", file, "-c", ROUNDS, *FAST, "-n", "2")
    assert len(rounds_in(tacho)) == len(known) + 2


def test_it_is_read_while_written_and_what_was_committed_outlasts_a_kill(tacho, start_agent):
    agent = start_agent("--history", "r.tacho", "-c", ROUNDS, *FAST)
    wait_for_round(agent, 1)
    assert "another tacho is writing it" in tacho.run("run", "--history", "r.tacho",
                                                      status=1).stderr
    seen = agent.wait_until(lambda: rounds_in(tacho))
    agent.stop(signal.SIGKILL)

    assert seen == list(range(len(seen)))
    assert rounds_in(tacho)[:len(seen)] == seen


def test_a_reload_changes_the_limits_and_the_paths_without_a_gap(tacho, start_agent, tmp_path):
    config = tmp_path / "c.yaml"
    config.write_text(f"interval: 100ms\nhistory: {{file: r.tacho}}\ncollect: ['{ROUNDS}']\n")
    agent = start_agent(config)
    wait_for_round(agent, 2)
    config.write_text("interval: 100ms\nhistory: {file: r.tacho, keep: 1d, max: 5MB}\n"
                      f"collect: ['{ROUNDS}', '\\System\\Threads']\n")
    agent.signal(signal.SIGHUP)
    agent.wait_for_line(r"\.system\.threads:")
    assert agent.stop() == 0

    assert "warning" not in agent.stderr
    assert rounds_in(tacho) == list(range(agent.stdout.count(".tacho.rounds:")))
    assert lines(tacho, "r.tacho", r"\System\Threads")


def test_a_full_disk_is_logged_once_counted_and_got_over(tacho, start_agent, namespace):
    disk = namespace.point("disk")
    namespace.run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk)
    namespace.run("sh", "-c", f"cat /dev/zero > {disk}/filler || true")
    agent = start_agent("--history", f"{disk}/r.tacho", "-c", ROUNDS, "-c",
                        r"\Tacho Output\*", *FAST, under=namespace.enter)
    agent.wait_for_line(r"r_tacho\.errors:2\|")
    namespace.run("rm", f"{disk}/filler")
    agent.wait_for_line("recovered", "stderr")
    assert agent.stop() == 0

    assert agent.stderr.count("the disk is full") == 1
    rounds = rounds_in(tacho, f"{disk}/r.tacho", under=namespace.enter)
    assert len(rounds) > 30 and rounds == list(range(len(rounds)))


def test_record_fails_if_values_could_not_be_written(tacho, tmp_path):
    """The limit leaves room for an empty recording, and the disks' names do not compress."""
    (tmp_path / "diskstats").write_text("".join(
        f"8 {minor} nvme{os.urandom(8).hex()}n1{' 1' * 17}\n" for minor in range(8000)))
    recorder = tacho.run("record", "-o", "r.tacho", "-c", r"\PhysicalDisk(*)\Disk Reads/sec",
                         "--proc-root", ".", "-i", "500ms", "-n", "2", status=1,
                         under=["prlimit", "--fsize=33000"])
    assert "values were not recorded" in recorder.stderr


@pytest.mark.parametrize("left", [["", "-wal", "-shm"], ["", "-wal"], [""]])
def test_a_killed_recorders_file_is_read_in_a_read_only_place(
        tacho, start_agent, namespace, tmp_path, left):
    tacho.run("record", "-o", "r.tacho", ROUNDS, *FAST, "-n", "2")
    agent = start_agent("--history", "r.tacho", "-c", ROUNDS, "-i", "1h")
    agent.wait_until(lambda: (tmp_path / "r.tacho-wal").exists()
                     and (tmp_path / "r.tacho-wal").stat().st_size > 4096)
    agent.stop(signal.SIGKILL)
    place = namespace.point("place")
    for suffix in left:
        shutil.copy(tmp_path / f"r.tacho{suffix}", place)
    namespace.run("mount", "--bind", "-o", "ro", place, place)

    assert rounds_in(tacho, f"{place}/r.tacho", under=namespace.enter) == [0, 1]


def test_another_user_reads_a_history_that_is_being_written(public, start_agent):
    nobody = as_user()
    agent = start_agent("--history", public.folder / "r.tacho", "-c", ROUNDS, *FAST)

    def read():
        reader = public.run("watch", "--from", "r.tacho", "--format", "json", under=nobody,
                            status=None)
        return reader.returncode == 0 and reader.records()

    wait_for_round(agent, 20)
    assert agent.wait_until(read)[0]["value"] == 0


@pytest.mark.parametrize("name", ["blg/BasicPerfCounters.blg", "blg/PAL_SampleLog.blg",
                                  "csv/CounterSamples.csv"])
def test_a_converted_log_gives_the_same_lines(tacho, shared_data, name):
    tacho.run("convert", shared_data / name, "-o", "r.tacho")
    assert lines(tacho, "r.tacho") == lines(tacho, shared_data / name)


def test_a_pipe_and_a_part_are_read(tacho, recording, long_log):
    part = ["--since", "2026-01-05T10:09:58Z", "--until", "2026-01-05T10:10:03Z", r"\A\noise"]
    assert len(lines(tacho, long_log, *part)) == 5
    assert lines(tacho, "-", *part, input=recording.read_bytes()) == lines(tacho, long_log, *part)


def rows_of_damaged(tacho):
    reader = tacho.run("watch", "--from", "r.tacho", "--format", "json", r"\A\row", status=3)
    return [sample["value"] for sample in reader.records()], reader.stderr


@pytest.mark.parametrize("part, message", [
    (0, "the chunk that begins with round 601 is damaged"),
    (1, "from 2026-01-05T10:10:00.000Z to 2026-01-05T10:19:59.000Z is damaged"),
    (2, "from 2026-01-05T10:10:00.000Z to 2026-01-05T10:19:59.000Z is damaged"),
])
def test_damage_costs_only_its_chunk(tacho, recording, part, message):
    change(recording, f"UPDATE parts SET bytes = zeroblob(99) WHERE id = {600 << 16 | part}")
    rows, said = rows_of_damaged(tacho)

    assert rows == [*range(600), *range(1200, 2400)]
    assert said.count(message) == 1


def test_a_ruined_list_of_chunks_costs_nothing(tacho, recording):
    with closing(sqlite3.connect(recording)) as database:
        [[page]] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'chunks'")
    with recording.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    assert rows_of_damaged(tacho)[0] == list(range(2400))


def test_a_cut_file_gives_its_whole_chunks(tacho, recording):
    os.truncate(recording, recording.stat().st_size - 5000)
    rows, said = rows_of_damaged(tacho)

    assert len(rows) in (600, 1200, 1800) and rows == list(range(len(rows)))
    assert "cut short" in said


@pytest.mark.parametrize("statements, message", [
    (["PRAGMA user_version = 2"], "version 2, and this tacho knows only version 1"),
    (["ALTER TABLE parts RENAME TO real", "CREATE VIEW parts AS SELECT * FROM real"],
     "its tables are not those of a tacho recording"),
])
def test_what_is_not_version_1_is_refused_and_left_alone(tacho, recording, statements, message):
    change(recording, *statements)
    before = recording.read_bytes()
    for command in (["watch", "--from"], ["run", "--history"]):
        assert message in tacho.run(*command, recording, status=1).stderr
    assert recording.read_bytes() == before


def test_version_1_is_read_as_it_was_written(tacho):
    found = lines(tacho, VERSION_1)
    assert found[-1] == (
        '{"time":"2024-01-01T00:00:59.000Z","host":"here","object":"Process","instance":"_Total",'
        '"counter":"Level","value":-9888,"raw":-9888,"base":null,'
        '"type":"PERF_COUNTER_LARGE_RAWCOUNT"}')
    assert hashlib.sha256("\n".join(found).encode()).hexdigest() == (
        "9e2ecde60c971a59e00bc0dd006330e6d55f122a0628c4b4eb78b1c456bf249c")


def check_against_page(tacho, file):
    found = [json.loads(line, parse_int=float) for line in lines(tacho, file)]
    expected = [(line["time"], line["host"], line["object"], line["instance"], line["counter"],
                 line.get("labels", {}), line["value"])
                for line in found if line["value"] is not None]
    assert len(expected) > 1000
    assert list(values_in(file)) == expected


def test_the_formats_page_is_enough_to_read_it(tacho, recording):
    check_against_page(tacho, VERSION_1)
    check_against_page(tacho, recording)


def test_the_formats_page_has_every_type_to_the_last_bit(tacho, tmp_path):
    """A new type, or another formula, needs a new version of the format."""
    kinds = [int(code, 16) for code in re.findall(
        r"{0x(\w{8}),", (ROOT / "src/model/counter_type.c").read_text())]
    assert sorted(kinds) == sorted(TYPES)

    noise = random.Random(1)
    totals = {kind: [0x40F << 52 if kind & 0x2000 else 0, 0] for kind in kinds}
    samples = []
    for second in range(60):
        for total in totals.values():
            total[0] += noise.randrange(10**7)
            total[1] += noise.randrange(2 * 10**7) if second % 7 else 0
        samples.append(etl.sample(f"2026-01-05T10:00:{second:02}", *(
            etl.single(*total, items=second % 4) for total in totals.values())))
    (tmp_path / "types.blg").write_bytes(etl.log(
        etl.definitions(*(etl.path("T", hex(kind), kind=kind) for kind in kinds)), *samples))
    tacho.run("convert", "types.blg", "-o", "r.tacho")
    check_against_page(tacho, tmp_path / "r.tacho")


def test_record_follows_a_template(tacho, tmp_path):
    (tmp_path / "t.xml").write_text(
        "<DataCollectorSet><Duration>2</Duration><Task>mail</Task>"
        "<PerformanceCounterDataCollector><SampleInterval>1</SampleInterval>"
        f"<Counter>{ROUNDS}</Counter></PerformanceCounterDataCollector></DataCollectorSet>",
        encoding="utf-16")
    assert "<Task> is ignored" in tacho.run("record", "-o", "r.tacho", "--template", "t.xml").stderr

    times = [datetime.fromisoformat(json.loads(line)["time"]) for line in lines(tacho, "r.tacho")]
    assert len(times) in (1, 2) and (times[-1] - times[0]).total_seconds() < 3


@pytest.mark.parametrize("name, count, interval", [
    ("SynCtrDCS", 11, "1s"), ("dbatools_LongRunningQueries", 6, "15s"),
    ("PAL_SQLServer2014", 214, "15s")])
def test_real_templates_give_their_counters(tacho, shared_data, name, count, interval):
    check = tacho.run("check", shared_data / f"dcs/{name}.xml")
    paths = [line for line in check.lines() if f"{name}.xml:" in line]

    assert len(paths) == count and check.stderr == ""
    assert {line.rpartition("every ")[2] for line in paths if "every " in line} == {interval}


@pytest.mark.parametrize("name, providers", [
    ("HTTP", ["Microsoft-Windows-HttpService:0x80000000000009ff:4"]),
    ("IE", ["Microsoft-IE:0x100:255", "Microsoft-Windows-WinINet:0x80000000000000e7:5"])])
def test_real_templates_of_traces_name_their_providers(tacho, shared_data, name, providers):
    said = tacho.run("record", "-o", "r.tacho", "--template",
                     shared_data / f"dcs/{name}_DataCollector.xml", status=1).stderr
    assert said.split('"')[1::2] == providers
    assert "nothing to collect" in said
