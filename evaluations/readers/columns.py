"""Which of a file's columns means what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evaluations.readers.problems import Fault, quote, quote_all

CASE_COLUMNS = ("id", "input", "reference", "tags", "context")
NUMBER_COLUMNS = ("pass", "cost_usd", "latency_ms", "input_tokens", "output_tokens")
DETAIL_COLUMNS = ("evidence", "facts", "imported_scores")
OUTPUT_COLUMNS = ("candidate", "output", "error", "sources", *NUMBER_COLUMNS, *DETAIL_COLUMNS)
ROUND_COLUMN = "round_id"

_LONGEST_HEADER = 1_000
_MOST_STEPS = 64
_BRACKETED = re.compile(r"\[(-?[0-9]+)\]")


def fold(text: str) -> str:
    """The form in which headers and choices are compared: `Cost USD` is `cost_usd`."""
    return "_".join(text[:_LONGEST_HEADER].casefold().replace("-", " ").split())


def detail_of(header: str) -> tuple[str, str] | None:
    """`("facts", "steps")` for `facts.steps`."""
    kind, _, name = header.partition(".")
    return (fold(kind), name.strip()) if name.strip() and fold(kind) in DETAIL_COLUMNS else None


def path_starts(path: str) -> list[tuple[str, list[str]]]:
    """Each way to read a path as a header and the steps below it, the longest header first."""
    steps = _BRACKETED.sub(r".\1", path.strip()).split(".", _MOST_STEPS)
    return [(path, []), *((".".join(steps[:end]), steps[end:]) for end in range(len(steps) - 1, 0, -1))]


@dataclass(frozen=True)
class Vocabulary:
    """The column names of one kind of file. A header has at least one of the `anchors`."""

    names: tuple[str, ...]
    anchors: tuple[str, ...]

    def spellings(self, renamed: Mapping[str, str]) -> dict[str, str]:
        """From each name to the folded header that stands for it."""
        given = {fold(name): fold(header) for name, header in renamed.items()}
        if unknown := [name for name in given if name not in self.names]:
            raise Fault(f"--map names {quote_all(unknown)}; the columns to map are {', '.join(self.names)}")
        own = {name: name for name in self.names if name not in given.values()}
        return own | given

    def headers(self, renamed: Mapping[str, str]) -> dict[str, set[str]]:
        """From each name, the user's own too, to the folded headers that it could be read from."""
        given = {fold(name): {fold(start) for start, _ in path_starts(to)} for name, to in renamed.items()}
        taken = set(map(fold, renamed.values()))
        return {name: {name} for name in self.names if name not in taken} | given

    def anchor_headers(self, renamed: Mapping[str, str]) -> set[str]:
        headers = self.headers(renamed)
        return {header for name in self.anchors for header in headers.get(name, ())}

    def likeness(self, cells: Sequence[str], renamed: Mapping[str, str]) -> int:
        """How many known names a row holds, a mapped one counting twice, or 0 if it cannot be a header."""
        folded = {fold(cell) for cell in cells}
        found = {name for name, headers in self.headers(renamed).items() if not headers.isdisjoint(folded)}
        return 0 if found.isdisjoint(self.anchors) else len(found) + len(found & set(map(fold, renamed)))


OUTPUTS = Vocabulary((*CASE_COLUMNS, *OUTPUT_COLUMNS), anchors=("id", "input"))
VOTES = Vocabulary(
    ("case", "a", "b", "choice", "reviewer", "reason", "judge", "question"), anchors=("choice",)
)
_DESCRIBING = ("question_text", "question_type", "question_scale", "question_options")
RATINGS = Vocabulary(
    ("case", "candidate", "question", "value", "reviewer", "judge", *_DESCRIBING), anchors=("value",)
)
VOTES_OR_RATINGS = Vocabulary(tuple(dict.fromkeys(VOTES.names + RATINGS.names)), ("choice", "value"))


@dataclass(frozen=True)
class Layout:
    """How a file's headers were understood. Positions count from 0."""

    headers: Sequence[str]
    known: dict[str, int]

    def position(self, name: str) -> int:
        """Where a known column is, or -1, where every row has `ABSENT`."""
        return self.known.get(name, -1)

    def header(self, name: str) -> str:
        """What the file calls a known column."""
        return self.headers[self.known[name]] if name in self.known else name

    def others(self) -> list[tuple[int, str]]:
        """The named columns that have no known meaning."""
        taken = set(self.known.values())
        return [(at, header) for at, header in enumerate(self.headers) if header and at not in taken]

    def only(self, names: Sequence[str]) -> "Layout":
        return Layout(self.headers, {name: at for name, at in self.known.items() if name in names})

    def missing(self, what: str, example: str) -> Fault:
        found = quote_all(header for header in self.headers if header) or "none"
        return Fault(
            f"has no {what} column; its columns are {found}. "
            f"Rename a column, or say which is meant, as in --map {example}=HEADER"
        )

    def ignored_note(self) -> list[str]:
        others = [header for _, header in self.others()]
        return [f"Ignored these columns: {quote_all(others)}."] if others else []


def find_layout(headers: Sequence[str], vocabulary: Vocabulary, renamed: Mapping[str, str]) -> Layout:
    folded = [fold(header) for header in headers]
    for name, header in renamed.items():
        if fold(header) not in folded:
            raise Layout(headers, {}).missing(quote(header), name)
    known = {}
    for name, spelling in vocabulary.spellings(renamed).items():
        positions = [at for at, header in enumerate(folded) if header == spelling]
        if len(positions) > 1:
            raise repeated_header(headers, positions)
        if positions:
            known[name] = positions[0]
    return Layout(headers, known)


def with_earlier_roles(
    headers: Sequence[str], renamed: Mapping[str, str], earlier: Mapping[str, str]
) -> dict[str, str]:
    """`renamed`, and for each name that is still without a column, the one that stood for it before."""
    settled = {fold(text) for text in (*headers, *renamed)}
    free = {fold(header) for header in headers} - {fold(header) for header in renamed.values()}
    wanted = set(OUTPUTS.names) - settled
    found = {
        name: header
        for header, name in earlier.items()
        # A dotted path starts at a header.
        if name in wanted and not free.isdisjoint((fold(header), fold(header.partition(".")[0])))
    }
    return found | dict(renamed)


def repeated_header(headers: Sequence[str], positions: Sequence[int]) -> Fault:
    first, second = positions[:2]
    return Fault(
        f"has the column {quote(headers[first])} twice, as columns {first + 1} and {second + 1}. "
        "Rename or remove one"
    )
