"""Chatbot Arena's battles and MT-Bench's judgments."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from core.values import dig
from evaluations.readers import cells
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.export import Export, Row, id_of
from evaluations.readers.tools.fields import messages, required_name, whole
from evaluations.readers.tools.files import ExportFile

NAME = "Arena or MT-Bench"

_CHOICES = {"model_a": "a", "model_b": "b", "tie (bothbad)": "both_bad", "both_bad": "both_bad"}
_NUMBERED = re.compile(r"([0-9]{1,9})(?:\.0)?")
# One column holds people's names and models' alike.
_MODEL = re.compile(
    r"gpt|_pair$|^(?:claude[-_ ]?(?:\d|v\d|opus|sonnet|haiku|instant)|o\d(?:-|$))"
    r"|(?:^|[/:_-])(?:llm|gemini|gemma-?\d|llama|mistral|mixtral|qwen|deepseek|grok|prometheus)",
    re.I,
)
_PERSON = re.compile(
    r"arena_user\w*|(?:u|user|expert|author|annotator|reviewer|rater|labell?er|worker|human)[-_ ]?\d*"
    r"|\d+|[0-9a-f-]{16,}|\S+@\S+\.[a-z]+",
    re.I,
)


def recognises(first: dict[str, Any]) -> bool:
    return first.keys() >= {"model_a", "model_b", "winner"}


def read(file: ExportFile, export: Export) -> None:
    mapped = export.mapping("reviewer", "judge")
    if len(mapped) > 1:
        raise Fault("can have its judges mapped as reviewer or as judge, but not as both")
    if unknown := [key for key in mapped.values() if key not in file.first]:
        raise Fault(f"has no key {quote(unknown[0])} to map")
    export.each(file.records(), partial(_take, export, mapped))


def _take(export: Export, mapped: Mapping[str, str], battle: Row) -> None:
    a, b = required_name(battle, "model_a"), required_name(battle, "model_b")
    choice = _choice(battle.get("winner"))
    case = benchmark_case(battle)
    if battle.get("conversation_a") or battle.get("conversation_b"):
        turn = whole(battle, "turn") if case else None
        given, output_a = _split(battle, "conversation_a", turn)
        given_b, output_b = _split(battle, "conversation_b", turn)
        if given_b != given:
            raise Fault("has other user turns than 'conversation_a'", "conversation_b")
        case = case or id_of(given, "conversation_a")
        export.add_compared(case, given, a, output_a)
        export.add_compared(case, given, b, output_b)
    # With nothing to tell two battles' prompts apart by, each is a case of its own.
    case = case or cells.case_id(battle.get("question_id"), "question_id") or f"battle {export.number}"
    judge = battle.get(mapped.get("reviewer") or mapped.get("judge") or "judge")
    name = cells.name(dig(judge, 0) if isinstance(judge, list) else judge, "judge")
    # FastChat writes a model that judges as a list: its name and its prompt's.
    if isinstance(judge, list) or (name and (name in (a, b) or _MODEL.search(name))):
        is_model = True
    elif name and _PERSON.fullmatch(name):
        is_model = False
    elif name and not mapped:
        raise export.problems.fatal(export.number, _person_or_model(name))
    else:
        is_model = "judge" in mapped
    if is_model:
        export.add_verdict(case, a, b, choice, name or "judge")
    else:
        export.add_vote(case, a, b, choice, name or battle.get("judge_hash"))
        if battle.get("anony") is False:
            export.tally("Votes that were cast with the models' names in view")


def _person_or_model(name: str) -> Fault:
    return Fault(
        f"{quote(name)} could be a person or a model. Say what such names are: "
        "--map reviewer=judge for people, or --map judge=judge for models",
        "judge",
    )


def _choice(winner: object) -> str:
    text = str(winner).strip().lower()
    if choice := _CHOICES.get(text, "tie" if text.startswith("tie") else None):
        return choice
    raise Fault(f"{quote(winner)} is not model_a, model_b, tie or tie (bothbad)", "winner")


def benchmark_case(battle: Row) -> str | None:
    """MT-Bench numbers its questions. Arena's `question_id` is new in every battle."""
    question, turn = _NUMBERED.fullmatch(str(battle.get("question_id"))), whole(battle, "turn")
    return f"{question[1]}-{turn}" if question and turn and "anony" not in battle else None


def _split(battle: Row, key: str, last_turn: int | None) -> tuple[Any, Any]:
    """The input and the output. Past one turn, each side has a history of its own, which is its output."""
    said = messages(battle.get(key), key)
    asked = [at for at, message in enumerate(said) if message["role"] == "user"]
    if not asked or len(asked) < (last_turn or 0):
        raise Fault(f"has no user turn {last_turn or 1}", key)
    if last_turn and last_turn < len(asked):
        said, asked = said[: asked[last_turn]], asked[:last_turn]
    rest = said[asked[0] + 1 :]
    given = [said[at] for at in asked] if len(asked) > 1 else said[asked[0]]["content"]
    return given, rest if len(rest) > 1 else dig(rest, 0, "content")
