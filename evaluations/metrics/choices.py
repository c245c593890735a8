"""Which option or label a reply ends by choosing."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from evaluations.metrics.registry import metric
from evaluations.metrics.text import folded, last_boxed, unicode_pattern, whole_word

_FAMILIES = (
    ("yes", "no", "maybe"),
    ("true", "false"),
    ("positive", "negative", "neutral", "mixed"),
    ("entailment", "contradiction", "neutral"),
    ("correct", "incorrect"),
    ("safe", "unsafe"),
    ("valid", "invalid"),
    ("ja", "nein"),
    ("oui", "non"),
    ("sí", "no"),
)
_DECORATION = re.compile(r"\\(?:text\w*|math\w+)|[*_`$\"“”{}]|\\[][()]")
_LETTERED = re.compile(r"(?i:(?:answer|option)\W+)?[(\[]?([A-Z](?=[.):\]]\s)|[A-Za-z](?=[.):\]]*$))")
_ANNOUNCEMENT = r"""(?xi)
    (?: (?<!\w) (?: answer | choice | label | verdict | category | class(?:ification)? | sentiment | option
                  | antwort | r[ée]ponse | respuesta | resposta | risposta | ответ )
        (?: \s*[:：=>] | \s+ (?: \w+\s+ )? (?: is | be | ist | lautet | est | es | é | è ) (?!\w) :? )
      | (?<!\w) (?: choose | pick | select | go\ with ) (?!\w)
      | (?: 答案 | 答え | 正解 | 정답 ) \s* [是为為は은]? [:：]? )
    [\s(\[（【'-]{0,20} (?: (?: option | choice | letter | therefore | an? (?= \ \w\w ) ) [\s(\[]+ )? $"""
_ENDORSED = re.compile(r"(?i)[)\]]?\s+is\s+(?:the\s+)?(?:correct|right|best|answer)\b")
_DENIED = re.compile(
    r"(?i)(?:\bnot|n't|\bnor|\bneither|\bthan|\binstead of|\bunlike|\bnon-)\s*(?:an?\s+|option\s+)?\(?$"
)
_REJECTED = re.compile(r"(?i)[)\]]?\s+(?:is|are|would be)(?:n't|\s+(?:not|wrong|incorrect))\b")
_EITHER = re.compile(r"(?i)[)\]]?\s*(?:or|and|/|,)\s*[(\[]?")
_STANDS_ALONE = re.compile(r"[^\S\n]*(?:[^\w\s]|\n|$)")
_AN_ENGLISH_WORD = re.compile(r"(?:'\w|\s+(?!(?:is|or|and|because|since|as)\b)[a-z])")
_NEARBY = 60
_MENTIONS_READ = 200


class _Mention(NamedTuple):
    option: str
    start: int
    end: int


@metric()
def choice(output: str, reference: str, *, options: str | None = None) -> bool:
    lettered = _LETTERED.match(reference.strip())
    expected = folded(
        lettered[1] if lettered else _DECORATION.sub("", reference).strip().rstrip(".") or reference
    )
    if folded(output).strip() == folded(reference).strip():
        return True
    boxed = last_boxed(output)
    text = _DECORATION.sub("", output if boxed is None else boxed).strip()
    known = {folded(one).strip() for one in (options or "").split("|") if one.strip()}
    family = next((set(one) for one in _FAMILIES if expected in one), set())
    if lettered or expected.isdigit():
        pattern = whole_word("[A-Za-z]" if lettered else r"\d+")
    else:
        pattern = _any_of(frozenset({expected, *(known or family)}))
    is_open = not (lettered or known or family or expected.isdigit())
    return _chosen(text, _mentions(text, pattern, letters=bool(lettered)), is_open=is_open) == expected


@lru_cache(maxsize=256)
def _any_of(labels: Collection[str]) -> str:
    return "(?fi)" + whole_word("|".join(map(re.escape, sorted(labels, key=len, reverse=True))))


def _mentions(text: str, pattern: str, *, letters: bool) -> list[_Mention]:
    found = []
    for one in unicode_pattern(pattern).finditer(text):
        if letters and one[0] in "AIai" and _AN_ENGLISH_WORD.match(text, one.end()):
            continue
        is_marked = _STANDS_ALONE.match(text, one.end()) and text[one.start() - 1 : one.start()] not in (
            "'",
            ".",
        )
        if not letters or one[0].isupper() or is_marked:
            found.append(_Mention(folded(one[0]), *one.span()))
    return found[:1] + found[1:][-_MENTIONS_READ:]


def _chosen(text: str, mentions: list[_Mention], *, is_open: bool) -> str | None:
    """With `is_open` the other labels are not known, so any other announced answer counts as one."""
    standing = [
        one
        for one in mentions
        if not _DENIED.search(_before(text, one)) and not _REJECTED.match(text, one.end)
    ]
    announcement = unicode_pattern(_ANNOUNCEMENT)
    announced = [
        one for one in standing if announcement.search(_before(text, one)) or _ENDORSED.match(text, one.end)
    ]
    if is_open:
        rest = text[announced[-1].end :] if announced else text
        if unicode_pattern(_ANNOUNCEMENT.removesuffix("$")).search(rest):
            return None
    last_line = text.rfind("\n") + 1
    alone = [
        one
        for one in standing[-1:]
        if not any(map(str.isalnum, text[last_line : one.start] + text[one.end :]))
    ]
    # "B. Paris, because…" has chosen, unless it goes on to list the other options likewise.
    heads = [one for one in standing if _starts_a_line(text, one)]
    opening = heads if len(heads) == 1 and heads[0].start <= 1 else []
    closing = [one for one in standing if one not in heads] if len(heads) > 1 else standing
    if is_open:
        closing = [one for one in closing if not unicode_pattern(r"[.!?\n。]\s*\w").search(text, one.end)]
    found = alone or announced or opening or closing
    return found[-1].option if found and not _is_hedged(text, found[-1], mentions) else None


def _before(text: str, one: _Mention) -> str:
    return text[max(0, one.start - _NEARBY) : one.start]


def _starts_a_line(text: str, one: _Mention) -> bool:
    lead = _before(text, one).rpartition("\n")[2]
    return lead in ("", "(", "[", "- ") and _STANDS_ALONE.match(text, one.end) is not None


def _is_hedged(text: str, one: _Mention, mentions: list[_Mention]) -> bool:
    """As in "A or B"."""
    return any(
        other.option != one.option
        and _EITHER.fullmatch(text, min(one.end, other.end), max(one.start, other.start))
        and not _REJECTED.match(text, other.end)
        for other in mentions
    )
