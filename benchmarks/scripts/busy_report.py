"""Fill an open round with synthetic votes, then load its report page after each further one.

Arguments: the number of votes, and of timed visits. Prints each visit's CPU seconds as JSON.
"""

import json
import random
import sys
import time

from evenhand.startup import start

start()

from django.test import Client  # noqa: E402

from evaluations.readers.rows import Batch, CaseRow, OutputRow  # noqa: E402
from evaluations.studies import create_study  # noqa: E402
from evaluations.versioning.importing import import_outputs  # noqa: E402
from reviews.links import round_links  # noqa: E402
from reviews.planning.plan import RoundPlan  # noqa: E402
from reviews.reviewing.access import link_token  # noqa: E402
from reviews.reviewing.blind import Answer  # noqa: E402
from reviews.reviewing.voting import cast_vote, start_reviewing, visit_link  # noqa: E402
from reviews.rounds import open_round  # noqa: E402
from teams.audit import OPERATOR  # noqa: E402
from teams.members import ensure_member, first_team  # noqa: E402

n_votes, n_visits = map(int, sys.argv[1:])
rng = random.Random(1)
cases = [CaseRow(f"c{n}", f"Question {n}", None, (f"topic-{n % 10}",)) for n in range(n_votes // 4 + 20)]
outputs = [
    OutputRow(case.id, name, 1, name[::-1] + " word" * rng.randint(5, 40), None)
    for case in cases
    for name in ("alpha", "beta")
]
study = create_study(team=first_team(), name="busy")
import_outputs(study=study, batch=Batch("busy", cases, outputs))
round = open_round(study=study, plan=RoundPlan(reviewers=20, votes_per_pair=5), actor=OPERATOR)
tokens = [link_token(link.id) for link in round_links(round)]


def vote(number: int) -> None:
    visitor = {"token": tokens[number % len(tokens)], "address": "127.0.0.1"}
    pair = visit_link(**visitor).pair
    assert pair
    answer = Answer(rng.choice(["a", "b", "tie"]), "" if number % 10 else "It is clearer.", False, False)
    cast_vote(**visitor, ticket=pair.ticket, answer=answer)


for token in tokens:
    start_reviewing(token=token, address="127.0.0.1")
for number in range(n_votes):
    vote(number)
client = Client(headers={"host": "localhost"})
client.force_login(ensure_member(team=first_team(), name="Owner", actor=OPERATOR).person)
seconds = []
for number in range(n_votes, n_votes + n_visits):
    vote(number)
    started = time.process_time()
    page = client.get(f"/studies/{study.id}/report")
    seconds.append(time.process_time() - started)
    assert f"{number + 1:,}" in page.content.decode(), "The page does not count the new vote."
print(json.dumps(seconds))
