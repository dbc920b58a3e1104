"""The API under `run --listen`, and who may use it."""

import base64
import gzip
import hashlib
import json
import os
import re
import select
import shutil
import signal
import socket
from contextlib import ExitStack

import pytest

from support.api import Api
from support.network import LOOPBACK, free_port
from support.scraping import status_of
from support.waiting import TIMEOUT_S, wait_for

THREADS = r"\System\Threads"
ROUNDS = r"\Tacho\Rounds"
TOKEN = "n0t+so/secret-but-long="
MAX_STREAMS = 16


@pytest.fixture
def serve(tacho, tmp_path):
    """serve(*args, config="") gives the Api of an agent, which is its `process`."""
    def start(*args, config="", host=LOOPBACK, token=None):
        api = Api(free_port(), token)
        (tmp_path / "tacho.yaml").write_text(f"{config}\n" + (f"token: {token}" if token else ""))
        api.process = tacho.start("run", "tacho.yaml", "--listen", f"{host}:{api.port}",
                                  "-i", "100ms", "--host", "web01", *args)
        api.process.wait_until(lambda: status_of(api.port) == 200, "health")
        return api

    return start


def answer_to(api, *parts):
    """Sends each part once the server has answered the one before."""
    with socket.create_connection((LOOPBACK, api.port), TIMEOUT_S) as client:
        answer = b""
        for part in parts:
            client.sendall(part)
            answer += client.recv(1 << 16)
        return answer


def test_without_a_history_there_is_only_the_present(serve):
    api = serve("-c", THREADS)
    api.process.wait_for_line(f"the page is at http://{LOOPBACK}:{api.port}/$", "stderr")
    info = api.ask("info")
    assert info["started"] <= info["now"]
    assert info == info | {"mode": "run", "title": "web01", "hosts": ["web01"], "interval": 100,
                           "live": True, "can_collect": False, "history": None, "tables": []}
    assert "history" in api.ask("query", "counters | count", status=400)["error"]["message"]


def test_it_reads_only_what_the_agent_collects(serve):
    api = serve("-c", THREADS, "--history", "history.tacho")
    with api.live(r"\Memory\*", THREADS) as stream:
        for _ in range(3):
            assert set(stream.next_round()) == {"t", THREADS}
        assert stream.names == {1: {
            "id": 1, "path": THREADS, "host": "web01", "object": "System", "instance": None,
            "counter": "Threads", "unit": "", "is_total": False, "matches": [1]}}
        (system,) = api.objects().values()
    assert [counter["name"] for counter in system["counters"]] == ["Threads"]
    assert (system["kind"], system["has_instances"]) == ("system", False) and system["help"]
    api.ask("query", "tcp | count", status=400)


def test_the_history_has_what_the_stream_brought(serve):
    api = serve("-c", ROUNDS, "--history", "history.tacho")
    with api.live(ROUNDS) as stream:
        rounds = [stream.next_round() for _ in range(3)]
    span = {"from": rounds[0]["t"], "to": rounds[-1]["t"]}
    wait_for(lambda: api.ask("info")["history"]["last"] > span["to"], "a commit")
    (series,) = api.ask("series", path=ROUNDS, **span)["series"]
    assert series["t"] == [one["t"] for one in rounds]
    assert series["avg"] == [one[ROUNDS] for one in rounds]
    assert api.ask("query", "counters | count", **span)["rows"] == [[3]]


def test_an_instance_joins_a_stream_and_ends_and_its_name_stays_text(serve, spawn, tmp_path):
    name = 'z<b>"\x1b[2J'
    api = serve("-c", r"\Process(z<*)\ID Process")
    with api.live(r"\Process(*)\*") as stream:
        assert set(stream.next_round()) == {"t"}
        sleeper = spawn([shutil.copy(shutil.which("sleep"), tmp_path / name), "1000"])
        stream.wait_for(lambda values: sleeper.pid in values.values(), "the process")
        assert stream.names[1]["instance"] == name
        sleeper.stop()
        stream.wait_for(lambda values: None in values.values(), "its end")
        assert set(stream.next_round()) == {"t"}


def test_streams_are_limited_and_a_closed_one_makes_room(serve):
    api = serve("-c", THREADS)
    with ExitStack() as stack:
        streams = [stack.enter_context(api.live(THREADS)) for _ in range(MAX_STREAMS)]
        assert all(stream.next_round()[THREADS] > 0 for stream in streams)
        assert "too many" in api.ask("live", path=THREADS, status=503)["error"]["message"]
        streams[0].response.close()

        def is_admitted():
            connection = api.send("/api/v1/live", path=THREADS)
            return stack.enter_context(connection.getresponse()).status == 200

        wait_for(is_admitted, "room")
        assert api.process.stop() == 0


def test_status_keeps_the_last_errors_without_secrets(serve, http_server, tmp_path):
    receiver = http_server(
        usual=lambda handler, _: (400, (handler.headers["Authorization"] + handler.path).encode()))
    api = serve("--proc-root", tmp_path / "nowhere", "-c", r"\Memory\*", "-c", ROUNDS, config=f"""
      send:
        - graphite://{LOOPBACK}:{free_port()}
        - url: remote-write+{receiver.url}/write?key=swordfish
          headers: {{Authorization: Bearer hunter2hunter2}}""")

    def failed():
        status = api.ask("status")
        return all(output["last_error"] for output in status["outputs"][:2]) and status

    status = wait_for(failed, "errors")
    graphite, remote, site = status["outputs"]
    assert "refused" in graphite["last_error"]["message"] and graphite["errors"] > 0
    assert "400" in remote["last_error"]["message"] and site["last_error"] is None
    assert abs(graphite["last_error"]["time"] - api.ask("info")["now"]) < 1000 * TIMEOUT_S
    memory = next(source for source in status["sources"] if source["name"] == "memory")
    assert memory["errors"] > 0 and "nowhere" in memory["last_error"]["message"]
    assert not re.search("hunter2|swordfish", json.dumps(status))


def test_wrong_requests_are_told_why(serve):
    api = serve("--history", "history.tacho")
    for target, status, cause in [
        ("series", 400, "at least one path"), ("live", 400, "at least one path"),
        ("series?path=Threads", 400, "Threads"), (r"live?path=\a\%", 400, "%25"),
        (r"series?path=\a\b&points=0", 400, "points"), (r"series?path=\a\b&top=x", 400, "top"),
        (r"series?path=\a\b&from=2&to=1", 400, "later"),
        (r"series?path=\a\b&to=99999999999999999", 400, "to: expected"),
        ("series?" + r"path=\a\b&" * 257, 400, "256 paths"),
        ("query", 405, "POST"), ("../../history.tacho", 404, "not found"),
    ]:
        assert cause in api.ask(target, status=status)["error"]["message"]
    error = api.ask("query", "counters\n| where valu > 1", status=400)["error"]
    assert (error["line"], error["column"], error["length"]) == (2, 9, 4)


def test_a_body_is_bounded_and_comes_in_any_way(serve):
    api = serve("--history", "history.tacho")
    head = b"POST /api/v1/query HTTP/1.1\r\nHost: localhost\r\n"
    query = "counters | count"
    assert api.ask("query", query.ljust(65536))["rows"]
    api.ask("query", query.ljust(65537), status=413)
    assert api.ask("query", iter([b"counters", b" | count"]))["rows"]
    api.ask("query", iter([b" " * 40000] * 2), status=413)
    answer = answer_to(api, head + b"Expect: 100-continue\r\nContent-Length: 16\r\n\r\n",
                       query.encode())
    assert answer.startswith(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200")

    connection = api.send("/api/v1/query", query)
    for _ in range(2):
        response = connection.getresponse()
        assert json.loads(response.read()) and not response.will_close
        connection.request("GET", "/api/v1/info")
    connection.close()


def test_the_page_runs_only_its_own_script_and_answers_are_packed(serve):
    api = serve()
    page = api.fetch("/")
    script = re.search(rb"<script[^>]*>(.*)</script>", page.body, re.DOTALL)[1]
    digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in page.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "same-origin"
    packed = {"Accept-Encoding": "gzip"}
    assert gzip.decompress(api.fetch("/", headers=packed).body) == page.body
    assert json.loads(gzip.decompress(api.fetch("/api/v1/tree", headers=packed).body))["objects"]


def test_on_loopback_other_sites_are_kept_out(serve):
    api = serve()
    own = f"{LOOPBACK}:{api.port}"
    for headers, status in [
        ({"Host": "LOCALHOST:8000"}, 200), ({"Host": "[::1]"}, 200),
        ({"Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": f"site.test:{api.port}"}, 403), ({"Host": f"{LOOPBACK}.site.test"}, 403),
        ({"Host": "localhost.test"}, 403), ({"Host": ""}, 403),
        ({"Origin": "http://site.test"}, 403), ({"Origin": "null"}, 403),
        ({"Origin": f"http://{LOOPBACK}:1"}, 403),
    ]:
        for target in ["/", "/api/v1/info"]:
            assert api.fetch(target, headers=headers).status == status, headers
        assert api.fetch("/metrics", headers=headers).status == 200
    linked = {"Sec-Fetch-Site": "cross-site"}
    assert api.fetch("/", headers=linked).status == 200
    api.ask("info", headers=linked, status=403)


def test_elsewhere_only_metrics_and_health_are_open(serve):
    api = serve(host="0.0.0.0")
    assert "token" in api.ask("info", status=403)["error"]["message"]
    assert [api.fetch(target).status for target in ["/", "/metrics", "/healthz"]] == [403, 200, 200]
    assert "the page" not in api.process.stderr


@pytest.mark.parametrize("host", [LOOPBACK, "0.0.0.0"])
def test_the_token_is_needed_reloaded_and_never_logged(serve, tmp_path, host):
    api = serve("--log-level", "debug", host=host, token=TOKEN)
    stranger = Api(api.port)
    assert stranger.fetch("/metrics").status == 200
    assert stranger.fetch("/").status == 401
    stranger.ask("query", "counters", status=401)
    for wrong in ["", TOKEN[:-1], TOKEN + "=", TOKEN.upper(), TOKEN + "\0", "x" * 1000]:
        stranger.ask("info", token=wrong, status=401)
    assert api.ask("info") and stranger.ask("info", token=TOKEN)
    assert stranger.fetch(f"/?token={TOKEN}").status == 200
    api.ask("info", headers={"Host": "web01.test"}, status=403 if host == LOOPBACK else 200)

    (tmp_path / "tacho.yaml").write_text("token: short")
    api.process.signal(signal.SIGHUP)
    api.process.wait_for_line("settings reloaded", "stderr")
    api.ask("info", status=401)
    assert stranger.ask("info", token="short")
    assert "can be guessed" in api.process.stderr
    assert TOKEN not in api.process.stderr and "short" not in api.process.stderr


def test_a_wrong_token_is_not_shown(tacho, tmp_path):
    (tmp_path / "tacho.yaml").write_text("listen: 9182\ntoken: two words")
    said = tacho.run("check", "tacho.yaml", status=1).stderr
    assert "tacho.yaml:2: token: expected" in said and "words" not in said


def test_a_stream_goes_on_through_a_reload(serve, tmp_path):
    api = serve(config=f"collect: ['{THREADS}']")
    with api.live(THREADS, ROUNDS) as stream:
        assert stream.next_round()[THREADS] > 0
        (tmp_path / "tacho.yaml").write_text(f"collect: ['{ROUNDS}']\nproc_root: /proc/")
        api.process.signal(signal.SIGHUP)
        stream.wait_for(lambda values: values.get(ROUNDS) and THREADS not in values)


@pytest.mark.parametrize("ending", ["order by wide", "summarize count() by wide"])
def test_a_query_that_passes_its_memory_limit_fails_alone(serve, ending):
    api = serve("-c", ROUNDS, "-c", r"\Processor\*", "-c", r"\Memory\*", "--history", "h.tacho")
    wait_for(lambda: api.ask("query", "counters | count")["rows"][0][0] > 500, "a commit")
    # Half a megabyte for each row.
    query = ("counters | extend wide = '12345678'" + " | extend wide = strcat(wide, wide)" * 16 +
             f" | extend wide = strcat(timestamp, instance, counter, wide) | {ending}")
    with api.live(ROUNDS) as stream:
        assert "memory" in api.ask("query", query, status=422)["error"]["message"]
        goal = api.ask("status")["rounds"]
        stream.wait_for(lambda values: values[ROUNDS] > goal)
    assert api.ask("query", "counters | take 1")["rows"]


def test_an_archive_that_hangs_holds_up_no_round_and_no_scrape(serve, tmp_path):
    api = serve("-c", ROUNDS, "--history", "history.tacho")
    wait_for(lambda: api.ask("series", path=ROUNDS)["series"], "a commit")
    # The agent goes on with the file that it has open, and whoever opens the name waits.
    (tmp_path / "history.tacho").rename(tmp_path / "moved")
    os.mkfifo(tmp_path / "history.tacho")
    with ExitStack() as stack, api.live(ROUNDS) as stream:
        asked = [api.send("/api/v1/series", path=ROUNDS) for _ in range(5)]
        asked += [api.send("/api/v1/query", "counters | count") for _ in range(5)]
        for connection in asked:
            stack.callback(connection.close)
        goal = api.ask("status")["rounds"] + 3
        stream.wait_for(lambda values: values[ROUNDS] > goal)
        assert status_of(api.port, "/metrics") == 200
        assert select.select([connection.sock for connection in asked], [], [], 0)[0] == []
        assert api.process.stop() == 0
