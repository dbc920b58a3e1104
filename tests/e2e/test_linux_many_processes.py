"""The three ways to find the processes that have changed give the same values."""

import ctypes
import mmap
import os
import platform
import resource
import signal
import struct
from pathlib import Path

import pytest

from support.load import Load
from support.load_program import SHARED
from support.watching import Watch

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="needs root, for eBPF and namespaces")

CROWD = 300
OWN_NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child"]
WAYS = {
    "iterator": [],
    "clocks": ["setpriv", "--bounding-set=-bpf,-perfmon,-sys_admin", "--inh-caps=-all"],
    "files": OWN_NAMESPACE,  # where /proc's numbers are not its own
}


def last_descendant(pid, generations):
    for _ in range(generations):
        pid = int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1])
    return pid


def has_iterator(pid):
    def text(file):
        try:
            return file.read_text()
        except OSError:
            return ""  # It has just been closed.

    return any("target_name:\ttask" in text(file) for file in Path(f"/proc/{pid}/fdinfo").iterdir())


class Scene:
    """A load among a crowd, which tacho watches in each way."""

    def __init__(self, tacho, spawn, folder, enter):
        self.name = f"load{os.getpid()}"
        self.load = Load(spawn, self.name, folder, enter)
        self.crowd = Load(spawn, f"crowd{os.getpid()}", folder, enter)
        self.crowd.do("children", CROWD)
        self.pid = last_descendant(self.load.pid, bool(enter))
        paths = [rf"\Process({self.name}#*)\*", rf"\Process(crowd{os.getpid()}#{CROWD})\Nice"]
        self.watches = {way: Watch(tacho, "--raw", *paths, interval="200ms", under=enter + under)
                        for way, under in WAYS.items()}
        for watch in self.watches.values():
            watch.next()
        self.pids = {way: last_descendant(watch.process.pid, bool(enter) + (way == "files"))
                     for way, watch in self.watches.items()}

    def agree(self, instance, counter, condition=bool):
        """Waits until all have the same raw values, and the one of them meets the condition."""
        def latest():
            first, *others = ({key: (sample["raw"], sample["labels"])
                               for key, sample in watch.rounds()[-1].items()}
                              for watch in self.watches.values())
            return (all(other == first for other in others) and (instance, counter) in first and
                    condition(first[instance, counter][0]) and first)

        watch = self.watches["files"]
        return watch.process.wait_until(latest, f"all agree on {counter}")[instance, counter][0]

    def fall_asleep(self):
        """A process that has been at work is read for two more seconds, whatever its mark."""
        for watch, enough in [(each, len(each.rounds()) + 13) for each in self.watches.values()]:
            watch.process.wait_until(lambda: len(watch.rounds()) >= enough)

    def reads_a_round(self, way):
        def calls():
            return int(Path(f"/proc/{self.pids[way]}/io").read_text().split("syscr:")[1].split()[0])

        watch = self.watches[way]
        rounds, before = len(watch.rounds()), calls()
        watch.settle()
        return (calls() - before) / (len(watch.rounds()) - rounds)


@pytest.fixture(params=["machine", "container"])
def scene(request, tacho, spawn, tmp_path):
    enter, to_kill = [], []
    if request.param == "container":
        holder = spawn([*OWN_NAMESPACE, "--mount-proc", "sh", "-c", "echo ready; exec sleep 3600"])
        holder.wait_for_line("ready")
        enter = ["nsenter", "--pid", "--mount", "--root", f"--wd={tmp_path}",
                 f"--target={last_descendant(holder.pid, 1)}"]
        to_kill.append(holder)
    try:
        made = Scene(tacho, spawn, tmp_path, enter)
        to_kill.append(made.watches["files"].process)
        yield made
    finally:
        for process in to_kill:
            process.popen.kill()  # unshare passes no other signal on


def test_every_way_gives_the_same_values(scene, tmp_path):
    load, name = scene.load, scene.name
    assert {way for way, pid in scene.pids.items() if has_iterator(pid)} == {"iterator"}

    # What it does itself.
    load.do("spin", 1)
    load.do("write", 1000)
    load.do("share", 64 * mmap.PAGESIZE)
    load.do("handles", 5)
    load.do("children", 1)
    load.do("threads", 2)
    scene.agree(name, "Thread Count", lambda count: count == 3)
    scene.fall_asleep()
    most = scene.reads_a_round("files") - CROWD / 3
    assert max(scene.reads_a_round("iterator"), scene.reads_a_round("clocks")) < most

    # What is done to it while it sleeps. A page or two show only in a processor's own count.
    resident = scene.agree(name, "Working Set")
    for pages in (63, 62, 0):
        os.truncate(f"/proc/{scene.pid}/fd/{SHARED}", pages * mmap.PAGESIZE)
        resident = scene.agree(name, "Working Set", lambda size: size < resident)
    os.setpriority(os.PRIO_PROCESS, scene.pid, 19)
    scene.agree(name, "Nice", lambda nice: nice == 19)

    # What a thread does while the first one sleeps.
    load.do("write_when_told", 1 << 20)
    scene.fall_asleep()
    written = scene.agree(name, "IO Write Bytes/sec")
    (tmp_path / "go").write_text("")
    scene.agree(name, "IO Write Bytes/sec", lambda size: size >= written + (1 << 20))

    # Its child sleeps through its end, and takes its name.
    parent = scene.agree(f"{name}#1", "Creating Process ID")
    child = scene.agree(f"{name}#1", "ID Process")
    os.kill(scene.pid, signal.SIGKILL)
    scene.agree(name, "ID Process", lambda pid: pid == child)
    scene.agree(name, "Creating Process ID", lambda pid: pid != parent)
    assert [watch.process.stderr for watch in scene.watches.values()] == [""] * len(WAYS)


def kill_for_calling_bpf():
    """As systemd's SystemCallFilter does by default."""
    number = {"x86_64": 321, "aarch64": 280}[platform.machine()]
    load_number, jump_if_equal, end, kill, allow = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in [
        (load_number, 0, 0, 0), (jump_if_equal, 0, 1, number), (end, 0, 0, kill),
        (end, 0, 0, allow)]))
    set_seccomp, by_filter = 22, 2
    assert ctypes.CDLL(None).prctl(set_seccomp, by_filter,
                                   struct.pack("HP", 4, ctypes.addressof(code))) == 0


def test_root_under_a_filter_of_system_calls_does_without_the_iterator(tacho, spawn, tmp_path):
    name = f"crowd{os.getpid()}"
    Load(spawn, name, tmp_path).do("children", CROWD)
    watch = Watch(tacho, rf"\Process({name}#{CROWD})\Thread Count", preexec_fn=kill_for_calling_bpf)

    assert watch.settle()[f"{name}#{CROWD}", "Thread Count"]["value"] == 1
    assert not has_iterator(watch.process.pid)


def open_files(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


@pytest.fixture
def holder(tacho, spawn, tmp_path):
    """An agent that reads a file of each of a crowd in every round, and so keeps them open."""
    Load(spawn, f"crowd{os.getpid()}", tmp_path).do("children", CROWD)
    (tmp_path / "tacho.yaml").write_text(r"collect: ['\Process(_Total)\Working Set']")
    agent = tacho.start("run", "tacho.yaml", "--dry-run", "--to", "statsd://127.0.0.1", "-i100ms",
                        under=["prlimit", "--nofile=2000", *WAYS["clocks"]])
    agent.wait_until(lambda: open_files(agent.pid) > CROWD)
    return agent


def test_files_are_closed_when_no_path_asks_for_processes_any_more(holder, tmp_path):
    (tmp_path / "tacho.yaml").write_text(r"collect: ['\Memory\Available Bytes']")
    holder.signal(signal.SIGHUP)

    holder.wait_until(lambda: open_files(holder.pid) < 30)


def test_files_are_given_back_when_descriptors_run_out(holder, spawn):
    resource.prlimit(holder.pid, resource.RLIMIT_NOFILE, (CROWD, 2000))
    # A few newcomers may find a low descriptor free.
    for _ in range(30):
        spawn(["sleep", "600"])

    holder.wait_until(lambda: open_files(holder.pid) < CROWD)
    holder.wait_for_line("working_set", count=len(holder.lines()) + 5)
    assert "too many" not in holder.stderr
