"""`tacho provider`, /installCounters and the counter DLL, on a Wine machine of their own."""

import shutil
import subprocess
from pathlib import Path
from signal import SIGKILL

import pytest

from support.apps import BATCH, BUSY, HITS, LATENCY, TEMPERATURE, App
from support.echo import COUNTERS, EVERYTHING, View, check_two_servers, port_of
from wine import ENV, windows_path

OBJECT = "Echo Server"
SERVICE = "tacho-echoserver-0df54f6f"
SERVICE_KEY = rf"HKLM\SYSTEM\CurrentControlSet\Services\{SERVICE}"
KEY = SERVICE_KEY + r"\Performance"
DLL = rf"C:\Program Files\tacho-providers\{SERVICE}.dll"


def overrides(loadperf):
    return {"WINEDLLOVERRIDES": f"{ENV['WINEDLLOVERRIDES']};loadperf={loadperf}"}


class Site:
    """The machine, with the stand-in for loadperf.dll and a stage."""

    def __init__(self, machine, wine, folder):
        self.machine = machine
        self.wine = wine
        self.stage = folder / "stage"
        self.echo = machine.build / "examples/echo-server.exe"
        self.small_app = machine.build / "tests/programs/small_app.exe"
        self.staged = machine.build / "tests/wine/tacho_staged.exe"
        drive = Path(machine.env["WINEPREFIX"]) / "drive_c"
        self.folder = drive / "Program Files/tacho-providers"
        self.dll = self.folder / f"{SERVICE}.dll"
        self.env = machine.env | overrides("native") | {
            "TACHO_STAGE": windows_path(self.stage), "TACHO_APP_DIR": windows_path(folder / "apps")}

        self.stage.mkdir()
        self.put("Counter.en", "2|System|4|Memory|230|Process|238|Processor||".replace("|", "\0"))
        self.put("Help.en", "\0")
        self.put("pinned", DLL)
        self.loadperf = drive / "windows/system32/loadperf.dll"

    def put(self, name, text=""):
        (self.stage / name).write_text(text, "utf-16le")

    def use_loadperf(self, file):
        self.loadperf.unlink()
        self.loadperf.symlink_to(file)

    def run(self, *args, **options):
        return self.wine.run(*args, env=self.env, **options)

    def serve(self, name, *options):
        server = self.wine.start("--port", 0, "--name", name, *options, program=self.echo,
                                 env=self.env)
        server.port = port_of(server)
        return server

    def publish(self, *names):
        return App(self.wine.start, *names, program=self.small_app, env=self.env)

    def install_by_switch(self):
        return self.run("/installCounters", program=self.echo)

    def watch(self, *args):
        return View(self.wine, *args, interval="200ms", program=self.staged, env=self.env)

    def calls(self):
        """What was logged since the last look."""
        log = self.stage / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [line.replace(" " + SERVICE, "") for line in lines]

    def set_value(self, name, kind, value):
        self.run("add", KEY, "/v", name, "/t", kind, "/d", value, "/f", program="reg")

    def is_clean(self):
        has_key = self.run("query", SERVICE_KEY, program="reg", status=None).returncode == 0
        return not has_key and not self.folder.exists()

    def first_index(self):
        return int(self.machine.registry(KEY)["First Counter"], 16)

    def ask_dll(self, *queries):
        caller = self.machine.build / "tests/wine/call_provider.exe"
        return self.run(DLL, *queries, program=caller).records()


@pytest.fixture
def site(booted_machine, wine, tmp_path):
    site = Site(booted_machine, wine, tmp_path)
    site.wines_loadperf = site.loadperf.resolve()
    site.use_loadperf(booted_machine.build / "tests/wine/loadperf_stand_in.dll")
    yield site
    wine.close()
    site.use_loadperf(site.wines_loadperf)
    booted_machine.run("delete", SERVICE_KEY, "/f", program="reg", status=None)
    shutil.rmtree(site.folder, ignore_errors=True)


def test_two_servers_show_exact_bytes_through_the_dll_and_the_registry(site):
    blue, green = site.serve("blue"), site.serve("green", "--logic-threads", 3)
    site.run("provider", "install", OBJECT)
    view = site.watch("--provider", "registry")
    check_two_servers(view, blue.port, green.port, lambda: green.stop(SIGKILL))
    # Segments that tacho reads itself have that label.
    assert "owner" not in view.process.stdout


def test_names_and_help_reach_the_readers(site):
    site.install_by_switch()
    site.serve("grün")
    lines = site.run("list", "--describe", "--provider", "registry", EVERYTHING,
                     program=site.staged).lines()
    assert {line for line in lines if line.startswith("\\")} == {
        rf"\{OBJECT}({instance})\{name}" for instance in ("grün", "_Total") for name in COUNTERS}
    assert any("Messages that wait for a business logic thread." in line for line in lines)


def test_tacho_shows_an_installed_object_once_and_from_its_segments(site):
    site.install_by_switch()
    site.serve("blue")
    view = site.watch()
    for _ in range(3):
        assert set(view.wait_for("blue", {"Bytes In/sec": 0})) == COUNTERS
    assert all("owner" in line for line in view.process.lines() if '"blue"' in line)
    assert view.process.stderr == ""


def test_the_dll_keeps_to_its_contract_and_leaks_nothing(site):
    site.install_by_switch()
    index = site.first_index()
    nothing = {"objects": 0, "bytes": 0, "instances": 0, "more data": 0, "leaked": [0, 0]}
    empty = nothing | {"objects": 1, "bytes": 64 + 26 * 40, "more data": 1}
    assert site.ask_dll("Global", f"2 {index} 4", "Costly", f"2 {index + 2}", "Foreign x") == [
        empty, empty, nothing, nothing, nothing]

    site.serve("odd")
    one_instance = 24 + 8 + 27 * 8
    assert site.ask_dll(index) == [
        empty | {"instances": 2, "bytes": empty["bytes"] + 2 * one_instance + 8}]

    site.set_value("Tacho Table", "REG_BINARY", "01ff")
    assert site.ask_dll("Global") == [nothing]


def test_both_ways_install_the_same_and_can_be_repeated(site):
    site.serve("blue")
    assert "Echo Server is installed" in site.run("provider", "install", "echo SERVER").stderr
    assert site.calls() == ["lodctr"]
    assert site.machine.registry(KEY)["Library"] == DLL
    assert site.dll.read_bytes() == (site.machine.build / "provider/provider.dll").read_bytes()

    assert "already installed" in site.run("provider", "install", OBJECT).stderr
    site.install_by_switch()
    assert site.calls() == []

    site.set_value("Disable Performance Counters", "REG_DWORD", 1)
    site.install_by_switch()
    assert site.calls() == ["unlodctr", "lodctr"]
    assert "Disable Performance Counters" not in site.machine.registry(KEY)

    assert "is uninstalled" in site.run("provider", "uninstall", OBJECT).stderr
    assert site.calls() == ["unlodctr"] and site.is_clean()
    assert "not installed" in site.run("provider", "uninstall", OBJECT).stderr


def test_a_changed_table_is_installed_anew_under_a_running_reader(site):
    site.install_by_switch()
    site.set_value("Tacho Table", "REG_BINARY", b"\1Echo Server\0\2Bytes In\0\0".hex())
    site.serve("blue")
    view = site.watch("--provider", "registry")
    assert set(view.wait_for("blue", {"Bytes In/sec": 0})) == {"Bytes In", "Bytes In/sec"}

    site.calls()
    site.run("provider", "install", OBJECT)
    assert [call for call in site.calls() if "lodctr" in call] == ["unlodctr", "lodctr"]
    assert set(view.wait_for("blue", {"Bytes Out/sec": 0})) == COUNTERS


def test_a_dll_that_is_loaded_is_renewed_and_keeps_its_indexes(site):
    site.install_by_switch()
    shipped, index = site.dll.read_bytes(), site.first_index()
    site.dll.write_bytes(shipped + b"another version")
    site.serve("blue")
    view = site.watch("--provider", "registry")
    view.wait_for("blue", {"Bytes In": 0})

    site.install_by_switch()
    assert site.dll.read_bytes() == shipped and site.first_index() == index
    assert len(list(site.folder.glob("*.old"))) == 1
    view.wait_for("blue", {"Bytes In": 0})


def test_the_dll_is_self_contained_and_its_folder_is_closed_to_others(site):
    site.folder.mkdir()
    site.folder.chmod(0o777)
    site.install_by_switch()
    assert site.folder.stat().st_mode & 0o007 == 0o005  # all that Wine keeps of an ACL

    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", site.dll], text=True)
    imports = {line.split()[-1].lower() for line in headers.splitlines() if "DLL Name:" in line}
    assert imports == {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "ntdll.dll"}
    assert site.dll.read_bytes() not in site.small_app.read_bytes()


def test_the_instance_to_go_by_must_be_running_and_beyond_doubt(site):
    def refusal(*operands, status=1):
        return site.run("provider", "install", *operands, status=status).stderr

    site.serve("blue")
    assert "Running now: Echo Server(blue) of " in refusal("Echo")
    assert "name the application's object" in refusal(status=2)
    site.publish(OBJECT, "impostor")
    assert "have different counters" in refusal(OBJECT)
    assert site.is_clean()
    site.run("provider", "install", OBJECT, "blue")
    assert site.ask_dll("Global")[0]["instances"] == 3


def test_a_second_object_has_its_own_dll_and_every_kind_of_counter(site):
    site.install_by_switch()
    site.serve("blue")
    # It gets its arguments in Wine's code page, and passes them on as UTF-8.
    app = site.publish("Zürich/Shop".encode().decode("cp1252"), "a")
    site.run("provider", "install", "Zürich/Shop")
    view = site.watch("--provider", "registry", r"\Zürich/Shop(a)\*")
    view.wait_for("a", {"Bytes In/sec": 0})

    def shows(counter, value, *call):
        app.do(*call)
        view.process.wait_until(lambda: any(
            values.get("a", {}).get(counter) == pytest.approx(value, rel=0.01)
            for values in view.rounds()), f"{counter} to be {value}")

    shows("Avg. sec/Request", 0.25, "observe", LATENCY, 250000000)
    shows("Temperature", -40, "set", TEMPERATURE, -40)
    shows("Avg. Items/Batch", 12, "observe", BATCH, 12)
    shows("% Hits", 100, "observe", HITS, 1)
    shows("Threads Busy", 1, "begin", BUSY)
    site.run("provider", "uninstall", "Zürich/Shop")
    assert set(view.wait_for("blue", {"Bytes In/sec": 0})) == COUNTERS


def test_without_rights_an_elevated_copy_does_it_and_its_answer_comes_back(site):
    def install(**options):
        site.put("unelevated")
        return site.run("provider", "install", OBJECT, program=site.staged, **options).stderr

    site.serve("blue")
    site.put("refuse")
    assert "cannot load the names" in install(status=1)
    assert site.calls() == ["load shell32.dll", "lodctr"] and site.is_clean()

    (site.stage / "refuse").unlink()
    assert "Echo Server is installed" in install()
    assert site.calls() == ["load shell32.dll", "lodctr"]
    assert "already installed" in install()
    assert site.calls() == []


def test_a_copy_that_got_no_rights_does_not_ask_in_turn(site):
    site.serve("blue")
    site.put("outsider")
    refusal = site.run("provider", "install", OBJECT, program=site.staged, status=1)
    assert "Run as administrator" in refusal.stderr
    assert site.calls() == ["load shell32.dll"] and site.is_clean()


def test_wines_own_loadperf_gives_no_indexes_and_that_is_said(site):
    site.use_loadperf(site.wines_loadperf)
    site.env |= overrides("builtin")
    site.serve("blue")
    assert "no indexes" in site.run("provider", "install", OBJECT).stderr
    assert site.ask_dll("Global")[0]["objects"] == 0
    site.run("/uninstallCounters", program=site.echo)
    assert site.is_clean()
