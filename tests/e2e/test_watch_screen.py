"""`watch` in a terminal, which is tmux; and --top."""

import os
import re
import signal
import unicodedata
from contextlib import ExitStack

import pytest

from support.files import replace, set_interfaces
from support.logs import perfmon_csv
from support.tmux import Tmux

AVAILABLE = r"\Memory\Available Bytes"
ERRORS = r"\Network Interface(*)\Packets Received Errors"
BARS = "[▁-█]"


@pytest.fixture
def window(tacho, tmp_path):
    with ExitStack() as stack:
        yield lambda *size: stack.enter_context(Tmux(tmp_path, *size))


@pytest.fixture
def watch(tacho, proc):
    set_available(proc, 2048)
    set_interfaces(proc, eth0=7)
    return tacho.program, "watch", "--proc-root", proc, "--host", "web01", "-i", "100ms"


def set_available(proc, kib):
    replace(proc / "meminfo", f"MemTotal: 8192 kB\nMemFree: 1024 kB\nMemAvailable: {kib} kB\n")


def write_log(file, columns):
    """PerfMon's CSV, with a row every second."""
    file.write_text(perfmon_csv(columns, zip(*columns.values())))
    return file


def width(line):
    return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in line)


def test_it_redraws_in_place_with_statistics(window, watch, proc):
    terminal = window()
    terminal.type(*watch, AVAILABLE)
    terminal.wait_for(r"Available Bytes +▁{3,} +2MiB +2MiB +2MiB +2MiB$")
    set_available(proc, 4096)
    text = terminal.wait_for(r"Available Bytes +▁+█+ +4MiB +[23]\.\d+MiB +2MiB +4MiB$")
    assert re.fullmatch(r"[-\d]+T[:\d]+Z  web01\nCounter +Trend +Last +Average +Min +Max\n.*", text)


@pytest.mark.parametrize("end", ["Ctrl-C", "SIGTERM", "SIGHUP", "-n"])
def test_the_last_picture_stays_in_a_sane_terminal(window, watch, end):
    terminal = window()
    terminal.type(*watch, AVAILABLE, *(["-n", 5] if end == "-n" else []))
    terminal.wait_for("▁▁")
    if end == "Ctrl-C":
        terminal.press("C-c")
    elif end != "-n":
        os.kill(terminal.job(), signal.Signals[end])
    assert "2MiB" in terminal.wait_for_prompt(129 if end == "SIGHUP" else 0)
    assert terminal.scrollback().count("Average") == 1
    assert terminal.is_sane()


def test_ctrl_z_gives_the_terminal_back_until_fg(window, watch, proc):
    terminal = window()
    terminal.type(*watch, AVAILABLE, "--log-level", "error")
    terminal.wait_for("▁▁")
    terminal.press("C-z")
    assert "2MiB" in terminal.wait_for_prompt(148)
    assert terminal.is_sane()

    set_available(proc, 4096)
    terminal.type("fg")
    terminal.wait_for("▁█", absent="status")
    terminal.press("C-c")
    terminal.wait_for_prompt()
    assert terminal.is_sane()


def test_it_follows_a_resize_and_counts_what_does_not_fit(window, watch, proc):
    set_interfaces(proc, **{f"eth{number}": number for number in range(20)})
    terminal = window(120, 30)
    terminal.type(*watch, ERRORS)
    terminal.wait_for(r"^\\Network Interface\(eth19\)\\Packets Received Errors .* 19$")
    terminal.resize(46, 10)
    text = terminal.wait_for(r"^14 more do not fit\Z", absent="Min")
    assert re.search(rf"^\\N\w*…\w*\(eth5\)\\Pa.*….*rs +{BARS}+ +5$", text, re.M)
    assert len(text.splitlines()) == 9
    terminal.resize(120, 30)
    terminal.wait_for("eth19", absent="fit")
    terminal.press("C-c")
    terminal.wait_for_prompt()
    assert terminal.scrollback().count("(eth0)") == 1


def test_series_come_and_go_at_their_own_intervals(window, watch, proc, tmp_path):
    (tmp_path / "two.yaml").write_text(
        f"collect:\n- path: '{ERRORS}'\n- path: '{AVAILABLE}'\n  interval: 1s\n")
    terminal = window()
    terminal.type(*watch, "--config", "two.yaml")
    terminal.wait_for("Available")
    set_interfaces(proc, wlan0=3)
    text = terminal.wait_for(r"wlan0.* ▁{12,} ", absent="eth0")
    assert re.search(r"Available Bytes +▁+ +2MiB", text)


def test_messages_are_shown_and_kept(window, watch, proc):
    terminal = window()
    terminal.type(*watch, AVAILABLE, ERRORS, r"\Nothing\Here")
    terminal.wait_for(r"Available Bytes +▁▁")
    (proc / "meminfo").unlink()
    text = terminal.wait_for(r"^warning: .*meminfo")
    assert text.count("Average") == 1 and "matches nothing" in text
    terminal.press("C-c")
    terminal.wait_for_prompt()
    assert re.search(r"^tacho: warning: .Nothing.Here matches nothing.*\ntacho: warning: .*meminfo",
                     terminal.scrollback(), re.M)


def test_a_file_is_drawn_once_and_whole(window, tacho, tmp_path):
    log = write_log(tmp_path / "log.csv", {
        r"\\web01\Queue\Length": [1] * 500 + [1001] + [1] * 499,
        r"\\web02\Queue\Length": [5] * 400 + [" "] * 200 + [7] * 400,
        r"\\web02\Queue\Early": [3] * 100 + [" "] * 900})
    terminal = window()
    terminal.type(tacho.program, "watch", "--from", log)
    text = terminal.wait_for_prompt()
    assert text.startswith("2026-01-05T10:00:00Z to 2026-01-05T10:16:39Z\n")
    assert re.search(r"^\\\\web01\\Queue\\Length  ▁{15,}█{1,2}▁{15,} +1 +2 +1 +1001$", text, re.M)
    assert re.search(r"^\\\\web02\\Queue\\Length  ▁{15,} {6,9}█{15,} +7 +6 +5 +7$", text, re.M)
    assert re.search(r"^\\\\web02\\Queue\\Early   ▁{4,6} +3 +3 +3 +3$", text, re.M)


def test_an_escape_sequence_in_a_name_stays_text(window, watch, proc):
    set_interfaces(proc, **{"\x1b[2J\x1b[?7l\u202e": 1})
    terminal = window()
    terminal.type(*watch, ERRORS, "-n", 2)
    assert "(?[2J?[?7l?)" in terminal.wait_for_prompt()


def test_wide_names_stay_in_line_and_a_plain_locale_gets_ascii(window, tacho, tmp_path):
    log = write_log(tmp_path / "log.csv", {
        f"\\\\web01\\Queue({name})\\Length": [1, 2]
        for name in ["注文" * 40, "x注文" * 40, "plain"]})
    terminal = window(80, 24)
    terminal.type(tacho.program, "watch", "--from", log)
    rows = terminal.wait_for_prompt().splitlines()[1:-1]
    assert len(rows) == 4 and set(map(width, rows)) == {79}
    assert re.search(r"\([注文]+…[注文]+\)", rows[1])

    terminal.type("env", "LC_ALL=C", tacho.program, "watch", "--from", log)
    text = terminal.wait_for_prompt()
    assert text.isascii() and re.search(r"\(\?+~\?+\).* _+#+ ", text)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color_is_honoured(window, watch, no_color):
    terminal = window()
    terminal.type("env", f"NO_COLOR={no_color}", *watch, AVAILABLE, "-n", 1)
    assert "Average" in terminal.wait_for_prompt()
    assert ("\x1b[" in terminal.text("-e")) == (not no_color)


@pytest.mark.parametrize("before, flags, after", [
    ([], [], "| cat"), (["env", "TERM=dumb"], [], ""), ([], ["--plain"], ""), ([], ["--raw"], "")])
def test_it_stays_plain(window, tacho, tmp_path, before, flags, after):
    args = ["watch", "--from", write_log(tmp_path / "log.csv", {r"\\a\Queue\Length": [1, 2]})]
    terminal = window()
    terminal.type(*before, tacho.program, *args, *flags, then=after)
    assert terminal.wait_for_prompt() == tacho.run(*args, *flags).stdout + "status 0>"


@pytest.fixture
def queues(tmp_path):
    values = {"a": [9, 1], "_Total": [14, 12], "b": [2, 3], "c": [3, 8], "d": [" ", 0]}
    return write_log(tmp_path / "log.csv",
                     {f"\\\\web01\\Queue({name})\\Length": each for name, each in values.items()})


def test_top_in_a_terminal_goes_by_the_latest_value(window, tacho, queues, watch, proc):
    terminal = window()
    terminal.type(tacho.program, "watch", "--from", queues, "--top", 2)
    assert re.findall(r"Queue\((\w+)", terminal.wait_for_prompt()) == ["c", "b"]

    set_interfaces(proc, a=1, b=2, c=3)
    terminal.type(*watch, ERRORS, "--top", 2)
    terminal.wait_for(r"\(c\).*\n.*\(b\).*\Z")
    set_interfaces(proc, a=9, b=2, c=3)
    terminal.wait_for(r"\(a\).* 1 +9\n.*\(c\).*\Z")


def test_top_through_a_pipe_ranks_each_round(tacho, queues):
    args = "watch", "--from", queues, "--top", 2
    assert re.findall(r"Queue\((\w+)", tacho.run(*args).stdout) == ["a", "c", "c", "b"]
    samples = tacho.run(*args, "--format", "json").records()
    assert [sample["value"] for sample in samples] == [9, 3, 8, 3]
    assert "no room for --top" in tacho.run(*args, "--format", "csv", status=2).stderr
    assert "--top" in tacho.run("watch", "--top", 0, status=2).stderr
