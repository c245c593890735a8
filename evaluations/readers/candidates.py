"""Candidates' names, where a file's own name or headers give them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from evaluations.readers.columns import detail_of, fold
from evaluations.readers.problems import quote_all

_SUFFIX = re.compile(r"(?<=.)(?:-\d{5}-of-\d{5})?(?:\.[a-z]{2,7})?(?:\.gz)?$", re.I)
_INDEX = re.compile(
    r"unnamed:_\d+(?:\.\d+|_level_\d+)?|index|idx|level_\d+|__index_level_\d+__|#|row|\.{3}\d+"
)


def file_stem(name: str) -> str:
    """`gpt-4.1` for `runs/gpt-4.1.jsonl.gz`, and one name for all the shards of a data set."""
    return _SUFFIX.sub("", PureWindowsPath(name).name, count=1)


def could_be_candidate(header: str) -> bool:
    """False for the row numbers that pandas, R and people put in front of a table, and for details."""
    return not (_INDEX.fullmatch(fold(header)) or fold(header) == "sources" or detail_of(header))


def look_alike_note(names: Iterable[str]) -> list[str]:
    looks = {name: _look(name) for name in names}
    times = Counter(looks.values())
    alike = [name for name, look in looks.items() if times[look] > 1]
    return [f"Took these as different candidates, though they look alike: {quote_all(alike)}."] * bool(alike)


def _look(name: str) -> str:
    seen = (one for one in unicodedata.normalize("NFKC", name) if unicodedata.category(one) != "Cf")
    return fold("".join("-" if unicodedata.category(one) == "Pd" else one for one in seen).rstrip(".。 "))
