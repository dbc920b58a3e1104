"""`tacho service` against Wine's service manager, and what the program file itself declares.

Wine applies neither the account nor ACLs, and never restarts a service."""

import os
import re
import shutil
import subprocess
from hashlib import sha1
from struct import unpack

import pytest

from machine import SERVICE_KEY
from support import ROOT
from support.rights import NOBODY, need_root
from support.waiting import wait_for
from wine import windows_path

MEMORY = r"\Memory\Available Bytes"
KNOWN_DLLS = {"advapi32", "kernel32", "msvcrt", "ntdll", "psapi", "shell32", "user32", "ws2_32"}


def install(machine, statsd, *args, **options):
    return machine.run("service", "install", "--to", f"statsd://{statsd.address}", "-c", MEMORY,
                       "-i", "200ms", "--host", "web01", *args, **options)


def test_the_service_is_installed_sends_stops_starts_and_is_removed(machine, statsd):
    assert machine.run("service", "status", status=1).stdout == "not installed\n"
    assert "not installed" in machine.run("service", "start", status=1).stderr

    assert "warning" not in install(machine, statsd).stderr
    assert sorted(os.listdir(machine.data)) == ["logs", "state", "tacho.yaml"]
    assert machine.run("service", "status").stdout == "running\n"
    assert statsd.wait_for_gauge("web01.memory.available_bytes") > 0
    values = machine.registry(SERVICE_KEY)
    assert values["ImagePath"] == r'"C:\Program Files\tacho\tacho.exe" service run'
    assert values["ObjectName"] == r"NT AUTHORITY\NetworkService"
    assert values["Start"] == "0x2"
    assert (machine.programs / "tacho.exe").read_bytes() == \
        (machine.build / "tacho.exe").read_bytes()

    for action, state in ("stop", "stopped"), ("start", "running"):
        for _ in range(2):
            machine.run("service", action)
        assert machine.state() == state

    for _ in range(2):
        machine.run("service", "uninstall")
    assert machine.state() == "not installed"
    assert "tacho.exe" not in machine.run(program="tasklist").stdout
    assert machine.config.exists() and (machine.data / "logs/tacho.log").exists()


def test_installing_makes_the_folder_of_applications_and_follows_no_link(machine, statsd, tmp_path):
    for _ in range(2):
        assert "warning" not in install(machine, statsd).stderr
        assert os.listdir(machine.apps) == ["keep"]

    shutil.rmtree(machine.apps)
    machine.apps.symlink_to(tmp_path, target_is_directory=True)
    assert "tacho-apps is a junction or a link" in install(machine, statsd).stderr
    assert machine.state() == "running" and not (tmp_path / "keep").exists()


def test_installing_again_replaces_only_an_unedited_config(machine, statsd):
    install(machine, statsd)
    install(machine, statsd, "--host", "second")
    statsd.wait_for_gauge("second.memory.available_bytes")

    edited = machine.config.read_text().replace("second", "edited")
    machine.config.write_text(edited)
    assert "tacho.yaml.new" in install(machine, statsd, "--host", "third").stderr
    assert machine.config.read_text() == edited
    statsd.wait_for_gauge("edited.memory.available_bytes")


def test_a_parameter_change_reloads_the_config_and_keeps_the_log(machine, statsd):
    install(machine, statsd)
    machine.config.write_text(machine.config.read_text().replace("web01", "renamed"))
    machine.run("tacho", program=machine.build / "tests/wine/change_parameters.exe")
    statsd.wait_for_gauge("renamed.memory.available_bytes")
    wait_for(lambda: "settings reloaded" in machine.log(), machine.log)


def test_a_service_that_is_stuck_reading_its_config_still_starts_and_stops(machine, statsd):
    install(machine, statsd)
    machine.run("service", "stop")
    machine.config.unlink()
    os.mkfifo(machine.config)
    with open(machine.config, "r+b", buffering=0):
        machine.run("service", "start")
        machine.run("service", "stop")
        assert machine.state() == "stopped"
        assert "tacho.exe" not in machine.run(program="tasklist").stdout


@pytest.mark.parametrize("addition, cause", [
    ("intervall: 5s\n", "intervall"),
    ("log: {file: 'Q:\\absent\\x.log'}\n", "cannot open the log file"),
])
def test_a_failure_to_start_reaches_the_event_log(machine, statsd, addition, cause):
    install(machine, statsd)
    machine.run("service", "stop")
    machine.config.write_text(machine.config.read_text() + addition)
    machine.run("service", "start", status=None)
    wait_for(lambda: any(cause in event for event in machine.error_events()), "the event")
    wait_for(lambda: machine.state() == "failed", "the state")
    assert cause in machine.log()
    source = machine.registry(r"HKLM\SYSTEM\CurrentControlSet\Services\EventLog\Application\tacho")
    assert source["EventMessageFile"] == r"C:\Program Files\tacho\tacho.exe"


@pytest.mark.parametrize("entry", ["", "logs", "tacho.yaml"])
def test_what_another_user_made_is_refused(machine, statsd, entry):
    need_root()
    (machine.data / "logs").mkdir(parents=True)
    machine.config.write_text(f"send: statsd://{statsd.address}\n")
    os.chown(machine.data / entry, NOBODY, NOBODY)
    assert "was made by another user" in install(machine, statsd, status=1).stderr
    assert machine.state() == "not installed"


@pytest.mark.parametrize("entry", ["", "logs"])
def test_a_junction_is_refused(machine, statsd, tmp_path, entry):
    (tmp_path / "elsewhere").mkdir()
    (machine.data / entry).parent.mkdir(exist_ok=True)
    (machine.data / entry).symlink_to(tmp_path / "elsewhere")
    assert "is a junction or a link" in install(machine, statsd, status=1).stderr
    assert not os.listdir(tmp_path / "elsewhere")


def test_the_service_sid_is_the_one_that_windows_derives_from_the_name(windows_build):
    def sid_of(name):
        digest = sha1(name.upper().encode("utf-16-le")).digest()
        return "S-1-5-80-" + "-".join(map(str, unpack("<5I", digest)))

    assert sid_of("TrustedInstaller").startswith("S-1-5-80-956008885-3418522649-")
    assert sid_of("tacho").encode() in (windows_build / "tacho.exe").read_bytes()


def test_the_program_imports_only_known_dlls(windows_build):
    headers = subprocess.check_output(
        ["x86_64-w64-mingw32-objdump", "-p", windows_build / "tacho.exe"], text=True)
    imports = set(re.findall(r"dll name: (\S+)\.dll", headers.lower()))
    assert "kernel32" in imports and imports <= KNOWN_DLLS


def test_a_dll_beside_the_program_is_not_loaded(wine, windows_build, tmp_path):
    program = shutil.copy(windows_build / "tacho.exe", tmp_path)
    shutil.copy(windows_build / "tests/wine/replay_provider.dll", tmp_path / "iphlpapi.dll")
    result = wine.run("list", r"\Network Interface(*)\*", "--provider", "native", program=program,
                      env={"WINEDLLOVERRIDES": "winedbg.exe=;iphlpapi=n,b",
                           "WINEDEBUG": "-all,+loaddll"})
    loaded = re.findall(r'loaded l"(.*iphlpapi.dll)"', result.stderr.lower())
    assert set(loaded) == {r"c:\\windows\\system32\\iphlpapi.dll"}


def test_the_program_has_its_version_manifest_and_message(wine, windows_build):
    version = wine.run("--version").stdout.split()[1]
    found = wine.run(windows_path(windows_build / "tacho.exe"),
                     program=windows_build / "tests/wine/show_resources.exe").stdout
    assert f"version {version}.0" in found
    assert "message [argument]" in found
    assert (ROOT / "packaging/windows/tacho.manifest").read_text() in found.replace("\r\n", "\n")
