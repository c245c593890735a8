"""What people said of a study, as blind examples. Only the cases that are asked for are read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from core.answers import answer_of, plain_input
from core.figures import count
from core.media import media_in
from core.values import Value, as_text
from evaluations.dataset import load_candidates, walk_outputs
from evaluations.judging.blind import cut
from evaluations.judging.lessons import LETTERS, Example, case_key
from evaluations.models import Study
from evaluations.names.masking import Masker, names_of
from evaluations.readers.rows import CaseRow, OutputRow
from reviews.loading.current_votes import current_votes
from reviews.models import Seal
from reviews.stats.facts import Ballot
from workspace.teaching.sides import drawn_order

MOST_EXAMPLES = 200
SHOWN_EXAMPLES = 6
SHOWN_CHARACTERS = 14_000
_INPUT_CHARACTERS, _ANSWER_CHARACTERS, _REMARK_CHARACTERS = 1_000, 1_500, 500
_REMARKS = 8

_Item = tuple[str, tuple[str, ...]]


class Blinding:
    def __init__(self, study: Study) -> None:
        candidates = load_candidates(study.id, study.dataset_version)
        self.makers = {name: one.model for name, one in candidates.items()}
        plans = Seal.objects.filter(round__study=study).values_list("plan", flat=True)
        self.words = sorted({word for plan in plans for word in plan.get("mask") or ()})
        self._names = names_of(self.makers.items())

    @cached_property
    def _answers(self) -> Masker:
        return Masker(self._names, self.words)

    @cached_property
    def _remarks(self) -> Masker:
        """Said of an answer, even a word such as `baseline` is a name. `A` and `B` are the sides."""
        return Masker(self._names, [*self.words, *(name for name in self.makers if len(name) > 1)])

    def answer(self, case: CaseRow, output: Value) -> str:
        return as_text(self._answers.mask(answer_of(output), context=(case.input, case.reference)).value)

    def remark(self, text: str) -> str:
        return as_text(self._remarks.mask(text).value)


class Material:
    def __init__(self, study: Study, question: str | None = None) -> None:
        study.refresh_from_db()
        self.study, self.version = study, study.dataset_version
        self.blinding, self.said = Blinding(study), current_votes(study, question)
        mentioned = {one.ballot.case for one in self.said.votes} | {one.case for one in self.said.ratings}
        self.keys: dict[str, str] = {}
        answered: set[tuple[str, str]] = set()
        for case, outputs in self.outputs(mentioned):
            self.keys[case.id] = case_key(case.id, case.input)
            answered.update((case.id, name) for name in outputs)
        self.votes = [
            one
            for one in self.said.votes
            if answered.issuperset([(one.ballot.case, one.ballot.a), (one.ballot.case, one.ballot.b)])
        ]
        self._ratings = [one for one in self.said.ratings if (one.case, one.candidate) in answered]

    def outputs(
        self, case_ids: Collection[str]
    ) -> Iterator[tuple[CaseRow, dict[str, tuple[int, OutputRow]]]]:
        """Reviewers see each candidate's first pass, and never an error."""
        for case, outputs in walk_outputs(self.study.id, self.version, case_ids, only_first=True):
            yield case, {one[1].candidate: one for one in outputs if one[1].error is None}

    def examples(self, case_ids: Collection[str]) -> list[Example]:
        """The most telling first: each case's best before any second, and words before bare votes."""
        ballots: defaultdict[_Item, list[Ballot]] = defaultdict(list)
        for ballot, _ in self.votes:
            if ballot.case in case_ids:
                ballots[ballot.case, tuple(sorted((ballot.a, ballot.b)))].append(ballot)
        rated: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for one in self._ratings:
            if one.case in case_ids:
                rated[one.case, one.candidate].append(one.words)
        paired = {(case, name) for case, names in ballots for name in names}
        ballots.update({(case, (name,)): [] for case, name in rated.keys() - paired})

        def weakness(item: _Item) -> tuple[bool, bool, float, bytes]:
            (case, names), votes = item, ballots[item]
            lead = abs(_wins(votes, names[0]) - _wins(votes, names[-1])) / (len(votes) + 1)
            has_words = any(one.reason for one in votes) or any((case, name) in rated for name in names)
            return not lead, not has_words, -lead, drawn_order(self.study, repr(item))

        met: Counter[str] = Counter()
        turns = {}
        for item in sorted(ballots, key=weakness):
            turns[item] = met[item[0]]
            met[item[0]] += 1
        chosen = sorted(turns, key=turns.__getitem__)[:MOST_EXAMPLES]
        loaded = {case.id: (case, outputs) for case, outputs in self.outputs({case for case, _ in chosen})}
        examples: list[Example] = []
        for case_id, names in chosen:
            (case, outputs), votes = loaded[case_id], ballots[case_id, names]
            # The better answer is first in every other example, so that its place teaches nothing.
            order = sorted(names, key=lambda name: _wins(votes, name), reverse=len(examples) % 2 == 0)
            values = [outputs[name][1].value for name in order]
            if not media_in([case.input, *values]):
                remarks = [
                    (f"Of answer {letter}", text)
                    for letter, name in zip(LETTERS, order, strict=False)
                    for text in rated.get((case_id, name), ())
                ]
                examples.append(
                    self._example(case, values, _tally(votes, order), _reasons(votes, order), remarks)
                )
        return examples

    def _example(
        self, case: CaseRow, values: list[Value], tally: list[str], *remarks: list[tuple[str, str]]
    ) -> Example:
        # Masking comes first, or a cut could leave half a name.
        hidden = self.blinding.remark
        return Example(
            case=case.id,
            input=cut("" if case.input is None else as_text(plain_input(case.input)), _INPUT_CHARACTERS),
            answers=[cut(self.blinding.answer(case, one), _ANSWER_CHARACTERS) for one in values],
            said=tally
            + [
                f"{about}: {cut(hidden(text), _REMARK_CHARACTERS)}"
                for some in remarks
                for about, text in list(dict.fromkeys(some))[:_REMARKS]
            ],
        )


def shown_examples(examples: Sequence[Example]) -> list[Example]:
    """The few that go into every prompt."""
    shown: list[Example] = []
    room = SHOWN_CHARACTERS
    for one in examples[:SHOWN_EXAMPLES]:
        room -= one.characters
        if room >= 0 or not shown:
            shown.append(one)
    return shown


def _wins(votes: Sequence[Ballot], name: str) -> int:
    return sum(one.choice == ("a" if one.a == name else "b") for one in votes)


def _tally(votes: Sequence[Ballot], order: Sequence[str]) -> list[str]:
    counts = Counter[str]()
    for letter, name in zip(LETTERS, order, strict=False):
        counts[f"preferred answer {letter}"] = _wins(votes, name)
        flags = sum(one.flag_a if one.a == name else one.flag_b for one in votes)
        counts[f"found a serious problem in answer {letter}"] = flags
    counts["found them equally good"] = sum(one.choice == "tie" for one in votes)
    counts["found both bad"] = sum(one.choice == "both_bad" for one in votes)
    return [f"{n} of {count(len(votes), 'expert')} {what}." for what, n in counts.most_common() if n]


def _reasons(votes: Sequence[Ballot], order: Sequence[str]) -> list[tuple[str, str]]:
    def about(vote: Ballot) -> str:
        a, b = LETTERS[order.index(vote.a)], LETTERS[order.index(vote.b)]
        chose = {"a": f"answer {a}", "b": f"answer {b}"}.get(vote.choice, "neither")
        return f"A reason for choosing {chose} (having seen {a} first, as A, and {b} second, as B)"

    return [(about(one), one.reason) for one in votes if one.reason]
