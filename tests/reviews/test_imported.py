import pytest

from core.errors import BadInput
from evaluations.readers.rows import VoteRow
from evaluations.studies import ensure_study
from reviews import imported
from reviews.loading.rounds import round_evidence, study_rounds
from reviews.models import ImportedVerdict, ImportedVote, Round
from reviews.progress import round_progress
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import grid

VOTES = [
    VoteRow("c1", "p", "q", "a", "R", "why", row=2),
    VoteRow("c1", "p", "q", "a", "R", "why", row=3),
    VoteRow("c2", "q", "p", "skip", row=4),
]


def load(study, votes=VOTES, name="votes.csv"):
    return imported.import_votes(study=study, votes=votes, name=name, actor=OPERATOR)


@pytest.fixture
def empty_study(team):
    return ensure_study(team=team, name="votes only")


def test_a_file_is_one_closed_round_whose_votes_never_supersede(empty_study):
    round = load(empty_study)
    facts, ballots = round_evidence(round)
    assert (facts.source, facts.state, facts.ending, facts.candidates) == (
        "imported",
        "closed",
        None,
        ["p", "q"],
    )
    assert [ballot[:6] for ballot in ballots] == [vote[:6] for vote in VOTES]
    assert (round_progress(round).n_votes, round_progress(round).n_reviewers) == (2, 1)


def test_the_same_votes_under_another_name_change_nothing(empty_study):
    load(empty_study)
    assert load(empty_study, [vote._replace(row=None) for vote in VOTES], "copy.json") is None
    assert load(empty_study, VOTES[:2]) is not None
    assert len(study_rounds(empty_study)) == 2


def test_unknown_cases_and_candidates_are_named_with_their_rows(make_study):
    with pytest.raises(BadInput) as refusal:
        load(make_study(grid(2, "pq")), [*VOTES, VoteRow("c9", "p", "z", "a", row=7)])
    assert str(refusal.value).splitlines() == [
        "votes.csv, row 7, column 'case': the study has no case 'c9'",
        "votes.csv, row 7, column 'b': the study has no candidate 'z'",
    ]
    assert not Round.objects.exists()


def test_verdicts_are_kept_apart_from_reviews(empty_study):
    verdict = VoteRow("c1", "p", "z", "b", judge="j")
    load(empty_study, [verdict])
    assert study_rounds(empty_study) == []
    facts, ballots = round_evidence(load(empty_study, [*VOTES, verdict]))
    assert (len(ballots), facts.candidates, ImportedVerdict.objects.count()) == (3, ["p", "q"], 2)


def test_an_interrupted_import_counts_for_nothing_and_can_be_run_again(empty_study, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(imported, "log_round_event", interrupt)
        with pytest.raises(KeyboardInterrupt):
            load(empty_study)
    assert study_rounds(empty_study) == []
    assert [load(empty_study)] == study_rounds(empty_study)
    assert ImportedVote.objects.count() == 3


def test_imported_votes_go_stale_with_their_outputs(make_study):
    round = load(make_study(grid(3, "pq")))
    make_study([{**grid(3, "pq")[-1], "output": "not voted on"}])
    assert not round_evidence(round)[0].stale
    make_study([{**grid(3, "pq")[0], "output": "voted on"}])
    assert round_evidence(round)[0].stale
