"""Where a candidate loses, and why, in words and tables."""

from collections.abc import Callable, Iterator, Sequence

from core.figures import UNNAMED_REVIEWER, count, listed, percent, score, span
from reports.sections.blocks import Block, Bullets, Cell, Column, Heading, Table, figure, measured
from reports.why.results import Passage, Reason, TagResult, Why
from reports.why.tags import LEAST_CASES

QUOTES_SHOWN = 20
PASSAGES_SHOWN = 30
QUOTES_PER_THEME = 3

Link = Callable[..., str]
"""From the explorer's filters to its address."""


def no_link(**_: object) -> str:
    return ""


def why_blocks(why: Why, limit: int | None = QUOTES_SHOWN) -> Iterator[Block]:
    """For the terminal and Markdown. `limit` cuts each list of quotes."""
    yield Heading(title(why), 1)
    yield " ".join(filter(None, [votes_sentence(why), tags_sentence(why)]))
    yield from filter(None, [tags_table(why, named=True) or tags_table(why, named=False)])
    if labels := labels_table(why):
        yield from (Heading("Labels"), labels)
    if why.passages:
        yield Heading("Marked passages")
        yield from _some(
            [f"“{one.text}” ({passage_words(one)})" for one in why.passages[:limit]], why.n_passages
        )
    yield from theme_blocks(why)
    if why.n_votes:
        yield from (Heading("Reasons against it"), reasons_sentence(why))
    if why.reasons:
        yield from _some(list(map(_quote, why.reasons[:limit])), why.n_reasons)


def title(why: Why) -> str:
    return f"Where {why.candidate} loses, and why"


def votes_sentence(why: Why) -> str:
    if not why.n_votes:
        has_ratings = why.labels or why.passages or any(one.by == "rating" for one in why.tags.results)
        return f"{'This goes by the ratings of' if has_ratings else 'No vote stands on'} {why.candidate}."
    return (
        f"{why.candidate} lost {why.n_lost:,} of {count(why.n_votes, 'vote')} against {_rivals(why)}, "
        f"on {count(why.n_cases_lost, 'case')}."
    )


def tags_sentence(why: Why) -> str:
    tags = why.tags
    if not tags.n_tags:
        waiting = " Votes count for a tag once their round has closed." if why.n_open_votes else ""
        return (
            f"No tag can be compared yet: it takes {LEAST_CASES} cases, and a rival or other cases.{waiting}"
        )
    behind = list(dict.fromkeys(one.tag for one in tags.results if one.behind))
    weaker = list(dict.fromkeys(one.tag for one in tags.results if one.weaker))
    if behind and behind == weaker:
        return f"On {listed(behind)} it does clearly worse than {_rivals(why)}, and than on its other cases."
    said = [
        behind and f"It is clearly behind {_rivals(why)} on {listed(behind)}.",
        weaker and f"It does clearly worse on {listed(weaker)} than on its other cases.",
    ]
    return " ".join(map(str, filter(None, said))) or (
        f"It does not do clearly worse on any tag ({tags.n_tags:,} compared)."
    )


def tags_table(why: Why, link: Link = no_link, *, named: bool) -> Table | None:
    rows = [one for one in why.tags.results if (one.behind or one.weaker) == named]
    if not rows:
        return None
    columns = [
        Column("Tag", [Cell(one.tag, link=link(tag=one.tag)) for one in rows], numeric=False),
        Column("By", [Cell(one.title) for one in rows], numeric=False),
        Column(why.candidate, [_own(why, one, link) for one in rows]),
        Column(why.against or "Rivals", [figure(one.rivals, _writer(one)) for one in rows]),
        Column("Its other cases", [figure(one.elsewhere, _writer(one)) for one in rows]),
        Column("Finding", list(map(_finding, rows)), numeric=False),
    ]
    notes = [
        f"Findings and intervals allow for {count(why.tags.n_comparisons, 'comparison')} over "
        f"{count(why.tags.n_tags, 'tag')}. Gaps are in points out of 100.",
        any(one.by == "rating" for one in rows)
        and "A yes or a higher rating is taken as better, and a label, mark or rewrite as a fault.",
        why.n_open_votes
        and f"Left out: {count(why.n_open_votes, 'vote')} in open rounds or on chosen cases.",
        why.scores_are_stale and "The scores are of an earlier version of the study.",
    ]
    name = "Tags on which it does worse" if named else "The lowest tags with no clear finding"
    return Table(name, measured(columns), tuple(map(str, filter(None, notes))), "summary")


def labels_table(why: Why, link: Link = no_link) -> Table | None:
    if not (rows := why.labels):
        return None
    links = [link(rating=f"{one.question}={one.label}", about=why.candidate) for one in rows]
    cases = [
        Cell(f"{one.n_cases:,} of {one.n_rated:,}", link=to) for one, to in zip(rows, links, strict=True)
    ]
    columns = [
        Column("Label", [Cell(one.label) for one in rows], numeric=False),
        Column("Question", [Cell(one.title) for one in rows], numeric=False),
        Column("Cases", cases),
        Column(why.candidate, [figure(one.share, percent, interval=one.interval) for one in rows]),
        Column(why.against or "Rivals", [figure(one.rivals, percent) for one in rows]),
    ]
    if len({one.question for one in rows}) == 1:
        del columns[1]  # On a phone it would push the figures out of sight.
    note = "A case counts if anyone gave the label. A share is of the answers, with cases weighing alike."
    return Table("Labels", measured(columns), (note,))


def theme_blocks(why: Why) -> Iterator[Block]:
    if not why.themes:
        return
    yield from (Heading("Themes (model-made)"), themes_note(why))
    for one in why.themes.themes:
        yield Heading(f"{one.name}: {count(one.n_reasons, 'reason')} on {count(one.n_cases, 'case')}", 3)
        yield Bullets(list(map(_quote, examples(why, one.name))))


def themes_note(why: Why) -> str:
    if not (themes := why.themes):
        return ""
    did = "named these themes and sorted the reasons" if themes.named_by_model else "sorted the reasons"
    note = f"The model {themes.model} {did}, and may have erred. It wrote no count and no quote."
    return note + (f" Under no theme: {count(themes.n_unsorted, 'reason')}." if themes.n_unsorted else "")


def examples(why: Why, theme: str) -> list[Reason]:
    return [one for one in why.reasons if one.theme == theme][:QUOTES_PER_THEME]


def reasons_sentence(why: Why) -> str:
    if not why.reasons:
        return "Nobody gave a reason against it."
    return (
        f"{count(why.n_reasons, 'reason')} came with a vote against it. "
        "Names in square brackets stand where the reviewer wrote A, B or the like."
    )


def reason_words(reason: Reason) -> str:
    who = reason.reviewer or UNNAMED_REVIEWER
    did = {"lost": "chose", "both_bad": "found it as bad as", "flagged": "flagged it beside"}[reason.verdict]
    return f"{who} {did} {reason.rival}"


def passage_words(passage: Passage) -> str:
    times = f"marked {passage.n_marks:,} times" if passage.n_marks > 1 else None
    return "; ".join(filter(None, [passage.label, *passage.notes, times, f"case {passage.case}"]))


def _quote(reason: Reason) -> str:
    text = "".join(f"[{name}]" if name else words for words, name in reason.pieces)
    return f"“{text}” ({reason_words(reason)}, case {reason.case}; A was {reason.a})"


def _some(lines: Sequence[str], total: int) -> Iterator[Block]:
    yield Bullets(list(lines))
    if len(lines) < total:
        yield f"These are {len(lines):,} of {total:,}."


def _rivals(why: Why) -> str:
    return why.against or "the others"


def _writer(one: TagResult) -> Callable[[float], str]:
    return percent if one.is_share else score if one.by == "score" else "{:.2f}".format


def _own(why: Why, one: TagResult, link: Link) -> Cell:
    filters: dict[str, dict[str, object]] = {
        "votes": {"lost": why.candidate, "lost_to": why.against},
        "rating": {"rating": one.measure, "about": why.candidate},
        "score": {"evaluation": why.evaluation}
        | (
            {"only": "regressions", "candidate": why.candidate, "against": why.against} if why.against else {}
        ),
    }
    return Cell(
        _writer(one)(one.own), (count(one.n_cases, "case"),), link=link(tag=one.tag, **filters[one.by])
    )


def _finding(one: TagResult) -> Cell:
    said = " and ".join(["behind"] * one.behind + ["weaker here"] * one.weaker)
    gap = one.gap_interval and f"gap {span(one.gap_interval, lambda end: f'{end * 100:+.0f}')}".replace(
        "-", "−"
    )
    return Cell(said.capitalize() or "None", (gap,) if gap else (), "behind" if said else "")
