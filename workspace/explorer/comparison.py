"""What a regression is: whose scores, and lower than what."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from core.errors import BadInput
from evaluations.models import Evaluation
from evaluations.versioning.comparing import revised_candidates
from workspace.explorer.scope import Scope, scale_of

# Beside the latest evaluations, so that scoring the same outputs often hides no earlier ones.
EARLIER_VERSIONS_OFFERED = 5


class Reference(NamedTuple):
    """A candidate's scores in an evaluation or, with no candidate, each one's own."""

    evaluation: Evaluation
    candidate: str | None = None


class Comparison(NamedTuple):
    candidates: list[str]
    """Any of them may be the one that fell."""
    reference: Reference
    is_across: bool
    """The reference is of another evaluation than the one shown."""
    unmatched: list[str]
    """Those that would be compared too, if the reference had scored them."""


class Comparisons:
    """Those that can be made with the scores that a scope shows."""

    def __init__(self, scope: Scope) -> None:
        if scope.evaluation is None:
            raise BadInput("a regression needs scores, and none are shown", field="evaluation")
        self.scope, self.shown = scope, scope.evaluation

    def key(self, reference: Reference) -> str:
        """What `against` calls it."""
        other = reference.evaluation.id if reference.evaluation != self.shown else None
        return ":".join(filter(None, [other, reference.candidate]))

    def choose(self, candidate: str, against: str) -> Comparison | None:
        """Either may be empty. `None` if there is nothing to compare with."""
        if candidate and candidate not in self.scope.candidates:
            raise BadInput(f"the evaluation shown has no candidate {candidate!r}", field="candidate")
        names = [candidate] if candidate else self.scope.candidates
        if not against:
            possible = (self._compared(names, one) for one in self._likely(names))
            return next((one for one in possible if one.candidates), None)
        found = self._compared(names, self._named(against))
        if not found.candidates:
            lacking = "that evaluation did not score " + ", ".join(map(repr, found.unmatched))
            raise BadInput(lacking if found.unmatched else "choose two different candidates", field="against")
        return found

    def offered(self, candidate: str) -> list[Reference]:
        """Each gives a comparison. Another evaluation's candidate is among them if it is not shown here."""
        here = self.scope.candidates
        found = [Reference(self.shown, name) for name in here] + list(self._baseline())
        for other in self._alike:
            found += [Reference(other), *(Reference(other, one) for one in _scored(other) if one not in here)]
        names = [candidate] if candidate in here else here
        return [one for one in dict.fromkeys(found) if self._compared(names, one).candidates]

    def _compared(self, names: list[str], reference: Reference) -> Comparison:
        if reference.evaluation == self.shown:
            return Comparison([name for name in names if name != reference.candidate], reference, False, [])
        scored = names if reference.candidate else _scored(reference.evaluation)
        unmatched = [name for name in names if name not in scored]
        return Comparison([name for name in names if name in scored], reference, True, unmatched)

    def _named(self, against: str) -> Reference:
        if against in self.scope.candidates:
            return Reference(self.shown, against)
        id, _, name = against.partition(":")
        other = self.scope.finished.filter(id=id).first()
        if other is None or (name and name not in _scored(other)):
            raise BadInput(f"{against!r} is no candidate or evaluation to compare with", field="against")
        if other == self.shown and not name:
            raise BadInput("choose another evaluation than the one shown", field="against")
        if scale_of(other) != self._scale:
            raise BadInput("that evaluation used another quality metric or other judges", field="against")
        return Reference(other, name or None)

    def _likely(self, names: list[str]) -> Iterator[Reference]:
        """The likeliest to be meant comes first."""
        here = self.scope.candidates
        yield from self._baseline()
        if self.shown.method["incumbent"] in here:
            yield Reference(self.shown, self.shown.method["incumbent"])
        earlier = [one for one in self._alike if one.created_at < self.shown.created_at]
        version = self.scope.version
        for other in earlier:
            if other.dataset_version >= version:
                continue
            version = other.dataset_version
            if set(names) & set(revised_candidates(self.scope.study.id, version, self.scope.version)):
                yield Reference(other)
            elif set(names) - set(scored := _scored(other)):
                yield from (Reference(self.shown, name) for name in here if name in scored)
                yield from (Reference(other, name) for name in scored)
        yield from (Reference(self.shown, name) for name in here)
        yield from map(Reference, earlier)

    def _baseline(self) -> Iterator[Reference]:
        accepted = self.scope.study.baselines.select_related("evaluation").order_by("-number").first()
        if accepted and scale_of(accepted.evaluation) == self._scale:
            yield Reference(accepted.evaluation, accepted.candidate)

    @cached_property
    def _scale(self) -> str:
        return scale_of(self.shown)

    @cached_property
    def _alike(self) -> list[Evaluation]:
        """Other evaluations on the same scale, newest first."""
        earlier = self.scope.finished.filter(dataset_version__lt=self.scope.version)
        ids = {one.id for one in self.scope.recent}
        ids.update(earlier.values_list("id", flat=True)[:EARLIER_VERSIONS_OFFERED])
        others = self.scope.finished.filter(id__in=ids - {self.shown.id})
        return [one for one in others if scale_of(one) == self._scale]


def _scored(evaluation: Evaluation) -> list[str]:
    """The best first."""
    return [one["candidate"] for one in (evaluation.result or {})["candidates"]]
