"""Cases that are copies of one another: the same input and context, and the same two outputs."""

from collections import defaultdict
from hashlib import blake2b

from django.db.models import TextField
from django.db.models.functions import Cast

from core.db import batches
from core.keeping import KeptWhileUsed
from evaluations.dataset import IDS_PER_QUERY, first_outputs, walk_outputs
from evaluations.models import Case
from evaluations.scoring.evidence import Originals


class Copies:
    def __init__(self, groups: list[list[str]], digests: dict[tuple[str, str], str]) -> None:
        """Each group's cases share an input. `digests` is by case and candidate."""
        self._groups, self._digests = groups, digests
        self._group_of = {case: number for number, group in enumerate(groups) for case in group}
        self.cases = self._group_of.keys()
        """Those whose input another case has too."""
        self._originals: dict[tuple[int, str, str], dict[str, str]] = {}

    def original(self, case: str, a: str, b: str) -> str | None:
        """The study's first case with this input and these two outputs, unless this is it."""
        if (group := self._group_of.get(case)) is None:
            return None
        key = (group, a, b) if a < b else (group, b, a)
        if key not in self._originals:
            self._originals[key] = self._match(*key)
        return self._originals[key].get(case)

    def _match(self, group: int, a: str, b: str) -> dict[str, str]:
        firsts: dict[object, str] = {}
        originals = {}
        for case in self._groups[group]:
            outputs = self._digests.get((case, a)), self._digests.get((case, b))
            if all(outputs) and (first := firsts.setdefault(outputs, case)) != case:
                originals[case] = first
        return originals


@KeptWhileUsed
def load_copies(study_id: str, version: int) -> Copies:
    """By first passes. A case without an input, or without both outputs, is not known to be a copy."""
    groups = _sharing_an_input(study_id, version)
    rows = first_outputs(study_id, version).values_list("case_id", "candidate", "digest")
    digests = {
        (case, candidate): digest
        for ids in batches([case for group in groups for case in group], IDS_PER_QUERY)
        for case, candidate, digest in rows.filter(case_id__in=ids)
    }
    return Copies(groups, digests)


def load_originals(study_id: str, version: int) -> dict[str, str]:
    """For scores, whose copies agree in their reference and in every output."""
    originals = Originals()
    alike = [case for group in _sharing_an_input(study_id, version) for case in group]
    for case, found in walk_outputs(study_id, version, alike) if alike else ():
        originals.add(case, [(*one[1:4], (one.details or {}).get("sources")) for _, one in found])
    return originals.found


def _sharing_an_input(study_id: str, version: int) -> list[list[str]]:
    cases = Case.objects.at(study_id, version).filter(input__isnull=False).order_by("position")
    by_input = defaultdict(list)
    texts = cases.values_list("case_id", Cast("input", TextField()), Cast("context", TextField()))
    for case, text, context in texts.iterator():
        by_input[blake2b(f"{text}\n{context}".encode(), digest_size=16).digest()].append(case)
    return [group for group in by_input.values() if len(group) > 1]
