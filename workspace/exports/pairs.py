"""People's votes as preference pairs, for training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from core.answers import answer_of, plain_input
from core.db import batches
from core.passages import passages_text
from core.values import Value, as_text
from evaluations.dataset import first_passes, load_cases
from evaluations.models import Study
from workspace.explorer.cases import CASES_AT_ONCE
from workspace.explorer.votes import StandingVote, standing_votes


def preference_pairs(study: Study, case_ids: Sequence[str]) -> Iterator[dict[str, Value]]:
    """One for each standing vote with a winner, in the text of the dataset version that was voted on."""
    by_case = standing_votes(study.id, study.dataset_version, case_ids)
    by_version = defaultdict(list)
    for case_id in case_ids:
        for vote in by_case.pop(case_id, ()):
            if vote.winner:
                by_version[version_seen(study, vote.dataset_version)].append(vote)
    for version, votes in sorted(by_version.items()):
        for some in batches(votes, CASES_AT_ONCE):
            yield from _pairs(study, version, some)


def version_seen(study: Study, version: int) -> int:
    """Answers that came before any outputs are about the first that followed."""
    return version or min(1, study.dataset_version)


def prompts(study: Study, version: int, case_ids: set[str]) -> dict[str, dict[str, Value]]:
    """By case, the fields that a line starts with."""
    return {
        case.id: {
            "prompt": "" if case.input is None else as_text(plain_input(case.input)),
            **({"context": passages_text(case.context)} if case.context else {}),
        }
        for case in load_cases(study.id, version, case_ids)
    }


def _pairs(study: Study, version: int, votes: list[StandingVote]) -> Iterator[dict[str, Value]]:
    ids = {vote.case_id for vote in votes}
    asked = prompts(study, version, ids)
    outputs: dict[tuple[str, str | None], Value] = {
        key: row.value for key, row in first_passes(study.id, version, ids).items()
    }
    for vote in votes:
        chosen, rejected = (outputs.get((vote.case_id, name)) for name in (vote.winner, vote.loser))
        # Votes from a file may be about outputs that failed, or were never handed in.
        if chosen is not None and rejected is not None:
            yield {
                **asked[vote.case_id],
                "chosen": as_text(answer_of(chosen)),
                "rejected": as_text(answer_of(rejected)),
                "chosen_candidate": vote.winner,
                "rejected_candidate": vote.loser,
                "study_id": study.id,
                "case_id": vote.case_id,
                "round_id": vote.round_id,
                "dataset_version": version,
            }
