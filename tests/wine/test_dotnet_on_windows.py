"""tacho.exe attaches to the real Windows runtime, over its named pipe."""

import subprocess

import pytest

from support.doctor import finding
from support.dotnet import COLLECTIONS, ENV, SIZES, Figures, ask, assembly, runtime
from wine import windows_path


def test_figures_are_the_programs_own(wine):
    # With that protection on, the runtime crashes under Wine 8 when it frees generated code.
    workload = wine.start(windows_path(assembly("Workload", 10)), program=runtime("WINDOWS"),
                          env=ENV | {"DOTNET_EnableWriteXorExecute": "0"}, stdin=subprocess.PIPE)
    wine.callback(workload.end_input)
    pid = ask(workload, "collect 2")["pid"]
    finding(wine.run("doctor", status=None),
            f"ok .NET application Workload (pid {pid}): runtime 10.0.")
    figures = Figures(wine, r"\.NET GC(*)\*", r"\.NET Allocations(*)\*", r"\.NET CPU(*)\*",
                      r"\.NET Memory(*)\*", r"\.NET Counters:Workload-Events(*)\*",
                      r"\.NET Meter:Workload.Meter(*)\*")
    for counter in "answer", "temperature", COLLECTIONS[2], "Total % Used", "Paged Memory":
        figures.wait_for(counter)

    after = ask(workload, "allocate", "publish", "collect 2")
    for counter, value in zip(COLLECTIONS + SIZES, after["collections"] + after["sizes"]):
        figures.wait_for(counter, value)
    for name, size in after["allocated"].items():
        figures.wait_for("Allocated Memory", pytest.approx(size, 0.03), Type=name)
    figures.wait_for("orders", 100)
    figures.wait_for("requests", 75, route="/home")
    figures.wait_for("Working Set", pytest.approx(after["working_set"], 0.3))

    workload.finish()
