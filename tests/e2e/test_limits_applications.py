"""The limits of docs/limits.md on .NET applications and on libtacho's, under a memory cap."""

import ctypes
import os
import re
import resource
import sys
from subprocess import PIPE

import pytest

from support.capped_agent import CappedAgent
from support.clocks import Clocks
from support.dotnet import ask
from support.limits import CAPS, limit_of

pytestmark = pytest.mark.unsanitized

TACHO_VALUE, TACHO_AVERAGE, TACHO_BUSY = 1, 7, 9
MEAN = r"\Shop(a)\c"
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
    ("Series of an application's EventCounters and meters", 1),
    ("Different EventCounters and instruments, over all applications", 2)])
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
    limit, named = limit_of("Tags of one series of those")
    ask(dotnet.start(), f"tag {limit}")
    agent = CappedAgent(tacho, *dotnet.flags, "-c", r"\.NET Counters:Workload-Events(*)\answer",
                        interval="500ms")
    agent.says_once(f"tags.*{named}")
    agent.goes_on()


def test_too_many_sources_do_not_fit_in_a_request(tacho, dotnet):
    limit, named = limit_of("A request to an application, which names its sources or meters")
    dotnet.start()
    (tacho.folder / "a.counters").write_text("".join(f"\\.NET Counters:S{number}(*)\\*\n"
                                                     for number in range(limit // 60)))
    agent = CappedAgent(tacho, "a.counters", *dotnet.flags, "-c", r"\.NET GC(*)\*")
    agent.says_once(named)
    agent.wait_for(r"\.NET GC(Workload)\Gen 0 Collections")


class Counter(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("kind", ctypes.c_int), ("help", ctypes.c_char_p)]


def names(count):
    return [f"c{number}" for number in range(count)]


@pytest.fixture
def publish(tacho, tmp_path, monkeypatch):
    """publish(object, instance, *counters) opens an instance in this process, or gives why not.
    publish.count(call, *numbers) counts in the first counter of the last one."""
    monkeypatch.setenv("TACHO_APP_DIR", str(tmp_path / "apps"))
    library = ctypes.CDLL(str(tacho.program.parent / "lib/libtacho.so"))
    library.tacho_open.restype = ctypes.c_void_p
    library.tacho_last_error.restype = ctypes.c_char_p
    opened = []

    def open_one(name, instance, *counters, help="", kind=TACHO_VALUE):
        table = (Counter * len(counters))(
            *(Counter(counter.encode(), kind, help.encode()) for counter in counters))
        opened.append(library.tacho_open(name.encode(), str(instance).encode(), table,
                                         ctypes.c_size_t(len(table))))
        return None if opened[-1] else library.tacho_last_error().decode()

    open_one.count = lambda call, *numbers: getattr(library, f"tacho_{call}")(
        ctypes.c_void_p(opened[-1]), ctypes.c_size_t(0), *map(ctypes.c_uint64, numbers))
    files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files[1], files[1]))
    yield open_one
    for each in opened:
        library.tacho_close(ctypes.c_void_p(each))
    resource.setrlimit(resource.RLIMIT_NOFILE, files)


@pytest.mark.parametrize("what, try_with, named", [
    ("[A name](libtacho.md#limits)", lambda publish, n: publish("S" * n, "a", "c"), "{} bytes"),
    ("[A name](libtacho.md#limits)", lambda publish, n: publish("S", "a" * n, "c"), "{} bytes"),
    ("[A name](libtacho.md#limits)", lambda publish, n: publish("S", "a", "c" * n), "{} bytes"),
    ("A help text", lambda publish, n: publish("S", "a", "c", help="x" * n), "{} bytes"),
    ("Counters of a table", lambda publish, n: publish("S", "a", *names(n)), "{}")])
def test_too_large_a_table_is_refused(publish, what, try_with, named):
    limit, _ = limit_of(what)
    assert try_with(publish, limit) is None
    assert named.format(limit) in try_with(publish, limit + 1)


def test_too_large_a_sum_leaves_a_gap(tacho, publish):
    bits, _ = limit_of("A counter's observations between two reads, added up", 1)
    assert publish("Shop", "a", "c", kind=TACHO_AVERAGE) is None
    agent = CappedAgent(tacho, "-c", MEAN)
    with agent.live(MEAN) as stream:
        agent.goes_on()
        publish.count("observe", 2**bits - 1)
        stream.wait_for(lambda values: values.get(MEAN) == 2**bits - 1)
        publish.count("observe", 2**bits)
        agent.says_once(rf"Shop\(a\)\\c: .*limit of 2\^{bits}")
        agent.says_once(r"Shop\(a\)\\c: recovered")
        publish.count("observe", 7)
        assert stream.wait_for(lambda values: values.get(MEAN))[MEAN] == 7


def test_too_many_jobs_or_too_much_of_their_time_leave_a_gap(tacho, publish):
    jobs, jobs_named = limit_of("A counter's jobs in progress")
    busy_s, busy_named = limit_of("A counter's busy time between two reads")
    assert publish("Shop", "a", "c", kind=TACHO_BUSY) is None
    for _ in range(jobs):
        publish.count("begin")
    clocks = Clocks(tacho)
    agent = CappedAgent(tacho, "-c", MEAN, env=clocks.env)
    assert agent.wait_for(MEAN) == pytest.approx(jobs)

    with agent.live(MEAN) as stream:
        # A read that is under way when the time passes counts as late, and is thrown away.
        def is_named():
            clocks.let_pass(agent.process, busy_s // jobs + 2)
            agent.goes_on()
            return re.search(busy_named, agent.process.stderr)

        agent.process.wait_until(is_named)
        agent.says_once("c: recovered")
        publish.count("begin")
        agent.process.wait_for_line(jobs_named, "stderr", count=2)
        for _ in range(jobs - 1):
            publish.count("end")
        seen = []
        stream.wait_for(lambda values: seen.append(values.get(MEAN)) or seen[-1] == 2)
    assert None in seen and max(filter(None, seen)) < 1.01 * jobs


@pytest.mark.parametrize("what, size", [("Live instances", 1), ("Live series", 256)])
def test_further_instances_of_an_account_are_left_out(tacho, publish, what, size):
    limit, named = limit_of(what)
    for number in range(limit // size + 1):
        assert publish("Shop", number, *names(size)) is None
    agent = CappedAgent(tacho, "-c", r"\Shop(*)\c0")
    agent.says_once(named)
    assert len(set(agent.objects()["Shop"]["instances"]) - {"_Total"}) == limit // size


def test_further_new_tables_wait_for_the_next_round(tacho, publish):
    """`list` reads once. An instance that it looks at is either shown, or named as left out."""
    limit, _ = limit_of("Counters of new instances in one round")
    for number in range(limit // 256 + 1):
        assert publish("Shop", number, *names(256)) is None
    listed = tacho.run("list", r"\Shop(*)\c0", under=CAPS)
    assert len(listed.lines()) == limit // 256 + 1 and not listed.stderr  # With `_Total`.
    CappedAgent(tacho, "-c", r"\Shop(*)\c0").says_once(limit_of("Live series")[1])


def test_an_account_brings_no_further_tables(tacho, publish):
    limit, named = limit_of("Tables that brought new counters, since the agent started")
    for number in range(limit + 1):
        assert publish("Shop", number, f"c{number}") is None
    agent = CappedAgent(tacho, "-c", r"\Shop(*)\*")
    agent.says_once(f"{named} tables")
    assert len(agent.objects()["Shop"]["counters"]) == limit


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
