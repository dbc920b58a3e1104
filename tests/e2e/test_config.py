"""Configs of each kind, through `check` and `run`."""

import re
import shutil

import pytest

from support import ROOT

MEMORY = r"\Memory\Available MBytes"
MEMORY_LINE = r"web01\.memory\.available_mbytes:[\d.]+\|g"
CONFIG = f"""\
host: web01
interval: 100ms
collect: ['{MEMORY}']
send: [{{url: 'statsd://127.0.0.1', prefix: cafe}}] # café
"""
EXAMPLES = sorted((ROOT / "examples/configs").iterdir())
DOCUMENTED = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)


def dry_run(tacho, config, *args, **options):
    return tacho.run("run", config, "--dry-run", "-n", "1", *args, **options).lines()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_selects_something(tacho, example):
    assert re.search(r"^[1-9]\d* series in all", tacho.run("check", example).stdout, re.M)


@pytest.mark.parametrize("text", DOCUMENTED, ids=lambda text: text.split("\n")[0])
def test_each_documented_config_loads(tacho, tmp_path, text):
    (tmp_path / "tacho.yaml").write_text(text)
    assert "series in all" in tacho.run("check", "tacho.yaml", env={"NODE_NAME": "a"}).stdout


@pytest.mark.parametrize("name", ["system", "process"])
def test_the_portable_sets_name_only_counters_that_linux_has(tacho, name):
    lines = (ROOT / f"sets/{name}.counters").read_text().splitlines()
    counters = {line.rpartition("\\")[2] for line in lines if line.startswith("\\")
                # A machine need have no swap, and a container no disk.
                and not re.match(r"\\(Paging File|PhysicalDisk|LogicalDisk)", line)}
    listed = {line.rpartition("\\")[2] for line in tacho.run("list", "--set", name).lines()}
    assert counters and counters <= listed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be",
                                      "utf-32"])
def test_a_config_is_read_however_it_was_saved(tacho, tmp_path, encoding):
    (tmp_path / "tacho.yaml").write_text(CONFIG, encoding=encoding, newline="\r\n")
    [line] = dry_run(tacho, "tacho.yaml")
    assert re.fullmatch(rf"cafe\.{MEMORY_LINE}", line)


def test_values_come_from_the_environment(tacho, tmp_path):
    (tmp_path / "tacho.yaml").write_text(CONFIG.replace("cafe", "'${TEAM}'"))
    assert dry_run(tacho, "tacho.yaml", env={"TEAM": "blue"})[0].startswith("blue.web01.")
    refusal = tacho.run("check", "tacho.yaml", status=1).stderr
    assert "tacho.yaml:4: prefix: the environment variable TEAM is not set" in refusal


def test_exclusions_apply_to_a_file_beside_the_config(tacho, tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/My.counters").write_text(f"{MEMORY}\n\\System\\Processes\n")
    (tmp_path / "etc/tacho.yaml").write_text(
        "collect: {file: my.counters, interval: 100ms}\nexclude: '\\System\\*'\nhost: web01\n")
    [line] = dry_run(tacho, "etc/tacho.yaml", "--to", "statsd://127.0.0.1")
    assert re.fullmatch(MEMORY_LINE, line)


def test_one_check_names_every_mistake_and_shows_the_rest(tacho, tmp_path):
    (tmp_path / "my.counters").write_text(f"{MEMORY}\nMemory\n")
    (tmp_path / "tacho.yaml").write_text(
        "intervall: 5s\ncollect:\n  - set: sytem\n  - file: my.counters\nlog: {level: loud}\n")
    check = tacho.run("check", "tacho.yaml", status=1)
    assert "tacho.yaml:1: unknown key 'intervall'; did you mean 'interval'?" in check.stderr
    assert re.search(r"tacho.yaml:3: set: 'sytem' .* did you mean 'system'\?", check.stderr)
    assert "tacho.yaml:5: level: expected error, warning, info or debug" in check.stderr
    assert "my.counters:2: 'Memory' is no counter path" in check.stderr
    assert f"my.counters:1: {MEMORY} matches 1 series" in check.stdout


@pytest.mark.parametrize("content", [
    "send: [{url: 'statsd://${TACHO_UNSET}', prefix: a}]",
    "send: [{url: &url '${TACHO_UNSET}'}, {url: *url}]",
    "send: [&first {url: '${TACHO_UNSET}'}, *first, {<<: *first, prefix: a}]",
    "collect: [{set: '${TACHO_UNSET}', interval: 1s}]",
    "exclude: [{path: '${TACHO_UNSET}'}]",
])
def test_a_value_that_is_refused_is_not_also_missed(tacho, tmp_path, content):
    (tmp_path / "tacho.yaml").write_text(content)
    [mistake] = tacho.run("check", "tacho.yaml", status=1).stderr.splitlines()
    assert mistake.endswith("TACHO_UNSET is not set")


@pytest.mark.parametrize("content, message", [
    (b'collect:\n  - "\\Memory\\*"\n', "config:2: not valid YAML"),
    (b"<configuration><perfTapCounterSampling/></configuration>", "names no counters"),
    (b"<DataCollectorSet/>", "Data Collector Set"),
    (b"\x1f\x8b\x08\0", "it is a gzip archive"),
])
def test_a_file_that_cannot_be_used_selects_nothing(tacho, tmp_path, content, message):
    (tmp_path / "config").write_bytes(content)
    for command in (["check"], ["run", "--dry-run", "-n", "1"]):
        refusal = tacho.run(*command, "config", status=1)
        assert message in refusal.stderr
        assert refusal.stdout == ""


def test_perftaps_definitions_are_found_where_perftap_looks_first(tacho, tmp_path):
    shutil.copy(ROOT / "examples/configs/perftap.config", tmp_path)
    for folder, path in ((tmp_path, MEMORY), (tmp_path / "cwd", r"\System\Processes")):
        (folder / "CounterDefinitions").mkdir(parents=True)
        (folder / "CounterDefinitions/system.counters").write_text(path)
    config = tmp_path / "perftap.config"
    assert r"\System\Processes" in tacho.run("check", config, cwd=tmp_path / "cwd").stdout
    assert MEMORY in tacho.run("check", config, cwd=ROOT / "docs").stdout


def perftap_name(path):
    """The name that PerfTap gives a path whose instance has no parent and no number."""
    name = re.sub(r"^([^(]*)\((.*)\)\\", r"\1\\\2\\", path.lower())
    name = re.sub(r"[ ;:/.()*]", "_", name)
    return name.replace("\\", ".").replace("#", "num").replace("%", "pct")


def test_perftaps_shipped_config_sends_all_that_this_machine_has(tacho, tmp_path, shared_data,
                                                                 udp_collector):
    collector = udp_collector()
    shutil.copytree(shared_data / "perftap/master", tmp_path / "PerfTap",
                    copy_function=shutil.copyfile)
    config = tmp_path / "PerfTap/App.config"
    text, hosts = re.subn(rb'hostName="[^"]*"', b'hostName="127.0.0.1"', config.read_bytes())
    assert hosts == 1
    config.write_bytes(text.replace(b'port="8125"', b'port="%d"' % collector.port))

    definitions = tmp_path / "PerfTap/CounterDefinitions/system.counters"
    paths = tacho.run("list", "--set", definitions).lines()
    assert {"Processor", "System", "Memory", "Network Interface"} <= {
        re.split(r"[\\(]", path)[1] for path in paths}

    tacho.run("run", config, "-n", "1", "--host", "WEB01")
    collector.close()
    sent = dict(re.fullmatch(r"(.*):[\d.]+\|(kv|ms)", line).groups() for line in collector.lines())
    assert sent == {"PerfTap.web01" + perftap_name(path): "ms" if "Disk sec/" in path else "kv"
                    for path in paths}


@pytest.mark.parametrize("typed", ["*hunter2", "!hunter2", "&hunter2", "${hunter2", "@hunter2",
                                   "{hunter2}", "[hunter2]", "a: hunter2", r'"\qhunter2"'])
def test_a_password_that_lacks_its_quotes_is_not_shown(tacho, tmp_path, typed):
    (tmp_path / "tacho.yaml").write_text(
        f"send:\n  - url: otlp+http://127.0.0.1:9/\n    username: u\n    password: {typed}\n")
    check = tacho.run("check", "tacho.yaml", status=None)

    assert check.returncode != 0 and "tacho.yaml:4: " in check.stderr
    assert "hunter2" not in check.stdout + check.stderr
