"""The Process object, against processes whose load is known."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.load import Load
from support.rights import NOBODY, need_root
from support.watching import Watch

MB = 1 << 20
CPU = "% Processor Time"


@pytest.fixture
def name():
    """One that no other process has."""
    return f"load{os.getpid()}"


@pytest.fixture
def load(spawn, name, tmp_path):
    return lambda called=name: Load(spawn, called, tmp_path)


def amount(watch, instance, counter):
    """A rate added up over time, by the clock that came with its raw values."""
    samples = [each[instance, counter] for each in watch.rounds() if (instance, counter) in each]
    return sum(after["value"] * (after["base"] - before["base"]) / 1e7
               for before, after in zip(samples, samples[1:]))


def test_processor_time_adds_up_to_what_the_process_itself_reports(tacho, load, name):
    spinner = load()
    watch = Watch(tacho, "--raw", rf"\Process({name})\{CPU}", rf"\Process(_Total)\{CPU}")
    watch.next()
    before = spinner.cpu_seconds
    spinner.do("spin", 1)
    watch.settle()

    used = spinner.cpu_seconds - before
    assert amount(watch, name, CPU) / 100 == pytest.approx(used, abs=0.05)
    assert amount(watch, "_Total", CPU) / 100 > used - 0.05


def test_memory_handles_and_threads_follow_the_process(tacho, load, name):
    holder = load()
    watch = Watch(tacho, rf"\Process({name})\*")
    before = watch.next()
    holder.do("hold", 200 * MB)
    holder.do("handles", 37)
    after = watch.settle()

    def growth(counter):
        return after[name, counter]["value"] - before[name, counter]["value"]

    for counter in ("Working Set", "Working Set Peak", "Working Set - Private", "Private Bytes",
                    "Virtual Bytes", "Virtual Bytes Peak"):
        assert growth(counter) == pytest.approx(200 * MB, rel=0.1), counter
    assert growth("Handle Count") == 37
    assert 0 < before[name, "Elapsed Time"]["value"] < after[name, "Elapsed Time"]["value"] < 90
    assert after[name, "ID Process"]["value"] == holder.pid
    assert after[name, "ID Process"]["labels"]["pid"] == str(holder.pid)
    assert after[name, "Creating Process ID"]["value"] == os.getpid()

    holder.do("threads", 3)
    os.setpriority(os.PRIO_PROCESS, holder.pid, 19)
    last = watch.settle()
    assert last[name, "Thread Count"]["value"] == 4
    assert last[name, "Nice"]["value"] == 19


def test_its_own_writes_are_counted_and_those_of_a_child_are_not(tacho, load, name):
    writer = load()
    writer.do("delegate", MB)
    watch = Watch(tacho, "--raw", rf"\Process({name})\IO Write Bytes/sec")
    watch.next()
    writer.do("write", 8 * MB)
    writer.do("delegate", 16 * MB)
    watch.settle()

    assert amount(watch, name, "IO Write Bytes/sec") == pytest.approx(8 * MB, abs=1000)


def test_namesakes_come_and_go_without_a_spike(tacho, load, name):
    def pids(each):
        return {instance: sample["labels"]["pid"] for (instance, _), sample in each.items()
                if instance != "_Total"}

    def wait_for(expected):
        expected = {instance: str(process.pid) for instance, process in expected.items()}
        watch.next(lambda each: pids(each) == expected, str(expected))

    watch = Watch(tacho, rf"\Process({name}#*)\{CPU}", r"\Process(_Total)\Thread Count")
    watch.next()
    first, second = load(), load()
    second.do("spin", 1)
    wait_for({name: first, f"{name}#1": second})
    watch.settle()
    idle_from = len(watch.rounds())

    first.process.popen.kill()  # and it stays a zombie
    wait_for({name: second})
    third = load()
    wait_for({name: second, f"{name}#1": third})
    assert {each[name, CPU]["value"] for each in watch.rounds()[idle_from:]} == {0}


@pytest.mark.parametrize("comm, shown", [
    (b"a) R 1 (b|c", "a) R 1 (b|c"),
    (b"a\nb:1|g\t\"\\", "a\nb:1|g\t\"\\"),
    (b"caf\xe9", "caf\ufffd"),
    (b"_Total", "_Total#1"),
])
def test_an_odd_name_stays_one_name(tacho, load, comm, shown):
    odd = load(comm)
    each = Watch(tacho, r"\Process(*)\ID Process").next()

    assert [instance for (instance, _), sample in each.items()
            if sample["value"] == odd.pid] == [shown]


def test_a_long_name_is_completed(tacho, spawn, name, tmp_path):
    program = shutil.copy(shutil.which("bash"), tmp_path / f"{name}-with-a-long-name")
    spawn([program, "-c", "read"], stdin=subprocess.PIPE)

    assert tacho.run("list", rf"\Process({name}*)\Nice").lines() == [
        rf"\Process({program.name})\Nice"]


def test_more_processes_than_descriptors(tacho, spawn):
    sleepers = {spawn(["sleep", "600"]).pid for _ in range(150)}
    watch = Watch(tacho, r"\Process(sleep#*)\Handle Count", under=["prlimit", "--nofile=64"])

    assert sleepers <= {int(sample["labels"]["pid"]) for sample in watch.settle().values()}
    assert len(list(Path(f"/proc/{watch.process.pid}/fd").iterdir())) < 48
    assert watch.process.stderr == ""


def test_what_another_user_keeps_secret_is_absent(tacho, spawn):
    need_root()
    other = spawn(["sleep", "600"], user=NOBODY)
    watch = Watch(tacho, r"\Process(sleep#*)\*",
                  under=["setpriv", "--bounding-set=-all", "--inh-caps=-all"])

    counters = {counter for (_, counter), sample in watch.next().items()
                if sample["labels"]["pid"] == str(other.pid)}
    assert "Working Set" in counters
    assert "IO Read Bytes/sec" not in counters
    watch.settle()
    (warning,) = watch.process.lines("stderr")
    assert "other users' processes are absent" in warning and "CAP_SYS_PTRACE" in warning
