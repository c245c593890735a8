"""The oracle is pydantic, parsing the same text whole."""

import json
import random

import pytest
from pydantic import ValidationError

from core import packed
from core.schema import Result
from evaluations.readers.problems import Fault
from evaluations.scoring.results import CaseResult, OutputResult
from reports import report_parts
from reports.report_parts import Misfit, ReportParts
from reports.schema import Cases
from reviews.stats.facts import Ballot


class Round(Result):
    name: str = ""
    votes: list[Ballot] | None = None


class Document(Result):
    reviews: list[Round]
    cases: Cases


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(report_parts, "_BATCH_CHARACTERS", 700)
    monkeypatch.setattr(packed, "CHUNK_BYTES", 500)


def document(rng):
    def words():
        return "".join(rng.choices('ab"\\{}[],:\n é😀', k=rng.randrange(9)))

    def output():
        given = {"candidate": words(), "output": {"cases": [words()]}, "quality": rng.random()}
        return rng.choice([given, OutputResult(**given).model_dump()])

    def votes():
        return [{"case": words(), "a": "x", "b": "y", "choice": "a"} for _ in range(rng.randrange(12))]

    return {
        "cases": [{"id": words(), "outputs": [output(), output()]} for _ in range(rng.randrange(12))],
        "reviews": [{"votes": rng.choice([votes(), None]), "name": words()} for _ in range(3)],
    }


def in_parts(text, size=7):
    return ReportParts((text[at : at + size] for at in range(0, len(text), size)), CaseResult).whole(Document)


@pytest.mark.parametrize("seed", range(20))
def test_it_gives_what_parsing_whole_does(seed):
    rng = random.Random(seed)
    texts = [json.dumps(document(rng), indent=rng.choice([None, 1]), ensure_ascii=seed % 2) for _ in "ab"]
    # One item to a line is read in runs. Here the same break also comes inside the items.
    texts.append(json.dumps(document(rng), separators=(",\n", ":")))
    texts.append(json.dumps(document(rng)).replace(', {"id"', ',\n{"id"').replace(', {"case"', ',\n{"case"'))
    with_each_key_twice = f"{texts[0][:-1]},{texts[1][1:]}"
    for text in (*texts, with_each_key_twice):
        found, whole = in_parts(text, rng.randint(1, 300)), Document.model_validate_json(text)
        assert found.model_dump(exclude_unset=True) == whole.model_dump(exclude_unset=True)


@pytest.mark.parametrize("between", [", ", ",\n"])
def test_a_fault_late_in_a_list_keeps_its_place(between):
    cases = [{"id": str(number), "outputs": [{"candidate": "x"}]} for number in range(40)]
    cases[31]["outputs"][0]["quality"] = "good"
    text = json.dumps({"reviews": [], "cases": cases}, separators=(between, ":"))
    with pytest.raises(ValidationError) as whole:
        Document.model_validate_json(text)
    with pytest.raises(Misfit) as parts:
        in_parts(text)
    assert parts.value.faults == whole.value.errors(include_url=False)


def test_a_file_that_was_cut_short_is_refused():
    text = json.dumps(document(random.Random(1)))
    for end in range(0, len(text), 37):
        with pytest.raises(Fault, match="not valid JSON"):
            in_parts(text[:end], 100)
