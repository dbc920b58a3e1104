"""Disks that are full or hang, under the log, the history and the spool."""

import re
from pathlib import Path

import pytest

from support.namespace import Disk
from support.network import LOOPBACK, free_port
from support.outage import SpoolingAgent, in_order_of_arrival, spool_bytes, spool_files
from support.wire import samples_at

LINE = r"\d{4}-\S+Z (info|warning|error): (?!.*\dZ ).*"


@pytest.fixture
def agent(tacho, udp_collector, namespace, tmp_path):
    return lambda *args: SpoolingAgent(tacho, udp_collector(), "h", *args,
                                       under=[*namespace.enter, f"--wdns={tmp_path}"])


def test_a_full_disk_sends_the_log_to_standard_error_and_leaves_no_half_line(agent, namespace):
    disk = namespace.point("disk")
    namespace.run("mount", "-t", "tmpfs", "-o", "size=16k", "tmpfs", disk)
    namespace.run("fallocate", "-l", "12k", f"{disk}/filler")
    misses = [word for number in range(100) for word in ("-c", rf"\Nothing {number}\x")]
    run = agent("--log-file", f"{disk}/log", *misses)
    run.process.wait_for_line("Nothing 99", "stderr")
    run.wait_for_rounds(2)
    told, *diverted = run.process.lines("stderr")
    assert f"cannot write {disk}/log: no space left on device" in told

    log = Path(f"{namespace.root}{disk}/log")
    assert log.read_text().count("\n") + len(diverted) == 100
    namespace.run("rm", f"{disk}/filler")
    run.witness.close()
    run.process.wait_until(lambda: "connection refused" in log.read_text())
    assert f"went to standard error: {len(diverted)}\n" in log.read_text()
    assert all(re.fullmatch(LINE, line) for line in log.read_text().splitlines())


def test_the_spool_is_written_again_when_its_full_disk_has_room(agent, namespace, tcp_collector):
    disk, port = namespace.point("spool"), free_port()
    namespace.run("mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk)
    namespace.run("fallocate", "-l", "256k", f"{disk}/filler")
    run = agent("--to", f"graphite://{LOOPBACK}:{port}")
    run.process.wait_for_line("no space left on device; queueing in memory", "stderr")
    namespace.run("rm", f"{disk}/filler")
    run.process.wait_for_line(f":{port}: spool: recovered", "stderr")
    assert spool_bytes(Path(f"{namespace.root}{disk}")) > 0

    receiver = tcp_collector(port=port)
    receiver.wait_for_line("rounds")
    rounds = run.stop()
    receiver.close()
    assert sorted({*receiver.values("")}) == rounds
    assert run.process.stderr.count("no space") == 1


def test_a_disk_that_hangs_under_the_log_and_the_history_costs_nothing(
        agent, namespace, tacho, tcp_collector):
    disk, receiver = Disk(namespace, "disk"), tcp_collector()
    run = agent("--log-file", f"{disk.point}/log", "--history", f"{disk.point}/h.tacho",
                "--to", f"graphite://{receiver.address}")
    log = disk.files / "log"
    receiver.wait_for_line("rounds")
    with disk.daemon.paused():
        receiver.close()
        run.wait_for_rounds(40)  # more than lie between two commits
        assert "cannot send" not in log.read_text()
    run.process.wait_until(lambda: "cannot send" in log.read_text())
    rounds = run.stop()

    assert run.process.stderr == ""
    recorded = tacho.run("watch", "--from", disk.files / "h.tacho", "--format", "json")
    assert len(recorded.lines()) == len(rounds)


def test_a_spool_whose_disk_stalls_keeps_the_order_over_http(agent, namespace, http_server):
    def arrivals():
        return in_order_of_arrival(sample.value for sample in samples_at(receiver))

    disk, port = Disk(namespace, "spool"), free_port()
    run = agent("--to", f"remote-write+http://{LOOPBACK}:{port}#proxy=none")
    run.process.wait_until(lambda: spool_files(disk.files))
    run.wait_for_rounds(3)
    with disk.daemon.paused():
        run.process.wait_for_line("the disk does not answer", "stderr")
        receiver = http_server(port=port)
        run.process.wait_until(arrivals, "what was in memory")
        run.wait_for_rounds(5)
    last = run.rounds()[-1]
    run.process.wait_until(lambda: last in arrivals())

    assert arrivals()[:last + 1] == list(range(last + 1))
    assert run.process.stderr.count("does not answer") == 1
