"""PDH, against a stand-in that serves the recorded values. Wine's own pdh.dll cannot."""

import pytest

from stage import EXPECTED, GERMAN, INDEXES
from wine import by_path, values

CORE = ["Processor", "Process", "Memory", "LogicalDisk", "System"]
PDH_CSTATUS_NEW_DATA = 1
PDH_CSTATUS_NO_INSTANCE = 0x800007D1
PDH_CSTATUS_INVALID_DATA = 0xC0000BBA


def test_raw_values_are_cooked_to_the_expected_ones(stage):
    stage.offer_in_pdh(*CORE)
    watch = stage.watch("--provider", "pdh", *EXPECTED)
    assert values(watch) == pytest.approx(EXPECTED, rel=1e-13)
    assert stage.calls("collect") == [] and stage.calls("pdh-refresh") == []


def test_every_series_and_label_is_the_same_as_from_the_registry(stage):
    stage.offer_in_pdh(*INDEXES)
    stage.replay(*INDEXES)

    def series(provider):
        watch = stage.watch("--provider", provider, "--exclude", r"\Tacho*\*", r"\*\*")
        return {path: (sample["value"], sample.get("labels"))
                for path, sample in by_path(watch).items()}

    from_pdh = series("pdh")
    assert r"\Process(svchost#12)\% Processor Time" in from_pdh
    assert from_pdh == series("registry")


def test_only_wanted_counters_and_those_that_identify_are_collected(stage):
    stage.offer_in_pdh("Process")
    stage.watch("--provider", "pdh", r"\Process(*)\Working Set")
    assert set(stage.calls("pdh-collect")) == {"Working Set", "ID Process", "Elapsed Time"}


def test_a_german_machine_takes_either_language_and_gives_english(stage):
    stage.set_names(local=GERMAN)
    stage.offer_in_pdh(*CORE, local=GERMAN)
    watch = stage.watch("--provider", "pdh", r"\Prozessor(_Total)\Prozessorzeit (%)",
                        r"\Memory\Available M*")
    paths = [r"\Processor(_Total)\% Processor Time", r"\Memory\Available MBytes"]
    assert values(watch) == pytest.approx({path: EXPECTED[path] for path in paths})


def test_a_bad_status_is_an_absent_value(stage):
    def status(counter, instance):
        if instance == "dwm":
            return PDH_CSTATUS_NO_INSTANCE
        if (counter, instance) in [("Working Set", "lsass"), ("Available Bytes", "-")]:
            return PDH_CSTATUS_INVALID_DATA
        return PDH_CSTATUS_NEW_DATA

    stage.offer_in_pdh("Process", "Memory", status=status)
    watch = stage.watch("--provider", "pdh", r"\Process(dwm)\*", r"\Process(ls*)\Working Set",
                        r"\Memory\Available *Bytes")
    assert set(values(watch)) == {r"\Process(lsm)\Working Set", r"\Memory\Available KBytes",
                                  r"\Memory\Available MBytes"}


def test_it_works_without_a_name_table(stage):
    stage.remove("Counter.en")
    stage.offer_in_pdh("TCPv4")
    watch = stage.watch(r"\TCPv4\Segments/sec")
    assert [sample["counter"] for sample in watch.records()] == ["Segments/sec"]


def test_wines_own_pdh_is_refused_and_not_called(wine):
    watch = wine.run("watch", "-n", "1", "--provider", "pdh", r"\Memory\*", status=1)
    assert "pdh.dll is Wine's" in watch.stderr


def test_the_shipped_program_loads_no_pdh_from_its_own_folder(stage, wine):
    stage.offer_in_pdh("Memory")
    stage.put("tacho.exe", wine.program.read_bytes())
    watch = wine.run("watch", "-n", "1", "--provider", "pdh", r"\Memory\*", status=1,
                     program=stage.folder / "tacho.exe", cwd=stage.folder)
    assert "pdh.dll is Wine's" in watch.stderr
