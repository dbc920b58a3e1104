"""Linux's system counters against known loads. Others may load the machine too, so most bounds
are lower ones."""

import os
import shutil
import socket
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from signal import SIGKILL

import pytest

from support import ROOT
from support.rights import unshare
from support.watching import Watch

MEBIBYTE = 1 << 20
TICKS_PER_SECOND = 10_000_000


class RawWatch(Watch):
    """Starts with a first round, so that growth covers all that a test does."""

    def __init__(self, tacho, *args):
        super().__init__(tacho, "--raw", *args, interval="200ms")
        self.next()

    def catch_up(self):
        return {key: sample["value"] for key, sample in self.settle().items()}

    def growth(self, instance, counter):
        key = instance, counter
        raw = [each[key]["raw"] for each in self.rounds() if key in each]
        return raw[-1] - raw[0]


def pinned(processor, code):
    return [sys.executable, "-c", f"import os\nos.sched_setaffinity(0, [{processor}])\n{code}"]


def test_a_pinned_spinner_fills_its_processor(tacho, spawn):
    processor = max(os.sched_getaffinity(0))
    watch = RawWatch(tacho, r"\Processor(*)\*")
    spin = "while os.times().user < 1: sum(range(100000))"
    assert spawn(pinned(processor, spin)).wait() == 0
    last = watch.catch_up()

    name = str(processor)
    assert max(watch.values(name, "% Processor Time")) > 90
    assert watch.growth(name, "% User Time") > 0.7 * TICKS_PER_SECOND
    assert watch.growth(name, "Interrupts/sec") > 0
    parts = ["% User Time", "% Privileged Time", "% Steal Time", "% Idle Time"]
    for instance in name, "_Total":
        assert sum(last[instance, part] for part in parts) == pytest.approx(100, abs=0.01)
    assert sum(key[1] == "% Idle Time" for key in last) == os.cpu_count() + 1


def test_a_container_counts_only_its_own_processes(tacho, spawn):
    contained = unshare("--pid", "--fork", "--kill-child", "--mount-proc")
    watch = Watch(tacho, r"\System\Processes", under=contained)
    watch.settle()
    for _ in range(5):
        spawn(["sleep", "infinity"])
    watch.settle()
    watch.process.stop(SIGKILL)  # unshare does not pass SIGTERM on.

    assert set(watch.values(None, "Processes")) == {1}


def test_threads_that_wait_are_the_queue(tacho, spawn):
    count = os.cpu_count() + 4
    watch = RawWatch(tacho, r"\System\*")
    for _ in range(count):
        spinner = spawn(pinned(min(os.sched_getaffinity(0)), "os.nice(19)\nwhile True: pass"))
    spinner.wait_until(lambda: watch.values(None, "Processor Queue Length")[-1] >= 4, "a queue")
    last = watch.catch_up()

    assert last[None, "Processors"] == os.cpu_count()
    assert last[None, "Processor Queue Length"] == max(
        0, last[None, "Runnable Threads"] - os.cpu_count())
    assert last[None, "Threads"] > count and last[None, "Processes"] > count
    assert watch.growth(None, "Forks/sec") >= count
    assert watch.growth(None, "Context Switches/sec") > 0
    assert last[None, "System Up Time"] == pytest.approx(
        time.clock_gettime(time.CLOCK_BOOTTIME), abs=30)


def test_touched_memory_is_faulted_in(tacho, spawn):
    pages = 20_000
    size = pages * os.sysconf("SC_PAGE_SIZE")
    watch = RawWatch(tacho, r"\Memory\*")
    holder = spawn([sys.executable, "-c", f"""
import mmap, signal
memory = mmap.mmap(-1, {size}, mmap.MAP_PRIVATE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
memory[::mmap.PAGESIZE] = b"x" * {pages}
print("held", flush=True)
signal.pause()"""])
    holder.wait_for_line("held")
    last = watch.catch_up()

    assert watch.growth(None, "Page Faults/sec") >= 0.9 * pages
    assert last[None, "Committed Bytes"] >= size and last[None, "Anonymous Bytes"] >= 0.9 * size
    assert last[None, "Total Bytes"] == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 0 < last[None, "Available Bytes"] < last[None, "Total Bytes"] - size / 2
    assert last[None, "Available MBytes"] == last[None, "Available Bytes"] // MEBIBYTE


def test_synced_writes_reach_a_disk(tacho, tmp_path):
    device = tmp_path.stat().st_dev
    if not Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}").exists():
        pytest.skip("the temporary folder is not on a block device")
    watch = RawWatch(tacho, r"\PhysicalDisk(_Total)\*")
    with open(tmp_path / "load", "wb", buffering=0) as file:
        for _ in range(16):
            file.write(os.urandom(MEBIBYTE))
            os.fsync(file.fileno())
    (tmp_path / "load").unlink()
    watch.catch_up()

    assert watch.growth("_Total", "Disk Write Bytes/sec") >= 16 * MEBIBYTE
    assert watch.growth("_Total", "Disk Writes/sec") >= 16
    assert 0 < max(watch.values("_Total", "Avg. Disk sec/Write")) < 60
    assert all(0 <= idle <= 100 for idle in watch.values("_Total", "% Idle Time"))


def test_connections_and_their_bytes_are_counted(tacho):
    count, chunk = 20, b"x" * 16384
    watch = RawWatch(tacho, r"\Network Interface(lo)\*", r"\TCPv4\*")
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        for _ in range(count):
            client = stack.enter_context(socket.create_connection(server.getsockname()))
            accepted = stack.enter_context(server.accept()[0])
            for _ in range(64):
                client.sendall(chunk)
                assert accepted.recv(len(chunk), socket.MSG_WAITALL) == chunk
        last = watch.catch_up()

    assert last[None, "Connections Established"] >= 2 * count
    assert watch.growth(None, "Connections Active") >= count
    assert watch.growth(None, "Connections Passive") >= count
    assert watch.growth(None, "Segments Sent/sec") >= 64 * count
    assert watch.growth("lo", "Bytes Sent/sec") >= count * MEBIBYTE
    assert watch.growth("lo", "Bytes Total/sec") >= 2 * count * MEBIBYTE


def test_datagrams_are_counted(tacho):
    count = 500
    watch = RawWatch(tacho, r"\UDPv4\*")
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        for _ in range(count):
            own.sendto(b"x", own.getsockname())
            own.recv(1)
    watch.catch_up()

    assert watch.growth(None, "Datagrams Sent/sec") >= count
    assert watch.growth(None, "Datagrams Received/sec") >= count


def test_proc_root_names_another_machine(tacho, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/linux-old", tmp_path / "host")
    watch = RawWatch(tacho, "--proc-root", "host/proc", r"\System\System Up Time",
                     r"\Paging File(*)\Used Bytes")

    assert watch.catch_up() == {
        (None, "System Up Time"): 100.25,
        ("/dev/hda2", "Used Bytes"): MEBIBYTE,
        ("_Total", "Used Bytes"): MEBIBYTE,
    }
