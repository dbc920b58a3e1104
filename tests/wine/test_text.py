"""UTF-8 in arguments, file names and output, and captures that cross from Windows to Linux."""

import pytest

from stage import EXPECTED, INDEXES
from wine import values


def test_arguments_process_names_and_output_are_utf8(wine, known_load):
    known_load("Größe計😀")
    watch = wine.run("watch", "--format", "json", "-n", "1", "--host", "büro-計",
                     r"\Process(GRÖßE計😀)\Thread Count")
    [sample] = watch.records()
    assert (sample["host"], sample["instance"]) == ("büro-計", "Größe計😀")


def test_a_file_may_have_any_name(wine, tmp_path):
    (tmp_path / "Büro 計").mkdir()
    (tmp_path / "Büro 計/zähler.counters").write_text("\\Memory\\Commit Limit\n")
    listing = wine.run("list", "--set", r"Büro 計\zähler.counters")
    assert listing.lines() == [r"\Memory\Commit Limit"]
    assert "fehlt-ü.yaml" in wine.run("check", "fehlt-ü.yaml", status=1).stderr


def test_a_capture_saved_on_windows_is_read_on_linux(stage, tacho):
    stage.replay(*INDEXES)
    stage.run("dump", "-n", "2", "--save", "Störung.capture")
    watch = tacho.run("watch", "--from", "Störung.capture", "--format", "json", *EXPECTED)
    assert values(watch) == pytest.approx(EXPECTED, rel=1e-13)
