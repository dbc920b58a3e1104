"""tacho.exe serves the page and its API."""

import os

from support.api import Api
from support.logs import perfmon_csv
from support.waiting import wait_for
from wine import windows_path

AVAILABLE = r"\Memory\Available Bytes"


def test_a_stream_starts_a_collection_that_the_history_keeps(wine):
    api = Api.of_view(wine.start("view", r"\Tacho\Rounds", "-i", "200ms"))
    assert Api(api.port).fetch("/").status == 401
    assert b"<script" in api.fetch("/").body
    assert "_Total" in api.objects()["Processor"]["instances"]
    with api.live(AVAILABLE) as stream:
        stream.wait_for(lambda values: values.get(AVAILABLE))
    wait_for(lambda: api.ask("series", path=AVAILABLE)["series"], "a commit")
    assert api.ask("query", "counters | count")["rows"][0][0] > 0


def test_a_file_is_served_and_its_copy_removed(wine, tmp_path):
    (tmp_path / "Büro.csv").write_text(perfmon_csv([rf"\\web01{AVAILABLE}"], [[1], [2]]))
    api = Api.of_view(wine.start("view", "Büro.csv"))
    assert api.ask("info")["title"] == "Büro.csv"
    assert api.ask("series", path=AVAILABLE)["series"][0]["avg"] == [1, 2]

    temporary = tmp_path / "tmp"
    temporary.mkdir()
    for args in ["Büro.csv", r"\Tacho\Rounds"]:
        os.utime(temporary, (0, 0))
        wine.run("/c", rf"set TMP=tmp&& {windows_path(wine.program)} view {args} --for 100ms",
                 program="cmd").wait_for_line("^http")
        assert temporary.stat().st_mtime > 0 and list(temporary.iterdir()) == []
