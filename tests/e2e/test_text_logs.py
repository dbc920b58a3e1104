"""PerfMon's CSV and TSV as people save them, and tacho's own JSON lines."""

import json
import random
import struct
import subprocess
from math import isfinite

import pytest

from support.logs import HEADER, perfmon_csv, read, rows_of

CPU = r"\\web01\Processor(_Total)\% Processor Time"
FREE = r"\\web01\Memory\Available Bytes"
MARK = "(PDH-CSV 4.0) (W. Europe Standard Time)(-60)"
CLEAN = (f'"{MARK}","{CPU}","{FREE}"\r\n'
         '"01/02/2026 14:00:00.000"," ","1234567"\r\n'
         '"01/13/2026 14:01:00.000","1.25","7.5e-005"\r\n')
ENTRIES = [
    ("2026-01-02T13:00:00.000Z", "web01", "Memory", None, "Available Bytes", 1234567),
    ("2026-01-13T13:01:00.000Z", "web01", "Processor", "_Total", "% Processor Time", 1.25),
    ("2026-01-13T13:01:00.000Z", "web01", "Memory", None, "Available Bytes", 7.5e-5),
]


def sheet(*rows, separator=";"):
    return "\n".join([separator.join([MARK, CPU, FREE]), *rows]) + "\n"


SAVED = {
    "as written": CLEAN,
    "tabs": CLEAN.replace('","', '"\t"').replace("CSV", "TSV"),
    "no last line end": CLEAN.strip(),
    "returns only": CLEAN.replace("\r\n", "\r"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "typeperf": f"\r\n{CLEAN}Vorgang wird beendet, bitte warten...   \r\r\nErfolgreich.\r\n\r\r",
    "description": CLEAN.replace('Bytes"', 'Bytes","Two lines,\r\nand ""quotes"""')
                        .replace('7"', '7"," "').replace('5"\r', '5"," "\r'),
    "joined": CLEAN.replace('"01/13', f'"{MARK}","{CPU}","{FREE}"\r\n"01/13'),
    "title and empty rows": "sep=;\nWeb servers, January;;\n;;\n" + sheet(
        "01/02/2026 14:00;;1234567", ";;", "", "01/13/2026 14:01;1.25;7.5E-05", ";;"),
    "german": sheet("02.01.2026 14:00;;1.234.567", "13.01.2026 14:01;1,25;7,5E-05"),
    "french": sheet("02/01/2026 14:00:00,000;#N/A;1\u202f234\u202f567",
                    "13/01/2026 14:01:00,000;1,250;0,000075"),
    "american": sheet('1/2/26 2:00 PM, ,"1,234,567"', "1/13/26 2:01 PM,1.250,7.50E-05",
                      separator=","),
    "month names": sheet("2-Jan-26 14:00;;1234567", "January 13, 2026 2:01:00 pm;1.25;7.5e-5"),
    "iso": sheet("2026-01-02 14:00:00;;1234567", "2026-01-13T08:01:00-05:00;1.25;7.5e-5"),
    "days since 1899": sheet("46024,58333333333;;1234567", "46035,58402777778;1,25;7,5e-5"),
    "day first in quotes": CLEAN.replace("01/02", "02/01").replace("01/13", "13/01"),
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
}


@pytest.fixture
def log(tmp_path):
    def write(content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "log.csv").write_bytes(data)
        return "log.csv"

    return write


@pytest.mark.parametrize("name", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(tacho, log, name):
    watch = read(tacho, log(SAVED[name]))
    assert (watch.entries, watch.stderr) == (ENTRIES, "")


@pytest.mark.parametrize("name", ["CounterSamples.csv", "CounterSamples.tsv"])
def test_every_cell_of_windows_own_log_is_read(tacho, shared_data, name):
    rows = rows_of(shared_data / "csv/CounterSamples.csv")
    entries = read(tacho, shared_data / "csv" / name).entries
    assert [entry[5] for entry in entries] == \
        [float(cell) for row in rows[1:] for cell in row[1:] if cell != " "]
    assert len(entries) == 242 and entries[0][0] == "2016-11-26T21:46:30.874Z"


def test_every_number_becomes_the_nearest_double(tacho, log):
    chance = random.Random(6)
    anything = (struct.unpack("d", chance.randbytes(8))[0] for _ in range(1000))
    texts = [repr(value) for value in anything if isfinite(value)]
    for _ in range(8000):
        digits = str(chance.getrandbits(chance.randint(1, 75)))
        point = chance.randint(0, len(digits))
        exponent = chance.choice(["", "", f"e{chance.randint(-30, 30):+04}"])
        texts.append(f"{digits[:point]}.{digits[point:]}{exponent}")
    # Halfway between two doubles, and just beside that.
    texts += [f"{2**52 + step}.{fraction}" for step in range(4)
              for fraction in ("5", "499", "501", "5000000000000000000001")]
    watch = read(tacho, log(perfmon_csv([CPU, FREE], [[text, 0] for text in texts])), CPU)
    assert [float(value) for _, value in watch.points] == [float(text) for text in texts]


@pytest.mark.parametrize("encoding, name, counter", [
    ("cp1252", "Arbeitsspeicher", "Verfügbare MB"), ("cp1251", "Память", "Доступно МБ"),
    ("cp1250", "Pamięć", "Dostępność"), ("cp932", "メモリ", "ソフト表示"), ("cp936", "内存", "可用字节"),
])
def test_a_code_page_is_guessed_and_the_guess_is_said(tacho, log, encoding, name, counter):
    file = log(perfmon_csv([f"\\\\pc\\{name}\\{counter}"], [[1]]).encode(encoding))
    watch = read(tacho, file)
    assert watch.entries[0][2:] == (name, None, counter, 1)
    assert f"code page {encoding[2:]}" in watch.stderr


def test_a_code_page_can_be_given(tacho, log):
    file = log(perfmon_csv([r"\\pc\Μνήμη\Bytes"], [[1]]).encode("cp1253"))
    watch = read(tacho, file, "--encoding", "windows-1253")
    assert (watch.entries[0][2], watch.stderr) == ("Μνήμη", "")


@pytest.mark.parametrize("mark", ["(PDH-CSV 4.0)", "(PDH-CSV 4.0) (RTZ 2 (", "Time"])
def test_an_unknown_zone_is_said_once_and_can_be_given(tacho, log, mark):
    file = log(CLEAN.replace(MARK, mark))
    watch = read(tacho, file)
    assert watch.points[0] == ("14:00:00", 1234567) and watch.stderr.count("--timezone") == 1
    for zone, env in ("+01:00", {}), ("Europe/Berlin", {}), ("local", {"TZ": "Europe/Paris"}):
        watch = read(tacho, file, "--timezone", zone, env=env)
        assert (watch.entries, watch.stderr) == (ENTRIES, "")


def test_a_zone_carries_a_log_across_the_end_of_daylight_saving(tacho, log):
    file = log(f'"(PDH-CSV 4.0) (W. Europe Daylight Time)(-120)","{CPU}"\n' + "".join(
        f'"10/25/2026 {time}:00.000","1"\n' for time in ("02:00", "02:30", "02:00", "03:00")))
    assert [time for time, _ in read(tacho, file, "--timezone", "Europe/Berlin").points] == \
        ["00:00:00", "00:30:00", "01:00:00", "02:00:00"]
    assert "the time goes back" in read(tacho, file).stderr


@pytest.mark.parametrize("row, flag, choices", [
    ("01/02/2026 14:00;1;2", "--date-order",
     {"dmy": ("2026-02-01", 1), "mdy": ("2026-01-02", 1)}),
    ("2026-01-02 14:00;1.234;2", "--decimal",
     {"point": ("2026-01-02", 1.234), "comma": ("2026-01-02", 1234)}),
])
def test_what_is_ambiguous_is_reported_with_its_cure(tacho, log, row, flag, choices):
    file = log(sheet(row))
    watch = read(tacho, file, status=1)
    assert watch.entries == [] and "log.csv:2: " in watch.stderr and flag in watch.stderr
    for choice, expected in choices.items():
        entry = read(tacho, file, flag, choice).entries[0]
        assert (entry[0][:10], entry[5]) == expected


def test_where_both_marks_occur_each_number_must_tell_its_own(tacho, log):
    watch = read(tacho, log(sheet("2026-01-05 10:00;1.5;2,5", "2026-01-05 10:01;1,234;0.125")),
                 status=3)
    assert [value for _, value in watch.points] == [1.5, 2.5, 0.125]
    assert "log.csv:3: column 2" in watch.stderr and "both marks" in watch.stderr


def test_a_cell_far_ahead_settles_the_doubt_in_a_file_and_in_a_pipe(tacho, log):
    text = sheet(*["01/02/2026 14:00:00;1,234;"] * 8000, "13/02/2026 14:00:00;0,5;")
    for watch in read(tacho, log(text)), read(tacho, "-", input=text):
        assert len(watch.entries) == 8001
        assert (watch.entries[0][0], watch.entries[0][5]) == ("2026-02-01T13:00:00.000Z", 1.234)


def test_a_pipe_is_read_as_its_rows_come(tacho):
    watch = tacho.start("watch", "--from", "-", "--format", "json", stdin=subprocess.PIPE)
    watch.tell(perfmon_csv([CPU, FREE], [[1.5, 2]]))
    watch.wait_for_line('"value":1.5')
    watch.finish()


def test_times_that_excel_has_spoilt_are_explained(tacho, log):
    assert "yyyy-mm-dd hh:mm:ss.000" in read(tacho, log(sheet("46:30.9;1;2")), status=1).stderr
    watch = read(tacho, log(sheet("1/13/2026 14:00;1", "1/13/2026 14:00;2")))
    assert watch.points == [("13:00:00", 1), ("13:00:00", 2)]
    assert "lost their seconds" in watch.stderr


def test_a_log_that_is_cut_anywhere_in_a_row_gives_the_rows_before(tacho, log):
    start = CLEAN.index('"01/13')
    for size in range(start + 1, len(CLEAN.strip()), 3):
        watch = read(tacho, log(CLEAN[:size]), status=3)
        assert watch.entries == ENTRIES[:1] and "log.csv:3: " in watch.stderr


@pytest.mark.parametrize("line, message, kept", [
    ('"01/13/2026 14:00:30.000","12 apples","5"', "column 2: expected a number", [5]),
    ('"01/13/2026 14:00:30.000","1","2","3"', "more cells than the header's 3", []),
    ('"01/13/2026 14:00:30.000","1"', "cut short", []),
    ('"02/30/2026 14:00:30.000","1","2"', "is no date", []),
    ("\0" * 100, "expected a time", []),
    ("The server was restarted", "found words", []),
    pytest.param("7" * (17 << 20), "longer than the limit of 16MB", [], id="long"),
])
def test_a_damaged_line_is_named_and_the_rest_is_read(tacho, log, line, message, kept):
    watch = read(tacho, log(CLEAN.replace('"01/13', f'{line}\r\n"01/13')), status=3)
    assert [value for _, value in watch.points] == [1234567, *kept, 1.25, 7.5e-5]
    assert "log.csv:3: " in watch.stderr and message in watch.stderr


def test_odd_names_and_many_columns_are_read_whole(tacho, log):
    odd = [r'\\a\Disk(E:\Data (old), "x")\Avg. (ms)', r"\\b\Process(w3wp#1)\Threads"]
    paths = odd + [rf"\\a\Process(p{number})\Threads" for number in range(5000)]
    quoted = [path.replace('"', '""') for path in paths]
    entries = read(tacho, log(perfmon_csv(quoted, [range(len(paths))]))).entries
    assert {rf"\\{host}\{name}({instance})\{counter}": value
            for _, host, name, instance, counter, value in entries} == \
        {path: number for number, path in enumerate(paths)}


def test_a_column_that_is_no_counter_is_named_and_a_repeated_one_counts_once(tacho, log):
    watch = read(tacho, log(f'{HEADER},{CPU},Notes,{CPU.upper()}\n'
                            '2026-01-05 10:00,1,"two\nlines",9\n2026-01-05 10:01,,more,2\n'))
    assert watch.points == [("10:00:00", 1), ("10:01:00", 2)]
    assert watch.stderr.count("column 3 is left out") == 1


def test_a_range_is_found_in_rows_that_were_sorted_backwards(tacho, log):
    file = log(perfmon_csv([CPU], [[3], [2], [1]], step_s=-1))
    assert read(tacho, file, "--until", "2026-01-05T10:00:00Z").points == \
        [("09:59:59", 2), ("09:59:58", 1)]


def test_json_lines_read_back_with_their_labels_and_late_counters(tacho, log):
    line = {"time": "2026-01-05T10:00:00.000Z", "host": "h", "object": "Process",
            "instance": "a\nb", "counter": "Threads", "value": 0.1, "labels": {"pid": "4"}}
    later = line | {"time": "2026-01-05T10:00:01.000Z"}
    lines = [line, line, later | {"labels": {"pid": "5"}},
             later | {"counter": "Handles", "labels": {"pid": "5"}}]
    watch = read(tacho, log("".join(json.dumps(line) + "\r\n" for line in lines).encode("utf-16")))
    assert watch.records() == lines

    watch = read(tacho, log(f"{{}}\n{json.dumps(line)}\n{json.dumps(later)[:-9]}"), status=3)
    assert len(watch.entries) == 1
    assert "log.csv:1: expected `time`" in watch.stderr
    assert "log.csv:3: not JSON" in watch.stderr


@pytest.mark.parametrize("content", [f"{CPU}\n{FREE}\n", "time,value\n2026-01-05,1\n"])
def test_other_text_is_not_taken_for_a_log(tacho, log, content):
    assert "it is text, not" in read(tacho, log(content), status=1).stderr


@pytest.mark.parametrize("size, message", [(20, "names no counter"), (70, "never closed")])
def test_a_log_that_ends_within_its_header_is_explained(tacho, log, size, message):
    assert message in read(tacho, log(CLEAN[:size]), status=1).stderr


@pytest.mark.parametrize("args, message", [
    (["--since", "yesterday"], "expected a time such as"),
    (["--since", "2026-01-05T10:00:00Z", "--until", "2026-01-05T10:00:00Z"], "must be later"),
    (["--timezone", "Mars/Olympus"], "knows no zone"),
    (["--encoding", "klingon"], "expected utf-8"),
    (["--encoding", "4711"], "no code page 4711"),
])
def test_a_wrong_flag_is_wrong_usage(tacho, log, args, message):
    assert message in read(tacho, log(CLEAN), *args, status=2).stderr


def test_a_flag_for_files_needs_one(tacho):
    assert "give --from FILE" in tacho.run("watch", "--every", "1m", status=2).stderr
