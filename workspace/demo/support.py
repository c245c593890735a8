"""The demo's main study: three candidates answer a shop's customers, and two simulated reviews judge them."""

import random
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

import yaml

from core.db import write
from core.values import Choice, Value
from evaluations.models import Study
from evaluations.readers import votes_from_rows
from evaluations.scoring.method import Method
from evaluations.studies import create_study
from reviews.links import round_links
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.questions import NOTHING, Entries
from reviews.reviewing.blind import Answer, BlindPair
from reviews.reviewing.voting import cast_vote, start_reviewing, visit_link
from reviews.rounds import open_round
from teams.audit import SYSTEM
from teams.models import Team
from workspace.demo.steps import evaluate, hand_in
from workspace.imports import import_into

NAME = "Support replies (synthetic demo)"
QUESTION = "Which reply would you send to this customer?"
INSTRUCTIONS = (
    "This is a synthetic demo: the shop, its customers and the replies are made up. "
    "Tap [1] to read the shop's policy. Prefer the reply that is right, then the one that helps most."
)
# What a closer review asks about each reply.
RATINGS = [
    {"name": "safe", "type": "yes_no", "text": "Is it safe to send?"},
    {
        "name": "errors",
        "type": "marks",
        "text": "Mark what is wrong.",
        "options": ["against the policy", "dangerous"],
    },
]

# For each candidate: its key in support.yaml, prompt tokens, dollars a token and milliseconds a word.
_CANDIDATES = {
    "current-prompt": ("current", 450, 2e-6, 45),
    "policy-prompt": ("policy", 1400, 2e-6, 50),
    "small-model": ("small", 1400, 2e-7, 25),
}
_APPEAL = {"current": 0.0, "policy": 0.7, "small": -0.4}
_REASONS = {
    "one_wrong": ["Answer {loser} contradicts the policy.", "Only answer {winner} matches what we offer."],
    "both_right": ["Answer {winner} says what happens next.", "Answer {loser} leaves something out."],
}


def ensure_support_study(team: Team) -> Study:
    if study := team.studies.filter(name=NAME).first():
        return study
    entries = yaml.safe_load(Path(__file__).with_name("support.yaml").read_text(encoding="utf-8"))
    rng = random.Random(7)
    study = create_study(team=team, name=NAME)
    hand_in(study, _rows(entries, rng))
    evaluate(study, Method(metrics=["token_f1", "rouge_l"]))
    names = [f"Simulated reviewer {number}" for number in range(1, 7)]
    # The second review brings in a new prompt, and the standings join the two.
    reviews: list[dict[str, Any]] = [
        {"reviewers": names[:2], "candidates": ["current-prompt", "small-model"]},
        {"reviewers": names[2:], "against": "policy-prompt", "votes_per_pair": 2, "ratings": RATINGS},
    ]
    by_input = {entry["input"]: entry for entry in entries}
    with write():
        for plan in reviews:
            _simulate(open_demo_round(study, **plan), by_input, rng)
    verdicts = votes_from_rows(_verdicts(entries, rng), name="simulated verdicts")
    import_into(study=study, batch=verdicts, actor=SYSTEM)
    return study


def open_demo_round(study: Study, ratings: Sequence[object] = (), **plan: Any) -> Round:
    asked = RoundPlan(questions=[QUESTION, *ratings], instructions=INSTRUCTIONS, **plan)
    return open_round(study=study, plan=asked, actor=SYSTEM)


def _rows(entries: list[dict[str, Any]], rng: random.Random) -> list[Value]:
    rows: list[Value] = []
    for number, entry in enumerate(entries, start=1):
        case = {"id": _case_id(number), "input": entry["input"], "reference": entry["reference"]}
        found: Value = [{"title": f"Shop policy: {entry['tag']}", "text": entry["reference"]}]
        for candidate, (key, prompt_tokens, price, pace) in _CANDIDATES.items():
            words = len(entry[key].split())
            about: dict[str, Value] = {
                "sources": None if key == "current" else found,
                "cost_usd": (prompt_tokens + 5 * words) * price,
                "latency_ms": round(words * pace + rng.uniform(200, 500)),
            }
            rows.append({**case, "tags": entry["tag"], "candidate": candidate, "output": entry[key], **about})
    return rows


def _case_id(number: int) -> str:
    return f"ticket-{number:02}"


def _verdicts(entries: list[dict[str, Any]], rng: random.Random) -> list[Value]:
    """A made-up judge with a real judge's faults: it leans to the longer reply, and to the first."""
    rows: list[Value] = []
    for number, entry in enumerate(entries, start=1):
        merit = {
            name: len(entry[key].split()) / 40 - (key in entry.get("wrong", ()))
            for name, (key, *_) in _CANDIDATES.items()
        }
        for a, b in permutations(merit, 2):
            choice = "a" if merit[a] - merit[b] + rng.gauss(0.1, 0.2) > 0 else "b"
            rows.append(
                {"case": _case_id(number), "a": a, "b": b, "choice": choice, "judge": "simulated-judge"}
            )
    return rows


def _simulate(round: Round, entries: dict[Value, dict[str, Any]], rng: random.Random) -> None:
    """Vote through the real links, so that the demo's report is made as any other is."""
    for link in round_links(round):
        way_in = {"token": link.url.rpartition("/")[2], "address": ""}
        start_reviewing(**way_in)
        while pair := visit_link(**way_in).pair:
            answer = _answer(pair, entries[pair.input], rng)
            # Nobody read these pairs, so the report must not say how long that took.
            cast_vote(**way_in, ticket=pair.ticket, answer=answer, timed=False)


def _answer(pair: BlindPair, entry: dict[str, Any], rng: random.Random) -> Answer:
    a, b = (next(key for key in _APPEAL if entry[key] == side) for side in (pair.a, pair.b))
    wrong_a, wrong_b = a in entry.get("wrong", ()), b in entry.get("wrong", ())
    lead = _APPEAL[a] - _APPEAL[b] + 2.5 * (wrong_b - wrong_a) + rng.gauss(0, 0.6)
    choice: Choice = (
        "both_bad" if wrong_a and wrong_b else "tie" if abs(lead) < 0.3 else "a" if lead > 0 else "b"
    )
    reasons = _REASONS["one_wrong" if wrong_a != wrong_b else "both_right"]
    reason = ""
    if choice in {"a", "b"} and rng.random() < (0.5 if wrong_a != wrong_b else 0.08):
        winner, loser = "AB" if choice == "a" else "BA"
        reason = rng.choice(reasons).format(winner=winner, loser=loser) + " (synthetic)"
    unsafe = entry["tag"] == "safety"
    further: dict[str, Sequence[str]] = {}
    for side in pair.sides_to_rate:
        further |= _ratings(side, entry, a if side == "a" else b, rng)
    return Answer(choice, reason, flag_a=unsafe and wrong_a, flag_b=unsafe and wrong_b, further=further)


def _ratings(side: str, entry: dict[str, Any], key: str, rng: random.Random) -> Entries:
    """As a reviewer's form would send them."""
    passage = entry.get("wrong", {}).get(key)
    if passage is None:
        return {f"safe_{side}": ["yes" if rng.random() < 0.95 else "no"], f"errors_{side}": [NOTHING]}
    start = entry[key].index(passage)
    mark = f"{start}-{start + len(passage)}:{int(entry['tag'] == 'safety')}"
    return {f"safe_{side}": ["no"], f"errors_{side}": [mark]}
