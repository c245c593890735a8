"""How numbers and lists read. Every page, message and rendering uses these, so that they never disagree."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

NOT_MEASURED = "not measured"
UNNAMED_REVIEWER = "An unnamed reviewer"
NAMES_LISTED = 5

Interval = tuple[float, float]


def percent(share: float) -> str:
    """A whole percentage, with a decimal where rounding would claim none, half or all."""
    whole = round(share * 100)
    if whole not in (0, 50, 100) or math.isclose(share * 100, whole, abs_tol=1e-9):
        return f"{whole}%"
    tenths = math.copysign(max(0.1, abs(share * 100 - whole)), share * 100 - whole)
    return f"{whole + tenths:.1f}%"


def score(value: float) -> str:
    return f"{value:.3f}"


def signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0.00"


def coefficient(value: float) -> str:
    """Such as a kappa or a correlation."""
    return signed(value).removeprefix("+")


def money(usd: float) -> str:
    """Cents, or two significant digits for the fractions of a cent that one call costs."""
    places = 2 if usd == 0 or abs(usd) >= 0.1 else 1 - math.floor(math.log10(abs(usd)))
    return f"${usd:,.{places}f}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 999.5 else f"{milliseconds / 1000:,.1f} s"


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def span(interval: Interval, write: Callable[[float], str]) -> str:
    return f"{write(interval[0])} to {write(interval[1])}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def time_needed(minutes: float) -> str:
    return count(max(1, round(minutes)), "minute") if minutes < 120 else count(round(minutes / 60), "hour")


def listed(names: Sequence[str]) -> str:
    """Names as a sentence has them; a long list is cut and says by how many."""
    if len(names) > NAMES_LISTED:
        names = [*names[: NAMES_LISTED - 1], f"{len(names) - NAMES_LISTED + 1:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
