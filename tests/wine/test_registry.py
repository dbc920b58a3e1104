"""Real Windows blocks, replayed by a counter DLL through the real registry call."""

import re
import struct
from signal import SIGINT

import pytest

from stage import EXPECTED, GERMAN, INDEXES, PERFLIB_KEY
from wine import by_path, values

AVAILABLE = r"\Memory\Available MBytes"
ESTABLISHED = r"\TCPv4\Connections Established"


def test_recorded_blocks_give_the_expected_values(stage):
    stage.replay(*INDEXES)
    watch = stage.watch(*EXPECTED)
    assert values(watch) == pytest.approx(EXPECTED, rel=1e-13)
    assert watch.stderr == ""
    assert stage.calls("load") == []


def test_the_shipped_program_gives_them_too_by_index(stage):
    """Wine's own name table has none of the names. Its own PerfTime100nSec puts the two values of
    % Processor Time out of reach: only the staged program gets the recorded one."""
    stage.replay(*INDEXES)
    indexes = {name: index for index, name in reversed(stage.names.items())}
    expected = {re.sub(r"(?<=\\)[^\\(]+", lambda name: str(indexes[name[0]]), path): value
                for path, value in EXPECTED.items() if "% Processor Time" not in path}
    assert len(expected) == 7 and r"\236(C:)\208" in expected
    assert values(stage.watch(*expected, shipped=True)) == pytest.approx(expected, rel=1e-13)


def test_the_shipped_program_has_no_stand_ins(wine, stage):
    mark = "TACHO_STAGE".encode("utf-16le")
    assert mark in (stage.programs / "tacho_staged.exe").read_bytes()
    assert mark not in wine.program.read_bytes()


def test_only_the_selected_indexes_are_asked_for_and_the_key_is_closed_once(stage):
    stage.replay(*INDEXES)
    stage.watch_rounds(3, AVAILABLE, r"\Processor(*)\*", r"\Tacho\*")
    assert set(stage.calls("collect")) == {"4 238"}
    assert len(stage.calls("close")) <= 1  # the program does not wait long for it


def test_an_object_none_of_whose_counters_is_wanted_is_asked_for_once(stage):
    stage.replay(*INDEXES)
    stage.watch_rounds(3, AVAILABLE, r"\Processor\No Such Counter")
    first, *later = stage.calls("collect")
    assert (first, set(later)) == ("4 238", {"4"})


def test_of_several_indexes_with_one_name_only_the_objects_is_kept(stage):
    stage.set_names(more={3000: "Memory"})
    stage.replay("Memory")
    assert values(stage.watch_rounds(2, AVAILABLE)) == {AVAILABLE: 107}
    first, *later = stage.calls("collect")
    assert (first, set(later)) == ("4 3000", {"4"})


def test_a_wildcard_finds_objects_without_asking_for_all(stage):
    stage.replay(*INDEXES)
    watch = stage.watch(r"\*Disk(_Total)\Disk Reads/sec")
    assert {sample["object"] for sample in watch.records()} == {"LogicalDisk", "PhysicalDisk"}
    assert set(stage.calls("collect")) == {"236 234"}


def test_everything_is_listed_once_and_then_asked_for_by_index(stage):
    stage.replay(*INDEXES)
    watch = stage.keep_watching(r"\*\% Processor Time", "--exclude", r"\Tacho\*")
    watch.wait_until(lambda: watch.lines() and len(stage.calls("collect")) > 5, "more queries")
    assert watch.stop(SIGINT) == 0
    assert {sample["object"] for sample in watch.records()} == {"Processor", "Process"}
    calls = stage.calls("collect")
    assert calls.count("Global") == 1 + stage.calls("too-small").count("Global")
    assert sorted(calls[-1].split()) == ["230", "238"]


def test_list_shows_every_path_of_the_recording(stage):
    stage.replay(*INDEXES)
    stage.set_table("Help.en", {239: "About processors."})
    lines = stage.run("list", "--describe").lines()
    assert sum(line.startswith(r"\Process(") for line in lines) == 51 * 28
    assert ESTABLISHED in lines and r"\Process(svchost#12)\Working Set" in lines
    assert "# About processors." in lines


def test_paths_may_be_local_or_numeric_and_output_is_english(stage):
    stage.set_names(local=GERMAN)
    stage.replay(*INDEXES)
    watch = stage.watch(r"\PROZESSOR(_Total)\Prozessorzeit (%)", r"\Arbeits*\VERFÜGBARE MB",
                        r"\2\248")
    paths = [r"\Processor(_Total)\% Processor Time", AVAILABLE, r"\System\Processes"]
    assert values(watch) == pytest.approx({path: EXPECTED[path] for path in paths})


def test_namesakes_are_numbered_and_labelled_with_their_pids(stage):
    stage.replay("Process")
    found = by_path(stage.watch(r"\Process(svchost#*)\ID Process")).values()
    assert len({sample["value"] for sample in found}) == 13
    assert all(sample["labels"]["pid"] == str(sample["value"]) for sample in found)


def test_the_buffer_grows_once_and_busy_is_tried_again(stage):
    stage.replay(*INDEXES)
    stage.put("busy")
    watch = stage.watch_rounds(3, *EXPECTED, r"\Network Interface\*")
    assert values(watch)[AVAILABLE] == 107 and watch.stderr == ""
    assert len(stage.calls("too-small")) == 1


def test_objects_that_nobody_asked_for_do_no_harm(stage):
    stage.replay(*INDEXES)
    stage.put("generous")
    assert values(stage.watch(AVAILABLE)) == {AVAILABLE: 107}


def test_an_object_that_is_installed_later_appears(stage, wine):
    stage.set_names(without=[INDEXES["TCPv4"]])
    stage.replay("Memory")
    watch = stage.keep_watching(AVAILABLE, ESTABLISHED)
    watch.wait_for_line("TCPv4.* matches nothing", "stderr")
    assert stage.calls("close") == [] and stage.calls("load") == []

    stage.set_names()
    stage.replay("TCPv4")
    wine.delete_afterwards(PERFLIB_KEY, "Last Counter")
    wine.set_values(PERFLIB_KEY, {"Last Counter": 9000})
    watch.wait_for_line("Connections Established")
    assert len(stage.calls("close")) == 1  # only then does Windows see a new DLL


def test_an_object_whose_application_starts_later_appears(stage):
    stage.replay("Memory")
    watch = stage.keep_watching(AVAILABLE, ESTABLISHED)
    watch.wait_until(lambda: "4" in stage.calls("collect"), "a query without the missing object")
    stage.replay("TCPv4")
    watch.wait_for_line("Connections Established")


def test_a_mistyped_object_gets_a_hint_and_runs_no_provider(stage):
    stage.replay(*INDEXES)
    watch = stage.watch(r"\PhysicalDisc(*)\Disk Reads/sec", status=1)
    assert r"did you mean \PhysicalDisk(*)\Disk Reads/sec?" in watch.stderr
    assert stage.calls("collect") == []


def test_a_damaged_object_is_named_and_skipped(stage):
    block = bytearray(stage.block("PhysicalDisk", 0))
    struct.pack_into("<I", block, 104 + 32, 1 << 30)  # NumCounters
    stage.put("234.bin", block)
    stage.replay("Memory", "TCPv4")
    watch = stage.watch_rounds(5, r"\PhysicalDisk\*", AVAILABLE, ESTABLISHED)
    assert "recovered" not in watch.stderr
    assert set(values(watch)) == {AVAILABLE, ESTABLISHED}
    assert sum("PhysicalDisk" in line and "damaged" in line for line in watch.lines("stderr")) == 1


def test_a_provider_that_hangs_holds_up_no_other_source(stage):
    stage.replay("Memory")
    watch = stage.keep_watching(AVAILABLE, r"\Tacho\*")
    watch.wait_for_line("Available MBytes")
    stage.put("hang")
    watch.wait_for_line("source windows: no answer", "stderr")

    def count(name):
        return sum(sample["object"] == name for sample in watch.records())

    memory, own = count("Memory"), count("Tacho")
    watch.wait_until(lambda: count("Tacho") > own + 20, "more rounds")
    assert count("Memory") == memory
    stage.remove("hang")
    watch.wait_until(lambda: count("Memory") > memory, "its return")


def test_the_program_ends_while_a_provider_hangs(stage):
    stage.replay("Memory")
    watch = stage.keep_watching(AVAILABLE, "--for", "6s")
    watch.wait_for_line("Available MBytes")
    stage.put("hang")
    assert watch.wait() == 0 and "no answer" in watch.stderr
