"""How long cases take to review, from the words on their pages."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from core.answers import answer_of, plain_input
from core.media import media_in, without_media
from core.passages import passages_text
from core.values import Value, as_text
from evaluations.dataset import first_passes, load_cases
from reviews.dealing.stays import LONGEST_STAY
from reviews.planning.plan import RoundPlan

# Adults reading non-fiction in silence (Brysbaert, 2019). The other figures are our own guesses.
WORDS_PER_MINUTE = 238
SECONDS_PER_ANSWER = 8
SECONDS_PER_FILE = 10
# The share that is read of passages and evidence, and of a text that was met a moment ago.
SKIMMED = 0.25
GLANCED = 0.1

# Chinese, Japanese and Thai are written without spaces.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")

Pages = Sequence[Sequence[str]]
"""For each page of a case, the candidates whose outputs it shows."""


class Reading(NamedTuple):
    """One person's, of all a case's pages."""

    seconds: float
    n_pages: int


class ReadingTime:
    def __init__(
        self, study_id: str, version: int, plan: RoundPlan, pages_of: Callable[[str, str], Pages], stays: bool
    ) -> None:
        """`pages_of` takes a case's id and its pattern."""
        self._at, self._plan, self._pages_of, self._stays = (study_id, version), plan, pages_of, stays
        main, further = plan.all_questions()
        self._about_pairs = bool(main) + sum(isinstance(one, str) for one in further)
        self._about_outputs = bool(main) + len(further) - self._about_pairs

    def of(self, patterns: Mapping[str, str]) -> dict[str, Reading]:
        """For a few cases, as it reads their text."""
        outputs = first_passes(*self._at, patterns)
        readings = {}
        for case in load_cases(*self._at, patterns):
            pages = self._pages_of(case.id, patterns[case.id])
            shown = [case.input, case.reference if self._plan.show_reference else None]
            common = sum(_seconds(plain_input(one)) for one in shown) + _skimming(case.context)
            own = {}
            for name in {name for page in pages for name in page}:
                output = outputs[case.id, name]
                details = output.details or {}
                evidence = [details.get("evidence", {}).get(one) for one in self._plan.show_evidence]
                own[name] = _seconds(answer_of(output.value)) + _skimming(details.get("sources"), evidence)
            readings[case.id] = Reading(self._total(common, own, pages), len(pages))
        return readings

    def _total(self, common: float, own: dict[str, float], pages: Pages) -> float:
        every_time = sum(common + sum(own[name] for name in page) for page in pages)
        once_a_stay = math.ceil(len(pages) / LONGEST_STAY) * (common + sum(own.values()))
        read = min(once_a_stay, every_time) if self._stays else every_time
        n_answers = len(pages) * self._about_pairs + len(own) * self._about_outputs
        return read + GLANCED * (every_time - read) + SECONDS_PER_ANSWER * n_answers


def _skimming(*passages: Value) -> float:
    return SKIMMED * sum(_seconds(passages_text(one)) for one in passages if one)


def _seconds(value: Value) -> float:
    if value is None:
        return 0
    spaced, n_unspaced = _UNSPACED.subn(" ", as_text(without_media(value)))
    n_words = len(spaced.split()) + n_unspaced / 2
    return 60 * n_words / WORDS_PER_MINUTE + SECONDS_PER_FILE * len(media_in(value))
