"""examples/echo-server, and what docs/instrumenting.md reads off its counters."""

import socket
import struct
from contextlib import ExitStack
from signal import SIGKILL

import pytest

from support.echo import (COUNTERS, EVERYTHING, SteadyLoad, View, check_two_servers, connect,
                          exchange, port_of, send_load)
from support.tacho import Tacho


@pytest.fixture
def echo(tacho, app_folder):
    with Tacho(tacho.program.parent / "examples/echo-server", tacho.folder) as runner:
        yield runner


@pytest.fixture
def serve(echo):
    """serve(*options) starts the instance `echo`, and gives its port."""
    return lambda *options: port_of(echo.start("--port", 0, *options))


@pytest.fixture
def watch(tacho, app_folder):
    return lambda: View(tacho)


def test_two_servers_show_exact_bytes_and_one_outlives_the_other(echo, watch):
    blue = echo.start("--port", 0, "--name", "blue")
    green = echo.start("--port", 0, "--name", "green", "--logic-threads", 3)
    ports = port_of(blue), port_of(green)
    check_two_servers(watch(), *ports, lambda: green.stop(SIGKILL))


def test_it_has_just_the_26_counters(serve, tacho):
    serve()
    paths = tacho.run("list", r"\Echo Server(echo)\*").lines()
    assert len(paths) == 26 and {path.rpartition("\\")[2] for path in paths} == COUNTERS


def test_levels_are_what_the_server_holds(serve, watch):
    port = serve("--io-threads", 3, "--buffers", 5, "--sockets", 7)
    view = watch()
    idle = dict.fromkeys(COUNTERS, 0) | {
        "IO Threads Active": 3, "IO Buffers Total": 5, "Sockets Total": 7}
    view.wait_for("echo", idle)
    with ExitStack() as clients:
        for _ in range(9):
            exchange(clients.enter_context(connect(port)), 10)
        idle |= {"Bytes In": 90, "Bytes Out": 90}
        view.wait_for("echo", idle | {
            "Connections Active": 9, "Sockets In Use": 9, "Sockets Total": 9})
    view.wait_for("echo", idle)


def test_events_are_counted_one_by_one(serve, tacho):
    port = serve("--logic-threads", 2)
    with connect(port) as client:
        for _ in range(50):
            exchange(client, 1)
        watch = tacho.start("watch", "--raw", "--format", "json", "-i", "100ms", EVERYTHING)
        watch.wait_for_line(r'"echo".*"Business Logic Thread Events/sec".*"raw":50\b')
        watch.wait_for_line(r'"echo".*"Business Logic Queue \+/sec".*"raw":50\b')
        # The new client; and for each message a read, a reply and a finished write.
        watch.wait_for_line(r'"echo".*"IO Thread Events/sec".*"raw":151\b')


@pytest.mark.parametrize("pool, option", [("IO Buffers", "--buffers"), ("Sockets", "--sockets")])
@pytest.mark.parametrize("size, is_too_small", [(2, True), (64, False)])
def test_only_a_pool_that_is_too_small_keeps_growing_and_shrinking(serve, watch, pool, option,
                                                                   size, is_too_small):
    port = serve(option, size, "--logic-threads", 8, "--work", 20)
    view = watch()
    view.wait_for("echo", {f"{pool} Total": size})
    for _ in range(3):
        send_load(port, clients=8, messages=2)
    view.wait_for("echo", {f"{pool} Total": size, f"{pool} In Use": 0, f"{pool} In Use -/sec": 0})

    def peak(counter):
        return max(values["echo"][f"{pool} {counter}"] for values in view.rounds())

    assert peak("In Use +/sec") > 0 and peak("In Use -/sec") > 0
    assert (peak("Total +/sec") > 0, peak("Total -/sec") > 0) == (is_too_small, is_too_small)


def test_saturated_io_threads_are_all_processing(serve, watch):
    port = serve("--io-threads", 2, "--work", 50)
    view = watch()
    with SteadyLoad(port, 8):
        values = view.wait_for_round(
            lambda values: values["echo"]["IO Threads Processing"] == pytest.approx(2, abs=0.05),
            "both threads to be busy")
    assert values["echo"]["IO Threads Active"] == 2
    view.wait_for("echo", {"IO Threads Processing": 0})


def test_a_business_logic_pool_frees_the_io_threads_and_follows_its_load(serve, watch):
    port = serve("--io-threads", 2, "--work", 50, "--logic-threads", 16)
    view = watch()
    view.wait_for("echo", {"Business Logic Threads Active": 1})

    def is_relieved(values):
        values = values["echo"]
        return (values["Business Logic Threads Processing"] > 2.5
                and values["IO Threads Processing"] < 0.5 and values["Business Logic Queue"] == 0)

    with SteadyLoad(port, 3):
        values = view.wait_for_round(is_relieved, "the pool to take the work")
    assert 3 <= values["echo"]["Business Logic Threads Active"] <= 6
    with SteadyLoad(port, 1, pause_s=0.1):
        view.wait_for_round(lambda values: values["echo"]["Business Logic Threads Active"] <= 2,
                            "the pool to shrink under a light load")
    view.wait_for("echo", {"Business Logic Threads Active": 1})


def test_a_queue_grows_while_more_comes_than_the_pool_can_do(serve, watch):
    port = serve("--logic-threads", 2, "--work", 200)
    view = watch()

    def is_growing(values):
        values = values["echo"]
        return (values["Business Logic Queue"] >= 20
                and values["Business Logic Queue +/sec"] > values["Business Logic Queue -/sec"]
                and values["Business Logic Threads Processing"] == pytest.approx(2, abs=0.05))

    with ExitStack() as clients:
        def arrive_and_look():
            for _ in range(2):
                clients.enter_context(connect(port)).sendall(b"?")
            return next(filter(is_growing, view.rounds()), None)

        view.wait_for("echo", {"Business Logic Queue": 0})
        values = view.process.wait_until(arrive_and_look, "the queue to grow")["echo"]
    assert values["Business Logic Threads Active"] == 2


def test_clients_that_vanish_leave_nothing_behind(serve, watch):
    port = serve("--logic-threads", 2, "--work", 5)
    for _ in range(20):
        with connect(port) as client:
            exchange(client, 1)
            client.sendall(b"never read")
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    watch().wait_for("echo", {"Connections Active": 0, "Sockets In Use": 0,
                              "IO Buffers In Use": 0, "Business Logic Queue": 0})


def test_it_stops_cleanly_with_work_in_the_queue(echo, app_folder, watch):
    server = echo.start("--port", 0, "--logic-threads", 1, "--work", 300)
    with ExitStack() as clients:
        for _ in range(100):
            clients.enter_context(connect(port_of(server))).sendall(b"?")
        watch().wait_for_round(lambda values: values["echo"]["Business Logic Queue"] > 0, "a queue")
        assert server.stop() == 0
    assert server.stderr == "" and list(app_folder.glob("*")) == []


def test_it_serves_again_after_running_out_of_descriptors(echo):
    port = port_of(echo.start("--port", 0, under=["prlimit", "--nofile=40"]))
    with ExitStack() as clients:
        first, *_ = [clients.enter_context(connect(port)) for _ in range(60)]
        exchange(first, 10)
    assert send_load(port, clients=2, messages=2) > 0


@pytest.mark.parametrize("options, reason", [
    (["--no-counters"], "--no-counters"), (["--name", "a/b"], "may not have /")])
def test_it_runs_on_without_counters(echo, app_folder, options, reason):
    server = echo.start("--port", 0, "--logic-threads", 2, *options)
    send_load(port_of(server), clients=2, messages=3)
    assert list(app_folder.glob("*")) == []
    [line] = server.lines("stderr")
    assert "counters are off" in line and reason in line


@pytest.mark.parametrize("options, cause", [
    (["--port", "65536"], "from 0 to 65535"), (["--port", "-1"], "from 0 to 65535"),
    (["--io-threads", "0"], "from 1 to 256"), (["--name"], "needs a value"),
    (["--prot", "1"], "unknown option '--prot'")])
def test_wrong_usage_is_named(echo, options, cause):
    assert cause in echo.run(*options, status=2).stderr


def test_a_port_that_is_taken_is_named(echo, serve):
    port = serve()
    assert f"port {port}: address already in use" in echo.run("--port", port, status=1).stderr


def test_there_is_nothing_to_install_on_linux(echo, tacho):
    for switch in "/installCounters", "/uninstallCounters":
        assert "only Windows has PerfMon" in echo.run(switch, status=1).stderr
    for action in "install", "uninstall":
        for operands in [], ["Echo Server"]:
            refusal = tacho.run("provider", action, *operands, status=1)
            assert "only Windows has PerfMon" in refusal.stderr
