"""Faults of the machine or the process, which strike every source and output at once."""

import os
import resource
import signal
import socket

import pytest

from support.clocks import Clocks
from support.dotnet import ask, sockets
from support.network import LOOPBACK, TcpCollector
from support.rights import as_user
from support.scraping import status_of
from support.whole_agent import WholeAgent

HOUR_S = 3600
ROUNDS_AN_HOUR = 10 * HOUR_S


@pytest.fixture
def agent(tacho, dotnet):
    with WholeAgent(tacho, dotnet) as whole:
        yield whole


def said(agent, text):
    return sum(text in warning for warning in agent.warnings())


def test_a_lack_of_descriptors_is_named_by_all_that_it_strikes(agent):
    process = agent.start()
    agent.wait_until_all_works()
    limits = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)
    sessions = sockets(agent.workload)

    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    agent.graphite.close()
    agent.enter_context(socket.create_connection((LOOPBACK, agent.api.port)))
    victims = ["source process", "source apps", "source dotnet", "spool", "/metrics"]
    for victim in victims:
        process.wait_for_line(f"{victim}: .*too many open files", "stderr")
    process.signal(signal.SIGHUP)
    process.wait_for_line("keeping the old ones", "stderr")
    agent.wait_for_rounds(2)
    for name in "source.process", "source.apps", "source.dotnet", "output.graphite", "output.http":
        assert 0 < agent.values(rf"tacho_{name}.*\.errors")[-1] < 100, name
    assert sockets(agent.workload) >= sessions

    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, limits)
    earlier = agent.graphite.streams
    agent.graphite = agent.enter_context(TcpCollector(port=agent.graphite.port))
    agent.graphite.streams += earlier
    process.wait_until(lambda: status_of(agent.api.port) == 200, "the server")
    agent.wait_until_all_works()
    for victim in "source process", "source apps", "source dotnet", "/metrics":
        process.wait_for_line(f"{victim}: recovered", "stderr")
    agent.stop()


def test_steps_of_the_clock_and_a_suspend_are_told_apart_and_make_no_false_value(agent, tacho):
    def shift(day_s, boot_s=0):
        agent.shift_s += day_s
        clocks.shift(process, day_s, boot_s)
        agent.wait_for_rounds(3)
        agent.wait_until_all_works()
        return agent.values("tacho.late_rounds")[-1]

    clocks = Clocks(tacho)
    process = agent.start(env=clocks.env)
    agent.wait_until_all_works()

    assert shift(HOUR_S) < ROUNDS_AN_HOUR / 10
    assert shift(-2 * HOUR_S) < ROUNDS_AN_HOUR / 10
    assert shift(9 * HOUR_S, 9 * HOUR_S) == pytest.approx(9 * ROUNDS_AN_HOUR, rel=0.01)
    agent.stop()
    for text in "set forward by 1h", "set back by 2h", "slept for 9h":
        assert said(agent, text) == 1
    assert said(agent, "the clock was set") == 2
    assert not agent.witness.matching(":-")
    assert max(agent.values("processor")) <= 100
    recorded = tacho.run("watch", "--from", agent.folder / "history.tacho", r"\Tacho\Rounds",
                         "--format", "json")
    assert len(recorded.lines()) == len(agent.values("tacho.rounds"))


def test_reloads_under_load_lose_nothing(agent):
    process = agent.start()
    agent.wait_until_all_works()
    descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))
    with agent.api.live(r"\Tacho\Rounds") as stream:
        for count in range(1, 21):
            agent.config["exclude"] = [rf"\Memory\Nothing {count}"]
            agent.config["send"][0] = \
                f"statsd://{agent.witness.address}?packet_size={1000 + count}"
            agent.write_config()
            process.signal(signal.SIGHUP)
            agent.work()
            assert status_of(agent.api.port, "/metrics") == 200
            process.wait_for_line("settings reloaded", "stderr", count)
            stream.next_round()
    agent.wait_until_all_works()
    process.wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/fd")) <= descriptors + 2)
    agent.stop()


def test_a_kill_leaves_nothing_behind_that_a_restart_or_an_application_minds(agent):
    sessions = sockets(agent.workload)
    process = agent.start()
    agent.wait_until_all_works()
    assert sockets(agent.workload) > sessions
    process.stop(signal.SIGKILL)

    process = agent.start()
    agent.wait_until_all_works()
    assert process.stop() == 0
    assert not said(agent, "history") and not said(agent, "spool") and not said(agent, ".NET")
    process = agent.workload
    process.wait_until(lambda: ask(process, "collect 0") and sockets(process) == sessions)


def test_without_root_it_says_what_it_cannot_read_and_reads_the_rest(agent, public):
    agent.tacho = public
    agent.start(under=as_user())
    agent.wait_until_all_works(but=["_net_gc.workload.pause_count"])
    agent.process.wait_for_line("run tacho as its user, or as root", "stderr")
    agent.wait_for_rounds(2)
    agent.stop()
    assert said(agent, "as its user, or as root") == said(agent, "come from sock_diag") == 1
    assert agent.values(r"tacho_source\.dotnet\.errors")[-1] > 0
