"""Usage: tidy.py LINUX_BUILD WINDOWS_BUILD FILE...

Runs clang-tidy on each C file, on all processors, as the builds compile it. A file that both
compile is checked for Windows too only if it asks which system it is on.

The builds must be up to date: a file that has passed is checked again only once its object file
has been remade, or the checks have changed.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Unit:
    source: Path
    object_file: Path
    build: str


def units_of(build: str) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        source, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        if source.suffix == ".c":
            object_file = Path(entry["directory"], words[words.index("-o") + 1])
            units[source] = Unit(source, object_file, build)
    return units


def tidy(unit: Unit) -> bool:
    stamp = unit.object_file.with_suffix(".tidy")
    configs = [folder / ".clang-tidy" for folder in unit.source.parents]
    inputs = [unit.object_file, Path(__file__), *filter(Path.exists, configs)]
    state = str([file.stat().st_mtime_ns for file in inputs])
    if stamp.exists() and stamp.read_text() == state:
        return True

    # clang-tidy takes the target from the compiler's name.
    command = ["clang-tidy", "--quiet", "-p", unit.build, str(unit.source)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
        return False
    stamp.write_text(state)
    return True


def main(linux_build: str, windows_build: str, *names: str) -> bool:
    linux, windows = units_of(linux_build), units_of(windows_build)
    for program in Path(linux_build).glob("bpf/*.bpf"):
        linux |= units_of(str(program))
    files = sorted(Path(name).resolve() for name in names)

    strays = [file for file in files if file not in linux and file not in windows]
    for file in strays:
        print(f"{file}: no build compiles this, so it cannot be checked")

    units = [linux[file] for file in files if file in linux]
    units += [windows[file] for file in files
              if file in windows and (file not in linux or b"_WIN32" in file.read_bytes())]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(tidy, units))
    return all(clean) and not strays


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) < 4 else not main(*sys.argv[1:]))
