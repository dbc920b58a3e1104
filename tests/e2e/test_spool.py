"""The spool, with Graphite as the output."""

import os
import re
import shutil
import signal
import socket
import stat

import pytest

from support.carbon import Carbon
from support.network import LOOPBACK, free_port
from support.outage import SpoolingAgent, in_order_of_arrival, spool_bytes, spool_files
from support.rights import unshare
from support.waiting import wait_for

HEALTH = ["-c", r"\Tacho Output(graphite*)\Values Sent",
          "-c", r"\Tacho Output(graphite*)\Values Queued"]
VALUES_WITH_HEALTH = 3  # in a round
BULK = ["-c", r"\Memory\*", "-c", r"\Processor(_Total)\*"]
LONG_NAMES = f"?prefix={'p' * 100}"


@pytest.fixture
def agent(tacho, udp_collector):
    return lambda host, *args, **options: SpoolingAgent(tacho, udp_collector(), host, *args,
                                                        **options)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def spool(tmp_path):
    return tmp_path / "spool"


@pytest.fixture
def stalled(port):
    """A receiver that never reads, and whose system has little room."""
    with socket.create_server((LOOPBACK, port)) as server:
        server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        yield server


def graphite(port, options=""):
    return ["--to", f"graphite://{LOOPBACK}:{port}{options}"]


def arrivals(receiver):
    """(host, round) in the order in which they first came."""
    found = (re.search(r"(\w+)\.tacho\.rounds (\d+) ", line) for line in receiver.lines())
    return in_order_of_arrival((match[1], int(match[2])) for match in found if match)


def rounds_of(receiver, host):
    return [number for name, number in arrivals(receiver) if name == host]


def wait_for_all(receiver, host, rounds):
    wait_for(lambda: rounds[-1] in rounds_of(receiver, host), f"round {rounds[-1]} of {host}")
    assert rounds_of(receiver, host)[:len(rounds)] == rounds


def health(run, counter):
    return run.witness.values(rf"\.tacho_output\..*\.{counter}:")


def test_every_round_of_an_outage_survives_a_kill_and_a_stop(agent, tcp_collector, spool):
    before = tcp_collector()
    first = agent("first", *graphite(before.port))
    before.wait_for_line("rounds", count=3)
    before.close()
    killed = first.kill_once_spooling()
    assert stat.S_IMODE(spool.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in spool.iterdir()} == {0o600}

    second = agent("second", *graphite(before.port))
    second.wait_for_rounds(3)
    stopped = second.stop()
    assert "values wait in the spool" in second.process.stderr
    assert "not delivered" not in second.process.stderr

    after = tcp_collector(port=before.port)
    third = agent("third", *graphite(before.port))
    after.wait_for_line("third", count=2)
    wait_for_all(after, "first", killed)  # Also those that the first receiver may have had.
    assert rounds_of(after, "second") == stopped
    assert arrivals(after) == sorted(arrivals(after))
    third.process.wait_until(lambda: not spool_files(spool), "the spool to empty")
    wait_for_all(after, "third", third.stop())
    assert not spool_files(spool)


def test_carbon_gets_each_round_at_its_own_time(agent, carbon, tmp_path):
    options = ["--echo", *graphite(carbon.port)]
    first = agent("first", *options, interval="1s")
    carbon.wait_for_points("first.tacho.rounds")
    carbon.stop(signal.SIGKILL)
    killed = first.kill_once_spooling()
    sent = {int(time): float(value) for value, time
            in re.findall(r"rounds (\d+) (\d+)\n", first.process.stdout)}
    # A point is a second, which a late round can share with the next.
    expected = {time: value for time, value in sent.items() if value < killed[-1]}

    agent("second", *options).process.wait_for_line("connection refused", "stderr")
    (tmp_path / "again").mkdir()
    with Carbon(tmp_path / "again", carbon.port) as again:
        again.wait_until(lambda: expected.items() <= again.points("first.tacho.rounds").items(),
                         f"{expected}")
    assert len(expected) >= 2


def test_what_a_stalled_receiver_swallowed_survives_a_kill(agent, stalled, port, tcp_collector):
    good = tcp_collector()
    first = agent("first", *BULK, *graphite(port, LONG_NAMES), *graphite(good.port))
    killed = first.kill_once_spooling()
    wait_for_all(good, "first", killed)
    assert len({file.name[:16] for file in spool_files(first.folder)}) == 1

    stalled.close()
    receiver = tcp_collector(port=port)
    agent("second", *graphite(port))
    wait_for_all(receiver, "first", killed)


def test_values_that_are_sent_again_count_once(agent, tcp_collector):
    before = tcp_collector()
    run = agent("h", *HEALTH, *graphite(before.port))
    before.wait_for_line("rounds", count=3)
    before.close()
    run.wait_for_rounds(3)
    after = tcp_collector(port=before.port)
    run.process.wait_for_line("recovered", "stderr")
    wait_for_all(after, "h", run.stop())

    # The last round tells of all before it.
    assert set(before.lines()) <= set(after.lines())
    assert health(run, "values_sent")[-1] + health(run, "values_queued")[-1] == \
        len(after.lines()) - VALUES_WITH_HEALTH


def test_a_full_spool_drops_the_oldest_and_counts_them(agent, port, tcp_collector, spool, tmp_path):
    (tmp_path / "tacho.yaml").write_text("spool: {max: 64KB}\n")
    run = agent("h", "tacho.yaml", "--echo", *BULK, *graphite(port, LONG_NAMES))
    run.process.wait_for_line("spool: it is full", "stderr")
    run.wait_for_rounds(5)
    with run.process.paused():
        assert 32 << 10 < spool_bytes(spool) <= 64 << 10

    receiver = tcp_collector(port=port)
    run.process.wait_for_line("recovered", "stderr")
    run.stop()
    receiver.close()
    made = [line for line in run.process.lines() if line.startswith("ppp")]
    lost = int(re.search(r"(\d+) values were not delivered", run.process.stderr)[1])
    assert lost > 0 and receiver.lines() == made[lost:]
    assert run.process.stderr.count("it is full") == 1


def test_it_is_not_touched_while_all_is_well(agent, tcp_collector, spool):
    receiver = tcp_collector()
    run = agent("h", *graphite(receiver.port))
    run.wait_for_rounds(2)
    changed = spool.stat().st_mtime_ns
    run.wait_for_rounds(15)
    wait_for_all(receiver, "h", run.stop())
    assert spool.stat().st_mtime_ns == changed
    assert [(file.name, file.stat().st_size) for file in spool.iterdir()] == [("lock", 0)]
    assert "spool" not in run.process.stderr


def test_a_relative_folder_lies_beside_the_config_and_only_a_real_run_makes_it(tacho, port,
                                                                               tmp_path):
    config = tmp_path / "etc/tacho.yaml"
    config.parent.mkdir()
    config.write_text(f"interval: 100ms\nsend: graphite://{LOOPBACK}:{port}\nspool: {{dir: a/b}}\n")
    tacho.run("check", config)
    tacho.run("run", config, "--dry-run", "-n", "1")
    assert os.listdir(config.parent) == ["tacho.yaml"]
    tacho.run("run", config, "-n", "1")
    assert spool_files(config.parent / "a/b")


def test_a_reload_hands_the_backlog_to_the_new_output(agent, port, tcp_collector, tmp_path):
    config = tmp_path / "tacho.yaml"
    config.write_text(f"send: graphite://{LOOPBACK}:{port}?prefix=old\n")
    run = agent("h", config)
    run.wait_for_rounds(3)
    config.write_text(f"send: graphite://{LOOPBACK}:{port}?prefix=new\n")
    run.process.signal(signal.SIGHUP)
    run.process.wait_for_line("settings reloaded", "stderr")
    run.wait_for_rounds(3)

    receiver = tcp_collector(port=port)
    receiver.wait_for_line("^new")
    wait_for_all(receiver, "h", run.stop())
    assert receiver.lines()[0].startswith("old.")
    assert len(receiver.lines()) == len(run.rounds())


def test_two_outputs_with_one_address_do_not_mix(agent, port, tcp_collector):
    red, blue = graphite(port, "?prefix=red"), graphite(port, "?prefix=blue")
    first = agent("first", *red, *blue)
    first.wait_for_rounds(2)
    stopped = first.stop()

    receiver = tcp_collector(port=port)
    agent("second", *blue, *red)
    for prefix in "red", "blue":
        receiver.wait_for_line(f"^{prefix}.second")
        assert len(receiver.matching(f"^{prefix}.first")) == len(stopped)
    assert all((b"red." in stream) != (b"blue." in stream) for stream in receiver.streams)


def test_a_namesake_that_a_reload_adds_costs_no_later_backlog(agent, port, tcp_collector, tmp_path):
    config = tmp_path / "tacho.yaml"
    red, blue = (f"'graphite://{LOOPBACK}:{port}?prefix={prefix}'" for prefix in ["red", "blue"])
    config.write_text(f"send: [{red}]\n")
    first = agent("first", config)
    first.wait_for_rounds(1)
    config.write_text(f"send: [{red}, {blue}]\n")
    first.process.signal(signal.SIGHUP)
    first.process.wait_for_line("settings reloaded", "stderr")
    first.wait_for_rounds(3)
    last = first.stop()[-1]

    receiver = tcp_collector(port=port)
    agent("second", config)
    receiver.wait_for_line("^red.second")
    assert receiver.matching(rf"^red\.first\.tacho\.rounds {last} ")


def test_a_second_agent_is_kept_out_and_works_from_memory(agent, port, tcp_collector):
    first = agent("first", *graphite(port))
    first.process.wait_until(lambda: spool_files(first.folder))
    second = agent("second", *graphite(port))
    second.process.wait_for_line("spool is in use by another tacho", "stderr")
    second.wait_for_rounds(3)
    assert not any(b"second" in file.read_bytes() for file in spool_files(first.folder))

    receiver = tcp_collector(port=port)
    wait_for_all(receiver, "second", second.rounds())
    assert second.process.stderr.count("in use") == 1


def test_damage_costs_only_the_record_that_has_it(agent, port, tcp_collector, spool):
    first = agent("first", *graphite(port))
    first.wait_for_rounds(4)
    stopped = first.stop()
    [file] = spool_files(spool)
    file.write_bytes(file.read_bytes().replace(f"rounds {stopped[1]} ".encode(), b"rounds 7 ", 1))
    (spool / "notes.txt").write_text("mine")

    receiver = tcp_collector(port=port)
    second = agent("second", *graphite(port))
    receiver.wait_for_line("second")
    assert rounds_of(receiver, "first") == [stopped[0], *stopped[2:]]
    assert second.process.stderr.count(f"{file.name} is damaged; values lost: 1\n") == 1
    assert (spool / "notes.txt").read_text() == "mine"


def test_a_folder_that_cannot_be_made_leaves_the_memory_queue(agent, port, tcp_collector, spool):
    spool.write_text("a file")
    run = agent("h", *graphite(port))
    run.wait_for_rounds(3)
    wait_for_all(tcp_collector(port=port), "h", run.rounds())
    assert run.process.stderr.count("not a directory; queueing in memory only") == 1


def test_a_folder_that_is_removed_comes_back(agent, port, tcp_collector, spool):
    run = agent("h", *graphite(port))
    run.process.wait_until(lambda: spool_files(spool))
    with run.process.paused():
        shutil.rmtree(spool)
    run.wait_for_rounds(2)
    later = run.rounds()[-1]
    run.process.wait_until(lambda: spool_files(spool))

    receiver = tcp_collector(port=port)
    receiver.wait_for_line(f"rounds {later} ")


def test_a_full_disk_leaves_the_memory_queue(agent, port, tcp_collector, spool):
    spool.mkdir()
    run = agent("h", *BULK, *graphite(port, LONG_NAMES),
                under=unshare("--mount", script="mount -t tmpfs -o size=16k none spool"))
    run.process.wait_for_line("no space left on device; queueing in memory", "stderr")
    run.wait_for_rounds(5)

    receiver = tcp_collector(port=port)
    receiver.wait_for_line("rounds")
    wait_for_all(receiver, "h", run.rounds())
    run.stop()
    assert run.process.stderr.count("no space") == 1
    assert "not delivered" not in run.process.stderr


def test_a_dead_disk_holds_up_neither_values_nor_the_exit(agent, tcp_collector, namespace):
    receiver = tcp_collector()
    with namespace.mount_fuse(namespace.point("spool")).paused():
        # The leak check would wait for the thread that the disk holds.
        run = agent("h", *graphite(receiver.port), env={"LSAN_OPTIONS": "detect_leaks=0"},
                    under=[*namespace.enter, f"--wdns={namespace.folder}"])
        receiver.wait_for_line("rounds", count=3)
        wait_for_all(receiver, "h", run.stop())
    assert run.process.stderr.count("the disk does not answer") == 1
