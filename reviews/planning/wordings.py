"""A plan's words in several languages.

Each text that is given per language is replaced by its English, or else its first, wording. That one is
stored and reported, so results stay one result. The others go into the plan's `translations`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings

from core import limits
from core.errors import BadInput
from reviews.languages import all_languages, spoken
from reviews.questions import WORDED

# By language, and then by the text as the plan has it.
Translations = dict[str, dict[str, str]]

PER_LANGUAGE = {
    "type": "object",
    "additionalProperties": {"type": "string"},
    "minProperties": 1,
    "description": "By language, as in `{en: …, de: …}`.",
}


def one_line(text: str) -> str:
    """What a text is looked up by."""
    return " ".join(text.split())


def with_translations_apart(plan: Any) -> Any:
    if not isinstance(plan, dict) or not isinstance(given := plan.get("translations") or {}, dict):
        return plan
    found = {code: dict(texts) if isinstance(texts, dict) else texts for code, texts in given.items()}

    def base(value: Any, field: str) -> Any:
        if not isinstance(value, dict):
            return value
        if not value or not all(isinstance(text, str) and text.strip() for text in value.values()):
            raise BadInput("must be a text, or have a text for each language", field=field)
        by_language = {_language(code, field): text for code, text in value.items()}
        if len(by_language) < len(value):
            raise BadInput("has two texts in one language", field=field)
        text = by_language.get(settings.LANGUAGE_CODE, next(iter(value.values())))
        for language, words in by_language.items():
            texts = found.setdefault(language, {})
            if isinstance(texts, dict) and texts.setdefault(one_line(text), words) != words:
                raise BadInput(f"{text!r} is translated in two ways into {language}", field=field)
        return text

    def question(one: Any, field: str) -> Any:
        if not isinstance(one, dict) or one.keys().isdisjoint({"type", "name", "text"}):
            return base(one, field)
        plain = {name: base(one[name], f"{field}.{name}") for name in WORDED if name in one}
        if isinstance(one.get("options"), list):
            plain["options"] = [base(option, f"{field}.options") for option in one["options"]]
        return one | plain

    plain = {name: base(plan[name], name) for name in ("question", "instructions") if name in plan}
    if isinstance(plan.get("questions"), list | tuple):
        plain["questions"] = [question(one, f"questions.{n}") for n, one in enumerate(plan["questions"])]
    return plan | plain | ({"translations": found} if found else {})


def checked_translations(given: Translations, questions: Iterable[Any], instructions: str) -> Translations:
    questions = list(questions)
    room = dict.fromkeys(map(one_line, texts_in(questions)), limits.QUESTION_CHARACTERS)
    room[one_line(instructions)] = limits.INSTRUCTIONS_CHARACTERS
    checked: Translations = {}
    for code, texts in given.items():
        found = checked.setdefault(_language(code, "translations"), {})
        for text, words in texts.items():
            if not (text := one_line(text)) or text not in room:
                raise ValueError(f"{text[:60]!r} is none of the round's questions, options or instructions")
            if not 0 < len(words.strip()) <= room[text]:
                raise ValueError(f"{text[:60]!r} in {code} must have 1 to {room[text]:,} characters")
            found[text] = words.strip()
        for options in (one.get("options", ()) for one in questions if isinstance(one, dict)):
            if len({found.get(one_line(option), option) for option in options}) < len(options):
                raise ValueError(f"two options of one question are the same in {code}")
    return checked


def texts_in(questions: Iterable[Any]) -> Iterator[str]:
    """All that reviewers read of a plan's questions."""
    for one in questions:
        if isinstance(one, str):
            yield one
        else:
            yield from filter(None, (*map(one.get, WORDED), *one.get("options", ())))


def or_per_language(schema: dict[str, Any]) -> None:
    """Widens a text's JSON schema."""
    kept: dict[str, Any] = {
        name: schema.pop(name) for name in ("title", "description", "default") if name in schema
    }
    forms = schema.pop("anyOf", None) or [dict(schema)]
    schema.clear()
    schema.update(kept, anyOf=[forms[0], PER_LANGUAGE, *forms[1:]])


def _language(code: object, field: str) -> str:
    if (language := spoken(str(code))) is None:
        known = ", ".join(one.partition("-")[0] for one in all_languages())
        raise BadInput(f"{str(code)[:20]!r} is not one of the reviewers' languages: {known}", field=field)
    return language
