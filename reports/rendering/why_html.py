"""What `reports/why.html` draws, on the page and in a saved report."""

from collections.abc import Sequence
from typing import Any

from reports.sections import why as words
from reports.why.results import Reason, Why


def why_context(why: Why, reasons: Sequence[Reason], link: words.Link = words.no_link) -> dict[str, Any]:
    """`reasons` are those to list."""

    def quotes(some: Sequence[Reason]) -> list[dict[str, Any]]:
        return [
            {
                "reason": one,
                "said": words.reason_words(one),
                "link": link(id=one.case),
                "is_renamed": one.text != one.original,
            }
            for one in some
        ]

    return {
        "why": why,
        "title": words.title(why),
        "votes": words.votes_sentence(why),
        "lost_link": why.n_lost and link(lost=why.candidate, lost_to=why.against),
        "tags": words.tags_sentence(why),
        "named_tags": words.tags_table(why, link, named=True),
        "other_tags": words.tags_table(why, link, named=False),
        "labels": words.labels_table(why, link),
        "passages": [(one, link(id=one.case)) for one in why.passages[: words.PASSAGES_SHOWN]],
        "themes_note": words.themes_note(why),
        "themes": [
            (one, link(theme=one.name, about=why.candidate), quotes(words.examples(why, one.name)))
            for one in (why.themes.themes if why.themes else ())
        ],
        "quotes": quotes(reasons),
    }
