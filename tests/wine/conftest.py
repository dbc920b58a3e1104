"""Fixtures of the tests that run tacho.exe under Wine. `scripts/test windows` sets them up.

The build is $TACHO_WINDOWS_BUILD, or else build/test-windows. $WINEPREFIX must name a prefix that
the tests may change. The fixtures of the end-to-end tests are here too: `tacho` is the Linux build.
"""

import os
import shutil
from pathlib import Path

import pytest

from machine import Machine
from stage import Stage
from support import ROOT
from tests.e2e.conftest import (  # noqa: F401
    appinsights, authority, certificates, http_server,
    shared_data, spawn, statsd, tacho, tcp_collector, udp_collector)
from wine import Wine, windows_path

REPLAY_KEY = r"HKLM\SYSTEM\CurrentControlSet\Services\TachoReplay"


@pytest.fixture(scope="session")
def windows_build():
    build = Path(os.environ.get("TACHO_WINDOWS_BUILD", ROOT / "build/test-windows")).resolve()
    assert (build / "tacho.exe").exists(), f"{build} is not built; use scripts/test windows"
    assert "WINEPREFIX" in os.environ, "set WINEPREFIX, or use scripts/test windows"
    return build


@pytest.fixture
def wine(windows_build, tmp_path):
    """wine.run(*args, status=0) and wine.start(*args) run tacho.exe, or another `program`."""
    with Wine(windows_build / "tacho.exe", tmp_path) as runner:
        yield runner


@pytest.fixture(scope="session")
def replay_provider(windows_build, tmp_path_factory):
    """Registers the counter DLL that replays blocks. Without a stage it gives nothing."""
    library = windows_build / "tests/wine/replay_provider.dll"
    with Wine(windows_build / "tacho.exe", tmp_path_factory.getbasetemp()) as runner:
        runner.set_values(REPLAY_KEY + r"\Performance", {
            "Library": windows_path(library), "Open": "replay_open",
            "Collect": "replay_collect", "Close": "replay_close"})
        runner.delete_afterwards(REPLAY_KEY)
        yield


@pytest.fixture
def stage(wine, windows_build, replay_provider, shared_data, tmp_path):  # noqa: F811
    """A Stage with the English name table of a real machine, and as yet no objects."""
    programs = windows_build / "tests/wine"
    stage = Stage(wine, programs, shared_data / "perfblocks", tmp_path / "stage")
    stage.set_names()
    return stage


@pytest.fixture
def known_load(wine, windows_build, tmp_path):
    """known_load(name, *args) starts programs/known_load.c under that name, and waits until it is
    idle. Gives its pid and the processor time that it has used, in 100 ns."""
    def start(name, *args):
        program = tmp_path / f"{name}.exe"
        if not program.exists():
            shutil.copy(windows_build / "tests/wine/known_load.exe", program)
        pid, ticks = wine.start(*args, program=program).wait_for_line(r"\d+ \d+").split()
        return int(pid), int(ticks)

    return start


@pytest.fixture(scope="session")
def booted_machine(windows_build, tmp_path_factory):
    with Machine(windows_build, tmp_path_factory.mktemp("machine")) as booted:
        yield booted


@pytest.fixture
def machine(booted_machine):
    """A Machine on which tacho is not installed."""
    yield booted_machine
    booted_machine.reset()
