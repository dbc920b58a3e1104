"""Live TCP bytes, held against the totals of examples/tcp-hog."""

import itertools
import os
import subprocess
from collections import Counter
from pathlib import Path
from signal import SIGINT

import pytest

from support.doctor import finding
from support.rights import as_user, need_root

CAPABILITIES = ["--inh-caps=+bpf,+perfmon", "--ambient-caps=+bpf,+perfmon"]
SERVER = "127.0.0.1"  # all else on loopback has it too
SERIALS = itertools.count(1)


@pytest.fixture
def first():
    """An address that no other test sends from."""
    return f"127.{os.getpid() % 64 + 1}.{next(SERIALS)}.1"


@pytest.fixture
def hog(tacho, spawn, first):
    program = tacho.program.parent / "examples/tcp-hog"
    return lambda *args, **options: spawn([program, "--first", first, *args], **options)


@pytest.fixture
def start(public):
    """start(under, *args) starts tacho, as root unless `under` makes it another."""
    need_root()
    return lambda under, *args: public.start(*args, under=under)


def totals_in(lines):
    words = [line.split() for line in lines]
    return {address: (int(received), int(sent)) for address, _, received, _, sent in words}


def finish(hog):
    return {address: total for address, total in totals_in(hog.finish().lines()).items()
            if address != SERVER}


def watch_peers(start, under):
    watch = start(under, "watch", r"\TCP Peer(*)\*", r"\System\Processes", "--raw",
                  "--format", "json", "-i", "250ms")
    watch.wait_for_line("Processes")
    return watch


def peer_totals(watch, addresses):
    raw = {(row["instance"], row["counter"]): row["raw"] for row in watch.records()}
    return {address: tuple(raw.get((address, f"Bytes {way}/sec")) for way in ["Received", "Sent"])
            for address in addresses}


def test_the_hog_adds_up_what_it_was_asked_for(hog, first):
    process = hog("--sources", 2, "--size", "40KB", "--reply", 3, "--count", 5, "--bursts", 2,
                  "--pause", "1ms", "--reconnect", 3)
    assert process.wait() == 0
    assert totals_in(process.lines()) == {
        first: (409600, 30), first[:-1] + "2": (409600, 30), SERVER: (60, 819200)}


def test_the_hog_is_changed_while_it_runs_and_stops_at_ctrl_c(hog, first):
    process = hog("--sources", 0, "--count", 1, "--pause", "10ms", stdin=subprocess.PIPE)
    process.tell("size big\ncolour 3\nsize 1000\r\nreply 1\nsources 1\n")
    process.wait_until(lambda: process.tell("totals\n") or first in process.stdout)
    assert process.stop(SIGINT) == 0
    received, sent = totals_in(process.lines())[first]
    assert received == 1000 * sent > 0
    assert process.lines("stderr") == ["tcp-hog: size takes a size up to 1GB",
                                       "tcp-hog: there is no setting 'colour'; see --help"]


@pytest.mark.parametrize("args", [["--sources", 251], ["--size"], ["--first", "localhost"]])
def test_the_hog_refuses_wrong_usage(hog, args):
    process = hog(*args)
    assert (process.wait(), process.stdout, len(process.lines("stderr"))) == (2, "", 1)


def test_tcp_peer_equals_the_hog_exactly_with_short_connections_too(start, hog):
    watch = watch_peers(start, [])
    totals = finish(hog("--size", 20001, "--reply", 77, "--count", 50, "--bursts", 6,
                        "--pause", "200ms", "--reconnect", 2))
    watch.wait_until(lambda: peer_totals(watch, totals) == totals, f"totals of {totals}")
    assert (watch.stop(), watch.stderr) == (0, "")


@pytest.mark.unsanitized
def test_two_capabilities_are_enough(start, hog):
    watch = watch_peers(start, [*as_user(), *CAPABILITIES])
    totals = finish(hog("--bursts", 1))
    watch.wait_until(lambda: peer_totals(watch, totals) == totals, f"totals of {totals}")
    assert watch.stderr == ""


@pytest.mark.unsanitized
def test_an_ordinary_user_is_told_of_the_fallback_which_is_off_by_a_byte_a_connection(start, hog):
    watch = watch_peers(start, as_user())
    totals = finish(hog("--count", 10, "--bursts", 4, "--pause", "300ms", "--reconnect", 4))

    def is_close():
        seen = peer_totals(watch, totals)
        return all(seen[address][1] == sent and received - 10 <= seen[address][0] <= received
                   for address, (received, sent) in totals.items())

    watch.wait_until(is_close, f"totals near {totals}")
    assert len(watch.lines("stderr")) == 1
    assert "sock_diag" in watch.stderr and "CAP_BPF" in watch.stderr
    assert "libbpf" not in Path(f"/proc/{watch.pid}/maps").read_text()


def wait_for_probe(query, hog):
    """It has attached once it reports traffic, here from an address that is then left alone."""
    other = hog("--first", "127.99.0.1", "--sources", 1, "--count", 1)
    query.wait_for_line("127.99.0.1")
    other.stop()


def test_a_query_that_cannot_be_summed_sees_each_call_and_its_process(start, hog, first):
    query = start([], "query", "--format", "json",
                  'tcp | where direction == "recv" and remote_addr startswith "127." '
                  "| project remote_addr, size, pid, process")
    wait_for_probe(query, hog)
    sender = hog("--sources", 1, "--size", 123, "--count", 40, "--bursts", 1)
    finish(sender)
    query.wait_for_line(first, count=40)
    seen = Counter((row["size"], row["pid"], row["process"]) for row in query.records()
                   if row["remote_addr"] == first)
    assert seen == {(123, sender.pid, "tcp-hog"): 40}


@pytest.mark.unsanitized
def test_namespaces_hide_no_traffic_and_shift_no_time_but_a_foreign_pid_is_unknown(start, hog):
    apart = ["unshare", "--net", "--time", "--monotonic=86400", "--pid", "--mount-proc",
             "--kill-child"]
    query = start(apart, "query", "--format", "json",
                  'tcp | where remote_addr == "127.99.0.1" '
                  "| project remote_addr, pid, process, is_now = abs(now() - timestamp) < 5m")
    try:
        wait_for_probe(query, hog)
    finally:
        query.popen.kill()  # unshare passes no other signal on
    assert query.records()[0] == {
        "remote_addr": "127.99.0.1", "pid": None, "process": "tcp-hog", "is_now": True}


def test_doctor_says_that_ebpf_is_in_use(start):
    doctor = start([], "doctor").finish(status=None)
    finding(doctor, "ok live tcp: through eBPF")


@pytest.mark.unsanitized
def test_doctor_names_the_capabilities_that_are_missing(start):
    doctor = start(as_user(), "doctor").finish()
    text, repair = finding(doctor, "limited live tcp:")
    assert "sock_diag" in text and "AmbientCapabilities=CAP_BPF CAP_PERFMON" in repair
