"""The limits of docs/limits.md on .NET applications and on libtacho's, under a memory cap."""

import ctypes
import os
import resource
import sys
from subprocess import PIPE

import pytest

from support.capped_agent import CappedAgent
from support.dotnet import ask
from support.limits import limit_of

pytestmark = pytest.mark.unsanitized

TACHO_VALUE = 1
# Stand-ins for runtimes: each has threads, and a port at which it knows no command.
RUNTIMES = r"""import os, socket, struct, sys, threading
for _ in range(int(sys.argv[1])):
    if os.fork() == 0:
        start = open("/proc/self/stat").read().rsplit(")", 1)[1].split()[19]
        port = socket.socket(socket.AF_UNIX)
        port.bind(f"{os.environ['TMPDIR']}/dotnet-diagnostic-{os.getpid()}-{start}-socket")
        port.listen()
        def serve():
            while True:
                with port.accept()[0] as client:
                    client.recv(1000)
                    client.send(b"DOTNET_IPC_V1\0" + struct.pack("<HHHI", 24, 65535, 0, 0x80131385))
        for _ in range(2):
            threading.Thread(target=serve, daemon=True).start()
        os.write(1, b"%d\n" % os.getpid())
        os.read(0, 1)
        os._exit(0)
for _ in range(int(sys.argv[1])):
    os.wait()"""


def test_a_further_dotnet_application_waits_for_another_to_go(tacho, dotnet, spawn):
    limit, named = limit_of(".NET applications")
    runtimes = spawn([sys.executable, "-c", RUNTIMES, limit + 1], env={"TMPDIR": dotnet.folder},
                     stdin=PIPE)
    runtimes.wait_for_line("", count=limit + 1)
    for pid in runtimes.lines():
        dotnet.show(pid)
    agent = CappedAgent(tacho, *dotnet.flags, "-c", r"\.NET CPU(*)\Total % Used")
    agent.says_once(named)
    with agent.live(r"\.NET CPU(*)\*") as stream:
        def seen():
            return {name["labels"]["pid"] for name in stream.names.values() if "labels" in name}

        stream.wait_for(lambda _: len(seen()) == limit)
        (dotnet.proc / min(seen())).unlink()
        stream.wait_for(lambda _: seen() == set(runtimes.lines()))
    agent.says_once(r"\.NET applications: recovered")
    runtimes.popen.stdin.close()
    assert runtimes.wait() == 0


@pytest.mark.parametrize("what, applications", [
    ("Series of its EventCounters and meters", 1), ("Different counters among those, in all", 2)])
def test_further_event_counters_are_left_out(tacho, dotnet, what, applications):
    limit, _ = limit_of(what)
    for _ in range(applications):
        ask(dotnet.start(), f"flood {limit // applications + 1}")
    agent = CappedAgent(tacho, *dotnet.flags, "-c", r"\.NET Counters:Workload-Events(*)\*",
                        interval="500ms")
    agent.process.wait_for_line(f"left out, past the limit .*of {limit}", "stderr")
    agent.goes_on()
    assert limit - 10 < len(agent.objects()[".NET Counters:Workload-Events"]["counters"]) <= limit


def test_a_tag_that_does_not_fit_is_named(tacho, dotnet):
    limit, named = limit_of("Tags of one such series")
    ask(dotnet.start(), f"tag {limit}")
    agent = CappedAgent(tacho, *dotnet.flags, "-c", r"\.NET Counters:Workload-Events(*)\answer",
                        interval="500ms")
    agent.says_once(f"tags.*{named}")
    agent.goes_on()


class Counter(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("kind", ctypes.c_int), ("help", ctypes.c_char_p)]


@pytest.fixture
def publish(tacho, tmp_path, monkeypatch):
    """publish(object, instance, *counters) opens an instance in this process, or gives why not."""
    monkeypatch.setenv("TACHO_APP_DIR", str(tmp_path / "apps"))
    library = ctypes.CDLL(str(tacho.program.parent / "lib/libtacho.so"))
    library.tacho_open.restype = ctypes.c_void_p
    library.tacho_last_error.restype = ctypes.c_char_p
    opened = []

    def open_one(name, instance, *counters, help=""):
        table = (Counter * len(counters))(
            *(Counter(counter.encode(), TACHO_VALUE, help.encode()) for counter in counters))
        opened.append(library.tacho_open(name.encode(), str(instance).encode(), table,
                                         ctypes.c_size_t(len(table))))
        return None if opened[-1] else library.tacho_last_error().decode()

    files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files[1], files[1]))
    yield open_one
    for each in opened:
        library.tacho_close(ctypes.c_void_p(each))
    resource.setrlimit(resource.RLIMIT_NOFILE, files)


def test_a_long_help_text_is_refused(publish):
    limit, _ = limit_of("A help text")
    assert publish("Shop", "a", "c", help="x" * limit) is None
    assert f"longer than {limit} bytes" in publish("Shop", "b", "c", help="x" * (limit + 1))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_later_accounts_are_left_out(tacho, tmp_path, publish):
    limit, named = limit_of("Accounts that the agent reads; each subordinate uid is one")
    for number in range(limit + 1):
        assert publish("Shop", number, "c") is None
    for uid, file in enumerate((tmp_path / "apps").iterdir(), 100_000):
        os.chown(file, uid, uid)
    agent = CappedAgent(tacho, "-c", r"\Shop(*)\c", interval="500ms")
    agent.says_once(named)
    assert len(set(agent.objects()["Shop"]["instances"]) - {"_Total"}) == limit


def test_an_account_brings_no_further_counters(tacho, publish):
    limit, named = limit_of("Counters that were new to their object, since the agent started")
    size, _ = limit_of("Counters of a table")
    for number in range(limit // size + 1):
        assert publish("Shop", number, *(f"c{number}-{each}" for each in range(size))) is None
    agent = CappedAgent(tacho, "-c", r"\Shop(*)\*")
    agent.says_once(named)
    assert len(agent.objects()["Shop"]["counters"]) == limit
