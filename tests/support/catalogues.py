"""What the reviewers' catalogues lack. `python -m tests.support.catalogues` lists it."""

import ast
import io
import re
from collections import Counter

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.utils.translation.template import templatize

from hatch_build import CATALOGUES
from reviews.planning.ready_made import FIRST_RATING, READY_MADE
from reviews.planning.wordings import texts_in
from reviews.stats.facts import DEFAULT_QUESTION
from tests.support import ROOT

SOURCES = (
    "reviews/**/*.py",
    "core/text/*.py",
    "templates/reviews/**/*.*",
    "templates/base.html",
    "templates/message.html",
    "templates/50?.html",
)
_KEYWORDS = DEFAULT_KEYWORDS | {"gettext_noop": None, "say": None}
_PLACEHOLDER = re.compile(r"%\(\w+\)s|%%?|\{\w+\}|</?\w+>")
# The forms that stand for one number only, and so may leave it unsaid: Arabic's zero, one and two.
_MAY_LACK_THE_COUNT = {"ar": (0, 1, 2)}


def reviewers_strings():
    found = Catalog()
    for path in (path for pattern in SOURCES for path in sorted(ROOT.glob(pattern))):
        text = path.read_text()
        if path.suffix == ".py":
            # Babel does not look inside f-strings.
            calls = (one for one in ast.walk(ast.parse(text)) if isinstance(one, ast.Call))
            text = "\n".join(ast.unparse(one) for one in calls if getattr(one.func, "id", "") in _KEYWORDS)
        else:
            text = re.sub(r"(?m)^[ \t]+", "", templatize(text))
        for _, message, _, context in extract("python", io.BytesIO(text.encode()), _KEYWORDS):
            found.add(message, context=context)
    plans = [one.plan for one in READY_MADE.values()]
    asked = [DEFAULT_QUESTION, FIRST_RATING, *(one for plan in plans for one in plan["questions"])]
    for text in (*texts_in(asked), *(plan["instructions"] for plan in plans)):
        found.add(text, context="question")
    return [one for one in found if one.id]


def read_catalogues():
    return {path.parents[1].name: read_po(io.BytesIO(path.read_bytes())) for path in CATALOGUES}


def faults(strings, language, catalogue):
    for wanted in strings:
        ids = wanted.id if wanted.pluralizable else (wanted.id,)
        given = catalogue.get(ids[0], wanted.context)
        forms = () if given is None else given.string if given.pluralizable else (given.string,)
        if (
            len(forms) != (catalogue.num_plurals if wanted.pluralizable else 1)
            or not all(forms)
            or given.fuzzy
        ):
            yield f"{language} lacks {wanted.id!r}"
            continue
        needed = Counter(_PLACEHOLDER.findall(ids[-1]))
        for number, form in enumerate(forms):
            has = Counter(_PLACEHOLDER.findall(form))
            leeway = wanted.pluralizable and number in _MAY_LACK_THE_COUNT.get(language, ())
            if has - needed or (needed - has).total() > leeway:
                yield f"{language} has other placeholders than {ids[-1]!r}"
    used = {(one.context, one.id) for one in strings}
    yield from (
        f"{language} has no use for {one.id!r}"
        for one in catalogue
        if one.id and (one.context, one.id) not in used
    )


def all_faults():
    strings = reviewers_strings()
    return [
        one
        for language, catalogue in read_catalogues().items()
        for one in faults(strings, language, catalogue)
    ]


if __name__ == "__main__":
    print("\n".join(all_faults()) or "Nothing is missing.")
