"""Outputs whose receiver is late, restarts, stalls or cannot be found."""

import os
import socket

import pytest

from support.network import LOOPBACK, free_port
from support.rights import unshare

# For tests that count values: at this interval no source misses a round on a loaded machine.
SLOW_RUN = ["run", "--host", "h", "-c", r"\System\System Up Time", "-i", "500ms"]
RUN = [*SLOW_RUN[:-1], "100ms"]
HEALTH = ["-c", r"\Tacho Output(*)\*"]
UP_TIME = r"^h\.system\.system_up_time[: ][\d.]+"


@pytest.fixture(params=["statsd", "graphite"])
def scheme(request):
    return request.param


@pytest.fixture
def listen(scheme, udp_collector, tcp_collector):
    return tcp_collector if scheme == "graphite" else udp_collector


def test_a_late_receiver_gets_what_it_missed(tacho, scheme, listen, udp_collector):
    port, witness = free_port(), udp_collector()
    agent = tacho.start(*RUN, "--to", f"{scheme}://{LOOPBACK}:{port}",
                        "--to", f"statsite://{witness.address}")
    witness.wait_for_line(UP_TIME, count=5)
    assert agent.stderr.count("connection refused") == 1
    assert "recovered" not in agent.stderr

    receiver = listen(port=port)
    agent.wait_for_line("recovered", "stderr")
    assert agent.stop() == 0
    receiver.close()
    witness.close()
    assert receiver.values(UP_TIME) == witness.values(UP_TIME)
    assert agent.stderr.count("connection refused") == agent.stderr.count("recovered") == 1


def test_a_restarted_receiver_is_found_again(tacho, scheme, listen):
    first = listen()
    agent = tacho.start(*RUN, *HEALTH, "--to", f"{scheme}://{first.address}")
    first.wait_for_line(UP_TIME)
    first.close()
    agent.wait_for_line(f"{scheme}://{first.address}: cannot send", "stderr")

    second = listen(port=first.port)
    second.wait_for_line(r"\.errors[: ][1-9]")
    agent.wait_for_line("recovered", "stderr")
    assert all(line.startswith("h.") for line in second.lines())


def test_with_nobody_listening_a_run_ends_well_and_says_what_was_lost(tacho, scheme):
    run = tacho.run(*SLOW_RUN, "-n", "6", "--to", f"{scheme}://{LOOPBACK}:{free_port()}")
    assert run.stderr.count("connection refused") == 1
    assert "recovered" not in run.stderr
    assert "6 values were not delivered" in run.stderr


def test_a_stalled_receiver_costs_only_its_own_oldest_values(tacho, udp_collector):
    witness = udp_collector()
    with socket.create_server((LOOPBACK, 0)) as stalled:
        # Keeps the kernel's buffers small at both ends, so that they are soon full.
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        url = f"graphite://{LOOPBACK}:{stalled.getsockname()[1]}?queue_size=64KB&prefix={'p' * 100}"
        agent = tacho.start(*RUN, *HEALTH, "-c", r"\Memory\*", "-c", r"\Processor(*)\*",
                            "--to", url, "--to", f"statsd://{witness.address}")
        agent.wait_for_line("dropping the oldest", "stderr")
        witness.wait_for_line(r"tacho_output\.graphite.*\.values_dropped:[1-9]", count=3)
        assert agent.stop() == 0

    def latest(output, counter):
        return witness.values(rf"^h\.tacho_output\.{output}.*\.{counter}:\d+\|g")[-1]

    assert 0 < latest("graphite", "values_queued") < 64 * 1024 / 100
    assert latest("graphite", "bytes_sent") > 100 * latest("graphite", "values_sent") > 0
    assert latest("statsd", "values_dropped") == 0
    assert agent.stderr.count("dropping the oldest") == 1
    assert "values were not delivered" in agent.stderr


def test_a_socket_that_gets_the_receivers_port_does_not_talk_to_itself(tacho, scheme):
    only_one_port = unshare("--map-root-user", "--net", script="""
        ip link set lo up
        echo 40000 40000 >/proc/sys/net/ipv4/ip_local_port_range
    """)
    run = tacho.run(*SLOW_RUN, "-n", "2", "--to", f"{scheme}://{LOOPBACK}:40000",
                    under=only_one_port)
    assert "connection refused" in run.stderr
    assert "2 values were not delivered" in run.stderr


def test_a_name_is_looked_up_until_it_exists_and_again_when_its_host_fails(
        tacho, scheme, listen, private_hosts, tmp_path):
    first = listen()
    agent = tacho.start(*RUN, *HEALTH, "-c", r"\Tacho\Rounds", "--echo",
                        "--to", f"{scheme}://sink.test:{first.port}", under=private_hosts)
    agent.wait_for_line(r"\.errors[: ][2-9]")
    (tmp_path / "hosts").write_text(f"{LOOPBACK} sink.test\n")
    agent.wait_for_line("recovered", "stderr")
    assert agent.stderr.count("cannot resolve sink.test") == 1
    rounds = first.values(r"\.rounds")
    assert len(rounds) > 2 and rounds == list(range(len(rounds)))

    second = listen("127.0.0.2", first.port)
    (tmp_path / "hosts").write_text("127.0.0.2 sink.test\n")
    first.close()
    second.wait_for_line(UP_TIME)


def test_each_address_of_a_name_is_tried(tacho, scheme, listen, private_hosts, tmp_path):
    try:
        receiver = listen("::1", free_port())
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    (tmp_path / "hosts").write_text(f"{LOOPBACK} sink.test\n::1 sink.test\n")
    run = tacho.run(*SLOW_RUN, "-n", "1", "--to", f"{scheme}://sink.test:{receiver.port}",
                    under=private_hosts)
    receiver.wait_for_line(UP_TIME)
    assert "refused" not in run.stderr


def test_a_lookup_that_hangs_holds_up_nothing(tacho, udp_collector, private_hosts, tmp_path):
    (tmp_path / "hosts").unlink()
    os.mkfifo(tmp_path / "hosts")  # Opening it blocks for ever.
    witness = udp_collector()
    agent = tacho.start(*RUN, "--to", "graphite://sink.test", "--to", f"statsd://{witness.address}",
                        under=private_hosts)
    witness.wait_for_line(UP_TIME, count=3)
    agent.wait_for_line("the lookup does not end", "stderr")
    assert agent.stop() == 0
    assert "not delivered" in agent.stderr


def test_a_dry_run_looks_up_nothing(tacho, private_hosts):
    run = tacho.run(*SLOW_RUN, "-n", "2", "--dry-run", "--to", "graphite://sink.test",
                    under=private_hosts)
    assert len(run.lines()) == 2
    assert "resolve" not in run.stderr
