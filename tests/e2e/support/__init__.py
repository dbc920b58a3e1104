"""What the end-to-end tests share. conftest.py offers most of it as fixtures."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
