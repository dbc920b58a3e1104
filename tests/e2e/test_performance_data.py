"""Windows performance data from files: `--from` with bare blocks and captures, and `tacho dump`."""

import struct

import pytest

from support import ROOT
from support.blocks import record

VERSION_1 = ROOT / "tests/data/capture-v1.bin"

# Path, its indexes, and its value in each of the two real samples.
EXPECTED = [
    (r"\Processor(_Total)\% Processor Time", r"\238(_Total)\6", None, 82.1481131553226),
    (r"\Process(Idle)\% Processor Time", r"\230(Idle)\6", None, 17.8518868446774),
    (r"\Memory\Available MBytes", r"\4\1382", 79, 107),
    (r"\Memory\Pages/sec", r"\4\40", None, 346.885918732562),
    (r"\LogicalDisk(C:)\% Free Space", r"\236(C:)\408", 75.1880114255751, 75.1880114255751),
    (r"\LogicalDisk(C:)\% Disk Time", r"\236(C:)\200", None, 31.1731441601715),
    (r"\LogicalDisk(C:)\Avg. Disk sec/Read", r"\236(C:)\208", None, 0.00780314393816928),
    (r"\System\System Up Time", r"\2\674", 2002.1606361, 2062.1157831),
    (r"\System\Processes", r"\2\248", 50, 50),
]
TIMES = ["2007-08-14T19:40:38.659Z", "2007-08-14T19:41:38.614Z"]


@pytest.fixture
def samples(shared_data):
    """Each real sample's eight blocks, joined."""
    return [b"".join(file.read_bytes() for file in sorted(shared_data.glob(f"perfblocks/s{n}_*")))
            for n in (0, 1)]


def watch(tacho, *args, **options):
    return tacho.run("watch", "--format", "json", *args, **options).records()


def check_values(lines, path, values, times):
    instance = f"({lines[0]['instance']})" if lines[0]["instance"] else ""
    assert f"\\{lines[0]['object']}{instance}\\{lines[0]['counter']}" == path
    assert {line["host"] for line in lines} == {"ZACH-PC"}
    assert {line["time"]: line["value"] for line in lines} == pytest.approx(
        {time: value for time, value in zip(times, values) if value is not None}, rel=1e-14)


def test_real_bare_blocks_give_the_expected_values_by_index(tacho, samples):
    for _, path, *values in EXPECTED:
        lines = watch(tacho, path, "--from", "-", input=b"".join(samples))
        check_values(lines, path, values, TIMES)


def test_real_blocks_in_a_capture_give_the_expected_values_by_name(tacho, samples, shared_data):
    names = (shared_data / "perfblocks/names.tsv").read_text()
    names = names.replace("\t", "\0").replace("\n", "\0")
    (tacho.folder / "real").write_bytes(
        b"TACHOCAP\1\0\0\0" + record(b"TABL", 0, names.encode("utf-16-le"))
        + record(b"ROUN", 10**18, samples[0]) + record(b"ROUN", 10**18 + 10**9, samples[1])
        + record(b"DONE", 0, b""))
    for path, _, *values in EXPECTED:
        check_values(watch(tacho, path, "--from", "real"), path, values,
                     ["2001-09-09T01:46:40.000Z", "2001-09-09T01:46:41.000Z"])


def test_a_renumbered_process_keeps_its_rate_and_output_is_english(tacho):
    lines = watch(tacho, r"\Prozess(w3wp*)\Prozessorzeit (%)", "--from", VERSION_1)
    assert {(line["object"], line["counter"]) for line in lines} == {
        ("Process", "% Processor Time")}
    assert [(line["instance"], line["labels"]["pid"], line["value"]) for line in lines] == [
        ("w3wp", "100", 25), ("w3wp#1", "200", 50), ("w3wp", "200", 50)]


def test_a_damaged_object_is_named_and_the_others_are_kept(tacho):
    capture = bytearray(VERSION_1.read_bytes())
    memory = capture.index(b"P\0E\0R\0F\0") + 104
    struct.pack_into("<I", capture, memory, 0xFFFFFFF0)
    for command, kept in [("list", r"\Process(w3wp#1)\ID Process"), ("dump", "instance 2: w3wp")]:
        process = tacho.run(command, "--from", "-", input=bytes(capture), status=3)
        assert "Memory: damaged: it runs past the end of the block" in process.stderr
        assert kept in process.stdout


def test_a_cut_capture_gives_its_whole_rounds(tacho):
    cut = VERSION_1.read_bytes()[:-100]
    lines = watch(tacho, r"\Memory\Available Bytes", "--from", "-", input=cut, status=3)
    assert [line["value"] for line in lines] == [4096, 8192]
    assert "cut short" in tacho.run("dump", "--from", "-", input=cut, status=3).stderr


def test_dump_does_not_blame_the_query_for_damage(tacho, shared_data, tmp_path):
    cut = tmp_path / "cut"
    cut.write_bytes((shared_data / "perfblocks" / "s0_Memory.bin").read_bytes()[:-8])
    assert tacho.run("dump", "--from", cut, status=3).stderr.splitlines() == [
        "tacho: warning: object 4: damaged: it runs past the end of the block"]


def test_dump_prints_a_tree(tacho):
    assert tacho.run("dump", "4", "--from", VERSION_1, "-n", "1").lines() == [
        r"2026-01-05T10:00:00.000Z \\WEB01: bytes 704, objects 2, ticks 5000 at 1000/s, "
        "100 ns clock 134120844000000000",
        "  [4] Memory: counters 2",
        "    [24] Available Bytes (PERF_COUNTER_LARGE_RAWCOUNT, 0x00010100) = 4096",
        "    [28] Page Faults/sec (PERF_COUNTER_COUNTER, 0x10410400) = 0",
    ]
    everything = tacho.run("dump", "global", "--from", VERSION_1).stdout
    assert everything == tacho.run("dump", "4 230", "--from", VERSION_1).stdout
    assert everything.count(r"\\WEB01") == 3
    assert ("    instance 2: w3wp\n"
            "      [6] % Processor Time (PERF_100NSEC_TIMER, 0x20510500) = 900000000\n"
            ) in everything


def test_dump_shows_the_bases_of_a_real_block(tacho, shared_data):
    lines = tacho.run("dump", "--from", shared_data / "perfblocks/s0_LogicalDisk.bin").lines()
    assert lines[1] == "  [236]: counters 34, instances 3"
    free, whole = lines[lines.index("    instance 1: C:") + 1:][:2]
    assert whole.startswith("      [408] (PERF_RAW_BASE, 0x40030403) = ")
    assert 100 * int(free.split()[-1]) / int(whole.split()[-1]) == pytest.approx(75.1880114255751)


def test_dump_prints_no_control_characters(tacho):
    capture = VERSION_1.read_bytes()
    for name, hostile in [("w3wp", "w\x1b\np"), ("Memory", "Mem\rry"), ("WEB01", "W\x9bB01")]:
        capture = capture.replace(name.encode("utf-16-le"), hostile.encode("utf-16-le"))
    tree = tacho.run("dump", "--from", "-", input=capture).stdout
    assert all(name in tree for name in ["w??p", "Mem?ry", "W?B01"])


def test_dump_saves_version_1_byte_for_byte(tacho):
    assert tacho.run("dump", "--from", VERSION_1, "--save", "copy").stdout == ""
    assert (tacho.folder / "copy").read_bytes() == VERSION_1.read_bytes()


def test_bare_blocks_saved_as_a_capture_give_the_same_values(tacho, samples):
    bare = b"".join(samples)
    saved = tacho.run("dump", "--from", "-", "--save", "-", input=bare).stdout_bytes
    assert watch(tacho, "--from", "-", input=saved) == watch(tacho, "--from", "-", input=bare)


def test_dump_overwrites_only_when_forced_and_never_its_input(tacho):
    kept = tacho.folder / "kept"
    kept.write_text("precious")
    save = ["dump", "--save", "kept", "--from"]
    assert "--force" in tacho.run(*save, VERSION_1, status=1).stderr
    tacho.run(*save, "missing", "--force", status=1)
    assert kept.read_text() == "precious"
    tacho.run(*save, VERSION_1, "--force")
    assert "being read" in tacho.run(*save, "./kept", "--force", status=1).stderr
    assert kept.read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize("args, status, message", [
    ([], 1, "needs Windows' registry, or --from FILE"),
    (["Memory"], 2, "unexpected 'Memory': a query is Global, Costly or objects' indexes"),
    (["Global 4"], 2, "unexpected '4'"),
    (["4", "--from", VERSION_1, "--save", "x"], 2, "saved whole"),
    (["--from", ROOT / "LICENSE"], 1, "it is text, not a capture or a block"),
    (["--from", VERSION_1, "--save", "/dev/full", "--force"], 1, "no space left on device"),
    (["99", "--from", VERSION_1], 0, "no object answers the query '99'"),
])
def test_dump_says_what_is_wrong(tacho, args, status, message):
    assert message in tacho.run("dump", *args, status=status).stderr
