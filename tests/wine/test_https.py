"""tacho.exe posting by WinHTTP."""

import pytest

from support.appinsights import KEY
from support.http_server import endless, garbage, silence, tunnel_to
from wine import windows_path

RUN = ["run", "-i", "100ms", "-c", r"\Tacho\Series"]
TO = "appinsights?window=100ms&token=hunter2"


def test_it_posts_over_tls(wine, appinsights, authority, certificates):
    service = appinsights(tls=certificates["right"])
    service.script = [(503,), (307, b"", {"Location": "/a/v2/track?b=%20"})]
    wine.start(*RUN, "--to", f"{TO}&ca_file={windows_path(authority.file)}", env=service.env)
    requests = service.wait_for_requests(5)
    assert service.named("Series")
    assert requests[2].target == "/a/v2/track?b=%20"
    assert requests[4].headers["Authorization"] == "Bearer hunter2"
    assert requests[4].client_port == requests[3].client_port


@pytest.mark.parametrize("fault", ["wrong name", "wrong authority", "wrong root", "no ca_file"])
def test_a_wrong_certificate_gets_nothing(wine, appinsights, authority, certificates, fault):
    service = appinsights(tls=certificates.get(fault, certificates["right"]))
    trust = "" if fault == "no ca_file" else f"&ca_file={windows_path(authority.file)}"
    agent = wine.start(*RUN, "--to", TO + trust, "--log-level", "debug", env=service.env)
    agent.wait_for_line("cannot send: .*certificate", "stderr", count=2)
    assert all(head.method == "HEAD" and head.target == "/" and "Authorization" not in head.headers
               for head in service.heads)
    assert KEY not in agent.stderr


def test_tls_goes_through_a_proxy(wine, appinsights, http_server, authority, certificates):
    service = appinsights(tls=certificates["right"])
    proxy = http_server(usual=tunnel_to(service))
    wine.start(*RUN, "--to", f"{TO}&ca_file={windows_path(authority.file)}&proxy={proxy.url}",
               env=service.env)
    service.wait_for_item("Series")
    assert proxy.requests[0].target == f"localhost:{service.port}"


@pytest.mark.parametrize("answer, cause", [
    (garbage, "the reply is not HTTP"),
    (silence, "timed out"),
    (endless(b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 8192), "the reply did not end"),
], ids=["garbage", "silence", "endless"])
def test_a_bad_reply_blocks_nothing(wine, appinsights, answer, cause):
    service = appinsights(script=[answer])
    agent = wine.start(*RUN, "--to", f"{TO}&timeout=2s", env=service.env)
    service.wait_for_item("Series")
    assert cause in agent.stderr


def test_a_stuck_post_does_not_hold_up_the_exit(wine, appinsights):
    service = appinsights(usual=silence)
    agent = wine.run(*RUN, "-n", "5", "--to", f"{TO}&timeout=10m", env=service.env)
    assert "5 values were not delivered" in agent.stderr
