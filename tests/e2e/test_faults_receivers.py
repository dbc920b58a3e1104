"""Receivers that reset their connections or stall, and names that HTTP outputs cannot resolve."""

import re
import socket
import struct
import sys
import threading
from contextlib import ExitStack, suppress

import pytest

from support.http_server import silence
from support.network import LOOPBACK, MAX_READ_BYTES
from support.outage import SpoolingAgent, in_order_of_arrival
from support.rights import unshare
from support.waiting import wait_for
from support.wire import samples_at

ERRORS = ["-c", r"\Tacho Output(*)\Errors"]
RESETS = 3


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def reset_each(server):
    with server, suppress(OSError):
        for _ in range(RESETS):
            connection = server.accept()[0]
            connection.recv(10)
            reset(connection)


@pytest.mark.parametrize("scheme", ["graphite", "remote-write+http"])
def test_a_receiver_that_resets_loses_nothing(tacho, udp_collector, tcp_collector, http_server,
                                              scheme):
    def arrivals():
        if scheme == "graphite":
            return receiver.values(r"\.rounds ")
        return [sample.value for sample in samples_at(receiver, "tacho_tacho_rounds")]

    server = socket.create_server((LOOPBACK, 0))
    port = server.getsockname()[1]
    resetter = threading.Thread(target=reset_each, args=[server], daemon=True)
    resetter.start()
    run = SpoolingAgent(tacho, udp_collector(), "h", *ERRORS, "--to",
                        f"{scheme}://{LOOPBACK}:{port}", env={"no_proxy": "*"})
    run.process.wait_until(lambda: not resetter.is_alive(), "the resets")
    receiver = (tcp_collector if scheme == "graphite" else http_server)(port=port)
    run.process.wait_for_line("recovered", "stderr")
    rounds = run.stop()

    wait_for(lambda: in_order_of_arrival(arrivals()) == rounds, "every round")
    assert run.process.stderr.count(f"warning: {scheme}") == 1
    assert run.witness.values(rf"output\.{scheme[:6]}.*\.errors:")[-1] >= RESETS


def check_a_stall(tacho, witness, url, resume, arrivals):
    """The receiver stalls until the queue has overflowed. `arrivals` gives the rounds it has."""
    def dropped():
        return witness.values(rf"output\.{url[:6]}.*\.values_dropped:")

    def rounds():
        return witness.values(r"tacho\.rounds:")

    agent = tacho.start("run", "-i", "100ms", "-c", r"\Tacho*\*", "-c", r"\Memory\*",
                        "--to", url, "--to", f"statsd://{witness.address}")
    agent.wait_until(lambda: len(set(dropped())) > 3, "values to be dropped")
    resume()
    last = int(rounds()[-1])
    agent.wait_until(lambda: max(arrivals(), default=0) > last and "recovered" in agent.stderr,
                     "the recovery")
    lost = set(range(last)) - set(arrivals())
    assert agent.stop() == 0
    witness.close()

    assert rounds() == list(range(len(rounds())))
    assert 0 < len(lost) <= dropped()[-1]
    warnings = [line.partition("warning")[2] for line in agent.lines("stderr") if "warning" in line]
    assert len(set(warnings)) == len(warnings) and agent.stderr.count("oldest") == 1


def test_graphite_is_caught_up_after_a_stall_and_the_loss_is_counted(tacho, udp_collector):
    def arrivals():
        with suppress(BlockingIOError):
            while more := connections[0].recv(MAX_READ_BYTES, socket.MSG_DONTWAIT):
                stream.extend(more)
        return [int(number) for number in re.findall(rb"\.rounds (\d+) ", stream)]

    stream, connections = bytearray(), []
    with socket.create_server((LOOPBACK, 0)) as server, ExitStack() as stack:
        # Keeps the kernel's buffers small at both ends, so that they are soon full.
        server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        url = f"graphite://{LOOPBACK}:{server.getsockname()[1]}?queue_size=32KB&prefix={'p' * 100}"
        check_a_stall(tacho, udp_collector(), url,
                      lambda: connections.append(stack.enter_context(server.accept()[0])), arrivals)


def test_remote_write_is_caught_up_after_a_stall_and_the_loss_is_counted(tacho, udp_collector,
                                                                         http_server):
    def arrivals():
        return [sample.value for sample in samples_at(server, "tacho_tacho_rounds")]

    server = http_server()
    accept, server.usual = server.usual, silence
    url = f"remote-write+{server.url}#proxy=none&timeout=2s&queue_size=4KB"
    check_a_stall(tacho, udp_collector(), url, lambda: setattr(server, "usual", accept), arrivals)


# Prints the target of each post.
RECEIVER = """
from http.server import *
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        print(self.path, flush=True)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()
server = HTTPServer(("127.0.0.1", 80), Handler)
print("ready", flush=True)
server.serve_forever()
"""


def test_http_outputs_ask_for_a_name_until_it_resolves(tacho, spawn, tmp_path):
    (tmp_path / "nsswitch.conf").write_text("hosts: files dns\n")
    (tmp_path / "resolv.conf").write_text(f"nameserver {LOOPBACK}\n")
    (tmp_path / "hosts").write_text(f"{LOOPBACK} localhost\n")
    receiver = spawn([*unshare("--mount", "--net", script="""
        ip link set lo up
        for file in nsswitch.conf resolv.conf hosts; do mount --bind $file /etc/$file; done
        if [ -d /run/nscd ]; then mount -t tmpfs none /run/nscd; fi
    """), sys.executable, "-c", RECEIVER], cwd=tmp_path)
    receiver.wait_for_line("ready")

    agent = tacho.start("run", "-i", "100ms", *ERRORS, "--echo",
                        "--to", "remote-write+http://sink.test/write",
                        "--to", "otlp+http://sink.test:80/otlp", env={"no_proxy": "*"},
                        under=["nsenter", "--mount", "--root", "--net", "--target", receiver.pid])
    for scheme in "remote-write", "otlp":
        agent.wait_for_line(rf'errors.*"{scheme}.*}} [2-9] ')
    (tmp_path / "hosts").write_text(f"{LOOPBACK} localhost sink.test\n")
    agent.wait_for_line("recovered", "stderr", count=2)
    assert agent.stop() == 0

    assert set(receiver.lines()) == {"ready", "/write", "/otlp"}
    assert agent.stderr.count("warning") == agent.stderr.count("resolve") == 2
