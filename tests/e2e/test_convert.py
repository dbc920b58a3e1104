"""`tacho convert` and `tacho info`."""

import os
import pty
import signal
import subprocess
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from statistics import fmean

import pytest

from support import etl
from support.logs import START, perfmon_csv, read, rows_of
from support.waiting import wait_for

A, B, C = (rf"\\web01\Process({name})\Threads" for name in "abc")
KINDS = ["csv", "jsonl", "tacho"]
RATE, AVERAGE, DELTA, ELAPSED, LEVEL = 0x10410500, 0x40020500, 0x00400500, 0x30240500, 0x00010100
TICKS = 10**7


@pytest.fixture
def log(tmp_path):
    (tmp_path / "in.csv").write_text(perfmon_csv([A, B], [[n, None] for n in range(3000)]))
    return "in.csv"


@pytest.fixture
def typed_log(tmp_path):
    """Samples at uneven times, of a counter of each type. The first only primes them."""
    kinds = {"rate": RATE, "average": AVERAGE, "delta": DELTA, "elapsed": ELAPSED, "level": LEVEL}
    samples = [  # second, running total, operations, level
        (0, 0, 0, 99), (60, 600, 0, 1), (70, 1600, 10, 2), (110, 2200, 11, 6), (120, 2300, 11, 7)]
    (tmp_path / "typed.blg").write_bytes(etl.log(
        etl.definitions(*(etl.path("Test", name, kind=kind) for name, kind in kinds.items())),
        *(etl.sample(f"2026-01-05T10:{second // 60:02}:{second % 60:02}",
                     etl.single(total, second * TICKS), etl.single(total, operations),
                     etl.single(total), etl.single(0, second * TICKS), etl.single(level))
          for second, total, operations, level in samples)))
    return "typed.blg"


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_a_binary_log_converts_to_the_cells_that_windows_wrote(tacho, tmp_path, shared_data):
    tacho.run("convert", shared_data / "blg/CounterSamples.blg", "-o", "out.csv",
              "--timezone", "-08:00")
    ours, windows = rows_of(tmp_path / "out.csv"), rows_of(shared_data / "csv/CounterSamples.csv")
    assert ours[0][0].endswith("(480)") and ours[0][1:] == windows[0][1:]
    assert ours[1:] == windows[1:] and len(ours[1:]) * len(ours[0][1:]) == 250


@pytest.mark.parametrize("name, kind", [
    *(("blg/PAL_SampleLog.blg", kind) for kind in KINDS), ("csv/CounterSamples.csv", "tsv")])
def test_every_kind_reads_back_the_same_values(tacho, shared_data, name, kind):
    tacho.run("convert", shared_data / name, "-o", f"out.{kind}")
    assert sorted(read(tacho, f"out.{kind}").entries, key=str) == \
        sorted(read(tacho, shared_data / name).entries, key=str)


def test_a_text_log_comes_back_from_a_recording_with_its_blanks(tacho, tmp_path, log):
    tacho.run("convert", log, "-o", "out.tacho")
    tacho.run("convert", "out.tacho", "-o", "out.csv")
    assert rows_of(tmp_path / "out.csv") == rows_of(tmp_path / log)


@pytest.mark.parametrize("kind, delimiter", [("csv", ","), ("TSV", "\t")])
def test_late_series_get_columns_also_from_standard_input(tacho, tmp_path, kind, delimiter):
    text = (perfmon_csv([A], [[1]] * 2000)
            + perfmon_csv([C, B], [[2, 3]], start=START + timedelta(hours=1)))
    tacho.run("convert", "-", "-o", f"out.{kind}", input=text)
    rows = rows_of(tmp_path / f"out.{kind}", delimiter=delimiter)
    assert [row[1:] for row in rows] == [[A, C, B]] + [["1", " ", " "]] * 2000 + [[" ", "2", "3"]]
    assert names_in(tmp_path) == [f"out.{kind}"]


@pytest.mark.parametrize("kind", KINDS)
def test_files_merge_in_time_order_with_each_series_once_for_a_moment(tacho, tmp_path, kind):
    (tmp_path / "late.csv").write_text(
        perfmon_csv([A, B], [[None, 20], [3, 30], [4, 40]], start=START + timedelta(seconds=1)))
    (tmp_path / "early.csv").write_text(perfmon_csv([A.upper()], [[1], [2], [-3]]))
    tacho.run("convert", "late.csv", "early.csv", "late.csv", "-o", f"out.{kind}")
    watch = read(tacho, f"out.{kind}")
    assert sorted(watch.points) == [
        ("10:00:00", 1), ("10:00:01", 2), ("10:00:01", 20), ("10:00:02", 3), ("10:00:02", 30),
        ("10:00:03", 4), ("10:00:03", 40)]
    assert [time for time, _ in watch.points] == sorted(time for time, _ in watch.points)


def test_a_log_merged_with_its_own_conversion_is_itself(tacho, typed_log):
    tacho.run("convert", typed_log, "-o", "copy.csv")
    tacho.run("convert", "copy.csv", typed_log, "-o", "out.tacho")
    assert sorted(read(tacho, "out.tacho").entries) == sorted(read(tacho, typed_log).entries)


@pytest.mark.parametrize("kind", KINDS)
def test_a_range_starts_with_values_cooked_from_the_sample_before(tacho, typed_log, kind):
    tacho.run("convert", typed_log, "-c", r"\Test\rate", "--since", "2026-01-05T10:01:10Z",
              "--until", "2026-01-05T11:02:00+01:00", "-o", f"out.{kind}")
    assert read(tacho, f"out.{kind}").points == [("10:01:10", 100), ("10:01:50", 15)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("takes_turns", [True, False])
def test_a_merged_binary_log_gives_each_run_its_range_and_windows(tacho, tmp_path, kind,
                                                                  takes_turns):
    order = [(step, run) for run in (1, 2) for step in range(6)]
    (tmp_path / "merged.blg").write_bytes(etl.log(
        *(etl.definitions(etl.path("App", "Hits", host=f"web{run}", kind=RATE), run=run)
          for run in (1, 2)),
        *(etl.sample(f"2026-01-05T10:0{step // 3}:{step % 3 * 2}{run}",
                     etl.single(step * step * run, step * TICKS), run=run)
          for step, run in (sorted(order) if takes_turns else order))))
    tacho.run("convert", "merged.blg", "-o", f"out.{kind}")
    for file in "merged.blg", f"out.{kind}":
        assert sorted(read(tacho, file, "--until", "2026-01-05T10:01:00Z").points) == [
            ("10:00:21", 1), ("10:00:22", 2), ("10:00:41", 3), ("10:00:42", 6)]
        assert sorted(read(tacho, file, "--every", "1m").points) == [
            ("10:00:00", 2), ("10:00:00", 4), ("10:01:00", 7), ("10:01:00", 14)]


@pytest.mark.parametrize("kind", KINDS)
def test_resampling_is_right_for_each_type(tacho, typed_log, kind):
    tacho.run("convert", typed_log, typed_log, "--every", "1m", "-o", f"out.{kind}")
    windows = defaultdict(dict)
    for time, *_, counter, value in read(tacho, f"out.{kind}").entries:
        windows[time[11:19]][counter] = value
    assert windows == {
        "10:00:00": {"elapsed": 0, "level": 99},
        "10:01:00": {"rate": 2200 / 110, "average": pytest.approx(1600 / 11), "delta": 2200,
                     "elapsed": 110, "level": 3},
        "10:02:00": {"rate": 10, "average": 0, "delta": 100, "elapsed": 120, "level": 7}}


def test_windows_are_aligned_to_utc(tacho, shared_data):
    args = shared_data / "blg/BasicPerfCounters.blg", r"\Processor(_Total)\% Processor Time"
    minutes = defaultdict(list)
    for time, value in read(tacho, *args).points:
        minutes[f"{time[:5]}:00"].append(value)
    assert dict(read(tacho, *args, "--every", "1m").points) == \
        pytest.approx({time: fmean(values) for time, values in minutes.items()}, rel=0.01)


def test_csv_is_written_on_the_zones_clock_and_reads_back(tacho, tmp_path):
    start = datetime(2026, 10, 25, 0, 30, tzinfo=timezone.utc)
    (tmp_path / "in.csv").write_text(perfmon_csv([A], [[1], [2], [3]], start, step_s=1800))
    convert = tacho.run("convert", "in.csv", "-o", "out.csv", "--timezone", "Europe/Berlin")
    assert "give --timezone Europe/Berlin again" in convert.stderr
    assert [row[0] for row in rows_of(tmp_path / "out.csv")] == [
        "(PDH-CSV 4.0) (Europe/Berlin)(-120)", "10/25/2026 02:30:00.000",
        "10/25/2026 02:00:00.000", "10/25/2026 02:30:00.000"]
    assert read(tacho, "out.csv", "--timezone", "Europe/Berlin").entries == \
        read(tacho, "in.csv").entries


def test_no_name_becomes_a_formula(tacho, tmp_path):
    tacho.run("convert", "-", "-o", "out.csv", input=r'{"time":"2026-01-05T10:00:00Z",'
              r'"host":"=1+1","object":"@a","instance":"\",=2\n=3","counter":"-b","value":-1}')
    assert rows_of(tmp_path / "out.csv")[0][1:] == [r'\\=1+1\@a(",=2_=3)\-b']


@pytest.mark.parametrize("kind", ["csv", "tacho"])
def test_a_file_is_overwritten_only_with_force_and_an_input_never(tacho, tmp_path, log, kind):
    out = tmp_path / f"out.{kind}"
    tacho.run("convert", log, "-o", out, "--every", "1h")
    before = out.read_bytes()
    assert "--force" in tacho.run("convert", log, "-o", out, status=1).stderr
    os.link(out, tmp_path / "link")
    assert "is an input too" in tacho.run("convert", log, "link", "-o", out, "--force",
                                          status=1).stderr
    assert out.read_bytes() == before
    tacho.run("convert", log, "-o", out, "--force")
    assert len(read(tacho, out).entries) == 3000


@pytest.mark.parametrize("kind", ["csv", "tacho"])
def test_a_write_that_fails_leaves_the_former_file(tacho, tmp_path, log, kind):
    out = tmp_path / f"out.{kind}"
    tacho.run("convert", log, "-o", out, "--every", "1h")
    before = out.read_bytes()
    convert = tacho.run("convert", log, "-o", out, "--force", under=["prlimit", "--fsize=5000"],
                        status=1)
    assert out.name in convert.stderr
    assert out.read_bytes() == before and names_in(tmp_path) == [log, out.name]


@pytest.mark.parametrize("kind", ["csv", "tacho"])
def test_a_stop_leaves_nothing(tacho, tmp_path, kind):
    convert = tacho.start("convert", "-", "-o", f"out.{kind}", stdin=subprocess.PIPE)
    convert.tell(perfmon_csv([A], [[1]] * 5000))
    wait_for(lambda: names_in(tmp_path), "a draft")
    assert convert.stop(signal.SIGINT) == 1
    assert "is not written" in convert.stderr and names_in(tmp_path) == []


def test_a_damaged_log_is_converted_and_described(tacho, tmp_path, log):
    os.truncate(tmp_path / log, (tmp_path / log).stat().st_size - 10)
    assert "in.csv:3001" in tacho.run("convert", log, "-o", "out.jsonl", status=3).stderr
    assert len(read(tacho, "out.jsonl").entries) == 2999
    assert "Damage:   in 1 place\n" in tacho.run("info", log, status=3).stdout


@pytest.mark.parametrize("args, status, message", [
    (["in.csv"], 2, "give -o FILE"),
    (["-o", "out.csv"], 2, "no file to convert"),
    (["in.csv", "-o", "out.xlsx"], 2, "expected .tacho, .csv, .tsv or .jsonl"),
    (["-", "-", "-o", "out.csv"], 2, "only once"),
    (["in.csv", "missing.blg", "-o", "out.csv"], 1, "cannot open missing.blg"),
    (["in.csv", "-o", "no/out.csv"], 1, "cannot write no/out.csv"),
    (["in.csv", "-o", "out.csv", "-c", r"\Process(a)\Thraeds"], 1, "did you mean"),
    (["in.csv", "-o", "out.csv", "--since", "2027-01-01T00:00:00Z"], 1, "in that range"),
    (["in.csv", "-o", "out.tacho", "--until", "2025-01-01T00:00:00Z"], 1, "would be empty"),
])
def test_what_cannot_be_converted_is_explained(tacho, tmp_path, log, args, status, message):
    assert message in tacho.run("convert", *args, status=status).stderr
    assert names_in(tmp_path) == [log]


def test_long_work_shows_progress_on_a_terminal_and_wipes_it(tacho):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    convert = tacho.start("convert", "-", "-o", "out.csv", stdin=subprocess.PIPE, stderr=theirs)
    with open(ours, "rb", buffering=0) as screen, open(theirs, "rb"):
        shown = wait_for(lambda: convert.tell(perfmon_csv([A], [[1]])) or screen.read(), "progress")
        convert.finish()
        assert b"MB read" in shown and wait_for(screen.read).endswith(b"   \r")


def test_info_describes_a_log(tacho, shared_data):
    assert tacho.run("info", shared_data / "blg/BasicPerfCounters.blg").lines() == [
        "Kind:     a PerfMon binary log", "Size:     393216 bytes", "Hosts:    GEORGIS3",
        "First:    2013-02-20T02:50:17.844Z", "Last:     2013-02-20T03:00:17.840Z", "Interval: 1s",
        "Samples:  601", "Series:   10", "Values:   6000", "Objects:  PhysicalDisk, Processor",
        "Damage:   none"]


@pytest.mark.parametrize("kind", KINDS)
def test_info_counts_the_same_in_every_kind(tacho, typed_log, kind):
    tacho.run("convert", typed_log, "-o", f"out.{kind}")
    assert tacho.run("info", f"out.{kind}").lines()[2:] == tacho.run("info", typed_log).lines()[2:]
