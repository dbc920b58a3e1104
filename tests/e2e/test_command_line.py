"""Usage, help and exit statuses."""

import re
import shlex

import pytest


def commands_of(tacho):
    listing = tacho.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_version(tacho):
    assert re.fullmatch(r"tacho \d+\.\d+\.\d+\n", tacho.run("--version").stdout)


def test_every_command_has_help_with_examples_that_parse(tacho):
    commands = commands_of(tacho)
    assert {"list", "watch", "run", "check"} <= set(commands)
    for command in commands:
        text = tacho.run(command, "--help").stdout
        assert text == tacho.run("help", command).stdout
        assert max(map(len, text.splitlines())) <= 100
        examples = re.findall(r'^  tacho ((?:"[^"]*"|[^>|\n])*)', text.split("Examples:\n")[1],
                              re.MULTILINE)
        assert examples
        for example in examples:
            tacho.run(*shlex.split(example), "--help")


@pytest.mark.parametrize("args, message", [
    ([], "Usage: tacho COMMAND"),
    (["wacth"], "did you mean 'watch'"),
    (["watch", "--intervall", "1"], "did you mean '--interval'"),
    (["watch", "-x"], "unknown option '-x'"),
    (["watch", "-i"], "--interval needs a value"),
    (["watch", "-i", "99ms"], "--interval: expected a duration from 100ms"),
    (["watch", "-n", "0"], "--samples: expected a whole number from 1"),
    (["watch", "--for", "soon"], "500ms, 5s"),
    (["watch", "--format", "xml"], "table, csv, tsv or json"),
    (["watch", "--raw=yes"], "takes no value"),
    (["watch", "--raw", "--format", "csv"], "no room for --raw"),
    (["watch", "Memory"], "must start with a backslash"),
    (["watch", "--set", "sytem"], "system"),
    (["watch", r"\\elsewhere\Memory\*"], "elsewhere"),
    (["watch", "--host", "a\\b"], "without a backslash"),
    (["run"], "nowhere to send"),
    (["run", "--to", "statd://127.0.0.1"], "statsd"),
    (["run", "a.yaml", "b.yaml"], "unexpected argument 'b.yaml'"),
    (["check"], "which config"),
])
def test_wrong_usage_is_named_and_exits_2(tacho, args, message):
    result = tacho.run(*args, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_file_in_place_of_a_path_gets_a_hint(tacho, tmp_path):
    (tmp_path / "web01.blg").touch()
    assert "put --from before a log" in tacho.run("list", "web01.blg", status=2).stderr


def test_flags_may_be_spelt_in_each_usual_way(tacho):
    result = tacho.run("watch", "-n2", "--interval=100ms", "--host", "a", "--host", "b",
                       "--format=JSON", "--", r"\\B\Tacho\Rounds")
    assert [re.search('"host":"(.)"', line)[1] for line in result.lines()] == ["b", "b"]


@pytest.mark.parametrize("command", ["list", "watch"])
@pytest.mark.parametrize("typed, meant", [
    (r"\Procesor(_Total)\% Processor Time", r"\Processor(_Total)\% Processor Time"),
    (r"\Memory\Avaliable MBytes", r"\Memory\Available MBytes"),
    (r"\Processor(Total)\% User Time", r"\Processor(_Total)\% User Time"),
    (r"\System\Available MBytes", r"\Memory\Available MBytes"),
    (r"\Memory(_Total)\Available MBytes", r"\Memory\Available MBytes"),
])
def test_a_mistyped_path_gets_the_nearest_real_one(tacho, command, typed, meant):
    result = tacho.run(command, typed, status=1)
    assert f"{typed} matches nothing; did you mean {meant}?" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("args", [["list"], ["watch", "-i", "100ms"], ["run", "--dry-run"]])
def test_a_full_disk_under_standard_output_is_a_failure(tacho, args):
    with open("/dev/full", "wb") as full:
        assert "no space left" in tacho.run(*args, stdout=full, status=1).stderr


def test_the_list_is_a_counters_file_that_selects_the_same(tacho, tmp_path):
    paths = [r"\Memory\*", r"\Processor(*)\% *", r"\Paging File\*"]
    plain = tacho.run("list", *paths).lines()
    assert r"\Processor(_Total)\% Processor Time" in plain
    assert len(plain) == len(set(plain))

    described = tacho.run("list", *paths, "--describe").stdout
    assert "# (MiB, PERF_COUNTER_LARGE_RAWCOUNT)\n\\Memory\\Available MBytes\n" in described
    (tmp_path / "all.counters").write_text(described)
    assert tacho.run("list", "--set", "all.counters").lines() == plain


def test_exclude_leaves_out_what_it_matches(tacho):
    listed = tacho.run("list", r"\Processor(*)\% User Time", "--exclude", r"\*(_Total)\*").stdout
    assert "(0)" in listed and "_Total" not in listed


def test_a_path_that_is_wholly_excluded_is_told_so(tacho):
    result = tacho.run("list", r"\Memory\Pages/sec", "--exclude", r"\Memory\*", status=1)
    assert "matches nothing that is not excluded" in result.stderr


def test_check_points_at_a_mistyped_exclusion_and_a_missing_log_folder(tacho, tmp_path):
    (tmp_path / "a.yaml").write_text("exclude: ['\\Memroy\\*']\nlog: {file: missing/a.log}\n")
    result = tacho.run("check", "a.yaml")
    assert r"\Memroy\* is excluded; did you mean \Memory\*?" in result.stdout
    assert "there is no folder" in result.stderr


@pytest.mark.parametrize("operand, flag", [(r"\Memory\*", "-c"), ("statsd://127.0.0.1", "--to"),
                                           ("system", "--set")])
def test_run_explains_that_a_plain_argument_is_a_config(tacho, operand, flag):
    assert f"put {flag} before it" in tacho.run("run", operand, status=1).stderr


def test_a_file_that_another_from_displaces_is_named(tacho, tmp_path):
    (tmp_path / "b.csv").write_text("time,\\o\\c\n2026-01-05T10:00:00Z,1\n")
    result = tacho.run("list", "--from", "a.csv", "--from", "b.csv")
    assert "a.csv is not read" in result.stderr and "b.csv" not in result.stderr
