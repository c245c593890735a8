"""Finding whose failures an OpenAI Batch error file holds, which it does not say."""

import re
from collections.abc import Sequence, Set
from pathlib import PurePath

from core.errors import BadInput, Problem
from evaluations.readers.problems import quote, quote_all
from evaluations.readers.rows import Unclaimed

_KIND_OF_FILE = re.compile(r"(?:^|[-_. ])(?:input|request|output|result|error)s?$", re.I)
_CHOSEN_NAME = re.compile(r"(?!batch|file)\w[\w.-]{0,99}", re.I)


def run_name(file: str) -> str:
    """What the files of one batch share: `beta` for `beta-input.jsonl` and `beta_errors.jsonl`."""
    return _KIND_OF_FILE.sub("", PurePath(file).stem)


def owner(unclaimed: Unclaimed, candidates: Sequence[str], replied: Set[str], failed: Set[str]) -> str:
    """`replied` and `failed` are the candidates with a reply, or a failure, on one of the file's cases."""
    name = run_name(unclaimed.file)
    lacking = [candidate for candidate in candidates if candidate not in replied | failed]
    possible = [candidate for candidate in candidates if candidate not in replied]
    if name in possible:
        return name
    if name in candidates:
        cause = f"holds failures on cases that {quote(name)} has answered"
    elif len(lacking) == 1:
        return lacking[0]
    elif possible:
        cause = f"could hold the failures of {quote_all(possible)}, or of another candidate"
    elif _is_chosen(name, unclaimed.file):
        return name
    else:
        cause = "does not say whose failures it holds"
    advice = "Import it with its batch's output file, or name the candidate with --candidates NAME"
    raise BadInput(Problem(f"{cause}. {advice}", unclaimed.file))


def _is_chosen(name: str, file: str) -> bool:
    """Whether someone named the file after a candidate. OpenAI's own names hold only the batch's id."""
    return name != PurePath(file).stem and _CHOSEN_NAME.fullmatch(name) is not None
