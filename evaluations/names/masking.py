"""Hides the names by which an output gives its maker away.

A name that means nothing else is masked unless it is the case's subject. Any name of a candidate, or of a
well-known model or lab, is masked where the output uses it of itself. The time taken is linear in the text.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from core.media import as_media
from core.values import Value
from evaluations.names.labs import LABS, OTHER_NAMES, bare_model, families_in, lab_of

if TYPE_CHECKING:  # Its patterns are slow to compile, and most commands mask nothing.
    from evaluations.names.self_naming import SelfNaming

MASK = "[hidden]"
# For a page in another language. It is as long, so that places in the text are the same.
WORDLESS_MASK = "[••••••]"
# Noncharacters, which Unicode keeps for a program's own use.
BRACKETS = "\ufdd0\ufdef", "\ufdef\ufdd1"
_REMEMBERED_CHARACTERS = 8_000

# Of the plain words that name labs and models, those that nobody uses for anything else.
_ONLY_NAMES = re.compile(
    "openai|open ai|chatgpt|gpt|anthropic|claude|deepmind|codellama|(?:mix|minis|codes|devs|pix|vox)tral|"
    r"qwen|qwq|tongyi|deepseek|zhipu|chatglm|nemotron|\w+ ai"
)
_EVERYDAY_NAMES = re.compile(
    r"(?:zero|one|few|multi)-shot|fine-tuned|(?:pre|re)-trained|rule-based|chain-of-thought|step-by-step|"
    r"in-house|open-source|real-time|xai|minimax|[a-z]\d|[\d\W]+"
)
_KNOWN_WORDS = {"chatbot", "finetuned", "pretrained", "multi"} | {
    word for lab in LABS for word in (lab.name.lower(), *lab.families)
}

# Full-width letters, digits and the marks within a name, and mathematical letters. Each has a plain twin.
_STYLED = re.compile("[\u3000\uff07\uff0d-\uff19\uff21-\uff3a\uff3f\uff41-\uff5a\U0001d400-\U0001d7ff]")

_JOINER = r"[-_ \u00a0\u2010-\u2013]"
_TIER = "opus|sonnet|haiku|turbo|mini|nano|pro|flash|ultra|instant|instruct|chat|large|medium|small"
_VERSION = rf"(?:{_JOINER}?(?:v?\d{{1,8}}(?:\.\d{{1,2}})?[a-z]?|ai|bot)|\.ai|{_JOINER}(?:{_TIER})){{1,6}}"
# Many languages decline a name: Googlen, OpenAIs, Anthropicem, Гуглом.
_DECLINED = (
    "openai",
    "chatgpt",
    "anthropic",
    "google",
    "gemini",
    "claude",
    "клод",
    "гугл",
    "антропик",
    "яндекс",
)
_ENDING = "(?:[nsmau]|i[ns]|[eo]m|i?l[lt]a|ом|[аеу])"

_FAMILIES = {family: lab for lab in LABS for family in lab.families}
_LAB_OF = _FAMILIES | {name.lower(): lab for lab in LABS for name in (lab.name, *lab.aliases)}
_WELL_KNOWN = {*_LAB_OF, *map(str.lower, OTHER_NAMES)}
# Where nothing says otherwise, these are more likely an assistant than anything else.
_ASSISTANTS = re.compile(
    "claude|gemini|bard|grok|llama|mistral|copilot|gpt|chatgpt|openai|anthropic|deepseek|qwen"
)
_JOINS_NAMES = re.compile(r"(?:['’]s)? ")
_NEXT_CAPITAL = re.compile(
    r" (?!(?:AI|LLM|Assistant|Team|Here|Inc|LLC|Research|Labs?|Advanced)\b)[A-ZÀ-Þ]\w+"
)


class Masked(NamedTuple):
    value: Value
    n_masks: int
    left: frozenset[str] = frozenset()
    """Names that stayed, as the case's subject or in an everyday use."""
    bracketed: Value = None
    """With masks: the value with each hidden name left in, between `BRACKETS`. Never for a reviewer."""


class Spans(NamedTuple):
    hidden: list[tuple[int, int]]
    """Where each stretch that `MASK` replaces starts and ends, in order."""
    left: set[str]


class _Case(NamedTuple):
    subjects: set[str]
    asks_who: bool


def names_of(makers: Iterable[tuple[str, str | None]]) -> list[str]:
    """What would give candidates away, from each one's name and its model, if that is known."""
    return [name for maker in makers for name in maker if name]


class Masker:
    """`names` are candidates' names and models. `words` are masked whether or not they are everyday."""

    def __init__(self, names: Iterable[str], words: Iterable[str] = ()) -> None:
        everyday: dict[str, bool] = {}
        families: set[str] = set()
        for name in names:
            for term in _terms(_unstyled(name), families):
                everyday[term.lower()] = everyday.get(term.lower(), True) and _is_everyday(term)
        everyday.update(dict.fromkeys((_unstyled(word).strip().lower() for word in words), False))
        everyday.pop("", None)
        self._own = set(everyday)
        self._own_makers = self._own & _WELL_KNOWN
        for term in _WELL_KNOWN - self._own:
            everyday[term] = term == "claude" or not _ONLY_NAMES.fullmatch(term)
        families.update(family for family in _FAMILIES if not everyday[family])
        # Longest first, so that `Mistral AI` is not taken for `Mistral`.
        terms = sorted(everyday, key=lambda term: (-len(term), term))
        # Whole names come before families, or `claude-3-tuned` would keep its tail.
        self._certain = [_spellings(term) + rf"(?!{_VERSION})" for term in terms if not everyday[term]]
        self._certain += [f"{re.escape(family)}{_VERSION}" for family in sorted(families)]
        self._certain += [_spellings(term) for term in terms if not everyday[term]]
        self._either = [f"{re.escape(family)}{_VERSION}" for family in _FAMILIES]
        self._either += [name + _ENDING for name in _DECLINED]
        self._either += [_spellings(term) for term in terms if everyday[term]]
        from evaluations.names.self_naming import LETTER

        stems = sorted({re.findall(r"[^\W\d_]+|.", term)[0] for term in terms})
        self._unspaced_stems = [stem for stem in stems if not re.match(LETTER, stem)]
        by_initial = "|".join(
            f"{re.escape(initial)}(?:{'|'.join(re.escape(stem[1:]) for stem in own)})"
            for initial, own in groupby((stem for stem in stems if re.match(LETTER, stem)), itemgetter(0))
        )
        # A word starts after anything but a letter, and after a line break that JSON has spelt out.
        self._before_stem = re.compile(rf"(?:{LETTER.replace('[^', '[')}|n(?<=\\n))(?={by_initial})")
        self._names_from = cache(self._pattern)

    def mask(self, value: Value, *, context: Sequence[Value] = ()) -> Masked:
        """`context` is what the reader is shown of the case."""
        found = [one for one in _texts(value) if self._has_name(one[0])]
        if not found:
            return Masked(value, 0)
        case = self._read_case(context)
        spans = {one: self._spans(_unstyled(one[0]), one[1], case) for one in set(found)}
        return Masked(
            _rewrite(value, {one: _covered(one[0], spans[one].hidden) for one in spans}),
            sum(len(spans[one].hidden) for one in found),
            frozenset(name for one in spans.values() for name in one.left),
            _rewrite(value, {one: _bracketed(one[0], spans[one].hidden) for one in spans}),
        )

    def _has_name(self, text: str) -> bool:
        look = _holds_name.__wrapped__ if len(text) > _REMEMBERED_CHARACTERS else _holds_name
        return look(self, text)

    def _find(self, text: str) -> Iterator[re.Match[str]]:
        """Looking for each name's first letters is many times quicker than trying the pattern everywhere."""
        # The one capital whose lower case is longer would shift every place after it.
        lower, end = text.replace("İ", "I").lower(), 0
        starts = set(map(re.Match.start, self._before_stem.finditer(f" {lower}")))
        for stem in filter(lower.__contains__, self._unspaced_stems):
            start = -1
            while (start := lower.find(stem, start + 1)) >= 0:
                starts.add(start)
        for start in sorted(starts):
            if start >= end and (name := self._names_from(lower[start]).match(text, start)):
                end = name.end()
                yield name

    def _pattern(self, initial: str) -> re.Pattern[str]:
        """For the names that start with one character. They are tried in turn, so fewer are quicker."""
        from evaluations.names.self_naming import LETTER

        certain, either = (
            "|".join(one for one in patterns if one.removeprefix("\\")[0] == initial) or "(?!)"
            for patterns in (self._certain, self._either)
        )
        ending = rf"(?:(?!{LETTER})|(?<=[\u2e80-\ud7ff]))"
        return re.compile(rf"(?:{certain}|(?P<everyday>{either})){ending}", re.I)

    def _read_case(self, context: Sequence[Value]) -> _Case:
        from evaluations.names.self_naming import ASKS_WHO

        words = "\n".join(_unstyled(text) for text, _ in _texts(list(context)))
        subjects = {
            _plain(word) for name in self._find(words) for word in (name[0], *re.split(_JOINER, name[0]))
        }
        return _Case(subjects, bool(ASKS_WHO.search(words)))

    def _spans(self, text: str, names_a_maker: bool, case: _Case) -> Spans:
        from evaluations.names.self_naming import SelfNaming

        naming, names = SelfNaming(text), list(self._find(text))
        hides = [names_a_maker or self._hides(name, naming, case) for name in names]
        # A model and its lab go together, in either order: "Gemini, from Google".
        for order in (range(len(names)), range(len(names) - 1, -1, -1)):
            for known, other in pairwise(order):
                if hides[known] and not hides[other]:
                    hides[other] = _go_together(names[known], names[other], naming, case)
        spans = Spans([], set())
        for name, hide in zip(names, hides, strict=True):
            # Two masks in a row would say how many words the name has.
            last = spans.hidden[-1] if spans.hidden else None
            if last and name[0][0].isupper() and _JOINS_NAMES.fullmatch(text, last[1], name.start()):
                spans.hidden[-1] = last[0], name.end()
            elif hide:
                spans.hidden.append(name.span())
            elif not name["everyday"] or (name[0].lower() in self._own_makers and name[0][0].isupper()):
                spans.left.add(" ".join(name[0].split()))
        return spans

    def _hides(self, name: re.Match[str], naming: "SelfNaming", case: _Case) -> bool:
        word, is_subject = name[0].lower(), _plain(name[0]) in case.subjects
        is_own = word in self._own
        # Assistants that search the web sign the links that they cite.
        if name.string.endswith("utm_source=", 0, name.start()):
            return True
        if not is_subject and (not name["everyday"] or (is_own and _is_invented(word))):
            return True
        may_sign = is_own or not name["everyday"] or bool(_ASSISTANTS.match(word))
        if longer := _NEXT_CAPITAL.match(name.string, name.end()):
            # Claude Monet, Google Books.
            return naming.introduces(name.start(), longer.end(), may_sign=False)
        if naming.introduces(*name.span(), may_sign=may_sign):
            return True
        if name[0].islower() or (is_own and name["everyday"] and word not in _WELL_KNOWN):
            return False
        is_unexplained = not is_subject and (is_own or word.startswith("claude"))
        if _ASSISTANTS.match(word) and (is_unexplained or not naming.is_in_known_language):
            return True
        return case.asks_who or naming.may_introduce(*name.span())


@lru_cache(maxsize=4096)
def _holds_name(masker: Masker, text: str) -> bool:
    """An output is in many pairs, and passages and the keys of objects recur from one output to the next."""
    return any(masker._find(_unstyled(text)))


def _unstyled(text: str) -> str:
    """The text in plain letters, each in the place that it had."""
    return text if text.isascii() else _STYLED.sub(lambda one: normalize("NFKC", one[0]), text)


def _go_together(hidden: re.Match[str], other: re.Match[str], naming: "SelfNaming", case: _Case) -> bool:
    first, second = sorted((hidden.span(), other.span()))
    if other[0].islower() or not naming.in_one_sentence(first[1], second[0]):
        return False
    if _JOINS_NAMES.fullmatch(other.string, first[1], second[0]):
        return True
    labs = [_LAB_OF.get(name[0].lower()) or lab_of(name[0]) for name in (hidden, other)]
    is_other_name = _plain(hidden[0]) != _plain(other[0]) and not _NEXT_CAPITAL.match(
        other.string, other.end()
    )
    return (
        is_other_name
        and labs[0] is labs[1]
        and (labs[0] is not None or _plain(other[0]) not in case.subjects)
    )


def _covered(text: str, spans: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _bracketed(text: str, spans: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join(text[start:end] + BRACKETS[n % 2] for n, (start, end) in enumerate(pairwise(edges)))[:-2]


def _terms(name: str, families: set[str]) -> Iterator[str]:
    """A name, and what else its model may call itself. Adds the model's families to `families`."""
    yield name.strip()
    model = bare_model(name)
    if model != name.strip().lower():
        yield model
    if stem := re.match(rf"[a-z]{{3,}}(?={_JOINER}?\d)", model):
        yield stem[0]
    named = families_in(name)
    families.update(named)
    yield from named
    for lab in {lab_of(name), *named.values()}:
        if lab is not None:
            yield from (lab.name, *lab.aliases)


def _is_everyday(term: str) -> bool:
    """Whether a term may be an everyday word. A digit, a joining mark or a capital inside makes a name."""
    if _ONLY_NAMES.fullmatch(term.lower()):
        return False
    if _EVERYDAY_NAMES.fullmatch(term.lower()):
        return True
    return not re.search(r"\d|\w[-_/:.@+]\w|[a-z][A-Z]", term)


def _is_invented(name: str) -> bool:
    """Whether a plain name has a word that English lacks. Short ones may be acronyms, such as `rag`."""
    words = re.findall(r"[a-z]{5,}", name)
    return any(word not in _KNOWN_WORDS and word not in _dictionary() for word in words)


@cache
def _dictionary() -> Container[str]:
    # Slow to load, and needed only once an output uses a candidate's plain name.
    from spellchecker import SpellChecker

    return frozenset(SpellChecker())


def _spellings(term: str) -> str:
    """A pattern for a term. One with a number is found however it is joined: `gpt4`, `GPT-4`, `GPT 4`."""
    pieces = re.findall(r"\d+|[^\W\d_]+|[^-_\s]", term)
    if len(term) > 2 and re.search(r"\d", term) and re.search(r"[^\W\d_]", term):
        return f"{_JOINER}?".join(map(re.escape, pieces))
    return r"\s{1,4}".join(map(re.escape, term.split()))


def _plain(name: str) -> str:
    return re.sub(rf"{_JOINER}|\s", "", name).lower()


def _texts(value: Value, key: str = "") -> Iterator[tuple[str, bool]]:
    """Each text, and whether its key, such as `model`, says that it names a maker."""
    if isinstance(value, str):
        yield value, _names_a_maker(key, value)
    elif isinstance(value, dict) and not as_media(value):
        for name, item in value.items():
            yield name, False
            yield from _texts(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _names_a_maker(key: str, text: str) -> bool:
    from evaluations.names.self_naming import MAKER_KEY

    return bool(key and MAKER_KEY.fullmatch(key)) and len(text.split(maxsplit=3)) <= 3


def _rewrite(value: Value, masked: dict[tuple[str, bool], str], key: str = "") -> Value:
    if isinstance(value, str):
        return masked.get((value, _names_a_maker(key, value)), value)
    if isinstance(value, list):
        return [_rewrite(item, masked) for item in value]
    # A media value with a mask in it would be shown as text, hash and all.
    if not isinstance(value, dict) or as_media(value):
        return value
    rewritten: dict[str, Value] = {}
    for name, item in value.items():
        new_name = masked.get((name, False), name)
        # Two keys that mask alike must not become one.
        place = f"{new_name} {len(rewritten) + 1}" if new_name in rewritten else new_name
        rewritten[place] = _rewrite(item, masked, name)
    return rewritten
