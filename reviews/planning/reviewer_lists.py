"""A team's list of reviewers: from a table, from pasted text, or from an earlier round.

No list is stored apart from a round, so that addresses go with their study.
"""

import csv
import re
from collections.abc import Sequence
from io import BytesIO, StringIO
from typing import Any

from django.db.models import Count

from core import limits
from core.errors import BadInput
from core.figures import count, moment
from core.forms import read_list
from core.schema import parse
from evaluations.readers import ReadOptions, Source, cells
from evaluations.readers.columns import Layout, Vocabulary, fold, repeated_header
from evaluations.readers.formats import open_table
from evaluations.readers.problems import Fault, OverLimit, quote, quote_all
from reviews.mailing import personal_links
from reviews.models import Round
from reviews.planning.plan import Reviewer
from teams.models import Team

_ROUNDS_OFFERED = 30
_SPELLINGS = {
    "name": ("name", "full_name", "reviewer"),
    "email": ("email", "e_mail", "mail", "email_address", "e_mail_address"),
    "tags": ("tags", "tag", "speciality", "specialities", "specialty", "specialties"),
    "language": ("language", "lang"),
}
_FIELDS = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings}
_VOCABULARY = Vocabulary(tuple(_FIELDS), anchors=_SPELLINGS["name"])
_ADDRESS = re.compile(r"\S@\S+\.\w")
_NAME_AND_ADDRESS = re.compile(r"([^<>]+)<([^<>]+)>")
_NO_ADDRESS_AS_NAME = "names go in reports, so an address cannot be one"


def read_reviewers(source: Source, encoding: str | None = None) -> tuple[list[Reviewer], list[str]]:
    """From any table with a `name` column. With them come notes on what was ignored."""
    table = open_table(source, ReadOptions(encoding=encoding), _VOCABULARY)
    with table.problems.at():
        layout = _layout(table.headers)
    table.refuse_unsaved(layout.known.values())
    reviewers: dict[str, Reviewer] = {}
    for number, row in table.rows:
        try:
            if len(reviewers) == limits.REVIEWERS:
                raise OverLimit(f"has more than the limit of {limits.REVIEWERS:,} reviewers")
            one = _reviewer(layout, row)
            if reviewers.setdefault(one.name, one) is not one:
                raise Fault(f"{quote(one.name)} is named twice", layout.header("name"))
        except Fault as fault:
            table.problems.add(number, fault)
    table.problems.raise_any()
    if not reviewers:
        raise table.problems.fatal(None, Fault("has a header but no rows"))
    return list(reviewers.values()), table.notes + layout.ignored_note()


def typed_reviewers(text: str) -> int | list[str | Reviewer]:
    """A count; or a table with its header; or names, each of which may be `Name <address>`."""
    text = re.sub(r"(?m)^```\w*\s*$", "", text).strip("\r\n")  # As a chat program quotes a table.
    if any(map(_is_header, text.splitlines()[:-1])):
        try:
            return [*read_reviewers(Source("The table", BytesIO(text.encode())))[0]]
        except BadInput as error:
            raise BadInput(str(error), field="reviewers") from None
    entries = read_list(re.sub(r">\s*;", ">,", text))
    if len(entries) == 1 and entries[0].isdecimal():
        return int(entries[0][:9])
    return [_typed(entry) for entry in entries]


def reviewers_of(round: Round) -> list[Reviewer]:
    if not (links := personal_links(round)):
        raise BadInput("That round has no personal links, so it has no list of reviewers.")
    return [Reviewer.model_validate(link, from_attributes=True) for link in links]


def earlier_lists(team: Team) -> list[tuple[str, str]]:
    """The ids of the latest rounds with personal links, and words to tell them apart."""
    rounds = Round.objects.filter(study__team=team, source="links", shared_link=False, staging=False)
    latest = rounds.annotate(n_links=Count("links")).order_by("-opened_at")[:_ROUNDS_OFFERED]
    return [
        (id, f"{study}: {count(n_links, 'reviewer')}, {moment(opened_at)}")
        for id, study, n_links, opened_at in latest.values_list("id", "study__name", "n_links", "opened_at")
    ]


def as_table(reviewers: Sequence[Reviewer]) -> str:
    """As `typed_reviewers` reads it."""
    text = StringIO()
    rows = [(one.name, one.email, "; ".join(one.tags), one.language) for one in reviewers]
    csv.writer(text, lineterminator="\n").writerows([_SPELLINGS, *rows])
    return text.getvalue()


def _layout(headers: Sequence[str]) -> Layout:
    known: dict[str, int] = {}
    for at, header in enumerate(headers):
        if (field := _FIELDS.get(fold(header))) and known.setdefault(field, at) != at:
            raise repeated_header(headers, [known[field], at])
    if "name" not in known:
        # A list without a header has someone's address where the header would be.
        shown = quote_all(header for header in headers if header and not _ADDRESS.search(header))
        raise Fault(
            f"needs a header with name, and any of email, tags and language. It has {shown or 'none'}"
        )
    return Layout(headers, known)


def _reviewer(layout: Layout, row: list[Any]) -> Reviewer:
    cell = {field: (row[layout.position(field)], layout.header(field)) for field in _SPELLINGS}
    name = cells.name(*cell["name"])
    if name is None or _ADDRESS.search(name):
        raise Fault(_NO_ADDRESS_AS_NAME if name else "is empty", layout.header("name"))
    if name.startswith("```"):  # The table was copied from a chat, with its fence.
        raise Fault(f"{quote(name)} is not a name", layout.header("name"))
    fields = {field: cells.label(*cell[field], limits.ID_CHARACTERS) for field in ("email", "language")}
    try:
        return parse(
            Reviewer, {"name": name.replace("\xa0", " "), "tags": cells.tags(*cell["tags"]), **fields}
        )
    except BadInput as error:
        cause, _, _, field = error.problems[0]
        cause = "must be a language's code, such as de" if field == "language" else cause
        raise Fault(cause, layout.header(field or "name")) from None


def _is_header(line: str) -> bool:
    words = [fold(word.strip('" ')) for word in re.split(r"[,;\t]", line)]
    fields = {_FIELDS[word] for word in words if word in _FIELDS}
    return "name" in words or ("name" in fields and len(fields) > 1)


def _typed(entry: str) -> str | Reviewer:
    found = _NAME_AND_ADDRESS.fullmatch(entry) if "@" in entry else None
    name = found[1].strip() if found else entry
    if _ADDRESS.search(name):
        advice = "Write Name <address>, or paste a table with the headers name and email."
        raise BadInput(f"{_NO_ADDRESS_AS_NAME}. {advice}", field="reviewers")
    try:
        return parse(Reviewer, {"name": name, "email": found[2]}) if found else name
    except BadInput as error:
        cause, _, _, field = error.problems[0]
        raise BadInput(f"the {field} of {quote(name)} {cause}.", field="reviewers") from None
