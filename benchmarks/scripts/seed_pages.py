"""Fill EVENHAND_HOME with synthetic data for the pages workload, and print its ids and a session as JSON.

Arguments: the number of evaluations, and the number of cases in the large study.
"""

import copy
import json
import random
import sys
from datetime import timedelta

from evenhand.startup import start

start()

from django.test import Client  # noqa: E402

from core.db import new_id, write  # noqa: E402
from core.schema import parse  # noqa: E402
from evaluations.models import Candidate, Case, Evaluation, Study, Tag  # noqa: E402
from evaluations.readers.rows import Batch, CaseRow, OutputRow, VoteRow  # noqa: E402
from evaluations.runs.running import run_evaluation  # noqa: E402
from evaluations.runs.spec import Spec  # noqa: E402
from evaluations.runs.starting import start_evaluation  # noqa: E402
from evaluations.studies import create_study  # noqa: E402
from evaluations.versioning.importing import import_outputs  # noqa: E402
from reviews.imported import import_votes  # noqa: E402
from reviews.planning.plan import RoundPlan  # noqa: E402
from reviews.rounds import open_round  # noqa: E402
from teams.audit import OPERATOR  # noqa: E402
from teams.members import ensure_member, first_team  # noqa: E402

EVALUATIONS_PER_STUDY = 5
STRATEGIES = ["debate", "chain", "single"]
rng = random.Random(1)
WORDS = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(2, 9))) for _ in range(2000)]


def words(n: int) -> str:
    return " ".join(rng.choices(WORDS, k=n))


def answer(case: CaseRow, candidate: str) -> OutputRow:
    if rng.random() < 0.01:
        return OutputRow(case.id, candidate, 1, None, "timed out")
    kept = [word for word in str(case.reference).split() if rng.random() < 0.8]
    return OutputRow(case.id, candidate, 1, f"{' '.join(kept)} {words(10)}", None, 0.0004, 800, 120, 40)


def study_of(name: str, n_cases: int) -> tuple[Study, list[CaseRow]]:
    cases = [
        CaseRow(f"c{n}", f"Question {n}: {words(15)}?", words(20), (f"topic-{n % 10}",))
        for n in range(n_cases)
    ]
    outputs = [answer(case, candidate) for case in cases for candidate in ("alpha", "beta")]
    study = create_study(team=first_team(), name=name)
    import_outputs(study=study, batch=Batch(name, cases, outputs))
    return study, cases


def evaluate(study: Study, **spec: object) -> Evaluation:
    return run_evaluation(start_evaluation(study=study, method=parse(Spec, spec)).id)


def many_evaluations(n: int) -> Study:
    """Copies of one real evaluation by two judges, a few to a study. The copies have no scores by case."""
    original, _ = study_of("small", 20)
    model = evaluate(original, judges=["demo:one", "demo:two"])
    studies = [
        Study(team=original.team, name=f"study {k}", dataset_version=1)
        for k in range(n // EVALUATIONS_PER_STUDY)
    ]
    rows: list[Case | Candidate | Evaluation | Tag] = []
    for number, study in enumerate(studies):
        own = {"study": study, "added_in": 1}
        rows.append(Case(**own, case_id="c0", position=0, input=words(40), tags=[]))
        rows += [Candidate(**own, name=name, strategy=STRATEGIES[number % 3]) for name in ("alpha", "beta")]
        for run in range(EVALUATIONS_PER_STUDY):
            one = copy.copy(model)
            one.id, one.study = new_id("ev"), study if number % 10 else original
            one.created_at -= timedelta(minutes=number * EVALUATIONS_PER_STUDY + run + 1)
            rows += [one, Tag(evaluation=one, name=f"Run-{run}", folded=f"run-{run}")]
    with write():
        Study.objects.bulk_create(studies)
        for table in (Case, Candidate, Evaluation, Tag):
            table.objects.bulk_create([row for row in rows if isinstance(row, table)], batch_size=200)
    return original


def large_study(n_cases: int) -> dict[str, str]:
    """Evaluated before and after one output in ten changed, with a vote on one case in five."""
    study, cases = study_of("large", n_cases)
    earlier = evaluate(study, metrics=["token_f1"])
    changed = cases[::5]
    import_outputs(study=study, batch=Batch("again", changed, [answer(case, "beta") for case in changed]))
    latest = evaluate(study, metrics=["token_f1"])
    votes = [VoteRow(case.id, "alpha", "beta", rng.choice("ab"), "Reviewer 1") for case in cases[::5]]
    import_votes(study=study, votes=votes, name="synthetic.csv", actor=OPERATOR)
    round = open_round(study=study, plan=RoundPlan(reviewers=5), actor=OPERATOR)
    return {"study": study.id, "evaluation": latest.id, "earlier": earlier.id, "round": round.id}


ids = {"busy_study": many_evaluations(int(sys.argv[1])).id, **large_study(int(sys.argv[2]))}
client = Client()
client.force_login(ensure_member(team=first_team(), name="Owner", actor=OPERATOR).person)
print(json.dumps({**ids, "session": client.cookies["sessionid"].value}))
