"""What a reader should know before trusting a figure."""

from core.errors import Conflict
from core.schema import Result

METHODOLOGY_VERSION = "2"

# Running again can mend these, so they stop a record from being published.
BLOCKING = frozenset(
    {"different_subsets", "unequal_counts", "unanswered_cases", "truncated", "partial_gate", "placeholder"}
)


class Caveat(Result):
    code: str
    blocking: bool
    text: str


def caveat(code: str, text: str) -> Caveat:
    return Caveat(code=code, blocking=code in BLOCKING, text=text)


class Blocked(Conflict):
    """The publish gate's refusal. It quotes each blocking caveat."""

    def __init__(self, caveats: list[Caveat]) -> None:
        self.caveats = caveats
        lines = [f"{one.code}: {one.text}" for one in caveats]
        advice = "Run the evaluation again, or have an owner publish from the study's Records page."
        super().__init__("\n".join(["No record was published, because of blocking caveats.", *lines, advice]))
