"""Kills at any moment, of an agent that is writing its spool and its history."""

import random
import signal
import subprocess
from contextlib import suppress

from support.network import LOOPBACK, free_port
from support.outage import SpoolingAgent

KILLS = 8
LONGEST_LIFE_S = 0.3


def test_kills_at_random_moments_damage_neither_the_spool_nor_the_history(
        tacho, udp_collector, tcp_collector):
    def start(host):
        return SpoolingAgent(tacho, udp_collector(), host, "--history", "h.tacho",
                             "--to", f"graphite://{LOOPBACK}:{port}")

    port, moments = free_port(), random.Random(1)
    kept = start("first").kill_once_spooling()
    for number in range(KILLS):
        process = start(f"killed{number}").process
        with suppress(subprocess.TimeoutExpired):
            process.popen.wait(moments.uniform(0, LONGEST_LIFE_S))
        assert process.stop(signal.SIGKILL) == -signal.SIGKILL

    receiver = tcp_collector(port=port)
    last = start("last")
    receiver.wait_for_line(r"^last\.", count=2)
    rounds = last.stop()
    receiver.close()
    assert {*receiver.values(r"^first\.")} >= {*kept}
    assert "warning" not in last.process.stderr
    recorded = tacho.run("watch", "--from", "h.tacho", r"\\last\Tacho\Rounds", "--format", "json")
    assert len(recorded.lines()) == len(rounds)
