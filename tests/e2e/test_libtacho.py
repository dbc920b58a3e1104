"""libtacho as other programs are built with it: under load, with 32 bits, and once installed."""

import re
import shlex

import pytest

from support import ROOT
from support.apps import App
from support.process import Process
from support.watching import Watch

# These build what they run, so one pass is enough.
pytestmark = [pytest.mark.unsanitized, pytest.mark.usefixtures("app_folder")]

COUNTS = 100_000
SOURCES = [source for source in ROOT.glob("lib/**/*.c") if "windows" not in source.parts[-2:]]
SMALL_APP = ROOT / "tests/programs/small_app.c"
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]


def run(*command, **options):
    return Process(command, **options).finish(timeout=300).stdout


@pytest.fixture(scope="module")
def build_busy(tmp_path_factory):
    def build(flag):
        program = tmp_path_factory.getbasetemp() / f"busy_app{flag}"
        if not program.exists():
            run("gcc", flag, "-O2", "-D_GNU_SOURCE", "-pthread", f"-I{ROOT}/lib",
                f"-I{ROOT}/lib/linux", *SOURCES, ROOT / "tests/programs/busy_app.c", "-o", program)
        return program

    return build


@pytest.fixture(params=[64, 32])
def busy_app(request, tacho, build_busy):
    ours = tacho.program.parent / "tests/programs/busy_app"
    return ours if request.param == 64 else build_busy("-m32")


def assert_counted(tacho, count):
    watch = tacho.run("watch", "--format", "json", "--raw", "-n", 1, "-i", "300ms", r"\Busy(app)\*")
    samples = {sample["counter"]: sample for sample in watch.records()}
    assert samples["Total"]["value"] == count
    assert (samples["Size"]["raw"], samples["Size"]["base"]) == (1000 * count, count)


@pytest.mark.parametrize("mode, count", [("threads", 24 * COUNTS), ("forks", 6 * COUNTS)])
def test_no_update_is_lost_or_doubled(tacho, spawn, busy_app, mode, count):
    App(spawn, [busy_app, mode])
    assert_counted(tacho, count)


def test_counting_makes_no_system_call(tacho, spawn):
    App(spawn, [tacho.program.parent / "tests/programs/busy_app", "sealed"])
    assert_counted(tacho, COUNTS)


def test_thread_sanitizer_has_no_objection(tacho, spawn, build_busy):
    # It does not know the wider randomisation of newer kernels.
    app = App(spawn, ["setarch", "--addr-no-randomize", build_busy("-fsanitize=thread"), "threads"])
    assert_counted(tacho, 24 * COUNTS)
    app.end()
    assert app.process.stderr == ""


def test_a_reader_never_sees_half_an_update(tacho, spawn, busy_app):
    app = App(spawn, [busy_app, "endless"])
    watch = Watch(tacho, "--raw", r"\Busy(app)\*")
    watch.process.wait_until(lambda: len(watch.rounds()) >= 10, "ten rounds")
    rounds = watch.rounds()
    app.end()
    assert rounds[0]["app", "Total"]["raw"] < rounds[-1]["app", "Total"]["raw"]
    for round_ in rounds:
        assert round_["app", "Total"]["raw"] % 0x80000001 == 0
        assert round_["app", "Value"]["value"] in (0xFFFFFFFF, 0x100000000)
        assert round_["app", "Size"]["raw"] == 1000 * round_["app", "Size"]["base"]


@pytest.fixture
def prefix(tacho, tmp_path):
    """Installed in one place, and then moved."""
    run("cmake", "--install", tacho.program.parent, "--component", "libtacho",
        "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "prefix")


def assert_publishes(tacho, spawn, program, env=None):
    app = App(spawn, [program, "Server", "blue"], env=env)
    assert tacho.run("list", r"\Server(blue)\Bytes In").lines() == [r"\Server(blue)\Bytes In"]
    app.end()


@pytest.mark.parametrize("compiler, linkage", [
    ("gcc -std=c99", ""), ("gcc -std=c11 -static", "--static"), ("g++ -std=c++11 -x c++", "")])
def test_a_program_builds_with_pkg_config(tacho, spawn, prefix, tmp_path, compiler, linkage):
    [description] = prefix.rglob("tacho.pc")
    flags = run("pkg-config", *linkage.split(), "--cflags", "--libs", "tacho",
                env={"PKG_CONFIG_PATH": description.parent})
    run(*compiler.split(), *STRICT, SMALL_APP, *shlex.split(flags), "-o", tmp_path / "app")
    assert_publishes(tacho, spawn, tmp_path / "app", {"LD_LIBRARY_PATH": description.parents[1]})


@pytest.mark.parametrize("language, target", [("C", "shared"), ("CXX", "tacho")])
def test_a_program_builds_with_cmake(tacho, spawn, prefix, tmp_path, language, target):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(app {language})
        find_package(tacho 0.1 REQUIRED)
        add_executable(app "{SMALL_APP}")
        set_source_files_properties("{SMALL_APP}" PROPERTIES LANGUAGE {language})
        target_link_libraries(app tacho::{target})""")
    run("cmake", "-S", tmp_path, "-B", tmp_path / "out", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "out")
    assert_publishes(tacho, spawn, tmp_path / "out/app")


def test_the_libraries_need_only_libc_and_keep_to_their_names(prefix):
    [shared], [static] = prefix.rglob("libtacho.so.1"), prefix.rglob("libtacho.a")
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", shared))
    assert [name for name in needed if not name.startswith("ld-")] == ["libc.so.6"]

    declared = re.findall(r"TACHO_API [^(\n]*\b(tacho_\w+)\(", (ROOT / "lib/tacho.h").read_text())
    assert sorted(run("nm", "-D", "--defined-only", "-j", shared).split()) == sorted(declared)
    assert all(name.startswith("tacho_") for name in run("nm", "-g", "--defined-only", "-j",
                                                         static).split())


def test_the_manuals_sample_builds_and_runs(prefix, tmp_path, app_folder):
    sample = re.search(r"```c\n(.*?)```", (ROOT / "docs/libtacho.md").read_text(), re.DOTALL)[1]
    (tmp_path / "sample.c").write_text(sample)
    run("gcc", *STRICT, f"-I{prefix}/include", tmp_path / "sample.c", *prefix.rglob("libtacho.a"),
        "-o", tmp_path / "sample")
    assert run(tmp_path / "sample") == ""
    assert app_folder.is_dir()
