"""Real .NET runtimes, watched from outside, against what the programs say of themselves."""

import os
import re
import signal
from pathlib import Path

import pytest

from support.doctor import finding
from support.dotnet import COLLECTIONS, SIZES, Figures, ask, descriptors, sockets
from support.network import free_port
from support.rights import as_user, unshare
from support.scraping import fetch, objections_to, status_of
from support.waiting import wait_for

# Others can be tried too: TACHO_DOTNET_VERSIONS=9 TACHO_DOTNET_9=…/dotnet
VERSIONS = [int(each) for each in os.environ.get("TACHO_DOTNET_VERSIONS", "8 10").split()]
GC = r"\.NET GC(*)\*"
PAUSES = r"\.NET GC(*)\Pause Count"
ALLOCATIONS = r"\.NET Allocations(*)\*"
COUNTERS = r"\.NET Counters:Workload-Events(*)\*"
METER = r"\.NET Meter:Workload.Meter(*)\*"


def check_collector(figures, before, after, version):
    figures.wait_for(COLLECTIONS[0], after["collections"][0])
    for generation in 1, 2:
        unknown = before["collections"][generation] if version < 9 else 0
        figures.wait_for(COLLECTIONS[generation], after["collections"][generation] - unknown)
    for counter, size in zip(SIZES, after.get("sizes", [])):
        figures.wait_for(counter, size)
    for name, size in after["allocated"].items():
        figures.wait_for("Allocated Memory", pytest.approx(size, 0.03), Type=name)
    assert figures.get("Pause Count") >= after["collections"][0] - before["collections"][0]


def check_counters(figures):
    figures.wait_for("orders", 100)
    figures.wait_for("answer", 42, region="north")
    figures.wait_for("latency.count", 100)
    figures.wait_for("latency.sum", pytest.approx(5050))


def check_meter(figures):
    figures.wait_for("requests", 75, route="/home")
    figures.wait_for("requests", 25, route="/a,b=c")
    for counter, value in {"Weight": 25, "duration.count": 100, "duration.sum": 5050, "queue": 50,
                           "temperature": -21.5, "odometer": 100, "stock": 400}.items():
        figures.wait_for(counter, value)
    figures.wait_for("duration", 100, quantile="0.99")


@pytest.mark.parametrize("version", VERSIONS)
def test_figures_are_the_programs_own(tacho, dotnet, version):
    workload = dotnet.start(version=version)
    unattached = sockets(workload)
    before = ask(workload, "collect 0", "collect 1", "collect 2")
    figures = Figures(tacho, *dotnet.flags, GC, ALLOCATIONS, COUNTERS, METER)
    figures.wait_for("answer")
    figures.wait_for("Pause Count")
    if version >= 8:
        figures.wait_for("temperature")
    assert ask(workload, "report")["collections"] == before["collections"]

    after = ask(workload, "allocate", "publish", "collect 1", "collect 2")
    check_collector(figures, before, after, version)
    check_counters(figures)
    if version >= 8:
        check_meter(figures)
    figures.wait_for("Total Memory", pytest.approx(after["total_memory"], abs=3e6))
    assert {each["instance"].split("/")[0] for each in figures.process.records()} == {"Workload"}

    assert figures.process.stop() == 0
    wait_for(lambda: sockets(workload) == unattached, "its sessions to end")


def test_cpu_and_memory_take_no_session_and_no_thread(tacho, dotnet):
    workload = dotnet.start()
    unattached = sockets(workload)
    figures = Figures(tacho, *dotnet.flags, r"\.NET CPU(*)\*", r"\.NET Memory(*)\*",
                      r"\.NET GC(Other)\*", r"\.NET CLR Memory(*)\*")
    figures.wait_for("Total % Used")
    own = ask(workload, "loop 300", "report")

    figures.wait_for("Total % Used", pytest.approx(own["cpu_ms"] * 1e4, 0.2))
    figures.wait_for("Working Set", pytest.approx(own["working_set"], 0.1))
    figures.wait_for("Private Memory", pytest.approx(own["private_memory"], 0.1))
    figures.wait_for("Virtual Memory", pytest.approx(own["virtual_memory"], 0.1))
    assert figures.get("Paged Memory") is None
    assert figures.process.records()[0]["labels"]["pid"] == str(workload.pid)
    assert sockets(workload) == unattached and own["enabled"] == []
    wait_for(lambda: descriptors(figures.process, "anon_inode:[eventpoll]") == 1,
             "only the agent's own loop to be left")


def test_the_meter_that_tells_earlier_collections_is_turned_off_again(tacho, dotnet):
    workload = dotnet.start()
    unattached = sockets(workload)
    before = ask(workload, "collect 2", "collect 2")
    figures = Figures(tacho, *dotnet.flags, r"\.NET GC(Workload)\Gen 2 Collections")

    figures.wait_for(COLLECTIONS[2], before["collections"][2])
    wait_for(lambda: sockets(workload) == unattached + 1, "just one session")
    assert "System.Runtime" not in ask(workload, "report")["enabled"]


def test_looking_turns_nothing_on(tacho, dotnet):
    workload = dotnet.start()
    quiet = dotnet.start(env={"DOTNET_EnableDiagnostics": "0"})
    threads = len(os.listdir(f"/proc/{workload.pid}/task"))
    listing = tacho.run("list", *dotnet.flags, GC, ALLOCATIONS, COUNTERS, "--set", "aspnet")
    doctor = tacho.run("doctor", *dotnet.flags, status=None)

    assert r"\.NET GC(Workload)\Gen 2 Heap Size" in listing.lines()
    assert "known only while they are turned on" in listing.stderr
    finding(doctor, f"ok .NET application Workload (pid {workload.pid}): runtime 10.0.")
    assert "DOTNET_EnableDiagnostics=0" in finding(
        doctor, f"limited .NET application Workload (pid {quiet.pid})")[0]
    # Starting a session starts a thread, and listening to a meter loads its EventSource.
    assert len(os.listdir(f"/proc/{workload.pid}/task")) <= threads
    assert ask(workload, "report")["enabled"] == []


@pytest.mark.parametrize("version", [each for each in VERSIONS if each >= 8])
def test_instruments_are_listed_alone_or_beside_another_tool(tacho, dotnet, version):
    workload = dotnet.start(version=version)
    unattached = sockets(workload)
    names = ["requests", "Weight", "duration", "duration.count", "duration.sum", "queue",
             "temperature", "odometer", "stock"]

    def check_listing():
        listing = tacho.run("list", *dotnet.flags, r"\.NET Meter:*oad.Meter\*", "--describe")
        assert sorted(line for line in listing.lines() if line.startswith("\\")) == sorted(
            rf"\.NET Meter:Workload.Meter(Workload)\{name}" for name in names)
        assert "# Requests served." in listing.lines() and listing.stderr == ""
        assert listing.stdout.count("## ") == 1

    check_listing()
    wait_for(lambda: sockets(workload) == unattached, "its session to end")
    other = Figures(tacho, *dotnet.flags, r"\.NET Meter:Workload.Meter(Workload)\requests",
                    r"\.NET Meter:Workload.Meter(Workload)\stock")
    other.wait_for("stock", 500)
    check_listing()
    ask(workload, "publish")
    other.wait_for("requests", 75, route="/home")


def test_namesakes_are_numbered_by_age(tacho, dotnet):
    pids = [str(dotnet.start().pid) for _ in range(4)]
    watch = tacho.run("watch", *dotnet.flags, "-n", "1", "-i", "100ms", "--format", "json",
                      r"\.NET Memory(*)\Working Set")

    assert {each["instance"]: each["labels"]["pid"] for each in watch.records()} \
        == dict(zip(["Workload", "Workload#1", "Workload#2", "Workload#3"], pids))


def test_it_is_found_again_after_a_kill(tacho, dotnet):
    first = dotnet.start()
    figures = Figures(tacho, *dotnet.flags, r"\.NET GC(Workload)\Pause Count")
    figures.wait_for("Pause Count", 0)
    first.stop(signal.SIGKILL)
    assert dotnet.socket_of(first).exists()

    second = dotnet.start()
    figures.wait_for("Pause Count", 0, pid=str(second.pid))
    ask(second, "collect 0", "collect 0")
    second.end_input()
    figures.wait_for("Pause Count", 2, pid=str(second.pid))
    assert second.wait() == 0
    assert "application" not in figures.process.stderr


def test_a_stalled_output_does_not_keep_it_from_exiting(tacho, dotnet):
    workload = dotnet.start()
    unattached = sockets(workload)
    read_end, write_end = os.pipe2(os.O_NONBLOCK)
    with open(read_end, "rb") as output, open(write_end, "wb", buffering=0) as full:
        while full.write(b"\n" * 4096):
            pass
        os.set_blocking(write_end, True)
        watch = tacho.start("watch", *dotnet.flags, "-i", "100ms", PAUSES, ALLOCATIONS, stdout=full)
        wait_for(lambda: sockets(workload) > unattached, "a session")
        wait_for(lambda: "pipe" in Path(f"/proc/{watch.pid}/wchan").read_text(), "the stall")

        # Far more events than a socket holds.
        ask(workload, "loop 1500")
        workload.finish()
        assert watch.returncode is None
        output.read()


def test_a_suspended_one_holds_up_no_other(tacho, dotnet):
    suspended, running = dotnet.start(), dotnet.start()
    with suspended.paused():
        figures = Figures(tacho, *dotnet.flags, PAUSES)
        figures.wait_for("Pause Count", pid=str(running.pid))
        figures.process.wait_for_line(rf"pid {suspended.pid}\): it does not answer", "stderr")
    figures.wait_for("Pause Count", pid=str(suspended.pid))
    assert {each["instance"] for each in figures.process.records()} == {"Workload", "Workload#1"}


def test_two_tools_share_the_meters(tacho, dotnet):
    workload = dotnet.start(version=8)
    first = Figures(tacho, *dotnet.flags, r"\.net meter:Workload.Meter(*)\TEMPERATURE")
    first.wait_for("temperature")
    second = Figures(tacho, *dotnet.flags, METER)
    second.wait_for("stock", 500)
    assert first.process.stop() == 0

    ask(workload, "publish")
    second.wait_for("stock", 400)
    assert "another tool" not in first.process.stderr + second.process.stderr


def test_a_reload_turns_off_what_is_no_longer_selected(tacho, dotnet, tmp_path, udp_collector):
    workload = dotnet.start()
    unattached = sockets(workload)
    config = tmp_path / "tacho.yaml"
    config.write_text(f"interval: 200ms\ncollect: [path: '{COUNTERS}', path: '{PAUSES}']")
    agent = tacho.start("run", config, *dotnet.flags, "--to",
                        f"statsd://127.0.0.1:{udp_collector().port}")
    agent.wait_until(lambda: "Workload-Events" in ask(workload, "report")["enabled"], "counters")

    config.write_text("interval: 200ms\ncollect: [path: '\\Tacho\\*']")
    agent.signal(signal.SIGHUP)
    agent.wait_until(lambda: sockets(workload) == unattached, "its sessions to end")


@pytest.mark.parametrize("version", [each for each in VERSIONS if each >= 8])
def test_meters_stay_on_while_they_are_being_read(tacho, dotnet, tmp_path, udp_collector, version):
    """To stop them then would deadlock the runtime."""
    workload = dotnet.start(version=version)
    unattached = sockets(workload)
    ask(workload, "stall")
    config = tmp_path / "tacho.yaml"
    config.write_text("interval: 200ms\n"
                      rf"collect: [path: '{PAUSES}', path: '\.NET Meter:Stalling(*)\*']")
    agent = tacho.start("run", config, *dotnet.flags, "--to",
                        f"statsd://127.0.0.1:{udp_collector().port}")
    agent.wait_until(lambda: ask(workload, "report")["has_stalled"], "the first reading")

    config.write_text("interval: 200ms\ncollect: [path: '\\.NET CPU(*)\\*']")
    agent.signal(signal.SIGHUP)
    agent.wait_until(lambda: sockets(workload) == unattached + 1, "the other session to end")
    assert "System.Diagnostics.Metrics" in ask(workload, "resume")["enabled"]
    agent.wait_until(lambda: sockets(workload) == unattached, "the session of meters to end")
    assert "System.Diagnostics.Metrics" not in ask(workload, "report")["enabled"]


def test_live_events_are_queried(tacho, dotnet):
    workload = dotnet.start()
    unattached = sockets(workload)
    query = tacho.start(
        "query", *dotnet.flags, "--format", "json", "--events", "Workload-Events", "--events",
        "microsoft-windows-dotnetruntime:0x8000",
        'events | where item == "tea" or name == "ExceptionThrown" '
        "| project pid, name, price, ExceptionMessage")
    query.wait_until(lambda: "Workload-Events" in ask(workload, "report")["enabled"], "a session")
    ask(workload, "publish", "throw 3")
    query.wait_for_line("as asked", count=3)
    rows = query.records()

    assert [row["price"] for row in rows if row["name"] == "Order"] == list(range(4, 101, 4))
    assert {row["pid"] for row in rows} == {workload.pid}
    assert query.stop() == 0
    wait_for(lambda: sockets(workload) == unattached, "its session to end")


@pytest.mark.parametrize("provider, complaint", [
    ("Microsoft-Windows-DotNETRuntime:0x800001", "would force a collection"),
    ("Shop:all", "keywords must be a number"),
])
def test_a_provider_that_is_wrong_or_harmful_is_refused(tacho, dotnet, provider, complaint):
    query = tacho.run("query", *dotnet.flags, "--events", provider, "events", status=1)

    assert complaint in query.stderr


def test_requests_of_asp_net_core_reach_prometheus_as_counters(tacho, dotnet):
    web = int(dotnet.start("Web").wait_for_line("^http").rsplit(":", 1)[1])
    port = free_port()
    agent = tacho.start("run", *dotnet.flags, "--set", "aspnet", "--set", "dotnet", "-i", "200ms",
                        "--listen", port)
    agent.wait_until(lambda: status_of(port, "/metrics") == 200, "a round")

    def scraped(pattern):
        agent.wait_until(lambda: re.search(pattern, fetch(port).body.decode(), re.M), pattern)

    scraped("_total_requests")
    scraped("^# TYPE tacho_net_gc_gen_0_collections_total counter")
    assert [fetch(web, f"/hello/n{i}").body for i in range(45)][-1] == b"Hello, n44"
    assert [fetch(web, "/fail").status for _ in range(5)] == [500] * 5
    scraped(r"_total_requests_total{.*} 50$")
    scraped(r"_failed_requests_total{.*} 5$")
    scraped(r'_request_duration_count_total{.*http_route="/hello/{name}".*} 45$')
    scraped(r'_request_duration_count_total{.*status_code="500".*} 5$')
    scraped(r'_request_duration_sum_seconds_total{.*status_code="500".*} 0\.\d+$')


def test_prometheus_takes_every_kind(tacho, dotnet):
    workload = dotnet.start()
    port = free_port()
    agent = tacho.start("run", *dotnet.flags, "--set", "dotnet", "-c", ALLOCATIONS, "-c", COUNTERS,
                        "-c", METER, "-i", "200ms", "--listen", port)
    agent.wait_until(lambda: status_of(port, "/metrics") == 200, "a round")

    def page_with_a_histogram():
        ask(workload, "publish")
        page = fetch(port).body
        return page if b'quantile="0.95"' in page and b"latency_max" in page else None

    # Its advice to keep that label for summaries is not followed: queries expect it.
    objections = objections_to(agent.wait_until(page_with_a_histogram, "a histogram"))
    assert [line for line in objections if '"quantile" label' not in line] == []


def test_process_1_of_a_container_with_a_private_tmp(tacho, dotnet):
    # unshare ignores SIGTERM. The program ends with its input.
    outer = dotnet.start(under=unshare("--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
                                       script='mount -t tmpfs none "$TMPDIR"'))
    pid = Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text().strip()
    dotnet.show(pid)
    assert ask(outer, "report")["pid"] == 1 and not list(dotnet.folder.glob("dotnet-*"))

    Figures(tacho, *dotnet.flags, PAUSES).wait_for("Pause Count", 0, pid=pid)


def test_root_reaches_another_user_who_cannot_reach_root(tacho, dotnet):
    dotnet.folder.chmod(0o1777)
    theirs = dotnet.start(version=8, under=as_user(), is_copied=True)
    roots = dotnet.start(version=8)
    assert dotnet.socket_of(theirs).stat().st_uid != 0

    Figures(tacho, *dotnet.flags, PAUSES).wait_for("Pause Count", 0, pid=str(theirs.pid))
    # With this right alone it can run tacho from wherever that lies.
    reader = [*as_user(), "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    figures = Figures(tacho, *dotnet.flags, PAUSES, r"\.NET CPU(*)\*", under=reader)
    figures.wait_for("Total % Used", pid=str(roots.pid))
    figures.process.wait_for_line(rf"pid {roots.pid}\): .* as its user, or as root", "stderr")
