"""Made-up studies, and simulated reviewers to vote on them."""

from collections import Counter
from itertools import count

import pytest

from core.db import write
from reviews.loading.rounds import round_evidence
from reviews.reviewing import round_state, voting
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from teams.models import AuditEvent

ADDRESS = "192.0.2.1"
_NEWCOMERS = count(1001)


def grid(n_cases, candidates=("zebra-old", "zebra-new")):
    return [
        {"id": f"c{case}", "input": f"question {case}", "candidate": name, "output": f"answer {number}"}
        for case in range(1, n_cases + 1)
        for number, name in enumerate(candidates)
    ]


class Reviewer:
    def __init__(self, token):
        self.link = {"token": token, "address": ADDRESS}

    def visit(self):
        return voting.visit_link(**self.link)

    def pair(self):
        voting.start_reviewing(**self.link)
        return self.visit().pair

    def last_pair(self):
        return voting.revisit(**self.link).pair

    def send(self, pair, choice="a", **rest):
        return voting.cast_vote(**self.link, ticket=pair.ticket, answer=Answer(choice, **rest))

    def send_and_roll_back(self, pair):
        def fail_to_commit():
            with write():
                self.send(pair)
                raise OSError

        with pytest.raises(OSError):  # noqa: PT011
            fail_to_commit()

    def finish(self, choice="a"):
        """Answers until nothing is left, and gives the pairs seen."""
        seen = []
        while pair := self.pair():
            self.send(pair, choice)
            seen.append(pair)
        return seen


def pick(pair, rng, best="answer 0", rate=0.85):
    """Favours one candidate's answer, and tosses a coin where it is not shown."""
    if best not in (pair.a, pair.b):
        return rng.choice("ab")
    return "a" if (pair.a == best) == (rng.random() < rate) else "b"


def restart():
    """As another server process, which has read nothing yet."""
    round_state._kept_state.cache_clear()


def events(round, action):
    found = AuditEvent.objects.filter(action=action).order_by("id")
    return [event for event in found if event.data["round_id"] == round.id]


def reviewers(round):
    return [Reviewer(link_token(link.id)) for link in round.links.order_by("position")]


def join(round, name=None, **form):
    name = name or f"Reviewer {next(_NEWCOMERS)}"
    token = link_token(round.links.get(kind="shared").id)
    own = voting.join_round(token=token, address=ADDRESS, name=name, **form)
    return own and Reviewer(own)


def ballots(round):
    return round_evidence(round)[1]


def ending(round):
    return round_evidence(round)[0].ending


def votes_by_pair(round):
    return Counter((one.case, *sorted([one.a, one.b])) for one in ballots(round) if one.choice != "skip")
