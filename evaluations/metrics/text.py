"""Text as metrics compare it, and its words in any script."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from core.values import Value, as_text

if TYPE_CHECKING:
    import regex

# Scripts written without spaces: Han, kana, and those (Thai, Lao, Khmer, Myanmar) that need a dictionary to
# find where a word ends.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}]"
WORD = rf"[\w&&{UNSPACED}]\p{{M}}*|[\w--{UNSPACED}--\p{{M}}--\p{{Cf}}][\w--{UNSPACED}]*"
# The same words for ASCII, several times faster: fold letters, and blank what is not part of a word.
ASCII_WORDS = bytes(
    ord(character.lower() if character.isalnum() or character == "_" else " ")
    for character in map(chr, range(128))
) + bytes(range(128, 256))


_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"\\.|[{}]")


@lru_cache(maxsize=1024)
def unicode_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern, regex.VERSION1)


def comparable(value: Value) -> str:
    """NFC text. An object's keys are sorted, as their order means nothing."""
    return normalize("NFC", value if isinstance(value, str) else as_text(_sorted(value)))


def _sorted(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


def whole_word(pattern: str) -> str:
    """The pattern, where it is no part of a longer word or number, in a script that has spaces."""
    letter = rf"[\w--{UNSPACED}]"
    start = rf"(?:(?<!{letter})|(?!{letter}))(?<!\d[.,](?=\d))"
    return rf"{start}(?:{pattern})(?:(?!{letter})|(?<!{letter}))(?!(?<=\d)[.,]\d)"


def last_boxed(text: str) -> str | None:
    """What LaTeX's last box holds. One that is never closed holds the rest of the text."""
    boxes = list(_BOX.finditer(text)) if "box" in text else []
    if not boxes:
        return None
    start, depth = boxes[-1].end(), 1
    for brace in _BRACE.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return text[start : brace.start()]
    return text[start:]


def folded(text: str) -> str:
    # Folding can take a composed letter apart.
    return normalize("NFC", text.casefold())


def words(text: str) -> list[str]:
    """Case-folded words. In a script without spaces, each character with its marks counts as one."""
    if text.isascii():
        return text.encode().translate(ASCII_WORDS).decode().split()
    text, find = folded(text), unicode_pattern(WORD).findall
    encoded = text.encode(errors="replace")
    if len(encoded) > 1.1 * len(text):
        return find(text)
    # Only an accent or a curly quote here and there, so the slow pattern need see only those pieces.
    found: list[str] = []
    for piece in encoded.translate(ASCII_WORDS).decode().split():
        if piece.isascii():
            found.append(piece)
        else:
            found += find(piece)
    return found


# A case's outputs are scored one after another. Callers must not change the list.
_reference_words = lru_cache(maxsize=1)(words)


def word_pair(output: str, reference: str) -> tuple[list[str], list[str]]:
    """Both texts' words, or their symbols when the reference has no word, as with "👍" or "<="."""
    if expected := _reference_words(reference):
        return words(output), expected
    return list("".join(output.split())), list("".join(reference.split()))
