"""promptfoo's results, as JSON or JSON Lines. A candidate is a provider with a prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from core import limits
from core.values import as_text, dig, list_at
from evaluations.readers import cells
from evaluations.readers.problems import Fault, quote, quote_all
from evaluations.readers.tools.export import Export, Row, id_of, imported_scores
from evaluations.readers.tools.fields import amount, ending, object_at, whole
from evaluations.readers.tools.files import ExportFile

NAME = "promptfoo"

_PROVIDER_ERROR = 2
_REFERENCE_VARS = ("reference", "expected", "expected_output", "expected_answer", "ground_truth", "ideal")
# The assertions whose value is what the output should say.
_EXPECTING = ("equals", "contains", "icontains", "similar", "factuality", "levenshtein", "rouge-n", "bleu")
_TEMPLATE_TAG = re.compile(r"\{[{%]([^{}]*)")
_SHORT_LABEL = re.compile(r"[\w .:/-]{1,60}")


def recognises(first: dict[str, Any]) -> bool:
    return _is_row(first) or _is_bare(first) or object_at(first, "results").keys() >= {"version", "results"}


def _is_bare(first: dict[str, Any]) -> bool:
    """Older versions wrote at the top what is now under `results`."""
    keys = object_at(first, "results", 0).keys()
    return (
        "version" in first and "input" not in keys and not keys.isdisjoint(("vars", "testCase", "promptIdx"))
    )


def _is_row(first: dict[str, Any]) -> bool:
    return first.keys() >= {"promptIdx", "testIdx", "provider"}


def read(file: ExportFile, export: Export) -> None:
    summary = () if _is_bare(file.first) else ("results",)
    run = _Run(export, list_at(file.first, *summary, "prompts"))
    export.each(file.records() if _is_row(file.first) else file.records(*summary, "results"), run.take)
    run.finish()


class _Run:
    """A row's case and candidate can be named only once all the others are known."""

    def __init__(self, export: Export, prompts: list[Any]) -> None:
        self._export, self._prompts = export, prompts
        self._mapped = export.mapping("input", "reference")
        self._columns: dict[tuple[int, str, str], None] = {}
        self._templates = {str(dig(prompt, "raw")) for prompt in prompts}
        self._expected: dict[str, None] = {}
        self._rows: list[tuple[tuple[int, int], tuple[int, str, str], Row]] = []

    def take(self, result: Row) -> None:
        column = self._column(result)
        self._columns[column] = None
        for check in list_at(result, "testCase", "assert"):
            if dig(check, "type") in _EXPECTING and (tag := _TEMPLATE_TAG.match(str(check.get("value")))):
                self._expected[tag[1].strip()] = None
        given, reference = self._input_and_reference(result)
        row = {
            "id": cells.label(dig(result, "testCase", "description"), "description", limits.CELL_CHARACTERS),
            "input": given,
            "reference": reference,
            **_usage(result),
            **_outcome(result),
        }
        self._export.add(row)
        self._rows.append(((_index(result, "repeatIndex"), _index(result, "testIdx")), column, row))

    def _column(self, result: Row) -> tuple[int, str, str]:
        provider = dig(result, "provider", "label") or dig(result, "provider", "id")
        provider = provider or (result["provider"] if isinstance(result.get("provider"), str) else None)
        index = _index(result, "promptIdx")
        if "promptIdx" in result:
            provider = dig(self._prompts, index, "provider") or provider
        name = cells.name(provider, "provider")
        if name is None:
            raise Fault("is missing", "provider")
        return index, name, str(dig(result, "prompt", "label") or dig(result, "prompt", "display") or "")

    def _input_and_reference(self, result: Row) -> tuple[Any, Any]:
        found = object_at(result, "testCase", "vars") or object_at(result, "vars")
        given = {name: value for name, value in found.items() if not name.startswith("__")}
        cells.checked_value(given, "vars")
        name = self._mapped.get("reference") or next(filter(self._is_reference, given), "")
        reference = given.pop(name, None)
        if name := self._mapped.get("input", ""):
            if name not in given:
                raise Fault(f"has no {quote(name)}, only {quote_all(given) or 'nothing'}", "vars")
            return given[name], reference
        # With no variables, the prompt is all there is. Several prompts are the candidates, not the case.
        return given or (dig(result, "prompt", "raw") if len(self._templates) == 1 else None), reference

    def _is_reference(self, name: str) -> bool:
        """Left in the input, the right answer would be shown to every reviewer."""
        return name in _REFERENCE_VARS and not _is_used(name, self._templates)

    def _withhold_unused(self, rows: list[Row]) -> None:
        """A variable that no prompt uses may hold the answer under any name. Only the team sees evidence."""
        templates = [str(dig(self._prompts, at, "raw") or label) for at, _, label in self._columns]
        cases = [row for row in rows if isinstance(row["input"], dict)]
        names = dict.fromkeys(name for row in cases for name in row["input"])
        unused = [name for name in names if not _is_used(name, templates)]
        answers = [name for name in self._expected if name in unused and len(names) > 1]
        # A prompt that is a program does not show which variables it reads.
        if len(unused) == len(names) or not all(map(_TEMPLATE_TAG.search, templates)):
            unused = answers
        kept_apart: dict[str, None] = {}
        for row in cases:
            if row["input"].keys() <= set(unused):
                continue
            aside = {name: row["input"].pop(name) for name in unused if name in row["input"]}
            if row["reference"] is None:
                row["reference"] = next((aside.pop(name) for name in answers if name in aside), None)
            row["evidence"] = {name: as_text(value) for name, value in aside.items()}
            kept_apart |= dict.fromkeys(aside)
        if kept_apart:
            note = f"No prompt uses {quote_all(kept_apart)}: kept as evidence, which reviewers are not shown."
            self._export.notes.append(note)

    def finish(self) -> None:
        names = _candidate_names(sorted(self._columns))
        if len(names) == 1 and (given := self._export.given_names(1)):
            names = dict.fromkeys(names, given[0])
        rows = [row for _, _, row in self._rows]
        _name_cases(rows)
        if "input" not in self._mapped:
            self._withhold_unused(rows)
        last_pass: Counter[tuple[str, str]] = Counter()
        for (repeat, _), column, row in sorted(self._rows, key=lambda found: found[0]):
            row["candidate"] = names[column]
            # Older versions do not number their repeats.
            key = row["id"], row["candidate"]
            row["pass"] = last_pass[key] = max(last_pass[key], repeat) + 1


def _is_used(name: str, templates: Iterable[str]) -> bool:
    tags = " ".join(tag for text in templates for tag in _TEMPLATE_TAG.findall(text))
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", tags) is not None


def _index(result: Row, key: str) -> int:
    return whole(result, key) or 0


def _usage(result: Row) -> Row:
    """promptfoo writes 0 for a price that it does not know. A reply from its cache took no model's time."""
    response = object_at(result, "response")
    is_cached = response.get("cached") is True
    cost = amount(result, "cost") or amount(response, "cost")
    tokens = [whole(response.get("tokenUsage"), key) for key in ("prompt", "completion")]
    return {
        "cost_usd": cost or None if is_cached else cost,
        "latency_ms": None if is_cached else result.get("latencyMs"),
        "input_tokens": tokens[0] or None if is_cached else tokens[0],
        "output_tokens": tokens[1] or None if is_cached else tokens[1],
    }


def _outcome(result: Row) -> Row:
    """A failed assertion fills `error` too, but the output is there all the same."""
    output, error = dig(result, "response", "output"), dig(result, "response", "error")
    error = error or ending(dig(result, "response", "finishReason"))
    if error or output is None or whole(result, "failureReason") == _PROVIDER_ERROR:
        return {"output": None, "error": error or result.get("error")}
    # A test with no assertions scores 1, which says nothing.
    was_graded = dig(result, "gradingResult", "componentResults") or dig(result, "testCase", "assert")
    scores = {**object_at(result, "namedScores"), "score": result.get("score") if was_graded else None}
    return {"output": output, "imported_scores": imported_scores(NAME, scores)}


def _candidate_names(columns: list[tuple[int, str, str]]) -> dict[tuple[int, str, str], str]:
    """The provider; where that is not enough, with the prompt's label or its number."""
    cells.check_candidate_count(len(columns))
    providers = Counter(provider for _, provider, _ in columns)
    labelled = Counter(column[1:] for column in columns)
    numbers: Counter[str] = Counter()
    names = {}
    for column in columns:
        _, provider, label = column
        numbers[provider] += 1
        is_telling = labelled[provider, label] == 1 and _SHORT_LABEL.fullmatch(label)
        prompt = label if is_telling else f"prompt {numbers[provider]}"
        names[column] = provider if providers[provider] == 1 else f"{provider} ({prompt})"
    return names


def _name_cases(rows: list[Row]) -> None:
    """A description is the id, unless tests with other variables share it."""
    digests = [id_of([row["input"], row["reference"]], "vars") for row in rows]
    sharing = defaultdict(set)
    for row, digest in zip(rows, digests, strict=True):
        sharing[row["id"]].add(digest)
    for row, digest in zip(rows, digests, strict=True):
        description = row["id"]
        if description is None:
            row["id"] = digest
        elif len(sharing[description]) > 1 or len(description) > limits.ID_CHARACTERS:
            row["id"] = f"{description[: limits.NAME_CHARACTERS]} {digest}"
