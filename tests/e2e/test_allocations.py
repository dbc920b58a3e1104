"""A steady round asks the allocator for nothing."""

import sys

import pytest

from bench.harness.allocations import AllocationCounter
from support.network import free_port
from support.waiting import wait_for

pytestmark = pytest.mark.unsanitized

# Objects whose instances do not come and go with whatever else the machine is doing.
PATHS = [r"\Processor\*", r"\Memory\*", r"\System\*", r"\TCPv4\*", r"\Tacho\*",
         r"\Network Interface(lo)\*", r"\LogicalDisk(/)\*"]
ONCE_A_ROUND = r"(?i)available_?mbytes"
WARM_UP_ROUNDS = 5
STEADY_ROUNDS = 10


@pytest.fixture
def allocations(tacho, tmp_path):
    return AllocationCounter(tacho.program.parent, tmp_path)


@pytest.mark.parametrize("call", [
    "malloc(64)", "calloc(8, 8)", "realloc(None, 64)", "aligned_alloc(64, 64)",
    "posix_memalign(byref(c_void_p()), 64, 64)", "strdup(b'within libc')",
])
def test_the_counter_sees_every_way_to_allocate(allocations, spawn, call):
    def count_with(calls):
        before = allocations.read()
        program = f"from ctypes import *\nlibc = CDLL(None)\nfor _ in range({calls}): libc.{call}"
        assert spawn([sys.executable, "-c", program], env=allocations.env).wait() == 0
        return allocations.read() - before

    assert count_with(3000) - count_with(1000) == pytest.approx(2000, abs=100)


@pytest.mark.parametrize("scheme, listens", [
    ("statsd", False), ("statsite", False), ("dogstatsd", False), ("graphite+udp", False),
    ("graphite", False), pytest.param("statsd", True, id="beside a server that nobody scrapes")])
def test_a_steady_round_allocates_nothing(tacho, allocations, udp_collector, tcp_collector, scheme,
                                          listens):
    receiver = tcp_collector() if scheme == "graphite" else udp_collector()
    tacho.start("run", "-i", "100ms", *(word for path in PATHS for word in ("-c", path)),
                *(["--listen", free_port()] if listens else []),
                "--to", f"{scheme}://{receiver.address}", env=allocations.env)

    def count_after(rounds):
        receiver.wait_for_line(ONCE_A_ROUND, count=len(receiver.matching(ONCE_A_ROUND)) + rounds)
        return allocations.read()

    assert count_after(WARM_UP_ROUNDS) > 0
    # A stall of the machine starts a worker, or lets two rounds wait at once, which takes memory.
    wait_for(lambda: allocations.read() == count_after(STEADY_ROUNDS), "rounds without allocation")
