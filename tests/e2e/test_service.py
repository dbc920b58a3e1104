"""`tacho service` on Linux. Each command runs in a private mount namespace, where /etc, /run and
/usr/local are the test's own folders and systemctl is a stand-in. systemd's other tools are real.
"""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from support import ROOT
from support.network import free_port, is_listening
from support.rights import need_root, unshare
from support.tacho import Tacho

MEMORY = r"\Memory\Available Bytes"
NOWHERE = "statsd://127.0.0.1:9"
COPY = "/usr/local/lib/tacho/tacho"
AS_SERVICE = ["setpriv", "--reuid=tacho", "--regid=tacho", "--init-groups", "--no-new-privs"]
MOUNTS = """set -e
for folder in etc run usr/local; do mount --bind "$0/$folder" "/$folder"; done
PATH=/usr/local/bin:$PATH exec "$@"
"""


class Machine:
    def __init__(self, tacho, root):
        self.tacho = tacho
        self.root = root
        self.enter = [*unshare("--mount"), "sh", "-c", MOUNTS, root]
        self.config = root / "etc/tacho/tacho.yaml"
        self.unit = root / "etc/systemd/system/tacho.service"
        for folder in "etc/systemd/system", "run/systemd/system", "usr/local/bin", "usr/local/lib":
            (root / folder).mkdir(parents=True)
        (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
        (root / "etc/group").write_text("root:x:0:\n")
        shutil.copy(Path(__file__).with_name("support") / "systemctl", root / "usr/local/bin")
        # As a download would be, it is where anyone can change it.
        self.download = self.place("run/downloads", 0o777)

    def place(self, folder, mode):
        (self.root / folder).mkdir()
        (self.root / folder).chmod(mode)
        shutil.copy(self.tacho.program, self.root / folder / "tacho")
        return f"/{folder}/tacho"

    def start(self, *command, **options):
        """Like the fixture tacho, it fails the test on a crash or a sanitizer's report."""
        runner = self.tacho.enter_context(Tacho(command[0], self.tacho.folder))
        return runner.start(*command[1:], under=self.enter, **options)

    def run(self, *command, status=0, **options):
        return self.start(*command, **options).finish(status)

    def service(self, *args, **options):
        return self.run(self.download, "service", *args, **options)

    def changes(self):
        """What systemctl has been told to do since this was last asked."""
        calls = self.root / "run/calls"
        lines = calls.read_text().splitlines() if calls.exists() else []
        calls.unlink(missing_ok=True)
        return [line.split()[0] for line in lines if not line.startswith("show")]

    def names_sent(self, *args):
        lines = self.run(self.download, "run", *args, "--dry-run", "-n", "1", "-i", "100ms").lines()
        assert lines
        return sorted(re.sub(r":[-\d.]+\|", "|", line) for line in lines)


@pytest.fixture
def machine(tacho, tmp_path):
    need_root()
    return Machine(tacho, tmp_path / "root")


@pytest.fixture
def sleeper(spawn, tmp_path):
    """A process of another user than the service's."""
    return spawn([shutil.copy("/bin/sleep", tmp_path / "roots-sleeper"), "600"])


def test_the_service_is_installed_stopped_started_and_removed(machine):
    assert machine.service("status", status=1).stdout == "not installed\n"
    assert "not installed" in machine.service("start", status=1).stderr

    machine.service("install", "--to", NOWHERE, umask=0o077)
    assert machine.changes() == ["daemon-reload", "enable", "start"]
    assert machine.service("status").stdout == "running\n"
    assert machine.config.read_text().splitlines()[2:] == [
        "send:", f"  - url: '{NOWHERE}'", "interval: '1s'", "collect:", "  - set: 'system'"]
    assert f'ExecStart="{COPY}" service run\n' in machine.unit.read_text()
    machine.run(*AS_SERVICE, COPY, "check", "/etc/tacho/tacho.yaml")

    machine.service("stop")
    assert machine.service("status", status=1).stdout == "stopped\n"
    machine.service("install")
    machine.changes()

    for _ in range(2):
        machine.service("uninstall")
    assert machine.changes() == ["stop", "disable", "daemon-reload"]
    assert not machine.unit.exists() and not os.listdir(machine.root / "usr/local/lib")
    assert machine.config.exists()


def test_the_unit_is_valid_and_hardened_with_a_program_that_stays_in_place(machine):
    program = machine.place("usr/local/100% $a b", 0o755)
    machine.run(program, "service", "install", "--to", NOWHERE)
    assert 'ExecStart="/usr/local/100%% $a b/tacho"' in machine.unit.read_text()
    assert machine.run("systemd-analyze", "verify", machine.unit).stderr == ""
    machine.run("systemd-analyze", "security", "--offline=true", "--threshold=25", machine.unit)


def test_the_service_account_sends_and_reloads_but_changes_nothing(machine, statsd, sleeper):
    machine.service("install", "--to", f"statsd://{statsd.address}", "-i", "200ms", "--host", "a",
                    "-c", r"\Process(roots-sleeper)\Working Set",
                    "-c", r"\LogicalDisk(_Total)\Free Mega*")
    service = machine.start(*AS_SERVICE, "--bounding-set=-all", COPY, "service", "run")
    assert statsd.wait_for_gauge("a.process.roots-sleeper.working_set") > 0
    assert statsd.wait_for_gauge("a.logicaldisk._total.free_megabytes") > 0

    # As editors do, with a new file in place of the old.
    machine.run("sed", "-i", "s/host: 'a'/host: b/", "/etc/tacho/tacho.yaml")
    service.signal(signal.SIGHUP)
    statsd.wait_for_gauge("b.process.roots-sleeper.working_set")
    assert service.stop() == 0

    for path in COPY, "/etc/tacho", "/etc/tacho/tacho.yaml":
        machine.run(*AS_SERVICE, "test", "-w", path, status=1)
    machine.run("setpriv", "--reuid=1234", "--regid=1234", "--clear-groups",
                "test", "-r", "/etc/tacho/tacho.yaml", status=1)


def test_the_drop_ins_capabilities_add_the_io_of_other_users(machine, sleeper):
    machine.service("install", "--to", NOWHERE)
    drop_in = (ROOT / "packaging/linux/drop-ins/processes.conf").read_text()
    names = re.search(r"AmbientCapabilities=(.*)", drop_in)[1]
    capabilities = names.lower().replace("cap_", "+").replace(" ", ",")

    def watch(*rights):
        return machine.start(*AS_SERVICE, *rights, COPY, "watch", r"\Process(roots-sleeper)\*",
                             "-i", "200ms", "--format", "json")

    with watch("--bounding-set=-all") as without:
        without.wait_for_line("% Processor Time", count=3)
        assert "IO Read Bytes" not in without.stdout
    watch(f"--inh-caps={capabilities}", f"--ambient-caps={capabilities}").wait_for_line("IO Read B")


def test_the_service_serves_metrics_as_run_does(machine):
    port = free_port()
    machine.service("install", "--listen", port, "-c", MEMORY, "-i", "200ms")
    service = machine.start(*AS_SERVICE, COPY, "service", "run")
    service.wait_until(lambda: is_listening(port), "the server")


def test_install_takes_every_setting_that_run_takes(tacho):
    def flags(command):
        return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", tacho.run(command, "-h").stdout, re.M))

    for_replays = {"--from", "--since", "--until", "--every", "--give-up", "--timezone",
                   "--encoding", "--date-order", "--decimal"}
    assert flags("run") - flags("service") - for_replays == {
        "--samples", "--for", "--dry-run", "--echo"}


def test_what_the_service_writes_goes_in_its_folders_or_is_warned_of(machine):
    result = machine.service("install", "--to", "graphite://127.0.0.1:9", "--spool", "queue",
                             "--log-file", "/var/log/tacho.log")
    assert "dir: '/var/lib/tacho/queue'" in machine.config.read_text()
    assert "/var/log/tacho.log is outside /var/log/tacho," in result.stderr


@pytest.mark.parametrize("folder, is_warned_of", [("etc/tacho", False), ("etc/tachometer", True)])
def test_a_secret_that_is_not_beside_the_config_is_warned_of(machine, folder, is_warned_of):
    (machine.root / folder).mkdir(0o750)
    (machine.root / folder / "token").write_text("secret")
    result = machine.service("install", "--to",
                             f"otlp+https://127.0.0.1:9/#token_file=/{folder}/token")
    assert ("you must let the service read it" in result.stderr) == is_warned_of


def test_an_edited_config_is_kept_and_an_unedited_one_replaced(machine):
    machine.service("install", "--to", NOWHERE, "--host", "first")
    machine.service("install", "--to", NOWHERE, "--host", "second")
    edited = machine.config.read_text() + "# mine\n"
    assert "second" in edited and "first" not in edited

    machine.config.write_text(edited)
    assert "tacho.yaml.new" in machine.service("install", "--to", NOWHERE, "--host=third").stderr
    assert machine.config.read_text() == edited
    assert "third" in machine.config.with_suffix(".yaml.new").read_text()

    machine.config.write_text(edited + "intervall: 5s\n")
    machine.changes()
    assert "nothing is changed" in machine.service("install", status=1).stderr
    assert machine.changes() == []


def test_a_perftap_config_sends_the_same_once_its_folder_is_gone(machine, tmp_path):
    folder = tmp_path / "PerfTap"
    (folder / "CounterDefinitions").mkdir(parents=True)
    (folder / "CounterDefinitions/mine.counters").write_text(f"{MEMORY}\n\\System\\Proc*\n")
    (folder / "App.config").write_text(r"""<configuration>
        <perfTapCounterSampling><definitionFilePaths>
            <definitionFile path="CounterDefinitions\\mine.counters"/>
        </definitionFilePaths></perfTapCounterSampling>
        <nanoTubePublishing hostName="127.0.0.1" prefixKey="PerfTap" format="StatSite"/>
        </configuration>""")
    before = machine.names_sent(folder / "App.config")
    machine.service("install", folder / "App.config")
    shutil.rmtree(folder)
    assert machine.names_sent(machine.config) == before


@pytest.mark.parametrize("args, status, message", [
    ([], 2, "expected install"),
    (["instal"], 2, "did you mean 'install'"),
    (["start", "--to", NOWHERE], 2, "takes no config and no options"),
    (["install"], 2, "there is no /etc/tacho/tacho.yaml yet"),
    (["install", "-c", MEMORY], 2, "nowhere to send"),
    (["install", "--to", NOWHERE, "-i", "1ms"], 2, "--interval"),
    (["install", "--to", NOWHERE, "--host", "a\nb"], 1, "control character"),
    (["install", "absent.yaml"], 1, "absent.yaml"),
    (["install", "a.yaml", "--perftap", "HostName=localhost"], 2, "not both"),
    (["install", "--perftap", "HostNmae=localhost"], 2, "did you mean 'HostName'"),
])
def test_a_mistake_changes_nothing(machine, args, status, message):
    assert message in machine.service(*args, status=status).stderr
    assert machine.changes() == []
    assert sorted(os.listdir(machine.root / "etc")) == ["group", "passwd", "systemd"]


@pytest.mark.parametrize("owner, mode, message", [
    (1234, 0o755, "/etc/tacho is not a folder of root's"),
    (0, 0o777, "others than root can write in /etc/tacho"),
    (0, 0o775, "others than root can write in /etc/tacho"),
])
def test_a_config_that_another_user_could_have_put_there_is_not_read(machine, owner, mode, message):
    machine.config.parent.mkdir()
    machine.config.parent.chmod(mode)
    os.chown(machine.config.parent, owner, 1234)
    machine.config.write_text(f"send: {NOWHERE}\nintervall: 5s\n")
    refusal = machine.service("install", status=1).stderr
    assert message in refusal and "intervall" not in refusal
    assert machine.changes() == []


def test_an_upgrade_that_cannot_replace_the_program_leaves_the_service_running(machine):
    machine.service("install", "--to", NOWHERE)
    (machine.root / COPY[1:]).write_text("an older version")
    (machine.root / f"{COPY[1:]}.tmp").mkdir()
    assert COPY in machine.service("install", status=1).stderr
    assert machine.service("status").stdout == "running\n"


def test_a_service_that_fails_at_once_is_reported(machine):
    (machine.root / "run/fails").touch()
    assert "journalctl -u tacho" in machine.service("install", "--to", NOWHERE, status=1).stderr
    assert machine.service("status", status=1).stdout == "failed\n"


def test_what_stands_in_the_way_is_named(machine):
    def refusal(*under):
        return machine.run(*under, machine.download, "service", "install", "--to", NOWHERE,
                           status=1).stderr

    assert "only root" in refusal("setpriv", "--reuid=1234")
    (machine.root / "run/refuses").touch()
    assert "systemctl daemon-reload failed: Failed to daemon-reload: Access denied" in refusal()
    (machine.root / "usr/local/lib").chmod(0o777)
    assert "others than root can change" in refusal()
    shutil.rmtree(machine.root / "run/systemd")
    assert "systemd is not running" in refusal()
    assert "systemd is not running" in machine.service("status", status=1).stderr
