"""The zip: its program, and a program that is built on its libtacho."""

import subprocess
import zipfile

from support import ROOT
from support.apps import App


def test_its_program_reads_an_application_built_on_its_library(wine, windows_build, tmp_path):
    subprocess.run([ROOT / "packaging/windows/make-zip", windows_build, tmp_path / "tacho.zip"],
                   check=True)
    with zipfile.ZipFile(tmp_path / "tacho.zip") as archive:
        archive.extractall(tmp_path)
    assert "The program includes libuv1" in (tmp_path / "LICENSE.txt").read_text()

    library = tmp_path / "libtacho"
    app = library / "bin/app.exe"  # beside the DLL
    subprocess.run(["x86_64-w64-mingw32-gcc", ROOT / "tests/programs/small_app.c", "-o", app,
                    f"-I{library}/include", f"-L{library}/lib", "-ltacho"], check=True)
    running = App(wine.start, "Server", "zip", program=app)
    path = r"\Server(zip)\Bytes In"
    assert wine.run("list", path, program=tmp_path / "tacho.exe").lines() == [path]
    running.end()
