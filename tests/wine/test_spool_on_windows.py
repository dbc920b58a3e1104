"""The spool's files and its lock, through the Windows API."""

import signal

from support.network import LOOPBACK, free_port
from support.outage import SpoolingAgent, spool_files


def test_a_locked_spool_survives_a_kill_and_drains(wine, udp_collector, tcp_collector):
    port = free_port()
    output = ["--to", f"graphite://{LOOPBACK}:{port}"]
    first = SpoolingAgent(wine, udp_collector(), "first", *output)
    first.wait_for_rounds(2)
    first.process.wait_until(lambda: spool_files(first.folder))
    intruder = SpoolingAgent(wine, udp_collector(), "intruder", *output)
    intruder.process.wait_for_line("in use by another tacho", "stderr")
    intruder.process.stop(signal.SIGKILL)
    killed = first.kill_once_spooling()

    receiver = tcp_collector(port=port)
    second = SpoolingAgent(wine, udp_collector(), "second", *output)
    receiver.wait_for_line(rf"^first\.tacho\.rounds {killed[-1]} ")
    assert receiver.values("^first")[:len(killed)] == killed
    second.process.wait_until(lambda: not spool_files(second.folder), "the spool to empty")
