"""Fixtures of the end-to-end tests. Whatever one starts is stopped when its test ends.

The program under test is $TACHO_PROGRAM, or else build/dev/tacho.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import ROOT
from support.appinsights import AppInsights
from support.apps import App
from support.carbon import Carbon
from support.dotnet import Dotnet
from support.http_server import Authority, HttpServer
from support.namespace import Namespace
from support.network import TcpCollector, UdpCollector
from support.process import Process
from support.rights import unshare
from support.statsd import Statsd
from support.stores import Prometheus, VictoriaMetrics
from support.tacho import Tacho, is_sanitized

PROGRAM = Path(os.environ.get("TACHO_PROGRAM", ROOT / "build/dev/tacho")).resolve()


def pytest_collection_modifyitems(items):
    # Left out, not skipped: the run on the release build has them.
    if PROGRAM.exists() and is_sanitized(PROGRAM):
        items[:] = [item for item in items if not item.get_closest_marker("unsanitized")]


@pytest.fixture
def tacho(tmp_path):
    """tacho.run(*args, status=0) and tacho.start(*args) give a Process that runs in tmp_path."""
    assert PROGRAM.exists(), f"{PROGRAM} is not built; set TACHO_PROGRAM, or use scripts/test"
    with Tacho(PROGRAM, tmp_path) as runner:
        yield runner


@pytest.fixture
def public():
    """As `tacho`, but a copy that runs in a folder which other accounts can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        with Tacho(Path(shutil.copy(PROGRAM, folder)), Path(folder)) as runner:
            yield runner


def _factory(kind):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(kind(*args, **options))


@pytest.fixture
def spawn():
    """spawn(command) starts any other program, as a Process."""
    yield from _factory(Process)


@pytest.fixture
def namespace(spawn, tmp_path):
    return Namespace(spawn, tmp_path)


@pytest.fixture
def private_hosts(tmp_path):
    """A command to run under, in which names come from tmp_path/hosts alone and never from DNS."""
    (tmp_path / "nsswitch.conf").write_text("hosts: files\n")
    (tmp_path / "hosts").touch()
    return unshare("--map-root-user", "--mount", script="""
        mount --bind nsswitch.conf /etc/nsswitch.conf
        mount --bind hosts /etc/hosts
        if [ -d /run/nscd ]; then mount -t tmpfs none /run/nscd; fi
    """)


@pytest.fixture
def app_folder(tmp_path, monkeypatch):
    """Where the test's applications put their counters, and its agents look for them."""
    monkeypatch.setenv("TACHO_APP_DIR", str(tmp_path / "apps"))
    return tmp_path / "apps"


@pytest.fixture
def app(spawn, app_folder):
    """app(object, instance) starts an App."""
    program = PROGRAM.parent / "tests/programs/small_app"
    return lambda *names, under=(), **options: App(spawn, [*under, program, *names], **options)


@pytest.fixture
def dotnet():
    with Dotnet() as applications:
        yield applications


@pytest.fixture
def udp_collector():
    """udp_collector(host="127.0.0.1", port=0) opens a UdpCollector."""
    yield from _factory(UdpCollector)


@pytest.fixture
def tcp_collector():
    """tcp_collector(host="127.0.0.1", port=0) opens a TcpCollector."""
    yield from _factory(TcpCollector)


@pytest.fixture
def http_server():
    """http_server(**options) opens an HttpServer."""
    yield from _factory(HttpServer)


@pytest.fixture
def appinsights():
    """appinsights(**options) opens an AppInsights."""
    yield from _factory(AppInsights)


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="session")
def certificates(authority, tmp_path_factory):
    """A server's `tls`: right for localhost, and wrong in each of three ways."""
    stranger = Authority(tmp_path_factory.mktemp("stranger"))
    return {"right": authority.issue("localhost"), "wrong name": authority.issue("other.test"),
            "wrong authority": stranger.issue("localhost"),
            "wrong root": stranger.issue("localhost", shows_root=True)}


@pytest.fixture
def statsd(tmp_path):
    with Statsd(tmp_path) as server:
        server.wait_until_ready()
        yield server


@pytest.fixture
def carbon(tmp_path):
    with Carbon(tmp_path) as server:
        server.wait_until_ready()
        yield server


@pytest.fixture
def proc(tmp_path):
    """A recorded /proc, for --proc-root, that the test may change."""
    return shutil.copytree(ROOT / "tests/fixtures/linux-vm/proc", tmp_path / "proc")


def _store(kind, tmp_path_factory):
    with kind(tmp_path_factory.mktemp("store")) as server:
        server.wait_until_ready()
        yield server


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """A module's tests share it, so each gives its agent a host of its own."""
    yield from _store(Prometheus, tmp_path_factory)


@pytest.fixture(scope="module")
def victoria(tmp_path_factory):
    """Likewise."""
    yield from _store(VictoriaMetrics, tmp_path_factory)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's files, which lies beside the checkout and is no part of it."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("../shared/data is missing")
    return folder
