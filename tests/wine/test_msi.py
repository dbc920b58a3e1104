"""The MSI, under Wine's Windows Installer."""

import subprocess

import pytest

from support import ROOT
from wine import windows_path

MEMORY = r"\Memory\Available Bytes"


@pytest.fixture(scope="module")
def packages(windows_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    versions = {"older": "1.0.0", "newer": "1.1.0", "rebuilt": "1.1.0"}
    for name, version in versions.items():
        subprocess.run([ROOT / "packaging/windows/make-msi", windows_build, version,
                        folder / f"{name}.msi"], check=True)
    return {name: folder / f"{name}.msi" for name in versions}


class Installer:
    def __init__(self, machine, packages):
        self.machine = machine
        self.packages = packages

    def _run(self, program, *args, succeeds):
        """Returns the installer's log, whose name is the last argument."""
        log = self.machine.folder / "msiexec.log"
        result = self.machine.run(*args, windows_path(log), program=program, status=None,
                                  timeout=120)
        text = log.read_text(errors="replace")
        assert succeeds == (result.returncode == 0), f"{result}\n{text}"
        return text

    def msiexec(self, switch, package, succeeds=True, **properties):
        words = [f"{name}={value}" for name, value in properties.items()]
        return self._run("msiexec", switch, windows_path(self.packages[package]), *words, "/qn",
                         "/l*", succeeds=succeeds)

    def install_quoted(self, succeeds=True, **properties):
        words = [name + '="' + str(value).replace('"', '""') + '"'
                 for name, value in properties.items()]
        return self._run(self.machine.build / "tests/wine/install_product.exe",
                         windows_path(self.packages["older"]), " ".join(words), succeeds=succeeds)

    def versions(self):
        key = r"HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall"
        found = self.machine.run("query", key, "/s", program="reg", status=None).stdout
        return [line.split()[-1] for line in found.splitlines() if "DisplayVersion" in line]


@pytest.fixture
def installer(machine, packages):
    installer = Installer(machine, packages)
    yield installer
    for package in packages.values():
        if installer.versions():
            machine.run("/x", windows_path(package), "/qn", program="msiexec", status=None)


def gauges_to(statsd, key):
    return {"HOSTNAME": "127.0.0.1", "PORT": statsd.port, "FORMAT": "StatsD", "KEY": key,
            "SAMPLEINTERVAL": "00:00:01", "COUNTERNAMES": MEMORY}


def wait_for_memory(statsd, key):
    def found():
        return [value for name, value in statsd.gauges().items()
                if name.startswith(f"{key}.") and name.endswith(".memory.available_bytes")]

    return statsd.wait_until(found, f"the gauge under {key}")[0]


def test_it_installs_upgrades_keeping_an_edited_config_and_uninstalls(installer, machine, statsd):
    installer.msiexec("/i", "older", **gauges_to(statsd, "PerfTap"))
    assert machine.state() == "running"
    assert wait_for_memory(statsd, "PerfTap") > 0

    edited = machine.config.read_text().replace("'PerfTap'", "'Edited'")
    machine.config.write_text(edited)
    assert "has been edited" in installer.msiexec("/i", "newer", **gauges_to(statsd, "Other"))
    assert machine.config.read_text() == edited
    assert installer.versions() == ["1.1.0"]
    assert machine.state() == "running"
    wait_for_memory(statsd, "Edited")

    installer.msiexec("/x", "newer")
    assert machine.state() == "not installed"
    assert "tacho.exe" not in machine.run(program="tasklist").stdout
    assert not (machine.programs / "tacho.exe").exists()
    assert machine.config.read_text() == edited


def test_defaults_are_perftaps(installer, machine, udp_collector):
    collector = udp_collector()
    installer.msiexec("/i", "older", HOSTNAME="127.0.0.1", PORT=collector.port)
    assert "interval: '5s'\ncollect:\n  - set: 'system'\n" in machine.config.read_text()
    collector.wait_for_line(r"^[^.]+\.processor\._total\.pct_processor_time:[\d.]+\|kv$")


def test_only_the_same_or_a_newer_version_replaces_it(installer, machine, statsd):
    installer.msiexec("/i", "newer", **gauges_to(statsd, "First"))
    config = machine.config.read_text()
    installer.msiexec("/i", "rebuilt")
    assert "NEWERFOUND = {" in installer.msiexec("/i", "older", succeeds=False)
    assert installer.versions() == ["1.1.0"]
    assert machine.config.read_text() == config
    assert machine.state() == "running"


def test_values_stay_text(installer, machine, statsd, tmp_path):
    file = tmp_path / "a b [PORT] %TEMP%.counters"
    file.write_text("\\System\\Processes\n")
    paths = [r'\Process(a "b" [PORT] {x} %PATH% ${HOME};it' + "'s)\\% User Time",
             r"\LogicalDisk(C:\)\Free Megabytes", MEMORY]
    installer.install_quoted(**gauges_to(statsd, "[PORT]") | {
        "COUNTERNAMES": ";".join(paths), "DEFINITIONPATHS": windows_path(file)})
    config = machine.config.read_text()
    for text in [*paths, "\\System\\Processes", "[PORT]"]:
        assert "'" + text.replace("'", "''").replace("${", "$${") + "'\n" in config
    wait_for_memory(statsd, "PORT")  # StatsD drops brackets.


@pytest.mark.parametrize("properties, cause", [
    ({"HOSTNAME": ""}, "HostName is required"),
    ({"PORT": "65536"}, "from 1 to 65535"),
    ({"DEFINITIONPATHS": "C:\\no such\\"}, "'C:\\no such\\' is neither"),
    ({"KEY": 'a" --host "b'}, "found 'a\" --host \"b'"),
])
def test_a_bad_value_fails_the_installation(installer, machine, statsd, properties, cause):
    assert cause in installer.install_quoted(succeeds=False, **gauges_to(statsd, "x") | properties)
    assert installer.versions() == []
    assert machine.state() == "not installed"
    assert not machine.config.exists()
