"""Dealing a reviewer's pairs ahead, and what their workbook then holds."""

from collections.abc import Sequence
from typing import NamedTuple

from core import limits
from core.db import write
from core.errors import BadInput, Conflict, NotFound
from core.figures import count
from core.media import as_media, media_in
from core.passages import Passage, passages_text
from core.schema import Result
from core.values import Value
from reviews.models import Link, Round
from reviews.questions.output_text import written_out
from reviews.reviewing import voting
from reviews.reviewing.access import link_token, load_access
from reviews.reviewing.blind import BlindPair
from reviews.reviewing.round_state import read_state
from reviews.rounds import log_round_event
from reviews.stats.identity import name_key
from reviews.workbook.columns import fits_a_cell
from reviews.workbook.text_size import fits_a_row
from teams.audit import Actor

_POSITIONS_SHOWN = 10


class Row(NamedTuple):
    position: int
    texts: dict[str, str]
    """By the names of `shown_headers`, and whole."""
    sides_to_rate: str
    has_media: bool


class Contents(NamedTuple):
    link: Link
    rows: list[Row]
    n_later: int
    """The most pairs that may follow these."""


class WorkbookInfo(Result):
    link_id: str
    n_pairs: int
    notes: list[str]
    """What the workbook cannot hold."""


def find_reviewer(round: Round, who: str) -> Link:
    """By their link's id or their name."""
    links = list(round.links.exclude(kind="shared"))
    found = [one for one in links if who in (one.id, one.name)]
    found = found or [one for one in links if name_key(who) == name_key(one.name)]
    if not found:
        raise NotFound(f"The round has no reviewer {who!r}.")
    if len(found) > 1:
        raise BadInput(f"Several reviewers are called {who!r}. Give one of their links' ids.")
    return found[0]


def find_or_join(round: Round, who: str) -> Link:
    """In a round with a shared link, a new name is a new reviewer, as it is on the link's page."""
    check_takes_workbooks(round)
    try:
        return find_reviewer(round, who)
    except NotFound:
        if not round.shared_link:
            raise
    voting.join_round(token=link_token(round.links.get(kind="shared").id), address="team", name=who)
    return find_reviewer(round, who)


def check_takes_workbooks(round: Round) -> None:
    if round.source != "links":
        raise Conflict("This round was imported from a file, so it has no workbooks.")
    if round.adaptive:
        raise Conflict(
            "An adaptive round chooses each pair by the votes so far, so it cannot deal a workbook's pairs "
            "ahead. Open a fixed round."
        )
    if round.state != "open":
        raise Conflict("The round is closed, so it takes no more votes.")


def deal_workbook(*, link: Link, most: int | None, actor: Actor) -> Contents:
    """A second time gives the same pairs on the same sides, less those that were answered meanwhile."""
    check_takes_workbooks(link.round)
    if most is not None and not 1 <= most <= limits.WORKBOOK_PAIRS:
        raise BadInput(f"must be from 1 to {limits.WORKBOOK_PAIRS:,}", field="pairs")
    if link.revoked_at or link.released is not None:
        raise Conflict(f"The link of {link.name} is {'revoked' if link.revoked_at else 'released'}.")
    voting.deal_ahead(link.id, most or limits.WORKBOOK_PAIRS)
    contents = workbook_contents(link)
    if not contents.rows:
        raise Conflict(f"{link.name} has no pairs left to answer.")
    with write():
        log_round_event(link.round, actor, "workbook.made", link_id=link.id, n_pairs=len(contents.rows))
    return contents


def workbook_contents(link: Link) -> Contents:
    """The pairs that the link has in hand. It deals nothing."""
    access = load_access(link.id)
    if access.standing() != "open" or access.released is not None or link.round.adaptive:
        return Contents(link, [], 0)
    with read_state(access.round_id, access.quota_version) as state:
        positions, n_later = state.open_positions(link.id), state.n_left(link.id)
    pairs = filter(None, (voting.dealt_pair(link.id, position) for position in positions))
    return Contents(link, list(map(_row, pairs)), n_later)


def describe(contents: Contents) -> WorkbookInfo:
    link, rows, n_later = contents
    notes = []
    if media := [row for row in rows if row.has_media]:
        notes.append(
            f"A cell cannot hold images or audio. The workbook says where they are missing: {_pairs(media)}."
        )
    if long := [row for row in rows if not all(map(fits_a_row, row.texts.values()))]:
        notes.append(
            f"Text that is too long for its cell is given whole in a sheet of long texts: {_pairs(long)}."
        )
    notes += [
        f"A cell cannot hold {one.type}, so the question {one.text!r} is left out."
        for one in link.round.questions()
        if not fits_a_cell(one)
    ]
    if n_later:
        notes.append(f"Up to {count(n_later, 'more pair')} can follow in another workbook.")
    if link.kind == "joined":
        notes.append("A shared link keeps no pairs for one reviewer, so others may finish the round first.")
    return WorkbookInfo(link_id=link.id, n_pairs=len(rows), notes=notes)


def _pairs(rows: list[Row]) -> str:
    more = f" and {len(rows) - _POSITIONS_SHOWN:,} more" if len(rows) > _POSITIONS_SHOWN else ""
    return (
        f"pair{'s' * (len(rows) > 1)} {', '.join(str(row.position) for row in rows[:_POSITIONS_SHOWN])}{more}"
    )


def _row(pair: BlindPair) -> Row:
    values = {"input": pair.input, "reference": pair.reference, "a": pair.a, "b": pair.b}
    texts = {name: _as_words(value) for name, value in values.items()}
    texts["context"] = _numbered(pair.context)
    for side, support in zip("ab", pair.support, strict=True):
        texts[f"sources of {side}"] = _numbered(support.sources)
        texts[f"evidence of {side}"] = "\n\n".join(f"{name}:\n{text}" for name, text in support.evidence)
    return Row(pair.position, texts, pair.sides_to_rate, any(list(media_in(one)) for one in values.values()))


def _numbered(passages: Sequence[Passage]) -> str:
    return passages_text([{**one._asdict()} for one in passages])


def _as_words(value: Value) -> str:
    media = as_media(value)
    return f"[{media.kind}]" if media else written_out(value)
