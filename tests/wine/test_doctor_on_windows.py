"""What `tacho doctor` finds on Windows, and the repairs that it names."""

import pytest

from stage import INDEXES, PERFLIB_KEY
from support.doctor import finding

SERVICES_KEY = r"HKLM\SYSTEM\CurrentControlSet\Services"
DISABLE = "Disable Performance Counters"


@pytest.fixture
def healthy(stage):
    stage.replay(*INDEXES)
    stage.offer_in_pdh(*INDEXES)
    return stage


def register(wine, service, named_values):
    wine.delete_afterwards(rf"{SERVICES_KEY}\{service}")
    wine.set_values(rf"{SERVICES_KEY}\{service}\Performance", {"Library": "x.dll"} | named_values)


def test_a_healthy_machine_is_all_ok(healthy):
    doctor = healthy.run("doctor")
    assert all(line.startswith("ok ") for line in doctor.lines()), doctor
    for subject in ["rights", "name table", "registry", "etw", "source windows"]:
        finding(doctor, f"ok {subject}:")
    finding(doctor, "ok pdh: gives 6 ")
    finding(doctor, "ok native: gives 6 ")


def test_plain_wine_has_no_counters_but_the_native_ones(wine):
    doctor = wine.run("doctor", status=1)
    assert finding(doctor, "broken name table:")[1] == "repair: lodctr /R"
    assert finding(doctor, "broken object Processor:")[1] == "repair: lodctr /R"
    finding(doctor, "limited pdh: pdh.dll is Wine's")
    finding(doctor, "ok native:")


def test_a_disabled_core_provider_is_broken(healthy, wine):
    register(wine, "PerfProc", {DISABLE: 1})
    doctor = healthy.run("doctor", status=1)
    assert finding(doctor, "broken provider PerfProc:")[1] == 'repair: lodctr /E:"PerfProc"'
    query = wine.run("query", rf"{SERVICES_KEY}\PerfProc\Performance", "/v", DISABLE, program="reg")
    assert "0x1" in query.stdout


def test_other_providers_faults_only_limit(healthy, wine):
    register(wine, "Vendor DB", {DISABLE: 4})
    register(wine, "Nameless", {"Last Counter": 99998})
    doctor = healthy.run("doctor")
    assert finding(doctor, "limited provider Vendor DB:")[1] == 'repair: lodctr /E:"Vendor DB"'
    assert finding(doctor, "limited provider Nameless:")[1] == "repair: lodctr /R"


def test_the_repair_for_the_global_switch_works(healthy, wine):
    wine.delete_afterwards(PERFLIB_KEY, DISABLE)
    wine.set_values(PERFLIB_KEY, {DISABLE: 1})
    _, repair = finding(healthy.run("doctor", status=1), "broken counters: switched off")
    (wine.folder / "repair.cmd").write_text(repair.removeprefix("repair: "))
    wine.run("/c", "repair.cmd", program="cmd")
    healthy.run("doctor")


def test_a_damaged_name_table_is_broken(healthy):
    table = "\0".join(["2", "System", "238", "Processor", "oops", "Memory", "", ""])
    healthy.put("Counter.en", table.encode("utf-16le"))
    assert finding(healthy.run("doctor", status=1), "broken name table:")[1] == "repair: lodctr /R"


def test_an_account_outside_the_group_is_told_how_to_join(healthy):
    healthy.put("outsider")
    _, repair = finding(healthy.run("doctor"), "limited rights:")
    assert repair.startswith('repair: net localgroup "Performance Monitor Users" "')


def test_a_registry_that_refuses_is_broken(healthy):
    healthy.put("denied")
    line, _ = finding(healthy.run("doctor", status=1), "broken registry:")
    assert "denied" in line


def test_a_provider_that_hangs_is_given_up_on(healthy):
    healthy.put("hang")
    doctor = healthy.run("doctor", "--timeout", "2s", status=1)
    finding(doctor, "broken registry: no answer within 2s")
    finding(doctor, "broken source windows: no answer within 2s")
