"""Usage: tidy.py LINUX_BUILD WINDOWS_BUILD FILE...

Runs clang-tidy on each C file, on all processors, as the builds compile it. A file that both
compile is checked for Windows too only if it asks which system it is on.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compiled_by(build: str) -> set[Path]:
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    return {Path(command["file"]).resolve() for command in commands}


def tidy(arguments: list[str]) -> bool:
    # The analyzer learns from assertions, which a release build leaves out.
    command = ["clang-tidy", "--quiet", "--extra-arg=-UNDEBUG", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main(linux_build: str, windows_build: str, *names: str) -> bool:
    linux, windows = compiled_by(linux_build), compiled_by(windows_build)
    files = {Path(name).resolve() for name in names}

    strays = sorted(files - linux - windows)
    for file in strays:
        print(f"{file}: no build compiles this, so it cannot be checked")

    jobs = [["-p", linux_build, str(file)] for file in sorted(files & linux)]
    jobs += [["-p", windows_build, "--extra-arg=--target=x86_64-w64-mingw32", str(file)]
             for file in sorted(files & windows)
             if file not in linux or b"_WIN32" in file.read_bytes()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(tidy, jobs))
    return all(clean) and not strays


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) < 4 else not main(*sys.argv[1:]))
