"""Diagnostic sockets that are not what they seem. This process stands in for a runtime."""

import os
import socket
import struct
import sys
import threading
from pathlib import Path

import pytest

from support.dotnet import Figures
from support.waiting import TIMEOUT_S

PAUSES = r"\.NET GC(*)\Pause Count"
WHO, START, STOP = b"\4\4", b"\2\6", b"\2\1"
IDLE_THREADS = """import threading, time
for _ in range(3): threading.Thread(target=time.sleep, args=[600], daemon=True).start()
print("ready", flush=True); time.sleep(600)"""


def listen_as(pid, folder):
    start = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19]
    port = socket.socket(socket.AF_UNIX)
    port.bind(f"{folder}/dotnet-diagnostic-{pid}-{start}-socket")
    port.listen()
    port.settimeout(TIMEOUT_S)
    return port


def test_nothing_is_sent_to_a_socket_that_another_process_holds(tacho, dotnet, spawn):
    victim = spawn([sys.executable, "-c", IDLE_THREADS], env={"TMPDIR": dotnet.folder})
    victim.wait_for_line("ready")
    dotnet.show(victim.pid)
    with listen_as(victim.pid, dotnet.folder) as port:
        watch = tacho.run("watch", *dotnet.flags, PAUSES, r"\.NET CPU(*)\*", status=1)
        with port.accept()[0] as connection:
            assert connection.recv(100) == b""

    assert f"held by another process, {os.getpid()}" in watch.stderr


@pytest.fixture
def own_port(dotnet):
    """A port that really is this process's. Its folder in the /proc that tacho sees is made up, to
    give it a TMPDIR."""
    done = threading.Event()
    dotnet.callback(done.set)
    for _ in range(3):
        threading.Thread(target=done.wait).start()
    (folder := dotnet.proc / str(os.getpid())).mkdir()
    for name in "stat", "status", "root":
        (folder / name).symlink_to(f"/proc/{os.getpid()}/{name}")
    (folder / "environ").write_text(f"TMPDIR={dotnet.folder}\0")
    (folder / "cmdline").write_text("/usr/bin/dotnet\0/srv/My Shop.dll\0")
    return dotnet.enter_context(listen_as(os.getpid(), dotnet.folder))


def serve(port, command, body, kind=b"\xff\0"):
    """Answers the next request, which must be of that command. Gives the connection and it."""
    connection = port.accept()[0]
    request = connection.recv(65536)
    assert request[16:18] == command
    connection.sendall(b"DOTNET_IPC_V1\0" + struct.pack("<H", 20 + len(body)) + kind + b"\0\0"
                       + body)
    return connection, request


def test_a_damaged_stream_is_drained_stopped_and_started_anew(tacho, dotnet, own_port):
    figures = Figures(tacho, *dotnet.flags, PAUSES)
    serve(own_port, WHO, struct.pack("<I", 0x80131385), b"\xff\xff")[0].close()
    stream, request = serve(own_port, START, struct.pack("<Q", 77))
    # The collector's keyword alone, at the level that leaves out allocations.
    assert struct.pack("<IQI", 1, 1, 4) in request
    with stream:
        stream.sendall(b"not a trace" * 1000000)
        stop, request = serve(own_port, STOP, struct.pack("<Q", 77))
        stop.close()
    assert request[20:] == struct.pack("<Q", 77)

    with serve(own_port, START, struct.pack("<Q", 78))[0]:
        figures.process.wait_for_line("My Shop .* it is not a nettrace stream", "stderr")
        figures.wait_for("Pause Count", 0)


def test_what_is_no_runtime_is_named_so(tacho, dotnet, own_port):
    watch = tacho.start("watch", *dotnet.flags, PAUSES)
    with own_port.accept()[0] as connection:
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        assert watch.wait() == 1

    assert "what answers is not a .NET runtime" in watch.stderr
