"""A pair's context, and what stands under each output, as HTML."""

from functools import lru_cache

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core.passages import Passage
from core.text.passages import link_citations, render_evidence, render_passages
from evaluations.names.masking import MASK
from reviews.reviewing.blind import BlindPair, Brief


def support_slots(brief: Brief, pair: BlindPair, a: str, b: str, *, raw: bool) -> dict[str, str]:
    """`a` and `b` are the outputs' HTML. A citation leads into its output's sources, or else the context."""
    sides = "ab" if brief.question else ""  # A lone answer has no letter.
    slots = {
        "context": _passages(pair.context, "context", sides, raw, get_language()) if pair.context else ""
    }
    for side, html, support in zip("ab", (a, b), pair.support, strict=True):
        name, cited = (f"source-{side}", support.sources) if support.sources else ("context", pair.context)
        slots[side] = link_citations(html, name, len(cited))
        under = [render_evidence(*one) for one in support.evidence]
        if support.sources:
            heading = f'<h3 class="eyebrow">{escape(_("Sources"))}</h3>'
            under.insert(0, heading + _passages(support.sources, name, sides and side, raw, get_language()))
        slots[f"under_{side}"] = "".join(under)
    return slots


def has_mask(pair: BlindPair) -> bool:
    parts = (pair.context, *(part for one in pair.support for part in (one.sources, one.evidence)))
    return any(MASK in text for part in parts for item in part for text in item)


@lru_cache(maxsize=64)
def _passages(passages: tuple[Passage, ...], name: str, back_to: str, raw: bool, language: str) -> str:
    back = render_to_string("reviews/back_to_answers.html", {"letters": back_to.upper()})
    return render_passages(passages, name, raw=raw, after=back)
