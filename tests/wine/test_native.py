"""The core objects from system calls, against a known load and Linux's own account of the machine.

Wine counts no disk requests and no I/O of a process, so those counters are not checked here.
"""

import os
import shutil
import socket
from pathlib import Path

import pytest

from stage import INDEXES
from wine import by_path, values

MB = 1 << 20


@pytest.fixture
def watch(wine):
    return lambda *args: wine.run("watch", "--provider", "native", "--format", "json", "-n", "1",
                                  "-i", "1s", *args)


def test_a_process_shows_its_known_load(watch, known_load):
    pid, ticks = known_load("load")
    found = {sample["counter"]: sample for sample in watch("--raw", r"\Process(load)\*").records()}
    assert found["ID Process"]["value"] == pid
    assert found["ID Process"]["labels"] == {"pid": str(pid)}
    assert found["Thread Count"]["value"] == 4
    assert 64 * MB <= found["Working Set"]["value"] < 128 * MB
    assert found["% Processor Time"]["raw"] == pytest.approx(ticks, abs=500_000)
    assert found["% Processor Time"]["value"] == 0
    assert 0.5 <= found["Elapsed Time"]["value"] < 120


def test_namesakes_and_the_total_of_processes(watch, known_load):
    pids = {known_load("twin")[0], known_load("twin")[0]}
    found = values(watch(r"\Process(*)\Thread Count", r"\Process(*)\ID Process"))
    assert {found[r"\Process(twin)\ID Process"], found[r"\Process(twin#1)\ID Process"]} == pids
    assert found[r"\Process(_Total)\ID Process"] == 0
    total = found.pop(r"\Process(_Total)\Thread Count")
    assert total == sum(value for path, value in found.items() if path.endswith("Count"))


def test_workers_of_iis_are_labelled_with_their_pools(watch, known_load):
    pools = {known_load("w3wp", "-ap", pool, "-v", "v4.0")[0]: pool
             for pool in ["DefaultAppPool", "Büro \"Süd\" 計"]}
    known_load("other", "-ap", "NotAPool")
    found = watch(r"\Process(w3wp#*)\ID Process", r"\Process(other)\ID Process").records()
    assert {sample["value"]: sample["labels"]["pool"]
            for sample in found if "pool" in sample["labels"]} == pools


def test_a_service_is_labelled_with_its_name(watch):
    [sample] = watch(r"\Process(plugplay)\Working Set").records()
    assert sample["labels"]["service"] == "PlugPlay"


def test_processors_are_numbered_and_their_total_is_the_mean(watch):
    found = values(watch(r"\Processor(*)\% User Time"))
    total = found.pop(r"\Processor(_Total)\% User Time")
    assert list(found) == [rf"\Processor({n})\% User Time" for n in range(os.cpu_count())]
    assert total == pytest.approx(sum(found.values()) / len(found), abs=0.01)


def test_idle_time_is_the_kernels(watch):
    def idle_ticks():
        jiffies = int(Path("/proc/stat").read_text().splitlines()[1].split()[4])
        return jiffies * 10**7 // os.sysconf("SC_CLK_TCK")

    before = idle_ticks()
    busy, idle = watch("--raw", r"\Processor(0)\% Processor Time",
                       r"\Processor(0)\% Idle Time").records()
    assert before <= busy["raw"] == idle["raw"] <= idle_ticks()
    assert busy["value"] == pytest.approx(max(0, 100 - idle["value"]))


def test_memory_and_system_agree_with_linux(watch):
    found = values(watch(r"\Memory\*", r"\System\*", r"\Process(*)\Thread Count"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 0 < found[r"\Memory\Available Bytes"] <= memory <= found[r"\Memory\Commit Limit"]
    assert found[r"\Memory\Available MBytes"] == found[r"\Memory\Available Bytes"] // MB
    assert found[r"\Memory\% Committed Bytes In Use"] == pytest.approx(
        100 * found[r"\Memory\Committed Bytes"] / found[r"\Memory\Commit Limit"])
    # An earlier test's program may end between the two listings.
    processes = sum(path.startswith(r"\Process(") for path in found) - 1
    assert found[r"\System\Processes"] == pytest.approx(processes, abs=2)
    assert found[r"\System\Threads"] > found[r"\System\Processes"]


def test_free_space_agrees_with_linux(watch):
    found = values(watch(r"\LogicalDisk(C:)\*Free*"))
    usage = shutil.disk_usage(os.environ["WINEPREFIX"])
    free = found[r"\LogicalDisk(C:)\Free Megabytes"] * MB
    # Wine leaves out what is reserved for root, and other programs write meanwhile.
    assert free == pytest.approx(usage.free, abs=usage.total / 100)
    assert found[r"\LogicalDisk(C:)\% Free Space"] == pytest.approx(100 * free / usage.total, 0.01)


def test_adapters_count_what_linux_counts(watch):
    def received():
        lines = Path("/proc/net/dev").read_text().splitlines()[2:]
        return {line.split(":")[0].strip(): int(line.split(":")[1].split()[0]) for line in lines}

    if len(socket.if_nameindex()) == 1:
        pytest.skip("this machine has only loopback")
    before = received()
    found = watch("--raw", r"\Network Interface(*)\Bytes Received/sec").records()
    after = received()
    assert found and "lo" not in [sample["instance"] for sample in found]
    for sample in found:
        assert before[sample["instance"]] <= sample["raw"] <= after[sample["instance"]]


def test_names_and_types_are_those_of_real_windows(stage):
    stage.replay(*INDEXES)

    def types(provider):
        watch = stage.watch("--provider", provider, "--raw", r"\*\*")
        return {(sample["object"], sample["counter"], sample["type"])
                for sample in by_path(watch).values()}

    native = types("native")
    assert len(native) > 60 and native <= types("registry")
