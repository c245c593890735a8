"""Putting a value into another unit, with pint, which is loaded only when two stated units differ."""

from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pint import UnitRegistry

_CURRENCIES = {
    name: sign
    for sign, names in {
        "$": "dollar dollars usd",
        "€": "euro euros eur",
        "£": "gbp",
        "¥": "yen jpy",
        "₹": "rupee rupees inr",
    }.items()
    for name in (sign, *names.split())
}
# pint reads these as units, or as others than people mean: `as` is attoseconds, and `C` coulombs.
_WORDS = frozenset({"a", "am", "an", "are", "as", "at", "each", "has", "point", "points", "times", "us"})
_SPELLINGS = {"C": "degC", "F": "degF", "°": "degree", "hrs": "hour", "mins": "minute", "kmh": "km/h"}


def converted(value: Decimal, unit: str, into: str) -> Decimal | None:
    """`None` if they measure different things. A word that is no unit, such as `apples`, changes nothing."""
    if not unit or not into or unit == into:
        return value
    source, target = _known(unit), _known(into)
    if source is None or target is None or source == target:
        return value
    if isinstance(source, str) or isinstance(target, str):
        return None
    from pint import PintError

    try:
        return Decimal(_registry().Quantity(value, source).to(target).magnitude)
    except (PintError, ArithmeticError):
        return None


@lru_cache(maxsize=1024)
def _known(unit: str) -> Any:
    """A currency's sign, one of pint's units, or `None`."""
    if unit.lower() in _CURRENCIES or unit in _WORDS:
        return _CURRENCIES.get(unit.lower())
    from pint import PintError

    for spelling in (_SPELLINGS.get(unit, unit), unit.lower()):
        try:
            return _registry().parse_units(spelling)
        except (PintError, ValueError, TypeError, ArithmeticError):
            continue
    return None


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    return UnitRegistry(non_int_type=Decimal)
