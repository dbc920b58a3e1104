"""The LogicalDisk object, against real mounts. They are made in a private mount namespace, so that
nothing else on the machine meets a dead one."""

import os
import subprocess
from pathlib import Path

import pytest

from support import fuse
from support.waiting import wait_for
from support.watching import Watch

MB = 1 << 20
FREE = "Free Megabytes"


def children_of(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout
    return [int(pid) for pid in found.split()]


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def has(*points):
    return lambda each: all((point, FREE) in each for point in points)


def test_the_size_of_the_root_is_that_of_statvfs(tacho):
    status = os.statvfs("/")
    each = Watch(tacho, r"\LogicalDisk(/)\*").next(has("/"))

    assert each["/", "Total Megabytes"]["value"] == status.f_blocks * status.f_frsize // MB


def test_a_disk_is_followed_from_mount_to_unmount(tacho, namespace):
    point, bound = namespace.point("my disk"), namespace.point("bound")
    watch = Watch(tacho, "--raw", r"\LogicalDisk(*)\*", under=namespace.enter)
    watch.next()
    namespace.mount_disk(point)
    namespace.run("mount", "--bind", point, bound)
    before = watch.settle()
    with open(f"{namespace.root}{point}/file", "wb") as file:
        file.write(bytes(16 * MB))
        os.fsync(file.fileno())
    after = watch.settle()

    status = os.statvfs(namespace.root + point)
    assert after[point, FREE]["value"] == status.f_bavail * status.f_frsize // MB
    assert after[point, "% Free Space"]["value"] == pytest.approx(
        100 * status.f_bavail / status.f_blocks, abs=2)
    assert after[point, "Free Inodes"]["value"] == status.f_ffree
    written = [each[point, "Disk Write Bytes/sec"]["raw"] for each in (before, after)]
    assert written[1] - written[0] == pytest.approx(16 * MB, abs=MB)
    assert (bound, FREE) not in after

    namespace.run("umount", "--lazy", point)
    watch.next(lambda each: has(bound)(each) and not has(point)(each), "the other point")


def test_a_dead_mount_costs_only_its_own_values_and_recovers(tacho, namespace):
    dead, live = namespace.point("dead"), namespace.point("live")
    daemon = namespace.mount_fuse(dead, live)
    watch = Watch(tacho, r"\LogicalDisk(*)\*Free*", r"\Tacho Source(*)\Errors",
                  under=namespace.enter)
    each = watch.next(has(dead, live))
    assert each["logical-disk", "Errors"]["value"] == 0
    assert each[dead, FREE]["value"] == fuse.FREE_MB
    assert each[dead, "% Free Space"]["value"] == 25
    assert each[dead, "% Free Inodes"]["value"] == 75
    healthy_until = len(watch.rounds())

    Path(dead + ".hang").touch()
    watch.process.wait_for_line(r"LogicalDisk\(.*/dead\): .*has not answered", "stderr")
    questions = daemon.lines().count(f"asked {live}")
    each = watch.settle()
    assert not has(dead)(each) and each["logical-disk", "Errors"]["value"] > 0
    assert daemon.lines().count(f"asked {live}") > questions

    Path(dead + ".hang").unlink()
    watch.next(has(dead), "its values to come back")
    watch.process.wait_for_line(r"LogicalDisk\(.*/dead\): recovered", "stderr")
    assert all(map(has("/", live), watch.rounds()[healthy_until:]))
    assert watch.process.stderr.count("has not answered") == 1
    assert len(children_of(watch.process)) <= 2


def test_a_slow_mount_has_values_in_every_round(tacho, namespace):
    slow = namespace.point("slow")
    Path(slow + ".slow").touch()
    daemon = namespace.mount_fuse(slow)
    watch = Watch(tacho, rf"\LogicalDisk(*)\{FREE}", under=namespace.enter)
    watch.next(has(slow))
    first = len(watch.rounds())
    daemon.wait_for_line("asked", count=10)

    assert all(map(has(slow), watch.rounds()[first:]))
    assert "LogicalDisk" not in watch.process.stderr


def test_a_dead_mount_holds_up_neither_the_exit_nor_a_pipe(tacho, namespace):
    dead = namespace.point("dead")
    Path(dead + ".hang").touch()
    daemon = namespace.mount_fuse(dead)
    agent = tacho.start("watch", "-i", "100ms", rf"\LogicalDisk(*)\{FREE}", under=namespace.enter,
                        stdout=subprocess.PIPE)
    agent.wait_for_line("has not answered", "stderr")
    probers = children_of(agent)

    assert agent.stop() == 0
    agent.popen.communicate(timeout=30)
    assert daemon.lines().count(f"asked {dead}") == 1
    daemon.stop()
    assert probers
    wait_for(lambda: all(map(has_ended, probers)), "the probers to end")


def test_a_mount_whose_daemon_has_died_is_reported(tacho, namespace):
    orphan = namespace.point("orphan")
    namespace.mount_fuse(orphan).stop()
    watch = Watch(tacho, rf"\LogicalDisk(*)\{FREE}", under=namespace.enter)

    watch.process.wait_for_line(r"LogicalDisk\(.*/orphan\): .*not connected", "stderr")
    assert not has(orphan)(watch.next(has("/")))


def test_probers_die_with_an_agent_that_is_killed(tacho, namespace):
    point = namespace.point("fuse")
    namespace.mount_fuse(point)
    watch = Watch(tacho, rf"\LogicalDisk(*)\{FREE}", under=namespace.enter)
    watch.next(has(point))
    probers = children_of(watch.process)
    watch.process.popen.kill()

    assert probers
    wait_for(lambda: all(map(has_ended, probers)), "the probers to end")
