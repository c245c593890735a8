"""A case's context and an output's sources: a text, or a list of texts or of `{title, text, url}`."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from core.spelt_values import as_list
from core.values import Value, as_text

# What retrieval libraries call a passage's text.
_TEXT_KEYS = ("text", "content", "page_content", "snippet")
_SHAPE = "must be a text, or a list of texts or of objects with a title, a text and a url"
# Search tools sign the addresses that they cite, as in `?utm_source=`.
_TRACKING = re.compile(r"(?<=[?&])utm_\w+=[^&#]*&?")


class Passage(NamedTuple):
    text: str
    title: str = ""
    url: str = ""


def checked_passages(given: Value) -> Value:
    """As they are stored, or `None` for none. A spreadsheet holds a list as JSON text."""
    if isinstance(given, str):
        return _listed_in(given) or (given if given.strip() not in ("", "[]") else None)
    for number, one in enumerate(given if isinstance(given, list) else [given], 1):
        if isinstance(one, list):
            raise ValueError(f"{_SHAPE}, but passage {number} is a list")
        if isinstance(one, dict) and one.keys().isdisjoint(_TEXT_KEYS) and one.keys() - {"title", "url"}:
            has = ", ".join(repr(key[:40]) for key in list(one)[:5])
            raise ValueError(f"{_SHAPE}, but passage {number} has no text, only {has}")
    return None if given in ([], {}) else given


Passages = Annotated[Value, AfterValidator(checked_passages)]


def passages_of(stored: Value) -> tuple[Passage, ...]:
    """All that a reviewer or a judge gets of them: a retriever's ids and scores could tell whose they are."""
    if stored is None:
        return ()
    return tuple(map(_passage, stored if isinstance(stored, list) else [stored]))


def passages_text(stored: Value) -> str:
    """For a prompt or a cell. Those of a list are numbered, so that they can be cited."""
    if isinstance(stored, str):
        return stored.strip()
    return "\n\n".join(
        f"[{number}] " + "\n".join(filter(None, (one.title, one.url, one.text)))
        for number, one in enumerate(passages_of(stored), 1)
    )


def plain_passages(stored: Value) -> Value:
    """One spelling for passages that read the same, to be compared or masked."""
    return [{**one._asdict()} for one in passages_of(stored)] or None


def _passage(one: Value) -> Passage:
    if not isinstance(one, dict):
        return Passage(_words(one))
    text = next((one[key] for key in _TEXT_KEYS if one.get(key) is not None), None)
    url = _TRACKING.sub("", _words(one.get("url"))).rstrip("?&")
    return Passage(_words(text), _words(one.get("title")), url)


def _words(value: Value) -> str:
    return "" if value is None else as_text(value).strip()


def _listed_in(text: str) -> Value:
    listed = as_list(text) or []
    try:
        return checked_passages(listed) if all(isinstance(one, str | dict) for one in listed) else None
    except ValueError:
        return None
