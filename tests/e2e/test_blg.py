"""PerfMon's binary logs as `--from` reads them: real ones, and made-up ones for the rest."""

import csv
import statistics
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import pytest

from support import etl
from support.etl import definitions, instances, log, path, sample, single

DAY = "2026-01-05T10:"
LEVEL = path("App", "Level")
HITS = path("App", "Hits/sec", kind=etl.RATE)
CPU = path("Processor", "% User Time", "0", kind=etl.BUSY)


def watch(tacho, *args, **options):
    process = tacho.run("watch", "--format", "json", *args, **options)
    return process.records(), process.stderr


def path_of(line):
    instance = "" if line["instance"] is None else f"({line['instance']})"
    return f"\\\\{line['host']}\\{line['object']}{instance}\\{line['counter']}"


def by_path(lines):
    series = defaultdict(list)
    for line in lines:
        series[path_of(line)].append(line["value"])
    return series


def values(tacho, content, **options):
    return [line["value"] for line in watch(tacho, "--from", "-", input=content, **options)[0]]


def times(tacho, content):
    return [line["time"][:16] for line in watch(tacho, "--from", "-", input=content)[0]]


def levels(count, **options):
    return [sample(f"{DAY}{n // 60:02}:{n % 60:02}", single(n), **options) for n in range(count)]


@pytest.mark.parametrize("name, count, first, last", [
    ("CounterSamples", 25, "2016-11-26T21:46:30.874Z", "2016-11-26T21:47:42.983Z"),
    ("BasicPerfCounters", 600, "2013-02-20T02:50:18.844Z", "2013-02-20T03:00:17.840Z"),
    ("PAL_SampleLog", 11, "2007-08-14T19:40:38.659Z", "2007-08-14T19:50:38.599Z"),
])
def test_real_logs_give_their_statistics(tacho, shared_data, name, count, first, last):
    lines, errors = watch(tacho, "--from", shared_data / f"blg/{name}.blg")
    assert (len({line["time"] for line in lines}), lines[0]["time"], lines[-1]["time"], errors) == (
        count, first, last, "")
    found = {name: [len(v), min(v), statistics.fmean(v), max(v), v[-1]]
             for name, v in by_path(lines).items()}
    with open(shared_data / f"blg/{name}.stats.tsv") as file:
        expected = {row[0]: row[1:] for row in list(csv.reader(file, delimiter="\t"))[1:]}
    # The first of these rates would span two processes that had the name in turn, 3320 and 580.
    for name in [key for key, row in expected.items() if "(rundll32#1)" in key and row[0] == "3"]:
        count, *_, last_value = found.pop(name)
        assert (count, last_value) == (2, pytest.approx(float(expected.pop(name)[-1]), rel=1e-13))
    assert found.keys() == {name for name, row in expected.items() if row[0] != "0"}
    assert {name: row for name, row in found.items()
            if row != pytest.approx([float(cell) for cell in expected[name]], rel=1e-13)} == {}


def test_values_have_the_digits_that_windows_wrote(tacho, shared_data):
    lines, _ = watch(tacho, "--from", "-",
                     input=(shared_data / "blg/CounterSamples.blg").read_bytes())
    ours = {(line["time"], path_of(line)): f"{line['value']:.17g}" for line in lines}
    header, *rows = csv.reader((shared_data / "csv/CounterSamples.csv").read_text().splitlines())
    assert sum(len(row) - 1 for row in rows) == 250
    for local, *cells in rows:
        utc = datetime.strptime(local, "%m/%d/%Y %H:%M:%S.%f") + timedelta(hours=8)
        time = utc.isoformat(timespec="milliseconds") + "Z"
        assert [ours.get((time, name), " ") for name in header[1:]] == cells


def test_processor_time_is_what_perfmon_showed(tacho, shared_data):
    lines, _ = watch(tacho, r"\Processor(_Total)\% Processor Time", "--from",
                     shared_data / "blg/BasicPerfCounters.blg")
    assert [line["value"] for line in lines[:4]] == pytest.approx(
        [9.37826238255423, 5.86541344045712, 8.20410303650782, 3.1283808195094], rel=1e-14)
    windows = defaultdict(list)
    for line in lines:
        since = datetime.fromisoformat(line["time"]) - datetime.fromisoformat(lines[0]["time"])
        windows[since // timedelta(minutes=1)].append(line["value"])
    assert [statistics.fmean(window) for window in windows.values()] == pytest.approx(
        [12.0669069305063, 17.8947984261061, 9.96773471490628, 11.9817923615127, 13.2387383951428,
         6.04807815074217, 7.96550167738377, 10.0616480298706, 7.71156996727614, 18.3763305167822],
        rel=1e-13)


def test_list_has_every_path_that_was_ever_there(tacho, shared_data):
    paths = tacho.run("list", "--from", shared_data / "blg/PAL_SampleLog.blg").lines()
    assert Counter(name.split("\\")[1].split("(")[0] for name in paths) == {
        "Process": 1596, "LogicalDisk": 69, "PhysicalDisk": 42, "Memory": 35,
        "Network Interface": 34, "Processor": 30, "System": 17, "TCPv4": 9}


@pytest.mark.parametrize("pointer_size", [4, 8])
def test_parents_numbers_and_hosts_make_the_names(tacho, pointer_size):
    content = log(
        definitions(path("Thread", "Priority", "0", parent="w3wp", number=2),
                    path("Process", "Handles", "*"), path("Process", "Threads", "W3WP", number=1),
                    path("Process", "Handles", "_total", host="DB01")),
        sample(DAY + "00", single(8), instances(("w3wp", 1), ("w3wp", 2)), single(3), single(4)),
        pointer_size=pointer_size)
    assert by_path(watch(tacho, "--from", "-", input=content)[0]) == {
        r"\\WEB01\Thread(w3wp/0#2)\Priority": [8], r"\\WEB01\Process(w3wp)\Handles": [1],
        r"\\WEB01\Process(w3wp#1)\Handles": [2], r"\\WEB01\Process(w3wp#1)\Threads": [3],
        r"\\DB01\Process(_total)\Handles": [4]}


def test_each_host_has_its_own_names(tacho, shared_data):
    block = next(data for file in sorted(shared_data.glob("perfblocks/s0_*"))
                 if (data := file.read_bytes())[116:120] == b"\2\0\0\0")
    content = log(etl.names("A", {2: "System"}), etl.names("B", {2: "Sistema", 248: "Procesos"}),
                  etl.names("a", {248: "Processes"}),
                  definitions(path("System", "*", "*", host="A"), path("Sistema", "*", host="B")),
                  sample("2007-08-14T19:40:38", etl.item(5, block), etl.item(5, block)))
    lines, _ = watch(tacho, r"\*\Proces*s", "--from", "-", input=content)
    assert by_path(lines) == {r"\\A\System\Processes": [50], r"\\B\Sistema\Procesos": [50]}


def test_an_outage_is_a_gap(tacho):
    cells = [single(0, 0), single(5, 10**7), single(0, 0, 0x800007D0), single(50, 3 * 10**7),
             single(57, 4 * 10**7)]
    assert values(tacho, log(definitions(HITS), *(sample(f"{DAY}00:0{n}", cell)
                                                  for n, cell in enumerate(cells)))) == [5, 7]


@pytest.mark.parametrize("run", [1, 2])
def test_an_appended_log_follows_its_new_definitions(tacho, run):
    first = [definitions(HITS), sample(DAY + "00", single(0, 0)),
             sample(DAY + "01", single(5, 10**7))]
    second = [definitions(LEVEL, HITS, run=run),
              sample(DAY + "30", single(1), single(900, 2 * 10**7), run=run),
              sample(DAY + "31", single(2), single(907, 3 * 10**7), run=run)]
    assert values(tacho, log(*first, *second)) == [5, 1, 2, 7]
    assert values(tacho, log(*first) + log(*second)) == [5, 1, 2, 7]


@pytest.mark.parametrize("host, name", [("DB01", "App"), ("WEB01", "Other")])
def test_merged_logs_may_take_turns(tacho, host, name):
    other = path(name, "Hits/sec", host=host, kind=etl.RATE)
    samples = [sample(f"{DAY}0{n}:0{run}", single(n * run, n * 10**7), run=run)
               for n in range(3) for run in (1, 2)]
    assert values(tacho, log(definitions(HITS), definitions(other, run=2), *samples)) == [1, 2] * 2


def test_a_wrapped_circular_log_starts_at_its_oldest_whole_sample(tacho):
    records = [record for message in [*levels(100, part_size=20), definitions(LEVEL)]
               for record in message]
    kept = etl.pack(records)[2:]
    content = etl.first_buffer(99, is_circular=True) + b"".join(kept[-2:] + kept[:-2])
    found = values(tacho, content)
    assert 0 < found[0] < 50 and found == list(range(found[0], 100))


def test_the_hour_that_comes_twice_is_told_apart(tacho):
    samples = [sample("2026-11-01T" + time, single(1))
               for time in ("00:50", "01:30", "01:10", "01:50", "02:10")]
    assert times(tacho, log(definitions(LEVEL), *samples, zone=etl.PACIFIC)) == [
        "2026-11-01T" + time for time in ("07:50", "08:30", "09:10", "09:50", "10:10")]


def test_the_samples_clocks_overrule_a_header_from_another_zone(tacho):
    day = "2026-03-29T"
    samples = [sample(day + local, single(1), single(0, etl.filetime(day + utc)))
               for local, utc in (("01:59", "00:59"), ("03:00", "01:00"))]
    assert sorted(set(times(tacho, log(definitions(LEVEL, CPU), *samples, zone=etl.PACIFIC)))) == [
        day + "00:59", day + "01:00"]


def test_a_machine_whose_clock_is_off_does_not_move_the_log(tacho):
    content = log(definitions(LEVEL, CPU),
                  sample(DAY + "00", single(1), single(0, etl.filetime(DAY + "22"))))
    assert times(tacho, content) == [DAY + "00"]


def test_a_clock_that_is_set_back_leaves_a_gap(tacho):
    samples = [sample(DAY + minute, single(n * n, n * 10**7))
               for n, minute in enumerate(("10", "11", "05", "06"))]
    assert values(tacho, log(definitions(HITS), *samples)) == [1, 5]


def test_an_unknown_kind_of_item_is_named_once_and_skipped(tacho):
    samples = [sample(f"{DAY}0{n}", etl.item(9, bytes(16)), single(n)) for n in range(3)]
    lines, errors = watch(tacho, "--from", "-", input=log(definitions(HITS, LEVEL), *samples),
                          status=3)
    assert [line["value"] for line in lines] == [0, 1, 2]
    assert errors.count(r"\\WEB01\App\Hits/sec") == errors.count("unknown kind 9") == 1


@pytest.mark.parametrize("size, count, words", [
    (100_000, 63, "cut short at byte 100000"),
    (131_072, 122, "cut short: it has 2 of its 6 buffers"),
    (131_100, 122, "cut short from byte 131072 on"),
])
def test_a_cut_log_gives_its_whole_samples(tacho, shared_data, size, count, words):
    content = (shared_data / "blg/BasicPerfCounters.blg").read_bytes()
    whole, _ = watch(tacho, "--from", "-", input=content)
    lines, errors = watch(tacho, "--from", "-", input=content[:size], status=3)
    assert lines == whole[:10 * count]
    assert words in errors and errors.count("\n") == 1


@pytest.mark.parametrize("at, size, lost, words", [
    (8192, 72, 31, "at byte 8192: no buffer starts there; 4096 bytes are skipped"),
    (8192 + 72 + 128 * 30, 4, 1, "at byte 12104: no whole record starts there"),
    (8192 + 72 + 80, 2, 1, "at byte 8264: a sample is skipped: item 1 of 1 is damaged"),
])
def test_reading_goes_on_after_damage(tacho, at, size, lost, words):
    content = bytearray(log(definitions(LEVEL), *levels(100)))
    content[at:at + size] = b"\x55" * size
    lines, errors = watch(tacho, "--from", "-", input=bytes(content), status=3)
    assert (len(lines), lines[-1]["value"]) == (100 - lost, 99)
    assert words in errors


def test_a_missing_part_costs_only_its_own_sample(tacho):
    for missing in range(3):
        samples = levels(3, part_size=20)
        del samples[1][missing]
        assert values(tacho, log(definitions(LEVEL), *samples), status=3) == [0, 2]


def test_zeros_at_the_end_are_no_damage(tacho):
    assert values(tacho, log(definitions(LEVEL), *levels(2)) + bytes(100_000)) == [0, 1]


def test_other_files_are_called_what_they_are(tacho, shared_data):
    (tacho.folder / "thesis.blg").write_text("This is BibTeX, Version 0.99d (TeX Live 2022)\n")
    assert "written by BibTeX" in tacho.run("watch", "--from", "thesis.blg", status=1).stderr
    assert "it is a PerfMon binary log" in tacho.run(
        "dump", "--from", shared_data / "blg/CounterSamples.blg", status=1).stderr
