"""Comparing the value that an output ends on with the reference's."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from core.values import Value
from evaluations.metrics.expressions import ARITHMETIC
from evaluations.metrics.quantities import Quantity, final_quantity
from evaluations.metrics.registry import metric
from evaluations.metrics.units import converted

Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_CLOCKS = ("am", "pm", ":")
# Roots and conversions are rounded, so two ways to one value may part in their last digits.
_ROUNDING = Decimal("1e-70")
_CONVERSION_ROUNDING = Decimal("1e-20")


@metric(takes_values=True)
def numeric(
    output: Value,
    reference: Value,
    *,
    tolerance: Tolerance = 0.0,
    relative_tolerance: Tolerance = 0.0,
    decimal_comma: bool = False,
) -> bool | None:
    expected = final_quantity(reference, decimal_comma=decimal_comma)
    if expected is None:
        return None
    given = final_quantity(output, decimal_comma=decimal_comma)
    if given is None:
        return False
    # Decimals, so that 1.1 is within 0.1 of 1 and long integers stay apart.
    rounding = _CONVERSION_ROUNDING if given.unit and expected.unit else _ROUNDING
    share = max(Decimal(str(relative_tolerance)), rounding)
    allowed = max(Decimal(str(tolerance)), ARITHMETIC.multiply(share, expected.value.copy_abs()))
    return any(
        value is not None and ARITHMETIC.subtract(value, expected.value).copy_abs() <= allowed
        for value in _as_in(given, expected)
    )


def _as_in(given: Quantity, expected: Quantity) -> list[Decimal | None]:
    """The output's value as the reference would write it. A bare number may be a percentage or its share."""
    units = {given.unit, expected.unit}
    if units == {"%", ""}:
        return [given.value, ARITHMETIC.scaleb(given.value, -2 if given.unit else 2)]
    if "" in units or units.isdisjoint(_CLOCKS):
        return [converted(given.value, given.unit, expected.unit)]
    if not units.issubset(_CLOCKS):
        return [None]
    apart = ARITHMETIC.subtract(_on_a_day(given), _on_a_day(expected))
    # Beside "3:30 pm", a bare "3:30" names the same time.
    return [ARITHMETIC.add(expected.value, apart), given.value if ":" in units else None]


def _on_a_day(time: Quantity) -> Decimal:
    if time.unit == ":":
        return time.value
    return ARITHMETIC.add(ARITHMETIC.remainder(time.value, 12), 12 if time.unit == "pm" else 0)
