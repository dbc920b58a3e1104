"""Past each limit of docs/limits.md comes a refusal with the page's figure, in little memory and
little CPU time."""

import json
import re
import struct
from subprocess import PIPE

import pytest

from support import ROOT, etl
from support.limits import CAPS, ROWS, limit_of
from support.logs import perfmon_csv

PATH = r"\Memory\Available Bytes"
ENTRY = ('{"time":"2026-01-05T10:00:00Z","host":"h","object":"o","instance":null,"counter":"c",'
         '"value":1}\n')
HINTS = "Paths for which a hint is sought, in a round or a `check`"
CHECK, INFO = ["check", "file"], ["info", "file"]
EVENTS = ["query", "events | count", "--from", "file"]
QUERY = ["query", "--file", "file", "--from", "log.csv"]
MANIFEST = ["query", "events", "--from", "trace.etl", "--manifest", "file"]

pytestmark = pytest.mark.unsanitized


@pytest.fixture(autouse=True)
def small_inputs(tmp_path):
    (tmp_path / "log.csv").write_text(log_of(PATH, 1))
    (tmp_path / "trace.etl").write_bytes(etl.log())


def each(form, count):
    return "".join(form.format(number) for number in range(1, count + 1))


def alias_bomb(_):
    return "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 10}]\n" for i in range(12))


def log_of(form, count):
    return perfmon_csv([form.format(number) for number in range(count)], [[1] * count])


def http_output(key, count):
    output = f"send:\n- url: remote-write+http://127.0.0.1:1/\n  {key}:\n"
    return output + each("    k{}: v\n", count)


CASES = [
    ("A config, a `.counters` file, a template or a manifest", CHECK, lambda n: "#" * n),
    ("All settings, in memory", CHECK, lambda _: f"a: &a {'x' * 60000}\nb: [{'*a,' * 2000}]"),
    ("Paths", CHECK, lambda n: f"{PATH}\n" * n),
    ("A path", CHECK, lambda n: "\\a\\".ljust(n, "b")),
    ("Different intervals", CHECK,
     lambda n: "collect:\n" + each("- path: \\a\\b\n  interval: {}s\n", n)),
    ("Outputs", CHECK, lambda n: "send:\n" + each("- url: statsd://127.0.0.1:{}\n", n)),
    ("Headers of an output", CHECK, lambda n: http_output("headers", n)),
    ("Labels of an output", CHECK, lambda n: http_output("labels", n)),
    ("Headers of an output, in all", CHECK,
     lambda n: http_output("headers", 4).replace(": v", ": " + "v" * (n // 4))),
    ("Synthetic objects", CHECK, lambda n: "synthetic:\n" + each(
        "- object: o{}\n  query: tcp | summarize count() by bin(timestamp, 1s)\n", n)),
    ("Levels of YAML", CHECK, lambda _: "a: " + "[" * 10**7),
    ("Keys in a YAML map", CHECK, lambda n: each("k{}: 1\n", n)),
    ("YAML anchors", CHECK, lambda n: "a:\n" + each("- &a{} x\n", n)),
    ("YAML values, with all that aliases stand for", CHECK, alias_bomb),
    ("YAML's `%TAG` directives, in all", CHECK, lambda _: each("%TAG !t{}! x\n", 800_000) + "---"),
    ("YAML's `%TAG` directives, in all", CHECK, lambda _: (
        f"#\u2028%TAG !t! {'x' * 8_000_000}\n---\na:\n" + "- !t!a []\n" * 190_000)),
    ("A YAML value", CHECK, lambda n: "host: " + "x" * n),
    ("An environment variable", CHECK, lambda _: "host: ${LONG}"),
    ("Levels of XML", CHECK, lambda _: "<a>" * 10**6),
    ("Levels of XML", MANIFEST, lambda _: "<a>" * 10**6),
    ("A text in a template", CHECK, lambda n: (
        f"<DataCollectorSet><PerformanceCounterDataCollector><Counter>{'x' * n}</Counter>"
        "</PerformanceCounterDataCollector></DataCollectorSet>")),
    ("A line", INFO, lambda n: ENTRY + "x" * n),
    ("A line", EVENTS, lambda n: ENTRY + "x" * n),
    ("Other text before the first event, together with that event", EVENTS,
     lambda n: "#" * n + '\n{"a":1}\n'),
    ("Other text before the first event, together with that event", INFO,
     lambda n: "#" * n + '\n{"a":1}\n'),
    ("Levels of a line of JSON", EVENTS, lambda n: ENTRY + '{"a":' * n + "1" + "}" * n),
    ("An event's field names and arrays, in all", EVENTS, lambda n: json.dumps(
        {"x" * (n // 100): dict.fromkeys(range(101), 1)})),
    ("A path in JSON lines of counters", INFO,
     lambda n: ENTRY + ENTRY.replace('"c"', f'"{"c" * n}"')),
    ("An object's lists of counters: it gets a new one whenever it gains a counter", INFO,
     lambda _: "".join(ENTRY.replace('"c"', f'"c{number}"').replace(":00Z", f":00.{number:04}Z")
                       for number in range(2000))),
    ("The look ahead for a date such as `13/02`, in a file in PerfMon's own style", INFO,
     lambda n: log_of(PATH, 1) + '"01/05/2026 10:00:01.000","1"\r\n' * (n // 30)
     + '"13/05/2026 10:00:00.000","1"\r\n'),
    ("Values in a line of JSON", INFO, lambda _: ENTRY + "[" + "{}," * 5_000_000 + "{}]"),
    ("Values in a line of JSON", EVENTS, lambda n: ENTRY + '{"a":[' + "0," * n + "0]}"),
    ("Title rows, together with the header up to its first path", INFO,
     lambda n: "\n".rjust(n, "#") + f"time,{PATH}\n2026-01-05T10:00:00Z,1\n"),
    ("Lines of one cell", INFO,
     lambda n: f'time,{PATH},note\n2026-01-05T10:00:00Z,1,"' + "x\n" * (n - 1) + 'x"\n'),
    ("Lines of one cell", INFO, lambda n: f'time,{PATH},"' + "x\n" * (n - 1) + 'x"\n'),
    ("Columns", INFO, lambda n: f"time,{PATH}" + "," * n),
    ("Counters of an object in a text log", INFO, lambda n: log_of(r"\o\c{}", n)),
    ("Counters of an object in a text log", INFO,
     lambda n: "".join(ENTRY.replace('"c"', f'"c{number}"') for number in range(n))),
    ("Hosts in a file", INFO, lambda n: log_of(r"\\h{}\o\c", n)),
    ("Objects, over all hosts", INFO, lambda n: log_of(r"\o{}\c", n)),
    ("A record of a capture", INFO,
     lambda n: b"TACHOCAP\1\0\0\0" + struct.pack("<4sIQI", b"ROUN", n, 0, n ^ 0xFFFFFFFF)),
    ("A block of a `.nettrace`", EVENTS, lambda _: (
        b"Nettrace\x14\0\0\0!FastSerialization.1\5\5\1" + struct.pack("<III", 2, 2, 10)
        + b"EventBlock\6" + b"\xff" * 64)),
    ("A query's text", QUERY, lambda n: "counters //".ljust(n, "x")),
    ("Depth of an expression; each `or` or `+` in a row is a level", QUERY,
     lambda _: "counters | where " + "(" * 60000),
    ("Steps: a computed column or an operator is one, a condition two", QUERY,
     lambda n: "counters" + " | take 1" * n),
    ("Columns in all steps together, with the table's own", QUERY,
     lambda n: "counters | project value" + each(", c{} = value", n)),
    ("The reach of `next` and `prev`", QUERY,
     lambda n: f"counters | serialize | extend x = prev(value, {n})"),
    ("A string that a function makes", QUERY,
     lambda _: "counters" + " | extend counter = strcat(counter, counter)" * 40),
]


@pytest.mark.parametrize("what, arguments, make", CASES,
                         ids=[f"{case[0]}: {case[1][0]}" for case in CASES])
def test_a_file_past_a_limit(tacho, what, arguments, make):
    limit, named = limit_of(what)
    content = make(limit + 1)
    file = tacho.folder / "file"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    run = tacho.run(*arguments, under=CAPS, status=None, env={"LONG": "x" * 40000})
    file.unlink()
    assert run.returncode in (1, 2, 3) and re.search(named, run.stderr), run


@pytest.mark.parametrize("what, arguments, start, rest", [
    ("A config, a `.counters` file, a template or a manifest", ["check", "/dev/stdin"], "", "yes"),
    ("A line in a pipe", ["info", "-"], log_of(PATH, 1), "cat /dev/zero"),
    ("A line in a pipe", ["info", "-"], ENTRY * 2, "cat /dev/zero"),
    ("A line in a pipe", [*EVENTS[:-1], "-"], ENTRY, "cat /dev/zero"),
    ("The look ahead in a pipe, for `01/02` or `1,234`", ["info", "-"], f"time,{PATH}\n",
     "yes 01/02/2026 10:00:00,1"),
    ("A recording in a pipe", ["info", "-"], "", f"cat '{ROOT}/tests/data/recording-v1.tacho' "
     "/dev/zero"),
    ("Groups of a `distinct` or a `summarize`; with windows, in each",
     ["query", "events | summarize count() by n", "--from", "-"], "",
     """seq -f '{"n":%.0f}' inf"""),
    ("A query's memory: sorted rows, groups, `dcount`, `percentile`",
     ["query", f"events | extend s = '{'x' * 30000}' | extend s = strcat(s, n) | sort by s",
      "--from", "-"], "", """seq -f '{"n":%.0f}' inf"""),
], ids=["config", "CSV", "counters", "events", "dates", "recording", "groups", "memory"])
def test_endless_standard_input(tacho, what, arguments, start, rest):
    feed = ["bash", "-c", f'exec "$@" < <(printf %s "$0"; exec {rest})', start]
    limit, named = limit_of(what)
    is_held = "recording" in what or "memory" in what
    caps = ["prlimit", f"--data={max(limit * 5 // 4, 1 << 30)}"] if is_held else CAPS
    run = tacho.run(*arguments, under=feed + caps, status=None)
    assert run.returncode in (1, 3) and re.search(named, run.stderr), run


@pytest.mark.parametrize("what, command, repeated", [
    ("Files in one `convert`", ["convert", "-o", "out.csv"], ["log.csv"]),
    ("Uses of `--events` or `--manifest`", EVENTS, ["--manifest", "m.man"])])
def test_too_many_arguments(tacho, what, command, repeated):
    limit, named = limit_of(what)
    run = tacho.run(*command, *repeated * (limit + 1), under=CAPS, status=2)
    assert re.search(named, run.stderr)


@pytest.mark.parametrize("arguments", [CHECK, MANIFEST])
def test_an_entity_bomb(tacho, arguments):
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    (tacho.folder / "file").write_text(f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e12;</a>')
    assert "cannot have a DOCTYPE" in tacho.run(*arguments, under=CAPS, status=1).stderr


def test_deep_json_is_skipped_and_commas_in_a_string_are_no_values(tacho):
    commas = '{"a":"\\"' + "," * 3_000_000 + '"}\n'
    (tacho.folder / "file").write_text(commas + '{"a":' * 10**6 + "\n")
    run = tacho.run(*EVENTS, "--format", "csv", under=CAPS, status=3)
    assert run.stdout.split() == ["Count", "1"] and "deeper than the limit" in run.stderr


def test_a_first_line_of_counters_may_be_as_long_as_any(tacho):
    limit, _ = limit_of("A line")
    (tacho.folder / "file").write_text(ENTRY.replace("{", f'{{"a":"{"x" * (limit - 200)}",'))
    for name, feed in ("file", ""), ("-", (tacho.folder / "file").read_text()):
        run = tacho.run("watch", "--from", name, "--format", "json", input=feed, under=CAPS)
        assert [row["counter"] for row in run.records()] == ["c"]


@pytest.mark.parametrize("arguments, content, answer", [
    (["watch", "--format", "json"], ENTRY.replace("{", f'{{"a":"{"x" * 70_000}",')
     + ENTRY.replace(":00Z", ":01Z"), "counter"),
    (["query", "events"], "\x7fELF\0" * 1000, "cannot read")], ids=["long line", "binary"])
def test_a_pipe_is_not_waited_for_once_its_kind_shows(tacho, arguments, content, answer):
    run = tacho.start(*arguments, "--from", "-", stdin=PIPE)
    run.tell(content)
    run.wait_until(lambda: answer in run.stdout + run.stderr)


def test_a_host_past_the_limit_is_named_once(tacho):
    limit, _ = limit_of("Hosts in a file")
    paths = [rf"\\h{number}\o\c" for number in range(limit + 1)]
    (tacho.folder / "file").write_text(perfmon_csv(paths, [[1] * len(paths)] * 3))
    (said,) = tacho.run(*INFO, under=CAPS, status=3).lines("stderr")
    assert rf"\\h{limit}\o: " in said


def test_a_column_with_too_long_a_heading_is_named(tacho):
    limit, named = limit_of("A column's heading")
    (tacho.folder / "file").write_text(
        perfmon_csv([r"\o\c".ljust(size, "c") for size in (limit, limit + 1)], [[1, 2]]))
    run = tacho.run("watch", "--from", "file", "--format", "json", under=CAPS)
    assert [row["value"] for row in run.records()] == [1]
    assert re.search(f"column 3 .*{named}", run.stderr)


@pytest.mark.parametrize("what, arguments, content, rest", [
    ("Mistakes shown", CHECK, "collect:\n" + "- nothing\n" * 1000, "and {} more mistakes"),
    ("Damage that is named", INFO, ENTRY + "nothing\n" * 1000, "damage in {} more places")],
    ids=["mistakes", "damage"])
def test_further_complaints_are_counted(tacho, what, arguments, content, rest):
    limit, _ = limit_of(what)
    (tacho.folder / "file").write_text(content)
    *shown, last = tacho.run(*arguments, under=CAPS, status=None).lines("stderr")
    assert len(shown) == limit and rest.format(1000 - limit) in last


def test_paths_that_match_nothing_are_all_named_and_the_first_get_hints(tacho):
    limit, _ = limit_of(HINTS)
    (tacho.folder / "file").write_text(f"{PATH}\n" + f"{PATH}z\n" * (limit + 5))
    said = tacho.run("watch", "--from", "log.csv", "--set", "file", under=CAPS).stderr
    assert (said.count("matches nothing"), said.count("did you mean")) == (limit + 5, limit)


def test_check_names_as_many_wrong_paths_as_a_config_can_have(tacho):
    count, _ = limit_of("Paths")
    (tacho.folder / "file").write_text(each("\\Process(p{})\\Thread Countz\n", count))
    said = tacho.run(*CHECK, under=CAPS).stdout
    assert said.count("matches nothing") == count
    assert said.count("did you mean") == limit_of(HINTS)[0]


def test_a_config_may_start_with_a_merge(tacho):
    (tacho.folder / "file").write_text(f"<<: {{collect: '{PATH}'}}\n")
    assert "matches 1 series" in tacho.run(*CHECK).stdout


def test_a_config_may_have_a_tag_directive_and_mention_many(tacho):
    (tacho.folder / "file").write_text(f"%TAG !t! x\n---\n# {'%TAG ' * 1000}\ncollect: {PATH}\n")
    assert "matches 1 series" in tacho.run(*CHECK).stdout


@pytest.mark.parametrize("what, test, words", [
    ("Jobs that block at one time, such as reads and lookups", "os/test_workers.c", "LIMIT = {}"),
    ("The ring of [TCP events](tcp.md) from eBPF", "sources/events/linux/test_live_tcp.c", None),
    ("Sockets followed without eBPF", "sources/events/linux/test_ledger.c", None),
    (".NET events that wait for a query", "sources/dotnet/test_mailbag.c", None),
    ("Buffers of the [ETW](etw.md) session", "sources/events/windows/test_live_etw.c", None),
    ("ETW events that wait for a query", "sources/events/windows/test_live_etw.c", None)])
def test_a_unit_test_that_passes_a_limit_expects_the_page_s_figure(what, test, words):
    limit, named = limit_of(what)
    assert re.search(words.format(limit) if words else named,
                     (ROOT / "tests/unit" / test).read_text())


def test_every_limit_with_a_figure_has_a_test():
    tests = "".join(file.read_text() for file in ROOT.glob("tests/*/test_limits*.py"))
    assert not [what for what, cell in ROWS if re.search(r"\d", cell) and f'"{what}"' not in tests]


def test_no_other_page_but_a_format_s_has_a_table_of_limits():
    heading = re.compile(r"^(\|.*)?\| (Limit|At most) \|.*\n\|-", re.MULTILINE)
    assert {page.name for page in ROOT.glob("docs/*.md") if heading.search(page.read_text())} == {
        "limits.md", "recording-format.md"}
