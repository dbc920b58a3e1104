"""What the end-to-end tests share, for the benchmarks."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[2] / "tests/e2e"))


def support(name: str) -> Any:
    """A module of tests/e2e/support, which has no types."""
    return import_module(f"support.{name}")
