"""The metrics that exist, by name."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

Counts = Sequence[int]


class Counted(NamedTuple):
    """One output's score, with the counts that add up to the corpus figure."""

    value: float
    counts: Counts


Function = Callable[..., float | Counted | None]
F = TypeVar("F", bound=Function)


class Definition(NamedTuple):
    function: Function
    library: str = "evenhand"
    takes_values: bool = False
    takes_conversations: bool = False
    takes_references: bool = False
    lower_is_better: bool = False
    needs_reference: bool = True
    reference_option: str | None = None
    pool: Callable[[Counts], float] | None = None

    @property
    def defaults(self) -> dict[str, Any]:
        return self.function.__kwdefaults__ or {}


DEFINITIONS: dict[str, Definition] = {}


def metric(
    *,
    library: str = "evenhand",
    takes_values: bool = False,
    takes_conversations: bool = False,
    takes_references: bool = False,
    lower_is_better: bool = False,
    needs_reference: bool = True,
    reference_option: str | None = None,
    pool: Callable[[Counts], float] | None = None,
) -> Callable[[F], F]:
    """Register `function(output, reference, *, option: type = default)` under its own name.

    The function gets NFC text, or with `takes_values` JSON values. Of a conversation that is the last
    assistant turn, unless it `takes_conversations`. Of several accepted references it gets each in turn, and
    the best score stands, unless it `takes_references` as one list. It returns a
    score, or None for an output that it cannot score. With `pool` it returns `Counted`, and `pool` turns the
    summed counts into the corpus figure. `reference_option` names an option that, when set, takes the place
    of a reference. Reports credit `library` and its version with the arithmetic.
    """

    def register(function: F) -> F:
        DEFINITIONS[function.__name__] = Definition(
            function,
            library,
            takes_values,
            takes_conversations,
            takes_references,
            lower_is_better,
            needs_reference,
            reference_option,
            pool,
        )
        return function

    return register


def metric_names() -> list[str]:
    return sorted(DEFINITIONS)
