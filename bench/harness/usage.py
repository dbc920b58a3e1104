"""What a running program costs, with all its threads and child processes."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

MIB = 1 << 20

# Positions in /proc/PID/stat, counted from the field after the name.
PARENT, REAPED_USER_TICKS, REAPED_SYSTEM_TICKS = 1, 13, 14


def _stat(pid: int) -> list[bytes]:
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _family(pid: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for other in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            children.setdefault(int(_stat(other)[PARENT]), []).append(other)
        except OSError:
            continue  # It has just ended.

    def descend(parent: int) -> Iterator[int]:
        yield parent
        for child in children.get(parent, []):
            yield from descend(child)

    return list(descend(pid))


def _own_cpu_ns(pid: int) -> int:
    # The id that clock_getcpuclockid gives. The clock is the sum of every thread's time in
    # schedstat, and unlike those files it keeps the time of threads that have ended.
    running = time.clock_gettime_ns(~pid << 3 | 2)
    stat = _stat(pid)
    reaped_ticks = int(stat[REAPED_USER_TICKS]) + int(stat[REAPED_SYSTEM_TICKS])
    return running + reaped_ticks * 10**9 // os.sysconf("SC_CLK_TCK")


def cpu_ns(pid: int) -> int:
    return sum(map(_own_cpu_ns, _family(pid)))


def rss_bytes(pid: int, kind: str = "Rss") -> int:
    """From the page tables: the figure in /proc/PID/status is an estimate."""
    return sum(int(line.split()[1]) * 1024 for member in _family(pid)
               for line in Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()
               if line.startswith(f"{kind}:"))


def peak_rss_bytes(pid: int) -> int:
    """The kernel's estimate, of the process alone."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024
