"""`tacho view`, through its API."""

import os
import pty
import shlex
import signal
import socket
from urllib.parse import urlsplit

import pytest

from support.api import Api
from support.apps import WORK_QUEUE
from support.dotnet import sockets
from support.logs import perfmon_csv
from support.network import LOOPBACK
from support.waiting import wait_for

SWITCHES = r"\System\Context Switches/sec"
AVAILABLE = r"\Memory\Available Bytes"
LOGGED = [r"\\web01\Memory\Available Bytes", r"\\web01\Process(nginx)\Working Set"]


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch, app_folder):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


@pytest.fixture
def view(tacho):
    return lambda *args, **options: Api.of_view(tacho.start("view", *args, **options))


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(perfmon_csv(LOGGED, [[1, 10], [2, 20], [3, 30]]))
    return tmp_path / "log.csv"


def test_every_request_needs_the_token(view):
    api, other = view(), view()
    assert api.token != other.token and api.token not in api.process.stderr
    for stranger in [Api(api.port), Api(api.port, other.token)]:
        for target in ["/", "/metrics", "/healthz", "/api/v1/info", "/?ticket=", "/x",
                       r"/api/v1/live?path=\*\*"]:
            assert stranger.fetch(target).status == 401
    assert Api(api.port).fetch("/", token=api.token).status == 200
    api.ask("info", headers={"Host": "site.test"}, status=403)
    info = api.ask("info")
    assert (info["mode"], info["can_collect"]) == ("view", True) and info["history"]


def test_a_stream_starts_a_collection_without_a_gap_in_the_others(view):
    api = view(SWITCHES, "-i", "200ms")
    with api.live(SWITCHES) as first:
        start = first.wait_for(lambda values: values.get(SWITCHES))["t"]
        assert [source["name"] for source in api.ask("status")["sources"]].count("memory") == 0
        with api.live(AVAILABLE, r"\System\Threads", r"\Nothing\At All") as second:
            end = second.wait_for(lambda values: values.get(AVAILABLE))["t"]
        rounds = [first.next_round()]
        while rounds[-1]["t"] <= end:
            rounds.append(first.next_round())
    is_whole = all(values.get(SWITCHES) is not None for values in rounds) and len(first.names) == 1
    assert is_whole or api.ask("status")["late_rounds"] > 0
    wait_for(lambda: api.ask("series", path=AVAILABLE, **{"from": start})["series"], "its history")
    assert "matches nothing" not in api.process.stderr


def test_the_tree_has_all_there_is_and_notices_an_application(view, app, proc):
    api = view(SWITCHES, "-i", "100ms", "--exclude", r"\Memory\*", "--proc-root", proc)
    objects = api.objects()
    assert "_Total" in objects["Processor"]["instances"] and "Memory" not in objects
    assert (objects["TCP Peer"]["kind"], objects["TCP Peer"]["instances"]) == ("events", ["*"])
    assert "Server" not in objects and api.ask("status")["series"] == 1

    app("Server", "blue").do("add", WORK_QUEUE, 7)
    server = wait_for(lambda: api.objects().get("Server"), "the application")
    assert server["kind"] == "application" and "blue" in server["instances"]
    with api.live(r"\Server(blue)\Work Queue") as stream:
        stream.wait_for(lambda values: values.get(r"\Server(blue)\Work Queue") == 7)


def test_a_recording_shows_which_objects_are_an_applications(view, app, tacho):
    app("Server", "blue").do("add", WORK_QUEUE, 7)
    tacho.run("record", "-o", "r.tacho", r"\Server\*", r"\Process\ID Process", r"\Tacho\*",
              "-n", 1, "-i", "100ms")
    kinds = {name: entry["kind"] for name, entry in view("r.tacho").objects().items()}
    assert kinds == {"Server": "application", "Process": "system", "Tacho": "health"}


def test_a_dotnet_application_is_noticed_and_attached_to_only_on_demand(view, dotnet):
    api = view(SWITCHES, "-i", "100ms", *dotnet.flags)
    assert ".NET GC" not in api.objects()
    workload = dotnet.start()
    unattached = sockets(workload)
    assert wait_for(lambda: api.objects().get(".NET GC"), "the application")["kind"] == "dotnet"
    assert sockets(workload) == unattached
    with api.live(r"\.NET GC(*)\Pause Count") as stream:
        stream.wait_for(lambda values: len(values) > 1)
        assert sockets(workload) != unattached
    assert api.process.stop() == 0
    wait_for(lambda: sockets(workload) == unattached, "the end of the session")


def test_a_config_gives_paths_and_no_outputs(view, tmp_path):
    (tmp_path / "tacho.yaml").write_text(f"""
      collect: ['{AVAILABLE}']
      history: {{file: agent.tacho}}
      log: {{file: agent.log}}
      listen: 9182
      token: that-of-the-agent-itself""")
    api = view("--config", "tacho.yaml", "-i", "100ms")
    wait_for(lambda: api.ask("status")["series"] == 1, "a round")
    Api(api.port, "that-of-the-agent-itself").ask("info", status=401)
    assert list(tmp_path.glob("agent.*")) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("is_live", [True, False])
def test_what_is_temporary_is_private_and_removed(view, log, proc, temporary, number, is_live):
    # The tests themselves may run under nohup.
    api = view(*(["--proc-root", proc] if is_live else [log]), under=["env", "--default-signal"])
    assert api.objects()
    (folder,) = temporary.iterdir()
    assert folder.stat().st_mode & 0o777 == 0o700 and list(folder.glob("*.tacho"))
    assert api.process.stop(number) == 0
    assert list(temporary.iterdir()) == []


def test_under_nohup_it_outlives_its_terminal(view, log):
    api = view(log, under=["nohup"])
    api.process.signal(signal.SIGHUP)
    assert api.objects() and api.objects()
    assert api.process.stop() == 0


def test_what_a_killed_one_left_is_removed_by_the_next(view, temporary):
    view().process.stop(signal.SIGKILL)
    (left,) = temporary.iterdir()
    view()
    (used,) = set(temporary.iterdir()) - {left}
    for folder in [left, used]:
        os.utime(folder, (0, 0))
    view()
    assert used.exists() and not left.exists()


def test_a_file_is_served_as_it_was_logged(view, log):
    api = view(log)
    info = api.ask("info")
    assert info == info | {"mode": "file", "title": "log.csv", "hosts": ["web01"], "live": False}
    assert info["history"]["last"] - info["history"]["first"] == 2000
    assert api.objects()["Process"]["instances"] == ["nginx"]
    assert api.ask("series", path=AVAILABLE)["series"][0]["avg"] == [1, 2, 3]
    assert api.ask("query", "counters | summarize sum(value)")["rows"] == [[66]]
    assert api.ask("status")["sources"] == []
    api.ask("live", path=AVAILABLE, status=404)


@pytest.mark.parametrize("name, has_tcp", [("etl/KernelNetwork.etl", True),
                                           ("nettrace/net10.0.0-web.nettrace", False)])
def test_a_trace_names_the_tables_that_can_be_read(view, shared_data, name, has_tcp):
    api = view(shared_data / name)
    tables = api.ask("info")["tables"]
    assert "events" in tables and ("tcp" in tables) == has_tcp
    for table in tables:
        assert api.ask("query", f"{table} | count")["rows"][0][0] > 0
    api.ask("query", "tcp | count", status=200 if has_tcp else 400)


def test_paths_choose_part_of_a_file_or_of_a_recording(view, tacho, log):
    tacho.run("convert", log, "-o", "log.tacho")
    assert set(view("log.tacho").objects()) == {"Memory", "Process"}
    assert set(view("log.tacho", AVAILABLE).objects()) == {"Memory"}
    assert set(view("--from", "-", "-c", AVAILABLE, input=log.read_text()).objects()) == {"Memory"}


def test_it_ends_on_time_and_tells_of_damage(tacho, log):
    assert tacho.run("view", "--for", "100ms").stdout.startswith("http://")
    log.write_text(log.read_text() + '"garbage\n')
    assert tacho.run("view", log, "--for", "100ms", status=3).stdout.startswith("http://")


def test_what_cannot_be_served_is_named(tacho, log, temporary):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        for args, status, cause in [
            (["missing.blg"], 1, "missing.blg"), ([log, log], 2, "one file"),
            (["--since", "2026-01-05T10:00:00Z"], 2, "for a file"),
            (["--listen", "web01:80"], 2, "--listen: expected"),
            (["--listen", port], 1, "already in use"), ([log, "--listen", port], 1, "already in"),
        ]:
            ended = tacho.run("view", *args, status=status)
            assert cause in ended.stderr and ended.stdout == ""
    assert list(temporary.iterdir()) == []
    assert "temporary folder" in tacho.run("view", env={"TMPDIR": log}, status=1).stderr


def test_only_a_terminal_gets_a_browser_and_its_ticket_works_once(tacho, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {shlex.quote(str(opened))}\n')
    browser.chmod(0o755)
    env = {"BROWSER": browser}
    ours, terminal = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(terminal, "wb") as stdout:
        tacho.run("view", "--for", "100ms", env=env)
        tacho.run("view", "--for", "100ms", "--no-browser", env=env, stdout=stdout)
        screen.readline()
        tacho.start("view", env=env, stdout=stdout)
        printed = urlsplit(screen.readline().decode().strip())
        (address,) = wait_for(lambda: opened.exists() and opened.read_text().split(), "a browser")
    api, query = Api(printed.port), urlsplit(address).query
    assert printed.query.removeprefix("token=") not in address
    assert api.fetch(f"/?{query}").headers["Location"] == f"./?{printed.query}"
    assert api.fetch(f"/?{query}").status == 401
