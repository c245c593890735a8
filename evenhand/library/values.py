"""The user's objects as JSON values. Frames, models and arrays are known by their methods, never imported."""

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from evenhand.library.errors import Error


def plain(value: Any) -> Any:
    """Raises `TypeError` or `ValueError` for what JSON cannot hold."""
    return value if type(value) is str else json.loads(json.dumps(value, default=_simpler))


def plain_argument(value: Any, name: str) -> Any:
    try:
        return plain(value)
    except (TypeError, ValueError) as error:
        raise Error(f"{name}: {error}", 400) from None


def rows_of(cases: Any) -> list[Any]:
    if hasattr(cases, "to_dicts"):  # polars
        cases = cases.fill_nan(None).to_dicts()
    elif hasattr(cases, "to_pylist"):  # Arrow
        cases = cases.to_pylist()
    elif hasattr(cases, "notna"):  # pandas
        cases = cases.reset_index() if cases.index.name == "id" and "id" not in cases else cases
        cases = cases.astype(object).where(cases.notna(), None).to_dict("records")
    if isinstance(cases, Mapping | bytes) or not isinstance(cases, Iterable):
        raise Error(f"cases: must be a path, a list of rows or a data frame, not {type(cases).__name__}", 400)
    rows: list[Any] = plain_argument(list(cases), "cases")
    return rows


def _simpler(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.0f}s"
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, UUID | os.PathLike):
        return str(value)
    raise TypeError(f"a {type(value).__name__} is not text or a JSON value")
