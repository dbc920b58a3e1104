"""scripts/run without arguments, in a copy of its folder and a network of its own."""

import json
import pty
import re
import shutil
import sys
from itertools import islice

import pytest

from support import ROOT
from support.rights import unshare

OCCUPY = """import signal, socket
server = socket.create_server(("127.0.0.1", 9182))
print("ready", flush=True)
signal.pause()"""
FETCH = "import sys, urllib.request as r; print(r.build_opener(r.ProxyHandler({}))" \
        ".open(sys.argv[1]).read().decode())"


@pytest.fixture
def command(tacho, spawn, tmp_path):
    """The words that run it, where port 9182 is taken. The last is the script."""
    for folder in ["scripts", "build/linux"]:
        (tmp_path / folder).mkdir(parents=True)
    script = shutil.copy(ROOT / "scripts/run", tmp_path / "scripts")
    (tmp_path / "scripts/build").symlink_to(shutil.which("true"))
    (tmp_path / "build/linux/tacho").symlink_to(tacho.program)
    occupant = spawn([*unshare("--net", script="ip link set lo up"), sys.executable, "-c", OCCUPY])
    occupant.wait_for_line("ready")
    return ["nsenter", "--net", "--target", occupant.pid, script]


def test_two_copies_serve_beside_a_taken_port(command, spawn, tmp_path):
    copies = [spawn(command) for _ in range(2)]
    addresses = {copy.wait_for_line("the page is at", "stderr").split()[-1] for copy in copies}
    assert addresses == {"http://127.0.0.1:9183/", "http://127.0.0.1:9184/"}
    for address in addresses:
        client = spawn([*command[:-1], sys.executable, "-c", FETCH, f"{address}api/v1/info"])
        assert client.wait() == 0 and json.loads(client.stdout)["history"]
    for copy in copies:
        copy.wait_for_line("threads", count=2)
        assert copy.stop() == 0
        assert all(re.fullmatch(r"\S+:\S+\|g", line) for line in copy.lines())
    names = {path.name for path in tmp_path.glob("history/*.tacho")}
    assert names == {"agent.tacho", "agent-2.tacho"}


def test_a_terminal_is_told_the_address_after_each_round(command, spawn):
    ours, terminal = pty.openpty()
    with open(ours) as screen, open(terminal, "wb") as stdout:
        spawn(command, stdout=stdout)
        assert "The page is at http://127.0.0.1:9183/\n" in islice(screen, 2000)
