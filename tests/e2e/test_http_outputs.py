"""What all outputs over HTTP share, tried on appinsights: TLS, logins, proxies and bad replies."""

import base64
import json
import subprocess
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest

from support.appinsights import KEY, VARIABLE, environment, read_item
from support.http_server import endless, garbage, silence, tunnel_to
from support.network import LOOPBACK, free_port

RUN = ["run", "-i", "100ms", "-c", r"\System\System Up Time", "-c", r"\Tacho Output(*)\*"]
SECRET = 'hunter2/"Zq9"+x7Kw'
HEADER = b"HTTP/1.1 200 OK\r\n"


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


@pytest.fixture
def send(tacho, tmp_path):
    """send(server, *args, **options) starts an agent whose config has these options."""
    def start(server, *args, env=None, **options):
        entry = {"url": "appinsights", "window": "100ms"} | options
        (tmp_path / "a.yaml").write_text(json.dumps({"send": [entry]}, default=str))
        return tacho.start(*RUN, tmp_path / "a.yaml", *args, cwd="/",
                           env=environment(getattr(server, "url", server)) | (env or {}))

    return start


def test_posts_over_tls_share_a_connection(send, appinsights, authority, certificates):
    service = appinsights(tls=certificates["right"])
    agent = send(service, ca_file=authority.file)
    requests = service.wait_for_requests(3)
    assert len({request.client_port for request in requests}) == 1
    assert requests[0].headers["User-Agent"].startswith("tacho/")
    assert agent.stop() == 0 and agent.stderr == ""


@pytest.mark.parametrize("fault", ["wrong name", "wrong authority", "wrong root", "no ca_file"])
def test_a_wrong_certificate_gets_nothing(send, appinsights, authority, certificates, fault):
    service = appinsights(tls=certificates.get(fault, certificates["right"]))
    agent = send(service, **{} if fault == "no ca_file" else {"ca_file": authority.file})
    agent.wait_for_line("cannot send: .*certificate", "stderr")
    assert agent.stop() == 0
    assert "not delivered" in agent.stderr
    assert not service.heads


@pytest.mark.parametrize("options, header, value", [
    ({"username": "me", "password": "${S}"}, "Authorization", basic(f"me:{SECRET}")),
    ({"username": "me", "password_file": "s.txt"}, "Authorization", basic(f"me:{SECRET}")),
    ({"token": "${S}"}, "Authorization", f"Bearer {SECRET}"),
    ({"headers": {"Authorization": "Key ${S}"}}, "Authorization", f"Key {SECRET}"),
    ({"header_files": {"X-Key": "s.txt"}}, "X-Key", SECRET),
], ids=["password", "password_file", "token", "headers", "header_files"])
def test_a_secret_is_sent_and_never_shown(send, http_server, tmp_path, options, header, value):
    def echo(_, request):
        said = request.headers[header]
        return 400, f"bad {said} {json.dumps(said)} {quote(said, '')} {SECRET} {KEY}!".encode()

    (tmp_path / "s.txt").write_text(SECRET + "\n")
    server = http_server(usual=echo)
    agent = send(server, "--log-level", "debug", "--echo", env={"S": SECRET}, **options)
    assert server.wait_for_requests(2)[0].headers.get_all(header) == [value]
    agent.wait_for_line(r"HTTP 400.*: bad .*\*\*\*!", "stderr")
    assert agent.stop() == 0
    for part in ["hunter", "Zq9", "x7Kw", value[-8:], KEY[:8]]:
        assert part not in agent.stdout + agent.stderr


def test_a_flag_takes_secrets_from_the_environment_and_the_url(tacho, http_server):
    server = http_server()
    url = server.url.replace("//", "//me:p%40${S}@")
    tacho.run(*RUN, "-n", "1", "--to", "appinsights?headers=X-A=${S},X-B=2",
              env=environment(url) | {"S": SECRET})
    headers = server.requests[0].headers
    assert (headers["X-A"], headers["X-B"]) == (SECRET, "2")
    assert headers["Authorization"] == basic(f"me:p@{SECRET}")


def test_a_url_keeps_its_path_and_query_and_shows_them_nowhere(tacho, http_server, tmp_path):
    server = http_server(usual=lambda _, request: (503, request.target.encode()))
    url = (f"remote-write+http://hunter1:hunter2@{LOOPBACK}:{server.port}"
           "/w/${P}?k=${S}#proxy=none")
    env = {"S": "hunter3", "P": "hunter4-of-some-length"}
    agent = tacho.start(*RUN, "--to", url, "--to", f"statsd://{LOOPBACK}:{server.port}", "--echo",
                        "--spool", "spool", "--log-level", "debug", env=env)
    assert server.wait_for_requests(2)[0].target == "/w/hunter4-of-some-length?k=hunter3"
    agent.wait_for_line("tacho_output.remote-write")
    assert agent.stop() == 0
    assert "HTTP 503: /w/***?k=***" in agent.stderr

    (tmp_path / "a.yaml").write_text("interval: 100ms")
    checked = tacho.run("check", "a.yaml", "--to", url, env=env)
    spooled = list((tmp_path / "spool").glob("*.spool"))
    assert spooled and f":{server.port}" in checked.stdout
    assert "hunter" not in agent.stdout + agent.stderr + checked.stdout + str(spooled)


def test_a_token_file_can_be_replaced(send, appinsights, tmp_path):
    service = appinsights()
    accept = service.usual
    service.usual = lambda handler, request: \
        accept(handler, request) if request.headers["Authorization"] == "Bearer new" else (401,)
    (tmp_path / "token").write_text("old\n")
    agent = send(service, token_file="token")
    agent.wait_for_line("HTTP 401", "stderr")
    (tmp_path / "next").write_text("new\n")
    (tmp_path / "next").replace(tmp_path / "token")
    agent.wait_for_line("recovered", "stderr")
    assert service.items[0] == read_item(service.requests[0].body.splitlines()[0])


@pytest.mark.parametrize("options, complaint", [
    ({"headers": {"content-type": "hunter2"}}, "content-type is set by tacho"),
    ({"headers": {"Content-Length": "1"}}, "Content-Length is set by tacho"),
    ({"headers": {"X-A": "hunter2\r\n X-B: 1"}}, "X-A: expected one line"),
    ({"headers": "Authorization: hunter2=="}, "expected {NAME: VALUE"),
    ({"token": "hunter2", "username": "hunter2"}, "give only one of"),
    ({"token": "hunter2", "token_file": "x"}, "token is given too"),
    ({"token": "hunter2" * 3000}, "at most 16384 bytes"),
    ({"password": "hunter2"}, "a password needs a username"),
    ({"proxy": "socks5://me:hunter2@localhost"}, "proxy: expected http://"),
    ({"ca_file": "missing.pem"}, "there is no file"),
    ({"ca_file": "a.yaml"}, "ca_file needs a URL with https"),
])
def test_check_names_a_mistake_without_its_secret(tacho, tmp_path, options, complaint):
    config = json.dumps({"send": [{"url": "appinsights"} | options]})
    (tmp_path / "a.yaml").write_text(config.replace("\\r\\n", "\\n"))
    checked = tacho.run("check", "a.yaml", "-c", r"\System\Processes", status=1,
                        env=environment(f"http://{LOOPBACK}:1"))
    assert complaint in checked.stderr
    assert "hunter2" not in checked.stdout + checked.stderr


@pytest.mark.parametrize("way", ["option", "environment"])
def test_tls_goes_through_a_proxy(send, appinsights, http_server, authority, certificates, way):
    service = appinsights(tls=certificates["right"])
    proxy = http_server(usual=tunnel_to(service))
    url = proxy.url.replace("//", "//me:p%40ss@")
    how = {"proxy": url} if way == "option" else {"env": {"https_proxy": url, "no_proxy": "x"}}
    send(service, ca_file=authority.file, token="t", **how)
    assert "Proxy-Authorization" not in service.wait_for_requests(1)[0].headers
    [connect] = proxy.requests
    assert (connect.method, connect.target) == ("CONNECT", f"localhost:{service.port}")
    assert connect.headers["Proxy-Authorization"] == basic("me:p@ss")
    assert "Authorization" not in connect.headers


def test_a_wrong_proxy_variable_is_not_shown_and_can_be_overruled(send, appinsights):
    service = appinsights()
    env = {"http_proxy": f"http://me:hunter2@{LOOPBACK}:port", "no_proxy": "x"}
    agent = send(service, env=env)
    assert "hunter2" not in agent.wait_for_line("cannot send: .*proxy", "stderr")
    send(service, env=env, proxy="none")
    service.wait_for_requests(1)


def test_a_redirect_within_the_origin_is_followed(send, appinsights):
    service = appinsights()
    service.script = [(307, b"", {"Location": "/a/v2/track?b=c"}),
                      (308, b"", {"Location": f"{service.url}/d/v2/track"})]
    send(service, token="t")
    requests = service.wait_for_requests(3)
    assert [request.target for request in requests[1:]] == ["/a/v2/track?b=c", "/d/v2/track"]
    assert len({(request.body, request.headers["Authorization"]) for request in requests}) == 1


@pytest.mark.parametrize("status, location", [
    (307, "http://{other}/"), (308, "//{other}/"), (307, "http://{own}@{other}/"),
    (307, "https://{own}/"), (302, "/elsewhere"), (307, "/v2/track")])
def test_no_other_redirect_is(send, http_server, status, location):
    server, other = http_server(), http_server()
    location = location.format(own=f"{LOOPBACK}:{server.port}", other=f"{LOOPBACK}:{other.port}")
    server.usual = (status, b"", {"Location": location})
    agent = send(server)
    agent.wait_for_line(f"HTTP {status}, but only 307 and 308 within the origin", "stderr")
    assert agent.stop() == 0
    assert not other.heads
    assert {request.target for request in server.requests} == {"/v2/track"}


def test_a_late_receiver_gets_all_in_order_and_in_few_posts(send, appinsights, udp_collector):
    port, witness = free_port(), udp_collector()
    agent = send(f"http://{LOOPBACK}:{port}", "--to", f"statsd://{witness.address}")
    agent.wait_for_line("connection refused", "stderr")
    witness.wait_for_line("system_up_time", count=8)
    service = appinsights(port=port)
    agent.wait_for_line("recovered", "stderr")
    assert agent.stop() == 0
    witness.close()

    items = service.named("System Up Time")
    assert sum(item["count"] for item in items) == str(witness.lines()).count("system_up_time")
    assert items == sorted(items, key=lambda item: item["min"])
    assert service.requests[0].body.count(b"System Up Time") > 1
    assert agent.stderr.count("connection refused") == 1


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_obeyed(send, appinsights, form):
    def busy(*_):
        when = "1" if form == "seconds" else formatdate(int(time.time()) + 2, usegmt=True)
        return 429, b"", {"Retry-After": when}

    service = appinsights(script=[busy])
    send(service)
    first, second = service.wait_for_requests(2)
    assert second.time - first.time > 0.9
    assert second.body.startswith(first.body)


@pytest.mark.parametrize("answer, cause", [
    ((400, b"no\x1b[2J\r\nway\xff"), "HTTP 400, so the values are dropped: no [2J  way\ufffd"),
    ((200, b"<html>Welcome"), "HTTP 200, so the values are dropped: <html>Welcome"),
    (garbage, "the reply is not HTTP"),
    (endless(HEADER + b"\r\n", b"x" * 8192), "the reply did not end within 256KB and 1s: xxx"),
    (endless(HEADER + b"\r\n", b"x", 0.05), "the reply did not end"),
    (endless(HEADER, b"X-A: b\r\n" * 1000), "the reply did not end"),
], ids=["400", "page", "garbage", "endless", "trickle", "endless headers"])
def test_a_bad_reply_is_logged_once_and_blocks_nothing(send, appinsights, answer, cause):
    service = appinsights(script=[answer] * 2)
    agent = send(service, timeout="1s")
    service.wait_for_item("Values Dropped", lambda item: item["max"] > 0)
    assert agent.stderr.count(cause) == 1
    assert not service.requests[-1].body.startswith(service.requests[0].body)


def test_a_refusal_costs_no_batch_that_was_joined_to_the_bad_one(send, appinsights):
    service = appinsights(script=[(503, b"", {"Retry-After": "1"})])
    accept = service.usual
    service.usual = lambda handler, request: \
        (400,) if service.requests[0].body in request.body else accept(handler, request)
    send(service)
    first, joined, single, _ = service.wait_for_requests(4)
    assert single.body == first.body != joined.body
    last = joined.body.splitlines()[-1]
    service.wait_for_item("Values Dropped", lambda item: item["max"] > 0)
    assert any(last in request.body for request in service.requests[3:])


@pytest.mark.parametrize("answer", [
    lambda handler, _: handler.reply(200, b"{", {"Content-Length": 50}), (206, b"{}"), (501,),
], ids=["cut 200", "senseless 206", "501"])
def test_what_may_have_been_stored_is_not_posted_again(send, appinsights, answer):
    service = appinsights(script=[(503, b"", {"Retry-After": "1"}), answer])
    send(service)
    first, joined, following = service.wait_for_requests(3)
    assert len(joined.body) > len(first.body)
    assert not set(joined.body.splitlines()) & set(following.body.splitlines())


def test_a_silent_receiver_is_tried_again(send, appinsights):
    service = appinsights(script=[silence])
    agent = send(service, timeout="500ms")
    first, second = service.wait_for_requests(2)
    assert second.body.startswith(first.body)
    agent.wait_for_line("timed out", "stderr")


def test_a_stuck_post_holds_up_neither_another_output_nor_the_exit(send, appinsights, http_server):
    stuck, other = http_server(usual=silence), appinsights()
    string = quote(other.env[VARIABLE])
    agent = send(stuck, "--to", f"appinsights?window=100ms&connection_string={string}",
                 timeout="10m", queue_size="4KB")
    stuck.wait_for_requests(1)
    other.wait_for_requests(len(other.requests) + 3)
    agent.wait_for_line("the queue is full", "stderr")
    assert agent.stop() == 0
    assert "not delivered" in agent.stderr  # so it closed, and was not cut short
    assert len(stuck.requests) == 1


@pytest.mark.unsanitized
def test_without_libcurl_the_log_says_what_is_missing(send, appinsights, tmp_path):
    (tmp_path / "libcurl.so.4").write_text("no library")
    agent = send(appinsights(), env={"LD_LIBRARY_PATH": tmp_path})
    agent.wait_for_line(r"this output needs libcurl \(Debian's libcurl4\)", "stderr")
    assert agent.stop() == 0


def test_libcurl_is_not_linked(tacho):
    libraries = subprocess.check_output(["ldd", tacho.program], text=True)
    assert "libc.so" in libraries and "curl" not in libraries
