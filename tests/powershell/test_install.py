"""packaging/Install.ps1 under PowerShell 7, which $TACHO_POWERSHELL names, with stand_ins.ps1."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from support import ROOT
from support.process import Process

SCRIPT = ROOT / "packaging/Install.ps1"
PACKAGE = bytes(range(256))
DEFAULTS = 'PORT="8125" SAMPLEINTERVAL="00:00:05" FORMAT="StatSite" DEFINITIONPATHS="system"'


class Run:
    """Runs `command`, in which $install is the script, and keeps what came of it."""

    def __init__(self, folder, command, answer=""):
        program = os.environ.get("TACHO_POWERSHELL")
        if not program:
            pytest.skip("needs PowerShell, which scripts/test installs with micromamba")
        (folder / "a [1].msi").write_bytes(PACKAGE)
        (folder / "temp").mkdir()
        (folder / "calls.jsonl").touch()
        (folder / "test.ps1").write_text(f"""
            . '{Path(__file__).with_name("stand_ins.ps1")}'
            $install = '{SCRIPT}'
            $msi = 'a [1].msi'
            try {{ {command} | ForEach-Object {{ ConvertTo-Json -Compress $_ }} }}
            catch {{ [Console]::Error.Write($_.Exception.Message); exit 1 }}""")
        env = {"STAND_IN_FOLDER": folder, "STAND_IN_ANSWER": answer, "TMPDIR": folder / "temp",
               "SystemRoot": r"C:\Windows", "HOME": folder, "no_proxy": "127.0.0.1",
               "POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off"}
        with Process([program, "-NoProfile", "-NonInteractive", "-File", "test.ps1"], cwd=folder,
                     env=env) as process:
            assert process.wait(120) == bool(process.stderr), process
        assert not list((folder / "temp").glob("tacho-*"))
        self.error = process.stderr
        self.results = [json.loads(line) for line in process.lines() if line.startswith("{")]
        self.calls = list(map(json.loads, (folder / "calls.jsonl").read_text().splitlines()))

    def properties(self):
        assert self.error == ""
        call = self.calls[-1]
        assert call["program"] == r"C:\Windows\System32\msiexec.exe"
        assert bytes.fromhex(call["package"]) == PACKAGE
        return re.fullmatch(r'/i "[^"]+" (.*) /qn /norestart /l\* "[^"]+"', call["arguments"])[1]

    def outcomes(self):
        return [tuple(result.values()) for result in self.results]


def test_defaults_are_perftaps(tmp_path):
    run = Run(tmp_path, "& $install $msi @{hostname = 'localhost'}")
    assert run.properties() == f'HOSTNAME="localhost" {DEFAULTS}'
    assert [outcome[1:] for outcome in run.outcomes()] == [(True, 0, "installed")]


def test_every_option_arrives_as_text(tmp_path):
    run = Run(tmp_path, r"""& $install $msi -ComputerName new @{
        Server = 'localhost'; Port = 9125; Key = 'K'; Format = 'StatsD'; DefinitionPaths = @()
        SampleInterval = [timespan]::FromSeconds(90)
        CounterNames = '\A(x "y" $z)\% B', '\C(D:\)\[E]\'}""")
    assert run.properties() == (
        'HOSTNAME="localhost" PORT="9125" KEY="K" SAMPLEINTERVAL="00:01:30" FORMAT="StatsD" '
        r'DEFINITIONPATHS=";" COUNTERNAMES="\A(x ""y"" $z)\% B;\C(D:\)\[E]\"')


def test_a_missing_host_name_is_asked_for(tmp_path):
    run = Run(tmp_path, "& $install $msi", answer="localhost")
    assert "Host name" in run.calls[0]["prompt"]
    assert run.properties() == f'HOSTNAME="localhost" {DEFAULTS}'


@pytest.mark.parametrize("arguments, message", [
    ("$msi @{HostName = 'localhost'; Prot = 1}", "unknown key 'Prot'; the keys are HostName, Port"),
    ("$msi @{Keys = 'x'}", "unknown key 'Keys'"),
    ("$msi", "HostName is required"),
    ("absent.msi @{HostName = 'localhost'}", "absent.msi"),
    ("$msi -Upgrade", "not installed; leave out -Upgrade"),
    ("$msi -Upgrade -Uninstall", "Parameter set"),
    ("-Uninstall -ComputerName @()", "ComputerName"),
])
def test_a_mistake_runs_nothing(tmp_path, arguments, message):
    run = Run(tmp_path, f"& $install {arguments}")
    assert message in run.error
    assert not [call for call in run.calls if "program" in call]


def test_an_upgrade_asks_nothing_and_sets_nothing(tmp_path):
    run = Run(tmp_path, "& $install $msi -Upgrade -ComputerName old")
    assert run.properties() == ""
    assert run.outcomes() == [("old", True, 0, "upgraded")]


def test_uninstalling_needs_no_package(tmp_path):
    run = Run(tmp_path, "& $install -Uninstall -ComputerName old, new")
    assert [call["arguments"].split(" /qn")[0] for call in run.calls] == ["/x {TACHO}"]
    assert run.outcomes() == [("old", True, 0, "uninstalled"),
                              ("new", True, None, "was not installed")]


def test_each_machine_is_tried_and_has_its_outcome(tmp_path):
    run = Run(tmp_path, """& $install $msi @{HostName = 'localhost'} -ComputerName down, bad, new `
        -Credential ([pscredential]::new('ops', [securestring]::new()))""")
    assert run.outcomes() == [("down", False, None, "WinRM cannot reach down"),
                              ("bad", False, 1603, "msiexec failed; Port: wrong"),
                              ("new", True, 0, "installed")]
    assert re.fullmatch(r"Failed on down \(.*\), bad \(.*\)", run.error)
    assert [call["user"] for call in run.calls if "user" in call] == ["ops", "ops"]


def test_an_error_of_windows_installer_itself_is_passed_on(tmp_path):
    run = Run(tmp_path, "& $install $msi @{HostName = 'localhost'} -ComputerName denied")
    assert run.outcomes() == [("denied", False, 1603, "msiexec failed; Error 1925. No privileges.")]


@pytest.mark.parametrize("arguments", ["-Uninstall", "$msi -Upgrade"])
def test_a_32_bit_powershell_does_not_take_tacho_for_absent(tmp_path, arguments):
    run = Run(tmp_path, f"$env:PROCESSOR_ARCHITEW6432 = 'AMD64'; & $install {arguments}")
    assert "32-bit PowerShell" in run.error


def test_the_documented_line_installs_from_a_server(tmp_path):
    (tmp_path / "Install.ps1").write_bytes(SCRIPT.read_bytes())
    (tmp_path / "tacho.msi").write_bytes(PACKAGE)
    line = re.search(r"^& \(\[scriptblock.*", (ROOT / "docs/service.md").read_text(), re.M)[0]
    with Process([sys.executable, "-um", "http.server", "--bind", "127.0.0.1", "0"],
                 cwd=tmp_path) as server:
        address = re.search(r"http://[\d.:]+", server.wait_for_line("http://"))[0]
        run = Run(tmp_path, line.replace("https://files.example", address))
    assert run.properties() == f'HOSTNAME="metrics.example" {DEFAULTS}'


def test_the_script_is_ascii_as_windows_powershell_needs_without_a_byte_order_mark():
    assert SCRIPT.read_bytes().isascii()
