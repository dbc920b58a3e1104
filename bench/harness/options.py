"""What the command lines of benchmarks have in common."""

import argparse
from pathlib import Path


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parser(name: str, description: str | None, rounds: int = 0) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(prog=f"scripts/bench {name}", description=description)
    made.add_argument("build", type=Path, help=argparse.SUPPRESS)
    if rounds:
        made.add_argument("--rounds", type=count, default=rounds,
                          help=f"how many to measure ({rounds})")
    return made
