"""Working out an arithmetic expression, in plain or LaTeX notation, from its tokens."""

from collections import deque
from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from math import factorial

ARITHMETIC = Context(prec=100, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
BRACKETS = {"(": ")", "{": "}", "[": "]"}
# Each stands before its arguments, or for a value.
FUNCTIONS = ("frac", "sqrt", "pi")

Token = Decimal | str

_PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459230781640628620899863")
_LARGEST_FACTORIAL = 100


def evaluate(tokens: Iterable[Token]) -> Decimal | None:
    """`None` unless all of them make one finite number."""
    pending = deque(tokens)
    try:
        value = _sum(pending)
    except (ValueError, IndexError):
        return None
    return value if not pending and value.is_finite() else None


def _take(pending: deque[Token], *wanted: str) -> Token | None:
    return pending.popleft() if pending and pending[0] in wanted else None


def _sum(pending: deque[Token]) -> Decimal:
    value = _product(pending)
    while sign := _take(pending, "+", "-"):
        value = (ARITHMETIC.add if sign == "+" else ARITHMETIC.subtract)(value, _product(pending))
    return value


def _product(pending: deque[Token]) -> Decimal:
    value = _signed(pending)
    while (sign := _take(pending, "*", "/")) or (pending and pending[0] in (*FUNCTIONS, "(")):
        value = (ARITHMETIC.divide if sign == "/" else ARITHMETIC.multiply)(value, _signed(pending))
    return value


def _signed(pending: deque[Token]) -> Decimal:
    if sign := _take(pending, "+", "-"):
        return _signed(pending) if sign == "+" else _signed(pending).copy_negate()
    value = _atom(pending)
    if _take(pending, "!"):
        if not _is_whole(value) or not 0 <= value <= _LARGEST_FACTORIAL:
            raise ValueError
        value = Decimal(factorial(int(value)))
    return ARITHMETIC.power(value, _signed(pending)) if _take(pending, "^") else value


def _atom(pending: deque[Token]) -> Decimal:
    token = pending.popleft()
    if isinstance(token, Decimal):
        return _with_fraction(ARITHMETIC.create_decimal(token), pending)
    if token in BRACKETS:
        value = _sum(pending)
        if pending.popleft() != BRACKETS[token]:
            raise ValueError
        return value
    if token == "frac":
        return ARITHMETIC.divide(_atom(pending), _atom(pending))
    if token == "sqrt":
        degree = _atom(pending) if pending[0] == "[" else Decimal(2)
        value = _atom(pending)
        if value.is_signed() and ARITHMETIC.remainder(degree, 2) != 1:
            raise ValueError
        return ARITHMETIC.power(value.copy_abs(), ARITHMETIC.divide(1, degree)).copy_sign(value)
    if token == "pi":
        return _PI
    raise ValueError


def _with_fraction(whole: Decimal, pending: deque[Token]) -> Decimal:
    """A whole number before a plain fraction is a mixed number, and no product."""
    match list(pending)[:7]:
        case ["frac", "{", Decimal() as top, "}", "{", Decimal() as bottom, "}"] if (
            all(map(_is_whole, (whole, top, bottom))) and top < bottom
        ):
            return ARITHMETIC.add(whole, _atom(pending))
    return whole


def _is_whole(value: Decimal) -> bool:
    return value.is_finite() and value == value.to_integral_value()
