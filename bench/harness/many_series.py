"""Any number of moving series, from the libtacho applications of many_series.c."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Selects exactly the series that were asked for: `_Total` would add to them.
PATH = r"\Shop(worker-*)\*"


@contextmanager
def published(build: Path, count: int) -> Iterator[dict[str, str]]:
    """Gives what to add to the environment of an agent that is to see them, and no others.

    More than 32,000 need root. Half are rates, which have a value from an agent's first round on.
    """
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chmod(folder, 0o1777)
        env = {"TACHO_APP_DIR": folder}
        with subprocess.Popen([build / "bench/many_series", str(count)], env=os.environ | env,
                              stdout=subprocess.PIPE) as process:
            try:
                if not (process.stdout and process.stdout.readline()):
                    raise SystemExit(f"cannot publish {count} series")
                yield env
            finally:
                process.kill()
