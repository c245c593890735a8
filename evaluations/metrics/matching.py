"""Metrics that an output either meets or does not."""

import re
from collections import Counter
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field
from pydantic_core import SchemaError, SchemaValidator, core_schema

from core.answers import calls_of, turns_of
from core.spelt_values import parsed
from core.values import Value
from evaluations.metrics.documents import canonical, document, same
from evaluations.metrics.registry import metric
from evaluations.metrics.text import comparable, folded, unicode_pattern, whole_word

# Rust refuses a brace that is no repeat, and reads \< and \> as word boundaries. Elsewhere they are text.
DIALECT = re.compile(r"\\[pPxu]\{[^{}]*\}|\\.|\{\d*,?\d+\}|\{\d+,\}|\{")
RESPELT = {"{": r"\{", r"\<": "<", r"\>": ">", r"\Z": r"\z"}


@lru_cache(maxsize=64)
def compile_pattern(pattern: str, ignore_case: bool = False) -> SchemaValidator:
    """Raises ValueError, with the cause, for a pattern that cannot be used.

    Rust's engine, which comes with pydantic, never backtracks, and its classes cover every script.
    """
    source = DIALECT.sub(lambda part: RESPELT.get(part[0], part[0].replace("{,", "{0,")), comparable(pattern))
    try:
        return SchemaValidator(
            core_schema.str_schema(
                pattern=f"(?i){source}" if ignore_case else source, regex_engine="rust-regex"
            )
        )
    except SchemaError as error:
        cause = str(error).splitlines()[-1].rpartition("rror: ")[2]
        raise ValueError(f"is not a usable regular expression: {cause}") from None


def usable_pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


Pattern = Annotated[str, Field(min_length=1), AfterValidator(usable_pattern)]


@metric(takes_values=True)
def exact(output: Value, reference: Value, *, ignore_case: bool = False) -> bool:
    given, expected = comparable(output).strip(), comparable(reference).strip()
    if ignore_case:
        given, expected = folded(given), folded(expected)
    if given == expected:
        return True
    if isinstance(output, str) and isinstance(reference, str):
        return False
    # One side is a JSON value, so how the other is laid out does not count.
    try:
        return same(document(given), document(expected))
    except ValueError:
        return False


@metric()
def contains(output: str, reference: str, *, ignore_case: bool = False, whole_words: bool = False) -> bool:
    if ignore_case:
        output, reference = folded(output), folded(reference)
    if reference not in output or not whole_words:
        return reference in output
    return unicode_pattern(whole_word(re.escape(reference))).search(output) is not None


@metric(takes_values=True, takes_conversations=True)
def tool_calls(
    output: Value, reference: Value, *, ordered: bool = False, allow_extra: bool = False
) -> bool | None:
    expected, given = calls_of(reference), calls_of(output)
    if not expected and parsed(reference) != [] and not turns_of(parsed(reference)):
        return None
    if len(given) != len(expected) and not (allow_extra and expected):
        return False
    made, wanted = ([(call.name, canonical(call.arguments)) for call in calls] for calls in (given, expected))
    if ordered:
        remaining = iter(made)
        return all(call in remaining for call in wanted)
    return Counter(wanted) <= Counter(made)


@metric(library="pydantic-core", reference_option="pattern")
def regex(
    output: str, reference: str, *, pattern: Pattern | None = None, ignore_case: bool = False
) -> bool | None:
    try:
        found = compile_pattern(pattern or reference, ignore_case).isinstance_python
    except ValueError:
        return None
    # Replies often end in a newline, and people expect `$` to match before it.
    return found(output) or (output.endswith("\n") and found(output[:-1].removesuffix("\r")))
