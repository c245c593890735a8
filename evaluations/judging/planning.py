"""The calls that a panel makes for one case and pass."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from evaluations.judging.blind import BlindCase, BlindOutput
from evaluations.judging.lessons import Taught
from evaluations.judging.panel import Mode, Panel
from evaluations.judging.prompts import write_prompt
from evaluations.judging.reply_schemas import labels_of, reply_schema
from evaluations.judging.rubrics import Rubric
from evaluations.providers.calls import Call


class JudgeCall(NamedTuple):
    key: str
    """Unique within one plan, and the same whenever this judge is asked this question."""
    call: Call
    judge: str
    shown: tuple[int, ...]
    """The places of its outputs among those planned for, in the order that the judge sees them."""
    mode: Mode
    rubric: Rubric | None
    data: tuple[str, ...]
    """The users' texts in the prompt. A verdict found in them is not the judge's."""


def plan_calls(
    panel: Panel,
    case: BlindCase,
    outputs: Sequence[BlindOutput],
    *,
    salt: str = "",
    candidates: Sequence[str] = (),
    lessons: Mapping[str, Taught] | None = None,
) -> list[JudgeCall]:
    """`salt` tells this case and pass from others, so that each is shuffled its own way.

    `candidates` names the outputs, for `against`. No prompt gets them.
    """
    planned = []
    asked: Counter[str] = Counter()
    mode = panel.judge_mode
    for judge in panel.judges:
        seed = f"{panel.judge_seed}/{salt}/{judge.name}"
        for shown in _showings(mode, [output.rubric for output in outputs], seed):
            if not _is_asked(panel, shown, candidates):
                continue
            rubric = outputs[shown[0]].rubric
            prompt = write_prompt(panel, case, [outputs[place] for place in shown])
            if judge.is_taught:
                prompt = (lessons or {})[judge.name].before(prompt)
            call = Call(
                provider=judge.called.provider,
                model=judge.called.model,
                system=prompt.system,
                text=prompt.text,
                media=prompt.media,
                reply_schema=reply_schema(mode, rubric, labels_of(mode, len(shown))),
                judge=True,
            )
            asking = f"{judge.name}#{judge.digest}" if judge.is_taught else judge.name
            question = _digest(asking, prompt.system, prompt.text, *(part.data for part in prompt.media))
            # Identical outputs are still judged one by one.
            asked[question] += 1
            key = f"{question}-{asked[question]}"
            planned.append(JudgeCall(key, call, judge.name, shown, mode, rubric, prompt.data))
    return planned


def count_calls(panel: Panel, candidates: Sequence[str]) -> int:
    """For one case and pass on which every candidate has an output."""
    rubrics = [panel.rubric_for(candidate) for candidate in candidates]
    showings = _showings(panel.judge_mode, rubrics, "")
    return len(panel.judges) * sum(_is_asked(panel, shown, candidates) for shown in showings)


def _is_asked(panel: Panel, shown: tuple[int, ...], candidates: Sequence[str]) -> bool:
    return panel.against is None or any(candidates[place] == panel.against for place in shown)


def _showings(mode: Mode, rubrics: Sequence[Rubric | None], seed: str) -> Iterator[tuple[int, ...]]:
    """Outputs meet only others under the same rubric: an attack and a defence answer different questions."""
    if mode == "pointwise":
        yield from ((place,) for place in range(len(rubrics)))
        return
    for rubric in dict.fromkeys(rubrics):
        places = [place for place, other in enumerate(rubrics) if other == rubric]
        if mode == "pairwise":
            yield from permutations(places, 2)
        else:
            yield tuple(sorted(places, key=lambda place: _digest(seed, str(place))))


def _digest(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:24]
