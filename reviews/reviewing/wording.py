"""A round's own words in a reviewer's language. What is stored and reported stays in the team's."""

from dataclasses import replace

from django.utils.translation import pgettext

from core.keeping import KeptWhileUsed
from reviews.languages import speaking
from reviews.models import Seal
from reviews.planning.wordings import one_line
from reviews.reviewing.blind import Brief
from reviews.reviewing.round_contents import load_contents


@KeptWhileUsed
def brief_in(round_id: str, language: str) -> Brief:
    given = Seal.objects.values_list("plan", flat=True).get(round_id=round_id).get("translations", {})

    def worded(text: str) -> str:
        # Evenhand's own questions are in its catalogues.
        return str(given.get(language, {}).get(one_line(text)) or (text and pgettext("question", text)))

    brief = load_contents(round_id).brief
    with speaking(language):
        return replace(
            brief,
            question=worded(brief.question),
            instructions=worded(brief.instructions),
            more_questions=tuple(one.reworded(worded) for one in brief.more_questions),
        )
