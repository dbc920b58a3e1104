"""The data that `tacho report` and `tacho query -o` put into the page."""

import csv
import random
import signal
import subprocess

import pytest

from support.logs import START, perfmon_csv, read
from support.report import Page, series_in

START_MS = int(START.timestamp() * 1000)
HOSTILE = "</script><!--<script>alert(1)</script>"


@pytest.fixture
def log(tmp_path):
    file = tmp_path / "log.csv"
    file.write_text(perfmon_csv([r"\\h\A\x", r"\\h\B(b)\y"],
                                [[1, 10], [2, None], [6, 30], [3, 40]]))
    return file


@pytest.mark.parametrize("name", ["BasicPerfCounters", "CounterSamples"])
def test_statistics_are_those_of_an_independent_reader(tacho, tmp_path, shared_data, name):
    tacho.run("report", shared_data / f"blg/{name}.blg", "-o", "r.html")
    ours = {rf"\\{series['host']}{path}": series["stats"]
            for path, series in series_in(tmp_path / "r.html").items()}
    with (shared_data / f"blg/{name}.stats.tsv").open(newline="", encoding="utf-8") as file:
        theirs = {row["path"]: row for row in csv.DictReader(file, delimiter="\t")
                  if row["n"] != "0"}
    assert ours.keys() == theirs.keys()
    for path, row in theirs.items():
        assert [ours[path][key] for key in ("count", "min", "avg", "max", "last")] == pytest.approx(
            [float(row[key]) for key in ("n", "min", "mean", "max", "last")], rel=1e-9), path


def test_a_name_that_passes_between_processes_has_the_values_that_watch_gives_it(
        tacho, tmp_path, shared_data):
    file, path = shared_data / "blg/PAL_SampleLog.blg", r"\Process(*)\% Processor Time"
    tacho.run("report", file, "-c", path, "-o", "r.html")
    watched = {}
    for _, _, _, instance, _, value in read(tacho, file, path).entries:
        watched.setdefault(instance, []).append(value)
    assert watched == {series["instance"]: [value for value in series["avg"] if value is not None]
                       for series in series_in(tmp_path / "r.html").values()}


def test_more_series_get_fewer_points_and_keep_peaks_and_statistics(tacho, tmp_path):
    noise = random.Random(1)
    rows = [[noise.random() for _ in range(400)] for _ in range(600)]
    (tmp_path / "wide.csv").write_text(perfmon_csv([rf"\\h\P({i})\c" for i in range(400)], rows))
    tacho.run("report", "wide.csv", "-o", "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10e6
    series = series_in(tmp_path / "r.html")
    for i, values in enumerate(zip(*rows)):
        found = series[rf"\P({i})\c"]
        buckets = [values[at:at + 2] for at in range(0, len(values), 2)]
        assert found["t"] == list(range(START_MS, START_MS + 600_000, 2000))
        assert (found["min"], found["max"]) == (list(map(min, buckets)), list(map(max, buckets)))
        assert found["stats"] == {"count": 600, "last": values[-1], "min": min(values),
                                  "max": max(values), "avg": pytest.approx(sum(values) / 600)}


@pytest.mark.parametrize("source", ["log.csv", "log.tacho", "-"])
def test_paths_and_times_choose_a_part(tacho, tmp_path, log, source):
    tacho.run("convert", log, "-o", "log.tacho")
    (tmp_path / "tmp").mkdir()
    with log.open() as stdin:
        tacho.run("report", source, "-o", "r.html", "-c", r"\A\*",
                  "--since", "2026-01-05T10:00:01Z", "--until", "2026-01-05T10:00:03Z",
                  stdin=stdin, env={"TMPDIR": str(tmp_path / "tmp")})
    data = Page(tmp_path / "r.html").data
    assert [series["avg"] for series in data["series"]["series"]] == [[2, 6]]
    assert [each["name"] for each in data["tree"]["objects"]] == ["A"]
    assert (data["info"]["mode"], data["info"]["hosts"]) == ("report", ["h"])
    assert data["info"]["title"] == ("standard input" if source == "-" else source)
    assert not list((tmp_path / "tmp").iterdir())


def test_a_blank_is_a_gap(tacho, tmp_path, log):
    tacho.run("report", log, "-o", "r.html")
    found = series_in(tmp_path / "r.html")[r"\B(b)\y"]
    assert (found["t"][1], found["avg"]) == (START_MS + 1000, [10, None, 30, 40])


def test_names_that_are_html_stay_text(tacho, tmp_path, log):
    (tmp_path / "odd.csv").write_text(perfmon_csv([rf"\\h\P({HOSTILE})\c"], [[1]]))
    tacho.run("report", log, "-o", "plain.html")
    tacho.run("report", "odd.csv", "-o", "r.html")
    tacho.run("query", f"counters | where instance == '{HOSTILE}' | project instance",
              "--from", "odd.csv", "-o", "q.html")
    plain, report, query = (Page(tmp_path / name) for name in ("plain.html", "r.html", "q.html"))
    assert report.scripts == query.scripts == plain.scripts
    assert report.data["series"]["series"][0]["instance"] == HOSTILE
    assert query.data["query"]["rows"] == [[HOSTILE]]


@pytest.mark.parametrize("command", [["report"], ["query", "counters", "--from"]])
def test_a_file_is_replaced_only_by_force_and_only_by_a_whole_page(tacho, tmp_path, log, command):
    page = tmp_path / "r.html"
    page.write_text(log.read_text())
    tacho.run("convert", log, "-o", "log.tacho")
    before = sorted(tmp_path.iterdir())
    assert "--force" in tacho.run(*command, log, "-o", page, status=1).stderr
    assert "input too" in tacho.run(*command, page, "-o", page, "--force", status=1).stderr
    assert ".html" in tacho.run(*command, log, "-o", "r.csv", status=2).stderr
    assert "none.csv" in tacho.run(*command, "none.csv", "-o", page, "--force", status=1).stderr
    full = tacho.run(*command, "log.tacho", "-o", page, "--force", status=1,
                     under=["prlimit", "--fsize=1000"])
    assert "cannot write" in full.stderr
    assert page.read_text() == log.read_text() and sorted(tmp_path.iterdir()) == before
    tacho.run(*command, log, "-o", page, "--force")
    assert Page(page).data["info"]["title"] == "log.csv"


def test_nothing_is_written_of_nothing(tacho, tmp_path, log):
    process = tacho.run("report", log, "-c", r"\Absent\*", "-o", "r.html", status=1)
    assert "Absent" in process.stderr and "r.html is not written" in process.stderr
    assert not (tmp_path / "r.html").exists()


def test_a_stop_leaves_nothing(tacho, tmp_path):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    process = tacho.start("report", "-", "-o", "r.html", stdin=subprocess.PIPE,
                          env={"TMPDIR": str(scratch)})
    process.tell(perfmon_csv([r"\\h\A\x"], [[1]] * 20000))
    process.wait_until(lambda: list(scratch.iterdir()))
    process.stop(signal.SIGINT)
    assert "r.html is not written" in process.stderr
    assert not list(scratch.iterdir()) and not (tmp_path / "r.html").exists()


@pytest.mark.parametrize("kind", ["csv", "tacho"])
def test_damage_is_told_and_the_rest_is_drawn(tacho, tmp_path, kind):
    noise = random.Random(1)
    text = perfmon_csv([r"\\h\A\x"], [[noise.random()] for _ in range(1900)])
    (tmp_path / "log.csv").write_text(text)
    tacho.run("convert", "log.csv", "-o", "log.tacho")
    file = tmp_path / f"log.{kind}"
    content = bytearray(file.read_bytes())
    middle = len(content) * 3 // 4
    content[middle:middle + 40] = b"x" * 40
    file.write_bytes(content)
    process = tacho.run("report", file, "-o", "r.html", status=3)
    data = Page(tmp_path / "r.html").data
    assert data["info"]["warnings"]
    assert all(process.stderr.count(warning) == 1 for warning in data["info"]["warnings"])
    assert 1200 <= sum(value is not None for value in data["series"]["series"][0]["avg"]) < 1900


def test_a_query_s_page_has_its_text_rows_and_chart(tacho, tmp_path, log):
    text = "counters | summarize sum(value) by object | order by object asc"
    assert tacho.run("query", text, "--from", log, "-o", "table.html").stdout == ""
    tacho.run("query", f"{text} | render barchart", "--from", log, "-o", "chart.html")
    table, chart = (Page(tmp_path / name).data["query"] for name in ("table.html", "chart.html"))
    assert (table["text"], table["rows"], table["chart"]) == (text, [["A", 12], ["B", 80]], None)
    assert chart["chart"]["kind"] == "barchart"
    assert "give one" in tacho.run("query", text, "--from", log, "-o", "x.html", "--format", "csv",
                                   status=2).stderr


def test_a_query_s_page_says_that_it_is_cut(tacho, tmp_path):
    (tmp_path / "long.csv").write_text(
        perfmon_csv([rf"\\h\P({i})\c" for i in range(101)], [[1] * 101] * 1000))
    process = tacho.run("query", "counters | project value", "--from", "long.csv", "-o", "q.html")
    query = Page(tmp_path / "q.html").data["query"]
    assert (len(query["rows"]), query["truncated"]) == (100_000, True)
    assert "only the first rows" in process.stderr


def test_a_trace_gives_its_peers(tacho, tmp_path, shared_data):
    tacho.run("report", shared_data / "etl/KernelNetwork.etl", "-o", "r.html")
    tacho.run("query", "tcp | where direction == 'recv' | summarize sum(size)",
              "--from", shared_data / "etl/KernelNetwork.etl", "-o", "q.html")
    received = sum(series["stats"]["avg"] * series["stats"]["count"]
                   for series in series_in(tmp_path / "r.html").values()
                   if series["counter"] == "Bytes Received/sec")
    assert [[round(received)]] == Page(tmp_path / "q.html").data["query"]["rows"] != [[0]]
