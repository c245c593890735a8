"""Helpers that tests import. Fixtures live in the nearest `conftest.py` above the tests that use them."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
