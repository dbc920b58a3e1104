"""The Debian packages, made from the build under test. dpkg installs them in a private mount
namespace, where what is written to /etc, /usr and /var goes to memory and no systemd runs.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support import ROOT
from support.apps import App

pytestmark = pytest.mark.unsanitized

CONFIG = "/etc/tacho/tacho.yaml"
MOUNTS = """set -e
mount -t tmpfs tmpfs /run
for folder in etc usr var; do
    mkdir /run/$folder /run/$folder.work
    mount -t overlay -o lowerdir=/$folder,upperdir=/run/$folder,workdir=/run/$folder.work \
        overlay /$folder
done
test -L /lib
# The triggers of man-db and the like would only take time.
sed -i d /var/lib/dpkg/triggers/File
"""


@pytest.fixture(scope="module")
def made():
    """The folder of each version's packages."""
    return {}


@pytest.fixture
def debs(tacho, made, tmp_path_factory):
    """debs(version, *packages) gives their files."""
    def find(version, *packages):
        if version not in made:
            made[version] = tmp_path_factory.mktemp("debs")
            subprocess.run([ROOT / "packaging/linux/make-debs", tacho.program.parent, version,
                            made[version]], check=True)
        return [next(made[version].glob(f"{package}_*.deb")) for package in packages]

    return find


class System:
    def __init__(self, namespace):
        self.namespace = namespace
        namespace.run("sh", "-c", MOUNTS)

    def file(self, path):
        return Path(self.namespace.root + path)

    def start(self, *command, **options):
        return self.namespace.spawn([*self.namespace.enter, *command], **options)

    def run(self, *command, status=0, **options):
        return self.start(*command, **options).finish(status, timeout=120)

    def install(self, files):
        return self.run("dpkg", "--force-unsafe-io", "--install", *files)

    def pretend_that_systemd_runs(self):
        self.file("/run/systemd/system").mkdir(parents=True)
        self.file("/run/packaged").touch()
        self.run("install", Path(__file__).with_name("support") / "systemctl", "/usr/bin")


@pytest.fixture
def system(namespace):
    if "overlay" not in Path("/proc/filesystems").read_text():
        pytest.skip("needs overlayfs")
    system = System(namespace)
    # This machine's own tacho, if it has one, is gone only in here.
    system.run("dpkg", "--purge", "tacho", "libtacho-dev", "libtacho1")
    system.run("rm", "-rf", "/etc/tacho", "/etc/systemd/system/tacho.service")
    return system


def test_an_edited_config_is_used_and_lasts_until_a_purge(system, debs, statsd):
    system.install(debs("1.0", "tacho"))
    assert system.run("systemctl", "is-enabled", "tacho").stdout == "enabled\n"
    assert system.run("stat", "-c", "%U:%G %a", "/etc/tacho", CONFIG).lines() == [
        "root:tacho 2750", "root:tacho 640"]

    edited = f"send: statsd://{statsd.address}\nhost: mine\ninterval: 200ms\n"
    system.file(CONFIG).write_text(edited)
    system.run("systemctl", "disable", "tacho")
    system.install(debs("1.1", "tacho"))
    assert system.run("systemctl", "is-enabled", "tacho", status=1).stdout == "disabled\n"

    unit = system.file("/usr/lib/systemd/system/tacho.service").read_text()
    with system.start("setpriv", "--reuid=tacho", "--regid=tacho", "--init-groups",
                      *shlex.split(re.search("ExecStart=(.*)", unit)[1])):
        assert statsd.wait_for_gauge("mine.memory.available_mbytes") > 0

    system.run("dpkg", "--remove", "tacho")
    assert system.file(CONFIG).read_text() == edited
    system.run("install", "-D", "/dev/null", "/var/lib/tacho/history.tacho")
    system.run("dpkg", "--purge", "tacho")
    assert not system.file("/etc/tacho").exists() and not system.file("/var/lib/tacho").exists()


def test_service_install_replaces_the_default_config_and_uses_the_packages_unit(system, debs):
    unit, config = system.file("/etc/systemd/system/tacho.service"), system.file(CONFIG)
    unit.write_text("# Of an installation from before the package.\n")
    assert "hides this package's unit" in system.install(debs("1.0", "tacho")).stderr
    system.pretend_that_systemd_runs()

    def service(*args, **options):
        return system.run("/usr/bin/tacho", "service", *args, **options)

    default = config.read_text()
    service("install", "--to", "statsd://127.0.0.1:9")
    assert "statsd" in config.read_text() and not unit.exists()
    # packaging/linux/tacho.yaml is what this writes.
    service("install", "--listen", "9182", "-i", "10s")
    assert config.read_text() == default

    service("uninstall")
    assert service("status", status=1).stdout == "not installed\n"
    service("install")
    assert service("status").stdout == "running\n"


def test_a_purge_leaves_no_link_of_a_service_that_took_over_from_another(system, debs):
    unit = system.file("/etc/systemd/system/tacho.service")
    unit.touch()
    system.install(debs("1.0", "tacho"))
    unit.unlink()
    system.run("systemctl", "enable", "tacho")
    system.run("dpkg", "--purge", "tacho")
    assert system.run("find", "/etc/systemd", "-name", "tacho*").stdout == ""


def test_what_was_there_before_the_package_is_respected(system, debs):
    def is_enabled():
        return system.run("sh", "-c", "systemctl is-enabled tacho || true").stdout == "enabled\n"

    system.file("/etc/systemd/system/tacho.service").write_text(
        "[Service]\nExecStart=/usr/bin/tacho service run\n[Install]\nWantedBy=multi-user.target\n")
    system.run("install", "-d", "-m", "700", "/etc/tacho", "/var/lib/tacho")
    system.run("install", "-m", "600", "/dev/null", CONFIG)
    system.run("mount", "-t", "tmpfs", "volume", "/var/lib/tacho")
    system.file("/var/lib/tacho/other").touch()

    system.install(debs("1.0", "tacho"))
    assert not is_enabled()
    assert system.run("setpriv", "--reuid=tacho", "--regid=tacho", "--init-groups",
                      "cat", CONFIG).stdout == ""
    system.run("systemctl", "enable", "tacho")
    system.run("dpkg", "--remove", "tacho")
    assert not is_enabled()
    system.file("/etc/systemd/system/tacho.service").unlink()
    system.run("dpkg", "--purge", "tacho")
    assert system.file("/var/lib/tacho/other").exists()


def test_the_unit_is_valid_with_every_drop_in(system, debs):
    system.install(debs("1.0", "tacho"))
    system.run("cp", "-r", "/usr/share/tacho/drop-ins", "/etc/systemd/system/tacho.service.d")
    assert system.run("systemd-analyze", "verify", "tacho.service").stderr == ""


def test_man_pages_and_completions_follow_the_help(tacho, debs, spawn, tmp_path):
    subprocess.run(["dpkg-deb", "--extract", *debs("1.0", "tacho"), tmp_path], check=True)
    share = tmp_path / "usr/share"

    def output(*command):
        process = spawn(command).finish()
        assert process.stderr == "", process
        return process.stdout

    def page(name):
        return output("sh", "-c", 'zcat "$0" | groff -man -Tascii -ww -P-cbu',
                      share / f"man/man1/{name}.1.gz").split()

    def offers(*words):
        script = ('source "$0"; COMP_WORDS=(tacho "$@") COMP_CWORD=$#; '
                  '_tacho tacho "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
        return output("bash", "-c", script, share / "bash-completion/completions/tacho",
                      *words).split()

    assert offers("re") == ["record", "report"]
    assert offers("service", "st") == ["start", "stop", "status"]
    assert r'"\Processor(*)\%' in page("tacho")
    for command in re.findall(r"^  (\w+)  ", tacho.run("--help").stdout, re.M):
        flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", tacho.run(command, "-h").stdout, re.M)
        assert offers(command, "--") == flags
        assert set(flags) <= set(page(f"tacho-{command}"))


def test_a_program_builds_and_runs_with_libtachos_packages(tacho, system, debs, tmp_path):
    system.install(debs("1.0", "libtacho1", "libtacho-dev"))
    flags = shlex.split(system.run("pkg-config", "--cflags", "--libs", "tacho").stdout)
    system.run("cc", ROOT / "tests/programs/small_app.c", *flags, "-o", tmp_path / "app")
    system.run("dpkg", "--remove", "libtacho-dev")

    env = {"TACHO_APP_DIR": tmp_path / "apps"}
    App(system.start, tmp_path / "app", "Server", "blue", env=env)
    path = r"\Server(blue)\Bytes In"
    assert tacho.run("list", path, env=env).lines() == [path]
