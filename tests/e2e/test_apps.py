"""Applications' own counters, from libtacho to the agent's outputs."""

import os
import pwd
import shutil
import sys
from pathlib import Path

import pytest

from bench.harness.allocations import AllocationCounter
from support.apps import BUSY, BYTES_IN, HITS, LATENCY, WORK_QUEUE, App
from support.doctor import finding
from support.network import free_port
from support.rights import NOBODY, as_user, unshare
from support.scraping import fetch, objections_to, scrape, status_of, values_in
from support.watching import Watch

EVERYTHING = r"\Server(*)\*"
STRANGER = 65533

pytestmark = pytest.mark.usefixtures("app_folder")


def has(instance, counter, value):
    return lambda round_: round_.get((instance, counter), {}).get("value") == value


def read(tacho, path=r"\Server(*)\Bytes In", **options):
    """The samples of one round by instance, and the log."""
    watch = tacho.run("watch", "--format", "json", "-n", 1, "-i", "500ms", path, **options)
    return {sample["instance"]: sample for sample in watch.records()}, watch.stderr


@pytest.fixture
def public_app(tacho, public):
    return Path(shutil.copy(tacho.program.parent / "tests/programs/small_app", public.folder))


def test_every_kind_is_listed_under_its_names(tacho, app):
    app("Server", "blue")
    assert tacho.run("list", r"\Server(blue)\*").lines() == [
        rf"\Server(blue)\{name}" for name in [
            "Bytes In", "Bytes In/sec", "Work Queue", "Work Queue +/sec", "Work Queue -/sec",
            "Avg. sec/Request", "Temperature", "Events/sec", "Connections", "Avg. Items/Batch",
            "% Hits", "Threads Busy"]]


def test_values_are_cooked_in_their_units(tacho, app):
    blue = app("Server", "blue")
    watch = Watch(tacho, EVERYTHING)
    watch.next()
    blue.do("observe", LATENCY, 250_000_000).do("observe", HITS, 1)
    blue.do("begin", BUSY).do("begin", BUSY)
    assert watch.settle()["blue", "Threads Busy"]["value"] == 2
    assert set(watch.values("blue", "Avg. sec/Request")) == {0, 0.25}
    assert set(watch.values("blue", "% Hits")) == {0, 100}


def test_applications_are_found_as_they_start_and_forgotten_as_they_end(tacho, app, app_folder):
    watch = Watch(tacho, EVERYTHING, r"\Tacho\Rounds")
    watch.next()
    blue = app("Server", "blue").do("add", BYTES_IN, 10**12)
    green = app("Server", "green").do("add", BYTES_IN, 5)
    watch.next(has("_Total", "Bytes In", 10**12 + 5))
    watch.settle()

    before = len(watch.rounds())
    blue.kill()
    watch.next(has("_Total", "Bytes In", 5))
    watch.settle()
    for round_ in watch.rounds()[before:]:
        assert round_["_Total", "Bytes In/sec"]["value"] == 0
        assert round_["green", "Bytes In/sec"]["value"] == 0
    assert len(list(app_folder.iterdir())) == 1

    green.end()
    assert list(app_folder.iterdir()) == []
    watch.next(lambda round_: len(round_) == 1)


def test_an_application_clears_what_a_crashed_one_left(app, app_folder):
    app("Server", "blue").kill()
    [leftover] = app_folder.iterdir()
    app("Server", "green")
    assert not leftover.exists()


def test_a_pid_says_nothing_of_life(tacho, app):
    apart = unshare("--pid", "--fork", "--kill-child")
    blue, green = (app("Server", name, under=apart) for name in ("blue", "green"))
    watch = Watch(tacho, EVERYTHING)
    watch.next(lambda round_: {name for name, _ in round_} == {"blue", "green", "_Total"})
    blue.kill()  # Each is process 1, and this machine's lives on.
    watch.next(lambda round_: {name for name, _ in round_} == {"green", "_Total"})
    green.end()


def test_one_ordinary_account_reads_another_in_the_default_folder(public, spawn, public_app,
                                                                  monkeypatch):
    monkeypatch.delenv("TACHO_APP_DIR")
    name = f"Server {os.getpid()}"
    blue = App(spawn, [*as_user(), public_app, name, "blue"], umask=0o077)
    blue.do("add", BYTES_IN, 7)
    samples, _ = read(public, rf"\{name}(blue)\Bytes In", under=as_user(STRANGER))
    blue.end()
    assert samples["blue"]["value"] == 7
    assert samples["blue"]["labels"] == {"owner": pwd.getpwuid(NOBODY).pw_name}


@pytest.mark.unsanitized
def test_one_account_at_its_limit_hides_no_other(tacho, spawn, public_app, monkeypatch):
    library = tacho.program.parent / "lib/libtacho.so"
    monkeypatch.setenv("TACHO_APP_DIR", str(public_app.with_name("apps")))
    flood = ("import ctypes, resource, struct, sys\n"
             "resource.setrlimit(resource.RLIMIT_NOFILE, (2000, 2000))\n"
             "name = ctypes.create_string_buffer(b'Bytes In')\n"
             "table = struct.pack('PiP', ctypes.addressof(name), 2, 0)\n"
             "library = ctypes.CDLL(sys.argv[1])\n"
             "one = ctypes.c_size_t(1)\n"
             "for i in range(1030): library.tacho_open(b'Server', b'%d' % i, table, one)\n"
             "print('ok', flush=True); input()")
    stranger = as_user(STRANGER)
    App(spawn, [sys.executable, "-c", flood, library])
    App(spawn, [*stranger, public_app, "Server", "blue"])
    samples, log = read(tacho)
    assert len(samples) == 1024 + 2 and samples["blue"]["labels"] == {"owner": str(STRANGER)}
    assert log.count("applications of root: more than the limit of 1024 instances") == 1


def test_links_and_special_files_are_neither_followed_nor_removed(tacho, app, app_folder, tmp_path):
    app("Server", "blue").do("add", BYTES_IN, 7)
    [real] = app_folder.iterdir()
    precious = tmp_path / "precious"
    precious.write_text("keep me")
    names = [app_folder / f"tacho-{number:016x}.app" for number in range(6)]
    names[0].symlink_to(precious)
    names[1].symlink_to(real)
    names[2].hardlink_to(real)
    names[3].mkdir()
    os.mkfifo(names[4])
    os.mknod(names[5], 0o140644)  # a socket

    samples, log = read(tacho)
    assert {name: sample["value"] for name, sample in samples.items()} == {"blue": 7, "_Total": 7}
    assert log.count("not a regular file") == 5 and log.count("made under another name") == 1
    assert precious.read_text() == "keep me" and all(map(os.path.lexists, names))


def test_a_segment_that_shrinks_while_it_is_read_harms_no_other(tacho, app, app_folder):
    app("Server", "victim")
    [segment] = app_folder.iterdir()
    whole = segment.read_bytes()
    app("Server", "blue").do("add", BYTES_IN, 7)
    watch = Watch(tacho, EVERYTHING)
    for size in [len(whole) // 2, 100, 10, 0]:
        watch.next(has("victim", "Bytes In", 0))
        os.truncate(segment, size)
        watch.next(lambda round_: ("victim", "Bytes In") not in round_)
        with segment.open("r+b") as file:
            file.write(whole)
    assert all(map(has("blue", "Bytes In", 7), watch.rounds()))
    assert "it is cut short" in watch.process.stderr


@pytest.mark.parametrize("env, under, reason", [
    ({"TACHO_COUNTERS": "off"}, [], "switched off by TACHO_COUNTERS=off"),
    ({"TACHO_COUNTERS": "0"}, [], 'TACHO_COUNTERS is "0", and must be on or off'),
    ({"TACHO_APP_DIR": "/dev/null"}, [], "cannot create a file in /dev/null: Not a directory"),
    ({}, ["prlimit", "--fsize=4096"], "File too large"),
])
def test_an_application_gets_one_reason_and_runs_on(app, app_folder, env, under, reason):
    blue = app("Server", "blue", env=env, under=under)
    blue.do("add", BYTES_IN, 1).do("begin", BUSY).end()
    [line] = blue.process.lines("stderr")
    assert line.startswith("counters are off: ") and line.endswith(reason)
    assert list(app_folder.glob("*")) == []


def serve(tacho, *paths, **options):
    port = free_port()
    agent = tacho.start("run", "--listen", port, "-i", "100ms",
                        *(word for path in paths for word in ("-c", path)), **options)
    agent.wait_until(lambda: status_of(port) == 200 and scrape(port), "metrics")
    return agent, port


@pytest.mark.parametrize("counters", ["Bytes In", "Bytes In/sec", "Bytes In*"])
def test_a_total_reaches_prometheus_once_and_never_falls(tacho, app, counters):
    blue = app("Server", "blue").do("add", BYTES_IN, 100)
    app("Server", "green").do("add", BYTES_IN, 5)
    agent, port = serve(tacho, rf"\Server(*)\{counters}", rf"\Server(_Total)\{counters}")
    text = fetch(port).body.decode()
    assert text.count("# TYPE") == 1 and "# TYPE tacho_server_bytes_in_total counter" in text
    assert sorted(values_in(text).values()) == [5, 100, 105]

    blue.kill()
    agent.wait_until(lambda: len(scrape(port)) == 2, "blue to go")
    assert sorted(scrape(port).values()) == [5, 105]
    assert "warning" not in agent.stderr


def test_a_recording_of_them_replays_as_the_metrics_that_were_sent(tacho, app):
    app("Server", "blue").do("add", BYTES_IN, 100)
    app("Server", "green").do("add", BYTES_IN, 5)
    output = ["--to", f"remote-write+http://127.0.0.1:{free_port()}/write"]
    live = tacho.run("run", "-c", EVERYTHING, "--history", "r.tacho", *output, "--echo", "-n", 1,
                     "-i", "500ms").lines()

    assert sum(line.startswith("tacho_server_bytes_in_total") for line in live) >= 2
    assert tacho.run("run", "--from", "r.tacho", *output, "--dry-run").lines() == live


def test_every_kind_has_a_proper_metric(tacho, app):
    app("Server", "blue").do("add", WORK_QUEUE, 5).do("sub", WORK_QUEUE, 2)
    agent, port = serve(tacho, EVERYTHING)
    text = fetch(port).body.decode()
    assert objections_to(text) == [] and "warning" not in agent.stderr
    assert {series.split("{")[0]: value for series, value in values_in(text).items() if value} == {
        "tacho_server_work_queue": 3, "tacho_server_work_queue_added_total": 5,
        "tacho_server_work_queue_removed_total": 2}


def test_an_agent_of_system_objects_does_not_look_for_applications(tacho):
    def sources(*paths):
        return tacho.run("watch", "-n", 1, "-i", "100ms", r"\Tacho Source(*)\*", *paths).stdout

    assert "(apps)" not in sources("--set", "system", "--set", "process", "--set", "sqlserver")
    assert "(apps)" in sources(EVERYTHING)


@pytest.mark.unsanitized
def test_a_steady_round_allocates_nothing(tacho, app, tmp_path):
    app("Server", "blue")
    allocations = AllocationCounter(tacho.program.parent, tmp_path)
    watch = Watch(tacho, EVERYTHING, env=allocations.env)
    watch.settle()
    warm = allocations.read()
    watch.settle()
    assert allocations.read() == warm > 0


def test_the_doctor_counts_segments_and_minds_the_folder(tacho, app, app_folder):
    app("Server", "blue")
    finding(tacho.run("doctor", status=None), f"ok applications: 1 live segment in {app_folder}")
    app_folder.chmod(0o777)
    assert "chmod +t" in finding(tacho.run("doctor", status=None), "limited applications:")[1]
    doctor = tacho.run("doctor", env={"TACHO_APP_DIR": "/dev/null"}, status=1)
    finding(doctor, "broken applications: cannot list /dev/null")
