"""All that a judge may see. What has no field here cannot reach a prompt."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from core.passages import passages_text, plain_passages
from core.values import Value, as_text
from evaluations.judging.panel import Panel
from evaluations.judging.rubrics import Rubric
from evaluations.judging.verdicts import EvidenceNote
from evaluations.names.masking import Masker
from evaluations.providers.calls import MediaPart

_COMMIT = re.compile("[0-9a-f]{7,}")


class BlindCase(NamedTuple):
    input: Value = None
    reference: Value = None
    media: tuple[MediaPart, ...] = ()
    """The input's images and audio."""
    context: str = ""


class BlindOutput(NamedTuple):
    text: str
    evidence: tuple[tuple[str, str | None], ...] = ()
    """Each name that the panel asks for, with its text if there is any to show."""
    rubric: Rubric | None = None
    media: tuple[MediaPart, ...] = ()
    sources: str = ""


class Blinded(NamedTuple):
    output: BlindOutput
    n_masks: int
    notes: list[EvidenceNote]


def blind_output(
    panel: Panel,
    case: BlindCase,
    value: Value,
    *,
    candidate: str,
    masker: Masker,
    evidence: Mapping[str, str] | None = None,
    revision: str | None = None,
    sources: Value = None,
    media: tuple[MediaPart, ...] = (),
) -> Blinded:
    """`revision` is the one that made the output, where a recipe says."""
    context = (case.input, case.reference)
    masked, n_masks, *_ = masker.mask(value, context=context)
    evidence = evidence or {}
    limit = panel.judge_evidence_characters
    shown: dict[str, str | None] = dict.fromkeys(panel.judge_evidence)
    notes = []
    for name in panel.judge_evidence:
        if note := evidence_problem(name, evidence, revision):
            notes.append(note)
            continue
        # Masking comes first, or a cut could leave half a name.
        hidden = masker.mask(evidence[name], context=context)
        text = as_text(hidden.value)
        n_masks += hidden.n_masks
        shown[name] = cut(text, limit)
        if len(text) > limit:
            words = f"Judges saw {limit:,} of the {len(text):,} characters of the evidence {name!r}."
            notes.append(EvidenceNote(name=name, problem="cut", text=words))
    cited = masker.mask(plain_passages(sources), context=context)
    rubric = panel.rubric_for(candidate)
    output = BlindOutput(as_text(masked), tuple(shown.items()), rubric, media, passages_text(cited.value))
    return Blinded(output, n_masks + cited.n_masks, notes)


def with_context(case: BlindCase, context: Value, masker: Masker) -> BlindCase:
    masked = masker.mask(plain_passages(context), context=(case.input, case.reference))
    return case._replace(context=passages_text(masked.value))


def evidence_problem(name: str, evidence: Mapping[str, str], revision: str | None) -> EvidenceNote | None:
    """Why judges cannot be shown this evidence, if they cannot."""
    if name not in evidence:
        return EvidenceNote(name=name, problem="missing", text=f"The evidence {name!r} is missing.")
    expected = revision or evidence.get("revision")
    source = evidence.get(f"{name}.revision") or evidence.get("revision")
    if expected and source and not _same_revision(expected, source):
        words = f"The evidence {name!r} is from revision {source}, not {expected}, so judges did not see it."
        return EvidenceNote(name=name, problem="other_revision", text=words)
    return None


def _same_revision(one: str, other: str) -> bool:
    short, long = sorted((one.strip(), other.strip()), key=len)
    return short == long or bool(_COMMIT.fullmatch(short) and long.startswith(short))


def cut(text: str, limit: int) -> str:
    """Keeps both ends, as a test or lint report has its summary last."""
    if len(text) <= limit:
        return text
    head = limit // 2
    return f"{text[:head]}\n[{len(text) - limit:,} characters left out]\n{text[head - limit :]}"
