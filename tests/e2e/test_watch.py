"""The layouts of `watch`, on a recorded machine."""

import csv
import io
import json
import re
import signal
from datetime import datetime, timedelta, timezone

import pytest

from support.files import set_interfaces

AVAILABLE = r"\Memory\Available Bytes"
INTERFACES = r"\Network Interface(*)\Packets Received Errors"


@pytest.fixture
def proc(proc):
    (proc / "meminfo").write_text("MemTotal: 8192 kB\nMemFree: 1024 kB\nMemAvailable: 2048 kB\n"
                                  "CommitLimit: 3 kB\nCommitted_AS: 1 kB\n")
    set_interfaces(proc, eth0=7)
    return proc


def on(proc):
    return "watch", "--proc-root", proc, "--host", "web01", "-i", "200ms"


def test_json_is_one_object_a_line_in_utc(tacho, proc):
    lines = tacho.run(*on(proc), AVAILABLE, INTERFACES, "-n", 3, "--format", "json",
                      env={"TZ": "PST8"}).lines()
    assert re.fullmatch(r'\{"time":"[-\dT:]{19}\.\d{3}Z","host":"web01","object":"Memory",'
                        r'"instance":null,"counter":"Available Bytes","value":2097152\}', lines[0])
    assert json.loads(lines[1])["instance"] == "eth0"

    times = sorted({datetime.fromisoformat(json.loads(line)["time"]) for line in lines})
    assert len(times) == 3
    assert abs(times[0] - datetime.now(timezone.utc)) < timedelta(minutes=5)


def test_raw_adds_the_value_base_and_type(tacho, proc):
    [sample] = tacho.run(*on(proc), r"\Memory\% Committed*", "-n", 1, "--format", "json",
                         "--raw").records()
    assert sample["value"] == 100 * (1 / 3)
    assert sample["base"] == 3 * sample["raw"] > 0
    assert "RAW_FRACTION" in sample["type"]


def test_the_table_lines_up_its_decimal_points(tacho, proc):
    heading, *rows = tacho.run(*on(proc), AVAILABLE, r"\Memory\% Committed*", "-n", 1).lines()
    assert heading.endswith("Z  web01")
    assert sorted(rows) == [r"\Memory\% Committed Bytes In Use       33.3333  %",
                            r"\Memory\Available Bytes           2097152       bytes"]


@pytest.mark.parametrize("layout, separator", [("csv", ","), ("tsv", "\t")])
def test_csv_and_tsv_are_in_perfmons_layout(tacho, proc, layout, separator):
    set_interfaces(proc, **{'a",b': 7})
    text = tacho.run(*on(proc), r"\Memory\% Committed*", INTERFACES, "-n", 2, "--format",
                     layout).stdout
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert header == [f"(PDH-{layout.upper()} 4.0) (Coordinated Universal Time)(0)",
                      r"\\web01\Memory\% Committed Bytes In Use",
                      r'\\web01\Network Interface(a",b)\Packets Received Errors']
    assert [list(map(float, row[1:])) for row in rows] == [[100 * (1 / 3), 7]] * 2
    assert datetime.strptime(rows[0][0], "%m/%d/%Y %H:%M:%S.%f")


def test_csv_keeps_its_columns_when_instances_change(tacho, proc):
    watch = tacho.start(*on(proc), INTERFACES, "--format", "csv")
    watch.wait_for_line(',"7"')
    set_interfaces(proc, wlan0=7)
    watch.wait_for_line('," "', count=2)
    assert watch.stop(signal.SIGINT) == 0
    assert watch.stderr.count("(wlan0)") == 1
    assert all(line.count(",") == 1 for line in watch.lines())


def test_the_first_round_has_rates(tacho):
    line, = tacho.run("watch", r"\System\Context Switches/sec", "-n", 1, "--format",
                      "json").lines()
    assert json.loads(line)["value"] > 0


def test_for_ends_the_run(tacho):
    lines = tacho.run("watch", r"\Tacho\Rounds", "-i", "500ms", "--for", "1s", "--format",
                      "json").lines()
    assert 1 <= len(lines) <= 2
