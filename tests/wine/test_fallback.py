"""Which provider serves an object, and what is logged about it."""

import pytest

from stage import EXPECTED, GERMAN
from wine import values

AVAILABLE = r"\Memory\Available MBytes"
BUSY = r"\Processor(_Total)\% Processor Time"
UP_TIME = r"\System\System Up Time"


def test_plain_wine_gives_live_values_and_says_how_once(wine):
    watch = wine.run("watch", "--format", "json", "-i", "200ms", "-n", "8", AVAILABLE, BUSY)
    assert values(watch)[AVAILABLE] > 0 and 0 <= values(watch)[BUSY] <= 100
    notices = [line for line in watch.lines("stderr") if "native system calls" in line]
    assert len(notices) == 2 and "object Memory" in notices[0] and "object Processor" in notices[1]


def test_the_default_set_works_on_plain_wine(wine):
    watch = wine.run("watch", "--format", "json", "-n", "1")
    assert {"Processor", "Memory", "System", "LogicalDisk"} <= {
        sample["object"] for sample in watch.records()}


def test_each_object_goes_to_the_best_provider_that_has_it(stage):
    stage.replay("Memory")
    stage.offer_in_pdh("Memory", "Processor")
    watch = stage.watch_rounds(3, AVAILABLE, BUSY, UP_TIME)
    found = values(watch)
    assert found[AVAILABLE] == 107 and found[BUSY] == pytest.approx(EXPECTED[BUSY])
    assert found[UP_TIME] != pytest.approx(EXPECTED[UP_TIME])
    processor, system = watch.lines("stderr")
    assert "object Processor" in processor and "through PDH" in processor
    assert "object System" in system and "through native system calls" in system
    assert set(stage.calls("pdh-collect")) == {"% Processor Time"}


def test_an_object_falls_back_and_returns_when_it_is_repaired(stage):
    stage.replay("System")
    watch = stage.keep_watching(UP_TIME)

    def is_recorded():
        return values(watch).get(UP_TIME) == pytest.approx(EXPECTED[UP_TIME], rel=1e-12)

    watch.wait_until(is_recorded, "the registry's value")
    stage.withdraw("System")
    watch.wait_until(lambda: not is_recorded(), "a live value")
    stage.replay("System")
    watch.wait_for_line("object System: recovered", "stderr")
    watch.wait_until(is_recorded, "the registry's value again")
    assert watch.stderr.count("native system calls") == 1


def test_a_core_object_for_which_pdh_has_no_data_is_read_natively(stage):
    stage.offer_in_pdh("System")
    stage.put("pdh-no-data")
    watch = stage.watch(UP_TIME)
    assert len(watch.records()) == 1 and "native system calls" in watch.stderr


def test_a_local_path_goes_on_matching_after_falling_back(stage):
    stage.set_names(local=GERMAN)
    assert set(values(stage.watch(r"\Arbeitsspeicher\Verfügbare MB", r"\2\674"))) == {
        AVAILABLE, UP_TIME}


def test_a_registry_that_refuses_is_named_once(stage):
    stage.put("denied")
    watch = stage.watch_rounds(3, AVAILABLE)
    assert values(watch)[AVAILABLE] > 0
    assert watch.stderr.count("denied (error 5)") == 1


def test_a_forced_provider_never_falls_back(stage):
    watch = stage.watch("--provider", "registry", AVAILABLE, status=1)
    assert "matches nothing" in watch.stderr

    stage.replay("System")
    asked = stage.calls("collect")
    watch = stage.watch("--provider", "native", UP_TIME)
    assert values(watch)[UP_TIME] != pytest.approx(EXPECTED[UP_TIME]) and watch.stderr == ""
    assert stage.calls("collect") == asked
