"""What `tacho doctor` finds on Linux, and the repairs that it names."""

import os
import shutil
from pathlib import Path

import pytest

from support.doctor import finding
from support.rights import as_user


def test_this_machine_works(tacho):
    doctor = tacho.run("doctor")
    for subject in ["procfs", "mounts", "source processor", "source memory", "source process"]:
        finding(doctor, f"ok {subject}:")
    assert doctor.stderr == ""


def test_a_missing_proc_is_broken_and_so_are_its_sources(tacho):
    doctor = tacho.run("doctor", "--proc-root", "it's gone", status=1)
    assert finding(doctor, "broken procfs:")[1] == r"repair: sudo mount -t proc proc 'it'\''s gone'"
    assert "no such file" in finding(doctor, "broken source memory:")[0]


def test_a_kernel_without_pressure_files_is_limited(tacho, proc):
    assert "Pressure" not in tacho.run("doctor", "--proc-root", proc, status=None).stdout
    shutil.rmtree(proc / "pressure")
    doctor = tacho.run("doctor", "--proc-root", proc, status=None)
    assert "psi=1" in finding(doctor, "limited object Pressure:")[1]


def test_a_source_that_hangs_is_given_up_on(tacho, proc):
    (proc / "swaps").unlink()
    os.mkfifo(proc / "swaps")
    doctor = tacho.run("doctor", "--proc-root", proc, "--timeout", "2s", status=1)
    finding(doctor, "broken source paging-file: no answer within 2s")
    finding(doctor, "ok source pressure:")


@pytest.mark.unsanitized
def test_an_ordinary_user_cannot_read_the_io_of_others(public):
    doctor = public.run("doctor", under=as_user())
    assert "CAP_SYS_PTRACE" in finding(doctor, "limited process I/O:")[1]


@pytest.mark.unsanitized
def test_hidden_processes_are_found_and_the_repair_works(public, namespace):
    nobody = [*namespace.enter, *as_user()]
    namespace.run("mount", "-t", "proc", "-o", "hidepid=2", "proc", "/proc")
    _, repair = finding(public.run("doctor", under=nobody), "limited processes:")
    namespace.run("sh", "-c", repair.removeprefix("repair: sudo "))
    finding(public.run("doctor", under=nobody), "ok processes:")


def test_a_dead_mount_is_broken_and_the_repair_works(tacho, namespace):
    point = namespace.point("the nas")
    namespace.mount_fuse(point)
    Path(point + ".hang").touch()
    doctor = tacho.run("doctor", under=namespace.enter, status=1)
    line, repair = finding(doctor, f"broken LogicalDisk({point}):")
    assert "has not answered" in line
    namespace.run("sh", "-c", repair.removeprefix("repair: sudo "))
    assert point not in tacho.run("doctor", under=namespace.enter).stdout


def test_the_choice_of_a_windows_provider_is_checked_and_ignored(tacho):
    assert tacho.run("list", "--provider", "pdh", r"\Memory\Available Bytes").lines()
    assert "registry" in tacho.run("list", "--provider", "wmi", status=2).stderr
