"""Finding the value that a text ends on, however people and models write it."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from core import limits
from core.values import Value
from evaluations.metrics.expressions import ARITHMETIC, BRACKETS, FUNCTIONS, Token, evaluate
from evaluations.metrics.text import comparable, last_boxed

# Signs and separators become their ASCII kin, and the marks that set a text's direction go.
_PLAIN = str.maketrans("−–‒﹣－٫．٬’\u00a0\u2009\u202f⁄×·⋅÷％", "-----..''   /***/%", "\u200e\u200f\u061c")
_SWAPPED = str.maketrans(",.", ".,")
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
# In order, each of these restates some notation in the few signs that are read below.
_RESPELLINGS = (
    (r"\{,\}|,\\!\s?", ","),
    (r"\\(?:left|right|displaystyle|[Bb]igg?[lr]?)\b|\\!|(?<!\d)\*\*|\*\*(?![\d(-])", ""),
    (r"\^\s?\{?\\circ\}?\s?|\\degree\s?", "°"),
    (r"\\(?:text\w*|math(?:rm|bf|it)|mbox)\s?\{([^{}]*)\}", r" \1"),
    (r"\\(?:[,;: ]|q?quad)|~", " "),
    (r"\\[][()]", " = "),
    (r"\\(?=[%$])", ""),
    (r"°\s+(?=[CF]\b)", "°"),
    (r"\\times|\\cdot|(?<=\d)\s?x\s?(?=\d)", "*"),
    (r"\\div\b|(?<=\d):(?=\d(?![\d:]))", "/"),
    (r"\*\*", "^"),
    (
        r"\\[dtc]?frac\s?(\d)\s?(\d|\{)",
        lambda m: rf"\frac{{{m[1]}}}" + (m[2] if m[2] == "{" else f"{{{m[2]}}}"),
    ),
    (r"(?<![\d.,/])(\d{1,2}) (\d{1,2})/(\d{1,2})(?![\d/])", r"\1\\frac{\2}{\3}"),
    # Addresses, dates, subscripts and citations hold digits, and are no value.
    (r"https?://\S+|(?<![\d/-])\d{1,4}([/-])\d\d?\1\d{1,4}(?![\d/-])|(?<=[A-Za-z])_\{?\w+\}?", " = "),
    (r"(?<!sqrt)(?<!\A)\[\^?\d{1,3}(?:(?:, ?|-)\d{1,3}){0,20}\]|【[^】\n]{0,80}】", " = "),
)
_TOKEN = r"""
      (?P<clock> (?<![0-9:.,]) (?P<hour> [0-9]{1,2} ) (?= :[0-9]{2} | \ ?[apAP]\.?[mM]\b )
            (?: :(?P<minute> [0-5][0-9] ) (?: :(?P<second> [0-5][0-9] ) )? )? (?! [0-9] | :[0-9] )
            (?: \ ? (?P<half> [apAP] ) \.?[mM]\b )? )
    | (?P<number> (?:
        (?P<point>
            [1-9][0-9]{0,2} (?: ,[0-9]{2} ){0,6} (?: ,[0-9]{3} ){1,30} (?![0-9]) (?: \.[0-9]+ )?
          | [1-9][0-9]{0,2} (?: ['\ ][0-9]{3} ){1,30} (?! ,?[0-9] | ['\ ][0-9]{3} ) (?: \.[0-9]+ )? )
      | (?P<comma>
            [1-9][0-9]{0,2} (?: [.'\ ][0-9]{3} ){1,30} ,[0-9]+
          | [1-9][0-9]{0,2} (?: \.[0-9]{3} ){2,30} (?! \.?[0-9] )
          | (?<![0-9],) [0-9]++ ,[0-9]++ (?! [,.][0-9] ) )
      | (?P<plain> [0-9]+ (?: \.[0-9]+ )? | (?<![\w.)]) \.[0-9]+ ) )
        (?P<exponent> [eE][-+]?[0-9]{1,4} (?![0-9]) )?
        (?: \ (?P<scale> thousand | million | billion | trillion ) \b )? )
    | (?P<function> \\[dtc]?frac | \\?sqrt(?![a-z]) | √ | \\?pi(?![a-z]) | π )
    | (?P<unknown> \\[A-Za-z]+ | (?: log | ln | sin | cos | tan | exp ) (?= \ ?[(0-9] )
        | [a-z] (?![A-Za-z]) | ± )
    | (?P<word> [A-Za-z][A-Za-z0-9]* )
    | (?P<sign> [-+*/^!,(){}\[\]] )
    | (?P<currency> [$€£¥₹] )
    | (?P<other> [^\s\d] | \n )
"""
_ONE_UNIT = r"°?[A-Za-zµμΩ]{1,20}(?![A-Za-z0-9])(?:\^[({]?-?[1-4][)}]?)?"
_UNIT = (
    rf"\$?[ *]{{0,4}}(?![ixyzn]\b|pi\b|sqrt|in \w)([%€£]|{_ONE_UNIT}(?:(?:/| per |\*){_ONE_UNIT}){{0,2}}|°)"
)
_OPERANDS = ("number", "clock", "function", "unknown")
_JOINS = ("+", "-", "*", "/", "^", *BRACKETS, "frac", "sqrt")


class Quantity(NamedTuple):
    value: Decimal
    unit: str = ""
    """As written. A time of day is in hours, and its unit is `am`, `pm` or `:`."""


class _Piece(NamedTuple):
    kind: str
    token: Token
    touches: bool
    """No space parts it from the piece before."""
    unit: str = ""


def final_quantity(value: Value, *, decimal_comma: bool = False) -> Quantity | None:
    """What the last `\\boxed{}` holds, else the last number with the expression that it is part of."""
    text = comparable(value)
    if text.isascii() and text.isdigit():
        return Quantity(Decimal(text))
    boxed = last_boxed(text)
    line = _last_line_with_a_value(text if boxed is None else boxed)
    if decimal_comma and isinstance(value, str):
        line = line.translate(_SWAPPED)
    runs = [run for run in _runs(line, is_maths=boxed is not None) if any(map(_is_value, run))]
    if not runs or (boxed is not None and "=" not in line and len(runs) > 1):
        return None
    run = runs[-1] if boxed is not None and runs[-1][-1].token == "!" else _trimmed(runs[-1])
    found = evaluate(one.token for one in run) if len(run) <= limits.EXPRESSION_TOKENS else None
    return None if found is None else Quantity(found, next((one.unit for one in run[::-1] if one.unit), ""))


@cache
def _compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags)


def _last_line_with_a_value(text: str) -> str:
    """No expression runs over a line's end. Respelling is slow, so it goes back a paragraph at a time."""
    end = len(text)
    while end:
        start = max(0, text.rfind("\n\n", 0, end))
        paragraph, end = text[start:end], start
        if paragraph.isascii() and not _compiled(r"[0-9]|pi\b").search(paragraph):
            continue
        for line in reversed(_respelt(paragraph).split("\n")):
            if _compiled(r"(?<![A-Za-z])\d|pi\b|π").search(line):
                return line
    return ""


def _respelt(text: str) -> str:
    if not text.isascii():
        text = _compiled(r"[^\D0-9]").sub(lambda digit: str(int(digit[0])), text)
        text = _compiled("(?<=[^\\s.,])⁻?[⁰¹²³⁴-⁹]+").sub(lambda raised: f"^{{{_unpacked(raised[0])}}}", text)
        text = _compiled("[¼-¾⅐-⅞]").sub(
            lambda one: rf"\frac{{{_unpacked(one[0])}}}".replace("⁄", "}{"), text
        )
        text = text.translate(_PLAIN)
    for pattern, replacement in _RESPELLINGS:
        text = _compiled(pattern).sub(replacement, text)
    return text


def _unpacked(characters: str) -> str:
    return unicodedata.normalize("NFKC", characters)


def _pieces(line: str) -> Iterator[_Piece]:
    position, currency = 0, ""
    # A pair of dollar signs that ends on no number is LaTeX's.
    is_latex = _compiled(r"\$(?!\d)").search(line) is not None
    while found := _compiled(_TOKEN, re.VERBOSE).search(line, position):
        kind, touches, position = str(found.lastgroup), found.start() == position > 0, found.end()
        token: Token = found[0]
        unit = ""
        if kind == "currency":
            currency = "" if token == "$" and is_latex else found[0]
            continue
        if kind == "clock":
            token, unit = _hours(found), f"{found['half'].lower()}m" if found["half"] else ":"
        elif kind == "number":
            token, unit = _number(found), currency
        elif kind == "function":
            token = next(
                name for name in FUNCTIONS if name in found[0].replace("√", "sqrt").replace("π", "pi")
            )
        if (kind == "number" or token in ("}", "pi")) and (after := _compiled(_UNIT).match(line, position)):
            position = after.end()
            unit = unit or _compiled(r"[(){}]").sub("", after[1]).replace(" per ", "/")
        currency = ""
        yield _Piece(kind, token, touches, unit)


def _number(found: re.Match[str]) -> Decimal:
    digits = found["point"] or found["plain"] or found["comma"].translate(_SWAPPED)
    number = Decimal(_compiled(r"[,' ]").sub("", digits) + (found["exponent"] or ""))
    return ARITHMETIC.scaleb(number, _SCALES[found["scale"]]) if found["scale"] else number


def _hours(found: re.Match[str]) -> Decimal:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    return ARITHMETIC.divide(hour * 3600 + minute * 60 + second, 3600)


def _runs(line: str, *, is_maths: bool) -> Iterator[list[_Piece]]:
    """The stretches of a line that could each be one expression."""
    run: list[_Piece] = []
    before, depth, has_latex = _Piece("other", "", False), 0, is_maths or "\\" in line
    for piece in _pieces(line):
        is_prose = piece.kind in ("word", "other") or (piece.token == "," and not depth)
        # After a word, and between numbers outside a formula, a dash is a hyphen: COVID-19, 3-5.
        is_hyphen = piece.token == "-" and piece.touches and _ends_a_word(before, is_maths=has_latex)
        if is_prose or is_hyphen or (run and not _continues(before, piece, is_maths=is_maths)):
            yield run
            run, depth = [], 0
        if not (is_prose or is_hyphen):
            run.append(piece)
            depth = max(0, depth + (piece.token in BRACKETS) - (piece.token in BRACKETS.values()))
        before = piece
    yield run


def _ends_a_word(piece: _Piece, *, is_maths: bool) -> bool:
    if piece.kind == "other":
        return "\u00c0" <= str(piece.token) <= "\u052f"
    is_range = piece.kind in ("number", "clock") or piece.token in (")", "-")
    return piece.kind == "word" or (is_range and not is_maths)


def _continues(before: _Piece, piece: _Piece, *, is_maths: bool) -> bool:
    if before.unit and before.unit not in "$€£¥₹":
        return False
    starts_a_value = piece.kind in _OPERANDS or piece.token in BRACKETS
    if not starts_a_value or before.token in (*_JOINS, ","):
        return True
    is_call = before.kind == "unknown" and len(str(before.token)) > 1
    return is_maths or is_call or piece.kind == "function" or piece.touches


def _is_value(piece: _Piece) -> bool:
    return isinstance(piece.token, Decimal) or piece.token == "pi"


def _trimmed(run: list[_Piece]) -> list[_Piece]:
    """Without the punctuation around it: a bullet, emphasis, and brackets that belong to the sentence."""
    depth = sum((one.token in BRACKETS) - (one.token in BRACKETS.values()) for one in run)
    start, end = 0, len(run)
    while run[end - 1].kind == "sign" and (run[end - 1].token not in BRACKETS.values() or depth < 0):
        end -= 1
        depth += (run[end].token in BRACKETS.values()) - (run[end].token in BRACKETS)
    while run[start].kind == "sign":
        opens = run[start].token in BRACKETS
        if (opens and depth <= 0) or (run[start].token == "-" and run[start + 1].touches):
            break
        start, depth = start + 1, depth - opens
    return run[start:end]
