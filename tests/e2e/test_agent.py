"""`run` as a service: rounds, faults, reloads, the log and stopping."""

import os
import re
import signal
import subprocess

import pytest

from support.files import replace
from support.waiting import wait_for

PROMISED_EXIT_S = 2


def dry_run(tacho, proc, *paths):
    selection = [word for path in (*paths, r"\Memory\Available Bytes") for word in ("-c", path)]
    return tacho.start("run", "--dry-run", "--host", "h", "--proc-root", proc, "-i", "100ms",
                       *selection)


def wait_for_more(agent, pattern, more=3):
    agent.wait_for_line(pattern, count=len(re.findall(pattern, agent.stdout)) + more)


def write_config(tmp_path, text):
    return replace(tmp_path / "tacho.yaml", text)


def test_each_entry_keeps_its_own_interval(tacho, tmp_path):
    config = write_config(tmp_path, r"""
        host: h
        collect:
          - {path: '\Tacho\Rounds', interval: 250ms}
          - {path: '\Tacho\Rounds', interval: 1s}
          - {path: '\Tacho\Series', interval: 1s}
        """)
    names = [line.split(":")[0] for line in tacho.run("run", config, "--dry-run", "-n", 9).lines()]
    assert names.count("h.tacho.rounds") == 9
    assert 1 <= names.count("h.tacho.series") <= 4


def test_a_path_that_matches_nothing_is_named_once_and_found_later(tacho, proc):
    agent = dry_run(tacho, proc, r"\Network Interface(late0)\Packets Received Errors")
    wait_for_more(agent, "available_bytes")
    with open(proc / "net/dev", "a") as table:
        table.write(f"late0: 0 0 7{' 0' * 13}\n")
    agent.wait_for_line(r"^h\.network_interface\.late0\.packets_received_errors:7\|g$")
    assert agent.stop() == 0
    assert agent.stderr.count("matches nothing") == agent.stderr.count("matches now") == 1


def test_a_failing_source_is_logged_once_and_again_on_recovery(tacho, proc):
    (proc / "net/snmp").rename(proc / "aside")
    agent = dry_run(tacho, proc, r"\TCPv4\Connections Established", r"\Tacho\Errors")
    agent.wait_for_line(r"^h\.tacho\.errors:3\|")
    (proc / "aside").rename(proc / "net/snmp")
    agent.wait_for_line("connections_established")
    assert agent.stop() == 0
    assert agent.stderr.count("net/snmp: no such file") == agent.stderr.count("recovered") == 1


def test_a_source_that_hangs_costs_only_its_own_values(tacho, proc):
    agent = dry_run(tacho, proc, r"\TCPv4\Connections Established", r"\Tacho Source(*)\Up")
    agent.wait_for_line("connections_established")
    snmp = (proc / "net/snmp").read_text()
    os.mkfifo(proc / "fifo")
    os.link(proc / "fifo", proc / "hang")
    (proc / "hang").rename(proc / "net/snmp")
    agent.wait_for_line("no answer for", "stderr")
    agent.wait_for_line(r"\.up:0\|")
    sent = agent.stdout.count("connections_established")
    wait_for_more(agent, "available_bytes", 5)
    assert agent.stdout.count("connections_established") == sent

    replace(proc / "net/snmp", snmp)
    (proc / "fifo").write_text(snmp)
    agent.wait_for_line("recovered", "stderr")
    wait_for_more(agent, "connections_established")
    assert agent.stderr.count("no answer for") == 1
    agent.wait_until(lambda: len(os.listdir(f"/proc/{agent.pid}/task")) == 2, "two threads again")


def test_a_late_answer_goes_out_at_once_and_costs_no_later_read(tacho, proc):
    snmp = (proc / "net/snmp").read_text()
    (proc / "net/snmp").unlink()
    os.mkfifo(proc / "net/snmp")
    agent = tacho.start("run", "--dry-run", "--proc-root", proc, "-i", "4s", "-c",
                        r"\TCPv4\Connections Established", "-c", r"\Tacho Source(*)\Late Reads")
    (proc / "net/snmp").write_text(snmp)
    for count in 1, 2:
        agent.wait_for_line(rf"late_reads:{count}\|")
        (proc / "net/snmp").write_text(snmp)
        agent.wait_for_line("connections_established", count=count)
    assert ["late_reads" in line for line in agent.lines()[:4]] == [True, False, True, False]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_while_a_source_is_stuck(tacho, proc, number):
    (proc / "net/snmp").unlink()
    os.mkfifo(proc / "net/snmp")
    agent = dry_run(tacho, proc, r"\TCPv4\*")
    agent.wait_for_line("available_bytes")
    assert agent.stop(number, timeout=PROMISED_EXIT_S) == 0


def test_watch_fails_if_its_only_source_never_answers(tacho, proc):
    (proc / "net/snmp").unlink()
    os.mkfifo(proc / "net/snmp")
    watch = tacho.run("watch", "--proc-root", proc, r"\TCPv4\*", r"\Memory\Nothing", "-n", 1,
                      "-i", "100ms", status=1)
    assert "no answer" in watch.stderr


def test_it_stops_while_standard_output_is_stuck(tacho):
    agent = tacho.start("run", "--dry-run", "-c", r"\*\*", "-i", "100ms", stdout=subprocess.PIPE)
    with agent.popen.stdout, open(f"/proc/{agent.pid}/wchan") as wchan:
        wait_for(lambda: wchan.seek(0) or "pipe_write" in wchan.read(), "a full pipe")
        assert agent.stop(timeout=PROMISED_EXIT_S + 1) == 0


def test_a_stall_is_counted_and_not_made_up_for(tacho):
    agent = tacho.start("run", "--dry-run", "-c", r"\Tacho\Late Rounds", "-i", "100ms")
    agent.wait_for_line("late_rounds")
    with agent.paused():
        tacho.run("watch", r"\Tacho\Rounds", "-n", 1, "-i", "1500ms")
        rounds = len(agent.lines())
    agent.wait_for_line("late_rounds", count=rounds + 2)
    assert int(re.search(r":(\d+)", agent.lines()[rounds + 1])[1]) >= 10


def sending(collector, path, host="h"):
    return f"""
        host: {host}
        interval: 100ms
        collect: ['{path}', '\\Tacho\\Rounds']
        send: ['graphite://{collector.address}']
        """


def test_a_reload_changes_the_settings_and_keeps_the_connection(tacho, tmp_path, tcp_collector):
    collector = tcp_collector()
    agent = tacho.start("run", write_config(tmp_path, sending(collector, r"\System\Threads")))
    collector.wait_for_line(r"^h\.system\.threads ")
    write_config(tmp_path, sending(collector, r"\System\Context Switches/sec"))
    agent.signal(signal.SIGHUP)
    collector.wait_for_line(r"^h\.system\.context_switches_sec ", count=2)
    rounds = collector.values(r"\.rounds ")
    assert rounds == list(range(len(rounds)))
    assert agent.stop() == 0
    assert "threads" not in "".join(collector.lines()[-2:])
    assert len(collector.streams) == 1


def test_a_reload_that_renames_the_host_renames_every_series(tacho, tmp_path, tcp_collector):
    collector = tcp_collector()
    agent = tacho.start("run", write_config(tmp_path, sending(collector, r"\Tacho\Series")))
    collector.wait_for_line(r"^h\.tacho\.series ")
    write_config(tmp_path, sending(collector, r"\Tacho\Series", host="renamed"))
    agent.signal(signal.SIGHUP)
    collector.wait_for_line(r"^renamed\.tacho\.series ")


@pytest.mark.parametrize("bad, cause", [
    ("intervall: 1s", "tacho.yaml:1: unknown key 'intervall'"),
    ("collect: [", "tacho.yaml:"),
    ("interval: 1s", "nowhere to send"),
    ("{send: 'statsd://127.0.0.1:9', log: {file: missing/x.log}}", "cannot open the log file"),
])
def test_a_bad_reload_keeps_the_old_settings(tacho, tmp_path, tcp_collector, bad, cause):
    collector = tcp_collector()
    agent = tacho.start("run", write_config(tmp_path, sending(collector, r"\System\Threads")))
    collector.wait_for_line("threads")
    write_config(tmp_path, bad)
    agent.signal(signal.SIGHUP)
    agent.wait_for_line("keeping the old ones", "stderr")
    assert cause in agent.stderr
    collector.wait_for_line("threads", count=len(collector.lines()) + 2)


def test_reloads_in_a_row_do_not_starve_the_rounds(tacho, tmp_path, tcp_collector):
    collector = tcp_collector()
    agent = tacho.start("run", write_config(tmp_path, sending(collector, r"\Process(*)\% User*")))
    collector.wait_for_line("rounds")
    wait_for(lambda: agent.signal(signal.SIGHUP) or
             sum("process._total" in line for line in collector.lines()) >= 10, "ten rounds")
    assert agent.stop() == 0


def test_the_log_file_lies_beside_the_config_and_rotates(tacho, tmp_path, udp_collector):
    folder = tmp_path / "etc"
    folder.mkdir()
    paths = ", ".join(f"'\\Nothing Here {number}\\x'" for number in range(300))
    (folder / "tacho.yaml").write_text(f"""
        collect: [{paths}]
        send: ['statsd://{udp_collector().address}']
        log: {{file: tacho.log, max_size: 4KB, keep: 2}}
        """)
    assert tacho.run("run", folder / "tacho.yaml", "-n", 1, "-i", "100ms").stderr == ""
    logs = sorted(folder.glob("tacho.log*"))
    assert [log.name for log in logs] == ["tacho.log", "tacho.log.1", "tacho.log.2"]
    assert all(0 < log.stat().st_size <= 4096 for log in logs)
    assert re.search(r"^\d{4}-\S+Z warning: .*Here 299\\x matches nothing\n\Z",
                     logs[0].read_text(), re.MULTILINE)


def test_a_warning_about_the_config_reaches_the_log_file(tacho, tmp_path, udp_collector):
    (tmp_path / "empty.counters").write_text("")
    tacho.run("run", "--set", "empty.counters", "-c", r"\Tacho\Rounds", "-n", 1, "-i", "100ms",
              "--to", f"statsd://{udp_collector().address}", "--log-file", "a.log")
    assert "names no counters" in (tmp_path / "a.log").read_text()


def test_the_log_level_decides_what_is_said(tacho):
    args = "run", "--dry-run", "-n", 1, "-i", "100ms", "--set", "webservice", "--log-level"
    assert tacho.run(*args, "error").stderr == ""
    assert len(tacho.run(*args, "warning").lines("stderr")) == 1
    assert r"debug: " in tacho.run(*args, "debug").stderr
